"""Kelvins against degrees Celsius: the same for differences, and 273.15 apart for temperatures themselves."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass

import networkx as nx
import numpy as np

from interp.errors import Problems
from interp.units.levels import COMPARED, CONSTANT, FITTED, REPORTED, UNKNOWN, Deviation, Level, Levels, Meeting
from interp.units.record import Conversion, Part, Reading
from interp.units.spelling import CELSIUS, FREEZING, KELVIN, temperature_scale
from interp.wording import listing

COLDEST = 150
"""No temperature of the climate is lower in kelvins, and none is as high in degrees Celsius."""
BIAS = 5
"""Two versions of one temperature are expected to agree to this many degrees."""
LIKE_AN_ANOMALY = 3
PLAUSIBLE, IMPOSSIBLE = 3, 10
"""In standard deviations of a prior."""


@dataclass(frozen=True)
class Temperature:
    reading: Reading
    mean: float

    @property
    def is_in_kelvins(self) -> bool:
        """Whether it is an absolute temperature, to judge by its values."""
        return self.mean > COLDEST

    @property
    def may_be_celsius(self) -> bool:
        """Whether it could be an absolute temperature in degrees Celsius."""
        is_celsius = temperature_scale(self.reading.units) == CELSIUS
        return is_celsius and not self.is_in_kelvins and not self.reading.is_difference

    @property
    def is_celsius(self) -> bool:
        return self.may_be_celsius and abs(self.mean) > LIKE_AN_ANOMALY

    def __str__(self) -> str:
        return f"`{self.reading.variable}` is about {self.mean:.4g} {self.reading.units} ({self.reading})"


def typical(values: np.ndarray) -> float:
    """The mean, without any values on the other scale, which `keep` may be about to drop. NaN if in doubt."""
    high, low = values >= COLDEST, values < COLDEST
    usual = high if high.sum() > low.sum() else low
    return float(values.mean(where=usual)) if 3 * usual.sum() >= 2 * (high | low).sum() > 0 else math.nan


class Zeros:
    """Raises InterpError, or holds the `conversions` that give the temperatures which meet one zero."""

    def __init__(self, levels: Levels, temperatures: Mapping[Part, Temperature]) -> None:
        self._levels, self._data = levels, temperatures
        self._values: dict[Hashable, float] = {CONSTANT: 1.0} | {part: x.mean for part, x in temperatures.items()}
        self.conversions: list[Conversion] = []
        problems = Problems()
        for group in _connected(levels.meetings):
            if clashes := self._clashes(group):
                self._mend(group, clashes, problems)
        problems.raise_any()

    def scales(self) -> Iterator[tuple[Part, str]]:
        """The scale of each variable that is no mere difference. Empty where its level cannot be told."""
        values, on_a_scale = dict(self._values), set[Hashable]()
        for group in _connected(self._levels.meetings):
            keys = {key for meeting in group for key in meeting.level}
            if any(self._has_a_zero(meeting.level) for meeting in group):
                on_a_scale |= keys - {CONSTANT, UNKNOWN}
            values |= _best_fit(group, self._values)[0]
        for part, level in self._levels.variables.items():
            if self._has_a_zero(level) or not on_a_scale.isdisjoint(level):
                yield part, "" if UNKNOWN in level else KELVIN if _value(level, values) > COLDEST else CELSIUS
            elif UNKNOWN in level:
                yield part, UNKNOWN

    def _has_a_zero(self, level: Level) -> bool:
        data = self._among([level]).values()
        return abs(level.get(CONSTANT, 0)) > COLDEST or any(x.is_in_kelvins or x.may_be_celsius for x in data)

    def _clashes(self, group: list[Meeting]) -> list[Meeting]:
        found = [each for each in group if each.kind != FITTED and self._is_mixed(each)]
        for linked in _connected([each for each in group if _is_fitted(each)], Deviation):
            kinds = {each.is_in_kelvins for each in self._among(x.level for x in linked).values()}
            _, strain, gap = _best_fit(linked, self._values)
            if len(kinds) == 2 and max(strain, gap / BIAS) > IMPOSSIBLE:
                found += [each for each in linked if self._among([each.level])]
        return found

    def _is_mixed(self, meeting: Meeting) -> bool:
        """Whether it is a difference or an average across two zeros, with nothing to make up for that."""
        level, data = meeting.level, self._among([meeting.level])
        kelvins = sum(level[part] for part, x in data.items() if x.is_in_kelvins)
        celsius = {part: x for part, x in data.items() if x.may_be_celsius}
        slack = abs(level.get(CONSTANT, 0)) + IMPOSSIBLE * sum(
            abs(x) for key, x in level.items() if isinstance(key, Deviation)
        )
        if abs(kelvins) < 1e-9 or slack > COLDEST * abs(kelvins):
            return False
        totals = [sum(level[part] for part in parts) for parts in (celsius, data) if parts]
        cancels = [math.isclose(totals[0], -kelvins, rel_tol=0.01) and bool(celsius), abs(totals[-1] / kelvins) < 0.01]
        if meeting.kind == COMPARED and any(cancels):
            return True
        # A temperature less an anomaly is a temperature too.
        is_273 = abs(_value(level, self._values) / kelvins - FREEZING) < BIAS
        is_average = bool(celsius) and 0 < kelvins < 0.99 and math.isclose(kelvins + totals[0], 1)
        return (cancels[0] and is_273) or ((cancels[0] or is_average) and any(x.is_celsius for x in celsius.values()))

    def _mend(self, group: list[Meeting], clashes: list[Meeting], problems: Problems) -> None:
        data, involved = self._among(x.level for x in group), self._among(x.level for x in clashes)
        kelvins = [part for part, x in data.items() if x.is_in_kelvins]
        celsius = [part for part, x in data.items() if x.is_celsius]
        ways = [self._shifted(celsius, kelvins, FREEZING), self._shifted(kelvins, celsius, -FREEZING)]
        # The data that come first, which are the models', keep their units if they can.
        ways = ways if next(iter(involved.values())).is_in_kelvins else ways[::-1]
        outcomes = [(way, found) for way in ways if way and (found := self._outcome(group, clashes, way)) is not None]
        if outcomes and all(np.allclose(found, outcomes[0][1], atol=2 * BIAS) for _, found in outcomes):
            self.conversions += outcomes[0][0]
            return
        hot, cool = (next(x for x in involved.values() if x.is_in_kelvins == wanted) for wanted in (True, False))
        if not cool.may_be_celsius:
            why = f"`{cool.reading.variable}` is not an absolute temperature in degC, so no conversion can help"
        elif not any(x.is_celsius for x in involved.values()) or not self._agree(clashes, ways):
            why = f"`{cool.reading.variable}` may be an anomaly, which must not be shifted, so nothing is converted"
        else:
            why = "nothing is converted, because other numbers in the spec could be meant on either scale"
        fix = [why, "to compare anomalies, subtract each series' mean over one period, or add an unknown offset"]
        fix += [f"if both are absolute, `{hot.reading.variable} - {FREEZING}` is in degC"] * cool.may_be_celsius
        message = f"temperatures with different zeros are compared here: {listing(involved.values(), most=4)}"
        problems.add(message, clashes[-1].span, "\n".join(fix))

    def _shifted(self, parts: list[Part], like: list[Part], shift: float) -> list[Conversion]:
        scale = CELSIUS if shift > 0 else KELVIN
        if not like or any(temperature_scale(self._data[part].reading.units) != scale for part in parts):
            return []
        return [Conversion(part, self._data[like[0]].reading.units, shift=shift) for part in parts]

    def _after(self, way: list[Conversion]) -> dict[Hashable, float]:
        return self._values | {each.part: self._values[each.part] + each.shift for each in way}

    def _agree(self, clashes: list[Meeting], ways: list[list[Conversion]]) -> bool:
        """Whether the data come together on one scale, whatever the priors say."""
        return any(self._closes(clashes, self._after(way), math.inf) for way in ways if way)

    def _closes(self, meetings: list[Meeting], values: dict[Hashable, float], most_strain: float) -> bool:
        _, strain, gap = _best_fit(meetings, values, 1 if most_strain < math.inf else 1000)
        for level in (each.level for each in meetings if each.kind != FITTED):
            on_scale = [level[part] for part, x in self._among([level]).items() if x.is_in_kelvins or x.is_celsius]
            if abs(sum(on_scale)) < 0.01 * max(map(abs, on_scale)):
                gap = max(gap, abs(_value(level, values)) / max(map(abs, on_scale)))
        return strain <= most_strain and gap <= BIAS

    def _outcome(self, group: list[Meeting], clashes: list[Meeting], way: list[Conversion]) -> list[float] | None:
        """The levels at which the spec would then use its unknowns. None if the conversion would spoil anything."""
        values, shifted = self._after(way), {each.part for each in way}
        fitted = [each for each in group if _is_fitted(each)]
        if not any(x.is_celsius for x in self._among(each.level for each in clashes).values()):
            return None
        if not self._closes([*fitted, *clashes], values, PLAUSIBLE):
            return None
        values |= _best_fit(fitted, values)[0]
        uses = []
        for each in (x for x in group if x not in clashes and x not in fitted):
            level, moves = each.level, sum(each.level.get(part, 0) for part in shifted)
            on_scale = sum(
                level[part] for part, x in self._among([level]).items() if x.is_in_kelvins or x.may_be_celsius
            )
            is_plain = each.kind == REPORTED and CONSTANT not in level and math.isclose(on_scale, 1, rel_tol=0.01)
            if abs(moves) > 1e-9 and not (is_plain and math.isclose(moves, 1, rel_tol=0.01)):
                return None
            uses += [_value(level, values)] * (each.kind != REPORTED)
        return uses

    def _among(self, levels: Iterable[Level]) -> dict[Part, Temperature]:
        keys = {key for level in levels for key in level}
        return {part: each for part, each in self._data.items() if part in keys}


def _best_fit(
    meetings: list[Meeting], values: Mapping[Hashable, float], widened: float = 1
) -> tuple[dict[Hashable, float], float, float]:
    """The unknowns that best meet the likelihoods, the furthest that one is from its prior, and the worst misfit."""
    levels = [each.level for each in meetings if _is_fitted(each)]
    unknowns = list(dict.fromkeys(key for level in levels for key in level if isinstance(key, Deviation)))
    slopes = widened * np.reshape(
        [level.get(x, 0.0) for level in levels for x in unknowns], (len(levels), len(unknowns))
    )
    gaps = np.array([_value(level, values) for level in levels])
    best = -slopes.T @ np.linalg.lstsq(slopes @ slopes.T + np.eye(len(levels)), gaps)[0] if levels else np.zeros(0)
    worst = np.abs(gaps + slopes @ best).max(initial=0)
    return dict(zip(unknowns, best.tolist(), strict=True)), float(np.abs(best).max(initial=0)), float(worst)


def _value(level: Level, values: Mapping[Hashable, float]) -> float:
    return sum(times * values.get(key, 0) for key, times in level.items())


def _is_fitted(meeting: Meeting) -> bool:
    return meeting.kind == FITTED and UNKNOWN not in meeting.level


def _connected(meetings: list[Meeting], through: type | tuple[type, ...] = (Deviation, tuple)) -> list[list[Meeting]]:
    graph = nx.Graph()
    graph.add_nodes_from(range(len(meetings)))
    graph.add_edges_from((at, key) for at, x in enumerate(meetings) for key in x.level if isinstance(key, through))
    groups = (sorted(node for node in group if isinstance(node, int)) for group in nx.connected_components(graph))
    return [[meetings[at] for at in group] for group in groups]
