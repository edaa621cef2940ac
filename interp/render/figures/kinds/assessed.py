"""An assessed quantity three times: before the assessment, as assessed, and after."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import (
    MOST_PANELS,
    QUANTILES,
    Chart,
    NotApplicable,
    beyond_the_axis,
    joined,
    only,
    quantiles,
    rows,
    split,
)
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.density import POINTS, density, spanning, window
from interp.render.figures.drawing.density_panels import draw_panels
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import model_points
from interp.render.figures.weighted.assessments import Tabulated, assessments, tabulated
from interp.render.figures.weighted.weighting import EQUAL, equally_weighted, range_is_of, weighting_of
from interp.results.marginal import Marginal
from interp.results.statistics import USUAL_QUANTILES

_STYLES: dict[str, dict] = {
    "Prior": {"color": marks.GREY, "linestyle": marks.DASHED},
    EQUAL: {"color": marks.GREY, "linestyle": marks.DASHED},
    "Assessed": {"color": marks.VERMILION, "linestyle": (0, (1, 1))},
    "Posterior": {"color": marks.BLUE},
    "Kept draws": {"color": marks.BLUE},
    "Weighted": {"color": marks.BLUE},
}
_WIDEST = 5
"""A prior more than so many times as wide as the rest is cut off."""


def chart(subject: Subject) -> Chart:
    record, found = subject.record, _assessed(subject)
    parts, limits, shown = list[pd.DataFrame](), {}, []
    for panel, (entry, law) in found.items():
        before, after = _before_and_after(record, entry)
        points = model_points(record, entry)
        ticks = points[0] if points and not points[1].is_fitted else None
        ends = [*law.quantiles([0.005, 0.995]), *(end for x in after.values() for end in window(x))]
        ends += [] if ticks is None else list(ticks.values)
        wide = [end for x in before.values() for end in window(x)]
        ends += wide if wide and np.ptp(wide) < _WIDEST * np.ptp(ends) else []
        limits[panel] = subject.xlim or spanning(*ends)
        x, levels = np.linspace(*limits[panel], POINTS), law.quantiles(USUAL_QUANTILES)
        own = [part for name, each in before.items() for part in _curve(name, each, limits[panel])]
        own.append(rows("density", series="Assessed", x=x, y=law.density(x)))
        own.append(rows("interval", series="Assessed", **dict(zip(QUANTILES, levels, strict=True))))
        own += [part for name, each in after.items() for part in _curve(name, each, limits[panel])]
        own += [] if ticks is None else [rows("model", label=ticks[ticks.dims[0]], x=ticks)]
        parts += [part.assign(panel=panel) for part in own]
        shown += [(each, limits[panel]) for each in after.values()]
    numbers, first = joined(parts), next(iter(found.values()))[0]
    wordings = {panel: subject.wording({record: entry}) for panel, (entry, _) in found.items()}
    caption = f"{'; '.join(each.plain for each in wordings.values())}: {_explained(record, first, numbers)}"
    caption += " Beneath are the median (dot) and the 17–83% (thick) and 5–95% (thin) ranges."
    caption += range_is_of(record, first)
    is_answer = first.variable == subject.shown[0].variable and weighting_of(record, first.variable)
    draw = partial(_draw, {panel: each.axis for panel, each in wordings.items()}, limits)
    return Chart(numbers, draw, caption, beyond_the_axis(shown, "the probability"), bool(is_answer))


def _assessed(subject: Subject) -> dict[str, tuple[Quantity, Tabulated]]:
    record, found = subject.record, dict[str, tuple[Quantity, Tabulated]]()
    named = {each.variable: each for each in subject.shown}
    for value, law in assessments(record):
        if quantity := named.get(value.variable) if subject.asked else record.quantity(value.variable):
            if (quantity := subject.selected(quantity.at(record.picks(value)))).size > MOST_PANELS:
                raise NotApplicable(f"`{quantity.key}` would need {quantity.size:,} panels; --select some labels")
            entries = (each for each in quantity.entries() if not np.isinf(each.values).any())
            found |= {x.key: (x, table) for x in entries if (table := tabulated(record, law, x))}
    if not found:
        raise NotApplicable("nothing that is chosen is assessed by a known distribution of one number")
    return found


def _before_and_after(record: Record, entry: Quantity) -> tuple[dict[str, Marginal], dict[str, Marginal]]:
    if entry.weights is not None:
        equal = equally_weighted(record, entry)
        return {EQUAL: equal.marginal} if equal else {}, {"Weighted": entry.marginal}
    if record.is_prior_only:
        return {"Prior": entry.marginal}, {}
    prior = record.values(entry.variable, "prior")
    before = {} if prior is None else {"Prior": Marginal(entry.cut(prior).dropna(DRAW).values)}
    return before, {_after(record): entry.marginal}


def _after(record: Record) -> str:
    """Draws that were picked by a rule are no posterior."""
    return "Kept draws" if record.model.draw_keeps else "Posterior"


def _curve(name: str, marginal: Marginal, limits: tuple[float, float]) -> list[pd.DataFrame]:
    x, y = density(marginal, *limits)
    return [rows("density", series=name, x=x, y=y), rows("interval", series=name, **quantiles(marginal))]


def _explained(record: Record, entry: Quantity, numbers: pd.DataFrame) -> str:
    if entry.weights is not None:
        return "the assessed distribution, and histograms of the models with equal weights and with the spec's."
    prior = "the prior that the weights induce" if weighting_of(record, entry.variable) else "the prior"
    if _after(record) not in set(numbers["series"]):
        return f"{prior}, and the assessed distribution."
    how = " An assessment multiplies the prior, so the posterior need not match it." * bool(record.model.evidence)
    return f"{prior}, the assessed distribution and the {_after(record).lower()}.{how}"


def _draw(labels: dict[str, str], limits: dict, figure: Plot, numbers: pd.DataFrame) -> None:
    styles = {name: _STYLES[name] for name in split(only(numbers, "interval"), "series")}
    draw_panels(figure, numbers, styles, labels, "Probability density", limits)
    key: dict[str, Artist] = {name: Line2D([], [], **style) for name, style in styles.items()}
    figure.key(key | ({"Models": marks.tick_key()} if len(only(numbers, "model")) else {}))
