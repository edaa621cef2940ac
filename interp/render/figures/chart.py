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


def rows(element: str, **columns: Any) -> pd.DataFrame:
    """Single values are repeated down the others' length."""
    arrays = np.broadcast_arrays(*(np.atleast_1d(column) for column in columns.values()))
    return pd.DataFrame({"element": element} | dict(zip(columns, arrays, strict=True)))


def joined(parts: Iterable[pd.DataFrame]) -> pd.DataFrame:
    table = pd.concat([part for part in parts if len(part)], ignore_index=True)
    figures = [name for name in ("x", "y", "sd", *QUANTILES) if name in table]
    return table.reindex(columns=TEXT_COLUMNS).fillna("").astype(str).join(table[figures])


def quantiles(marginal: Marginal) -> dict[str, np.ndarray]:
    return dict(zip(QUANTILES, marginal.quantiles(USUAL_QUANTILES), strict=True))


def only(numbers: pd.DataFrame, element: str) -> pd.DataFrame:
    return numbers[numbers["element"] == element]


def split(numbers: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """In the order of first appearance."""
    return dict(list(numbers.groupby(column, sort=False)))
