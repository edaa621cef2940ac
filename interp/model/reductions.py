"""Calls that run over indices, resolved: reductions, `Ensemble`, and functions along an index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from interp.errors import Span, fault
from interp.model import expressions as ex
from interp.model.expressions import ONE, TRUE, ZERO, Expr
from interp.model.functions import ENSEMBLE, Reduction, Transform
from interp.model.indices import DRAWS
from interp.model.laws import keywords_of
from interp.model.model import Variable
from interp.syntax import tree
from interp.wording import quoted

if TYPE_CHECKING:
    from interp.model.resolve import Resolver


class Reductions:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver, self.indices = resolver, resolver.indices
        self.memberships: dict[str, Variable] = {}
        """By group: which labels each has, for the reductions that stay within one."""

    def along(self, transform: Transform, call: tree.Call) -> ex.Along:
        setting = [*call.arguments[1 + transform.indices :], *keywords_of(call, transform.setting.split()).values()]
        if len(call.arguments) <= transform.indices or len(setting) != bool(transform.setting):
            raise fault(f"`{transform.name}` has other arguments", call.span, f"write `{transform.usage}`")
        over = tuple(self.indices.named(each) for each in call.arguments[1 : 1 + transform.indices])
        value = self._resolver.expression(call.arguments[0])
        self._check_varies(transform.name, value, value.free, over, call.span)
        self._check_plain(transform.name, over, value.free, call.span)
        return ex.Along(transform, over, operands=(value, *map(self._resolver.expression, setting)))

    def ensemble(self, call: tree.Call, pick: Expr) -> ex.Reduce:
        keywords = keywords_of(call, ("over", "weights", "where"))
        if len(call.arguments) != 1 or "over" not in keywords:
            raise fault("`Ensemble` takes one value and an index", call.span, "write `Ensemble(X_m, over=m)`")
        over = (self.indices.named(keywords["over"]),)
        with self._resolver.running_over(over):
            value = self._resolver.expression(call.arguments[0])
        return self._reduce(ENSEMBLE, value, over, keywords, call.span, pick)

    def reduction(self, reduction: Reduction, call: tree.Call) -> Expr:
        name = reduction.name
        if any(word.spelling in ("axis", "dim", "over") for word, _ in call.keywords):
            raise fault(f"`{name}` takes its indices without a keyword", call.span, f"as in `{name}(x_m, m)`")
        if name == "quantile" and "q" not in (word.spelling for word, _ in call.keywords):
            raise fault("`quantile` needs its level as `q=`", call.span, "as in `quantile(x_m, m, q=0.9)`")
        allowed = ["where"] * (name != "logdet") + ["weights"] * reduction.weighted + ["q"] * (name == "quantile")
        keywords = keywords_of(call, allowed)
        counts_labels = name == "count" and all(map(self._resolver.is_index, call.arguments))
        written = call.arguments if counts_labels else call.arguments[1 + reduction.paired :]
        if name in ("min", "max") and len(written) == 1 and written[0].span.text not in (*self.indices, DRAWS):
            raise fault(f"`{name}` reduces over an index", call.span, f"for two values, write `{name}imum(a, b)`")
        if not written:
            form = f"{name}(x_m, {'y_m, ' * reduction.paired}m)"
            raise fault(f"`{name}` must name the index that it runs over", call.span, f"as in `{form}`")
        of_draws = [DRAWS] * (not reduction.indices)
        over = tuple(dict.fromkeys(x.span.text if x.span.text in of_draws else self.indices.named(x) for x in written))
        if reduction.indices not in (0, len(over)):
            words = "a trend" if name == "trend" else f"`{name}`"
            raise fault(f"{words} runs over {'one index' if reduction.indices == 1 else 'two indices'}", call.span)
        self.indices.check_groups(over, call.span)

        further: list[Expr] = []
        if counts_labels:
            value: Expr = ex.Ones(self.indices.with_parent(over[0]))
            for letter in over[1:]:
                value = ex.apply("*", value, ex.Ones(self.indices.with_parent(letter)))
        else:
            with self._resolver.running_over(over):
                value, *further = map(self._resolver.expression, call.arguments[: 1 + reduction.paired])
        if name in ("all", "any", "first") and not ex.is_condition(value):
            value = ex.apply("!=", value, ZERO)
        if name == "count" and not counts_labels:
            value = ex.Present(operands=(value,), span=call.span)
        elif name == "logdet":
            self._check_plain(name, over, value.free, call.span)
        elif reduction.by_labels:
            further = [ex.LabelValue(self.indices.with_parent(over[0]), span=written[0].span)]
        elif name == "median":
            further = [ex.Constant(0.5)]
        elif name == "quantile":
            further = [self._resolver.expression(keywords["q"])]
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
        with self._resolver.running_over(over):
            where = self._resolver.expression(keywords["where"]) if "where" in keywords else TRUE
            weights = self._resolver.expression(keywords["weights"]) if "weights" in keywords else ONE
        if reduction.helper == "quantile" and "weights" in keywords and weights == ONE:
            # A quantile with equal weights is not the unweighted one.
            weights = ex.apply("*", ONE, ONE)
        varying = value.free | where.free | weights.free | (further[0].free if reduction.paired else set())
        self._check_varies(reduction.name, value, varying, over, span)
        self.indices.check_nesting(self.indices.ordered(varying), span)
        for group, member in self.indices.groups.items():
            if member in over and group in self._resolver.running:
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

    def _check_varies(self, name: str, value: Expr, varying: frozenset[str], over: tuple[str, ...], span: Span) -> None:
        at_fault = any(isinstance(part, ex.Faulty) for part in value.walk())
        if (idle := [letter for letter in over if letter not in (*varying, DRAWS)]) and not at_fault:
            fix = (
                f"it varies over {quoted(self.indices.ordered(varying))}" if varying else "to count labels, use `count`"
            )
            raise fault(f"nothing in this `{name}` varies over {quoted(idle)}", span, fix)

    def _check_plain(self, name: str, over: tuple[str, ...], varying: frozenset[str], span: Span) -> None:
        """A series or a matrix has axes of its own."""
        if any(self.indices.parent(x) or x in map(self.indices.parent, varying) for x in over):
            raise fault(f"`{name}` cannot run over a nested index or its parent", span)
        if len(over) == 2 and (len(set(over)) < 2 or self.indices[over[0]].extent != self.indices[over[1]].extent):
            fix = "declare a pair: `index k, l = ...`"
            raise fault(f"`{name}` takes a square matrix, over two indices with the same labels", span, fix)
