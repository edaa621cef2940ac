"""The way through `fit --by`: chunks are read, sent to workers, labelled, set aside, and put together."""

from __future__ import annotations

import dataclasses
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from interp.cells.cells import Cells
from interp.cells.chunks import Chunks
from interp.cells.fitting import Fitter, Job, fit_chunk, fitter_for
from interp.cells.resuming import finished_chunks, forget_chunks, set_aside
from interp.cells.together import can_go_together
from interp.cells.tree import chunk_tree, joined_groups
from interp.compile.known import Known
from interp.data.bound import Bound
from interp.data.by import dimensions_by
from interp.data.sources import Source
from interp.errors import InterpError, fault
from interp.options import Options
from interp.progress import Progress
from interp.results import account
from interp.results.outcomes import EMPTY, FAILED
from interp.results.provenance import library_versions, provenance
from interp.results.statistics import Wanted
from interp.results.stored_spec import spec_attributes
from interp.syntax.files import SpecFile
from interp.text import with_lines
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
    progress("fitting the first cell", None)
    start, known = _first_fit(fitter, chunks)
    _check_size(job, fitter, known, chunks)
    done = finished_chunks(folder, job.key, len(chunks)) if folder else {}
    resumed, errors = len(done), dict[int, InterpError]()

    def tasks() -> Iterator[tuple[tuple[int, Bound], tuple]]:
        for number in (number for number in range(len(chunks)) if number not in done):
            chunk, bound = chunks.read(number)
            yield (number, bound), (job, chunk, start)

    for (number, bound), cells in each_done(fit_chunk, tasks(), client):
        done[number] = chunk_tree(job, fitter, bound, chunks.blocks[number], cells)
        if faults := [each.error for each in cells if each.error]:
            errors[number] = faults[0]
        if folder:
            set_aside(done[number], folder, job.key, number)
        progress("fitting", len(done) / len(chunks))
    groups = joined_groups([done[number] for number in range(len(chunks))], chunks)
    if groups["diagnostics"]["outcome"].isin([EMPTY, FAILED]).all():
        forget_chunks(folder, job.key)
        raise errors[min(errors)] if errors else fault("every cell is empty", fix="check the data and any --select")
    lines = {"data": [*_data_lines(known, chunks, resumed), *notes], "spreads": account.spread_lines(known.model)}
    attrs = provenance(job.file, known, dataclasses.asdict(job.options)) | {
        "title": known.model.title,
        "by": json.dumps({"dimensions": list(chunks.labels), "wanted": job.wanted, "key": job.key}),
        "account": json.dumps(with_lines(lines)),
    }
    return Cells(xr.DataTree.from_dict({"/": xr.Dataset(attrs=attrs), **groups}))


def _first_fit(fitter: Fitter, chunks: Chunks) -> tuple[Start | None, Known]:
    """The same cell whatever the workers, and whatever has been done before."""
    tries = 0
    for number in range(len(chunks)):
        chunk, bound = chunks.read(number)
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


def _data_lines(known: Known, chunks: Chunks, resumed: int) -> list[str]:
    sizes = " x ".join(f"{len(labels):,} {name}" for name, labels in chunks.labels.items())
    lines = [f"one fit for each of {sizes}", *(f"{name}: {read}" for name, read in known.bound.read_from.items())]
    return [
        *lines,
        *known.bound.notes,
        *[f"{resumed} of {len(chunks)} chunks were done by an earlier run"] * bool(resumed),
    ]
