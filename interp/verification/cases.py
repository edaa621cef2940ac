"""Every method's forecast of every truth, for one label of `--by`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.data.labels import likeness
from interp.errors import InterpError, Rejection, fault
from interp.results.marginal import Marginal, mixture
from interp.results.units import units_attribute
from interp.verification.classes import owners_of, relatives_of, subsets_of
from interp.verification.entrant import Data, Entrant
from interp.verification.forecaster import Method
from interp.verification.scores import BASELINE, FAILED, FORECAST, LEVELS, REJECTED, UNTRUSTED, crps
from interp.verification.sorting import Sorting
from interp.verification.truths import Truths, candidates, complete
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
    owners: Sorting | None
    """For an ensemble whose index is not over `model`: the model that each label may be a run of."""
    relatives: Sorting | None
    subsets: list[Sorting]
    seed: int


@dataclass(frozen=True)
class Part:
    cases: xr.Dataset | None
    account: list[str]
    errors: dict[str, InterpError]
    """The first fault of each method."""


def run_cases(design: Design, data: Data, share: slice, progress: Callable[[float], None]) -> Part:
    """`share` chooses among the truths."""
    entrants, eldest = dict[str, Entrant](), dict[str, Entrant]()
    for name, method in design.methods.items():
        family = design.families.get(name, name)
        entrants[name] = (eldest[family].twin(method) if family in eldest else None) or Entrant(method, data)
        eldest.setdefault(family, entrants[name])
    first = next(iter(entrants.values()))
    labels, models = _common_truths(entrants)
    truths = np.stack([first.truth(label) for label in labels])
    _check_same_question(entrants, labels, truths)
    scored = [first.method.roles.truth]
    members = complete(candidates(first.method.roles, first.ensemble, first.ensemble, scored), scored)
    relatives = relatives_of(design.relatives, data, first, labels, models)
    subsets = subsets_of(design.subsets, data, first, labels, models)
    owners, own = (owners_of(design.owners, data, each) for each in (data.sources, first.truth_sources))
    for gone in relatives:
        kin = {owners[run] for run in gone if run in owners}
        gone |= {run for run, model in owners.items() if model in kin}
    models = [own.get(likeness(model), model) for model in models]
    member_models = [owners.get(likeness(model), model) for model in members.models]
    levels = LEVELS if truths.shape[1] > MOST_ENTRIES else np.arange(1, 100) / 100

    for entrant in entrants.values():
        entrant.find_start(labels, relatives, design.seed)
    lines = list(_account(entrants, member_models, labels, models))
    labels, models, truths, relatives = labels[share], models[share], truths[share], relatives[share]
    if not labels:
        return Part(None, lines, {})

    rows, errors = list[dict](), dict[str, InterpError]()
    for place, (label, gone) in enumerate(zip(labels, relatives, strict=True)):
        progress(place / len(labels))
        forecasts = {BASELINE: _equal_weights(first, members, member_models, gone, label)}
        outcomes = dict.fromkeys(design.references, (FORECAST, ""))
        # References come first, since they stand in wherever a method has no forecast.
        for name in sorted(entrants, key=lambda name: name not in design.references.values()):
            try:
                forecasts[name], doubt = entrants[name].forecast(label, gone, design.seed)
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
    cases["value"].attrs |= units_attribute(Known(first.method.model, first.ensemble), first.method.name)
    cases["left_out"] = "truth", [sum(likeness(x) in gone for x in set(members.models)) for gone in relatives]
    cases["subset"] = xr.DataArray(subsets[:, share], dims=("sorting", "truth"))
    return Part(cases, lines, errors)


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


def _equal_weights(first: Entrant, members: Truths, models: list[str], gone: set, label: str) -> Marginal:
    left = [place for place, model in enumerate(members.models) if likeness(model) not in gone]
    if not left:
        raise fault(f"no model is left once {label} and its relatives are left out", fix="narrow --relatives")
    _, model, runs = np.unique([models[place] for place in left], return_inverse=True, return_counts=True)
    values = first.taken(members.values[first.method.name][left])
    return Marginal(values, np.broadcast_to(1 / runs[model, None], values.shape))


def _figures(forecast: Marginal, truth: np.ndarray, levels: np.ndarray) -> tuple:
    with np.errstate(invalid="ignore"):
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


def raise_if_hopeless(design: Design, cases: xr.Dataset, errors: dict[str, InterpError]) -> None:
    """A fault in most cases is a fault of the spec or the data, unless another swept value is free of it."""
    for name, error in errors.items():
        variants = [x for x, family in design.families.items() if family == design.families.get(name)] or [name]
        if ((cases["outcome"].sel(spec=variants) == FAILED).mean("truth") > 0.5).all():
            raise error


def _account(entrants: dict[str, Entrant], members: list[str], labels: list[str], models: list[str]) -> Iterator[str]:
    yield f"{len(labels)} truths from {len(set(models))} models; an ensemble of {len(set(members))} models"
    unused = {x for each in entrants.values() for x in (*each.truths.lacking, *each.truths.labels)} - set(labels)
    if unused:
        yield f"not truths, since an analog is absent: {listing(sorted(unused), most=30)}"
    notes = Counter(x for each in entrants.values() for x in dict.fromkeys((*each.ensemble.notes, *each.notes)))
    for note, number in notes.items():
        own = (name for name, each in entrants.items() if note in (*each.ensemble.notes, *each.notes))
        yield note if number == len(entrants) else f"{note} [{listing(own)}]"
