"""Roughly how large each temperature in a spec is, as a linear form. A zero that is off by 273 shows in these."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.compile.known import Known
from interp.data.bound import Bound
from interp.errors import InterpError, Span
from interp.model import expressions as ex
from interp.model.expressions import Expr, Law, Reduce, Ref, applies
from interp.model.model import Evidence, Node, Target, Variable
from interp.model.scalars import constant_value, evaluate
from interp.units.equations import AVERAGES
from interp.units.linear import combined, minus
from interp.units.parts import Here, Parts, is_over_models
from interp.units.record import Part

Level = dict[Hashable, float]
"""Multiples of: each temperature that is read (a Part), each prior's `Deviation`, `CONSTANT` and `UNKNOWN`."""
CONSTANT, UNKNOWN = "constant", "unknown"
FITTED, COMPARED, USED, REPORTED = "fitted", "compared", "used", "reported"
SMALL = 25
"""A product that cannot exceed this is taken for noise."""
WIDE = 1e4
"""The spread of a prior that is wider than this, or whose width cannot be told."""


@dataclass(frozen=True)
class Deviation:
    """How many standard deviations an unknown is from the centre of its prior."""

    of: Part


@dataclass(frozen=True)
class Meeting:
    """A place at which a level matters. One that is `FITTED` or `COMPARED` is a difference, and should be small."""

    level: Level
    kind: str
    span: Span


