"""Each parameter's prior against its posterior."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import (
    MOST_PANELS,
    Chart,
    NotApplicable,
    beyond_the_axis,
    first_panels,
    joined,
    rows,
    split,
)
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.density import density, spanning, window
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.yes_or_no import is_yes_or_no
from interp.results.marginal import Marginal

_MOST_ENTRIES = 4
"""A parameter with more, such as one for each model, is shown only on request."""
_WIDEST = 4
"""A prior more than so many times as wide as its posterior is cut off, or the posterior would be a spike."""
_STYLES: dict[str, dict] = {
    "prior": {"color": marks.DARK, "linestyle": marks.DASHED},
    "posterior": {"color": marks.BLUE},
}


def chart(subject: Subject) -> Chart:
    record = subject.record
    if not record.model.evidence and not record.is_prior_only:
        raise NotApplicable("the spec has no likelihood or assessment, so its posterior is its prior")
    chosen = [fits[record] for fits in subject.panels().values()] if subject.asked else _parameters(subject)
    parts, labels, limits, shown = list[pd.DataFrame](), {}, {}, []
    for quantity in chosen:
        marginals = _before_and_after(record, quantity)
        if not marginals or not all(np.isfinite(window(each)).all() for each in marginals.values()):
            continue
        (low, high), (least, most) = window(list(marginals.values())[-1]), window(marginals["prior"])
        reach = np.inf if most - least <= _WIDEST * (high - low) else 0.3 * (high - low)
        ends = subject.xlim or spanning(low, high, *np.clip([least, most], low - reach, high + reach))
        curves = {name: density(marginal, *ends) for name, marginal in marginals.items()}
        if any(len(x) for x, _ in curves.values()):
            parts += [rows("density", panel=quantity.key, series=name, x=x, y=y) for name, (x, y) in curves.items()]
            labels[quantity.key], limits[quantity.key] = subject.wording({record: quantity}).axis, ends
            shown.append((quantity.marginal, ends))
    if not parts:
        raise NotApplicable("no unknown with a prior is chosen")
    caption = "The prior of each parameter"
    if not record.is_prior_only:
        caption += " (dashed) and its posterior (solid). Where the two are alike, the data say little about it"
    numbers, remarks = first_panels(joined(parts))
    remarks += beyond_the_axis(shown[:MOST_PANELS], "the prior" if record.is_prior_only else "the posterior")
    return Chart(numbers, partial(_draw, labels, limits), f"{caption}.", remarks)


def _parameters(subject: Subject) -> list[Quantity]:
    """The targets, and the unknowns whose distribution the spec states outright."""
    record, model = subject.record, subject.record.model
    shown = {each.variable for each in record.targets}
    stated = [name for name, law in model.latents.items() if model.is_known(law) and name not in shown]
    found = [subject.selected(each) for each in (*record.targets, *map(record.quantity, stated)) if each]
    found = [each for each in found if not is_yes_or_no(model, each.variable)]
    return [entry for each in found if each.size <= _MOST_ENTRIES for entry in each.entries() if _is_own(entry)]


def _is_own(entry: Quantity) -> bool:
    """Of a matrix over one dimension, the entries above the diagonal stand for all."""
    picked = entry.picked
    return all(str(picked[dim]) < str(picked[f"{dim}′"]) for dim in picked if f"{dim}′" in picked)


def _before_and_after(record: Record, quantity: Quantity) -> dict[str, Marginal]:
    if record.is_prior_only:
        return {"prior": quantity.marginal}
    if (before := record.values(quantity.variable, "prior")) is None:
        return {}
    # A prior may reach where the spec cannot be computed.
    drawn = quantity.cut(before).dropna(DRAW)
    return {"prior": Marginal(drawn.values), "posterior": quantity.marginal} if drawn.size else {}


def _draw(labels: dict[str, str], limits: dict, figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    for ax, (panel, own) in zip(figure.panels(len(panels), 1.75), panels.items(), strict=True):
        for name, curve in split(own, "series").items():
            ax.plot(curve["x"], curve["y"], **_STYLES[name])
            if name == "posterior":
                ax.fill_between(curve["x"], curve["y"], color=marks.BLUE, alpha=marks.OUTER, linewidth=0)
        ax.set(xlim=limits[panel], ylim=(0, None))
        marks.label_axes(ax, labels[panel], "Probability density" * marks.starts_a_row(ax))
    figure.key({name.capitalize(): Line2D([], [], **_STYLES[name]) for name in split(numbers, "series")})
