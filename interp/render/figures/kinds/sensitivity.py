"""How the target's median and width move as each prior is made weaker or stronger."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import NullLocator, PercentFormatter

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, joined, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import symbol
from interp.render.figures.fits.changes import Shifted, changes_of
from interp.render.figures.fits.subject import Subject


def chart(subject: Subject) -> Chart:
    changes, entry, target = changes_of(subject, "prior")
    parts = []
    for name in dict.fromkeys(each.name for each in changes):
        weaker, stronger = (each for each in changes if each.name == name)
        powers = [weaker.power, 1, stronger.power]
        shift, error, width = (
            [getattr(weaker, figure)[entry], 0, getattr(stronger, figure)[entry]]
            for figure in ("shift", "shift_error", "width_change")
        )
        parts.append(rows("change", panel="shift", series=name, x=powers, y=shift, sd=error))
        if np.isfinite(width).all():
            parts.append(rows("change", panel="width_change", series=name, x=powers, y=width))
    caption = (
        f"How {target.plain} changes when one prior is raised to a power: below 1 it is weaker, and above 1 stronger. "
        f"A flat line is a prior whose strength does not matter. {target.note}"
    )
    names = {each.name: symbol(subject.record.model, each.name) for each in changes}
    return Chart(joined(parts), partial(_draw, target, names), caption)


def _draw(target: Shifted, names: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    styles, key = marks.line_styles(names), {}
    labels = {
        "shift": f"Shift in the {target.centre} of {target.axis}{target.units}",
        "width_change": f"Change in the 5–95% width of {target.axis}",
    }
    axes = figure.panels(numbers["panel"].nunique(), 2.3, across=2)
    for ax, (panel, own) in zip(axes, split(numbers, "panel").items(), strict=True):
        ax.axhline(0, color=marks.GREY, linewidth=0.4)
        for (name, curve), shape in zip(split(own, "series").items(), marks.shapes(), strict=False):
            style: dict = styles[name] | {"marker": shape, "markersize": 3}
            key[f"Prior of {names[name]}"] = ax.plot(curve["x"], curve["y"], **style)[0]
            ax.vlines(curve["x"], curve["y"] - curve["sd"], curve["y"] + curve["sd"], color=style["color"], lw=0.6)
        # On a scale that fitted it closely, noise would look like an effect.
        reach = max(1.15 * (own["y"].abs() + own["sd"].fillna(0)).max(), 0.05)
        ax.set(xscale="log", ylim=(-reach, reach))
        ax.set_xticks(ticks := [0.8, 0.9, 1, 1.1, 1.25], [f"{tick:g}" for tick in ticks])
        ax.xaxis.set_minor_locator(NullLocator())
        marks.label_axes(ax, "Power of the prior (weaker to stronger)", labels[panel])
    for ax in axes[1:]:
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    figure.key(key)
