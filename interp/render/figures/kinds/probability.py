"""The posterior of a yes or no: a bar for the probability of each entry in each fit."""

from __future__ import annotations

from functools import partial

import pandas as pd
from matplotlib.ticker import PercentFormatter

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_ROWS, Chart, NotApplicable, joined, rows
from interp.render.figures.drawing import marks
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.yes_or_no import is_yes_or_no, percent


def applies(subject: Subject) -> bool:
    return all(is_yes_or_no(record.model, x.variable) for record, x in subject.pairs)


def chart(subject: Subject) -> Chart:
    shown = subject.pairs
    if (size := sum(quantity.size for _, quantity in shown)) > MOST_ROWS:
        raise NotApplicable(f"it would have {size:,} rows; --select some labels")
    numbers = joined(
        rows("probability", series=record.name, label=entry.key, x=entry.marginal.mean())
        for record, quantity in shown
        for entry in quantity.entries()
    )
    wordings = [subject.wording(fits) for fits in subject.quantities]
    caption = f"The probability that this holds: {'; '.join(each.plain for each in wordings)}."
    is_one = len(wordings) == 1 and not subject.is_mixed
    return Chart(numbers, partial(_draw, f"Probability: {wordings[0].axis}" if is_one else "Probability"), caption)


def _draw(axis: str, figure: Plot, numbers: pd.DataFrame) -> None:
    (ax,) = figure.panels(1, len(numbers) * 1.5 * marks.ROW + 0.7)
    telling = [column for column in ("series", "label") if numbers[column].nunique() > 1] or ["label"]
    marks.label_rows(ax, [marks.row_label(": ".join(parts)) for parts in numbers[telling].values])
    bars = ax.barh(range(len(numbers)), numbers["x"], 0.62, color=marks.BLUE, alpha=0.75, linewidth=0)
    ax.bar_label(bars, [percent(each) for each in numbers["x"]], padding=3, fontsize=7)
    ax.set_xlim(0, 1)
    ax.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    marks.label_axes(ax, axis)
