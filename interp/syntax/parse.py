"""One file's text to its statements, through the Lark grammar."""

from __future__ import annotations

import dataclasses
import functools
import math
import re
import unicodedata
from typing import Any

import lark

from interp.errors import InterpError, Problem, Span, fault
from interp.limits import DEEPEST_EXPRESSION, LONGEST_NAME, MOST_DIMENSIONS, check_limit
from interp.syntax import tree
from interp.syntax.mistakes import explain
from interp.syntax.parser import parser
from interp.syntax.size import Size
from interp.syntax.split import split_statements

_PLAIN = {"−": "-", "–": "-", "×": "*", "·": "*", "⋅": "*", "∗": "*", "**": "^", "≤": "<=", "≥": ">=", "≠": "!="}

Parsed = tree.Statement | tree.Title | tree.Include | tree.Unparsed


def parse(file: str, text: str, size: Size | None = None) -> list[Parsed]:
    """A mistake is one of the statements returned. Only a spec that is too large raises an error."""
    statements, size = list[Parsed](), size or Size()
    for span, unclosed in size.counted(split_statements(file, text)):
        try:
            parsed = [tree.Unparsed(span, unclosed)] if unclosed else _parse_statement(span)
        except InterpError as error:
            parsed = [tree.Unparsed(span, error.problems[0])]
        if size.depth_of(parsed) > DEEPEST_EXPRESSION:
            message = f"this statement is more than {DEEPEST_EXPRESSION} operations deep"
            parsed = [tree.Unparsed(span, Problem(message, span, "give names to parts of it"))]
        statements += parsed
    return statements


def _parse_statement(span: Span) -> list[Parsed]:
    try:
        return _Builder(span).transform(parser().parse(span.source[span.start : span.end]))
    except lark.UnexpectedInput as error:
        raise InterpError(explain(error, span)) from None
    except lark.exceptions.VisitError as error:
        raise error.orig_exc from None


def _unquoted(token: lark.Token) -> str:
    return token[1:-1] if token.type == "STRING" else str(token)


def _plain(token: lark.Token) -> str:
    return _PLAIN.get(token, str(token))


