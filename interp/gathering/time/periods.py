"""Which seasons of which years a run has whole, as far as its times tell."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from interp.gathering.findings import Findings, Refusal
from interp.gathering.request import Request, span
from interp.gathering.runs.experiments import ancestors
from interp.gathering.runs.runs import Key, Piece, Runs, first_month
from interp.gathering.time.seasons import MONTHS, YEAR, Season
from interp.wording import listing

WHOLE = 1 - 1e-6


def with_whole_periods(runs: Runs, request: Request, findings: Findings) -> tuple[Runs, np.ndarray]:
    """The runs that have something to give, without the files that they do not need, and the years of the result."""
    kept, years, empty, gaps, late = Runs(), set[int](), {}, [], []
    extents = defaultdict(list)
    for key, pieces in runs.items():
        if request.seasons != (YEAR,) and (yearly := [x for x in pieces if x.header.timeline.frequency == "yr"]):
            findings.refusals += [Refusal(x.header.file.shown, "annual values have no seasons") for x in yearly]
            continue
        needed = [piece for piece in pieces if request.uses(piece.header.timeline.months[piece.steps]).any()]
        whole = {season: _whole_years(needed, season) for season in request.seasons}
        if refusal := _lacking(key, pieces, whole, request):
            findings.refusals.append(refusal)
            continue
        own = {x: {year for year in found if year in (request.years or found)} for x, found in whole.items()}
        if not any(own.values()):
            empty[key] = _extent(pieces)
            continue
        kept[key] = needed
        years |= (covered := set().union(*own.values()))
        extents[key.experiment].append((min(covered), max(covered)))
        holes = {year for found in own.values() if found for year in set(range(min(found), max(found))) - found}
        if holes:
            gaps.append(f"{key} ({_spans(holes)})")
        for _, period in request.needs_every():
            late += [f"{key} ({x.name} {period[0]})" for x in whole if period[0] not in whole[x]]
    what = listing((x.name for x in request.seasons), last="or") if request.seasons != (YEAR,) else "year"
    what += f" in {span(request.years)}" if request.years else ""
    if kept:
        findings.warn(f"left out, with no whole {what}", empty)
    else:
        fix = "add the run's other files, or ask for what it covers with --season or --years"
        if any(extent.endswith("only)") for extent in empty.values()):
            fix += "; if these are annual means, set the file's attribute `frequency` to `yr` and drop wrong bounds"
        findings.refusals += [Refusal(str(x), f"it covers {empty[x]}, which holds no whole {what}", fix) for x in empty]
    apart = [x for x, spans in extents.items() if max(spans)[0] > min(end for _, end in spans) and not ancestors(x)]
    findings.warn("no year is common to all runs (--from-start lines them up by their first)", filter(None, apart))
    findings.note("incomplete, and so absent", gaps)
    findings.note("averaged without a first season that starts before the run", late)
    return kept, np.arange(min(years, default=0), max(years, default=-1) + 1)


def _whole_years(pieces: list[Piece], season: Season) -> set[int]:
    if not pieces:
        return set()
    timelines = [piece.header.timeline[piece.steps] for piece in pieces]
    inside, years = season.place(np.concatenate([timeline.months for timeline in timelines]))
    distinct, places = np.unique(years, return_inverse=True)
    months = np.bincount(places, np.concatenate([timeline.lengths()[1] for timeline in timelines]) * inside)
    return set(distinct[months >= season.length * WHOLE].tolist())


def required_years(pieces: list[Piece], season: Season, period: range) -> range:
    """A run that starts in January 1850 has no DJF 1850, and is not held to it."""
    is_excused = season.starts_the_year_before and first_month(pieces) == period[0] * 12 and len(period) > 1
    return period[1:] if is_excused else period


def _lacking(key: Key, pieces: list[Piece], whole: dict[Season, set[int]], request: Request) -> Refusal | None:
    for noun, period in request.needs_every():
        for season, found in whole.items():
            if lacking := set(required_years(pieces, season, period)) - found:
                which = _spans(lacking) if season == YEAR else f"{season.name} {_spans(lacking)}"
                return Refusal(str(key), f"the {noun} {span(period)} lacks {which}", f"choose another {noun}")
    return None


def _extent(pieces: list[Piece]) -> str:
    timelines = [piece.header.timeline for piece in pieces]
    extent = timelines[0].extent(np.concatenate([timeline.keys for timeline in timelines]))
    months = np.unique(np.concatenate([timeline.months for timeline in timelines]))
    is_one_month = timelines[0].frequency != "yr" and months.size > 1 and not np.ptp(months % 12)
    return f"{extent} ({MONTHS[months[0] % 12]} only)" if is_one_month else extent


def _spans(years: set[int]) -> str:
    ordered = np.array(sorted(years))
    stretches = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)
    return listing((span(range(each[0], each[-1] + 1)) for each in stretches), most=4)
