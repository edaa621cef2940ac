"""How a quantity moves with a swept statement."""

from __future__ import annotations

import textwrap
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from interp.model.listed import number_in
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, joined, quantiles, rows, split
from interp.render.figures.drawing import marks, unreached
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.fits.subject import Subject
from interp.render.figures.fits.swept import Swept


def chart(subject: Subject) -> Chart:
    swept = Swept(subject)
    panels, parts, statements = subject.panels(), [], dict[str, str]()
    for panel, fits in panels.items():
        for record, quantity in fits.items():
            own = swept.value(record)
            # A spec that lacks the statement gives the same answer at every value.
            values = [own] if own else swept.values
            statements |= {own: swept.written(record)} if own else {}
            place = {"x": [number_in(value) for value in values]} if swept.is_numeric else {}
            figures = quantiles(quantity.marginal)
            parts.append(rows("interval", panel=panel, series=swept.series(record), label=values, **place, **figures))
    wordings = {panel: subject.wording(fits) for panel, fits in panels.items()}
    caption = "; ".join(x.plain for x in wordings.values())
    caption += f" for each value of {swept.statement}, which is one fit each."
    labels = {panel: each.axis for panel, each in wordings.items()}
    return Chart(joined(parts), partial(_draw, swept.axis, statements, labels), caption)


def _draw(swept: str, statements: dict[str, str], labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles = split(numbers, "panel"), marks.line_styles(split(numbers, "series"))
    is_curve, values = "x" in numbers, list(numbers["label"].unique())
    height = 2.2 if is_curve else 0.9 + len(values) * (0.16 + 0.08 * len(styles))
    for ax, (panel, own) in zip(figure.panels(len(panels), height, across=2), panels.items(), strict=True):
        if is_curve:
            own = unreached.capped(ax, "y", own, figure.infinity)
            _draw_curves(ax, own, styles)
            marks.label_axes(ax, swept, labels[panel])
        else:
            marks.label_rows(ax, [literal(textwrap.fill(statements[value], 24)) for value in values])
            _draw_rows(ax, unreached.capped(ax, "x", own, figure.infinity), styles, values)
            marks.label_axes(ax, labels[panel])
    key: dict[str, Artist] = marks.fan_key() if is_curve else marks.interval_key(marks.BLUE)
    if len(styles) > 1:
        solid: dict = {} if is_curve else {"linestyle": "-", "linewidth": 2.6}
        key = {marks.fit_name(name): Line2D([], [], **style | solid) for name, style in styles.items()}
        key |= {"5–95%": marks.shade(marks.DARK, marks.OUTER)} if is_curve else marks.interval_key()
    figure.key(key)


def _draw_curves(ax: Axes, numbers: pd.DataFrame, styles: dict) -> None:
    for name, curve in split(numbers.sort_values("x"), "series").items():
        marks.draw_fan(ax, curve, alone=len(styles) == 1, marker="o", markersize=2.5, **styles[name])
    marks.swept_scale(ax, numbers["x"])


def _draw_rows(ax: Axes, numbers: pd.DataFrame, styles: dict, values: list[str]) -> None:
    offsets = dict(zip(styles, np.linspace(-0.5, 0.5, len(styles) + 2)[1:-1], strict=True))
    for name, own in split(numbers, "series").items():
        marks.draw_intervals(ax, own["label"].map(values.index) + offsets[name], own, styles[name]["color"])
