"""Ranges side by side for each label: of several fits or quantities, equal weights, an assessment."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import partial
from typing import Any

import pandas as pd

from interp.analysis.comparison import Comparison
from interp.analysis.variants import POOLED
from interp.render.figures.chart import MOST_ROWS, Chart, NotApplicable, joined, quantiles, rows
from interp.render.figures.drawing.lettering import capitalised, literal
from interp.render.figures.drawing.range_panels import draw_ranges
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.weighted.beside import assessed_range
from interp.render.figures.weighted.weighting import EQUAL, all_ranges_are_of, equally_weighted, weighting_of
from interp.results.marginal import mixture

_MOST_LABELS = 24


def chart(subject: Subject) -> Chart:
    shown = subject.pairs
    record, first = shown[0]
    if any(set(quantity.dims) != set(first.dims) for _, quantity in shown):
        raise NotApplicable("the quantities do not run over the same labels")
    along = max(first.dims, key=lambda dim: first.values.sizes[dim], default=None)
    if (size := first.values.sizes.get(along, 1)) > _MOST_LABELS or first.size * len(shown) > MOST_ROWS:
        raise NotApplicable(f"it would have {max(size, first.size * len(shown)):,} rows; --select some labels")
    subject.panels(along)
    parts, titles, groups = list[pd.DataFrame](), {}, _comparisons(subject)
    for entry in first.entries(along):
        at = {dim: entry.picked[dim] for dim in first.dims if dim != along}
        for name, comparison in groups.items():
            lead = f"{name}: " * bool(name)
            own = [(fit, quantity.at(at)) for fit, quantity in shown if fit.name.startswith(lead)]
            panel = lead + entry.key
            titles[panel] = ", ".join(filter(None, [name.replace("_", " "), entry.labels]))
            found = _of_panel(subject, own, along, lead, bool(comparison and comparison.pool))
            parts += [part.assign(panel=panel) for part in found]
    numbers = joined(parts)
    if numbers["series"].nunique() < 2:
        raise NotApplicable("there is nothing to set beside this quantity; name more with --var, or give more results")
    wordings = [subject.wording(fits, with_labels=False) for fits in subject.quantities]
    if len(units := {each.units for each in wordings} - {""}) > 1:
        raise NotApplicable("the quantities have different units")
    caption = "; ".join(each.plain for each in wordings) + f", for each {along}" * bool(along)
    caption += ": the median and the 17–83% and 5–95% ranges."
    caption += all_ranges_are_of(shown)
    axis = wordings[0].axis
    if len(wordings) > 1:
        axis = literal((subject.given_label(first.spelling) or "Value") + "".join(f" ({unit})" for unit in units))
    is_answer = bool(along and weighting_of(record, first.variable))
    return Chart(numbers, partial(draw_ranges, axis, titles), caption, is_of_answer=is_answer)


def _comparisons(subject: Subject) -> dict[str, Comparison | None]:
    """Several comparisons, such as one for each region, have a panel each. Otherwise there is one without a name."""
    found = {name: each for name, each in subject.found.items() if isinstance(each, Comparison)}
    if len(found) == len(subject.found) > 1:
        return dict(found)
    return {"": subject.whole if isinstance(subject.whole, Comparison) else None}


def _of_panel(
    subject: Subject, shown: list[tuple[Record, Quantity]], along: Hashable, lead: str, is_pooled: bool
) -> Iterator[pd.DataFrame]:
    def labels(quantity: Quantity) -> Any:
        return quantity.values[along].values if along else ""

    record, first = shown[0]
    equal = next(filter(None, (equally_weighted(*each) for each in shown if len(subject.records) == 1)), None)
    if equal:
        yield rows("equal", series=EQUAL, label=labels(equal), **quantiles(equal.marginal)).dropna()
    for fit, quantity in shown:
        parts = [subject.series(fit).removeprefix(lead).replace("_", " ")] * (len(subject.records) > 1)
        about = f"{quantity.spelling}: {quantity.description}".removesuffix(": ")
        parts += [about] * (len(subject.quantities) > 1)
        name = "; ".join(parts) or ("Weighted" if equal else quantity.spelling)
        yield rows("interval", series=name, label=labels(quantity), **quantiles(quantity.marginal)).dropna()
    if is_pooled and len(subject.quantities) == 1:
        pool = mixture(
            [quantity.at({dim: list(labels(first)) for dim in first.dims}).marginal for _, quantity in shown]
        )
        yield rows("interval", series=capitalised(POOLED), label=labels(first), **quantiles(pool)).dropna()
    if assessed := assessed_range(subject, record, first):
        ends = assessed.columns(first)
        yield rows("assessed", series=assessed.name, label=labels(first), **ends).dropna(subset="low")
