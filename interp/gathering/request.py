"""What is asked for, checked before any file is read."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from interp.errors import fault, suggest
from interp.gathering.files.identity import FACETS, compile_pattern
from interp.gathering.space.levels import Level, parse_level
from interp.gathering.space.regions import DOMAIN, GLOBE, Region, parse_regions
from interp.gathering.time.seasons import YEAR, Season, parse_season
from interp.wording import comma_separated, listing

Years = str | range | tuple[int, int] | int
Texts = str | Iterable[str]
FINEST_GRID = 0.25


@dataclass(frozen=True)
class Request:
    patterns: tuple[re.Pattern[str], ...]
    select: dict[str, tuple[str, ...]]
    prefer: tuple[str, ...]
    seasons: tuple[Season, ...]
    years: range | None
    from_start: bool
    average: bool
    baseline: range | None
    regions: tuple[Region, ...]
    surface: str | None
    level: Level | None
    grid: float | None
    units: str | None
    overlap: str | None
    stamps: str | None
    missing: tuple[float, ...]
    coverage: float
    skip_bad: bool

    def needs_every(self) -> list[tuple[str, range]]:
        """The periods that are averaged over, in which no year may be lacking."""
        periods = [("baseline", self.baseline), ("period", self.years if self.average else None)]
        return [(noun, years) for noun, years in periods if years]

    def uses(self, months: np.ndarray) -> np.ndarray:
        """Which of these months, counted from January of year 0, go into the result."""
        used = np.zeros(months.shape, bool)
        for inside, years in (season.place(months) for season in self.seasons):
            for period in (self.years or range(-(2**30), 2**30), self.baseline or range(0)):
                used |= inside & (years >= period.start) & (years < period.stop)
        return used


def make_request(*, variable: Texts, select: Mapping[str, Texts] | None, **given: Any) -> Request:
    chosen = {"experiment" if key == "scenario" else key: as_tuple(x) for key, x in (select or {}).items()}
    for facet in chosen.keys() - set(FACETS):
        raise fault(f"files cannot be selected by `{facet}`", fix=suggest(facet, FACETS, "select by"))
    if variable:
        chosen["variable"] = (*chosen.get("variable", ()), *as_tuple(variable))
    request = Request(
        select=chosen,
        patterns=tuple(x for text in as_tuple(given.pop("pattern")) for x in compile_pattern(text)),
        seasons=tuple(dict.fromkeys(map(parse_season, comma_separated(as_tuple(given.pop("season")))))) or (YEAR,),
        regions=tuple(dict.fromkeys(x for text in as_tuple(given.pop("region")) for x in parse_regions(text)))
        or (GLOBE,),
        prefer=tuple(comma_separated(as_tuple(given.pop("prefer")))),
        years=_years(given.pop("years")),
        baseline=_years(given.pop("baseline")),
        level=None if (level := given.pop("level")) is None else parse_level(level),
        missing=tuple(map(float, as_tuple(given.pop("missing")))),
        **given,
    )
    _check(request)
    return request


def as_tuple(given: Any) -> tuple[Any, ...]:
    if given is None:
        return ()
    return tuple(given) if isinstance(given, Iterable) and not isinstance(given, str) else (given,)


def span(years: range) -> str:
    return f"{years[0]}-{years[-1]}" if len(years) > 1 else str(years[0])


def _years(given: Years | None) -> range | None:
    if given is None or (isinstance(given, range) and given and given.step == 1):
        return given
    text = "..".join(map(str, given)) if isinstance(given, tuple | list) else str(given)
    found = re.fullmatch(r"\s*(\d{1,5})\s*(?:(?:\.\.|[-–:])\s*(\d{1,5})\s*)?", text)
    if not found or not (years := range(int(found[1]), int(found[2] or found[1]) + 1)):
        raise fault(f"`{text}` is not a range of years", fix="write the first and the last, as in 1850..1900")
    return years


def _check(request: Request) -> None:
    for name, choices in (("surface", ("land", "sea")), ("overlap", ("first", "last")), ("stamps", ("start", "end"))):
        if (value := getattr(request, name)) not in (None, *choices):
            raise fault(f"{name} is {listing(choices, last='or')}, not `{value}`")
    names = [region.name for region in request.regions]
    if twice := [name for name in names if names.count(name) > 1]:
        raise fault(f"two regions are called `{twice[0]}`", fix="gather them separately, or name a box: NAME=BOX")
    if not 0 <= request.coverage <= 1:
        raise fault(f"coverage is a share from 0 to 1, not {request.coverage:g}")
    if request.average and not request.years:
        raise fault("--average needs the years to average over", fix="add --years 2081..2100")
    if (step := request.grid) is None:
        return
    if not FINEST_GRID <= step <= 180 or abs(180 / step - round(180 / step)) > 1e-6:
        raise fault(f"a grid of {step:g}° is not possible", fix=f"give a divisor of 180, from {FINEST_GRID}: 2.5 or 5")
    if len(request.regions) > 1 or request.regions == (DOMAIN,):
        raise fault("a grid can be cut to one box or outline only", fix="give one such --region, or none")
