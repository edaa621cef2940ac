"""Expressions and distributions as formulas, with only the brackets that their meaning needs."""

from __future__ import annotations

from enum import IntEnum
from typing import NamedTuple

from interp.model import names
from interp.model.distributions import FAMILIES
from interp.model.functions import COMPARISON, OPERATORS, REDUCTIONS, TRANSFORMS
from interp.model.indices import DRAWS, Indices
from interp.model.two_quantiles import QUANTILE_KEYWORD
from interp.render.equations import formula as f
from interp.render.equations.formula import Atom, Cases, Fenced, Formula, Fraction, Root, Row, Scripted, listed, row
from interp.render.equations.symbols import GREEK, Symbols, label, letter, number
from interp.syntax import tree

NORMAL = Atom("word", "𝒩", r"\mathcal{N}")

_DOT = Atom("sign", "⋅", r"\cdot")
_SIGNS = {
    "-": f.MINUS,
    "==": f.EQUALS,
    "!=": Atom("sign", "≠", r"\neq"),
    "<=": Atom("sign", "≤", r"\leq"),
    ">=": Atom("sign", "≥", r"\geq"),
}


class Binding(IntEnum):
    """How tightly a formula holds together on the page. It differs from the language's: a fraction bar is a bracket."""

    CASES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(9)


class Term(NamedTuple):
    formula: Formula
    binding: Binding = Binding.ATOM
    is_open: bool = False
    """It ends under a sum or product sign, which would take in a further factor."""

    @property
    def is_signed(self) -> bool:
        return _end(self.formula, 0) == f.MINUS

    def bracketed(self) -> Term:
        """A condition that is used as a number takes Iverson's square brackets."""
        return Term(Fenced(self.formula, "[]" if Binding.OR <= self.binding <= Binding.COMPARISON else "()"))

    def within(self, binding: Binding) -> Term:
        return self if self.binding >= binding else self.bracketed()

    def after_sign(self, binding: Binding) -> Term:
        return self.bracketed() if self.is_signed else self.within(binding)


class Notation:
    def __init__(self, indices: Indices, symbols: Symbols) -> None:
        self._indices = indices
        self._symbols = symbols

    def of(self, node: tree.Expression | tree.Values) -> Formula:
        return self._term(node).formula

    def _term(self, node: tree.Expression | tree.Values) -> Term:
        match node:
            case tree.Number():
                digits = number(node.value)
                return Term(digits, {Row: Binding.PRODUCT, Scripted: Binding.POWER}.get(type(digits), Binding.ATOM))
            case tree.Text():
                return Term(label(node.value))
            case tree.Name():
                return Term(self._symbols.of(node.spelling, {x.spelling: text.value for x, text in node.picks}))
            case tree.Values():
                return Term(Fenced(listed(abridged([self.of(item) for item in node.items]))))
            case tree.Operation():
                return _operation(node.operator, *map(self._term, node.operands))
        name = node.function.spelling
        keywords = {names.canonical(word.spelling): value for word, value in node.keywords}
        if name in TRANSFORMS or (name in REDUCTIONS and REDUCTIONS[name].paired):
            return self._over_indices(name, node.arguments, keywords)
        if name in REDUCTIONS:
            return self._reduction(name, node.arguments, keywords)
        if name in ("N", "Normal", "MvNormal") and not any(map(QUANTILE_KEYWORD.fullmatch, keywords)):
            return self._normal(name, node.arguments, keywords)
        return self._call(name, node.arguments, keywords)

    def _call(self, name: str, arguments: tuple[tree.Expression, ...], keywords: dict[str, tree.Expression]) -> Term:
        operands = [self.of(argument) for argument in arguments]
        if name == "sqrt":
            return Term(Root(operands[0]), Binding.POWER)
        if name == "abs":
            return Term(Fenced(operands[0], "||"))
        if name == "if":
            test, value, other = operands
            last = other.rows if isinstance(other, Cases) else ((other, label("otherwise")),)
            return Term(Cases(((value, row(label("if"), f.SPACE, test)), *last)), Binding.CASES)
        head = NORMAL if name in ("N", "Normal") else Atom("word", {"minimum": "min", "maximum": "max"}.get(name, name))
        return self._applied(head, operands, keywords)

    def _applied(self, head: Formula, operands: list[Formula], keywords: dict[str, tree.Expression]) -> Term:
        """The index that a distribution spans is its subscript."""
        if "over" in keywords:
            head = Scripted(head, self.of(keywords["over"]))
        named = [self._keyword(word, value) for word, value in keywords.items() if word != "over"]
        return Term(row(head, Fenced(listed([*operands, *named]))))

    def _keyword(self, word: str, value: tree.Expression) -> Formula:
        if word == "where":
            return row(label(word), f.SPACE, self.of(value))
        name: Formula = GREEK.get(word) or Atom("word", word)
        if QUANTILE_KEYWORD.fullmatch(word):
            name = Scripted(letter("q"), Atom("number", word[1:]))
        return row(name, f.EQUALS, self._term(value).within(Binding.SUM).formula)

    def _normal(self, name: str, arguments: tuple[tree.Expression, ...], keywords: dict[str, tree.Expression]) -> Term:
        """However its spread was given, a normal is printed with its variance, so that one paper has one convention."""
        family = FAMILIES["Normal" if name == "N" else name]
        roles = {word: each.name for each in family.parameters for word in (each.name, *each.aliases)}
        places = ("mean", "var" if name == "N" else "sd")
        given = dict(zip(places, arguments, strict=False)) | {roles.get(x, x): value for x, value in keywords.items()}
        mean = self.of(given.pop("mean"))
        match given.pop("sd", None):
            case None:
                variance = self.of(given.pop("var" if "var" in given else "cov"))
            case tree.Number(value=1):
                variance = number(1)
            case tree.Call(function=tree.Name(spelling="sqrt"), arguments=[square]):
                variance = self.of(square)
            case sd:
                variance = _power(self._term(sd), number(2)).formula
        return self._applied(NORMAL, [mean, variance], given)

    def _over_indices(
        self, name: str, arguments: tuple[tree.Expression, ...], keywords: dict[str, tree.Expression]
    ) -> Term:
        over = [each for each in arguments[1:] if each.span.text in (*self._indices, DRAWS)]
        operands = [self.of(each) for each in arguments if each not in over]
        return self._applied(Scripted(Atom("word", name), listed(map(self.of, over))), operands, keywords)

    def _reduction(
        self, name: str, arguments: tuple[tree.Expression, ...], keywords: dict[str, tree.Expression]
    ) -> Term:
        over = listed(map(self.of, arguments[1:]))
        if name not in f.BIG_SIGNS:
            counts_labels = name == "count" and arguments[0].span.text in self._indices
            if counts_labels or len(arguments) == 1:
                return self._call(name, arguments, keywords)
            return self._applied(Scripted(Atom("word", name), over), [self.of(arguments[0])], keywords)
        body = self._term(arguments[0])
        if "weights" in keywords:
            body = _product(self._term(keywords["weights"]), body)
        if "where" in keywords:
            over = row(over, f.THIN, Atom("sign", ":"), f.THIN, self.of(keywords["where"]))
        sign = Scripted(f.BIG_SIGNS[name], over)
        if body.binding == Binding.CASES:
            return Term(row(sign, body.formula), Binding.CASES)
        return Term(row(sign, body.after_sign(Binding.PRODUCT).formula), Binding.PRODUCT, is_open=True)


