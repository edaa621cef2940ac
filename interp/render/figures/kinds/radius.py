"""How the weights, the answer and the effective number of models move with a swept radius, or any other number."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from interp.model.listed import number_in
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.fits.swept import Swept
from interp.render.figures.weighted.weighting import EQUAL, equally_weighted, model_dimension, shares
from interp.wording import quoted

_WEIGHTS, _EFFECTIVE = "weights", "effective number"
_NAMED = 5
"""So many models, whose weights rise highest, have a colour and a name."""
_MOST_ENTRIES = 4


def chart(subject: Subject) -> Chart:
    swept = Swept(subject)
    fits = [record for record in subject.records if swept.value(record)]
    if not swept.is_numeric:
        raise NotApplicable(f"the swept values of `{swept.statement}` are not numbers")
    parts, labels = [], {_WEIGHTS: "Weight", _EFFECTIVE: "Effective number of models"}
    for record in fits:
        own = list(_of_weights(subject, record))
        for entry in _answers(subject, record):
            own += _of_answer(record, entry)
            labels[entry.key] = subject.wording({record: entry}).axis
        parts += [x.assign(series=swept.series(record), x=number_in(swept.value(record))) for x in own]
    numbers = joined(parts).sort_values("x", kind="stable", ignore_index=True)
    if not (only(numbers, "weight").groupby(["series", "label"])["y"].nunique() > 1).any():
        raise NotApplicable(f"the weights do not depend on `{swept.statement}`")
    is_single = numbers["series"].nunique() == 1
    numbers = numbers if is_single else numbers[numbers["panel"] != _WEIGHTS]
    shown = ["each model's share of the weight"] * is_single + ["the effective number of models, 1/Σw²"]
    if answers := list(labels)[2:]:
        shown.append(f"the mean of {', '.join(answers)}, with one standard deviation on each side")
    caption = f"For each value of {swept.statement}: {'; '.join(shown)}."
    return Chart(numbers, partial(_draw, swept.axis, labels), caption)


def _of_weights(subject: Subject, record: Record) -> Iterator[pd.DataFrame]:
    weights, dim = shares(subject, record, subject.quantities[0][record])
    if others := [each for each in weights.dims if each != dim]:
        raise NotApplicable(f"the weights also run over {quoted(others)}; --select one label")
    means = weights.values.mean(DRAW).dropna(dim)
    yield rows("weight", panel=_WEIGHTS, label=means[dim], y=means)
    if np.isclose(means.sum(), 1):
        yield rows("line", panel=_EFFECTIVE, y=1 / np.sum(means.values**2))
        yield rows("equal", panel=[_WEIGHTS, _EFFECTIVE], y=[1 / len(means), len(means)])


def _answers(subject: Subject, record: Record) -> list[Quantity]:
    """Those that have a mean, and are few enough for a panel each."""
    shown = [fits[record] for fits in subject.quantities if not model_dimension(record, fits[record])]
    entries = [entry for each in shown if each.size <= _MOST_ENTRIES for entry in each.entries()]
    return [each for each in entries if not np.isinf(each.values).any()]


def _of_answer(record: Record, entry: Quantity) -> list[pd.DataFrame]:
    both = {"line": entry, "equal": equally_weighted(record, entry)}
    return [rows(name, panel=entry.key, y=x.marginal.mean(), sd=x.marginal.sd()) for name, x in both.items() if x]


def _draw(swept: str, labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles = split(numbers, "panel"), marks.line_styles(split(numbers, "series"))
    order, key = [panel for panel in labels if panel in panels], dict[str, Artist]()
    for ax, panel in zip(figure.panels(len(order), 2.1), order, strict=True):
        own = panels[panel].fillna({"sd": 0}) if "sd" in numbers else panels[panel].assign(sd=0)
        key |= _draw_models(ax, only(own, "weight"))
        for name, line in split(only(own, "line"), "series").items():
            style = styles[name] if len(styles) > 1 else {"color": "black"}
            drawn = ax.plot(line["x"], line["y"], marker="o", markersize=2.5, **style)[0]
            key |= {marks.fit_name(name): drawn} if len(styles) > 1 else {}
            if line["sd"].any():
                edges = line["y"] - line["sd"], line["y"] + line["sd"]
                ax.fill_between(line["x"], *edges, color=style["color"], alpha=0.12, linewidth=0)
                key["± 1 standard deviation"] = marks.shade("black", 0.12)
        for equal in split(only(own, "equal"), "series").values():
            key[EQUAL] = ax.plot(equal["x"], equal["y"], **marks.EQUAL_STYLE)[0]
            for side in (-1, 1) if equal["sd"].any() else ():
                ax.plot(equal["x"], equal["y"] + side * equal["sd"], **marks.EQUAL_EDGE)
        marks.swept_scale(ax, own["x"])
        ax.set_ylim(0 if panel in (_WEIGHTS, _EFFECTIVE) else None, None)
        marks.label_axes(ax, swept, labels[panel])
    figure.key(key)


def _draw_models(ax: Axes, weights: pd.DataFrame) -> dict[str, Artist]:
    highest, key = weights.groupby("label")["y"].max().nlargest(_NAMED).index, dict[str, Artist]()
    lines = split(weights, "label")
    for label, colour in zip(highest, marks.PALETTE, strict=False):
        line = lines.pop(label)
        key[marks.row_label(label)] = ax.plot(line["x"], line["y"], color=colour, linewidth=1, zorder=3)[0]
    for line in lines.values():
        key["Other models"] = ax.plot(line["x"], line["y"], color=marks.GREY, linewidth=0.4, alpha=0.7)[0]
    return key
