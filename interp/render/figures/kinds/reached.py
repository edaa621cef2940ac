"""A time from `first`, which may never come: the probability that it has come by each label."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from interp.data.labels import Label
from interp.model.expressions import Reduce
from interp.model.times_reached import times_reached
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.weighting import EQUAL, equally_weighted, model_dimension
from interp.results.marginal import Marginal

_MOST_CURVES = len(marks.PALETTE)


def chart(subject: Subject) -> Chart:
    parts, titles, labels = [], {}, {}
    for fits in subject.quantities:
        for record, quantity in fits.items():
            if quantity.variable not in times_reached(record.model) or quantity.variable not in record.model.unknowns:
                raise NotApplicable(f"`{quantity.key}` is not an uncertain time from `first`")
            along, span = _curves_along(subject, quantity), _searched(record, quantity)
            if model_dimension(record, quantity) or quantity.size > MOST_PANELS * quantity.values.sizes.get(along, 1):
                raise NotApplicable(f"`{quantity.key}` would need too many panels; --select some labels")
            for group in quantity.entries(along):
                panel = group.labels if subject.is_mixed else group.key
                titles[panel] = ", ".join(_named(*each) for each in group.picked.items())
                labels[panel] = subject.wording(fits, with_labels=False)
                for entry in group.entries():
                    series = _named(along, entry.picked[along]) if along else subject.series(record)
                    both = {"probability": entry, "equal": equally_weighted(record, entry) if len(fits) == 1 else None}
                    parts += [
                        _steps(k, x.marginal, span).assign(panel=panel, series=series) for k, x in both.items() if x
                    ]
    caption = f"The probability that {'; '.join(dict.fromkeys(x.plain for x in labels.values()))} has been reached "
    caption += "by each time. What a curve lacks of 100% at its end is the probability that it is not reached."
    return Chart(joined(parts), partial(_draw, titles, {panel: x.axis for panel, x in labels.items()}), caption)


def _named(dim: Hashable, label: Label) -> str:
    return label if isinstance(label, str) else f"{dim} = {label:g}"


def _curves_along(subject: Subject, quantity: Quantity) -> Hashable:
    """Of one fit, the labels of one dimension share a panel: names, such as scenarios, rather than numbers."""
    short = [dim for dim in quantity.dims if quantity.values.sizes[dim] <= _MOST_CURVES and len(subject.records) == 1]
    return min(short, key=lambda dim: quantity.values[dim].dtype.kind in "iuf", default=None)


def _searched(record: Record, quantity: Quantity) -> tuple[float, float]:
    """From just before the earliest time to the last label at which it could have been reached."""
    finite = quantity.values.values[np.isfinite(quantity.values.values)]
    parts = (part for x in record.model.upstream([quantity.variable]) for part in record.model.variables[x].parts())
    labels = np.zeros(0)
    for part in parts:
        if isinstance(part, Reduce) and part.reduction.name == "first":
            every, where = record.labels(part.over[0]), record.evaluate(part.operands[1])
            if every is not None and where is not None:
                labels = np.r_[labels, np.unique(every.where(where != 0))]
    labels = labels[~np.isnan(labels)]
    # A time that was shifted, as to years from now, is no longer among the labels.
    if len(labels) and not (len(finite) and (finite.min() < labels.min() or finite.max() > labels.max())):
        finite = np.r_[finite if len(finite) else labels.min(), labels.max()]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return low - (0.04 * (high - low) or 1), high


def _steps(element: str, marginal: Marginal, span: tuple[float, float]) -> pd.DataFrame:
    used = np.isfinite(marginal.values) & (marginal.shares() > 0)
    times, places = np.unique(np.r_[span, marginal.values[used]], return_inverse=True)
    return rows(element, x=times, y=np.cumsum(np.bincount(places, np.r_[0, 0, marginal.shares()[used]])))


def _draw(titles: dict[str, str], labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles = split(numbers, "panel"), marks.line_styles(split(numbers, "series"))
    key = dict[str, Artist]()
    for ax, (panel, own) in zip(
        figure.panels(len(panels), 2.1, across=2 if len(panels) == 4 else 3), panels.items(), strict=True
    ):
        for name, curve in split(only(own, "probability"), "series").items():
            line = ax.step(curve["x"], curve["y"], where="post", color=styles[name]["color"])[0]
            key[marks.fit_name(name) if len(styles) > 1 else "Weighted"] = line
        for name, curve in split(only(own, "equal"), "series").items():
            ax.step(curve["x"], curve["y"], where="post", **marks.EQUAL_EDGE | {"color": styles[name]["color"]})
        ax.set_ylim(-0.02, 1.02)
        ax.margins(x=0.02)
        ax.locator_params(axis="x", nbins=5)
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.add_title(ax, titles[panel])
        marks.label_axes(ax, labels[panel], "Probability of being reached" * marks.starts_a_row(ax))
    key |= {EQUAL: Line2D([], [], **marks.EQUAL_EDGE)} if len(only(numbers, "equal")) else {}
    if len(key) > 1:
        figure.key(key)
