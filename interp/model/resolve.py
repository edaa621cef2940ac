"""Syntax to resolved expressions: names, functions, and the rules for indices."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from interp.errors import Problems, fault, suggest
from interp.model import expressions as ex
from interp.model import names
from interp.model.distributions import FAMILIES
from interp.model.expressions import ONE, Expr
from interp.model.functions import ENSEMBLE, FUNCTIONS, REDUCTIONS, TRANSFORMS
from interp.model.laws import keywords_of, resolve_law
from interp.model.reductions import Reductions
from interp.model.scope import Scope
from interp.syntax import tree
from interp.wording import count

_OTHER_SPELLINGS = {
    "ln": "log",
    "std": "sd",
    "stdev": "sd",
    "avg": "mean",
    "average": "mean",
    "ifelse": "if",
    "where": "if",
    "fabs": "abs",
    "fmin": "minimum",
    "fmax": "maximum",
    "len": "count",
    "variance": "var",
    "percentile": "quantile",
    "inv": "inverse",
    "cor": "corr",
}
_WRITTEN_OUT = {
    "log10": "log(x)/log(10)",
    "log2": "log(x)/log(2)",
    "log1p": "log(1 + x)",
    "pow": "x^y",
    "square": "x^2",
    "tan": "sin(x)/cos(x)",
    "tanh": "1 - 2/(exp(2*x) + 1)",
    "logit": "log(x/(1 - x))",
    "inv_logit": "1/(1 + exp(-x))",
    "isnan": "not present(x)",
    "nanmean": "mean(x_m, m, where=present(x_m))",
}

AnyLeaf = TypeVar("AnyLeaf", bound=ex.Leaf)


class Resolver:
    def __init__(self, scope: Scope, problems: Problems) -> None:
        self.scope = scope
        self.indices = scope.indices
        self._problems = problems
        self.running: frozenset[str] = frozenset()
        self.reductions = Reductions(self)

    @contextmanager
    def running_over(self, letters: Iterable[str]) -> Iterator[None]:
        """Inside a statement or reduction over these indices. A group that nothing runs over follows its member."""
        outer = self.running
        self.running = outer.union(letters)
        try:
            yield
        finally:
            self.running = outer

    def over(self, letters: Collection[str], node: tree.Expression, left: str) -> Expr:
        """An expression that may vary over these indices and no others."""
        with self.running_over(letters):
            expr = self.expression(node)
        self.check_bound(expr, letters, left)
        return expr

    def law(self, letters: tuple[str, ...], node: tree.Expression, left: str) -> ex.Law:
        with self.running_over(letters):
            law = resolve_law(node, letters, self.indices, self.expression)
        for role, argument in law.arguments.items():
            self.check_bound(argument, (*letters, *(law.partner or "" if role == "cov" else "")), left)
        return law

    def check_bound(self, expr: Expr, letters: Collection[str], left: str) -> None:
        for letter in self.indices.ordered(expr.free - set(letters))[:1]:
            carrier = expr
            while carriers := [operand for operand in carrier.operands if letter in operand.free]:
                carrier = carriers[0]
            if isinstance(carrier, ex.Leaf):
                letter = next((group for group, member in carrier.through if member == letter), letter)
            fix = (
                f"add `{letter}` to the subscript on the left, reduce over it with `mean(..., {letter})`, "
                f"or pick one label with `[{letter}=...]`"
            )
            for part in expr.walk():
                if ex.applies(part, "minimum", "maximum") and part.operands[1] == ex.LabelValue((letter,)):
                    fix = "`minimum` and `maximum` compare two values; `min` and `max` reduce over an index"
            raise fault(
                f"the index `{letter}` is left over: it is on the right, but `{left}` does not have it",
                carrier.span,
                fix,
            )

    def expression(self, node: tree.Expression) -> Expr:
        """A part that is at fault is reported and stood in for, so that the other parts are checked too."""
        with self._problems.collecting():
            expr = dataclasses.replace(self._resolve(node), span=node.span)
            self.indices.check_nesting(self.indices.ordered(expr.free), node.span)
            return expr
        return ex.Faulty()

    def _resolve(self, node: tree.Expression) -> Expr:
        match node:
            case tree.Number():
                return ex.Constant(node.value)
            case tree.Text():
                raise fault("text can only be compared with an index", node.span, 'as in `m != "CESM2"`')
            case tree.Name():
                return self._name(node)
            case tree.Call():
                return self._call(node)
        if node.operator in ("==", "!=") and (test := self._label_test(*node.operands)):
            return test if node.operator == "==" else ex.apply("not", test)
        return ex.apply(node.operator, *[self.expression(operand) for operand in node.operands])

    def _name(self, name: tree.Name) -> Expr:
        if self.is_index(name):
            return self._following(ex.LabelValue(self.indices.with_parent(name.spelling)))
        if names.canonical(name.spelling) == "pi" and not name.picks:
            return ex.Constant(math.pi)
        ref = self._following(self.scope.reference(name))
        # Models differ in their members, so one member is found model by model, and may be absent.
        member = next((each for each in ref.at if isinstance(each, ex.Pick) and self.indices.parent(each.letter)), None)
        if not member:
            return ref
        letters = self.indices.with_parent(member.letter)
        if letters[0] not in ref.free:
            raise fault("pick the model and the member in two steps", name.span, "`a_m = y_mj[j=...]`, `a_m[m=...]`")
        runs = dataclasses.replace(ref, at=tuple(member.letter if each is member else each for each in ref.at))
        return ex.Reduce(REDUCTIONS["sum"], (member.letter,), operands=(runs, ex.LabelIs(letters, member), ONE))

    def _following(self, leaf: AnyLeaf) -> AnyLeaf:
        groups = self.indices.groups.items()
        return dataclasses.replace(leaf, through=tuple(x for x in groups if x[0] in leaf.free - self.running))

    def is_index(self, node: tree.Expression) -> bool:
        return isinstance(node, tree.Name) and not node.picks and node.spelling in self.indices

    def _label_test(self, *sides: tree.Expression) -> Expr | None:
        letters = [self.indices.named(side) for side in sides if self.is_index(side)]
        texts = [side for side in sides if isinstance(side, tree.Text)]
        if letters and texts:
            pick = ex.Pick(letters[0], texts[0].value, texts[0].span)
            return self._following(ex.LabelIs(self.indices.with_parent(letters[0]), pick))
        for side in sides if len(letters) == 1 else ():
            quoting = f'a label outside brackets takes quotes: `"{side.span.text}"`'
            self.scope.advice |= {name.spelling: quoting for name in tree.names_in(side)}
        if len(set(letters)) == 2:
            first, second = self.indices.ordered(letters)
            both = (*self.indices.with_parent(first), *self.indices.with_parent(second))
            return self._following(ex.SameLabel(both, (first, second)))
        return None

    def _call(self, call: tree.Call) -> Expr:
        name = call.function.spelling
        if name in REDUCTIONS:
            return self.reductions.reduction(REDUCTIONS[name], call)
        if name in TRANSFORMS:
            return self.reductions.along(TRANSFORMS[name], call)
        arity = {"present": 1, "pdf": 2} | {name: function.arity for name, function in FUNCTIONS.items()}
        if name in (*FAMILIES, "N", ENSEMBLE.name):
            raise fault(
                f"`{name}` is a distribution, not a value",
                call.span,
                f"give it a name with `~`, not `=`: `x ~ {name}(...)`",
            )
        if name not in arity:
            fix = suggest(_OTHER_SPELLINGS.get(name, name), [*arity, *REDUCTIONS, *TRANSFORMS], "there are")
            if self.scope.identity(call.function) in self.scope.declared:
                fix = f"to multiply, write `{name}*(...)`"
            elif name in _WRITTEN_OUT:
                fix = f"write `{_WRITTEN_OUT[name]}`"
            raise fault(f"there is no function `{name}`", call.function.span, fix)
        keywords_of(call, ())
        if len(call.arguments) != arity[name]:
            raise fault(f"`{name}` takes {count(arity[name], 'argument')}, not {len(call.arguments)}", call.span)
        if name == "pdf":
            law = resolve_law(call.arguments[1], None, self.indices, self.expression)
            return ex.Density(operands=(self.expression(call.arguments[0]), law))
        operands = tuple(self.expression(argument) for argument in call.arguments)
        if name != "present":
            return ex.apply(name, *operands)
        if isinstance(operands[0], ex.LabelValue) and operands[0].through:
            ((group, member),) = operands[0].through
            return ex.HasGroup((member,), group)
        return ex.Present(operands=operands)
