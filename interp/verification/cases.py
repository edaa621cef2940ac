"""Every method's forecast of every truth, for one label of `--by`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import xarray as xr

from interp.analysis.variants import BASELINE
from interp.compile.known import Known
from interp.data.labels import likeness
from interp.errors import InterpError, fault
from interp.results.marginal import Marginal, mixture
from interp.results.outcomes import FAILED, FORECAST, UNTRUSTED, outcome_of
from interp.results.units import units_attribute
from interp.verification.bindings import Bindings
from interp.verification.design import Design
from interp.verification.entrant import Entrant
from interp.verification.relatives_and_subsets import owners_of, relatives_of, subsets_of, with_sibling_runs
from interp.verification.scores import LEVELS, crps
from interp.verification.truths import Truths, candidates, complete
from interp.wording import listing

MOST_ENTRIES = 200
"""A target with more entries keeps only the quantiles that the scores need."""


@dataclass(frozen=True)
class Part:
    cases: xr.Dataset | None
    account: list[str]
    errors: dict[str, InterpError]
    """The first fault of each method."""


def run_cases(design: Design, data: Bindings, share: slice, progress: Callable[[float], None]) -> Part:
    """`share` chooses among the truths."""
    entrants = _entrants(design, data)
    first = next(iter(entrants.values()))
    labels, models = _common_truths(entrants)
    truths = np.stack([first.truth(label) for label in labels])
    _check_same_question(entrants, labels, truths)
    scored = [first.method.roles.truth]
    members = complete(candidates(first.method.roles, first.ensemble, first.ensemble, scored), scored)
    relatives = relatives_of(design.relatives, data, first, labels, models)
    subsets = subsets_of(design.subsets, data, first, labels, models)
    owners, own = (owners_of(design.owners, data, each) for each in (data.sources, first.truth_sources))
    relatives = [with_sibling_runs(gone, owners) for gone in relatives]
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
        equal = _equal_weights(first, members, member_models, gone, label)
        forecasts, outcomes = _forecasts(design, entrants, equal, label, gone, errors)
        rows.append({name: _figures(forecasts[name], truths[place], levels) | outcomes[name] for name in outcomes})

    cases = _dataset(rows, truths, {"truth": labels, "entry": first.entries, "level": levels}, models)
    cases["value"].attrs |= units_attribute(Known(first.method.model, first.ensemble), first.method.name)
    cases["left_out"] = "truth", [sum(likeness(x) in gone for x in set(members.models)) for gone in relatives]
    cases["subset"] = xr.DataArray(subsets[:, share], dims=("sorting", "truth"))
    return Part(cases, lines, errors)


def _entrants(design: Design, data: Bindings) -> dict[str, Entrant]:
    """The values of a sweep are twins of its first, where they can be."""
    entrants, eldest = dict[str, Entrant](), dict[str, Entrant]()
    for name, method in design.methods.items():
        family = design.families.get(name, name)
        entrants[name] = (eldest[family].twin(method, data) if family in eldest else None) or Entrant(method, data)
        eldest.setdefault(family, entrants[name])
    return entrants


def _forecasts(
    design: Design, entrants: dict[str, Entrant], equal: Marginal, label: str, gone: set, errors: dict[str, InterpError]
) -> tuple[dict[str, Marginal], dict[str, dict]]:
    """Every row's forecast of one truth, and its outcome. Each method's first fault is added to `errors`."""
    forecasts = {BASELINE: equal}
    outcomes = {name: {"outcome": FORECAST, "reason": ""} for name in design.references}
    # References come first, since they stand in wherever a method has no forecast.
    for name in sorted(entrants, key=lambda name: name not in design.references.values()):
        try:
            forecasts[name], doubt = entrants[name].forecast(label, gone, design.seed)
            outcomes[name] = {"outcome": UNTRUSTED if doubt else FORECAST, "reason": doubt}
        except InterpError as error:
            errors.setdefault(name, error)
            outcomes[name] = {"outcome": outcome_of(error), "reason": error.problems[0].message}
            forecasts[name] = forecasts.get(design.references[name], forecasts[BASELINE])
    forecasts |= {name: mixture([forecasts[part] for part in parts]) for name, parts in design.pools.items()}
    return forecasts, outcomes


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


def _figures(forecast: Marginal, truth: np.ndarray, levels: np.ndarray) -> dict:
    with np.errstate(invalid="ignore"):
        return {
            "mean": forecast.mean(),
            "sd": forecast.sd(),
            "crps": crps(forecast, truth),
            "quantile": forecast.quantiles(levels).T,
        }


def _dataset(rows: list[dict], truths: np.ndarray, coords: dict, models: list[str]) -> xr.Dataset:
    """`rows` holds, for each truth, the figures of each method."""
    methods, variables = list(rows[0]), {}
    for key in rows[0][methods[0]]:
        values = np.array([[row[name][key] for row in rows] for name in methods])
        variables[key] = ("spec", "truth", "entry", "level")[: values.ndim], values
    of_truths = {"value": (("truth", "entry"), truths), "model": ("truth", models)}
    return xr.Dataset(variables | of_truths, coords | {"spec": methods})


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
