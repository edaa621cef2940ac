"""Infinite values, such as times that are not reached, are drawn in a grey strip at the end of their axis."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from interp.render.figures.chart import QUANTILES
from interp.render.figures.drawing.lettering import number

_GAP = 0.3
"""From the greatest finite value to the middle of the strip, as a share of the range."""


def capped(ax: Axes, along: str, numbers: pd.DataFrame, word: str, among: pd.DataFrame | None = None) -> pd.DataFrame:
    """The numbers with a place for infinity, which is marked on this axis. `among` holds all that shares the axis."""
    columns: Sequence[str] = [name for name in (along, *QUANTILES) if name in numbers]
    values = (numbers if among is None else among)[columns].to_numpy(float)
    if not np.isposinf(values).any():
        return numbers
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 0)
    span = high - low or 1
    place, ticks = high + _GAP * span, np.asarray(MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, low + span))
    ticks = ticks[(ticks >= low - 0.05 * span) & (ticks <= high + 0.04 * span)] if high > low else np.unique(finite)
    step = np.diff(ticks)[0] if len(ticks) > 1 else span
    labels = [number(tick, 100 * step if step < 1 else 100) for tick in ticks]
    (ax.set_xticks if along == "x" else ax.set_yticks)([*ticks, place], [*labels, word])
    strip = place - 0.1 * span, place + 0.1 * span
    (ax.axvspan if along == "x" else ax.axhspan)(*strip, color="#EEEEEE", linewidth=0, zorder=0)
    (ax.set_xlim if along == "x" else ax.set_ylim)(low - 0.05 * span, strip[1])
    return numbers.assign(**{name: numbers[name].replace(np.inf, place) for name in columns})
