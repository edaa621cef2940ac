"""Emergent constraints: one relation that a spec states twice, for the models and for the real world."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

from interp.model.expressions import Apply, Expr, Law, Ref, applies
from interp.model.model import Model
from interp.render.figures.structure.centres import is_per_model, location, other_dimensions, without_noise

Pair = tuple[str, str]
"""The name of a variable of the models, and of the one that takes its place in the real world."""


@dataclass(frozen=True)
class Regression:
    predictor: Pair
    response: Pair
    line: Expr
    """The response as a function of the real world's predictor."""
    scatter: Law
    """The distribution of the models about the line."""


def regressions(model: Model) -> Iterator[Regression]:
    stated = [*((x.value.variable, x.law) for x in model.likelihoods), *model.latents.items()]
    means = [(name, law, mean) for name, law in stated if (mean := location(law))]
    of_models = [each for each in means if is_per_model(model, model.variables[each[0]].letters)]
    real = [(name, mean) for name, _, mean in means]
    # In `mu = a*T + c; E = mu + e` both lie on the line, and the target is the one to show.
    defined = dict.fromkeys([*(target.value.variable for target in model.targets), *model.variables])
    real += [(name, x) for name in defined if (x := model.variables[name].definition) and name in model.unknowns]
    real = [(name, mean) for name, mean in real if not is_per_model(model, model.variables[name].letters)]
    done = set()
    for (response, law, mean), (real_response, real_mean) in itertools.product(of_models, real):
        is_defined = model.variables[real_response].definition is not None
        bare = without_noise(model, real_mean, model.upstream(mean.reads)) if is_defined else real_mean
        line, pairs = _matched(model, mean, real_mean) or _matched(model, mean, bare) or (mean, set())
        shapes = {other_dimensions(model, model.variables[name].letters) for name in (response, real_response)}
        if len(pairs) == len(shapes) == 1 and isinstance(line, Apply) and response not in done:
            done.add(response)
            yield Regression(pairs.pop(), (response, real_response), line, law)


def _matched(model: Model, own: Expr, real: Expr) -> tuple[Expr, set[Pair]] | None:
    """The real world's expression with any definitions written out, and the variables in which the two differ."""
    if not is_per_model(model, own.free):
        return (real, set()) if own == real else None
    is_target = isinstance(real, Ref) and any(real.variable == target.value.variable for target in model.targets)
    left, right = _written_out(model, own), real if is_target else _written_out(model, real)
    if isinstance(left, Apply) and isinstance(right, Apply) and left.function == right.function:
        for operands in (right.operands, right.operands[::-1])[: 1 + applies(left, "+", "*")]:
            parts = [part for pair in zip(left.operands, operands, strict=True) if (part := _matched(model, *pair))]
            if len(parts) == len(operands):
                line = Apply(right.function, operands=tuple(part for part, _ in parts))
                return line, set().union(*(pairs for _, pairs in parts))
    if isinstance(own, Ref) and isinstance(real, Ref):
        shapes = {other_dimensions(model, model.variables[each.variable].letters) for each in (own, real)}
        return (real, {(own.variable, real.variable)}) if len(shapes) == 1 else None
    return None


def _written_out(model: Model, expr: Expr) -> Expr:
    if isinstance(expr, Ref) and expr.variable in model.unknowns and expr == model.variables[expr.variable].whole:
        return model.variables[expr.variable].definition or expr
    return expr
