"""A fit as a DataTree, which is all that a Result holds. docs/results.md describes the format."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.plan import Plan
from interp.compile.reported import Reported
from interp.data.labelled import Labeller
from interp.errors import InterpError
from interp.infer.sample import Sample
from interp.model.expressions import TRUE, Expr, Reduce
from interp.model.functions import ENSEMBLE
from interp.model.model import Evidence, Node
from interp.model.times_reached import times_reached
from interp.render import account
from interp.results.ensembles import ensemble_lines, few_models
from interp.results.files import DRAW_DIMENSIONS, FORMAT_VERSION, OWN_DIMENSIONS, stored_name
from interp.results.provenance import library_versions, source_records
from interp.results.rows import figures_of
from interp.results.statistics import statistics
from interp.results.stored_spec import spec_attributes
from interp.results.suitability import targets_cut_off, unsuitable_scales
from interp.results.summary import Quantity
from interp.results.units import data_units, reported_units, units_attribute
from interp.syntax.files import SpecFile
from interp.wording import quoted

if TYPE_CHECKING:
    from interp.infer.engine import Draws

Groups = dict[str, dict[str, Any]]


def build_tree(
    file: SpecFile, known: Known, draws: Draws | None, quantities: list[Quantity], call: Mapping[str, Any]
) -> xr.DataTree:
    """`call` holds the options of the fit. `known` has its evidence, even if the draws are of the prior."""
    label = labeller(known)
    groups = {"prior" if call["prior_only"] else "posterior": _drawn(known, draws, quantities, label) if draws else {}}
    groups |= _given(known, label) | _summaries(known, quantities, label)
    sampler = draws.sample.statistics if draws else {}
    groups["sample_stats"] = {name: xr.DataArray(x, dims=DRAW_DIMENSIONS) for name, x in sampler.items()}
    attrs = _findings(known, draws, quantities, call["prior_only"]) | provenance(file, known, call)
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs=attrs), **_datasets(groups)})


def drawn_groups(known: Known, sources: dict[str, Draws], replicates: Groups) -> dict[str, xr.Dataset]:
    """`replicates` holds, for each group, the draws of each likelihood's data."""
    label, likelihoods = labeller(known), {each.name: each for each in known.model.evidence}
    groups = {group: _drawn(known, draws, [], label) for group, draws in sources.items()}
    for group, drawn in replicates.items():
        groups[group] = {
            name: _labelled(known, likelihoods[name], x, label, DRAW_DIMENSIONS) for name, x in drawn.items()
        }
    return _datasets(groups)


def model_values_group(known: Known) -> dict[str, xr.Dataset]:
    """What each model gives for a real-world variable, where an `analog` or an `Ensemble` says so from data alone."""
    model, label, arrays = known.model, labeller(known), {}
    stated: dict[str, tuple[Expr, ...]] = {
        x.of.variable: (x.value, TRUE) for x in model.analogs if x.of == model.variables[x.of.variable].whole
    }
    for name, variable in model.variables.items():
        if isinstance(pick := variable.definition, Reduce) and pick.reduction is ENSEMBLE:
            stated[name] = pick.operands[:2]
    for name, (value, where) in stated.items():
        if name in model.unknowns and model.is_known(value) and model.is_known(where) and known.bound.sources:
            # A fit does not need its analogs, so one that these data cannot give is no fault.
            with contextlib.suppress(InterpError):
                axes = known.axes_of(value, where)
                values = np.where(known.mask(where, axes), known.array(value, axes), np.nan)
                arrays[name] = label(values, axes).assign_attrs(units_attribute(known, name), indices="".join(axes))
    return _datasets({"model_values": arrays})


def labeller(known: Known, taken: tuple[str, ...] = ()) -> Labeller:
    return Labeller(
        known.bound, {*OWN_DIMENSIONS, *taken, *known.model.variables, *(x.name for x in known.model.targets)}
    )


def _labelled(known: Known, node: Node, values: np.ndarray, label: Labeller, leading: tuple = ()) -> xr.DataArray:
    stored, written = known.model.axes(node), known.model.indices.axes(node.letters)
    values = values.transpose(*range(len(leading)), *(len(leading) + stored.index(x) for x in written))
    name = node.value.variable if isinstance(node, Evidence) else node.name
    return label(values, written, leading).assign_attrs(_described(node.description) | units_attribute(known, name))


def _drawn(known: Known, draws: Draws, quantities: list[Quantity], label: Labeller) -> dict[str, xr.DataArray]:
    """Every unknown; and under its own name, any target that is only part of one."""
    variables = (known.model.variables[name] for name in draws.values)
    arrays = {
        x.name: _labelled(known, x, draws.values[x.name], label, DRAW_DIMENSIONS) for x in variables if not x.is_hidden
    }
    for each in (quantity.of for quantity in quantities if not quantity.is_exact):
        if each.name not in arrays:
            part = label(each.take(draws.values[each.variable]), each.axes, DRAW_DIMENSIONS)
            arrays[each.name] = part.assign_attrs(reported_units(known, each))
    return arrays


