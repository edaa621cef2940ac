"""Times that a run has twice: used once if the values agree, and otherwise as the user chooses."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from interp.errors import InterpError
from interp.gathering.files.header import Header
from interp.gathering.files.reading import BLOCK_VALUES, as_field, opened
from interp.gathering.findings import Findings
from interp.gathering.request import Request
from interp.gathering.runs.runs import Key, Piece, Runs
from interp.gathering.tasks import Tasks


@dataclass(frozen=True)
class Overlap:
    key: Key
    kept: Header
    kept_steps: np.ndarray
    other: Header
    other_steps: np.ndarray

    def __str__(self) -> str:
        return f"{self.key} {self.kept.timeline.extent(self.kept.timeline.keys[self.kept_steps])}"


def without_overlaps(runs: dict[Key, list[Header]], request: Request, tasks: Tasks, findings: Findings) -> Runs:
    overlaps = [each for key, headers in runs.items() for each in _overlaps(key, headers, request.overlap == "last")]
    if request.overlap:
        findings.note(f"held twice, and taken from the {request.overlap} file", overlaps)
    else:
        used = [overlap for overlap in overlaps if _is_used(overlap, request)]
        gaps = tasks.map("comparing repeated times", difference, used, request.missing)
        findings.note("held twice with the same values", (x for x, gap in zip(used, gaps, strict=True) if not gap))
        for overlap, gap in zip(used, gaps, strict=True):
            if gap:
                files = dict.fromkeys([overlap.kept.file, overlap.other.file])
                findings.conflict(
                    f"{overlap} is there twice, {gap}, in" + "".join(f"\n  {file}" for file in files),
                    "add --overlap first or --overlap last to take the earlier or the later file's values, or\n"
                    "--exclude a file; if these are two runs, tell them apart with --pattern",
                )
    dropped = defaultdict(set)
    for overlap in overlaps:
        dropped[overlap.other].update(overlap.other_steps.tolist())
    return {key: [Piece(x, frozenset(dropped.get(x, ()))) for x in headers] for key, headers in runs.items()}


def _overlaps(key: Key, headers: list[Header], last_wins: bool) -> list[Overlap]:
    order = slice(None, None, -1 if last_wins else 1)
    keys = np.concatenate([header.timeline.keys for header in headers])[order]
    files = np.repeat(np.arange(len(headers)), [header.timeline.keys.size for header in headers])[order]
    steps = np.concatenate([np.arange(header.timeline.keys.size) for header in headers])[order]
    _, first, places = np.unique(keys, return_index=True, return_inverse=True)
    winners = first[places]
    losers = np.flatnonzero(winners != np.arange(keys.size))[order]
    found = []
    for kept, other in sorted(set(zip(files[winners[losers]], files[losers], strict=True))):
        lost = losers[(files[losers] == other) & (files[winners[losers]] == kept)]
        found.append(Overlap(key, headers[kept], steps[winners[lost]], headers[other], steps[lost]))
    return found


def _is_used(overlap: Overlap, request: Request) -> bool:
    months = overlap.kept.timeline.months[overlap.kept_steps]
    return bool(request.uses(months).any())


def difference(overlap: Overlap, missing: tuple[float, ...]) -> str:
    """How the two copies differ; empty if they agree to single precision."""
    if overlap.kept.grid != overlap.other.grid:
        return "on different grids"
    scale, offset = overlap.other.conversion(overlap.kept.units) or (1, 0)
    start, length = 0, 1
    while start < overlap.kept_steps.size:
        part = slice(start, start + length)
        try:
            ours = _values(overlap.kept, overlap.kept_steps[part], missing)
            theirs = _values(overlap.other, overlap.other_steps[part], missing) * scale + offset
        except InterpError as error:
            return f"and cannot be compared ({error.problems[0].message})"
        if (np.isnan(ours) != np.isnan(theirs)).any():
            return "with different missing values"
        if not np.allclose(ours, theirs, rtol=1e-6, atol=1e-6 * abs(offset), equal_nan=True):
            return f"with values that differ by {np.nanmax(np.abs(ours - theirs)):.3g} {overlap.kept.units}".strip()
        start, length = part.stop, max(1, BLOCK_VALUES // 4 // ours[0].size)
    return ""


def _values(header: Header, steps: np.ndarray, missing: tuple[float, ...]) -> np.ndarray:
    layout = header.layout
    with opened(header.file.path) as dataset:
        part = layout.of(dataset).isel({layout.time: steps} if layout.time else {}).compute()
    return as_field(part.transpose(..., *layout.space).values.reshape(steps.size, -1), missing).astype(float)
