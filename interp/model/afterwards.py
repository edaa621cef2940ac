"""A spec with statements about its `draws` is two models: one that is fitted, and one on the draws as data."""

from __future__ import annotations

import dataclasses

from interp.model.expressions import Expr, Ref
from interp.model.indices import DRAWS, Index, Indices
from interp.model.model import Model, Variable
from interp.syntax import tree


def before_draws(model: Model) -> Model:
    if not model.uses_draws:
        return model
    return model.without(model.after_draws, draw_keeps=(), analogs=())


def on_draws(model: Model) -> Model:
    """Whatever the fit gives is data, with `draws` as its first index if it was unknown."""
    needed = model.upstream(model.after_draws.union(*(keep.reads for keep in model.draw_keeps)))
    span, variables = model.variables[needed[0]].span, dict[str, Variable]()

    def indexed(expr: Expr) -> Expr:
        if isinstance(expr, Ref) and DRAWS in variables[expr.variable].letters:
            return dataclasses.replace(expr, at=(DRAWS, *expr.at))
        return expr

    for name in needed:
        variable = model.variables[name]
        if name in model.after_draws:
            variable = variable.rewritten(indexed)
            varies = any(DRAWS in expr.free for expr in variable.expressions().values())
        elif name in model.constants:
            varies = False
        else:
            variable = Variable(name, variable.letters, variable.span, origins=(tree.Origin(span, None, name),))
            varies = name in model.unknowns
        variables[name] = dataclasses.replace(variable, letters=(DRAWS,) * varies + variable.letters)
    keeps = tuple(dataclasses.replace(keep.rewritten(indexed), letters=(DRAWS,)) for keep in model.draw_keeps)
    indices = Indices({DRAWS: Index(DRAWS, ("draw",), (DRAWS,), (), None, span), **model.indices})
    return Model(model.title, indices, variables, (), keeps, (), ())
