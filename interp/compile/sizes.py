"""The code of a statement, and the arrays that it needs on the way to its value, checked against the limits."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from interp import limits
from interp.errors import Span
from interp.limits import check_limit
from interp.model import expressions as ex
from interp.model.model import Model, Node, Variable
from interp.model.scalars import constant_value

if TYPE_CHECKING:
    from interp.data.bound import Bound

Demands = dict[tuple[frozenset[str], bool], Span]
"""The indices of each array, whether it is made a slice at a time, and where it is first needed."""

_SMALLER = "reduce over an index sooner, or use fewer labels"


def check_code(code: str, expr: ex.Expr) -> None:
    """Python itself refuses 200 nested brackets."""
    brackets = re.findall(r"[][()]", code) if len(code) > 2 * limits.DEEPEST_EXPANSION else []
    depth = max(itertools.accumulate(1 if x in "([" else -1 for x in brackets), default=0)
    if len(code) > limits.LONGEST_CODE or depth > limits.DEEPEST_EXPANSION:
        raise limits.too_intricate(expr.place)


def check_sizes(model: Model, bound: Bound, nodes: Iterable[Node]) -> None:
    def size(letters: Iterable[str]) -> int:
        return math.prod(bound.shape(model.indices.axes(letter for letter in letters if letter in bound.axes)))

    for node in nodes:
        demands, series = _needs(model, node)
        for (letters, is_sliced), span in demands.items():
            if is_sliced:
                check_limit("this reduction would have {} terms", size(letters), limits.MOST_TERMS, span, _SMALLER)
            else:
                check_limit("this would have {} values", size(letters), limits.MOST_VALUES, span, _SMALLER)
        for along in series:
            length, setting = size(along.over), constant_value(along.operands[1], model.constants) or 0
            if along.transform.name == "smooth":
                fix = "smooth annual means, or use `rolling`"
                check_limit("`smooth` would run over {} labels", length, limits.LONGEST_SMOOTHED, along.span, fix)
            elif setting <= length:
                terms = int(setting) * size(along.free)
                check_limit("this `rolling` would have {} terms", terms, limits.MOST_TERMS, along.span)
        if isinstance(node, Variable) and node.estimated_with and node.definition:
            problems = size(node.definition.free) or 1
            sought = sum(size(model.variables[name].letters) for name in node.estimated_with) // problems
            check_limit("this `estimate` would seek {} numbers together", sought, limits.MOST_ESTIMATED, node.span)
            check_limit("this `estimate` would need {} values", problems * sought**2, limits.LARGEST_ARRAY, node.span)


@functools.lru_cache(maxsize=4096)
def _needs(model: Model, node: Node) -> tuple[Demands, list[ex.Along]]:
    """Found once, since `--by` and `verify` check one model against many data sets."""
    demands: Demands = {}

    def visit(expr: ex.Expr, is_sliced: bool) -> None:
        is_sliced = is_sliced and not isinstance(expr, ex.Leaf | ex.Along)
        demands.setdefault((expr.free, is_sliced), expr.span or node.span)
        if isinstance(expr, ex.Reduce):
            # As the generator does with a sum over cells for each pair of models.
            is_sliced = is_sliced or (len(expr.free) > 1 and model.is_known(expr))
            demands.setdefault((expr.free | set(expr.over), is_sliced), expr.span or node.span)
        for operand in expr.operands:
            visit(operand, is_sliced)

    for expr in node.expressions().values():
        visit(expr, False)
    return demands, [part for part in node.parts() if isinstance(part, ex.Along) and part.transform.setting]
