"""A quantity over time: its median and ranges, with the models, equal weights, an assessment and observations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial

import pandas as pd
from matplotlib import dates
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, joined, only, quantiles, rows, split
from interp.render.figures.drawing import marks, unreached
from interp.render.figures.drawing.lettering import capitalised, literal
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.centres import lineage, location
from interp.render.figures.structure.counterparts import model_values
from interp.render.figures.structure.times import time_dimension, times
from interp.render.figures.weighted.beside import assessed_range
from interp.render.figures.weighted.weighting import EQUAL, all_ranges_are_of, equally_weighted

_FEW_MODELS = 12
"""More would muddy the bands, so they go behind them."""


def chart(subject: Subject) -> Chart:
    found = {time_dimension(record, each) for record, each in subject.pairs}
    if len(found) > 1 or not (time := found.pop()):
        raise NotApplicable("the quantity does not run over time, or over any other one dimension of numbers")
    panels, parts = subject.panels(time), []
    for panel, fits in panels.items():
        own = []
        for record, quantity in fits.items():
            x = times(quantity.values, time)
            own.append(rows("band", series=subject.series(record), x=x, **quantiles(quantity.marginal)))
            own += _context(record, quantity, time) if len(subject.records) == 1 else []
        own += _to_compare(subject, *next(iter(fits.items())), time)
        # The models' lines would be lost among so many others.
        if any(len(only(part, "assessed")) for part in own):
            own = [part for part in own if not len(only(part, "model"))]
        parts += [part.sort_values("x", kind="stable").assign(panel=panel) for part in own]
    wordings = {panel: subject.wording(fits, with_labels=False) for panel, fits in panels.items()}
    titles = {panel: next(iter(fits.values())).labels for panel, fits in panels.items()}
    numbers, what = joined(parts), "; ".join(dict.fromkeys(each.plain for each in wordings.values()))
    ranges = "17–83% and 5–95% ranges" if len(subject.records) == 1 else "5–95% range"
    caption = f"{what} by {time}" + ("." if _is_certain(numbers) else f": the median and the {ranges}.")
    caption += " Grey lines are the models." * bool(len(only(numbers, "model")))
    caption += all_ranges_are_of(pair for fits in panels.values() for pair in fits.items())
    labels = {panel: each.axis for panel, each in wordings.items()}
    return Chart(numbers, partial(_draw, literal(capitalised(str(time))), labels, titles), caption)


def _is_certain(numbers: pd.DataFrame) -> bool:
    return not (numbers["q05"] < numbers["q95"]).any()


def _to_compare(subject: Subject, record: Record, quantity: Quantity, time: Hashable) -> Iterator[pd.DataFrame]:
    x = times(quantity.values, time)
    if len(subject.records) == 1 and (equal := equally_weighted(record, quantity)):
        yield rows("equal", x=x, **quantiles(equal.marginal))
    if assessed := assessed_range(subject, record, quantity):
        yield rows("assessed", series=assessed.name, x=x, **assessed.columns(quantity)).dropna(subset="low")


def _context(record: Record, quantity: Quantity, time: Hashable) -> Iterator[pd.DataFrame]:
    model = record.model
    values = model_values(record, quantity.variable)
    if values and not values.is_fitted and set((own := quantity.cut(values.points)).dims) == {values.dim, time}:
        for series in own.transpose(values.dim, time).dropna(values.dim, how="all"):
            yield rows("model", label=series[values.dim].item(), x=times(series, time), y=series)
    for each in model.likelihoods:
        data = record.evaluate(each.value) if quantity.variable in lineage(model, location(each.law)) else None
        if data is not None and (data := quantity.cut(data)).dims == (time,):
            yield rows("observed", label=each.name, x=times(data, time), y=data).dropna()


def _draw(x_label: str, labels: dict[str, str], titles: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles = split(numbers, "panel"), marks.line_styles(split(only(numbers, "band"), "series"))
    key: dict[str, Artist] = marks.fan_key() if len(styles) == 1 else {}
    if key and _is_certain(numbers):
        key = {"Value": key["Median"]}
    is_alike = len(set(labels.values())) == 1
    axes = figure.panels(len(panels), 2.2, across=2 if len(panels) < 5 else 3, share_y=is_alike)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        own = unreached.capped(ax, "y", own, figure.infinity, numbers if is_alike else None)
        models = split(only(own, "model"), "label")
        style: dict = {"linewidth": 0.35, "alpha": 0.6, "zorder": 2 if len(models) <= _FEW_MODELS else 0}
        for series in models.values():
            key["Models"] = ax.plot(series["x"], series["y"], color=marks.GREY, **style)[0]
        for name, band in split(only(own, "band"), "series").items():
            line = marks.draw_fan(ax, band, alone=len(styles) == 1, **styles[name])
            key |= {marks.fit_name(name): line} if len(styles) > 1 else {}
        key |= _draw_compared(ax, own)
        if len(seen := only(own, "observed")):
            key["Observed"] = ax.plot(seen["x"], seen["y"], "o", color=marks.VERMILION, markersize=1.8, zorder=4)[0]
        ax.margins(x=0)
        if own["x"].dtype.kind == "M":
            ax.xaxis.set_major_locator(ticks := dates.AutoDateLocator(minticks=3, maxticks=7))
            ax.xaxis.set_major_formatter(dates.ConciseDateFormatter(ticks))
        else:
            ax.locator_params(axis="x", nbins=6, integer=bool((own["x"] % 1 == 0).all()), steps=[1, 2, 2.5, 5, 10])
        marks.add_title(ax, titles[panel])
        marks.label_axes(ax, x_label, labels[panel] * (marks.starts_a_row(ax) or not is_alike))
    figure.key(key if len(styles) == 1 else key | {"5–95%": marks.shade(marks.DARK, marks.OUTER)})


def _draw_compared(ax: Axes, numbers: pd.DataFrame) -> dict[str, Artist]:
    key: dict[str, Artist] = {}
    if len(equal := only(numbers, "equal")):
        key[EQUAL] = ax.plot(equal["x"], equal["q50"], **marks.EQUAL_STYLE)[0]
        if not _is_certain(equal):
            key[f"{EQUAL}, 5–95%"] = ax.plot(equal["x"], equal[["q05", "q95"]], **marks.EQUAL_EDGE)[0]
    for name, own in split(only(numbers, "assessed"), "series").items():
        ax.plot(own["x"], own["value"], color=marks.VERMILION, zorder=3)
        key[literal(name)] = ax.plot(own["x"], own[["low", "high"]], color=marks.VERMILION, linewidth=0.6, zorder=3)[0]
    return key
