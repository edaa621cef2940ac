"""One method with its data: the ensemble, the truths, and the way from a truth to its forecast."""

from __future__ import annotations

import contextlib
import copy
import dataclasses

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.data.bound import Bound
from interp.data.labels import likeness
from interp.data.realign import positions_on
from interp.errors import InterpError
from interp.results.marginal import Marginal
from interp.units.transfer import in_units_of
from interp.verification.bindings import Bindings
from interp.verification.forecaster import Forecaster
from interp.verification.method import Method
from interp.verification.periods import as_observed, check_no_future
from interp.verification.pseudo import with_pseudo
from interp.verification.roles import Roles
from interp.verification.truths import candidates, cells_dropped, complete, laid_on


class Entrant:
    def __init__(self, method: Method, data: Bindings) -> None:
        roles, self.method = method.roles, method
        self._whole = whole = data.bound(roles.readable, data.sources)
        if data.pseudo:
            self.truth_sources, self.model_of = with_pseudo(roles, data.sources, data.pseudo)
            own, self.notes = _in_units_of(whole, data.bound(roles.analog_model, self.truth_sources))
        else:
            self.truth_sources, self.model_of, own, self.notes = data.sources, {}, whole, []
        dropped = cells_dropped(roles, own, whole)
        self.ensemble = whole.without(roles.readable, dropped) if dropped else whole
        own = _alike(roles, own, whole, self.ensemble) if data.pseudo else self.ensemble
        every = candidates(roles, own, self.ensemble, roles.analogs)
        every = as_observed(roles, every, self.ensemble, lambda model: data.bound(model, data.sources))
        check_no_future(roles, every, own, self.ensemble)
        # A run that stands as a model of its own has its member in its name already.
        labels = [name if name in self.model_of else run for run, name in zip(every.labels, every.models, strict=True)]
        self.truths = complete(dataclasses.replace(every, labels=labels), roles.analogs)
        self._places = {likeness(label): place for place, label in enumerate(self.truths.labels)}
        self._forecaster = Forecaster(method, whole, self.ensemble)
        self._common = frozenset(method.model.variables)
        """The variables that are the same as in its eldest twin."""
        self._latest: dict[str, tuple[Known, frozenset[str]]] = {}
        """The last case that any twin evaluated."""
        known = Known(roles.forecast, self.ensemble)
        self._target = reported(known)[0]
        self.entries = list(self._target.entries(known))
        models = self.ensemble.axes[roles.letter]
        self._codes = dict(zip(map(likeness, models.names()), models.codes.tolist(), strict=True))

    def twin(self, method: Method, data: Bindings) -> Entrant | None:
        """For another value of a sweep, if that can share these truths and some of the work on each."""
        if (common := method.in_common(self.method)) is None:
            return None
        if data.bound(method.roles.readable, data.sources).units.conversions != self._whole.units.conversions:
            return None
        other = copy.copy(self)
        other.method, other._common = method, common
        other._forecaster = Forecaster(method, self._whole, self.ensemble)
        return other

    def has(self, label: str) -> bool:
        return likeness(label) in self._places

    def truth(self, label: str) -> np.ndarray:
        return self.taken(self.truths.values[self.method.name])[self._places[likeness(label)]]

    def taken(self, values: np.ndarray) -> np.ndarray:
        """(anything, entry) from (anything, the axes of the target's variable)."""
        return self._target.take(values).reshape(len(values), -1)

    def find_start(self, labels: list[str], relatives: list[set], seed: int) -> None:
        """The first truth that can be fitted gives the sampler its start, whichever truths this worker has."""
        for label, gone in zip(labels, relatives, strict=True):
            if self._forecaster.has_begun or not self.method.model.evidence:
                return
            with contextlib.suppress(InterpError):
                self.forecast(label, gone, seed)

    def forecast(self, label: str, gone: set, seed: int) -> tuple[Marginal, str]:
        rng = np.random.default_rng([seed, *label.encode()])
        if label in self._latest:
            other, its = self._latest[label]
            known = self._forecaster.borrowed(other, its & self._common - other.model.unknowns)
        else:
            known = self._evaluated(label, gone)
            self._latest.clear()
            self._latest[label] = known, self._common
        marginal, doubt = self._forecaster.forecast(known, rng)
        return marginal.rearranged(self.taken), doubt

    def _evaluated(self, label: str, gone: set) -> Known:
        roles, place = self.method.roles, self._places[likeness(label)]
        observed = {name: self.truths.values[name][place] for name in roles.supplied}
        unkept = {name: laid_on(self._whole, self.ensemble, roles.written, name, x) for name, x in observed.items()}
        return self._forecaster.evaluated(observed, unkept, [self._codes[x] for x in gone if x in self._codes])


def _in_units_of(ensemble: Bound, own: Bound) -> tuple[Bound, list[str]]:
    found = {name: in_units_of(values, own, name, ensemble) for name, values in own.arrays.items()}
    notes = [note for _, said in found.values() for note in said]
    return dataclasses.replace(own, arrays={name: values for name, (values, _) in found.items()}), notes


def _alike(roles: Roles, own: Bound, whole: Bound, ensemble: Bound) -> Bound:
    """The pseudo-observations without the labels that `keep` dropped from the ensemble."""
    dropped = {}
    for letter in roles.analog_model.letters_in_use - roles.model_letters:
        if len(ensemble.axes[letter]) < len(whole.axes[letter]):
            axis = own.axes[letter]
            dropped[own.indices[letter].dimension] = axis.codes[positions_on(ensemble.axes[letter], axis) < 0]
    return own.without(roles.analog_model, dropped) if dropped else own
