"""Formulas as MathML, which browsers set without a script."""

from __future__ import annotations

from html import escape

from interp.render.equations.formula import (
    BIG_SIGNS,
    Atom,
    Cases,
    Fenced,
    Formula,
    Fraction,
    Root,
    Row,
    Scripted,
    is_tall,
)
from interp.render.equations.legible import one_line

_TAGS = {"letter": "mi", "word": "mi", "number": "mn", "sign": "mo", "text": "mtext", "space": "mtext"}


def mathml(formula: Formula, display: bool = False) -> str:
    return f'<math displaystyle="{str(display).lower()}">{_element(formula)}</math>'


def _element(formula: Formula) -> str:
    match formula:
        case Atom(kind, text):
            upright = ' mathvariant="normal"' * (kind == "word")
            return f"<{_TAGS[kind]}{upright}>{escape(one_line(text) if kind == 'text' else text)}</{_TAGS[kind]}>"
        case Row(parts):
            return _tagged("mrow", *parts)
        case Scripted(base, below, above):
            tag = "munder" if base in BIG_SIGNS.values() else "m" + "sub" * bool(below) + "sup" * bool(above)
            return _tagged(tag, *filter(None, (base, below, above)))
        case Fraction(numerator, denominator):
            return _tagged("mfrac", numerator, denominator)
        case Root(body):
            return _tagged("msqrt", body)
        case Fenced(body, fences):
            left, right = (f'<mo stretchy="{str(is_tall(body)).lower()}">{fence}</mo>' for fence in fences)
            return f"<mrow>{left}{_element(body)}{right}</mrow>"
        case Cases(rows):
            cell = '<mtd style="text-align: left">{}</mtd>'
            table = "".join(f"<mtr>{''.join(cell.format(_element(x)) for x in each)}</mtr>" for each in rows)
            return f"<mrow><mo>{{</mo><mtable>{table}</mtable></mrow>"


def _tagged(tag: str, *children: Formula) -> str:
    return f"<{tag}>{''.join(map(_element, children))}</{tag}>"
