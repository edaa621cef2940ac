"""The two factors of each model's weight against each other: its quality, and its uniqueness."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.numbered_points import enlargement, list_names, number_points
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.factors import quality_and_uniqueness
from interp.render.figures.weighted.weighting import every_weighting


def chart(subject: Subject) -> Chart:
    parts, titles = [], {}
    for quantity in subject.shown:
        weights, dim, factors = _factored(subject, quantity)
        if weights.size > MOST_PANELS * weights.values.sizes[dim]:
            raise NotApplicable(f"`{weights.key}` would need too many panels; --select some labels")
        for entry in weights.entries(dim):
            quality, uniqueness = (entry.cut(each) for each in factors)
            place = {"x": uniqueness, "y": quality, "value": entry.values[0]}
            parts.append(rows("model", panel=entry.key, label=entry.values[dim], **place).dropna())
            titles[entry.key] = entry.key if len(subject.asked) > 1 else entry.labels
    caption = (
        "Each model's quality against its uniqueness, which is the factor of its weight that comes from comparing it "
        "with the other models. The weight (colour) is in proportion to their product, which is constant along each "
        "grey curve."
    )
    return Chart(joined(parts), partial(_draw, titles), caption, is_of_answer=False)


def _factored(subject: Subject, quantity: Quantity) -> tuple[Quantity, Hashable, tuple[xr.DataArray, xr.DataArray]]:
    for weights, dim in every_weighting(subject, subject.record, quantity):
        factors = quality_and_uniqueness(subject.record, weights.variable)
        if factors and all(dim in each.dims for each in factors):
            return weights, dim, factors
    raise NotApplicable("no weights are a product of a model's own factor and one from pairs of models")


def _draw(titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    axes, placed = figure.panels(len(panels), 2.8 * enlargement(figure, numbers["label"], len(panels)), across=2), []
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        colours = {"c": own["value"], "cmap": "viridis", "vmin": 0, "vmax": numbers["value"].max()}
        dots = ax.scatter(own["x"], own["y"], 14, edgecolors=marks.DARK, linewidths=0.3, zorder=3, **colours)
        ax.margins(0.08)
        ax.set(xlim=np.maximum(ax.get_xlim(), 0), ylim=ax.get_ylim())
        x, y = (np.linspace(max(low, 0), high, 60) for low, high in (ax.get_xlim(), ax.get_ylim()))
        ax.contour(x, y, np.outer(y, x), 6, colors="#CCCCCC", linewidths=0.5, zorder=0)
        marks.add_title(ax, titles[panel])
        marks.label_axes(ax, "Uniqueness", "Quality" * marks.starts_a_row(ax))
        placed.append((ax, own[["x", "y"]].to_numpy(), own["label"]))
    figure.scale(dots, axes, "Weight")
    figure.finish = partial(number_points, figure, placed, list_names(figure, numbers["label"]))
