"""Files sorted into runs: one version of each, in order of time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from interp.data.labels import likeness
from interp.errors import fault
from interp.gathering.files.header import Header
from interp.gathering.findings import Findings
from interp.gathering.request import Request
from interp.gathering.runs.experiments import ancestors
from interp.wording import listing


class Key(NamedTuple):
    variable: str
    model: str
    member: str
    experiment: str

    def __str__(self) -> str:
        return " ".join(filter(None, [self.model, self.member, self.experiment]))


@dataclass(frozen=True)
class Piece:
    """The steps of a file that a run takes."""

    header: Header
    dropped: frozenset[int] = frozenset()
    until: int | None = None
    """The month in which another experiment takes over."""

    @property
    def steps(self) -> np.ndarray:
        months = self.header.timeline.months
        taken = months < (np.inf if self.until is None else self.until)
        taken[[*self.dropped, *self.header.timeline.partial]] = False
        return np.flatnonzero(taken)

    def before(self, month: int) -> Piece:
        return self if self.header.timeline.months.max() < month else replace(self, until=month)


Runs = dict[Key, list[Piece]]


def first_month(pieces: Iterable[Piece]) -> int:
    return min(int(piece.header.timeline.months.min()) for piece in pieces)


def sort_into_runs(headers: Iterable[Header], request: Request, findings: Findings) -> dict[Key, list[Header]]:
    spellings: dict[Hashable, str] = {}
    runs = defaultdict(list)
    for header in headers:
        own = header.identity
        model = spellings.setdefault(("model", likeness(own.model)), own.model)
        experiment = spellings.setdefault(("experiment", likeness(own.experiment)), own.experiment)
        runs[Key(own.variable, model, own.member, experiment)].append(header)
    respelt = (f"{x.identity.model} = {key.model}" for key in runs for x in runs[key] if x.identity.model != key.model)
    findings.note("taken as one model", respelt)
    chosen = {key: _one_copy(key, own, request.prefer, findings) for key, own in runs.items()}
    findings.note("other versions, grids or tables passed over", (key for key in runs if chosen[key] != runs[key]))
    shorter = (key for key in runs if chosen[key] != runs[key] and _years(chosen[key]) < _years(runs[key]))
    findings.warn("a version, grid or table that was passed over has more years (see --prefer)", shorter)
    return {
        key: sorted(own, key=lambda x: (x.timeline.keys.min(), x.timeline.keys.max(), x.file.shown))
        for key, own in chosen.items()
    }


def _years(headers: list[Header]) -> set[int]:
    return {year for header in headers for year in np.unique(header.timeline.months // 12).tolist()}


def counted_from_start(runs: dict[Key, list[Header]], findings: Findings) -> dict[Key, list[Header]]:
    """Idealised experiments start in whichever year their model chose."""
    if scenarios := sorted({key.experiment for key in runs if ancestors(key.experiment)}):
        raise fault(f"the years of {listing(scenarios)} are real ones", fix="drop --from-start")
    # A run that starts in December has its first year after that.
    starts = {key: -(-int(headers[0].timeline.months.min()) // 12) for key, headers in runs.items()}
    findings.note("year 1 is", (f"{year} in {key}" for key, year in starts.items()))
    return {key: [replace(x, timeline=x.timeline.earlier_by(starts[key] - 1)) for x in runs[key]] for key in runs}


def _one_copy(key: Key, headers: list[Header], prefer: tuple[str, ...], findings: Findings) -> list[Header]:
    for noun in ("table", "frequency", "grid", "version"):
        labels = [x.timeline.frequency if noun == "frequency" else getattr(x.identity, noun) for x in headers]
        if len(distinct := sorted(set(labels) - {""})) < 2:
            continue
        liked = [label for word in prefer for label in distinct if label.casefold() == word.casefold()]
        if not liked and noun != "version":
            findings.conflict(
                f"{key} is there more than once, with the {noun} {listing(distinct)}",
                f"say which to take where there is a choice: {listing((f'--prefer {x}' for x in distinct), last='or')}",
            )
        taken = liked[0] if liked else distinct[-1]
        headers = [header for header, label in zip(headers, labels, strict=True) if label in (taken, "")]
    return headers
