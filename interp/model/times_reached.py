"""Which variables are times from `first`, for which infinity means "not reached"."""

import functools

from interp.model.expressions import Expr, Reduce, Ref, applies
from interp.model.model import Model


@functools.lru_cache(maxsize=16)
def times_reached(model: Model) -> frozenset[str]:
    found: set[str] = set()
    for name, variable in model.variables.items():
        if variable.definition and not variable.start and _is_time(variable.definition, found):
            found.add(name)
    return frozenset(found)


def _is_time(expr: Expr, times: set[str]) -> bool:
    if isinstance(expr, Ref):
        return expr.variable in times
    if isinstance(expr, Reduce):
        keeps_values = expr.reduction.name in ("Ensemble", "min", "max", "mean", "median", "quantile")
        return expr.reduction.name == "first" or (keeps_values and _is_time(expr.operands[0], times))
    if applies(expr, "+", "minimum", "maximum", "if"):
        return any(_is_time(operand, times) for operand in expr.operands[-2:])
    return applies(expr, "-") and _is_time(expr.operands[0], times)
