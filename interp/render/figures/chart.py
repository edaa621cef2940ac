"""What every kind of figure returns."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from interp.results.marginal import Marginal
from interp.results.statistics import USUAL_QUANTILES

if TYPE_CHECKING:
    from interp.render.figures.canvas import Plot

QUANTILES = ("q05", "q17", "q50", "q83", "q95")
TEXT_COLUMNS = ("panel", "element", "series", "label")
MOST_PANELS = 12
MOST_ROWS = 300
_WORTH_A_REMARK = 0.01


class NotApplicable(Exception):
    """Says why this kind of figure cannot show this subject."""


@dataclass(frozen=True)
class Chart:
    numbers: pd.DataFrame
    """A row for each point, tick or interval. `element` says which it is."""
    draw: Callable[[Plot, pd.DataFrame], None]
    """Takes its coordinates from `numbers` alone, so that the CSV is what the figure shows."""
    caption: str
    remarks: tuple[str, ...] = ()
    """Printed on the figure, since it would mislead without them."""
    is_of_answer: bool = True
    """If not, it is drawn only when its kind is named, and in the report."""


def rows(element: str, **columns: Any) -> pd.DataFrame:
    """Single values are repeated down the others' length."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(column) for column in columns.values()))
    return pd.DataFrame({"element": element} | dict(zip(columns, arrays, strict=True)))


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    # Labels become text first, or a year beside a row without a label would turn into 2000.0.
    texts = [part.astype({name: str for name in TEXT_COLUMNS if name in part}) for part in parts if len(part)]
    if not texts:
        raise NotApplicable("there is no value to show")
    table = pd.concat(texts, ignore_index=True)
    figures = [name for name in ("x", "y", "sd", *QUANTILES, "low", "value", "high") if name in table]
    return table.reindex(columns=TEXT_COLUMNS).astype(object).fillna("").astype(str).join(table[figures])


def first_panels(numbers: pd.DataFrame) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """As many as fit on a page, with a remark if any is left out."""
    panels = numbers["panel"].unique()
    remark = f"The first {MOST_PANELS} of {len(panels)} panels"
    return numbers[numbers["panel"].isin(panels[:MOST_PANELS])], (remark,) * (len(panels) > MOST_PANELS)


def beyond_the_axis(shown: Iterable[tuple[Marginal, tuple[float, float]]], what: str) -> tuple[str, ...]:
    """A remark, if much of any of these distributions lies outside its limits."""
    shares = [float(marginal.below(low) + marginal.above(high)) for marginal, (low, high) in shown]
    if max(shares, default=0) < _WORTH_A_REMARK:
        return ()
    return (f"{'Up to ' * (len(shares) > 1)}{max(shares):.0%} of {what} lies beyond the axis",)


def quantiles(marginal: Marginal) -> dict[str, np.ndarray]:
    return dict(zip(QUANTILES, marginal.quantiles(USUAL_QUANTILES), strict=True))


def only(numbers: pd.DataFrame, element: str) -> pd.DataFrame:
    return numbers[numbers["element"] == element]


def split(numbers: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """In the order of first appearance."""
    return dict(list(numbers.groupby(column, sort=False)))
