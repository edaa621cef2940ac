"""Formulas set by Typst, whose wheel brings its own mathematical fonts."""

from __future__ import annotations

import json
from typing import NamedTuple

import typst

from interp.render.diagram.geometry import Size
from interp.render.diagram.style import LARGE_TYPE, SMALL_TYPE
from interp.render.equations.formula import THIN, Atom, Cases, Fenced, Formula, Fraction, Root, Row, Scripted, is_tall
from interp.render.equations.legible import legible

# New Computer Modern has the widths of LaTeX's own type, so that one layout serves TikZ too.
PREAMBLE = f"""#set text(font: "New Computer Modern", size: {LARGE_TYPE}pt, lang: "en")
#let tight(body) = box(text(top-edge: "bounds", bottom-edge: "bounds", body))
#let small(body) = text({SMALL_TYPE}pt, body)
#let words(body) = text(font: ("New Computer Modern", "New Computer Modern Math"), body)
#let level(body) = box(text(top-edge: 0.7em, bottom-edge: -0.2em, body))
"""


class Caption(NamedTuple):
    """A symbol over lines of small type."""

    symbol: Formula | None
    notes: tuple[Formula, ...]

    def __str__(self) -> str:
        lines = [f"tight(${_math(self.symbol)}$)"] if self.symbol else []
        lines += (f"small({'tight' if is_tall(note) else 'level'}(${_math(note)}$))" for note in self.notes)
        return f"grid(align: center, row-gutter: (3pt, 1.8pt), {', '.join(lines)})"


def measure(captions: list[Caption]) -> list[Size]:
    sizes = f"({', '.join(map(str, captions))},).map(x => measure(x).values().map(length => length.pt()))"
    source = f"{PREAMBLE}#context [#metadata({sizes}) <sizes>]"
    found = compiler(source).query("<sizes>", field="value", one=True)
    return [(width, height) for width, height in json.loads(found)]


def compiler(source: str) -> typst.Compiler:
    return typst.Compiler(source.encode(), ignore_system_fonts=True)


def string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def _math(formula: Formula) -> str:
    match formula:
        case Atom("text", text):
            return f'class("normal", words({string(legible(text))}))'
        case Atom("word" | "number", text):
            return f'class("normal", upright({string(text)}))'
        case Atom("space"):
            return f"#h({1 / 6 if formula == THIN else 5 / 18:.3f}em);"
        case Atom():
            return _escaped(formula.text)
        case Row(parts):
            return "".join(map(_math, parts))
        case Scripted(base, below, above):
            scripts = (f", {place}: {_math(script)}" for place, script in (("b", below), ("t", above)) if script)
            return f"attach({_math(base)}{''.join(scripts)})"
        case Fraction(numerator, denominator):
            return f"frac({_math(numerator)}, {_math(denominator)})"
        case Root(body):
            return f"sqrt({_math(body)})"
        case Fenced(body, fences):
            fixed = "" if is_tall(body) else ", size: #1em"
            return f"lr({_escaped(fences[0])} {_math(body)} {_escaped(fences[1])}{fixed})"
        case Cases(rows):
            return f"cases({', '.join(f'inline({_math(value)}) quad & inline({_math(test)})' for value, test in rows)})"


def _escaped(character: str) -> str:
    return f"\\u{{{ord(character):x}}}"
