"""Where an expression is absent, as another expression: the one statement of how absence spreads."""

from __future__ import annotations

import dataclasses
import functools

from interp.model import expressions as ex
from interp.model.expressions import FALSE, ONE, TRUE, ZERO, Expr, apply
from interp.model.functions import REDUCTIONS
from interp.model.model import Model


class Absence:
    def __init__(self, model: Model) -> None:
        self._model = model
        self._may_be_absent: set[str] = set()
        for name, variable in model.variables.items():
            stated = variable.law or variable.definition
            if variable.origins or (stated and not variable.estimated_with and self.absent(stated) != FALSE):
                self._may_be_absent.add(name)

    def absent(self, expr: Expr) -> Expr:
        """True where absent data reach the value."""
        return self._spread(expr, arithmetic_too=False)

    def undefined(self, expr: Expr) -> Expr:
        """True where any NaN in known values reaches it, be it absence or made by arithmetic."""
        return self._spread(expr, arithmetic_too=True)

    def unanswered(self, test: Expr) -> Expr:
        """True where a condition rests on arithmetic of unknowns that has no answer. Only a draw can tell."""
        known = self._model.is_known
        if known(test) or isinstance(test, ex.IsNaN):
            return FALSE
        if ex.applies(test, "and", "or"):
            left, right = test.operands
            goes_on = left if ex.applies(test, "and") else apply("not", left)
            return either(self.unanswered(left), both(goes_on, self.unanswered(right)))
        if ex.is_condition(test) or isinstance(test, ex.Law):
            return either(*map(self.unanswered, test.operands))
        selects = any(isinstance(x, ex.Reduce) and not all(map(known, x.operands[1:])) for x in test.walk())
        return ex.IsNaN(operands=(test,)) if selects or can_fail(test) else FALSE

    def unanswered_where(self, expr: ex.Reduce) -> Expr:
        """The same of a reduction's `where=`, unless the reduction is one that `anywhere` has made."""
        value, where, *_ = expr.operands
        return FALSE if (expr.reduction.name, value) == ("count", ONE) else anywhere(self.unanswered(where), expr.over)

    def empty(self, expr: Expr) -> Expr:
        """True where a reduction has nothing to reduce, or a window is not whole. It reads no unknown."""
        if isinstance(expr, ex.Along) and expr.transform.name == "rolling":
            return ex.IsNaN(operands=(_rolled(expr, ex.Ones(expr.over)),))
        if isinstance(expr, ex.Reduce) and expr.reduction.name != "count":
            return negation(anywhere(self._counted(expr), expr.over))
        return FALSE

    def _counted(self, expr: ex.Reduce) -> Expr:
        counted = expr.operands[1] if self._model.is_known(expr.operands[1]) else TRUE
        for letter in expr.over:
            if parent := self._model.indices.parent(letter):
                counted = both(counted, ex.Ones((parent, letter)))
        return counted

    def _spread(self, expr: Expr, arithmetic_too: bool) -> Expr:
        def of(part: Expr) -> Expr:
            return self._spread(part, arithmetic_too)

        if isinstance(expr, ex.Ref):
            return ex.IsNaN(operands=(expr,)) if expr.variable in self._may_be_absent else FALSE
        if isinstance(expr, ex.Present | ex.IsNaN | ex.OverIndices | ex.Constant):
            return FALSE
        known = self._model.is_known
        if arithmetic_too and known(expr) and not ex.is_condition(expr) and not isinstance(expr, ex.Law):
            return ex.IsNaN(operands=(expr,))
        if ex.applies(expr, "if", "and", "or") and known(test := expr.operands[0]):
            then = FALSE if ex.applies(expr, "or") else of(expr.operands[1])
            otherwise = FALSE if ex.applies(expr, "and") else of(expr.operands[-1])
            return either(of(test), both(test, then), both(negation(test), otherwise))
        if isinstance(expr, ex.Reduce):
            value, _, *others = expr.operands
            spoilt = anywhere(both(self._counted(expr), either(of(value), *map(of, others))), expr.over)
            return either(spoilt, self.empty(expr))
        if isinstance(expr, ex.Along) and expr.transform.name == "rolling":
            gaps = of(expr.operands[0])
            in_window = apply(">", _rolled(expr, apply("*", ex.Ones(expr.over), gaps)), ZERO)
            return either(self.empty(expr), FALSE if gaps == FALSE else in_window)
        if isinstance(expr, ex.Along):
            return anywhere(of(expr.operands[0]), expr.over)
        flags = either(*[of(operand) for operand in expr.operands])
        if isinstance(expr, ex.Law):
            return anywhere(flags, (*expr.over, *(expr.partner or "")))
        return flags


def can_fail(expr: Expr) -> bool:
    return any(ex.applies(part, "/", "log", "sqrt", "^") for part in expr.walk())


def _rolled(rolling: ex.Along, value: Expr) -> Expr:
    return dataclasses.replace(rolling, operands=(value, *rolling.operands[1:]))


def either(*conditions: Expr) -> Expr:
    possible = [each for each in dict.fromkeys(conditions) if each != FALSE]
    return functools.reduce(lambda a, b: apply("or", a, b), possible) if possible else FALSE


def both(first: Expr, second: Expr) -> Expr:
    if FALSE in (first, second):
        return FALSE
    return second if first == TRUE else first if second == TRUE else apply("and", first, second)


def negation(condition: Expr) -> Expr:
    if condition in (TRUE, FALSE):
        return FALSE if condition == TRUE else TRUE
    return condition.operands[0] if ex.applies(condition, "not") else apply("not", condition)


def anywhere(condition: Expr, letters: tuple[str, ...]) -> Expr:
    over = tuple(letter for letter in letters if letter in condition.free)
    if not over:
        return condition
    return apply(">", ex.Reduce(REDUCTIONS["count"], over, operands=(ONE, condition, ONE)), ZERO)


def renamed(ref: ex.Ref, old: str, new: str) -> ex.Ref:
    return dataclasses.replace(ref, at=tuple(new if each == old else each for each in ref.at))
