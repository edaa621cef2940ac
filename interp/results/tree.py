"""A fit as a DataTree, which is all that a Result holds. docs/results.md describes the format."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.reported import Reported
from interp.data.labelled import Labeller
from interp.errors import InterpError
from interp.model.expressions import TRUE, Expr, Reduce
from interp.model.functions import ENSEMBLE
from interp.model.model import Evidence, Node
from interp.model.times_reached import times_reached
from interp.results.files import DRAW_DIMENSIONS, OWN_DIMENSIONS, stored_name
from interp.results.findings import findings
from interp.results.provenance import provenance
from interp.results.quantity import Quantity
from interp.results.rows import figures_of
from interp.results.statistics import statistics
from interp.results.units import reported_units, units_attribute
from interp.syntax.files import SpecFile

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
    attrs = findings(known, draws, quantities, call["prior_only"]) | provenance(file, known, call)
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
