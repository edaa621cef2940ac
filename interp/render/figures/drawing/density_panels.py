"""Curves of density, above a row for each interval and for each set of the models' values."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import only, split
from interp.render.figures.drawing import marks

_CURVES, _ROW = 1.35, 0.11
"""Heights in inches: of the curves, and of each row beneath them."""


def draw_panels(
    figure: Plot, numbers: pd.DataFrame, styles: dict, labels: dict, y_label: str, limits: dict, is_mixed: bool = False
) -> None:
    panels = split(numbers, "panel")
    depth = max(len(only(own, "interval")) + len(split(ticks_of(own), "series")) for own in panels.values()) + 0.8
    axes = figure.panels(len(panels), _CURVES + depth * _ROW + 0.45)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        _draw_panel(ax, own, styles, depth, is_mixed)
        ax.set_xlim(limits[panel])
        marks.label_axes(ax, labels[panel])
        ax.set_ylabel(y_label * bool(len(only(own, "density"))), y=1 - _CURVES / (_CURVES + depth * _ROW) / 2)


def _draw_panel(ax: Axes, numbers: pd.DataFrame, styles: dict, depth: float, is_mixed: bool) -> None:
    curves, intervals = split(only(numbers, "density"), "series"), split(only(numbers, "interval"), "series")
    top = 1.05 * max((curve["y"].max() for curve in curves.values()), default=1)
    step = top * _ROW / _CURVES
    for row, (name, interval) in enumerate(intervals.items(), 1):
        colour = styles[name]["color"]
        marks.draw_intervals(ax, -row * step, interval, colour)
        if name not in curves:
            ax.vlines(interval["q50"], 0, top, **styles[name])
            continue
        x, y = curves[name]["x"], curves[name]["y"]
        ax.plot(x, y, **styles[name])
        for low, high, opacity in marks.BANDS * (len(styles) == 1):
            ends = interval[[low, high]].values[0]
            heights, is_inside = np.interp(ends, x, y), x.between(*ends)
            outline = np.r_[ends[0], x[is_inside], ends[1]], np.r_[heights[0], y[is_inside], heights[1]]
            ax.fill_between(*outline, color=colour, alpha=opacity, linewidth=0)
    rugs = split(ticks_of(numbers), "series")
    for row, (name, rug) in enumerate(rugs.items(), len(intervals) + 1):
        colour = styles[name]["color"] if len(rugs) > 1 or is_mixed else marks.DARK
        ax.vlines(rug["x"], -(row + 0.45) * step, -(row - 0.35) * step, color=colour, linewidth=0.6, alpha=0.8)
    ax.axhline(0, color=marks.GREY, linewidth=0.4, zorder=0)
    ax.set_ylim(0, top)
    ax.locator_params(axis="y", nbins=5)
    ax.set_yticks([tick for tick in ax.get_yticks() if 0 <= tick <= top and curves])
    ax.set_ylim(-depth * step, top)
    ax.spines["left"].set_bounds(0, top)


def ticks_of(numbers: pd.DataFrame) -> pd.DataFrame:
    return numbers[numbers["element"].isin(["model", "fitted model"])]
