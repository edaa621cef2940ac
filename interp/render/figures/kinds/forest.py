"""A row for each model, with its runs and its own interval, against the answer; or a row for each label."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_ROWS, Chart, NotApplicable, joined, only, quantiles, rows, split
from interp.render.figures.drawing import marks, unreached
from interp.render.figures.drawing.lettering import symbol
from interp.render.figures.fits.quantity import DRAW, PARENT, Quantity
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.centres import is_per_model
from interp.render.figures.structure.counterparts import ModelValues, model_values
from interp.render.figures.structure.times import time_dimension
from interp.results.marginal import Marginal
from interp.wording import count

_SHORT_SERIES = 20


def chart(subject: Subject) -> Chart:
    record, first = subject.record, subject.shown[0]
    is_own = is_per_model(record.model, record.model.variables[first.variable].letters)
    by_label = first.dims and (is_own or not model_values(record, first.variable))
    along = max(first.dims, key=lambda dim: first.values.sizes[dim]) if by_label else None
    if along and along == time_dimension(record, first) and first.values.sizes[along] > _SHORT_SERIES:
        raise NotApplicable(f"`{first.key}` is a long series; --select a few labels of `{along}`")
    parts, wordings, answers = [], {}, {}
    for panel, fits in subject.panels(along).items():
        quantity, values = fits[record], model_values(record, fits[record].variable)
        if along in quantity.dims:
            own = _of_entries(quantity, values if is_own and values and values.dim == along else None)
        elif values and not is_own:
            own = [rows("answer", **quantiles(quantity.marginal)), *_of_models(quantity, values)]
            answers[panel] = symbol(record.model, quantity.spelling)
        else:
            raise NotApplicable(f"the spec gives the models no value of `{panel}`, and it has no labels of its own")
        parts += [part.assign(panel=panel) for part in own]
        wordings[panel] = subject.wording(fits, of_models=panel in answers)
    numbers = joined(parts)
    if not 0 < (size := len(set(numbers["label"]) - {""})) <= MOST_ROWS:
        raise NotApplicable(f"it would have {size:,} rows, and can have from 1 to {MOST_ROWS}")
    caption = f"{'; '.join(each.plain for each in wordings.values())}, for each {along or 'model'}."
    caption += " Intervals show the median and the 17–83% and 5–95% ranges." * ("q50" in numbers)
    caption += " Each model's data are beneath its interval." * _has_two_lines(numbers)
    caption += " The top row and the shading are for the real world." * bool(answers)
    labels = {panel: each.axis for panel, each in wordings.items()}
    return Chart(numbers, partial(_draw, labels, answers), caption, _cut_off(numbers, subject.xlim))


def _cut_off(numbers: pd.DataFrame, xlim: tuple[float, float] | None) -> tuple[str, ...]:
    low, high = xlim or (-np.inf, np.inf)
    ends = numbers.reindex(columns=["x", "q05", "q95"])
    is_cut = ((ends < low) | (ends > high)).any(axis=1).groupby([numbers["panel"], numbers["label"]]).any()
    return (f"Values lie beyond the axis in {is_cut.sum()} of {count(len(is_cut), 'row')}",) * bool(is_cut.any())


def _of_entries(quantity: Quantity, values: ModelValues | None) -> list[pd.DataFrame]:
    labels = quantity.values[quantity.dims[0]].values
    if quantity.values.sizes[DRAW] == 1:
        own = rows("value", label=labels, x=quantity.values[0]).dropna()
    else:
        own = rows("interval", label=labels, **quantiles(quantity.marginal)).dropna()
    if not values:
        return [own]
    runs = [] if values.runs is None else [_runs(quantity.cut(values.runs), values.dim, own["label"])]
    return _in_order([own, *runs])


def _of_models(quantity: Quantity, values: ModelValues) -> list[pd.DataFrame]:
    parts = []
    if values.own is not None and DRAW in values.own.dims and PARENT not in values.own.coords:
        own = quantity.cut(values.own)
        parts.append(rows("interval", label=own[values.dim], **quantiles(Marginal(own.values))).dropna())
    measured = values.own if values.runs is None else values.runs
    if measured is not None and DRAW not in measured.dims:
        runs = _runs(quantity.cut(measured), values.dim)
        parts.append(runs if parts or PARENT in measured.coords else runs.assign(element="value"))
    return _in_order(parts)


def _runs(data: xr.DataArray, dim: str, among: pd.Series | None = None) -> pd.DataFrame:
    found = rows("run", label=data[PARENT if PARENT in data.coords else dim], x=data).dropna()
    return found if among is None else found[found["label"].isin(among)]


def _in_order(parts: list[pd.DataFrame]) -> list[pd.DataFrame]:
    """Highest first, by the mean of a model's data if it has any."""
    if not (parts := [part for part in parts if len(part)]):
        return []
    table = pd.concat(parts, ignore_index=True)
    by_model = table.reindex(columns=["x", "q50"]).groupby(table["label"]).transform("mean")
    return [table.loc[by_model["x"].fillna(by_model["q50"]).sort_values(ascending=False, kind="stable").index]]


def _draw(labels: dict[str, str], answers: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, key = split(numbers, "panel"), dict[str, Artist]()
    most = max(own["label"].nunique() for own in panels.values())
    row = marks.ROW * (1.3 if _has_two_lines(numbers) else 1)
    axes = figure.panels(len(panels), max(most * row, 0.6) + 0.55, across=2)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        places = {label: place for place, label in enumerate(own["label"].unique())}
        marks.label_rows(ax, [marks.row_label(label) or answers[panel] for label in places])
        own = unreached.capped(ax, "x", own, figure.infinity)
        key |= _draw_rows(ax, own.assign(y=own["label"].map(places)))
        marks.label_axes(ax, labels[panel])
    if key:
        figure.key(key)


def _has_two_lines(numbers: pd.DataFrame) -> bool:
    """The runs go beneath a model's interval, which they would hide."""
    return {"interval", "run"} <= set(numbers["element"])


def _draw_rows(ax: Axes, numbers: pd.DataFrame) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    below, tick = (0.36, 3.4) if _has_two_lines(numbers) else (0, 5.5)
    if len(answer := only(numbers, "answer")):
        for low, high, opacity in (("q05", "q95", 0.08), ("q17", "q83", 0.1)):
            ax.axvspan(*answer[[low, high]].values[0], color=marks.BLUE, alpha=opacity, linewidth=0)
        marks.draw_intervals(ax, answer["y"], answer, marks.BLUE)
        key |= marks.interval_key(marks.BLUE)
    if len(intervals := only(numbers, "interval")):
        marks.draw_intervals(ax, intervals["y"], intervals, marks.DARK, 2.0)
        key |= marks.interval_key()
    if len(values := only(numbers, "value")):
        dots = ax.plot(values["x"], values["y"], "o", color=marks.DARK, markersize=3)
        key |= {"Models": dots[0]} if key else {}
    if len(runs := only(numbers, "run")):
        style: dict = {"markersize": tick, "markeredgewidth": 0.7}
        key["Data"] = ax.plot(runs["x"], runs["y"] + below, "|", color=marks.VERMILION, **style)[0]
    if np.unique(numbers["y"]).size > 30:
        ax.tick_params(top=True, labeltop=True)
        ax.spines["top"].set_visible(True)
    return key
