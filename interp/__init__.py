"""State how an ensemble of climate models relates to the real world, and fit it.

result = interp.load("correlated_random_effects").fit("cmip.nc")
result.summary
"""

import importlib
from typing import TYPE_CHECKING, Any

from interp.errors import InterpError, InterpWarning
from interp.version import __version__

if TYPE_CHECKING:
    from interp.analysis.compare import compare
    from interp.analysis.comparison import Comparison
    from interp.analysis.sensitivity_report import Sensitivity
    from interp.calibration.calibration import Calibration
    from interp.cells.cells import Cells
    from interp.datasets.fetch import fetch_dataset, list_datasets
    from interp.gathering.gather import gather
    from interp.render.diagram.diagram import Diagram
    from interp.render.equations.equations import Equations
    from interp.render.figures.canvas import Plot
    from interp.render.figures.choose import plot
    from interp.render.report.page import Report, report
    from interp.result_kinds import open_result
    from interp.results.outline import Outline
    from interp.results.result import Result
    from interp.results.table import Table
    from interp.simulate.simulation import Simulation
    from interp.spec import Spec, load, parse, specs
    from interp.verification.verification import Verification
    from interp.verification.verify import verify

__all__ = [
    "Calibration",
    "Cells",
    "Comparison",
    "Diagram",
    "Equations",
    "InterpError",
    "InterpWarning",
    "Outline",
    "Plot",
    "Report",
    "Result",
    "Sensitivity",
    "Simulation",
    "Spec",
    "Table",
    "Verification",
    "__version__",
    "compare",
    "fetch_dataset",
    "gather",
    "list_datasets",
    "load",
    "open_result",
    "parse",
    "plot",
    "report",
    "specs",
    "verify",
]

_IMPORTED_ON_USE = {
    **dict.fromkeys(["Spec", "load", "parse", "specs"], "spec"),
    "Outline": "results.outline",
    "compare": "analysis.compare",
    "verify": "verification.verify",
    "Calibration": "calibration.calibration",
    "Result": "results.result",
    "open_result": "result_kinds",
    "Comparison": "analysis.comparison",
    "Sensitivity": "analysis.sensitivity_report",
    "Diagram": "render.diagram.diagram",
    "Equations": "render.equations.equations",
    "Table": "results.table",
    "plot": "render.figures.choose",
    "Plot": "render.figures.canvas",
    "report": "render.report.page",
    "Report": "render.report.page",
    "Verification": "verification.verification",
    "Cells": "cells.cells",
    "Simulation": "simulate.simulation",
    "gather": "gathering.gather",
    "fetch_dataset": "datasets.fetch",
    "list_datasets": "datasets.fetch",
}


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext interp` calls this."""
    from interp.notebook import add_cell_magic

    add_cell_magic(shell)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


def __getattr__(name: str) -> Any:
    if name not in _IMPORTED_ON_USE:
        raise AttributeError(f"module 'interp' has no attribute {name!r}")
    return getattr(importlib.import_module(f"interp.{_IMPORTED_ON_USE[name]}"), name)
