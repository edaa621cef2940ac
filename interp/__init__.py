"""State how an ensemble of climate models relates to the real world, and fit it.

result = interp.load("correlated_random_effects").fit("cmip.nc")
result.summary
"""

import importlib
from typing import TYPE_CHECKING, Any

from interp.errors import InterpError, InterpWarning
from interp.render.outline import Outline
from interp.spec import Spec, load, parse, specs
from interp.version import __version__

if TYPE_CHECKING:
    from interp.results.result import Result, open_result
    from interp.simulate.simulation import Simulation

__all__ = [
    "InterpError",
    "InterpWarning",
    "Outline",
    "Result",
    "Simulation",
    "Spec",
    "__version__",
    "load",
    "open_result",
    "parse",
    "specs",
]

_NEED_XARRAY = {"Result": "results.result", "open_result": "results.result", "Simulation": "simulate.simulation"}


def __getattr__(name: str) -> Any:
    if name not in _NEED_XARRAY:
        raise AttributeError(f"module 'interp' has no attribute {name!r}")
    return getattr(importlib.import_module(f"interp.{_NEED_XARRAY[name]}"), name)
