"""How an expression depends on the latents: linearly or not, and label by label or not."""

from __future__ import annotations

import itertools
from collections.abc import Iterable
from dataclasses import dataclass, field

from interp.model import expressions as ex
from interp.model.model import Model

Alignment = frozenset[tuple[str, str]]
"""Pairs of a latent's own index and the index that it has become: the value at one label needs only that label,
or only its group."""


@dataclass(frozen=True)
class Dependence:
    latents: dict[str, Alignment] = field(default_factory=dict)
    nonlinear: frozenset[str] = frozenset()
    products: frozenset[tuple[str, str]] = frozenset()
    """Pairs that are each linear only while the other is held fixed."""

    def unlinear(self) -> Dependence:
        return Dependence(self.latents, frozenset(self.latents))

    def reindexed(self, letters: dict[str, str | None]) -> Dependence:
        """Indices renamed or, where the new name is None, mixed together."""
        latents = {
            name: frozenset((own, new) for own, now in alignment if (new := letters.get(now, now)))
            for name, alignment in self.latents.items()
        }
        return Dependence(latents, self.nonlinear, self.products)


def added(parts: Iterable[Dependence]) -> Dependence:
    latents: dict[str, Alignment] = {}
    nonlinear, products = frozenset[str](), frozenset[tuple[str, str]]()
    for part in parts:
        latents |= {name: alignment & latents.get(name, alignment) for name, alignment in part.latents.items()}
        nonlinear, products = nonlinear | part.nonlinear, products | part.products
    return Dependence(latents, nonlinear, products)


class Linearity:
    """`through` names the latents whose own means are looked through, as definitions always are."""

    def __init__(self, model: Model, through: Iterable[str] = ()) -> None:
        self._variables, self._of = model.variables, dict[str, Dependence]()
        through = set(through)
        for name, variable in model.variables.items():
            if variable.law:
                own = Dependence({name: frozenset((letter, letter) for letter in variable.letters)})
                mixed = own.reindexed(dict.fromkeys(variable.law.over))
                self._of[name] = added([mixed, self.of(variable.law.arguments["mean"])]) if name in through else own
            elif variable.definition and name in model.unknowns:
                self._of[name] = self.of(variable.definition)

    def of(self, expr: ex.Expr) -> Dependence:
        if isinstance(expr, ex.Ref):
            read = zip(self._variables[expr.variable].letters, expr.at, strict=True)
            letters = {own: at if isinstance(at, str) else None for own, at in read}
            return self._of.get(expr.variable, Dependence()).reindexed(letters).reindexed(dict(expr.through))
        parts = [self.of(operand) for operand in expr.operands]
        if ex.applies(expr, "+", "-", "negate"):
            return added(parts)
        if ex.applies(expr, "*"):
            pairs = itertools.product(parts[0].latents, parts[1].latents)
            return added([*parts, Dependence(products=frozenset(pairs))])
        if ex.applies(expr, "/"):
            return added([parts[0], parts[1].unlinear()])
        if ex.applies(expr, "if"):
            return added([parts[0].unlinear(), *parts[1:]])
        if isinstance(expr, ex.Reduce):
            value = parts[0] if expr.reduction.linear else parts[0].unlinear()
            return added([value, *(part.unlinear() for part in parts[1:])]).reindexed(dict.fromkeys(expr.over))
        if isinstance(expr, ex.Along):
            return parts[0].reindexed(dict.fromkeys(expr.over))
        return added(parts).unlinear()
