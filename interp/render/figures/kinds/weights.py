"""Each model's share of the weight: a bar if it is known, and a box if it is drawn."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import (
    MOST_PANELS,
    MOST_ROWS,
    Chart,
    NotApplicable,
    joined,
    only,
    quantiles,
    rows,
    split,
)
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.weighting import EQUAL, are_weights, shares
from interp.results.marginal import Marginal


def chart(subject: Subject) -> Chart:
    found = [(record, *shares(subject, record, each)) for record, each in subject.pairs]
    if (size := sum(weights.size // weights.values.sizes[dim] for _, weights, dim in found)) > MOST_PANELS:
        raise NotApplicable(f"it would need {size:,} panels; --select some labels")
    parts, titles = dict[str, pd.DataFrame](), {}
    for record, weights, dim in found:
        for entry in weights.entries(dim):
            fit = record.name * (len(subject.records) > 1)
            panel = ": ".join(filter(None, [fit, entry.key]))
            parts[panel] = _of_entry(entry).assign(panel=panel)
            name = (entry.description or entry.spelling) * (len(subject.asked) > 1)
            titles[panel] = ", ".join(filter(None, [fit.replace("_", " "), name, entry.labels]))
    numbers = joined(parts.values())
    if (size := numbers["label"].nunique() - 1) > MOST_ROWS:
        raise NotApplicable(f"it would have {size:,} rows, and can have {MOST_ROWS}")
    names = ", ".join(dict.fromkeys(weights.spelling for _, weights, _ in found))
    caption = f"Each model's share of the weight ({names}), scaled to add up to 1."
    if "q50" in numbers:
        caption += " Boxes span 17–83% and whiskers 5–95%, with a line at the median and a dot at the mean."
        caption += " The effective number is that of the mean weights."
    caption += " The dashed line marks equal weights."
    is_answer = all(are_weights(*each) for each in subject.pairs)
    return Chart(numbers, partial(_draw, titles, subject.given_label(found[0][1].spelling)), caption, (), is_answer)


def _of_entry(entry: Quantity) -> pd.DataFrame:
    values = entry.values.dropna(entry.dims[0], how="all")
    means = values.mean(DRAW).values
    spread = quantiles(Marginal(values.values)) if values.sizes[DRAW] > 1 else {}
    own = rows("weight", label=values[entry.dims[0]], x=means, **spread)
    own = own.sort_values("x", ascending=False, kind="stable")
    # A selection of the models shows their shares of the whole, which say nothing about the rest.
    if not np.isclose(means.sum(), 1):
        return own
    return pd.concat([own.astype({"label": str}), rows("equal", label="", x=1 / len(means))])


def _draw(titles: dict[str, str], axis: str, figure: Plot, numbers: pd.DataFrame) -> None:
    panels, key = split(numbers, "panel"), dict[str, Artist]()
    places = {label: place for place, label in enumerate(only(numbers, "weight")["label"].unique())}
    axes = figure.panels(len(panels), len(places) * marks.ROW + 0.6, across=4)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        marks.label_rows(ax, [marks.row_label(label) * marks.starts_a_row(ax) for label in places])
        weights = only(own, "weight")
        at = weights["label"].map(places)
        if "q50" in weights and weights["q50"].notna().all():
            key |= _draw_boxes(ax, at, weights)
        else:
            ax.barh(at, weights["x"], 0.7, color=marks.BLUE, alpha=0.85, linewidth=0)
        for equal in only(own, "equal")["x"]:
            key[EQUAL] = ax.plot([equal] * 2, [-0.6, len(places)], **marks.EQUAL_STYLE)[0]
            effective = f"Effective number: {1 / np.sum(weights['x'] ** 2):.1f} of {len(weights)}"
            ax.text(1, 1, effective, transform=ax.transAxes, ha="right", va="top", fontsize=6.5, color=marks.DARK)
        ax.set(xlim=(0, 1.04 * numbers.filter(["x", "q95"]).max(axis=None)), ylim=(len(places) - 0.3, -1.9))
        ax.locator_params(axis="x", nbins=4)
        marks.add_title(ax, titles[panel])
        marks.label_axes(ax, literal(axis) or "Weight")
    if key:
        figure.key(key)


def _draw_boxes(ax: Axes, at: pd.Series, weights: pd.DataFrame) -> dict[str, Artist]:
    ax.hlines(at, weights["q05"], weights["q95"], color=marks.BLUE, linewidth=0.7, zorder=1)
    ax.barh(at, weights["q83"] - weights["q17"], 0.66, weights["q17"], color=marks.PALE_BLUE, linewidth=0, zorder=2)
    ax.vlines(weights["q50"], at - 0.33, at + 0.33, color=marks.BLUE, linewidth=1, zorder=3)
    return {
        "Mean": ax.plot(weights["x"], at, "o", color=marks.VERMILION, markersize=2.6, zorder=4)[0],
        "Median": Line2D([], [], color=marks.BLUE, marker="|", markersize=6, linestyle=""),
        "17–83%": marks.shade(marks.PALE_BLUE, 1),
        "5–95%": Line2D([], [], color=marks.BLUE, linewidth=0.7),
    }
