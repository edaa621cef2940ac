"""Files sorted into runs: one version of each, in order of time, and scenarios after their historical runs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from interp.data.labels import likeness
from interp.gathering.experiments import ancestors
from interp.gathering.header import Header
from interp.gathering.refusals import Findings
from interp.gathering.request import Request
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
    months: tuple[int, int] = (-(2**31), 2**31 - 1)
    """From the first, and before the second."""

    @property
    def steps(self) -> np.ndarray:
        months = self.header.timeline.months
        taken = (months >= self.months[0]) & (months < self.months[1])
        taken[list(self.dropped)] = False
        return np.flatnonzero(taken)

    def within(self, start: int, stop: int) -> Piece:
        months = self.header.timeline.months
        if start <= months.min() and months.max() < stop:
            return self
        return Piece(self.header, self.dropped, (max(start, self.months[0]), min(stop, self.months[1])))


Runs = dict[Key, list[Piece]]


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
    return {
        key: sorted(own, key=lambda x: (x.timeline.keys.min(), x.timeline.keys.max(), x.file.shown))
        for key, own in chosen.items()
    }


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


def join_experiments(runs: Runs, request: Request, findings: Findings) -> Runs:
    """Each scenario holds the historical years too, so that a baseline can be taken in any."""
    present = {key.experiment for key in runs}
    selected = set(map(likeness, request.select.get("experiment", ())))
    shown = {x for x in present if not selected or likeness(x) in selected}
    roots = {past[-1] for x in shown if (past := ancestors(x))}
    joined, cut, borrowed, alone = Runs(), [], [], []
    for key in (key for key in runs if key.experiment in shown - roots):
        pieces, child = list(runs[key]), key
        for experiment in ancestors(key.experiment):
            parent = child._replace(experiment=experiment)
            stated = runs[child][0].header.identity.parent_member
            if parent not in runs and parent._replace(member=stated) in runs:
                parent = parent._replace(member=stated)
                borrowed.append(f"{child} after {stated}")
            if parent not in runs:
                alone += [key] * (experiment in present)
                break
            start = min(int(piece.header.timeline.months.min()) for piece in pieces)
            earlier = [piece.within(-(2**31), start) for piece in runs[parent]]
            cut += [parent] * (earlier != runs[parent])
            pieces, child = earlier + pieces, parent
        joined[key] = pieces
    unfinished = []
    for key in (key for key in runs if key.experiment in roots & shown):
        for scenario in sorted(x for x in shown if ancestors(x)[-1:] == [key.experiment]):
            if (whole := key._replace(experiment=scenario)) not in joined:
                joined[whole] = runs[key]
                unfinished.append(whole)
    findings.note("joined", (f"{x} after {ancestors(x)[0]}" for x in sorted(shown) if present & set(ancestors(x)[:1])))
    findings.note("the scenario takes over before the end of", cut)
    findings.note("joined to the member that the file names as its parent", borrowed)
    findings.note("without the earlier experiment", alone)
    findings.note("with historical years only", unfinished)
    return joined
