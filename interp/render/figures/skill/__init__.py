"""The figures of a verification."""

from collections.abc import Callable

from interp.render.figures.chart import Chart
from interp.render.figures.skill import case, cases, ranks, scores, sweep
from interp.render.figures.skill.trial import Trial

KINDS: dict[str, Callable[[Trial], Chart]] = {
    "calibration": sweep.chart,
    "scores": scores.chart,
    "cases": cases.chart,
    "case": case.chart,
    "ranks": ranks.chart,
}