@lark.v_args(wrapper=lambda method, _, children, meta: method(meta, *children))
class _Builder(lark.visitors.Transformer_NonRecursive):
    """One method for each rule of the grammar."""

    def __init__(self, statement: Span) -> None:
        super().__init__()
        self._whole = statement

    def _at(self, place: Any) -> Span:
        start = self._whole.start
        return Span(self._whole.file, self._whole.source, start + place.start_pos, start + place.end_pos)

    def title(self, meta: Any, text: lark.Token) -> list[Parsed]:
        return [tree.Title(self._at(meta), _unquoted(text))]

    def include(self, meta: Any, path: lark.Token) -> list[Parsed]:
        return [tree.Include(self._at(path), _unquoted(path))]

    def described(self, meta: Any, replace: lark.Token | None, body: Any, text: lark.Token | None) -> list[Parsed]:
        description = _unquoted(text) if text else ""
        statements = body if isinstance(body, list) else [body]
        return [dataclasses.replace(each, description=description, replaces=bool(replace)) for each in statements]

    def index(self, meta: Any, *parts: Any) -> list[tree.DeclareIndex]:
        *names, (dimensions, labels, parent, *grouping) = parts
        span, first = self._at(meta), names[0].spelling
        return [tree.DeclareIndex(span, dimensions, labels, parent, first, *grouping, name=name) for name in names]

    def dimension(self, meta: Any, word: tree.Text, labels: Any, parent: tree.Name | None) -> tuple:
        return (word.value,), labels or (), parent

    def listed(self, meta: Any, labels: tuple) -> tuple:
        return (), labels, None

    def joined(self, meta: Any, *words: tree.Text) -> tuple:
        check_limit("this index joins {} dimensions", len(words), MOST_DIMENSIONS, self._at(meta))
        return tuple(word.value for word in words), (), None

    def grouped(self, meta: Any, origin: tree.Origin, member: tree.Name, otherwise: tree.Name | None) -> tuple:
        return (origin.variable,), (), None, tree.Grouping(self._at(meta), origin, member, otherwise)

    def source(self, meta: Any, name: tree.Name, *steps: tree.Step | None) -> tree.DescribeSource:
        for late in steps[1:]:
            if isinstance(late, tree.ChoosePart):
                raise fault(f"the {late.noun} is chosen once, before any other step", late.span, "put it first")
        return tree.DescribeSource(self._at(meta), tuple(filter(None, steps)), name=name)

    def relabel(self, meta: Any, dimension: tree.Text, column: tree.Text, split: lark.Token | None) -> tree.Relabel:
        return tree.Relabel(self._at(meta), dimension.value, column, self._separator(split) if split else None)

    def average(self, meta: Any, dimension: tree.Text, function: lark.Token, column: tree.Text) -> tree.AnnualMean:
        if (dimension.value.casefold(), str(function)) != ("year", "mean"):
            fix = f"write `year from mean({column.span.text})`; compute anything else in the spec"
            raise fault("a source can only be averaged over each year", self._at(meta), fix)
        return tree.AnnualMean(self._at(meta), column)

    def take_apart(self, meta: Any, *parts: Any) -> tree.TakeApart:
        *dimensions, column, split = parts
        if len({each.value.casefold() for each in dimensions}) < len(dimensions):
            raise fault("two of these parts have the same name", self._at(meta))
        return tree.TakeApart(self._at(meta), tuple(x.value for x in dimensions), column, self._separator(split))

    def _separator(self, split: lark.Token) -> str:
        if not _unquoted(split):
            raise fault("there is nothing here to split at", self._at(split), 'give the separator: `split ","`')
        return _unquoted(split)

    def compared_rows(self, meta: Any, column: tree.Text, operator: lark.Token, label: tree.Text) -> tree.ChooseRows:
        if _plain(operator) not in ("==", "!="):
            fix = f"for a range, write `{column.span.text} in [1995..2014]`; for a condition on values, use `keep`"
            raise fault("rows are chosen with `==`, `!=`, `in` or `not in`", self._at(operator), fix)
        return tree.ChooseRows(self._at(meta), column, (label,), operator != "==")

    def listed_rows(self, meta: Any, column: tree.Text, negation: lark.Token | None, labels: tuple) -> tree.ChooseRows:
        return tree.ChooseRows(self._at(meta), column, labels, bool(negation))

    def across(self, meta: Any, variable: tree.Text, dimension: tree.Text, columns: tuple | None) -> tree.Across:
        if variable.value.casefold() == dimension.value.casefold():
            raise fault("the values and the headings need different names", self._at(meta), "as in `tas across year`")
        return tree.Across(self._at(meta), variable.value, dimension.value, columns or ())

    def part(self, meta: Any, noun: lark.Token, name: lark.Token) -> tree.ChoosePart:
        # Not keywords, so that a column may be called `sheet` or `group`.
        if noun not in ("sheet", "group"):
            fix = f"write `sheet {name}`, `group {name}`, `{noun} from {name}` or `{noun} == {name}`"
            raise fault(f"a word is missing after `{noun}`", self._at(meta), fix)
        return tree.ChoosePart(self._at(meta), str(noun), _unquoted(name))

    def labels(self, meta: Any, *labels: tree.Node) -> tuple:
        for label in labels:
            if ends := re.fullmatch(r"(\d+)(?::|…|\.\.\.)(\d+)", label.span.text):
                raise fault("a range has two dots", label.span, f"write `{ends[1]}..{ends[2]}`; it includes both ends")
        return labels

    def range(self, meta: Any, first: tree.Text, last: tree.Text, step: tree.Text | None) -> tree.LabelRange:
        return tree.LabelRange(self._at(meta), first, last, step)

    def label(self, meta: Any, token: lark.Token) -> tree.Text:
        return tree.Text(self._at(meta), _unquoted(token))

    word = text = label

    def origin(self, meta: Any, first: tree.Text, second: tree.Text | None) -> tree.Origin:
        source, variable = (first.value, second.value) if second else (None, first.value)
        return tree.Origin(self._at(meta), source, variable)

    def read_data(self, meta: Any, name: tree.Name, origin: tree.Origin | None, slices: Any) -> tree.ReadData:
        origins = (dataclasses.replace(origin, slices=slices or ()),) if origin else ()
        return tree.ReadData(self._at(meta), origins, name=name)

    def slices(self, meta: Any, *pairs: tuple[tree.Text, tree.Text]) -> tuple:
        return tuple((dimension.value, label.value) for dimension, label in pairs)

    def stack_data(self, meta: Any, name: tree.Name, *labels: tree.Text) -> tree.ReadData:
        origins = []
        for label in labels:
            source, dot, variable = label.span.text.partition(".")
            named = dot and source.isidentifier()
            origins.append(tree.Origin(label.span, *((source, variable) if named else (None, label.value))))
        return tree.ReadData(self._at(meta), tuple(origins), stacked=True, name=name)

    def given_data(self, meta: Any, name: tree.Name, value: Any) -> tree.GiveData:
        return tree.GiveData(self._at(meta), value, name=name)

    def define(self, meta: Any, name: tree.Name, value: Any, start: Any = None) -> tree.Define:
        return tree.Define(self._at(meta), value, start, name=name)

    solve = define

    def estimate(self, meta: Any, *parts: Any) -> list[tree.Estimate]:
        *sought, objective = parts
        return [tree.Estimate(self._at(meta), objective, start, bounds, name=name) for name, start, bounds in sought]

    def sought(self, meta: Any, name: tree.Name, start: Any, lower: Any, _: Any, upper: Any) -> tuple:
        return name, start, (lower, upper) if lower else ()

    def require(self, meta: Any, condition: Any) -> tree.Require:
        return tree.Require(self._at(meta), condition, name=tree.Name(self._at(meta), "require"))

    def distribute(self, meta: Any, name: tree.Name, distribution: Any) -> tree.Distribute:
        return tree.Distribute(self._at(meta), distribution, name=name)

    def assess(self, meta: Any, name: tree.Name, distribution: Any) -> tree.Assess:
        return tree.Assess(self._at(meta), distribution, name=name)

    def keep(self, meta: Any, name: tree.Name, condition: Any) -> tree.Keep:
        return tree.Keep(self._at(meta), condition, name=name)

    def target(self, meta: Any, *names: tree.Name) -> list[tree.Target]:
        return [tree.Target(self._at(meta), name=name) for name in names]

    def analog(self, meta: Any, name: tree.Name, value: Any) -> tree.Analog:
        return tree.Analog(self._at(meta), value, name=name)

    def values(self, meta: Any, *items: Any) -> tree.Values:
        return tree.Values(self._at(meta), items)

    def binary(self, meta: Any, left: Any, operator: lark.Token, right: Any) -> tree.Operation:
        return tree.Operation(self._at(meta), _plain(operator), (left, right))

    def unary(self, meta: Any, operator: lark.Token, operand: Any) -> tree.Expression:
        if operator == "+":
            return operand
        return tree.Operation(self._at(meta), "not" if operator == "not" else "negate", (operand,))

    def comparison(self, meta: Any, *parts: Any) -> tree.Operation:
        """`a < b < c` is `a < b and b < c`."""
        span = self._at(meta)
        steps = zip(parts[0::2], parts[1::2], parts[2::2], strict=False)
        pairs = [tree.Operation(span, _plain(operator), (left, right)) for left, operator, right in steps]
        return functools.reduce(lambda left, right: tree.Operation(span, "and", (left, right)), pairs)

    def superscript(self, meta: Any, base: Any, raised: lark.Token) -> tree.Operation:
        exponent = self.number(raised, unicodedata.normalize("NFKC", raised))
        return tree.Operation(self._at(meta), "^", (base, exponent))

    def number(self, meta: Any, digits: str) -> tree.Number:
        value = float(digits.replace("−", "-"))
        if math.isinf(value):
            raise fault("this number is too large to compute with", self._at(meta))
        return tree.Number(self._at(meta), value)

    def name(self, meta: Any, token: lark.Token) -> tree.Name:
        check_limit("this name has {} characters", len(token), LONGEST_NAME, span := self._at(meta))
        return tree.Name(span, str(token))

    def picked(self, meta: Any, name: tree.Name, *picks: Any) -> tree.Name:
        return tree.Name(self._at(meta), name.spelling, picks)

    def pick(self, meta: Any, name: tree.Name, value: tree.Node) -> tuple:
        return name, value

    keyword = slice = pick

    def call(self, meta: Any, function: tree.Name, *arguments: Any) -> tree.Call:
        plain = tuple(each for each in arguments if not isinstance(each, tuple))
        keywords = arguments[len(plain) :]
        for late in keywords:
            if not isinstance(late, tuple):
                raise fault("an argument without a name follows one with a name", late.span, "name it too")
        return tree.Call(self._at(meta), function, plain, keywords)
