"""Sparse linear forms. The powers in a product of units are one, so finding units is solving linear equations."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import NamedTuple, TypeVar

Key = TypeVar("Key")
Number = TypeVar("Number", Fraction, float)

STATED, NUMBER, OPEN = range(3)
"""Units that the data state; those that a number in the spec is read in; and any others."""


class Symbol(NamedTuple):
    """The units of one thing. An equation is solved for its greatest symbol, so for stated units last."""

    kind: int
    serial: int


Form = dict[Symbol, Fraction]


def combined(terms: Iterable[tuple[Number | int, Mapping[Key, Number]]]) -> dict[Key, Number]:
    """The sum of multiples of forms, without what cancels."""
    total: dict = {}
    for times, form in terms:
        for key, value in form.items():
            term = value if times == 1 else times * value
            total[key] = total[key] + term if key in total else term
    return {key: value for key, value in total.items() if not abs(float(value)) < 1e-9}


def minus(left: Mapping[Key, Number], right: Mapping[Key, Number]) -> dict[Key, Number]:
    return combined([(1, left), (-1, right)])


def is_stated(form: Form) -> bool:
    return all(symbol.kind == STATED for symbol in form)


class System:
    """Equations `form = 0`, each solved for one symbol in terms of lesser ones."""

    def __init__(self) -> None:
        self.solved: dict[Symbol, Form] = {}

    def reduced(self, form: Form) -> Form:
        while (symbol := max(form.keys() & self.solved.keys(), default=None)) is not None:
            form = combined([(1, form), (-form[symbol], self.solved[symbol])])
        return form

    def add(self, form: Form) -> None:
        if form := self.reduced(form):
            self.solved[max(form)] = combined([(1 / form[max(form)], form)])
