"""Rewrites that make explicit what the language leaves implicit."""

import dataclasses
import functools
import itertools

from interp.errors import Problems
from interp.limits import DEEPEST_EXPANSION, too_intricate
from interp.model.expressions import TRUE, ZERO, Expr, Present, Reduce, Ref, applies, apply
from interp.model.functions import REDUCTIONS
from interp.model.model import Model
from interp.model.scalars import constant_value, is_zero

Need = tuple[str, ...]
"""A member must be in at least one of these data: those of either branch of an `if`."""


def pin_zero_spreads(model: Model) -> Model:
    """An unknown whose spread is 0, such as `b_shared` when `rho = 0`, is a definition: its location."""
    variables, constants, zeros = dict(model.variables), dict(model.constants), set[str]()
    for name, variable in model.variables.items():
        law = variable.law
        if law and law.spread and law.is_plain and is_zero(law.spread.written, constants, zeros):
            if law.family.location:
                variable = dataclasses.replace(variable, law=None, definition=law.arguments[law.family.location])
            elif len(law.roles) == 1:
                variable = dataclasses.replace(variable, law=None, definition=ZERO)
            variables[name] = variable
        if variable.definition and not variable.start:
            if is_zero(variable.definition, constants, zeros):
                zeros.add(name)
            if not variable.letters and (value := constant_value(variable.definition, constants)) is not None:
                constants[name] = value
    problems = Problems()
    for evidence in model.evidence:
        spread = evidence.law.spread
        if spread and is_zero(spread.written, constants, zeros):
            problems.add(
                f"the {spread.read_as} of `{evidence.name}` is 0, so only an exact match would be possible",
                spread.written.span,
                "give it a small positive value, or leave this noise out and let another term be the random one",
            )
    problems.raise_any()
    return dataclasses.replace(model, variables=variables)


def skip_lacking_members(model: Model) -> Model:
    """A reduction over members leaves out those that a variable lacks altogether."""
    per_run: dict[str, list[Need]] = {}

    def data_behind(expr: Expr, member: str, is_test: bool = False) -> list[Need]:
        if member not in expr.free or (is_test and isinstance(expr, Present)):
            return []
        if isinstance(expr, Ref):
            return per_run.get(expr.variable, [])
        if applies(expr, "if"):
            test, then, otherwise = expr.operands
            pairs = itertools.product(data_behind(then, member), data_behind(otherwise, member))
            either = {frozenset(a + b): tuple(dict.fromkeys(a + b)) for a, b in pairs}
            if len(either) > DEEPEST_EXPANSION:
                raise too_intricate(expr.span)
            return [*data_behind(test, member, is_test=True), *either.values()]
        return list(dict.fromkeys(need for each in expr.operands for need in data_behind(each, member, is_test)))

    def has_run(name: str, member: str) -> Expr:
        own = model.variables[name].letters
        runs = {model.indices[letter].dimension: letter for letter in (model.indices.parent(member) or "", member)}
        at = tuple(runs.pop(model.indices[letter].dimension, letter) for letter in own)
        present = Present(operands=(Ref(name, at),))
        others = tuple(letter for letter in at if letter not in (member, model.indices.parent(member)))
        return Reduce(REDUCTIONS["any"], others, operands=(present, TRUE, TRUE)) if others else present

    def skipping(expr: Expr) -> Expr:
        if not isinstance(expr, Reduce):
            return expr
        value, where, *rest = expr.operands
        for member in filter(model.indices.parent, expr.over):
            for need in dict.fromkeys(data_behind(value, member) or data_behind(where, member)):
                is_met = functools.reduce(lambda a, b: apply("or", a, b), (has_run(name, member) for name in need))
                where = is_met if where == TRUE else apply("and", is_met, where)
        return dataclasses.replace(expr, operands=(value, where, *rest))

    for name, variable in model.variables.items():
        for member in filter(model.indices.parent, variable.letters):
            definition = variable.definition
            per_run[name] = [(name,)] if variable.origins else data_behind(definition, member) if definition else []
            per_run[name] = list(dict.fromkeys(per_run[name]))
    return model.rewritten(skipping)
