"""The cells' figures as a DataTree for each chunk, and those put together."""

from __future__ import annotations

import numpy as np
import xarray as xr

from interp.cells.chunks import Chunks
from interp.cells.fitting import Cell, Fitter, Job
from interp.compile.known import Known
from interp.data.bound import Bound
from interp.results.files import FORMAT_VERSION, stored_name
from interp.results.tree import labeller, summary_attributes


def chunk_tree(job: Job, fitter: Fitter, bound: Bound, block: dict[str, list], cells: list[Cell]) -> xr.DataTree:
    known, dims, shape = Known(fitter.model, bound), tuple(block), [len(each) for each in block.values()]
    label = labeller(known, dims)

    def stacked(found: list[np.ndarray | None], axes: tuple[str, ...], first: str, length: int) -> xr.DataArray:
        empty = np.full((length, *bound.shape(axes)), np.nan)
        values = np.stack([empty if each is None else each for each in found], axis=1)
        return label(values.reshape(length, *shape, *empty.shape[1:]), axes, (first, *dims)).assign_coords(block)

    summary, draws = {}, {}
    for place, each in enumerate(fitter.reported(bound)):
        figures = stacked([x.figures.get(each.name) for x in cells], each.axes, "statistic", len(fitter.keys))
        summary[stored_name(each.name)] = figures.assign_attrs(summary_attributes(known, each, place))
        if job.keeps_draws and fitter.is_drawn(each):
            own = stacked([x.draws.get(each.name) for x in cells], each.axes, "draw", job.options.draws)
            draws[stored_name(each.name)] = own.expand_dims(chain=[0]).assign_coords(draw=np.arange(job.options.draws))
    texts = {
        x: (dims, np.array([getattr(cell, x) for cell in cells], object).reshape(shape))
        for x in ("outcome", "method", "reason")
    }
    groups = {"summary": xr.Dataset(summary, {"statistic": fitter.keys}), "diagnostics": xr.Dataset(texts, block)}
    groups |= {"prior" if job.options.prior_only else "posterior": xr.Dataset(draws)} if draws else {}
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs={"interp_format_version": FORMAT_VERSION}), **groups})


def joined_groups(trees: list[xr.DataTree], chunks: Chunks) -> dict[str, xr.Dataset]:
    groups = {}
    for group in trees[0].children:
        parts = [tree[group].to_dataset() for tree in trees]
        for dimension, pieces in reversed(chunks.pieces.items()):
            runs = (parts[at : at + len(pieces)] for at in range(0, len(parts), len(pieces)))
            parts = [
                xr.concat(x, dimension, data_vars="all", coords="minimal", compat="override", join="outer")
                for x in runs
            ]
        groups[group] = parts[0].astype(str) if group == "diagnostics" else parts[0]
    return groups
