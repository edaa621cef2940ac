"""How far the target's median moves without each model."""

from __future__ import annotations

from functools import partial

import pandas as pd

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, joined, rows
from interp.render.figures.drawing import marks
from interp.render.figures.fits.changes import Shifted, changes_of
from interp.render.figures.fits.subject import Subject


def chart(subject: Subject) -> Chart:
    changes, entry, target = changes_of(subject, "model")
    shifts, errors = [each.shift[entry] for each in changes], [each.shift_error[entry] for each in changes]
    numbers = rows("change", panel="shift", label=[each.name for each in changes], x=shifts, sd=errors)
    caption = f"How the {target.centre} of {target.plain} changes when one model is left out. {target.note}"
    return Chart(joined([numbers.sort_values("x", ascending=False)]), partial(_draw, target), caption)


def _draw(target: Shifted, figure: Plot, numbers: pd.DataFrame) -> None:
    (ax,) = figure.panels(1, len(numbers) * marks.ROW + 0.7)
    marks.label_rows(ax, [marks.row_label(label) for label in numbers["label"]])
    ax.barh(range(len(numbers)), numbers["x"], 0.62, color=marks.BLUE, alpha=0.75, linewidth=0)
    ax.hlines(range(len(numbers)), numbers["x"] - numbers["sd"], numbers["x"] + numbers["sd"], color=marks.DARK, lw=0.6)
    ax.axvline(0, color=marks.DARK, linewidth=0.6)
    ax.use_sticky_edges = False
    ax.set_xlabel(f"Shift in the {target.centre} of {target.axis}\nwithout the model{target.units}")
