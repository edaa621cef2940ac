"""Ranges side by side for each label: of several fits or quantities, equal weights, an assessment."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from interp.analysis.comparison import POOLED, Comparison
from interp.render.figures import marks, unreached
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_ROWS, Chart, NotApplicable, joined, only, quantiles, rows, split
from interp.render.figures.lettering import capitalised, literal
from interp.render.figures.record import Quantity, Record
from interp.render.figures.subject import Subject
from interp.render.figures.weighted.beside import assessed_range
from interp.render.figures.weighted.weighting import EQUAL, equally_weighted, range_is_of, weighting_of
from interp.results.marginal import mixture

_MOST_LABELS = 24


def chart(subject: Subject) -> Chart:
    shown = [each for fits in subject.quantities for each in fits.items()]
    record, first = shown[0]
    if any(set(quantity.dims) != set(first.dims) for _, quantity in shown):
        raise NotApplicable("the quantities do not run over the same labels")
    along = max(first.dims, key=lambda dim: first.values.sizes[dim], default=None)
    if (size := first.values.sizes.get(along, 1)) > _MOST_LABELS or first.size * len(shown) > MOST_ROWS:
        raise NotApplicable(f"it would have {max(size, first.size * len(shown)):,} rows; --select some labels")
    subject.panels(along)
    parts, titles = [], {}
    for entry in first.entries(along):
        titles[panel := entry.key] = entry.labels
        at = {dim: entry.picked[dim] for dim in first.dims if dim != along}
        own = [(fit, quantity.at(at)) for fit, quantity in shown]
        parts += [part.assign(panel=panel) for part in _of_panel(subject, own, along)]
    numbers = joined(parts)
    if numbers["series"].nunique() < 2:
        raise NotApplicable("there is nothing to set beside this quantity; name more with --var, or give more results")
    wordings = [subject.wording(fits, with_labels=False) for fits in subject.quantities]
    if len(units := {each.units for each in wordings} - {""}) > 1:
        raise NotApplicable("the quantities have different units")
    caption = "; ".join(each.plain for each in wordings) + f", for each {along}" * bool(along)
    caption += ": the median and the 17–83% and 5–95% ranges."
    caption += "".join(said) if len(said := {range_is_of(*each) for each in shown}) == 1 else ""
    axis = wordings[0].axis
    if len(wordings) > 1:
        axis = literal(subject.given_label(first.spelling) or "Value") + "".join(
            f" ({literal(unit)})" for unit in units
        )
    is_answer = bool(along and weighting_of(record, first.variable))
    return Chart(numbers, partial(_draw, axis, titles), caption, is_of_answer=is_answer)


def _of_panel(subject: Subject, shown: list[tuple[Record, Quantity]], along: Hashable) -> Iterator[pd.DataFrame]:
    def labels(quantity: Quantity) -> Any:
        return quantity.values[along].values if along else ""

    record, first = shown[0]
    equal = equally_weighted(record, first) if len(subject.records) == 1 else None
    if equal:
        yield rows("equal", series=EQUAL, label=labels(equal), **quantiles(equal.marginal)).dropna()
    for fit, quantity in shown:
        parts = [subject.series(fit).replace("_", " ")] * (len(subject.records) > 1)
        about = f"{quantity.spelling}: {quantity.description}".removesuffix(": ")
        parts += [about] * (len(subject.quantities) > 1)
        name = "; ".join(parts) or ("Weighted" if equal else quantity.spelling)
        yield rows("interval", series=name, label=labels(quantity), **quantiles(quantity.marginal)).dropna()
    if isinstance(subject.whole, Comparison) and subject.whole.pool and len(subject.quantities) == 1:
        pool = mixture(
            [quantity.at({dim: list(labels(first)) for dim in first.dims}).marginal for _, quantity in shown]
        )
        yield rows("interval", series=capitalised(POOLED), label=labels(first), **quantiles(pool)).dropna()
    if assessed := assessed_range(subject, record, first):
        yield rows("assessed", series=assessed.name, label=labels(first), **assessed.columns(first)).dropna(
            subset="low"
        )


def _draw(axis: str, titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, names = split(numbers, "panel"), list(numbers["series"].unique())
    colours = {name: x["color"] for name, x in marks.line_styles(split(only(numbers, "interval"), "series")).items()}
    colours |= {EQUAL: marks.GREY} | dict.fromkeys(only(numbers, "assessed")["series"], "black")
    groups = list(numbers["label"].unique())
    is_flat = groups == [""]
    height = len(groups) * (len(names) * (0.2 if is_flat else 0.085) + 0.1) + 0.6
    offsets = dict(zip(names, np.linspace(-0.5, 0.5, len(names) + 4)[2:-2] * (1 + 1 / len(names)), strict=True))
    for ax, (panel, own) in zip(figure.panels(len(panels), height, across=2), panels.items(), strict=True):
        marks.label_rows(ax, [marks.row_label(label) for label in (names if is_flat else groups)])
        if not is_flat:
            marks.part_rows(ax, len(groups))
        for name, part in split(unreached.capped(ax, "x", own, figure.infinity), "series").items():
            at = names.index(name) if is_flat else part["label"].map(groups.index) + offsets[name]
            if len(only(part, "assessed")):
                ax.errorbar(part[["low", "high"]].mean(axis=1), at, xerr=(part["high"] - part["low"]) / 2, **_WHISKERS)
                ax.plot(part["value"], at, "D", color="black", markersize=2.6)
            else:
                marks.draw_intervals(ax, at, part, colours[name])
        marks.add_title(ax, titles[panel] * (len(panels) > 1))
        marks.label_axes(ax, axis)
    key: dict[str, Artist] = {literal(name): Line2D([], [], color=colours[name], linewidth=2.6) for name in names}
    key |= {
        literal(x): Line2D([], [], color="black", linewidth=0.9, marker="D", markersize=2.6)
        for x in only(numbers, "assessed")["series"]
    }
    figure.key(({} if is_flat else key) | marks.interval_key())


_WHISKERS: dict = {"fmt": "none", "color": "black", "linewidth": 0.9, "capsize": 1.8, "capthick": 0.9}
