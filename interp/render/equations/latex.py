"""Formulas and users' text as LaTeX that needs only the amsmath package."""

from __future__ import annotations

import re

from pylatexenc.latexencode import unicode_to_latex

from interp.render.equations.formula import Atom, Cases, Fenced, Formula, Fraction, Root, Row, Scripted, is_tall
from interp.render.equations.legible import legible


def latex_text(text: str) -> str:
    """In LaTeX's default encoding a bar prints as a dash, and some pairs of signs merge into another."""
    escaped = unicode_to_latex(legible(text)).replace("|", r"\ensuremath{|}")
    return re.sub(r"(?<=-)(?=-)|(?<=[!?])(?=`)", "{}", escaped)


def latex(formula: Formula) -> str:
    match formula:
        case Atom("text"):
            return rf"\text{{{latex_text(formula.text)}}}"
        case Atom("word", text, ""):
            return r"\mathrm{" + text.replace("_", r"\_") + "}"
        case Atom():
            return formula.tex or formula.text
        case Row(parts):
            return _joined(*map(latex, parts))
        case Scripted(base, below, above):
            scripts = (f"{mark}{{{latex(script)}}}" for mark, script in (("_", below), ("^", above)) if script)
            return latex(base) + "".join(scripts)
        case Fraction(numerator, denominator):
            return rf"\frac{{{latex(numerator)}}}{{{latex(denominator)}}}"
        case Root(body):
            return rf"\sqrt{{{latex(body)}}}"
        case Fenced(body, fences):
            left, right = {"||": (r"\lvert", r"\rvert"), "{}": (r"\{", r"\}")}.get(fences) or tuple(fences)
            if is_tall(body):
                left, right = rf"\left{left}", rf"\right{right}"
            return _joined(left, latex(body), right)
        case Cases(rows):
            cases = r" \\ ".join(f"{{{latex(value)}}} & {latex(condition)}" for value, condition in rows)
            return rf"\begin{{cases}} {cases} \end{{cases}}"


def _joined(*parts: str) -> str:
    """Spaced for whoever edits it."""
    spaced = re.sub(r"(?<=[,;])\0|(?<![(\[])\0(?![)\],(]|\\right)", " ", "\0".join(parts))
    return spaced.replace("\0", "")