def _given(known: Known, label: Labeller) -> Groups:
    groups: Groups = {"observed_data": {}, "constant_data": {}}
    observed = {each.value.variable for each in known.model.evidence}
    for name, variable in known.model.variables.items():
        if name not in known.model.unknowns and (known.bound.sources or not variable.origins):
            group = "observed_data" if name in observed else "constant_data"
            groups[group][name] = _labelled(known, variable, known[name], label)
    return groups


def _summaries(known: Known, quantities: list[Quantity], label: Labeller) -> Groups:
    groups: Groups = {"summary": {}, "exact": {}}
    for place, each in enumerate(quantities):
        figures = figures_of(each.marginal, statistics()) | {"ess": each.ess}
        array = label(np.stack(list(figures.values())), each.of.axes, ("statistic",))
        array = array.assign_coords(statistic=list(figures)).assign_attrs(summary_attributes(known, each.of, place))
        groups["summary"][each.of.name] = array
        if each.is_exact:
            both = np.stack([each.marginal.values, each.marginal.shares()])
            groups["exact"][each.of.name] = label(both, each.of.axes, ("value or weight", f"pick {place}"))
    return groups


def summary_attributes(known: Known, reported: Reported, place: int) -> dict[str, Any]:
    about = {"key": json.dumps(_unfolded_key(known, reported)), "is_target": int(reported.is_target)}
    about |= {"target": place} if reported.is_target else {}
    about |= {"is_time_reached": 1} if reported.variable in times_reached(known.model) else {}
    return _described(reported.description) | reported_units(known, reported) | about


def _datasets(groups: Groups) -> dict[str, xr.Dataset]:
    datasets = {}
    for group, arrays in groups.items():
        if arrays:
            dataset = xr.Dataset({stored_name(name): x for name, x in arrays.items()})
            datasets[group] = dataset.assign_coords(
                {x: np.arange(n) for x, n in dataset.sizes.items() if x in DRAW_DIMENSIONS}
            )
    return datasets


def _unfolded_key(known: Known, reported: Reported) -> list[str | None]:
    """With one empty slot for each dimension in the file."""
    axes, key = iter(reported.axes), list[str | None]()
    for slot in reported.key:
        key += [slot] if slot is not None else [None] * max(len(known.model.indices[next(axes)].names), 1)
    return key


def _described(description: str) -> dict[str, str]:
    return {"long_name": description} if description else {}


def _findings(known: Known, draws: Draws | None, quantities: list[Quantity], prior_only: bool) -> dict[str, str]:
    model, sample = known.model, draws.sample if draws else Sample("exact", np.zeros((0, 0, 0)))
    plan = draws.plan if draws else Plan((), (), ())
    heavy = [
        key
        for each in quantities
        if each.heavy_tails.any()
        for key, flagged in zip(each.of.entries(known), each.heavy_tails.ravel(), strict=True)
        if flagged
    ]
    warnings = [f"this fit cannot be trusted: {sample.doubt}"] * bool(sample.doubt)
    warnings += [*targets_cut_off(known), *unsuitable_scales(known, draws)] if draws and not prior_only else []
    warnings += [*known.bound.units.warnings, *few_models(known, quantities)]
    if heavy:
        warnings.append(f"heavy tails make the mean and sd of {quoted(heavy)} a poor guide: quote the quantiles")
    diagnostics = {"ok": not sample.doubt, "method": sample.method, **sample.diagnostics}
    diagnostics |= {"integrated": plan.integrated, "sampled": plan.sampled}
    diagnostics |= {"fallback": (draws and draws.fallback) or None, "heavy_tails": heavy, "warnings": warnings}
    lines = {
        "data": account.data_lines(known),
        "ensembles": ensemble_lines(known, quantities),
        "spreads": account.spread_lines(model),
        "method": ["priors only: no likelihood or assessment was used"]
        if prior_only
        else account.method_lines(model, draws),
    }
    return {
        "title": f"{model.title} Priors only.".strip() if prior_only else model.title,
        "trustworthy": f"no: {sample.doubt}" if sample.doubt else "yes",
        "diagnostics": json.dumps(diagnostics),
        "account": json.dumps({heading: under for heading, under in lines.items() if under}),
    }


def provenance(file: SpecFile, known: Known, call: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "interp_format_version": FORMAT_VERSION,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        **spec_attributes(file),
        "data_sources": json.dumps(source_records(known.bound.sources)),
        "data_references": json.dumps(
            {x.title: str(x.dataset.attrs.get("references", "")) for x in known.bound.sources}
        ),
        "data_units": json.dumps(data_units(known)),
        "index_sizes": json.dumps(account.counts(known)),
        "dropped": json.dumps(known.bound.dropped),
        "seed": call["seed"],
        "options": json.dumps(dict(call), default=str),
        "library_versions": json.dumps(library_versions()),
    }
