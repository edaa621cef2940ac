"""A fit's answer in plain words."""

from __future__ import annotations

import numpy as np

from interp.model.times_reached import times_reached
from interp.render.figures.drawing.lettering import number
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.counterparts import model_points
from interp.render.figures.structure.times import is_time, time_dimension, times
from interp.render.figures.structure.yes_or_no import is_yes_or_no, percent
from interp.results.statistics import USUAL_QUANTILES
from interp.wording import count

MOST_SPELT_OUT = 6
"""A quantity with more entries is summed up in one sentence."""


def answer(subject: Subject, record: Record, quantity: Quantity) -> list[str]:
    """One paragraph for each entry. A series over time is given at its end."""
    if (time := time_dimension(record, quantity)) and is_time(quantity.values, time):
        quantity = quantity.at({time: quantity.values[time].values[np.argmax(times(quantity.values, time))].item()})
    if quantity.size > MOST_SPELT_OUT:
        return [_overview(subject, record, quantity)]
    if is_yes_or_no(record.model, quantity.variable):
        return [_chance(subject, record, entry) for entry in quantity.entries()]
    paragraphs = [_in_full(subject, record, entry) for entry in quantity.entries()]
    is_ensemble = quantity.weights is not None and len(quantity.values) > 1 and len(subject.records) == 1
    return paragraphs + ["These are the exact ranges of the ensemble's values under their weights."] * is_ensemble


def _chance(subject: Subject, record: Record, entry: Quantity) -> str:
    what, probability = subject.wording({record: entry}).plain, float(entry.marginal.mean())
    return f"The probability that {what} holds is {percent(probability)}."


def _in_full(subject: Subject, record: Record, entry: Quantity) -> str:
    wording = subject.wording({record: entry})
    figures = entry.marginal.quantiles(USUAL_QUANTILES)
    if entry.variable in times_reached(record.model):
        return _when(wording.plain, entry, figures)
    precision = (figures[3] - figures[1]) / 2 or abs(figures[2]) / 10
    q05, q17, q50, q83, q95 = (_said(each, precision, wording.units) for each in figures)
    words = [
        f"{wording.plain} has a median of {q50}.",
        f"It is likely (17–83%) to lie between {q17} and {q83}, and very likely (5–95%) between {q05} and {q95}.",
    ]
    if figures[0] == figures[4]:
        words = [f"{wording.plain} is {q50}."]
    if entry.key in record.result.diagnostics["heavy_tails"]:
        words.append("Its tails are heavy, so quote these figures and not its mean or standard deviation.")
    found = model_points(record, entry) if len(subject.records) == 1 else None
    if found and not found[1].is_fitted and len(points := found[0].values) > 1:
        least, most = (_said(end, precision, wording.units) for end in (points.min(), points.max()))
        words.append(f"The {count(len(points), 'model')} themselves range from {least} to {most}.")
    return " ".join(words)


def _when(what: str, entry: Quantity, figures: np.ndarray) -> str:
    """Of a time, which may not be reached."""
    reached, finite = float(entry.marginal.reached()), figures[np.isfinite(figures)]
    # Years are whole, unless they are so close together that this would hide their range.
    precision = np.ptp(finite) if len(finite) and 0 < np.ptp(finite) < 4 else 10
    q05, _, q50, _, q95 = (_said(each, precision, "") for each in figures)
    if len(entry.values) == 1:
        return f"{what} is {q50}."
    chance = f"{what} is reached with a probability of {percent(reached)}."
    return chance + f" Its median is {q50}, and its 5–95% range is from {q05} to {q95}." * bool(len(finite))


def _overview(subject: Subject, record: Record, quantity: Quantity) -> str:
    wording, is_chance = subject.wording({record: quantity}), is_yes_or_no(record.model, quantity.variable)
    centres = quantity.marginal.mean() if is_chance else quantity.marginal.quantiles([0.5])[0]
    if np.isnan(centres).all():
        return f"{wording.plain} is absent."
    finite = centres[np.isfinite(centres)]
    ends, spread = [], np.ptp(finite) if len(finite) else 0
    for place in (np.unravel_index(find(centres), centres.shape) for find in (np.nanargmin, np.nanargmax)):
        labels = ", ".join(str(quantity.values[dim].values[at]) for dim, at in zip(quantity.dims, place, strict=True))
        end = percent(centres[place]) if is_chance else _said(centres[place], spread, wording.units)
        ends.append(f"{end} ({labels})")
    what = "Their probabilities" if is_chance else "They" if len(quantity.values) == 1 else "Their medians"
    size = count(int(np.sum(~np.isnan(centres))), "value")
    return f"{wording.plain} has {size}. {what} range from {' to '.join(ends)}."


def _said(value: float, spread: float, units: str) -> str:
    """Prose has one digit less than a table."""
    if value == np.inf:
        return "“not reached”"
    return f"{number(value, 10 * spread)} {units}".strip()
