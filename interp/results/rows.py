"""A quantity's distribution as rows of a table."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from interp.results.marginal import LIKELY, Marginal
from interp.results.statistics import Statistic
from interp.results.table import ESS, REACHED, Column, Row


@dataclass(frozen=True)
class Entries:
    """One reported quantity, flattened: the marginal is (draw, entry)."""

    name: str
    keys: list[str]
    marginal: Marginal
    ess: np.ndarray
    is_target: bool = True
    description: str = ""
    heavy_tails: Collection[str] = ()
    trusted: bool = True
    is_time_reached: bool = False
    units: Mapping[str, str] = field(default_factory=dict)
    """By key, for the entries whose units are known."""

    def rows(self, statistics: Sequence[Statistic], *more_labels: str) -> list[Row]:
        """Probabilities of passing a threshold are for targets alone."""
        figures = figures_of(self.marginal, [x for x in statistics if self.is_target or x.column.kind == "value"])
        if self.is_time_reached:
            figures["reached"] = self.marginal.reached()
            figures["mean"] = np.where(np.isfinite(figures["mean"]), figures["mean"], np.nan)
        columns = {
            name: np.where(np.isnan(x), np.array(None), x).tolist() for name, x in (figures | {"ess": self.ess}).items()
        }
        each_entry = zip(self.keys, self._widths(figures["sd"]).tolist(), *columns.values(), strict=True)
        return [
            Row(
                (key, *more_labels),
                dict(zip(columns, values, strict=True)),
                width,
                description=self.description if place == 0 else "",
                heavy_tails=key in self.heavy_tails,
                trusted=self.trusted,
                units=self.units.get(key, ""),
            )
            for place, (key, width, *values) in enumerate(each_entry)
        ]

    def _widths(self, sd: np.ndarray) -> np.ndarray:
        """They decide the rounding. Without any spread, five digits are shown; and times are whole numbers."""
        low, median, high = self.marginal.quantiles(LIKELY)
        with np.errstate(all="ignore"):
            options = [(high - low) / 2, sd, np.abs(median) / 100]
            widths = np.select([each > 1e-13 * np.abs(median) for each in options], options, 1.0)
        return np.where(np.isfinite(widths), np.fmax(widths, 10), 10) if self.is_time_reached else widths


def by_key(rows: Iterable[Row]) -> dict[str, Mapping[str, float | None]]:
    """The `summary` of the JSON."""
    return {row.labels[0]: row.figures for row in rows}


def columns_for(statistics: Sequence[Statistic], rows: Sequence[Row]) -> list[Column]:
    has_times = any("reached" in row.figures for row in rows)
    return [*(each.column for each in statistics), *[REACHED] * has_times, ESS]


def figures_of(marginal: Marginal, statistics: Sequence[Statistic]) -> dict[str, np.ndarray]:
    with np.errstate(all="ignore"):
        return {
            key: np.asarray(values)
            for each in statistics
            for key, values in zip(each.column.keys, each.of(marginal), strict=True)
        }
