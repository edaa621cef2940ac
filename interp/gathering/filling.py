"""The long pass: runs are read a batch at a time and put in the result, so that memory does not grow."""

from __future__ import annotations

import hashlib
import math
from collections import defaultdict
from collections.abc import Iterator
from statistics import median_high

import numpy as np

from interp.gathering.describe import place_of
from interp.gathering.files.agreement import Quantity
from interp.gathering.files.header import Header
from interp.gathering.findings import Findings, Refusal
from interp.gathering.reduce import Job, Sums, run_means, sum_file
from interp.gathering.request import Request
from interp.gathering.runs.runs import Key, Runs
from interp.gathering.space.weights import GridSource
from interp.gathering.store import InFile, InMemory, Skeleton
from interp.gathering.tasks import Tasks

_BATCH_VALUES = 2**22
_BATCH_RUNS = 200


def fill(
    store: InFile | InMemory,
    skeleton: Skeleton,
    runs: Runs,
    years: np.ndarray,
    sources: dict[Header, tuple[GridSource, str]],
    quantities: dict[str, Quantity],
    request: Request,
    tasks: Tasks,
    findings: Findings,
) -> Runs:
    """Returns the runs that have values, with the files that gave them."""
    filled, holed, blank, copies, done = Runs(), [], [], defaultdict(list), 0
    shares: dict[str, dict[Key, float]] = defaultdict(dict)
    places = math.prod(skeleton.coords.sizes.get(dim, 1) for dim in ("season", "region", "lat", "lon"))
    for batch in _batches(runs, places):
        pieces = {piece: key.variable for key in batch for piece in runs[key]}
        jobs = [Job(x, sources[x.header][0], quantities[name].units) for x, name in pieces.items()]
        part = done / len(runs), (done := done + len(batch)) / len(runs)
        sums = dict(zip(pieces, tasks.map("averaging", sum_file, jobs, request, part=part), strict=True))
        findings.refusals += [each for each in sums.values() if isinstance(each, Refusal)]
        findings.stop_at_faults()
        for key in batch:
            if not (parts := {x: found for x in runs[key] if isinstance(found := sums[x], Sums)}):
                continue
            means, has_holes = run_means(runs[key], list(parts.values()), years, request)
            holed += [key] * has_holes
            if np.isnan(means).all():
                blank.append(key)
                continue
            store.put(key.variable, place_of(key, skeleton), means.reshape(skeleton.shape[skeleton.run_dims :]))
            filled[key] = list(parts)
            shares[key.variable][key] = max(each.share for each in parts.values())
            if np.nanmin(means) != np.nanmax(means):
                copies[key.variable, key.experiment, hashlib.sha256(means.tobytes()).digest()].append(key)
        del sums
    reason = f"a step has values over less than {request.coverage:.0%} of the run's fullest area"
    if not filled:
        fix = "choose another level or region, or lower --coverage"
        findings.refusals += [Refusal(str(key), "every mean is absent, for missing values", fix) for key in blank]
        findings.stop_at_faults(is_anything_left=False)
    findings.warn(f"some means are absent, as {reason} (see --coverage)", holed)
    findings.warn("every mean is absent, for missing values", blank)
    for name, own in shares.items():
        _account_for_masks(name, own, request, findings)
    findings.warn(
        "one run under two names, to judge by the values",
        (" = ".join(map(str, x[:4])) for x in copies.values() if x[1:]),
    )
    return filled


def _account_for_masks(name: str, shares: dict[Key, float], request: Request, findings: Findings) -> None:
    """A mean leaves out cells that are always missing, such as land in an ocean's field."""
    if (usual := median_high(shares.values())) < 0.99:
        findings.note("missing cells are left out of the means", [f"{name} has values over {usual:.0%} of the area"])
    odd = (f"{key} ({x:.0%})" for key, x in shares.items() if x < request.coverage * usual)
    findings.warn(f"`{name}` has values over less of the area than the usual {usual:.0%}, so may not compare", odd)


def _batches(runs: Runs, places: int) -> Iterator[list[Key]]:
    """The scenarios of a member stay together, so that its historical files are read once."""
    batch, size = list[Key](), 0
    for key in sorted(runs):
        if batch and key[:3] != batch[-1][:3] and (size > _BATCH_VALUES or len(batch) >= _BATCH_RUNS):
            yield batch
            batch, size = [], 0
        batch.append(key)
        size += places * sum(int(np.ptp(piece.header.timeline.months)) // 12 + 2 for piece in runs[key])
    yield batch
