"""Rank histograms: how often the truth falls in each tenth of the forecast."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.ticker import PercentFormatter

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, first_panels, joined, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.skill.trial import Trial

_MIDDLES = np.arange(5, 100, 10)


def chart(trial: Trial) -> Chart:
    trial.refuse("truth", "entry", "var")
    methods = trial.with_references(trial.methods(best_of_sweep=True))
    shares = {x: np.array([trial.parts[x]["scores"][name]["rank_histogram"] for name in methods]) for x in trial.labels}
    is_averaged = len(shares) > 1 and len(shares) * len(methods) > MOST_PANELS
    shown = {"": np.mean(list(shares.values()), axis=0)} if is_averaged else shares
    numbers, remarks = first_panels(
        joined(
            rows("rank", panel=": ".join(filter(None, [label, name])), series=name, x=_MIDDLES, y=heights)
            for label, each in shown.items()
            for name, heights in zip(methods, each, strict=True)
        )
    )
    caption = f"The share of truths in each tenth of the forecast of {trial.plain}"
    caption += f", averaged over the {len(shares)} labels of --by" * is_averaged
    caption += (
        ". A reliable forecast is flat (dashed), an overconfident one is high at both ends, and a biased one slopes."
    )
    return Chart(numbers, partial(_draw, trial.styles(methods)), caption, remarks)


def _draw(styles: dict[str, dict], figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    axes = figure.panels(len(panels), 1.6, across=3 if len(styles) == 3 else 4, share_y=True)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        ax.bar(own["x"], own["y"], 9.2, color=styles[own["series"].iloc[0]]["color"], alpha=0.85, linewidth=0)
        ax.axhline(0.1, **marks.EQUAL_STYLE)
        ax.set(xlim=(0, 100), xticks=[0, 50, 100], ylim=(0, 1.05 * numbers["y"].max()))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        marks.add_title(ax, marks.wrapped(panel.replace("_", " "), 20 if len(panels) > 3 else 32))
        marks.label_axes(ax, "Percentile of the forecast", "Share of truths" * marks.starts_a_row(ax))