class Levels:
    def __init__(self, parts: Parts, bound: Bound, temperatures: Mapping[Part, float]) -> None:
        self._parts, self._model, self._bound, self._temperatures = parts, parts.model, bound, temperatures
        self.variables: dict[Part, Level] = {}
        self.meetings: list[Meeting] = []
        self._lines: dict[Hashable, Level] = {}
        for node in self._model.nodes:
            self._node = node
            for here in parts.each(node.letters):
                self._add(node, here)

    def _add(self, node: Node, here: Here) -> None:
        if isinstance(node, Variable):
            if part := self._parts.of(node.whole, here):
                self.variables[part] = self._variable(node, part, here)
        elif isinstance(node, Evidence):
            value = self._of(node.value, here)
            self._bounds(value, node.law, here)
            if node.law.family.location or "offset" in node.law.roles:
                self._meet(minus(value, self._location(node.law, here)), FITTED)
            else:
                self._meet(value, USED)
        elif isinstance(node, Target):
            # A target such as `X - 273.15` presumes a scale, as a threshold does.
            behind = (self._model.variables[name].definition for name in self._model.upstream(node.reads))
            self._meet(self._of(node.value, here), USED if any(map(has_273, filter(None, behind))) else REPORTED)
        elif condition := node.expressions().get("condition"):
            self._of(condition, here)

    def _variable(self, variable: Variable, part: Part, here: Here) -> Level:
        if (stated := self._parts.as_stated(part)) in self._temperatures:
            return {stated: 1.0}
        if variable.name in self._bound.arrays:
            return self._typical(variable.whole)
        if variable.law:
            level = self._prior(variable.law, part, here)
            self._bounds(level, variable.law, here)
            return level
        if variable.estimated_with:
            return {UNKNOWN: 1.0}
        stated_as = variable.start or variable.definition
        return self._of(stated_as, here) if stated_as else {UNKNOWN: 1.0}

    def _prior(self, law: Law, part: Part, here: Here) -> Level:
        family, arguments = law.family, law.arguments
        if family.name == "Dirichlet":
            return {CONSTANT: 1 / max(len(self._bound.axes[law.over[0]]), 1)}
        if family.location:
            spread = arguments.get("sd") or arguments.get("scale") or ex.apply("sqrt", arguments["cov"])
            is_of_models = any(is_over_models(self._model, letter) for letter in self._node.letters)
            # The models' scatter about a common value cannot move them all alike.
            sd = 0 if is_of_models and not self._model.is_known(spread) else self._size(spread, here)
            return combined([(1, self._location(law, here)), (sd if sd < WIDE else WIDE, {Deviation(part): 1.0})])
        sizes = [self._size(arguments[each.name], here) for each in family.parameters]
        if family.name == "Uniform":
            lower, upper = (self._of(arguments[role], here) for role in ("lower", "upper"))
            sd = self._reach(minus(upper, lower)) / 6
            return _checked(combined([(0.5, lower), (0.5, upper), (sd, {Deviation(part): 1.0})]))
        if not family.quantile:
            return {}
        from scipy import special

        with np.errstate(all="ignore"), contextlib.suppress(ArithmeticError):
            low, centre, high = (float(family.quantile(special, level, *sizes)) for level in (0.16, 0.5, 0.84))
            return _checked({CONSTANT: centre, Deviation(part): (high - low) / 2})
        return {UNKNOWN: 1.0}

    def _location(self, law: Law, here: Here) -> Level:
        roles = [role for role in (law.family.location, "offset") if role in law.roles]
        return combined((1, self._of(law.arguments[role or ""], here)) for role in roles)

    def _bounds(self, value: Level, law: Law, here: Here) -> None:
        for role in {"lower", "upper"}.intersection(law.roles) - {each.name for each in law.family.parameters}:
            self._meet(minus(value, self._of(law.arguments[role], here)), USED)

    def _of(self, expr: Expr, here: Here) -> Level:
        if (value := constant_value(expr, self._model.constants)) is not None:
            return _checked({CONSTANT: value} if value else {})
        if isinstance(expr, Ref):
            return self.variables.get(self._parts.of(expr, here) or ("", ()), {UNKNOWN: 1.0})
        if isinstance(expr, Reduce):
            return self._reduction(expr, here)
        if isinstance(expr, ex.Density) and isinstance(law := expr.operands[1], Law):
            self._meet(minus(self._of(expr.operands[0], here), self._location(law, here)), COMPARED, expr)
            return {UNKNOWN: 1.0}
        if applies(expr, "if"):
            test, *branches = expr.operands
            self._of(test, here)
            taken = [
                x for x, when in zip(branches, (True, False), strict=True) if self._parts.applies(x, test, here, when)
            ]
            return self._alike([self._of(each, here) for each in taken], expr)
        if applies(expr, "+", "-", "negate"):
            return self._sum(expr, here)
        levels = [self._of(operand, here) for operand in expr.operands]
        if isinstance(expr, ex.Along) and expr.transform.name in ("rolling", "smooth"):
            return levels[0]
        if applies(expr, "minimum", "maximum"):
            return self._alike(levels, expr)
        if applies(expr, "<", "<=", ">", ">=", "==", "!="):
            self._alike(levels, expr)
            return {UNKNOWN: 1.0}
        if applies(expr, "*", "/") and (scaled := self._product(expr, levels)) is not None:
            return scaled
        if applies(expr, "abs", "sqrt", "^") and not levels[0]:
            return {}
        is_distance = applies(expr, "abs") or (applies(expr, "^") and expr.operands[1] == ex.Constant(2))
        for level in levels if not isinstance(expr, ex.Present) else ():
            self._meet(level, COMPARED if is_distance else USED, expr)
        return {UNKNOWN: 1.0}

    def _sum(self, expr: Expr, here: Here) -> Level:
        """One line, `a*x + c`, must be given every `x` on the same scale."""
        terms = ex.signed_terms(expr)
        levels = [self._of(term, here) for _, term in terms]
        total = combined((sign, level) for (sign, _), level in zip(terms, levels, strict=True))
        intercepts = frozenset(key for key in total if isinstance(key, Deviation) and self._has_own_prior(key))
        for term in (term for _, term in terms if applies(term, "*")):
            for slope, x in (term.operands, term.operands[::-1]):
                is_plain = isinstance(x, Ref) or self._model.is_known(x)
                if is_plain and isinstance(slope, Ref) and slope.variable in self._model.latents:
                    level = self._of(x, here)
                    first = self._lines.setdefault((self._parts.of(slope, here), intercepts), level)
                    self._meet(minus(first, level), COMPARED, expr)
        return total

    def _has_own_prior(self, unknown: Deviation) -> bool:
        return self._model.is_known(self._model.latents[unknown.of[0]])

    def _product(self, expr: Expr, levels: list[Level]) -> Level | None:
        """None if it is not linear in the temperatures."""
        is_quotient = applies(expr, "/")
        for place in (1,) if is_quotient else (0, 1):
            factor, other = levels[place], levels[1 - place]
            if not other and self._temperatures.keys().isdisjoint(factor):
                return {}
            if factor.keys() <= {CONSTANT, UNKNOWN} and other.keys() - {CONSTANT, UNKNOWN}:
                if UNKNOWN in factor or not (factor or self._temperatures.keys().isdisjoint(other)):
                    factor = self._typical(expr.operands[place])
                if UNKNOWN not in factor and (factor or not is_quotient):
                    return combined([(factor.get(CONSTANT, 0) ** (-1 if is_quotient else 1), other)])
        is_of_priors = all(isinstance(key, Deviation) or key == CONSTANT for level in levels for key in level)
        is_noise = is_of_priors and not is_quotient and any(key != CONSTANT for level in levels for key in level)
        return {} if is_noise and math.prod(map(self._reach, levels)) < SMALL else None

    def _reduction(self, expr: Reduce, here: Here) -> Level:
        name, (value, where, weights, *_) = expr.reduction.name, expr.operands
        places = self._parts.each(expr.over, here)
        for each in places:
            for setting in (where, weights):
                self._meet(self._of(setting, each), USED, expr)
        if name == "sum" and weights != ex.ONE:
            value = ex.apply("*", weights, value)
        levels = [self._of(value, each) for each in places if self._parts.applies(value, where, each)]
        if name in (*AVERAGES, "sd", "var", "trend", "cov", "corr"):
            level = self._alike(levels, expr)
            return level if name in AVERAGES else {}
        if name == "sum" and where == ex.TRUE and self._bound.axes.keys() >= set(expr.over):
            axes = self._model.indices.axes(expr.over)
            if not any(map(self._model.indices.parent, axes)) and levels:
                return combined((math.prod(self._bound.shape(axes)) / len(levels), level) for level in levels)
        for level in levels:
            self._meet(level, USED, expr)
        return {UNKNOWN: 1.0} if any(levels) else {}

    def _alike(self, levels: list[Level], expr: Expr) -> Level:
        for level in levels[1:]:
            self._meet(minus(levels[0], level), COMPARED, expr)
        return max(levels, key=lambda level: len(level.keys() - {CONSTANT}), default={UNKNOWN: 1.0})

    def _meet(self, level: Level, kind: str, expr: Expr | None = None) -> None:
        if level.keys() - {CONSTANT, UNKNOWN}:
            self.meetings.append(Meeting(level, kind, (expr and expr.span) or self._node.span))

    def _size(self, expr: Expr, here: Here) -> float:
        """A generous value of a parameter; NaN if there is no telling."""
        try:
            return evaluate(expr, lambda leaf: self._reach(self._of(leaf, here)))
        except ValueError:
            return math.nan

    def _reach(self, level: Level) -> float:
        sizes: Level = {CONSTANT: 1.0, UNKNOWN: math.nan}
        sizes.update(self._temperatures.items())
        centre = sum(times * sizes[key] for key, times in level.items() if key in sizes)
        return abs(centre) + 2 * sum(abs(times) for key, times in level.items() if key not in sizes)

    def _typical(self, expr: Expr) -> Level:
        """The mean of what the data alone decide."""
        if self._model.is_known(expr) and self._node.name not in self._model.after_draws:
            with contextlib.suppress(InterpError):
                list(self._known.compute(expr.reads))
                values = self._known.array(expr, self._known.axes_of(expr))
                if (present := values[np.isfinite(values)]).size:
                    return combined([(1, {CONSTANT: float(present.mean())})])
        return {UNKNOWN: 1.0}

    @cached_property
    def _known(self) -> Known:
        return Known(self._model, self._bound)


def has_273(expr: Expr) -> bool:
    return any(isinstance(part, ex.Constant) and 273 <= abs(part.value) <= 273.2 for part in expr.walk())


def _checked(level: Level) -> Level:
    return level if all(map(math.isfinite, level.values())) else {UNKNOWN: 1.0}
