"""Colours, and the marks that several kinds of figure share."""

from __future__ import annotations

import itertools
import re
import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from interp.render.figures.drawing.lettering import literal

# Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness; its yellow is too faint.
BLUE, VERMILION = "#0072B2", "#D55E00"
PALETTE = (BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DARK, GREY, PALE_BLUE = "#333333", "#8C8C8C", "#A6CEE4"
OUTER, INNER = 0.16, 0.26
"""The opacity of the 5-95% band, and of the 17-83% band that lies on it."""
BANDS = (("q05", "q95", OUTER), ("q17", "q83", INNER))
ROW = 0.118
"""The height of a labelled row, in inches."""
_LONGEST_LABEL = 32
DASHED = (0, (4, 1.5))
EQUAL_STYLE: dict[str, Any] = {"color": DARK, "linewidth": 0.9, "linestyle": DASHED, "zorder": 3}
EQUAL_EDGE: dict[str, Any] = {"color": DARK, "linewidth": 0.7, "linestyle": (0, (1, 1.2)), "zorder": 3}
"""The centre of what equal weights give, and the ends of its range."""
BACKED = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
_DASHES = ("-", DASHED, (0, (1, 1)), (0, (5, 1.2, 1, 1.2)))


def line_styles(series: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Dashes differ as well as colours, for print in grey."""
    names = list(series)
    many = matplotlib.colormaps["viridis"](np.linspace(0, 0.9, len(names))).tolist()
    colours = PALETTE if len(names) <= len(PALETTE) else many
    return {name: {"color": colours[i], "linestyle": _DASHES[i % len(_DASHES)]} for i, name in enumerate(names)}


def draw_intervals(
    ax: Axes, at: Any, rows: pd.DataFrame, colour: Any, thick: float = 2.6, upright: bool = False, **style: Any
) -> None:
    """A thin line for 5-95%, a thick one for 17-83%, and a dot at the median."""
    lines, medians = ax.vlines if upright else ax.hlines, (rows["q50"], np.broadcast_to(at, len(rows)))
    lines(at, rows["q05"], rows["q95"], color=colour, linewidth=0.9, **style)
    lines(at, rows["q17"], rows["q83"], color=colour, linewidth=thick, **style)
    ax.plot(*(medians[::-1] if upright else medians), **_median(colour, thick), **style)


def interval_key(colour: Any = DARK) -> dict[str, Artist]:
    return {
        "Median": Line2D([], [], **_median(colour, 2.6)),
        "17–83%": Line2D([], [], color=colour, linewidth=2.6),
        "5–95%": Line2D([], [], color=colour, linewidth=0.9),
    }


def draw_fan(ax: Axes, rows: pd.DataFrame, alone: bool, **style: Any) -> Artist:
    """A fan that is `alone` has both bands, and hides what lies behind it."""
    if alone:
        ax.fill_between(rows["x"], rows["q05"], rows["q95"], color="white", linewidth=0)
    for low, high, opacity in BANDS[: 1 + alone]:
        ax.fill_between(rows["x"], rows[low], rows[high], color=style["color"], alpha=opacity, linewidth=0)
    return ax.plot(rows["x"], rows["q50"], zorder=3, **style)[0]


def fan_key() -> dict[str, Artist]:
    return {
        "Median": Line2D([], [], color=BLUE),
        "17–83%": shade(BLUE, 1 - (1 - OUTER) * (1 - INNER)),
        "5–95%": shade(BLUE, OUTER),
    }


def shade(colour: Any, opacity: float) -> Patch:
    return Patch(color=colour, alpha=opacity, linewidth=0)


def tick_key() -> Artist:
    return Line2D([], [], color=DARK, marker="|", markersize=6, markeredgewidth=0.7, linestyle="")


def colour_scale(values: pd.Series, rising: str, centred: bool = False) -> dict[str, Any]:
    """Blue and red about zero if there is much on both sides of it; else the `rising` colour map."""
    finite = values[np.isfinite(values)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    if centred or min(-low, high) > 0.05 * (high - low):
        reach = max(-low, high) or 1
        return {"cmap": "RdBu_r", "vmin": -reach, "vmax": reach}
    return {"cmap": rising, "vmin": low, "vmax": high}


def swept_scale(ax: Axes, values: pd.Series) -> None:
    if values.min() > 0 and values.max() >= 50 * values.min():
        ax.set_xscale("log")
    ax.margins(x=0.02)


def paler(colour: Any) -> tuple[float, ...]:
    return tuple(0.55 + 0.45 * each for each in to_rgb(colour))


def shapes() -> Iterator[str]:
    """Markers that differ, for print in grey."""
    return itertools.cycle("osD^v")


def label_rows(ax: Axes, labels: list[str]) -> None:
    """Row 0 is at the top. The labels are ready for matplotlib."""
    ax.set_yticks(range(len(labels)), labels, fontsize=6.5)
    ax.set_ylim(len(labels) - 0.3, -0.7)
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="y", color="#E8E8E8", linewidth=0.4)
    ax.set_axisbelow(True)
    ax.locator_params(axis="x", nbins=5, min_n_ticks=3)


def label_axes(ax: Axes, x: str = "", y: str = "") -> None:
    """Long labels are broken to fit their side of the panel."""
    figure, grid = ax.get_figure(root=True), ax.get_gridspec()
    assert figure and grid
    width, height = figure.get_size_inches() / (grid.ncols, grid.nrows)
    row_labels = [] if ax.spines["left"].get_visible() else [each.get_text() for each in ax.get_yticklabels()]
    margin = max([0.4, *(0.055 * len(line) for label in row_labels for line in label.split("\n"))])
    ax.set_xlabel(wrapped(x, 16 * (width - margin - 0.05)))
    ax.set_ylabel(wrapped(y, 16.5 * (height - 0.35)))


def row_label(label: str) -> str:
    """A very long one would leave no room for the axes."""
    return literal(label if len(label) <= _LONGEST_LABEL else f"{label[:16]}…{label[17 - _LONGEST_LABEL :]}")


def starts_a_row(ax: Axes) -> bool:
    place = ax.get_subplotspec()
    return bool(place and place.is_first_col())


def add_title(ax: Axes, text: str) -> None:
    ax.set_title(f"{ax.get_title('left')} {literal(text)}".strip())


def fit_name(name: str) -> str:
    """A spec's or a file's name reads better with spaces; a swept statement stays as written."""
    parts = name.split("; ")
    return literal("; ".join(x.replace("_", " ") if re.fullmatch(r"[\w.()\- ]+", x) else x for x in parts))


def _median(colour: Any, thick: float) -> dict[str, Any]:
    dot = {"marker": "o", "markersize": thick + 1.2, "markerfacecolor": "white", "markeredgewidth": 0.8}
    return {"color": colour, "linestyle": "", "zorder": 4, **dot}


def wrapped(text: str, width: float) -> str:
    """A symbol counts as one short word, and is never left alone on a line."""
    pattern = r"(?<!\\)\$.*?(?<!\\)\$"
    symbols = iter(re.findall(pattern, text))
    marked = re.sub(pattern, "\0\0", text).replace("\0 ", "\0\1").replace("] (", "]\1(")
    marked = re.sub(r"\[.{0,24}\]| \0\0$", lambda close: close[0].replace(" ", "\1"), marked)
    filled = textwrap.fill(marked, max(int(width), 12), break_long_words=False).replace("\1", " ")
    return re.sub("\0\0", lambda _: next(symbols), filled)
