"""Data that meet in different units: converted if no number in the spec could be misread for it, else refused."""

from __future__ import annotations

import math
from fractions import Fraction

from interp.errors import Problems, Span
from interp.units.factors import Ratio, ratio
from interp.units.inference import Inference, Tie
from interp.units.linear import NUMBER, Form, Symbol, System, is_stated, minus
from interp.units.readings import covers
from interp.units.record import Conversion, Part, Reading
from interp.units.spelling import product, spelt
from interp.wording import listing, quoted

ALIKE, FAR_APART = 1.5, 99
"""Ratios of two sets of values."""
_AS_THEY_ARE = "if they are meant to be combined as they are, write `1*` before one: a number takes any units"


class Scales:
    """Raises InterpError, or holds the `conversions` that make every tie hold."""

    def __init__(self, inference: Inference, readings: list[Reading]) -> None:
        self._inference, self._readings = inference, readings
        self._problems, self._ties = Problems(), System()
        self._broken: list[tuple[Tie, Ratio]] = []
        self.warnings: list[str] = []
        self.unsure: set[Part] = set()
        judged = set()
        for tie in inference.ties:
            if (key := (frozenset(_per(tie.form, max(tie.form)).items()), bool(tie.sides))) not in judged:
                judged.add(key)
                self._judge(tie)
        self._problems.raise_any()
        self.conversions = self._conversions() if self._broken else []
        self._problems.raise_any()

    def _judge(self, tie: Tie) -> None:
        found = self._ratio(tie.form)
        if found.is_one or (found.factor and not found.doubt):
            self._ties.add(tie.form)
            self._broken += [(tie, found)] * (not found.is_one)
        elif found.factor:
            self._problems.add(self._message(tie), tie.span, f"{found.doubt}\n{self._by_hand(tie, found)}")
        elif tie.sides and found.unread:
            self.unsure |= {self._inference.equations.stated[symbol] for symbol in tie.form}
            self.warnings.append(
                f"{self._stated(tie.form)}, and they meet at {tie.span}. They were used as they are, since "
                f"{quoted(found.unread)} could not be read as units: check that they agree"
            )
        elif tie.sides:
            fix = (
                f"these measure different things: check the formula, and the units that the data state\n{_AS_THEY_ARE}"
            )
            self._problems.add(self._message(tie), tie.span, fix)

    def _conversions(self) -> list[Conversion]:
        wanted = {symbol: self._ties.reduced({symbol: Fraction(1)}) for symbol in self._ties.solved}
        ratios = {symbol: self._ratio(minus({symbol: Fraction(1)}, form)) for symbol, form in wanted.items()}
        changed = {symbol: found for symbol, found in ratios.items() if not found.is_one}
        units = {symbol: spelt(self._inference.factors(wanted[symbol])) or "1" for symbol in changed}
        for symbol, found in changed.items():
            tie, own = next(((x, r) for x, r in self._broken if symbol in x.form), self._broken[0])
            if found.doubt or not found.factor:
                self._problems.add(self._message(tie), tie.span, self._by_hand(tie, own))
            elif self._agree_as_they_are(tie, own):
                why = "their values are alike as they are, and would be far apart if converted: is one mislabelled?"
                self._problems.add(self._message(tie), tie.span, f"{why}\n{_AS_THEY_ARE}")
            elif span := self._number_that_depends_on({symbol, *wanted[symbol]}, changed):
                remark = "they are not converted, because the numbers here could be meant in either", span
                self._problems.add(self._message(tie), tie.span, self._by_hand(tie, own), remark)
        parts = self._inference.equations.stated
        return [Conversion(parts[x], units[x], r.factor or 1, assumes=r.assumes) for x, r in changed.items()]

    def _agree_as_they_are(self, tie: Tie, found: Ratio) -> bool:
        """Values that were converted often keep their old label, as when hPa are still called Pa."""
        if sorted(tie.form.values()) != [-1, 1] or 1 / FAR_APART < (found.factor or 1) < FAR_APART:
            return False
        one, other = self._readings_in(tie.form)
        is_level = one.low * one.high > 0 and other.low * other.high > 0
        return is_level and 1 / ALIKE < (one.low + one.high) / (other.low + other.high) < ALIKE

    def _number_that_depends_on(self, choice: set[Symbol], changed: dict[Symbol, Ratio]) -> Span | None:
        """A place whose meaning would depend on which of these units became the common one."""
        inference = self._inference
        # A target such as `P/100` may itself be a conversion.
        scaled = [each for each in inference.targets if any(symbol.kind == NUMBER for symbol in each.left)]
        for each in (*inference.numbers, *inference.pure, *scaled):
            if not choice.isdisjoint(self._ties.reduced(each.left)):
                return each.span
        # So may a number that already stands between the two.
        for each in inference.numbers:
            log_factors = (power * math.log(changed[x].factor or 1) for x, power in each.left.items() if x in changed)
            if abs(sum(log_factors)) > 1e-9:
                return each.span
        return None

    def _message(self, tie: Tie) -> str:
        if not tie.sides:
            return f"the units here do not cancel: {self._stated(tie.form)}"
        sides = [spelt(self._inference.factors(side)) or "1" for side in tie.sides if is_stated(side)]
        is_direct = len(tie.form) == 2 and set(tie.form.values()) == {1, -1}
        terms = f"terms in {sides[0]} and in {sides[1]}" if len(sides) == 2 and not is_direct else "different units"
        return f"{terms} are added or compared here: {self._stated(tie.form)}"

    def _by_hand(self, tie: Tie, found: Ratio) -> str:
        ways = []
        for symbol in sorted(tie.form, reverse=True)[:2]:
            factor = (found.factor or 1) ** float(1 / tie.form[symbol])
            units = spelt(self._inference.factors(minus({symbol: Fraction(1)}, _per(tie.form, symbol)))) or "1"
            name, at = self._inference.equations.stated[symbol]
            value = name + "".join(f"[{letter}={label}]" for letter, label in at)
            ways.append(f"`{value}{f'*{factor:.10g}' if factor >= 1 else f'/{1 / factor:.10g}'}` is in {units}")
        return f"convert one, in its file or in the spec: {listing(ways)}"

    def _stated(self, form: Form) -> str:
        return listing(f"`{each.variable}` is in {each.units} ({each})" for each in self._readings_in(form))

    def _readings_in(self, form: Form) -> list[Reading]:
        parts = [self._inference.equations.stated[symbol] for symbol in sorted(form)]
        return [next(each for each in self._readings if covers(part, each)) for part in parts]

    def _ratio(self, form: Form) -> Ratio:
        return ratio(product(self._inference.factors(form)))


def _per(form: Form, symbol: Symbol) -> Form:
    return {other: power / form[symbol] for other, power in form.items()}
