"""Quantities that are true or false, whose answer is a probability and not a median."""

from __future__ import annotations

from interp.model.expressions import Expr, Reduce, Ref, is_condition
from interp.model.functions import ENSEMBLE
from interp.model.model import Model


def is_yes_or_no(model: Model, name: str) -> bool:
    variable = model.variables[name]
    return variable.definition is not None and not variable.start and _is_truth(model, variable.definition)


def percent(probability: float) -> str:
    """Draws cannot show that a thing is certain, or impossible."""
    return "<1%" if probability < 0.01 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def _is_truth(model: Model, expr: Expr) -> bool:
    if isinstance(expr, Ref):
        return is_yes_or_no(model, expr.variable)
    if isinstance(expr, Reduce) and expr.reduction is ENSEMBLE:
        return _is_truth(model, expr.operands[0])
    return is_condition(expr)
