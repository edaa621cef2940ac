"""Every method's forecast of every truth, for one label of `--by`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.data.bind import bind
from interp.data.bound import Bound
from interp.data.labels import likeness
from interp.data.realign import moved, positions_on
from interp.data.sources import Source
from interp.errors import InterpError, Rejection, fault
from interp.model.model import Model
from interp.results.marginal import Marginal, mixture
from interp.units.reconcile import reconciled
from interp.units.transfer import in_units_of
from interp.verification.forecaster import Forecaster, Method
from interp.verification.pseudo import reads_pseudo, with_pseudo
from interp.verification.roles import Roles
from interp.verification.scores import BASELINE, FAILED, FORECAST, LEVELS, REJECTED, UNTRUSTED, crps
from interp.verification.sorting import Sorting
from interp.verification.truths import Truths, cells_dropped, truths_of
from interp.wording import listing

MOST_ENTRIES = 200
"""A target with more entries keeps only the quantiles that the scores need."""


@dataclass(frozen=True)
class Design:
    methods: dict[str, Method]
    references: dict[str, str]
    """For every row, the row against which its skill is measured."""
    pools: dict[str, list[str]]
    families: dict[str, str]
    """For each swept variant, the spec that it is of."""
    relatives: Sorting | None
    subsets: list[Sorting]
    seed: int


class Data:
    """The sources of the ensemble and of the truths. Specs that read alike share one binding."""

    def __init__(self, sources: list[Source], pseudo: list[Source]) -> None:
        self.sources, self.pseudo = sources, pseudo
        self._bound: dict[tuple, Bound] = {}

    def bound(self, model: Model, sources: list[Source]) -> Bound:
        read = [(x.name, x.letters, x.origins, x.values) for x in model.variables.values() if x.origins or x.values]
        extents = [(letter, index.extent, letter in model.letters_in_use) for letter, index in model.indices.items()]
        key = repr(([(x[0], x[1], [(y.source, y.variable, y.slices) for y in x[2]], x[3]) for x in read], extents))
        full = (key, *(each.span.text for each in model.sources), *(each.title for each in sources))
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
        self.truths = truths_of(roles, own, self.ensemble, roles.analogs)
        self._places = {likeness(label): place for place, label in enumerate(self.truths.labels)}
        self._forecaster = Forecaster(method, whole, self.ensemble)
        self._target = reported(Known(roles.forecast, self.ensemble))[0]
        self.entries = list(self._target.entries(Known(roles.forecast, self.ensemble)))
        models = self.ensemble.axes[roles.letter]
        self._codes = dict(zip(map(likeness, models.names()), models.codes.tolist(), strict=True))

    def has(self, label: str) -> bool:
        return likeness(label) in self._places

    def truth(self, label: str) -> np.ndarray:
        return self.taken(self.truths.values[self.method.name])[self._places[likeness(label)]]

    def taken(self, values: np.ndarray) -> np.ndarray:
        """(anything, entry) from (anything, the axes of the target's variable)."""
        return self._target.take(values).reshape(len(values), -1)

    def forecast(self, label: str, gone: set, rng: np.random.Generator) -> tuple[Marginal, str]:
        roles, place = self.method.roles, self._places[likeness(label)]
        observed = {x.of.variable: self.truths.values[x.of.variable][place] for x in roles.observed}
        unkept = {name: self._moved(name, x, self.ensemble, self._whole) for name, x in observed.items()}
        codes = [self._codes[model] for model in gone if model in self._codes]
        marginal, doubt = self._forecaster(observed, unkept, codes, rng)
        return marginal.rearranged(self.taken), doubt

    def _moved(self, name: str, values: np.ndarray, source: Bound, wanted: Bound) -> np.ndarray:
        model = self.method.roles.written
        axes = model.axes(model.variables[name])
        return moved(values, [source.axes[x] for x in axes], [wanted.axes[x] for x in axes])


def run_cases(design: Design, data: Data, progress: Callable[[float], None]) -> tuple[xr.Dataset, list[str]]:
    """With lines on what was used."""
    entrants = {name: Entrant(method, data) for name, method in design.methods.items()}
    first = next(iter(entrants.values()))
    labels, models = _common_truths(entrants)
    truths = np.stack([first.truth(label) for label in labels])
    _check_same_question(entrants, labels, truths)
    members = truths_of(first.method.roles, first.ensemble, first.ensemble, [first.method.roles.truth])
    relatives = _relatives(design, data, first, labels, models)
    levels = LEVELS if truths.shape[1] > MOST_ENTRIES else np.arange(1, 100) / 100

    rows, errors = list[dict](), dict[str, InterpError]()
    for place, (label, gone) in enumerate(zip(labels, relatives, strict=True)):
        progress(place / len(labels))
        forecasts = {BASELINE: _equal_weights(first, members, gone, label)}
        outcomes = dict.fromkeys(design.references, (FORECAST, ""))
        # References come first, since they stand in wherever a method has no forecast.
        for name in sorted(entrants, key=lambda name: name not in design.references.values()):
            try:
                rng = np.random.default_rng([design.seed, *label.encode()])
                forecasts[name], doubt = entrants[name].forecast(label, gone, rng)
                outcomes[name] = (UNTRUSTED, doubt) if doubt else (FORECAST, "")
            except InterpError as error:
                errors.setdefault(name, error)
                outcomes[name] = (
                    REJECTED if isinstance(error.problems[0], Rejection) else FAILED,
                    error.problems[0].message,
                )
                forecasts[name] = forecasts.get(design.references[name], forecasts[BASELINE])
        forecasts |= {name: mixture([forecasts[part] for part in parts]) for name, parts in design.pools.items()}
        rows.append(
            {name: _figures(forecasts[name], truths[place], levels) + outcomes[name] for name in design.references}
        )

    cases = _dataset(rows, truths, {"truth": labels, "entry": first.entries, "level": levels}, models)
    cases["left_out"] = "truth", [sum(likeness(x) in gone for x in set(members.models)) for gone in relatives]
    cases["subset"] = xr.DataArray(_subsets(design, data, first, labels, models), dims=("sorting", "truth"))
    _raise_if_hopeless(design, cases, errors)
    return cases, list(_account(entrants, members, labels, models))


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


def _common_truths(entrants: dict[str, Entrant]) -> tuple[list[str], list[str]]:
    first = next(iter(entrants.values()))
    pairs = zip(first.truths.labels, first.truths.models, strict=True)
    common = {x: first.model_of.get(model, model) for x, model in pairs if all(y.has(x) for y in entrants.values())}
    if len(set(common.values())) < 2:
        fix = "a truth needs a value for every analog of every spec"
        raise fault(
            f"only {len(set(common.values()))} of the models can be a truth, which is too few to score", fix=fix
        )
    return list(common), list(common.values())


def _check_same_question(entrants: dict[str, Entrant], labels: list[str], truths: np.ndarray) -> None:
    first = next(iter(entrants))
    if not np.isfinite(truths).all():
        analog = entrants[first].method.roles.truth
        raise fault("only a target whose analog is finite at all its labels can be scored", analog.span)
    for name, entrant in entrants.items():
        own = np.stack([entrant.truth(label) for label in labels])
        if own.shape != truths.shape or not np.allclose(own, truths, rtol=0, atol=1e-5 * np.abs(truths).max()):
            message = f"`{name}` and `{first}` forecast different things: the analogs of their targets differ"
            raise fault(message, entrant.method.roles.truth.span, "give them the same periods, or verify them apart")


def _relatives(design: Design, data: Data, first: Entrant, labels: list[str], models: list[str]) -> list[set]:
    """For each truth, the likeness of every model that leaves the ensemble."""
    gone = [set() if data.pseudo else {likeness(model)} for model in models]
    if not (sorting := design.relatives):
        return gone
    if not sorting.is_grouping:
        if data.pseudo:
            raise fault("with --pseudo, relatives go by a group, not by a condition", fix="as in `--relatives family`")
        found = sorting.relatives(data.bound(sorting.model, data.sources))
        return [own | found.get(likeness(model), set()) for own, model in zip(gone, models, strict=True)]
    groups = sorting.classes(data.bound(sorting.model, data.sources))
    own_groups = _classes(sorting, data, first, labels, models)
    if lacking := sorted({x for x, group in zip(models, own_groups, strict=True) if group in ("", f"{x} alone")}):
        fix = (
            f"add them to the table, or make each a group alone: --relatives 'index Z = {sorting.name} of m else m; Z'"
        )
        raise fault(f"--relatives: there is no {sorting.name} for {listing(lacking, most=30)}", fix=fix)
    return [own | {x for x in groups if groups[x] == group} for own, group in zip(gone, own_groups, strict=True)]


def _subsets(design: Design, data: Data, first: Entrant, labels: list[str], models: list[str]) -> np.ndarray:
    found = [_classes(sorting, data, first, labels, models) for sorting in design.subsets]
    return np.array(found, str).reshape(len(found), len(labels))


def _classes(sorting: Sorting, data: Data, first: Entrant, labels: list[str], models: list[str]) -> list[str]:
    """Each truth's. A table beside the pseudo-observations knows their models, but not their runs."""
    sources = first.truth_sources
    if data.pseudo and not reads_pseudo(sorting.model, sources, data.pseudo) and not sorting.is_grouping:
        sources = [each for each in sources if each.title not in (x.title for x in data.pseudo)]
    found = sorting.classes(data.bound(sorting.model, sources))
    return [found.get(likeness(x)) or found.get(likeness(y), "") for x, y in zip(labels, models, strict=True)]


def _equal_weights(first: Entrant, members: Truths, gone: set, label: str) -> Marginal:
    left = [place for place, model in enumerate(members.models) if likeness(model) not in gone]
    if not left:
        raise fault(f"no model is left once {label} and its relatives are left out", fix="narrow --relatives")
    _, model, runs = np.unique([members.models[place] for place in left], return_inverse=True, return_counts=True)
    values = first.taken(members.values[first.method.name][left])
    return Marginal(values, np.broadcast_to(1 / runs[model, None], values.shape))


def _figures(forecast: Marginal, truth: np.ndarray, levels: np.ndarray) -> tuple:
    return forecast.mean(), forecast.sd(), crps(forecast, truth), forecast.quantiles(levels).T


def _dataset(rows: list[dict], truths: np.ndarray, coords: dict, models: list[str]) -> xr.Dataset:
    dims = {"mean": 3, "sd": 3, "crps": 3, "quantile": 4, "outcome": 2, "reason": 2}
    arrays = {
        key: (
            ("spec", "truth", "entry", "level")[:rank],
            np.array([[row[x][place] for row in rows] for x in rows[0]]),
        )
        for place, (key, rank) in enumerate(dims.items())
    }
    return xr.Dataset(
        arrays | {"value": (("truth", "entry"), truths), "model": ("truth", models)}, coords | {"spec": list(rows[0])}
    )


def _raise_if_hopeless(design: Design, cases: xr.Dataset, errors: dict[str, InterpError]) -> None:
    """A fault in every case is a fault of the spec or the data, unless another swept value is free of it."""
    for name, error in errors.items():
        variants = [x for x, family in design.families.items() if family == design.families.get(name)] or [name]
        if (cases["outcome"].sel(spec=variants) == FAILED).all():
            raise error


def _account(entrants: dict[str, Entrant], members: Truths, labels: list[str], models: list[str]) -> Iterator[str]:
    yield f"{len(labels)} truths from {len(set(models))} models; an ensemble of {len(set(members.models))} models"
    unused = {x for each in entrants.values() for x in (*each.truths.lacking, *each.truths.labels)} - set(labels)
    if unused:
        yield f"not truths, since an analog is absent: {listing(sorted(unused), most=30)}"
    yield from dict.fromkeys(x for each in entrants.values() for x in (*each.ensemble.notes, *each.notes))
