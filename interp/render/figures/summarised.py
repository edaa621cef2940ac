"""Results that are no fits, and have kinds of figure of their own: those of `verify`, `calibrate` and `fit --by`."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from interp.analysis.comparison import Comparison
from interp.analysis.sensitivity_report import Sensitivity
from interp.errors import fault
from interp.render.figures.chart import Chart
from interp.render.figures.frame import ByName, Selection
from interp.results.result import Result
from interp.results.showing import Showable

Kinds = Mapping[str, Callable[[Any], Chart]]


def summarised(
    found: Mapping[str, Showable], var: Sequence[str], select: Selection, units: ByName, label: ByName
) -> tuple[Any, Kinds] | None:
    """The subject of such a result, with its kinds in the order of preference. None for fits."""
    others = {name: x for name, x in found.items() if not isinstance(x, Result | Comparison | Sensitivity)}
    if not others:
        return None
    name, result = next(iter(others.items()))
    if len(found) > 1:
        message = f"`{name}` is the result of `verify`, `calibrate` or `fit --by`, which shares no figure"
        raise fault(message, fix="plot it alone")

    from interp.calibration.calibration import Calibration
    from interp.cells.cells import Cells
    from interp.render.figures import by_cell, simulated_ranks, skill
    from interp.verification.verification import Verification

    if isinstance(result, Cells):
        return by_cell.Summaries(result, var, select, units, label), by_cell.KINDS
    if isinstance(result, Calibration):
        return simulated_ranks.SimulatedRanks(result, var, select, units, label), simulated_ranks.KINDS
    assert isinstance(result, Verification)
    return skill.Trial(result, var, select, units, label), skill.KINDS
