"""What a spec says of units, as linear equations. Every number in it takes whatever units its place needs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from interp.errors import Span
from interp.model import expressions as ex
from interp.model.expressions import ONE, Expr, Law, Reduce, Ref, applies
from interp.model.indices import DRAWS
from interp.model.model import Analog, Evidence, Node, Target, Variable
from interp.model.scalars import constant_value
from interp.units.linear import NUMBER, OPEN, STATED, Form, Symbol, combined, minus
from interp.units.parts import Here, Parts, is_over_models

AVERAGES = ("mean", "median", "quantile", "min", "max", "Ensemble")
_TIMES = {"year", "time", "date", "month", "day", "season", "decade"}
_POWER_OF_ROLE = dict.fromkeys(("mean", "loc", "offset", "lower", "upper", "sd", "scale"), 1) | {"rate": -1}


@dataclass(frozen=True)
class Equation:
    left: Form
    right: Form
    span: Span


class Equations:
    def __init__(self, parts: Parts) -> None:
        self._parts, self._model, self._serials = parts, parts.model, itertools.count()
        self.required: list[Equation] = []
        self.pure: list[Equation] = []
        """Quantities that are used as pure numbers. They may have units, but Pa/hPa would be a mistake."""
        self.guesses: list[list[Form]] = []
        """Chains of forms that are presumably 0. They name units that would stay unknown, and refuse nothing."""
        self.spreads: list[tuple[Form, Form]] = []
        """Unknowns, and the spreads of their priors. One spread may serve unknowns in different units."""
        self.targets: list[Equation] = []

        # The units of the ensemble come first, and so are those that others are converted to.
        order = sorted(parts.stated, key=lambda part: not self._is_of_models(part[0]))
        self.stated = {self._symbol(STATED): part for part in order}
        self.year = self._symbol(STATED)
        self.symbols = {part: symbol for symbol, part in self.stated.items()}
        self._with_units = self._model.downstream({name for name, _ in parts.stated})
        for node in self._model.nodes:
            self._span = node.span
            for here in parts.each(node.letters):
                self._add(node, here)

    def _add(self, node: Node, here: Here) -> None:
        if isinstance(node, Variable):
            own = self._variable(node.whole, here)
            if node.law:
                self._law(own, node.law, here, is_prior=True)
            elif node.definition and node.estimated_with:
                self._of(node.definition, here)
            elif node.definition:
                self._same([own, self._of(node.definition, here)], node.span)
            if node.start:
                self._same([own, self._of(node.start, here)], node.span)
        elif isinstance(node, Evidence):
            self._law(self._of(node.value, here), node.law, here)
        elif isinstance(node, Analog):
            values = [self._of(node.value, each) for each in self._parts.each(node.value.free - here.keys(), here)]
            self._same([self._of(node.of, here), *values], node.span)
        elif isinstance(node, Target):
            self.targets.append(Equation(self._variable(node.value, here), {}, node.span))
        else:
            for expr in node.expressions().values():
                self._of(expr, here)

    def _of(self, expr: Expr, here: Here) -> Form:
        """The units of an expression."""
        if (value := constant_value(expr, self._model.constants)) is not None:
            number = self._new(NUMBER if value else OPEN)
            if isinstance(expr, Ref) and self._model.variables[expr.variable].is_data:
                self.guesses.append([minus(self._variable(expr, here), number)])
            return number
        if isinstance(expr, Ref):
            return self._variable(expr, here)
        if isinstance(expr, ex.LabelValue):
            return self._labels(expr.letters[-1])
        if isinstance(expr, Reduce):
            return self._reduction(expr, here)
        if isinstance(expr, ex.Along):
            form = self._across(expr.operands[0], expr.over, ex.TRUE, here, expr)
            power = {"rolling": 1, "smooth": 1, "inverse": -1}.get(expr.transform.name)
            return combined([(power, form)]) if power else self._new()
        if isinstance(expr, ex.Density) and isinstance(law := expr.operands[1], Law):
            self._law(at := self._of(expr.operands[0], here), law, here)
            return minus({}, at)
        if isinstance(expr, ex.Apply):
            return self._function(expr, here)
        for operand in expr.operands:
            self._of(operand, here)
        return self._count() if ex.is_condition(expr) or isinstance(expr, ex.Ones) else self._new()

    def _function(self, expr: ex.Apply, here: Here) -> Form:
        name, operands, span = expr.function.name, expr.operands, expr.span or self._span
        if name == "if":
            test, then, otherwise = operands
            self._of(test, here)
            branches = ((then, True), (otherwise, False))
            return self._alike([x for x, when in branches if self._parts.applies(x, test, here, when)], here, span)
        if name == "-" and all(applies(each, "log") for each in operands):
            self._as_pure(minus(*(self._of(each.operands[0], here) for each in operands)), span)
            return self._new()
        if name in ("+", "-", "negate", "abs", "minimum", "maximum"):
            return self._alike(operands, here, span)
        if name in ("<", "<=", ">", ">=", "==", "!="):
            self._alike(operands, here, span)
            return self._count()
        if name == "/" and operands[0] == ONE:
            inverse = minus({}, self._of(operands[1], here))
            return combined([(1, self._presumably_one(NUMBER)), (1, inverse)])
        first, *rest = forms = [self._of(operand, here) for operand in operands]
        if name in ("*", "/"):
            return combined([(1, first), (1 if name == "*" else -1, rest[0])])
        power = 0.5 if name == "sqrt" else constant_value(operands[1], self._model.constants) if name == "^" else None
        if power is not None and math.isfinite(power):
            return combined([(Fraction(power).limit_denominator(1000), first)])
        if expr.function.is_condition:
            return self._count()
        for form in forms:
            self._as_pure(form, span)
        return self._power_of(first) if name == "^" else self._new()

    def _reduction(self, expr: Reduce, here: Here) -> Form:
        name, (value, where, weights, *further) = expr.reduction.name, expr.operands
        places = self._parts.each(expr.over, here)
        if name == "sum" and weights != ONE:
            value, weights = ex.apply("*", weights, value), ONE
        for each, setting in itertools.product(places, (where, weights)):
            self._of(setting, each)
        if name not in (*AVERAGES, "sum", "sd", "var", "cov", "trend"):
            found = [self._of(operand, each) for each in places for operand in (value, *further)]
            if name == "first":
                return self._labels(expr.over[0])
            if name == "prod" and found:
                return self._power_of(found[0])
            return self._count() if name in ("count", "all", "any") else self._new()
        form = self._across(value, expr.over, where, here, expr)
        if name == "sum":
            return combined([(1, form), *((1, self._step(letter, expr)) for letter in expr.over)])
        if name == "trend":
            return minus(form, self._labels(expr.over[0]))
        if name == "cov":
            return combined([(1, form), (1, self._across(further[0], expr.over, where, here, expr))])
        return combined([(2 if name == "var" else 1, form)])

    def _law(self, value: Form, law: Law, here: Here, is_prior: bool = False) -> None:
        name, span = law.family.name, self._span
        if name in ("Dirichlet", "LKJ") and is_prior:
            self._same([value, {}], span)
        elif name == "Beta":
            self._as_pure(value, span)
            self.guesses.append([value])
        elif name == "LogNormal":
            mu = law.arguments["mu"]
            self._same([value, self._of(mu.operands[0], here) if applies(mu, "log") else self._new(NUMBER)], span)
        for role, argument in law.arguments.items():
            if role == "cov" and law.partner:
                self._covariance(value, law, here)
            elif role in ("sd", "scale") and is_prior and self._with_units.isdisjoint(argument.reads):
                self._same([value, self._new(NUMBER)], span)
                self.spreads.append((value, self._of(argument, here)))
            elif role in _POWER_OF_ROLE:
                self._same([value, combined([(_POWER_OF_ROLE[role], self._of(argument, here))])], span)
            elif role != "mu":
                self._of(argument, here)

    def _covariance(self, value: Form, law: Law, here: Here) -> None:
        """Its diagonal is in the square of the units."""
        diagonal = {**here, law.partner or "": here[law.over[0]]} if law.over[0] in here else here
        self._same([value, combined([(Fraction(1, 2), self._of(law.arguments["cov"], diagonal))])], self._span)

    def _across(self, value: Expr, over: Iterable[str], where: Expr, here: Here, whole: Expr) -> Form:
        places = [each for each in self._parts.each(over, here) if self._parts.applies(value, where, each)]
        if isinstance(whole, ex.Along) and whole.transform.name == "inverse" and len(places) > 1:
            return self._new()
        return self._same([self._of(value, each) for each in places], whole.span or self._span)

    def _alike(self, terms: Sequence[Expr], here: Here, span: Span) -> Form:
        """Beside a plain 1, as in `a/b - 1`, the others are pure numbers."""
        form = self._same([self._of(term, here) for term in terms if term != ONE], span)
        if ONE in terms:
            self._as_pure(form, span)
        return form

    def _same(self, forms: list[Form], span: Span) -> Form:
        self.required += (Equation(forms[0], form, span) for form in forms[1:])
        return forms[0] if forms else self._new()

    def _as_pure(self, form: Form, span: Span) -> None:
        self.pure.append(Equation(form, {}, span))

    def _step(self, letter: str, whole: Expr) -> Form:
        """A sum over time is often an integral: `Gt yr-1` adds up to `Gt`."""
        if letter == DRAWS or is_over_models(self._model, letter):
            return {}
        return self._new() if _TIMES.intersection(self._model.indices[letter].dimension) else self._count(whole.span)

    def _labels(self, letter: str) -> Form:
        form = self._new()
        if self._model.indices[letter].dimension == ("year",):
            self.guesses.append([minus(form, {self.year: Fraction(1)})])
        return form

    def _count(self, span: Span | None = None) -> Form:
        form = self._presumably_one()
        self._as_pure(form, span or self._span)
        return form

    def _presumably_one(self, kind: int = OPEN) -> Form:
        self.guesses.append([form := self._new(kind)])
        return form

    def _power_of(self, base: Form) -> Form:
        self.guesses.append([base, result := self._new()])
        return result

    def _variable(self, ref: Ref, here: Here) -> Form:
        if (part := self._parts.of(ref, here)) is None:
            return self._new()
        if part not in self.symbols:
            variable, stated = self._model.variables[ref.variable], self._parts.as_stated(part)
            is_numbers = variable.origins or variable.values is not None
            self.symbols[part] = self.symbols[stated] if stated else self._symbol(NUMBER if is_numbers else OPEN)
        return {self.symbols[part]: Fraction(1)}

    def _is_of_models(self, name: str) -> bool:
        return any(is_over_models(self._model, letter) for letter in self._model.variables[name].letters)

    def _new(self, kind: int = OPEN) -> Form:
        return {self._symbol(kind): Fraction(1)}

    def _symbol(self, kind: int) -> Symbol:
        return Symbol(kind, next(self._serials))
