"""Formulas on one line: as plain text, or in the markup of Graphviz's labels."""

from __future__ import annotations

from html import escape

from interp.render.equations.formula import COMMA, ELLIPSIS, Atom, Cases, Fenced, Formula, Fraction, Root, Row, Scripted
from interp.render.equations.legible import one_line


def plain(formula: Formula) -> str:
    return _linear(formula, marked=False).strip()


def graphviz_markup(formula: Formula) -> str:
    return _linear(formula, marked=True).strip()


def graphviz_text(text: str) -> str:
    """Graphviz reads a backslash as the start of a placeholder, such as the node's name."""
    return escape(one_line(text)).replace("\\", "\\\\")


def _linear(formula: Formula, marked: bool) -> str:
    def of(part: Formula) -> str:
        return _linear(part, marked)

    def grouped(part: Formula) -> str:
        return f"({of(part).strip()})" if isinstance(part, Row | Fraction) else of(part)

    match formula:
        case Atom("space"):
            return " "
        case Atom(kind, text):
            # Few text fonts have the script N.
            text = (graphviz_text if marked else one_line)(text.replace("𝒩", "N"))
            if kind == "sign" and formula != ELLIPSIS:
                return ", " if formula == COMMA else f" {text} "
            return f"<I>{text}</I>" if marked and kind == "letter" else text
        case Row(parts):
            return "".join(map(of, parts))
        case Scripted(base, below, above):
            forms = ("<SUB>{}</SUB>", "<SUP>{}</SUP>") if marked else ("_{}", "^{}")
            scripts = zip(forms, (below, above), strict=True)
            return of(base).rstrip() + "".join(x.format(of(y) if marked else grouped(y)) for x, y in scripts if y)
        case Fraction(numerator, denominator):
            return f"{grouped(numerator)}/{grouped(denominator)}"
        case Root(body):
            return f"√({of(body).strip()})"
        case Fenced(body, fences):
            return fences[0] + of(body).strip() + fences[1]
        case Cases(rows):
            return "{" + "; ".join(f"{of(value)} {of(test)}" for value, test in rows) + "}"
