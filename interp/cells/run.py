"""The way through `fit --by`: chunks are read, sent to workers, labelled, set aside, and put together."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from interp.cells.cells import Cells
from interp.cells.chunks import Chunks
from interp.cells.fitting import EMPTY, FAILED, Cell, Fitter, Job, fit_chunk, fitter_for
from interp.cells.together import can_go_together
from interp.compile.known import Known
from interp.data.bound import Bound
from interp.data.by import dimensions_by
from interp.data.sources import Source
from interp.errors import InterpError, fault
from interp.options import Options
from interp.progress import Progress
from interp.render import account
from interp.results.files import FORMAT_VERSION, read_tree, stored_name, write_tree
from interp.results.provenance import library_versions
from interp.results.statistics import Wanted
from interp.results.stored_spec import spec_attributes
from interp.results.tree import labeller, provenance, summary_attributes
from interp.syntax.files import SpecFile
from interp.workers import each_done

if TYPE_CHECKING:
    from interp.infer.refit import Start

MOST_DRAWS_KEPT = 500_000_000
MOST_FIRST_TRIES = 3
"""Cells that get a full fit in the search for a proposal to start the others from."""


def job_for(
    file: SpecFile, sources: list[Source], by: list[str], options: Options, wanted: Wanted, keeps_draws: bool
) -> Job:
    data = [(source.name, source.checksum) for source in sources]
    about = spec_attributes(file), data, by, options, sorted(wanted.items()), keeps_draws, library_versions()
    return Job(hashlib.sha256(repr(about).encode()).hexdigest()[:24], file, options, wanted, keeps_draws)


def fit_cells(
    job: Job, sources: list[Source], by: list[str], client: Any, folder: Path | None, progress: Progress
) -> Cells:
    """`folder` holds each chunk as it is finished."""
    fitter = fitter_for(job)
    labels, notes = dimensions_by(fitter.model, sources, by)
    chunks = Chunks(fitter.model, sources, labels, can_go_together(fitter.model))
    blocks = list(chunks)
    progress("fitting the first cell", None)
    start, known = _first_fit(fitter, chunks)
    _check_size(job, fitter, known, chunks)
    done = {number: tree for number in range(len(blocks)) if (tree := _set_aside(folder, job, number))}
    resumed, errors = len(done), dict[int, InterpError]()

    def tasks() -> Iterator[tuple[tuple[int, Bound], tuple]]:
        for number in (number for number in range(len(blocks)) if number not in done):
            chunk, bound = chunks.read(blocks[number])
            yield (number, bound), (job, chunk, start)

    for (number, bound), cells in each_done(fit_chunk, tasks(), client):
        done[number] = _labelled(job, fitter, bound, blocks[number], cells)
        if faults := [each.error for each in cells if each.error]:
            errors[number] = faults[0]
        if folder:
            write_tree(done[number], _made(folder) / _name(job, number))
        progress("fitting", len(done) / len(blocks))
    groups = _joined([done[number] for number in range(len(blocks))], chunks)
    if groups["diagnostics"]["outcome"].isin([EMPTY, FAILED]).all():
        forget_chunks(folder, job.key)
        raise errors[min(errors)] if errors else fault("every cell is empty", fix="check the data and any --select")
    lines = {"data": [*_data_lines(known, chunks, resumed), *notes], "spreads": account.spread_lines(known.model)}
    attrs = provenance(job.file, known, dataclasses.asdict(job.options)) | {
        "title": known.model.title,
        "by": json.dumps({"dimensions": list(chunks.labels), "wanted": job.wanted, "key": job.key}),
        "account": json.dumps({heading: under for heading, under in lines.items() if under}),
    }
    return Cells(xr.DataTree.from_dict({"/": xr.Dataset(attrs=attrs), **groups}))


def forget_chunks(folder: str | os.PathLike | None, key: str = "*") -> None:
    """Removes only what a run put there."""
    if folder and Path(folder).is_dir():
        for path in Path(folder).glob(f"chunk-{key}-*.nc"):
            path.unlink()
        with contextlib.suppress(OSError):
            Path(folder).rmdir()


def _first_fit(fitter: Fitter, chunks: Chunks) -> tuple[Start | None, Known]:
    """The same cell whatever the workers, and whatever has been done before."""
    tries = 0
    for block in chunks:
        chunk, bound = chunks.read(block)
        for place in range(len(chunk.cells)):
            cell = fitter.fit(chunk, place, None, {})
            tries += bool(cell.method)
            if cell.start or cell.method == "exact" or tries == MOST_FIRST_TRIES:
                return cell.start, Known(fitter.model, bound)
    return None, Known(fitter.model, bound)


def _check_size(job: Job, fitter: Fitter, known: Known, chunks: Chunks) -> None:
    entries = sum(np.prod(known.bound.shape(each.axes), dtype=int) for each in fitter.reported(known.bound))
    size = job.options.draws * entries * np.prod([len(each) for each in chunks.labels.values()], dtype=int)
    if job.keeps_draws and size > MOST_DRAWS_KEPT:
        message = f"the draws of every cell would be {size:,} numbers; the limit is {MOST_DRAWS_KEPT:,}"
        raise fault(message, fix="ask for fewer --draws, or --select fewer cells")


def _labelled(job: Job, fitter: Fitter, bound: Bound, block: dict[str, list], cells: list[Cell]) -> xr.DataTree:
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


def _joined(trees: list[xr.DataTree], chunks: Chunks) -> dict[str, xr.Dataset]:
    groups = {}
    for group in trees[0].children:
        parts = [tree[group].to_dataset() for tree in trees]
        for dimension, pieces in reversed(chunks.blocks.items()):
            runs = (parts[at : at + len(pieces)] for at in range(0, len(parts), len(pieces)))
            parts = [
                xr.concat(x, dimension, data_vars="all", coords="minimal", compat="override", join="outer")
                for x in runs
            ]
        groups[group] = parts[0].astype(str) if group == "diagnostics" else parts[0]
    return groups


def _data_lines(known: Known, chunks: Chunks, resumed: int) -> list[str]:
    sizes = " x ".join(f"{len(labels):,} {name}" for name, labels in chunks.labels.items())
    lines = [f"one fit for each of {sizes}", *(f"{name}: {read}" for name, read in known.bound.read_from.items())]
    return [
        *lines,
        *known.bound.notes,
        *[f"{resumed} of {len(chunks)} chunks were done by an earlier run"] * bool(resumed),
    ]


def _name(job: Job, number: int) -> str:
    return f"chunk-{job.key}-{number}.nc"


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(exist_ok=True)
    except OSError as error:
        raise fault(f"cannot keep the finished chunks in {folder}: {error.strerror}") from None
    return folder


def _set_aside(folder: Path | None, job: Job, number: int) -> xr.DataTree | None:
    """A chunk that cannot be read is done again."""
    with contextlib.suppress(InterpError):
        return read_tree(folder / _name(job, number)) if folder else None
    return None
