"""Intervals side by side, in a row for each label."""

from __future__ import annotations

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import only, split
from interp.render.figures.drawing import marks, unreached
from interp.render.figures.drawing.grouped_rows import GroupedRows
from interp.render.figures.drawing.lettering import literal

_WHISKERS: dict = {"fmt": "none", "color": "black", "linewidth": 0.9, "capsize": 1.8, "capthick": 0.9}


def draw_ranges(axis: str, titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, layout, key = split(numbers, "panel"), GroupedRows(numbers), dict[str, Artist]()
    colours = {name: x["color"] for name, x in marks.line_styles(split(only(numbers, "interval"), "series")).items()}
    for ax, (panel, own) in zip(figure.panels(len(panels), layout.height), panels.items(), strict=True):
        layout.label(ax)
        for name, part in split(unreached.capped(ax, "x", own, figure.infinity), "series").items():
            at, colour = layout.places(part), colours.get(name, marks.GREY)
            if len(only(part, "assessed")):
                ax.errorbar(part[["low", "high"]].mean(axis=1), at, xerr=(part["high"] - part["low"]) / 2, **_WHISKERS)
                key[literal(name)] = ax.plot(part["value"], at, "D", color="black", markersize=2.6)[0]
            else:
                marks.draw_intervals(ax, at, part, colour)
                key[literal(name)] = Line2D([], [], color=colour, linewidth=2.6)
        marks.add_title(ax, titles[panel] * (len(panels) > 1))
        marks.label_axes(ax, axis)
    figure.key((key if len(key) > 1 and not layout.is_flat else {}) | marks.interval_key())
