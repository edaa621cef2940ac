"""The mean of a quantity in each cell of a grid, and how far the weights move it from that of equal weights."""

from __future__ import annotations

from functools import partial

import numpy as np

from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, rows
from interp.render.figures.drawing.lettering import in_units
from interp.render.figures.drawing.map_panels import draw_maps, grid_of
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.yes_or_no import is_yes_or_no
from interp.render.figures.weighted.weighting import equally_weighted, weighting_of
from interp.wording import quoted

_DIFFERENCE = " minus equal weights"


def chart(subject: Subject) -> Chart:
    parts, labels, titles, plain = [], {}, {}, []
    shown = [(record, quantity, grid_of(quantity.values)) for record, quantity in subject.pairs]
    if len(grids := {grid for *_, grid in shown}) > 1:
        raise NotApplicable("the quantities are on different grids")
    north, east = grids.pop()
    if sum(x.size / x.values.sizes[north] / x.values.sizes[east] for _, x, _ in shown) > MOST_PANELS / 2:
        others = quoted(dict.fromkeys(dim for _, x, _ in shown for dim in x.dims if dim not in (north, east)))
        raise NotApplicable(f"it would need too many panels; --select labels of {others or 'fewer fits'}")
    for record, quantity, _ in shown:
        wording, fit = subject.wording({record: quantity}, False), record.name * (len(subject.records) > 1)
        for entry in quantity.entries(north, east):
            panel, (statistic, centre) = ": ".join(filter(None, [fit, entry.key])), _centre(record, entry)
            y, x = (entry.values[dim].broadcast_like(entry.values[0]).values.ravel() for dim in (north, east))
            parts.append(rows("cell", panel=panel, x=x, y=y, value=centre.ravel()).dropna())
            labels[panel] = "Probability" if statistic == "probability" else wording.axis
            titles[panel] = ", ".join(filter(None, [fit, entry.labels, statistic]))
            plain.append(f"the {statistic} of {wording.plain}")
            if equal := equally_weighted(record, entry):
                with np.errstate(invalid="ignore"):
                    change = (centre - _centre(record, equal)[1]).ravel()
                parts.append(rows("change", panel=panel + _DIFFERENCE, x=x, y=y, value=change).dropna())
                labels[panel + _DIFFERENCE] = "Difference" + in_units(wording.units)
                titles[panel + _DIFFERENCE] = "weighted minus unweighted"
    numbers = joined(parts)
    caption = f"In each cell, {'; '.join(dict.fromkeys(plain))}"
    caption += ", and its difference from that with equal weights" * ("change" in set(numbers["element"]))
    sizes = numbers[np.isfinite(numbers["value"])].groupby("panel").size()
    caption += "." + " Grey cells have no finite value." * bool(sizes.min() < numbers[["x", "y"]].nunique().prod())
    return Chart(numbers, partial(draw_maps, labels, titles, (str(east), str(north))), caption)


def _centre(record: Record, entry: Quantity) -> tuple[str, np.ndarray]:
    lead = "weighted " * bool(weighting_of(record, entry.variable))
    with np.errstate(invalid="ignore"):
        if np.isinf(entry.values).any():
            return f"{lead}median", entry.marginal.quantiles([0.5])[0]
        means = np.where(entry.values.notnull().any(DRAW), entry.marginal.mean(), np.nan)
    if is_yes_or_no(record.model, entry.variable):
        return "probability", means
    return f"{lead}mean" if lead or len(entry.values) > 1 else "value", means
