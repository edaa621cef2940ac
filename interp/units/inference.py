"""The equations solved: each variable's units in terms of the data's, and what the data's must have in common."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from interp.errors import Span
from interp.model.model import Node
from interp.units.equations import Equation, Equations
from interp.units.factors import ratio
from interp.units.levels import has_273
from interp.units.linear import NUMBER, STATED, Form, Symbol, System, is_stated, minus
from interp.units.parts import Parts
from interp.units.record import At, Part
from interp.units.spelling import CELSIUS, KELVIN, in_kelvins, product, spelt, temperature_scale


@dataclass(frozen=True)
class Tie:
    """A product of powers of the data's units that must come to 1."""

    form: Form
    span: Span
    sides: tuple[Form, Form] | None = None
    """What is added or compared. Without them, the product may also be a quantity with dimensions."""


class Inference:
    def __init__(self, parts: Parts) -> None:
        self.parts, self.equations, self._system = parts, Equations(parts), System()
        self.texts = {symbol: parts.stated[part] for symbol, part in self.equations.stated.items()}
        self.texts[self.equations.year] = "yr"
        self.ties: list[Tie] = []
        self.numbers: list[Equation] = []
        """The equations that give units to a number of the spec, or to data without any."""
        for equation in self.equations.required:
            self._require(equation)
        self.pure = [self._reduced(each) for each in self.equations.pure]
        self.targets = [self._reduced(each) for each in self.equations.targets]
        self.ties += (
            Tie(x.left, x.span) for x in self.pure if x.left and is_stated(x.left) and not sum(x.left.values())
        )

    def factors(self, form: Form) -> list[tuple[Fraction, str]]:
        return [(power, self.texts[symbol]) for symbol, power in sorted(form.items())]

    def variables(self, unsure: Collection[Part] = ()) -> dict[str, dict[At, str]]:
        """The units of every variable. Those that rest on `unsure` data are left out."""
        doubted = {symbol for symbol, part in self.equations.stated.items() if part in unsure}
        found: dict[str, dict[At, str]] = {}
        for part, symbol in self.equations.symbols.items():
            form = self._guessed.reduced({symbol: Fraction(1)})
            is_known = symbol.kind == STATED or (is_stated(form) and doubted.isdisjoint(form))
            is_known = is_known and symbol not in self._shared_spreads
            found.setdefault(part[0], {})[part[1]] = spelt(self.factors(form)) if is_known else ""
        return found

    def in_conflict(self) -> set[Part]:
        """The data that meet others in different units."""
        broken = (tie for tie in self.ties if tie.sides and not ratio(product(self.factors(tie.form))).is_one)
        return {self.equations.stated[symbol] for tie in broken for symbol in tie.form}

    @cached_property
    def has_two_scales(self) -> bool:
        """Whether the data have both K and degC, or have one and the spec converts it by hand."""
        return self._has_two_scales(self.parts.model.variables, self.parts.model.nodes)

    def may_be_on_either_scale(self, name: str) -> bool:
        """Whether K, degC or a conversion between them lie behind a variable, so that only values can tell which."""
        model = self.parts.model
        evidence = model.evidence if name in model.unknowns else ()
        behind = model.upstream({name}.union(*(each.reads for each in evidence)))
        return self._has_two_scales(behind, [*evidence, *(model.variables[each] for each in behind)])

    def _has_two_scales(self, names: Collection[str], nodes: list[Node]) -> bool:
        stated = (units for (name, _), units in self.parts.stated.items() if name in names)
        scales = {KELVIN, CELSIUS}.intersection(map(temperature_scale, stated))
        expressions = (expr for node in nodes for expr in node.expressions().values())
        return len(scales) == 2 or (bool(scales) and any(map(has_273, expressions)))

    def _require(self, equation: Equation) -> None:
        reduced = self._reduced(equation)
        if not (form := minus(reduced.left, reduced.right)):
            return
        if is_stated(form):
            self.ties.append(Tie(form, equation.span, (reduced.left, reduced.right)))
            return
        if max(form).kind == NUMBER:
            self.numbers.append(Equation(form, {}, equation.span))
        self._system.add(form)

    def _reduced(self, equation: Equation) -> Equation:
        return Equation(self._system.reduced(equation.left), self._system.reduced(equation.right), equation.span)

    @cached_property
    def _guessed(self) -> System:
        system = System()
        system.solved = dict(self._system.solved)
        for chain in (*([minus(*pair)] for pair in self.equations.spreads), *self.equations.guesses):
            for form in map(system.reduced, chain):
                if not is_stated(form):
                    system.add(form)
                elif self._differs(form):
                    break
        return system

    @cached_property
    def _shared_spreads(self) -> set[Symbol]:
        """They serve unknowns in different units, so they have none."""
        found: set[Symbol] = set()
        for value, spread in self.equations.spreads:
            if is_stated(form := self._guessed.reduced(minus(value, spread))) and self._differs(form):
                found |= spread.keys()
        return found

    def _differs(self, form: Form) -> bool:
        return bool(in_kelvins(product(self.factors(form))))
