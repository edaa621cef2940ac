"""The data of each likelihood against data drawn again from the fit."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from interp.model.model import Evidence
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, first_panels, joined, only, quantiles, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import capitalised, in_units, literal, repeats, symbol
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import source_name
from interp.results.marginal import Marginal

FEWEST_SORTED = 8
"""Fewer values than this each get a row, since they have no distribution to speak of."""
MOST_RANKS = 400


def chart(subject: Subject) -> Chart:
    record = subject.record
    stage = "prior" if record.is_prior_only else "posterior"
    asked = subject.asked_variables
    parts, labels = [], dict[str, str]()
    for evidence in record.model.likelihoods:
        data = record.evaluate(evidence.value)
        if data is None or (asked and evidence.value.variable not in asked):
            continue
        for entry in _replicates(subject, evidence, stage):
            seen = entry.cut(data).transpose(*entry.dims)
            if seen.notnull().any():
                parts.append(_compared(seen, entry.values).assign(panel=entry.key))
                labels[entry.key] = _axis(subject, evidence, entry)
    if not parts:
        raise NotApplicable(
            "no data with a likelihood are chosen" if asked else "the fit has no data with a likelihood"
        )
    numbers, remarks = first_panels(joined(parts))
    caption = f"{stage.capitalize()} predictive check: the data against data drawn again from the {stage}. "
    if len(only(numbers, "rank")):
        caption += "Where there are many values, they are sorted, and each has the ranges of the value of its rank. "
    caption += "Data far outside the ranges are data that the spec does not explain."
    return Chart(numbers, partial(_draw, labels, stage), caption, remarks)


def _replicates(subject: Subject, evidence: Evidence, stage: str) -> Iterator[Quantity]:
    """Variables that were stacked may have nothing in common, so each is set apart."""
    record, variable = subject.record, subject.record.model.variables[evidence.value.variable]
    if (drawn := record.stored(f"{stage}_predictive", evidence.name, evidence.letters)) is None:
        return
    whole = subject.selected(Quantity(evidence.name, variable.name, variable.description, drawn))
    (dim,) = record.dims(variable.letters[-1]) if variable.stacked else [""]
    yield from (whole.at({dim: x}) for x in whole.values[dim].values.tolist()) if dim in whole.dims else [whole]


def _compared(data: xr.DataArray, replicates: xr.DataArray) -> pd.DataFrame:
    present, every = data.notnull().values.ravel(), itertools.product(*(data[dim].values for dim in data.dims))
    labels = np.array([",".join(map(str, each)) for each in every])[present]
    seen, drawn = data.values.ravel()[present], replicates.values.reshape(-1, data.size)[:, present]
    drawn = drawn[~np.isnan(drawn).any(axis=1)]
    if len(seen) < FEWEST_SORTED:
        return rows("value", label=labels, x=seen, **quantiles(Marginal(drawn)))
    ranks = np.unique(np.linspace(0, len(seen) - 1, MOST_RANKS).round().astype(int))
    order, again = np.argsort(seen)[ranks], Marginal(np.sort(drawn, axis=1)[:, ranks])
    return rows("rank", label=labels[order], x=seen[order], y=(ranks + 0.5) / len(seen), **quantiles(again))


def _axis(subject: Subject, evidence: Evidence, entry: Quantity) -> str:
    record, variable = subject.record, subject.record.model.variables[entry.variable]
    source = entry.labels if variable.stacked else source_name(variable)
    words = subject.given_label(source, entry.spelling) or source or capitalised(variable.description)
    units = subject.units(record, variable.name, entry.picked)
    says_more = bool(words) and not repeats(record.model, words, variable.name)
    text = f"{literal(words)}, " * says_more + symbol(record.model, evidence.name)
    return text + in_units(units)


def _draw(labels: dict[str, str], stage: str, figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    has_ranks, has_values = (bool(len(only(numbers, element))) for element in ("rank", "value"))
    for ax, (panel, own) in zip(figure.panels(len(panels), 2 if has_ranks else 1.2), panels.items(), strict=True):
        (_draw_ranks if len(only(own, "rank")) else _draw_values)(ax, own)
        marks.label_axes(ax, labels[panel], "Cumulative fraction" * bool(len(only(own, "rank"))))
    key: dict[str, Artist] = {"Data": Line2D([], [], color=marks.VERMILION, marker="D", markersize=2.5, linestyle="")}
    ranges = marks.fan_key() if has_ranks or not has_values else marks.interval_key(marks.BLUE)
    figure.key(key | {f"{stage.capitalize()} predictive median" if x == "Median" else x: y for x, y in ranges.items()})


def _draw_ranks(ax: Axes, numbers: pd.DataFrame) -> None:
    for low, high, opacity in marks.BANDS:
        ax.fill_betweenx(numbers["y"], numbers[low], numbers[high], color=marks.BLUE, alpha=opacity, linewidth=0)
    ax.plot(numbers["q50"], numbers["y"], color=marks.BLUE, linewidth=0.9)
    size = 2 if len(numbers) < 100 else 1
    ax.plot(numbers["x"], numbers["y"], "D", color=marks.VERMILION, markersize=size, markeredgewidth=0, clip_on=False)
    ax.set_ylim(0, 1)


def _draw_values(ax: Axes, numbers: pd.DataFrame) -> None:
    marks.label_rows(ax, [marks.row_label(label) for label in numbers["label"]])
    marks.draw_intervals(ax, np.arange(len(numbers)), numbers, marks.BLUE)
    ax.plot(numbers["x"], np.arange(len(numbers)), "D", color=marks.VERMILION, markersize=3, zorder=5)
