"""One method with its data: the ensemble, the truths, and the way from a truth to its forecast."""

from __future__ import annotations

import contextlib
import copy
import dataclasses

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.data.bind import bind
from interp.data.bound import Bound
from interp.data.labels import likeness
from interp.data.realign import moved, positions_on
from interp.data.sources import Source
from interp.errors import InterpError
from interp.model.model import Model
from interp.results.marginal import Marginal
from interp.units.reconcile import reconciled
from interp.units.transfer import in_units_of
from interp.verification.forecaster import Forecaster, Method
from interp.verification.periods import as_observed, check_no_future
from interp.verification.pseudo import with_pseudo
from interp.verification.roles import Roles
from interp.verification.truths import candidates, cells_dropped, complete


class Data:
    """The sources of the ensemble and of the truths. Specs that read alike share one binding."""

    def __init__(self, sources: list[Source], pseudo: list[Source]) -> None:
        self.sources, self.pseudo = sources, pseudo
        self._bound: dict[tuple, Bound] = {}

    def bound(self, model: Model, sources: list[Source]) -> Bound:
        read = [(x.name, x.letters, x.origins, x.values) for x in model.variables.values() if x.origins or x.values]
        extents = [(letter, index.extent, letter in model.letters_in_use) for letter, index in model.indices.items()]
        key = repr(([(x[0], x[1], [(y.source, y.variable, y.slices) for y in x[2]], x[3]) for x in read], extents))
        full = (
            key,
            *(each.span.text for each in model.sources),
            *((x.name, x.title, tuple(x.dataset.sizes.items())) for x in sources),
        )
        if full not in self._bound:
            self._bound[full] = reconciled(model, bind(model, sources))
        return self._bound[full]


class Entrant:
    """One method with its data."""

    def __init__(self, method: Method, data: Data) -> None:
        roles, self.method = method.roles, method
        self._whole = whole = data.bound(roles.readable, data.sources)
        self.truth_sources, self.model_of = (
            with_pseudo(roles, data.sources, data.pseudo) if data.pseudo else (data.sources, {})
        )
        own, self.notes = (
            _in_units_of(whole, data.bound(roles.analog_model, self.truth_sources)) if data.pseudo else (whole, [])
        )
        self.ensemble = (
            whole.without(roles.readable, dropped) if (dropped := cells_dropped(roles, own, whole)) else whole
        )
        own = _alike(roles, own, whole, self.ensemble) if data.pseudo else self.ensemble
        every = candidates(roles, own, self.ensemble, roles.analogs)
        every = as_observed(roles, every, self.ensemble, lambda model: data.bound(model, data.sources))
        check_no_future(roles, every, own, self.ensemble)
        # A run that stands as a model of its own has its member in its name already.
        labels = [y if y in self.model_of else x for x, y in zip(every.labels, every.models, strict=True)]
        self.truths = complete(dataclasses.replace(every, labels=labels), roles.analogs)
        self._places = {likeness(label): place for place, label in enumerate(self.truths.labels)}
        self._forecaster = Forecaster(method, whole, self.ensemble)
        self._common = frozenset(method.model.variables)
        self._latest: dict[str, tuple[Known, frozenset[str]]] = {}
        """The last case that any twin evaluated."""
        known = Known(roles.forecast, self.ensemble)
        self._target = reported(known)[0]
        self.entries = list(self._target.entries(known))
        models = self.ensemble.axes[roles.letter]
        self._codes = dict(zip(map(likeness, models.names()), models.codes.tolist(), strict=True))

    def twin(self, method: Method) -> Entrant | None:
        """For another value of a sweep, if that can share these truths and some of the work on each."""
        if (common := method.in_common(self.method)) is None:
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
        observed = {x.of.variable: self.truths.values[x.of.variable][place] for x in roles.observed}
        unkept = {name: self._moved(name, x, self.ensemble, self._whole) for name, x in observed.items()}
        return self._forecaster.evaluated(observed, unkept, [self._codes[x] for x in gone if x in self._codes])

    def _moved(self, name: str, values: np.ndarray, source: Bound, wanted: Bound) -> np.ndarray:
        model = self.method.roles.written
        axes = model.axes(model.variables[name])
        return moved(values, [source.axes[x] for x in axes], [wanted.axes[x] for x in axes])


def _in_units_of(ensemble: Bound, own: Bound) -> tuple[Bound, list[str]]:
    found = {name: in_units_of(values, own, name, ensemble, name) for name, values in own.arrays.items()}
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
