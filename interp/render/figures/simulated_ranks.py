"""The figures of `calibrate`: where the simulated truths fell among the draws, against what chance allows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter
from scipy import stats

from interp.calibration import uniformity
from interp.calibration.calibration import Calibration
from interp.errors import fault, suggest
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, first_panels, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.frame import SYNTHETIC, ByName, Frame, Selection
from interp.wording import NOT_TRUSTWORTHY

BINS = 20
_FAILS = "fails"


class SimulatedRanks:
    """Those of the quantities that `var` names; else of all, with any that fail first."""

    def __init__(self, found: Calibration, var: Sequence[str], select: Selection, units: ByName, label: ByName) -> None:
        if select or units or label:
            raise fault("ranks have no labels or units", fix="drop --select, --units and --label; use --var")
        self.found, failing = found, found.failing
        names = [x for asked in var for x in _named(asked, list(found.ranks))]
        self.ranks = {x: found.ranks[x] for x in names or sorted(found.ranks, key=lambda x: x not in failing)}
        self.series = {name: _FAILS if name in failing else "passes" for name in self.ranks}
        self.number = len(next(iter(self.ranks.values())))
        why = "the ranks are not uniform" if failing else "too few fits were clean"
        self.frame = Frame([NOT_TRUSTWORTHY] * (not found.ok), [SYNTHETIC], why=why)


def histograms(subject: SimulatedRanks) -> Chart:
    number, edges = _number(subject), np.linspace(0, 100, BINS + 1)
    low, high = np.divide(stats.binom.interval(1 - subject.found.threshold / BINS, number, 1 / BINS), number)
    parts = []
    for name, ranks in subject.ranks.items():
        shares = np.histogram(100 * ranks, edges)[0] / number
        parts.append(rows("rank", panel=name, series=subject.series[name], x=edges[1:] - 50 / BINS, y=shares))
        parts.append(rows("chance", panel=name, x=[0, 100], low=low, high=high))
    caption = (
        f"Where the truth fell among the posterior draws, in {number:,} simulations. A right posterior gives bars "
        "within the grey band, one that is too narrow is high at both ends, and a biased one slopes."
    )
    return _chart(parts, _draw_histogram, "Share of truths", caption)


def cumulative(subject: SimulatedRanks) -> Chart:
    number, levels = _number(subject), uniformity.LEVELS
    low, high = np.divide(uniformity.band(number, subject.found.threshold), number) - levels
    parts = []
    for name, ranks in subject.ranks.items():
        excess = uniformity.counts_below(ranks) / number - levels
        parts.append(rows("rank", panel=name, series=subject.series[name], x=100 * levels, y=excess))
        parts.append(rows("chance", panel=name, x=100 * levels, low=low, high=high))
    caption = (
        f"The share of truths below each percentile of the posterior, less the share expected, in {number:,} "
        "simulations. A quantity fails if its line leaves the grey band."
    )
    return _chart(parts, _draw_excess, "Excess of truths below", caption)


KINDS: dict[str, Callable[[SimulatedRanks], Chart]] = {"ranks": histograms, "cumulative": cumulative}


def _named(asked: str, names: list[str]) -> list[str]:
    if not (found := [name for name in names if asked in (name, name.partition("[")[0])]):
        raise fault(f"`{asked}` was not ranked", fix=suggest(asked, names, "these were:"))
    return found


def _number(subject: SimulatedRanks) -> int:
    if not subject.number:
        raise NotApplicable("no fit was clean, so there are no ranks")
    return subject.number


def _chart(parts: list[pd.DataFrame], draw_one: Callable, y_label: str, caption: str) -> Chart:
    numbers, remarks = first_panels(joined(parts))
    return Chart(numbers, partial(_draw, draw_one, y_label), caption, remarks)


def _draw(
    draw_one: Callable[[Axes, pd.DataFrame, str], None], y_label: str, figure: Plot, numbers: pd.DataFrame
) -> None:
    panels = split(numbers, "panel")
    for ax, (name, own) in zip(figure.panels(len(panels), 1.35, across=4), panels.items(), strict=True):
        ranks, chance = only(own, "rank"), only(own, "chance")
        is_failing = ranks["series"].iloc[0] == _FAILS
        ax.fill_between(chance["x"], chance["low"], chance["high"], color=marks.GREY, alpha=0.25, linewidth=0)
        draw_one(ax, ranks, marks.VERMILION if is_failing else marks.BLUE)
        ax.set(xlim=(0, 100), xticks=[0, 50, 100])
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        ax.locator_params("y", nbins=4)
        marks.add_title(ax, marks.wrapped(name + f": {_FAILS}" * is_failing, 20))
        marks.label_axes(ax, "Percentile of the posterior", y_label * marks.starts_a_row(ax))


def _draw_histogram(ax: Axes, ranks: pd.DataFrame, colour: str) -> None:
    ax.bar(ranks["x"], ranks["y"], 85 / BINS, color=colour, alpha=0.85, linewidth=0)
    ax.axhline(1 / BINS, **marks.EQUAL_STYLE)
    ax.set_ylim(bottom=0)


def _draw_excess(ax: Axes, ranks: pd.DataFrame, colour: str) -> None:
    ax.plot(ranks["x"], ranks["y"], color=colour)
    ax.axhline(0, **marks.EQUAL_STYLE)
