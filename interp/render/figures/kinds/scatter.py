"""One quantity of the models against another; by default their weights against their values of the target."""

from __future__ import annotations

import itertools
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, rows, split
from interp.render.figures.drawing import marks, unreached
from interp.render.figures.drawing.lettering import number
from interp.render.figures.drawing.numbered_points import enlargement, list_names, number_points
from interp.render.figures.fits.naming import Wording
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import counterpart, model_points
from interp.render.figures.weighted.weighting import are_weights, model_dimension, shares, weighting_of
from interp.wording import quoted


@dataclass(frozen=True)
class _Axis:
    key: str
    values: pd.Series
    wording: Wording
    is_drawn: bool


def chart(subject: Subject) -> Chart:
    record, shown = subject.record, subject.shown
    axes = [_per_model(subject, each) for each in shown]
    if len(axes) == 1:
        if are_weights(record, shown[0]):
            raise NotApplicable("it needs a second quantity of the models; name the two with --var")
        weights, _ = shares(subject, record, None if model_dimension(record, shown[0]) else shown[0])
        own = _per_model(subject, weights)
        axes.append(_Axis("weight", own.values, Wording("the weight", "Weight", ""), own.is_drawn))
    if len(pairs := list(itertools.combinations(axes, 2))) > MOST_PANELS:
        raise NotApplicable(f"each pair of these quantities has a panel, which makes {len(pairs)}")
    parts, labels = [], {}
    for x, y in pairs:
        both, panel = pd.DataFrame({"x": x.values, "y": y.values}, x.values.index).dropna(), f"{y.key} against {x.key}"
        parts.append(rows("model", panel=panel, label=both.index, x=both["x"], y=both["y"]))
        labels[panel] = x.wording.axis, y.wording.axis
    caption = f"For each model, {'; '.join(f'{y.wording.plain} against {x.wording.plain}' for x, y in pairs)}."
    caption += " An unknown is at its posterior mean." * any(each.is_drawn for each in axes)
    caption += " r is Pearson's correlation."
    return Chart(joined(parts), partial(_draw, labels), caption, is_of_answer=False)


def _per_model(subject: Subject, quantity: Quantity) -> _Axis:
    """The quantity if it runs over the models, or else their own values of it."""
    record, dim = subject.record, model_dimension(subject.record, quantity)
    if others := [each for each in quantity.dims if each != dim]:
        raise NotApplicable(f"`{quantity.key}` also runs over {quoted(others)}; --select one label")
    weighting = weighting_of(record, quantity.variable)
    wording = subject.wording({record: quantity}, of_models=not dim)
    if not dim and (own := counterpart(record.model, quantity.variable)) and not subject.given_label(quantity.spelling):
        named = record.quantity(own)
        wording = subject.wording({record: named.at(quantity.picked)}, of_models=True) if named else wording
    if dim:
        values = quantity.values.mean(DRAW)
    elif weighting and (members := weighting.members(record)) is not None:
        values = quantity.cut(members)
    elif found := model_points(record, quantity):
        values = found[0]
    else:
        raise NotApplicable(f"the spec gives the models no value of `{quantity.key}`")
    is_drawn = bool(dim) and bool((quantity.values.std(DRAW) > 1e-12 * abs(values)).any())
    return _Axis(quantity.key, values.to_series(), wording, is_drawn)


def _draw(labels: dict[str, tuple[str, str]], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, placed = split(numbers, "panel"), []
    height = (2.6 if len(panels) < 3 else 2.2) * enlargement(figure, numbers["label"], len(panels))
    for ax, (panel, own) in zip(figure.panels(len(panels), height), panels.items(), strict=True):
        if np.isfinite(own[["x", "y"]]).all(axis=None) and len(own) > 2 and own[["x", "y"]].nunique().min() > 1:
            ax.set_title(f"r = {number(own['x'].corr(own['y']), 1)}", loc="right", fontsize=7)
        ax.margins(0.08)
        for along in "xy":
            own = unreached.capped(ax, along, own, figure.infinity)
        ax.plot(own["x"], own["y"], "o", color=marks.BLUE, markersize=3, zorder=3)
        marks.label_axes(ax, *labels[panel])
        placed.append((ax, own[["x", "y"]].to_numpy(), own["label"]))
    figure.finish = partial(number_points, figure, placed, list_names(figure, numbers["label"]))
