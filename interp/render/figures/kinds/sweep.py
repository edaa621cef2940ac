"""How a quantity moves with a swept statement."""

from __future__ import annotations

import textwrap
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from interp.analysis.comparison import Comparison
from interp.model.indices import number_in
from interp.render.figures import marks
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, joined, quantiles, rows, split
from interp.render.figures.lettering import literal
from interp.render.figures.subject import Subject


def chart(subject: Subject) -> Chart:
    swept = subject.whole.labels if isinstance(subject.whole, Comparison) else {}
    tried: dict[str, list[str]] = {}
    for statement, value in (each for labels in swept.values() for each in labels.items()):
        tried[statement] = list(dict.fromkeys([*tried.get(statement, []), value]))
    if not tried:
        raise NotApplicable("it needs the result of one run with --sweep")
    numeric = [name for name, values in tried.items() if all(number_in(value) is not None for value in values)]
    statement = max(numeric or tried, key=lambda name: len(tried[name]))

    panels, parts, statements = subject.panels(), [], dict[str, str]()
    for panel, fits in panels.items():
        for record, quantity in fits.items():
            own = swept[record.name].get(statement)
            # A spec that lacks the statement gives the same answer at every value.
            values = [own] if own else tried[statement]
            named = record.name.split("; ")
            written = next((x for x in named if own and x.startswith(statement) and x.endswith(own)), "")
            statements |= {own: written} if own else {}
            series = subject.series(record, "; ".join(x for x in named if x != written))
            place = {"x": [number_in(value) for value in values]} if numeric else {}
            figures = quantiles(quantity.marginal)
            parts.append(rows("interval", panel=panel, series=series, label=values, **place, **figures))
    wordings = {panel: subject.wording(fits) for panel, fits in panels.items()}
    caption = f"{'; '.join(x.plain for x in wordings.values())} for each value of {statement}, which is one fit each."
    labels = {panel: each.axis for panel, each in wordings.items()}
    return Chart(joined(parts), partial(_draw, _swept_label(subject, statement), statements, labels), caption)


def _swept_label(subject: Subject, statement: str) -> str:
    for record in subject.records:
        if quantity := record.quantity(statement):
            return subject.wording({record: quantity}).axis
    return literal(statement)


def _draw(swept: str, statements: dict[str, str], labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles = split(numbers, "panel"), marks.line_styles(split(numbers, "series"))
    is_curve, values = "x" in numbers, list(numbers["label"].unique())
    height = 2.2 if is_curve else 0.9 + len(values) * (0.16 + 0.08 * len(styles))
    for ax, (panel, own) in zip(figure.panels(len(panels), height, across=2), panels.items(), strict=True):
        if is_curve:
            _draw_curves(ax, own, styles)
            marks.label_axes(ax, swept, labels[panel])
        else:
            marks.label_rows(ax, [literal(textwrap.fill(statements[value], 24)) for value in values])
            _draw_rows(ax, own, styles, values)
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
    if numbers["x"].min() > 0 and numbers["x"].max() >= 50 * numbers["x"].min():
        ax.set_xscale("log")
    ax.margins(x=0.02)


def _draw_rows(ax: Axes, numbers: pd.DataFrame, styles: dict, values: list[str]) -> None:
    offsets = dict(zip(styles, np.linspace(-0.5, 0.5, len(styles) + 2)[1:-1], strict=True))
    for name, own in split(numbers, "series").items():
        marks.draw_intervals(ax, own["label"].map(values.index) + offsets[name], own, styles[name]["color"])
