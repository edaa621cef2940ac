"""Expressions on plain numbers: constants now, and trial values when supports are checked."""

import math
from collections.abc import Callable, Container, Mapping

from interp.model.expressions import Apply, Constant, Expr, Reduce, Ref, applies


def evaluate(expr: Expr, leaf: Callable[[Expr], float]) -> float:
    """The value, with `leaf` giving whatever is not arithmetic. Raises ValueError outside a function's domain."""
    if isinstance(expr, Constant):
        return expr.value
    if not isinstance(expr, Apply):
        return leaf(expr)
    if applies(expr, "if"):
        test, then, otherwise = expr.operands
        return evaluate(then if evaluate(test, leaf) else otherwise, leaf)
    try:
        return float(expr.function.scalar(*[evaluate(operand, leaf) for operand in expr.operands]))
    except OverflowError:
        return math.inf


def constant_value(expr: Expr, constants: Mapping[str, float]) -> float | None:
    """The value of an expression made of numbers and constants alone, else None."""
    if expr.free or not expr.reads <= constants.keys():
        return None
    if not all(isinstance(part, Constant | Apply | Ref) for part in expr.walk()):
        return None
    try:
        return evaluate(expr, lambda ref: constants[next(iter(ref.reads))])
    except ValueError:
        return math.nan


def is_zero(expr: Expr, constants: Mapping[str, float], zeros: Container[str]) -> bool:
    """Whether the value is 0 whatever the unknowns and the data. `zeros` names variables that are."""
    if (value := constant_value(expr, constants)) is not None:
        return value == 0
    if isinstance(expr, Ref):
        return expr.variable in zeros
    each = [is_zero(operand, constants, zeros) for operand in expr.operands]
    if applies(expr, "*"):
        return any(each)
    if applies(expr, "+", "-", "negate", "sqrt", "abs"):
        return all(each)
    if applies(expr, "^"):
        return each[0] and (constant_value(expr.operands[1], constants) or 0) > 0
    return (applies(expr, "/") or (isinstance(expr, Reduce) and expr.reduction.linear)) and each[0]