def abridged(items: list[Formula]) -> list[Formula]:
    return items if len(items) <= 6 else [*items[:3], f.ELLIPSIS, items[-1]]


def _operation(operator: str, *operands: Term) -> Term:
    first, last = operands[0], operands[-1]
    sign = _SIGNS.get(operator) or Atom("sign", operator)
    match operator:
        case "+" | "-":
            right = last.after_sign(Binding.SUM if operator == "+" else Binding.PRODUCT)
            return Term(row(first.within(Binding.SUM).formula, sign, right.formula), Binding.SUM)
        case "negate":
            operand = last.after_sign(Binding.PRODUCT)
            return Term(row(f.MINUS, operand.formula), Binding.PRODUCT, operand.is_open)
        case "*":
            return _product(first, last)
        case "/":
            return Term(Fraction(first.formula, last.formula), Binding.POWER)
        case "^":
            return _power(first, last.formula)
        case "not":
            return Term(row(label("not"), f.SPACE, _clause(last, Binding.NOT)), Binding.NOT)
        case _ if OPERATORS[operator].precedence == COMPARISON:
            return Term(listed([each.within(Binding.SUM).formula for each in operands], sign), Binding.COMPARISON)
    binding = Binding[operator.upper()]
    return Term(listed([_clause(each, binding) for each in operands], row(f.SPACE, label(operator), f.SPACE)), binding)


def _clause(term: Term, binding: Binding) -> Formula:
    return term.formula if term.binding >= binding else Fenced(term.formula)


def _product(left: Term, right: Term) -> Term:
    left = left.bracketed() if left.is_open else left.within(Binding.PRODUCT)
    right = right.after_sign(Binding.PRODUCT)
    before, after = _end(left.formula, -1), _end(right.formula, 0)
    # Side by side, these would read as one number, a mixed number, a phrase, or a function and its argument.
    needs_dot = (
        _is_a(after, "number")
        or (_is_a(before, "number") and isinstance(after, Fraction))
        or (_is_word(before) and (isinstance(after, Fenced) or _is_word(after)))
    )
    return Term(row(left.formula, _DOT if needs_dot else f.THIN, right.formula), Binding.PRODUCT, right.is_open)


def _power(base: Term, exponent: Formula) -> Term:
    raised = base.within(Binding.ATOM).formula
    if isinstance(raised, Scripted):
        return Term(Scripted(raised.base, raised.below, exponent), Binding.POWER)
    return Term(Scripted(raised, above=exponent), Binding.POWER)


def _end(formula: Formula, place: int) -> Formula:
    """What stands first or last on the line."""
    if isinstance(formula, Row):
        return _end(formula.parts[place], place)
    return _end(formula.base, place) if isinstance(formula, Scripted) else formula


def _is_a(formula: Formula, kind: str) -> bool:
    return isinstance(formula, Atom) and formula.kind == kind


def _is_word(formula: Formula) -> bool:
    return _is_a(formula, "word") and formula not in GREEK.values()
