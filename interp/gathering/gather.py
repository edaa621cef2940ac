"""`interp.gather`: the steps from an archive to one array, in order. All that can be checked early is."""

from __future__ import annotations

import contextlib
import math
import os
import warnings
from collections.abc import Iterable, Mapping

import xarray as xr

from interp.data.labels import likeness
from interp.errors import InterpWarning, fault, suggest
from interp.gathering.describe import make_skeleton, provenance
from interp.gathering.files.agreement import agree
from interp.gathering.files.header import Header, Unused, read_header
from interp.gathering.files.identity import likely_pattern
from interp.gathering.files.search import File, find_files, fixed_fields_beside
from interp.gathering.filling import fill
from interp.gathering.findings import Findings, Refusal
from interp.gathering.request import Request, Texts, Years, as_tuple, make_request
from interp.gathering.runs.joining import account_for_joins, join_experiments
from interp.gathering.runs.overlaps import without_overlaps
from interp.gathering.runs.runs import counted_from_start, sort_into_runs
from interp.gathering.space.fixed_fields import FixedField
from interp.gathering.space.usable import check_grids
from interp.gathering.store import InMemory, check_out, reopened, writing
from interp.gathering.tasks import Tasks, scheduled, worthwhile_workers
from interp.gathering.time.periods import with_whole_periods
from interp.output import expanded
from interp.progress import progress_bar
from interp.workers import Scheduler, connected

MOST_IN_A_RUN = 100_000_000
MOST_IN_MEMORY = 200_000_000


def gather(
    files: str | os.PathLike | Iterable[str | os.PathLike],
    out: str | os.PathLike | None = None,
    *,
    variable: Texts = (),
    select: Mapping[str, Texts] | None = None,
    exclude: Texts = (),
    prefer: Texts = (),
    pattern: Texts = (),
    season: Texts = (),
    years: Years | None = None,
    from_start: bool = False,
    average: bool = False,
    baseline: Years | None = None,
    region: Texts = (),
    surface: str | None = None,
    level: str | float | None = None,
    grid: float | None = None,
    units: str | None = None,
    overlap: str | None = None,
    stamps: str | None = None,
    missing: float | Iterable[float] = (),
    coverage: float = 0.8,
    skip_bad: bool = False,
    workers: int | None = 1,
    scheduler: Scheduler = None,
    progress: bool = True,
) -> xr.Dataset:
    """Raw CMIP files, folders or wildcards as means by model, member and year, ready to fit.

    The keywords are the options of `interp gather`. With `out`, the result is written there run by run, and
    fields stay in that file until they are used. `workers=None` uses several processes for a large archive; like any
    use of `multiprocessing`, that needs `if __name__ == "__main__":` in a script.
    """
    request = make_request(
        variable=variable, select=select, prefer=prefer, pattern=pattern, season=season, years=years,
        from_start=from_start, average=average, baseline=baseline, region=region, surface=surface, level=level,
        grid=grid, units=units, overlap=overlap, stamps=stamps, missing=missing, coverage=coverage, skip_bad=skip_bad,
    )  # fmt: skip
    if workers is not None and workers < 1:
        raise fault(f"the work needs at least 1 worker, not {workers}")
    if out is not None:
        check_out(out)
    found = find_files(as_tuple(files), as_tuple(exclude))
    workers = workers or worthwhile_workers([file.path for file in found])
    with connected(scheduler) as client, progress_bar(progress) as show, scheduled(workers, client, show) as tasks:
        dataset = _gather(found, out, request, tasks)
    for message in dataset.attrs.get("warnings", "").splitlines():
        warnings.warn(message, InterpWarning, stacklevel=2)
    return dataset


def _gather(files: list[File], out: str | os.PathLike | None, request: Request, tasks: Tasks) -> xr.Dataset:
    findings = Findings(request.skip_bad)
    headers, fixed = _survey(files, request, tasks, findings)
    quantities, headers = agree(headers, request, findings)
    by_run = sort_into_runs(headers, request, findings)
    by_run = counted_from_start(by_run, findings) if request.from_start else by_run
    sources = check_grids([x for own in by_run.values() for x in own], fixed, request, tasks, findings)
    if request.skip_bad:
        by_run = {key: kept for key, own in by_run.items() if (kept := [x for x in own if x in sources])}
    runs = without_overlaps(by_run, request, tasks, findings)
    findings.stop_at_faults(is_anything_left=bool(sources))
    runs, years = with_whole_periods(join_experiments(runs, request), request, findings)
    findings.stop_at_faults(is_anything_left=bool(runs))
    if not runs:
        raise fault("no file is left to gather", fix="\n".join(findings.notes))

    runs = account_for_joins(runs, findings)
    skeleton = make_skeleton(runs, years, quantities, request)
    each = math.prod(skeleton.shape[skeleton.run_dims :]) * (len(years) if request.average else 1)
    if each > MOST_IN_A_RUN:
        raise fault(f"each run would have {each:,} values", fix="ask for a coarser --grid, or fewer --years or seasons")
    if out is None and (size := math.prod(skeleton.shape) * len(skeleton.variables)) > MOST_IN_MEMORY:
        raise fault(f"the result would have {size:,} values", fix="give `out`, so that they go to a file")
    with contextlib.nullcontext(InMemory(skeleton)) if out is None else writing(out, skeleton) as store:
        runs = fill(store, skeleton, runs, years, sources, quantities, request, tasks, findings)
        areas = (sources[piece.header][1] for pieces in runs.values() for piece in pieces)
        store.describe(provenance(runs, areas, request, findings))
    if isinstance(store, InMemory):
        return store.dataset
    with reopened(expanded(out or "")) as dataset:
        return dataset if request.grid else dataset.load()


def _survey(
    files: list[File], request: Request, tasks: Tasks, findings: Findings
) -> tuple[list[Header], list[FixedField]]:
    if request.patterns and not any(x.search(file.path.as_posix()) for x in request.patterns for file in files):
        raise fault(
            f"the pattern matches no file, such as {files[0]}", fix=f"try '{likely_pattern(files[0].path.name)}'"
        )
    beside = fixed_fields_beside(files)
    found = tasks.map("reading headers", read_header, files + beside, request)
    fixed, found = [x for x in found if isinstance(x, FixedField)], found[: len(files)]
    headers, unused = [x for x in found if isinstance(x, Header)], [x for x in found if isinstance(x, Unused)]
    findings.refusals += [x for x in found if isinstance(x, Refusal)]
    for why in ("gathered before", "fixed in time"):
        findings.note(f"passed over, as {why}", (x.file for x in unused if x.why == why))
    seen = [vars(x.identity) for x in headers] + [x.facets for x in unused]
    for facet, labels in request.select.items() if not findings.refusals or request.skip_bad else ():
        known = sorted({each[facet] for each in seen if each.get(facet)})
        for label in (label for label in labels if likeness(label) not in map(likeness, known)):
            findings.conflict(f"no file has the {facet} `{label}`", suggest(label, known, "there are"))
    return headers, fixed
