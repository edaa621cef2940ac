"""Expressions once every name is looked up. Each knows its free indices and the variables that it reads."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from interp.errors import Span
from interp.limits import DEEPEST_EXPANSION, LARGEST_EXPANSION, too_intricate
from interp.model.distributions import Family
from interp.model.functions import FUNCTIONS, OPERATORS, Function, Reduction, Transform


@dataclass(frozen=True, kw_only=True)
class Expr:
    operands: tuple[Expr, ...] = ()
    span: Span | None = field(default=None, compare=False, repr=False)
    depth: int = field(init=False, compare=False, repr=False)
    size: int = field(init=False, compare=False, repr=False)
    """The number of its parts, each as often as it is used."""

    def __post_init__(self) -> None:
        """Every rewrite comes through here, so none can outgrow Python's stack or double without end."""
        depth, size = 1, 1
        for operand in self.operands:
            depth, size = max(depth, operand.depth + 1), size + operand.size
        vars(self).update(depth=depth, size=size)
        if depth > DEEPEST_EXPANSION or size > LARGEST_EXPANSION:
            raise too_intricate(self.place)

    @property
    def place(self) -> Span | None:
        """Its span or, if interp made it, that of a part that was written."""
        return next((part.span for part in self.walk() if part.span), None)

    @cached_property
    def free(self) -> frozenset[str]:
        """The indices over which the value varies."""
        return self._free(frozenset().union(*(operand.free for operand in self.operands)))

    @cached_property
    def reads(self) -> frozenset[str]:
        own = {self.variable} if isinstance(self, Ref) else set()
        return frozenset(own).union(*(operand.reads for operand in self.operands))

    @property
    def mentions(self) -> set[str]:
        """Every index in the expression, bound or not."""
        groups = {group for part in self.walk() if isinstance(part, Leaf) for group, _ in part.through}
        return {letter for part in self.walk() for letter in part.free} | groups

    def _free(self, of_operands: frozenset[str]) -> frozenset[str]:
        return of_operands

    def walk(self) -> Iterator[Expr]:
        waiting = [self]
        while waiting:
            yield (expr := waiting.pop())
            waiting += reversed(expr.operands)

    def rewritten(self, change: Callable[[Expr], Expr]) -> Expr:
        """A copy with `change` applied to every part, from the leaves up."""
        return change(dataclasses.replace(self, operands=tuple([each.rewritten(change) for each in self.operands])))


@dataclass(frozen=True)
class Constant(Expr):
    value: float


@dataclass(frozen=True)
class Deferred(Expr):
    """A number that takes SciPy to find, so it is found only when code is generated."""

    compute: Callable[[], float]


@dataclass(frozen=True)
class Faulty(Expr):
    """Stands in for a part that has been reported, so that checking can go on."""


@dataclass(frozen=True)
class Pick:
    """One label of an index: the `t=2000` of `T_mt[t=2000]`."""

    letter: str
    label: str
    span: Span | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, kw_only=True)
class Leaf(Expr):
    """A value that has indices of its own."""

    through: tuple[tuple[str, str], ...] = ()
    """`("f", "m")` where `f` stands for the family of `m`, so that the value varies over `m`."""

    def _followed(self, letters: Iterable[str]) -> frozenset[str]:
        members = dict(self.through)
        return frozenset(members.get(letter, letter) for letter in letters)


@dataclass(frozen=True)
class Ref(Leaf):
    """A variable, read at one index or label for each letter of its own subscript."""

    variable: str
    at: tuple[str | Pick, ...] = ()

    def _free(self, of_operands: frozenset[str]) -> frozenset[str]:
        return self._followed(each for each in self.at if isinstance(each, str))


@dataclass(frozen=True)
class OverIndices(Leaf):
    """A value that comes from the labels alone."""

    letters: tuple[str, ...]

    def _free(self, of_operands: frozenset[str]) -> frozenset[str]:
        return self._followed(self.letters)


@dataclass(frozen=True)
class Ones(OverIndices):
    """1 at every label of the last index."""


@dataclass(frozen=True)
class LabelValue(OverIndices):
    """The numeric labels of the last index."""


@dataclass(frozen=True)
class LabelIs(OverIndices):
    """`m == "CESM2"`."""

    pick: Pick


