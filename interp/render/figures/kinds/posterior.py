"""The density of a quantity in one or several fits, above its intervals and the models' own values."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from interp.analysis.comparison import Comparison
from interp.analysis.variants import POOLED
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, beyond_the_axis, joined, only, quantiles, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.density import density, spanning, window
from interp.render.figures.drawing.density_panels import draw_panels, ticks_of
from interp.render.figures.drawing.lettering import number
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.kinds import probability
from interp.render.figures.structure.counterparts import model_points
from interp.results.marginal import mixture
from interp.wording import count

_MOST_ENTRIES = 8
"""More are better shown as a forest."""


def chart(subject: Subject) -> Chart:
    if probability.applies(subject):
        return probability.chart(subject)
    panels, parts, limits, shown = subject.panels(most=_MOST_ENTRIES), [], {}, []
    for panel, fits in panels.items():
        marginals = {subject.series(record): quantity.marginal for record, quantity in fits.items()}
        if not all(np.isfinite(each.quantiles([0.05, 0.95])).all() for each in marginals.values()):
            raise NotApplicable(f"`{panel}` is infinite with a probability of more than 5%")
        rugs = _rugs(subject, fits)
        ends = [*(end for each in marginals.values() for end in window(each)), *(x for rug in rugs for x in rug["x"])]
        low, high = limits[panel] = subject.xlim or spanning(*ends)
        curves = {name: density(marginal, low, high) for name, marginal in marginals.items()}
        if isinstance(subject.whole, Comparison) and subject.whole.pool:
            marginals[POOLED], curves[POOLED] = mixture(list(marginals.values())), _averaged(list(curves.values()))
        for name, marginal in marginals.items():
            x, y = curves[name]
            parts.append(rows("density", panel=panel, series=name, x=x, y=y))
            parts.append(rows("interval", panel=panel, series=name, **quantiles(marginal)))
            shown.append((marginal, limits[panel]))
        parts += [rug.assign(panel=panel) for rug in rugs]

    numbers, wordings = joined(parts), {panel: subject.wording(fits) for panel, fits in panels.items()}
    is_exact = any(each.weights is not None for fits in panels.values() for each in fits.values())
    what = "Prior" if all(record.is_prior_only for record in subject.records) else "Probability"
    caption = f"{what} density of {'; '.join(each.plain for each in wordings.values())}. "
    caption += "An exact ensemble is shown as a histogram of its weights. " * (is_exact and "y" in numbers)
    caption += "Beneath are the median (dot) and the 17–83% (thick) and 5–95% (thin) ranges"
    caption += ", and a tick for each model." if len(only(numbers, "model")) else "."
    labels, y_label = {panel: x.axis for panel, x in wordings.items()}, f"{what} density"
    return Chart(
        numbers,
        partial(_draw, labels, y_label, limits, subject.is_mixed),
        caption,
        beyond_the_axis(shown, "the probability"),
    )


def _rugs(subject: Subject, fits: Mapping[Record, Quantity]) -> list[pd.DataFrame]:
    """One for each distinct set of models' values. Fitted values stand in only where there are no data."""
    found = [(record, *own) for record, quantity in fits.items() if (own := model_points(record, quantity))]
    distinct: list[pd.DataFrame] = []
    for record, points, values in [each for each in found if not each[2].is_fitted] or found[:1]:
        points = points.sortby(points).where(np.isfinite(points), drop=True)
        if not any(len(rug) == len(points) and np.allclose(rug["x"], points, rtol=1e-9, atol=0) for rug in distinct):
            element = "fitted model" if values.is_fitted else "model"
            distinct.append(rows(element, series=subject.series(record), label=points[values.dim], x=points))
    return distinct


def _averaged(curves: list[tuple[np.ndarray, np.ndarray]]) -> tuple[np.ndarray, np.ndarray]:
    x = np.unique(np.concatenate([x for x, _ in curves]))
    return x, sum((np.interp(x, *curve, left=0, right=0) for curve in curves if len(curve[0])), 0 * x) / len(curves)


def _draw(
    labels: dict[str, str], y_label: str, limits: dict, is_mixed: bool, figure: Plot, numbers: pd.DataFrame
) -> None:
    styles = marks.line_styles(split(only(numbers, "interval"), "series"))
    draw_panels(figure, numbers, styles, labels, y_label, limits, is_mixed)
    figure.key(_key(numbers, styles))


def _key(numbers: pd.DataFrame, styles: dict) -> dict[str, Artist]:
    intervals, ticks = only(numbers, "interval"), ticks_of(numbers)
    key = marks.interval_key(marks.BLUE if len(styles) == 1 else marks.DARK)
    if len(styles) > 1:
        key = {marks.fit_name(name): Line2D([], [], **style) for name, style in styles.items()}
    elif len(intervals) == 1:
        # A figure has room for one digit less than a table.
        row = intervals.iloc[0]
        unit = 10 * ((row["q83"] - row["q17"]) / 2 or abs(row["q50"]) / 10 or 1)
        ends = [("q50",), ("q17", "q83"), ("q05", "q95")]
        texts = (" to ".join(number(row[end], unit) for end in each) for each in ends)
        key = {f"{name}: {text}": mark for (name, mark), text in zip(key.items(), texts, strict=True)}
        if row["q05"] == row["q95"]:
            key = {f"Exactly {number(row['q50'], unit)}": next(iter(key.values()))}
    if len(ticks):
        sizes = set(ticks.groupby(["panel", "series"]).size())
        name = count(sizes.pop(), "model") if len(sizes) == 1 else "Models"
        name += " (fitted values)" * bool(len(only(ticks, "fitted model")))
        key[name] = marks.tick_key()
    return key
