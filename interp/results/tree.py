"""A fit as a DataTree, which is all that a Result holds. docs/results.md describes the format."""

from __future__ import annotations

import importlib
import json
import platform
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.data.labelled import Labeller, safe_name
from interp.infer.engine import Draws
from interp.render import account
from interp.results.result import FORMAT_VERSION
from interp.results.suitability import unsuitable_scales
from interp.results.summary import STATISTICS, Figures, summarise
from interp.syntax.files import SpecFile
from interp.version import __version__
from interp.wording import quoted

_LIBRARIES = ("jax", "jaxlib", "numpyro", "numpy", "scipy", "xarray", "pandas", "lark", "networkx")
_OWN_DIMENSIONS = ("chain", "draw", "statistic")


def build_tree(file: SpecFile, known: Known, draws: Draws, call: Mapping[str, Any]) -> xr.DataTree:
    """`call` holds the options of the fit."""
    figures = [summarise(known, draws, quantity) for quantity in reported(known)]
    groups = _groups(known, draws, figures)
    groups["/"] = xr.Dataset(attrs=_findings(known, draws, figures) | _provenance(file, known, call))
    return xr.DataTree.from_dict(groups)


def _groups(known: Known, draws: Draws, figures: list[Figures]) -> dict[str, xr.Dataset]:
    model = known.model
    label = Labeller(known.bound, {*_OWN_DIMENSIONS, *model.variables, *(each.of.name for each in figures)})
    groups: dict[str, dict[str, xr.DataArray]] = {"posterior": {}, "observed_data": {}, "constant_data": {}}
    leading: tuple[str, ...]
    observed = {each.value.variable for each in model.evidence}
    for name, variable in model.variables.items():
        if name in draws.values:
            group, values, leading = "posterior", draws.values[name], ("chain", "draw")
        elif name not in model.unknowns:
            group, values, leading = "observed_data" if name in observed else "constant_data", known[name], ()
        else:
            continue
        stored, written = model.axes(variable), model.indices.axes(variable.letters)
        values = values.transpose(*range(len(leading)), *(len(leading) + stored.index(x) for x in written))
        groups[group][name] = label(values, written, leading).assign_attrs(_described(variable.description))
    groups["sample_stats"] = {
        name: xr.DataArray(values, dims=("chain", "draw")) for name, values in draws.sample.statistics.items()
    }
    groups["summary"] = {
        each.of.name: label(each.values, each.of.axes, ("statistic",)).assign_attrs(
            _described(each.of.description), key=json.dumps(_unfolded_key(known, each))
        )
        for each in figures
    }
    chains, length, _ = draws.sample.points.shape
    own = dict(zip(_OWN_DIMENSIONS, (np.arange(chains), np.arange(length), list(STATISTICS)), strict=True))
    datasets = {}
    for group, arrays in groups.items():
        if arrays:
            dataset = xr.Dataset({safe_name(name) + "_" * (name in own): array for name, array in arrays.items()})
            datasets[group] = dataset.assign_coords({name: own[name] for name in own if name in dataset.dims})
    return datasets


def _unfolded_key(known: Known, figures: Figures) -> list[str | None]:
    """With one empty slot for each dimension in the file."""
    axes, key = iter(figures.of.axes), list[str | None]()
    for slot in figures.of.key:
        key += [slot] if slot is not None else [None] * max(len(known.model.indices[next(axes)].names), 1)
    return key


def _described(description: str) -> dict[str, str]:
    return {"long_name": description} if description else {}


def _findings(known: Known, draws: Draws, figures: list[Figures]) -> dict[str, str]:
    model, sample = known.model, draws.sample
    heavy = [
        key
        for each in figures
        if each.heavy_tails.any()
        for key, flagged in zip(each.of.entries(known), each.heavy_tails.ravel(), strict=True)
        if flagged
    ]
    warnings = [f"this fit cannot be trusted: {sample.doubt}"] * bool(sample.doubt) + unsuitable_scales(known, draws)
    if heavy:
        warnings.append(f"heavy tails make the mean and sd of {quoted(heavy)} a poor guide: quote the quantiles")
    diagnostics = {"ok": not sample.doubt, "method": sample.method, **sample.diagnostics}
    diagnostics |= {"integrated": draws.plan.integrated, "sampled": draws.plan.sampled}
    diagnostics |= {"fallback": draws.fallback or None, "heavy_tails": heavy, "warnings": warnings}
    lines = {
        "data": account.data_lines(known),
        "spreads": account.spread_lines(model),
        "method": account.method_lines(model, draws),
    }
    return {
        "title": model.title,
        "trustworthy": f"no: {sample.doubt}" if sample.doubt else "yes",
        "diagnostics": json.dumps(diagnostics),
        "account": json.dumps({heading: under for heading, under in lines.items() if under}),
    }


def _provenance(file: SpecFile, known: Known, call: Mapping[str, Any]) -> dict[str, Any]:
    files = file.with_includes()
    written = [each for each in files if not each.is_setting]
    versions = {"interp": __version__, "python": platform.python_version()}
    versions |= {name: importlib.import_module(name).__version__ for name in _LIBRARIES}
    sources = [
        {"name": each.name, "source": each.title, "sha256": each.checksum, "synthetic": each.is_synthetic}
        for each in known.bound.sources
    ]
    return {
        "interp_format_version": FORMAT_VERSION,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        "spec_name": written[0].name,
        "spec": written[0].text,
        "spec_includes": json.dumps([{"name": each.name, "text": each.text} for each in written[1:]]),
        "settings": json.dumps([each.text for each in reversed(files) if each.is_setting]),
        "data_sources": json.dumps(sources),
        "seed": call["seed"],
        "options": json.dumps(dict(call), default=str),
        "library_versions": json.dumps(versions),
    }