@dataclass(frozen=True)
class SameLabel(OverIndices):
    """`m == n`."""

    pair: tuple[str, str]


@dataclass(frozen=True)
class InGroup(OverIndices):
    """Whether the last index's label is in the first one's group."""


@dataclass(frozen=True)
class HasGroup(OverIndices):
    """`present(f)`: whether the label is in any group."""

    group: str


@dataclass(frozen=True)
class Apply(Expr):
    function: Function


@dataclass(frozen=True)
class Present(Expr):
    """`present(x)`."""


@dataclass(frozen=True)
class IsNaN(Expr):
    """Used by the analysis of absent values; a spec cannot write it."""


@dataclass(frozen=True)
class Density(Expr):
    """`pdf(x, Dist(...))`: the operands are the value and the law."""


@dataclass(frozen=True)
class Reduce(Expr):
    """The operands are the value, `where`, `weights`, and any further argument, such as a quantile's `q`."""

    reduction: Reduction
    over: tuple[str, ...]

    def _free(self, of_operands: frozenset[str]) -> frozenset[str]:
        return of_operands - set(self.over)


@dataclass(frozen=True)
class Along(Expr):
    """`rolling(x_t, t, 20)`: each entry reads others along the indices. The operands are the value and any setting."""

    transform: Transform
    over: tuple[str, ...]


@dataclass(frozen=True)
class Spread:
    """How a spread was written, and what it was read as."""

    written: Expr
    read_as: str
    stated: bool
    """Whether a keyword said so outright."""


@dataclass(frozen=True)
class Law(Expr):
    """A distribution with its arguments. `roles` names the operands: parameters, `lower`, `upper` and `offset`."""

    family: Family
    roles: tuple[str, ...]
    over: tuple[str, ...] = ()
    partner: str | None = None
    """The `l` of `cov=S_kl, over=k`."""
    mirrored: bool = False
    """The value is `offset` minus a draw, not plus."""
    spread: Spread | None = field(default=None, compare=False)

    def _free(self, of_operands: frozenset[str]) -> frozenset[str]:
        return of_operands - {self.partner}

    @cached_property
    def arguments(self) -> dict[str, Expr]:
        return dict(zip(self.roles, self.operands, strict=True))

    @property
    def is_plain(self) -> bool:
        """Neither truncated nor moved by an offset."""
        return len(self.roles) == len(self.family.parameters)

    @property
    def is_gaussian(self) -> bool:
        return self.family.gaussian and self.is_plain

    @property
    def is_bounded(self) -> bool:
        return self.family.support[0] > -float("inf") or "lower" in self.roles or "upper" in self.roles

    def with_arguments(self, **changed: Expr) -> Law:
        arguments = self.arguments | changed
        return dataclasses.replace(self, roles=tuple(arguments), operands=tuple(arguments.values()))


ZERO = FALSE = Constant(0.0)
ONE = TRUE = Constant(1.0)


def apply(name: str, *operands: Expr, span: Span | None = None) -> Apply:
    return Apply(OPERATORS.get(name) or FUNCTIONS[name], operands=operands, span=span)


def applies(expr: Expr, *names: str) -> bool:
    return isinstance(expr, Apply) and expr.function.name in names


def is_condition(expr: Expr) -> bool:
    if isinstance(expr, Apply):
        return expr.function.is_condition
    return isinstance(expr, Present | IsNaN | LabelIs | SameLabel | InGroup | HasGroup)


def signed_terms(expr: Expr, sign: int = 1) -> list[tuple[int, Expr]]:
    """The terms of a sum, each with +1 or -1."""
    if applies(expr, "negate"):
        return signed_terms(expr.operands[0], -sign)
    if applies(expr, "+", "-"):
        left, right = expr.operands
        return signed_terms(left, sign) + signed_terms(right, sign if applies(expr, "+") else -sign)
    return [(sign, expr)]


def summed(terms: list[tuple[int, Expr]]) -> Expr:
    total: Expr = ZERO
    for sign, term in terms:
        if term != ZERO and total == ZERO:
            total = term if sign > 0 else apply("negate", term)
        elif term != ZERO:
            total = apply("+" if sign > 0 else "-", total, term)
    return total
