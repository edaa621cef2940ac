"""Syntax to resolved expressions: functions, reductions, and the rules for indices."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from interp.errors import Problems, Span, fault, suggest
from interp.model import expressions as ex
from interp.model import names
from interp.model.distributions import FAMILIES
from interp.model.expressions import ONE, TRUE, ZERO, Expr
from interp.model.functions import ENSEMBLE, FUNCTIONS, REDUCTIONS, Reduction
from interp.model.laws import keywords_of, resolve_law
from interp.model.model import Variable
from interp.model.scope import Scope
from interp.syntax import tree
from interp.wording import count, quoted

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
        self._running: frozenset[str] = frozenset()
        self.memberships: dict[str, Variable] = {}
        """By group: which labels each has, for the reductions that stay within one."""

    @contextmanager
    def running_over(self, letters: Iterable[str]) -> Iterator[None]:
        """Inside a statement or reduction over these indices. A group that nothing runs over follows its member."""
        outer = self._running
        self._running = outer.union(letters)
        try:
            yield
        finally:
            self._running = outer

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

    def ensemble(self, call: tree.Call, pick: Expr) -> ex.Reduce:
        keywords = keywords_of(call, ("over", "weights", "where"))
        if len(call.arguments) != 1 or "over" not in keywords:
            raise fault("`Ensemble` takes one value and an index", call.span, "write `Ensemble(X_m, over=m)`")
        over = (self.indices.named(keywords["over"]),)
        with self.running_over(over):
            value = self.expression(call.arguments[0])
        return self._reduce(ENSEMBLE, value, over, keywords, call.span, pick)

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
        if self._is_index(name):
            return self._following(ex.LabelValue(self._with_parent(name.spelling)))
        if names.canonical(name.spelling) == "pi" and not name.picks:
            return ex.Constant(math.pi)
        ref = self._following(self.scope.reference(name))
        # Models differ in their members, so one member is found model by model, and may be absent.
        member = next((each for each in ref.at if isinstance(each, ex.Pick) and self.indices.parent(each.letter)), None)
        if not member:
            return ref
        letters = self._with_parent(member.letter)
        if letters[0] not in ref.free:
            raise fault("pick the model and the member in two steps", name.span, "`a_m = y_mj[j=...]`, `a_m[m=...]`")
        runs = dataclasses.replace(ref, at=tuple(member.letter if each is member else each for each in ref.at))
        return ex.Reduce(REDUCTIONS["sum"], (member.letter,), operands=(runs, ex.LabelIs(letters, member), ONE))

    def _following(self, leaf: AnyLeaf) -> AnyLeaf:
        groups = self.indices.groups.items()
        return dataclasses.replace(leaf, through=tuple(x for x in groups if x[0] in leaf.free - self._running))

    def _is_index(self, node: tree.Expression) -> bool:
        return isinstance(node, tree.Name) and not node.picks and node.spelling in self.indices

    def _with_parent(self, letter: str) -> tuple[str, ...]:
        parent = self.indices.parent(letter)
        return (parent, letter) if parent else (letter,)

    def _label_test(self, *sides: tree.Expression) -> Expr | None:
        letters = [self.indices.named(side) for side in sides if self._is_index(side)]
        texts = [side for side in sides if isinstance(side, tree.Text)]
        if letters and texts:
            pick = ex.Pick(letters[0], texts[0].value, texts[0].span)
            return self._following(ex.LabelIs(self._with_parent(letters[0]), pick))
        for side in sides if len(letters) == 1 else ():
            quoting = f'a label outside brackets takes quotes: `"{side.span.text}"`'
            self.scope.advice |= {name.spelling: quoting for name in tree.names_in(side)}
        if len(set(letters)) == 2:
            first, second = self.indices.ordered(letters)
            both = (*self._with_parent(first), *self._with_parent(second))
            return self._following(ex.SameLabel(both, (first, second)))
        return None

    def _call(self, call: tree.Call) -> Expr:
        name = call.function.spelling
        if name in REDUCTIONS:
            return self._reduction(REDUCTIONS[name], call)
        arity = {"present": 1, "pdf": 2} | {name: function.arity for name, function in FUNCTIONS.items()}
        if name in (*FAMILIES, "N", ENSEMBLE.name):
            raise fault(
                f"`{name}` is a distribution, not a value",
                call.span,
                f"give it a name with `~`, not `=`: `x ~ {name}(...)`",
            )
        if name not in arity:
            fix = suggest(_OTHER_SPELLINGS.get(name, name), [*arity, *REDUCTIONS], "there are")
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

    def _reduction(self, reduction: Reduction, call: tree.Call) -> Expr:
        name = reduction.name
        if any(word.spelling in ("axis", "dim", "over") for word, _ in call.keywords):
            raise fault(f"`{name}` takes its indices without a keyword", call.span, f"as in `{name}(x_m, m)`")
        if name == "quantile" and "q" not in (word.spelling for word, _ in call.keywords):
            raise fault("`quantile` needs its level as `q=`", call.span, "as in `quantile(x_m, m, q=0.9)`")
        keywords = keywords_of(call, ("where", *["weights"] * reduction.weighted, *["q"] * (name == "quantile")))
        counts_labels = name == "count" and all(map(self._is_index, call.arguments))
        written = call.arguments if counts_labels else call.arguments[1:]
        if name in ("min", "max") and len(written) == 1 and not self._is_index(written[0]):
            raise fault(f"`{name}` reduces over an index", call.span, f"for two values, write `{name}imum(a, b)`")
        if not written:
            raise fault(f"`{name}` must name the index that it runs over", call.span, f"as in `{name}(x_m, m)`")
        over = tuple(dict.fromkeys(self.indices.named(index) for index in written))
        self.indices.check_groups(over, call.span)

        further: list[Expr] = []
        if counts_labels:
            value: Expr = ex.Ones(self._with_parent(over[0]))
            for letter in over[1:]:
                value = ex.apply("*", value, ex.Ones(self._with_parent(letter)))
        else:
            with self.running_over(over):
                value = self.expression(call.arguments[0])
        if name == "count" and not counts_labels:
            value = ex.Present(operands=(value,), span=call.span)
        elif name in ("all", "any") and not ex.is_condition(value):
            value = ex.apply("!=", value, ZERO)
        elif name == "trend":
            if len(over) > 1:
                raise fault("a trend runs over one index", call.span)
            further = [ex.LabelValue(self._with_parent(over[0]), span=written[0].span)]
        elif name == "median":
            further = [ex.Constant(0.5)]
        elif name == "quantile":
            further = [self.expression(keywords["q"])]
        return self._reduce(reduction, value, over, keywords, call.span, *further)

    def _reduce(
        self,
        reduction: Reduction,
        value: Expr,
        over: tuple[str, ...],
        keywords: dict[str, tree.Expression],
        span: Span,
        *further: Expr,
    ) -> ex.Reduce:
        with self.running_over(over):
            where = self.expression(keywords["where"]) if "where" in keywords else TRUE
            weights = self.expression(keywords["weights"]) if "weights" in keywords else ONE
        varying = value.free | where.free | weights.free
        at_fault = any(isinstance(part, ex.Faulty) for part in value.walk())
        if (idle := [letter for letter in over if letter not in varying]) and not at_fault:
            raise fault(
                f"nothing in this `{reduction.name}` varies over {quoted(idle)}",
                span,
                f"it varies over {quoted(self.indices.ordered(varying))}"
                if varying
                else "to count labels, use `count`",
            )
        self.indices.check_nesting(self.indices.ordered(varying), span)
        for group, member in self.indices.groups.items():
            if member in over and group in self._running:
                inside = self._membership(group, member)
                where = inside if where == TRUE else ex.apply("and", inside, where, span=where.span)
        return ex.Reduce(reduction, over, operands=(value, where, weights, *further), span=span)

    def _membership(self, group: str, member: str) -> ex.Ref:
        """It is a variable, so that whatever traces what a value depends on finds the other models behind it."""
        index, letters = self.indices[group], (group, member)
        about = f"1 where the {self.indices[member].noun} is in the {index.noun}"
        variable = Variable(
            f"{member} in {group}", letters, index.span, about, definition=ex.InGroup(letters), is_hidden=True
        )
        return self.memberships.setdefault(group, variable).whole
