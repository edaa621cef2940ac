"""Equations: a spec's aligned equations and its table of symbols, as LaTeX or HTML."""

from __future__ import annotations

import os
from html import escape
from pathlib import Path

from interp.errors import fault
from interp.output import write_marked
from interp.render.equations import content
from interp.render.equations.content import Line
from interp.render.equations.formula import MINUS, Atom, Formula, Row, length, row
from interp.render.equations.latex import latex, latex_text
from interp.render.equations.legible import lost_characters, one_line
from interp.render.equations.linear import plain
from interp.render.equations.mathml import mathml
from interp.render.equations.notation import NORMAL
from interp.render.equations.written import Written

HEADINGS = ("Symbol", "Role", "Prior or value", "Description")
LONGEST_LINE = 60
"""In characters: a longer sum is broken."""
LONGEST_TABLE = 24
"""In rows: a `tabular` cannot break across pages."""

_CONVENTION = "The second argument of {} is a variance or a covariance."
_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,array,booktabs}
\allowdisplaybreaks
\begin{document}"""
_STYLE = """<style>
.interp-equations { overflow-x: auto }
.interp-equations table { border-collapse: collapse; margin: 1em 0; width: auto }
.interp-equations math { font-size: 1.1em }
.interp-equations table tr { background: none }
.interp-equations table :is(td, th) { border: 0; padding: 0.25em 1.2em 0.25em 0; text-align: left }
.interp-equations table td { vertical-align: baseline }
.interp-equations table th { border-bottom: 1px solid }
.interp-equations .aligned td:first-child { padding-right: 0; text-align: right }
</style>"""


class Equations:
    """`str()` gives the LaTeX: a whole document for pdflatex or, as a fragment, only what goes inside one."""

    def __init__(self, written: Written, fragment: bool = False) -> None:
        self._title = written.model.title
        self._lines = content.lines(written)
        self._entries = content.entries(written)
        self._fragment = fragment

    def __str__(self) -> str:
        parts = [self._aligned(), *self._tables()]
        if not self._fragment:
            heading = [rf"\subsection*{{{latex_text(self._title)}}}"] * bool(self._title)
            parts = [_PREAMBLE, *heading, *parts, r"\end{document}"]
        return "\n\n".join(filter(None, parts)) + "\n"

    __repr__ = __str__

    @property
    def warnings(self) -> list[str]:
        """About the LaTeX; HTML takes any character."""
        formulas = (plain(line.right) for line in self._lines)
        cells = (x.description + (x.given if isinstance(x.given, str) else "") for x in self._entries)
        return lost_characters([self._title, *formulas, *cells])

    def to_html(self) -> str:
        """A piece of HTML with MathML, which needs no script and no network."""
        aligned = [
            [
                mathml(line.left, display=True),
                mathml(row(Atom("text", ""), line.relation, line.right), display=True),
                f"({mathml(line.remark)})" if line.remark else "",
            ]
            for line in self._lines
        ]
        symbols = [[mathml(x.symbol), x.role, _html_cell(x.given), _html_cell(x.description)] for x in self._entries]
        head = "".join(f"<th>{heading}</th>" for heading in HEADINGS)
        note = f"<p>{_CONVENTION.format(mathml(NORMAL))}</p>" * self._has_normal
        return (
            f'<div class="interp-equations">{_STYLE}\n<table class="aligned">\n{_html_rows(aligned)}</table>\n{note}\n'
            f"<table>\n<tr>{head}</tr>\n{_html_rows(symbols)}</table>\n</div>"
        )

    _repr_html_ = to_html

    def save(self, path: str | os.PathLike) -> None:
        """Write the LaTeX."""
        if Path(path).suffix.lower() != ".tex":
            raise fault(f"cannot write {path}: the equations are LaTeX", fix="end the name in .tex")
        write_marked(path, str(self), "%")

    @property
    def _has_normal(self) -> bool:
        return any(NORMAL.tex in latex(line.right) for line in self._lines)

    def _aligned(self) -> str:
        if not self._lines:
            return ""
        body = " \\\\\n".join(map(_latex_line, self._lines))
        note = [_CONVENTION.format(f"${latex(NORMAL)}$")] * self._has_normal
        return "\n".join([r"\begin{align}", body, r"\end{align}", *note])

    def _tables(self) -> list[str]:
        rows = [
            [f"${latex(x.symbol)}$", x.role, _latex_cell(x.given), latex_text(x.description)] for x in self._entries
        ]
        return [_latex_table(rows[start : start + LONGEST_TABLE]) for start in range(0, len(rows), LONGEST_TABLE)]


def _latex_line(line: Line) -> str:
    right = " \\notag \\\\\n    &\\quad {} ".join(map(latex, _broken(line.right)))
    remark = rf" \qquad ({latex(line.remark)})" if line.remark else ""
    return f"  {latex(line.left)} &{latex(line.relation)} {right}{remark}"


def _broken(formula: Formula) -> list[Formula]:
    """A long sum in several lines, each of which starts with its sign."""
    terms: list[list[Formula]] = []
    for part in formula.parts if isinstance(formula, Row) else [formula]:
        if not terms or part in (MINUS, Atom("sign", "+")):
            terms.append([])
        terms[-1].append(part)
    lines = terms[:1]
    for term in terms[1:]:
        if length(row(*lines[-1], *term)) > LONGEST_LINE:
            lines.append([])
        lines[-1] += term
    return [row(*parts) for parts in lines]


def _latex_table(rows: list[list[str]]) -> str:
    wrapped = "".join(rf">{{\raggedright\arraybackslash}}p{{{share}\linewidth}}" for share in (0.3, 0.38))
    head, *body = ("  " + " & ".join(cells) + r" \\" for cells in (HEADINGS, *rows))
    start = [r"\begin{center}", r"\renewcommand{\arraystretch}{1.2}", rf"\begin{{tabular}}{{ll{wrapped}}}"]
    end = [r"  \bottomrule", r"\end{tabular}", r"\end{center}"]
    return "\n".join([*start, r"  \toprule", head, r"  \midrule", *body, *end])


def _latex_cell(given: Formula | str) -> str:
    return latex_text(given) if isinstance(given, str) else f"${latex(given)}$"


def _html_cell(given: Formula | str) -> str:
    return escape(one_line(given)) if isinstance(given, str) else mathml(given)


def _html_rows(rows: list[list[str]]) -> str:
    return "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>\n" for cells in rows)
