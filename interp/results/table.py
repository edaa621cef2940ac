"""A table of figures, as text, CSV, LaTeX or a DataFrame."""

from __future__ import annotations

import csv
import html
import io
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from interp.text import account_text, aligned, printable
from interp.wording import NOT_TRUSTWORTHY, rounded

if TYPE_CHECKING:
    import pandas as pd

_NO_MATH = "tex2jax_ignore mathjax_ignore"
"""Without these classes, a notebook would typeset whatever stands between two dollar signs."""
WARNING_COLOUR = "#c1272d"
_WARNING_STYLE = f"color: {WARNING_COLOUR}"


@dataclass(frozen=True)
class Column:
    heading: str
    keys: tuple[str, ...]
    """One figure, or the two ends of a range."""
    kind: Literal["value", "probability", "ess", "score", "signed", "percent", "ratio"] = "value"


ESS = Column("ess", ("ess",), "ess")
REACHED = Column("P(reached)", ("reached",), "probability")


@dataclass(frozen=True)
class Row:
    labels: tuple[str, ...]
    figures: Mapping[str, float | None]
    unit: float
    """The width of the distribution, which decides how many digits are worth showing."""
    description: str = ""
    heavy_tails: bool = False
    trusted: bool = True
    units: str = ""
    """Those of the quantity, such as K."""

    @property
    def flags(self) -> str:
        return "; ".join([NOT_TRUSTWORTHY] * (not self.trusted) + ["heavy tails"] * self.heavy_tails)


@dataclass(frozen=True)
class Table:
    """Print it, or take another form. Text and LaTeX are rounded; CSV and the DataFrame are not."""

    title: str
    label_names: tuple[str, ...]
    columns: Sequence[Column]
    rows: Sequence[Row]
    further: Sequence[Column] = ()
    """Only CSV and the DataFrame have these."""

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd

        index = pd.MultiIndex.from_tuples([row.labels for row in self.rows], names=self.label_names)
        figures = [[row.figures.get(key) for key in self._keys] for row in self.rows]
        frame = pd.DataFrame(figures, index if index.nlevels > 1 else index.get_level_values(0), self._keys, float)
        if self._has_units:
            frame.attrs["units"] = {
                key: row.units for key, row in zip(frame.index, self.rows, strict=True) if row.units
            }
        return frame

    def to_csv(self) -> str:
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow([*self.label_names, *self._keys, "description", "caution", *["units"] * self._has_units])
        for row in self.rows:
            figures = (row.figures.get(key) for key in self._keys)
            units = [inert(row.units)] * self._has_units
            writer.writerow([*map(inert, row.labels), *figures, inert(row.description), row.flags, *units])
        return text.getvalue()

    def to_latex(self) -> str:
        """A `tabular`, which needs the booktabs package."""
        from pylatexenc.latexencode import unicode_to_latex

        head, *body = self._cells()
        numeric, lines = self._numeric, []
        for cells in (head, *body):
            texts = [
                unicode_to_latex(printable(x), unknown_char_policy="replace", unknown_char_warning=False) for x in cells
            ]
            signed = [re.sub(r"(?<!e)-(?=\d)", "$-$", x) if i in numeric else x for i, x in enumerate(texts)]
            # After `\\`, a `[` or `*` would be read as its argument.
            lines.append(re.sub(r"^(?=\s*[\[*])", "{}", " & ".join(signed)) + r" \\")
        layout = "".join("r" if place in numeric else "l" for place in range(len(head)))
        lines[1:1] = [r"\midrule"]
        return "\n".join([rf"\begin{{tabular}}{{{layout}}}", r"\toprule", *lines, r"\bottomrule", r"\end{tabular}", ""])

    def to_html(self) -> str:
        """A `table` element, with the text's rounding."""
        numeric, lines = self._numeric, []
        for place, cells in enumerate(self._cells()):
            tag, trusted = "td" if place else "th", not place or self.rows[place - 1].trusted
            parts = (
                f'<{tag} style="text-align: {"right" if i in numeric else "left"}">{_escaped(cell)}</{tag}>'
                for i, cell in enumerate(cells)
            )
            style = "" if trusted else f' style="{_WARNING_STYLE}"'
            lines.append(f"<tr{style}>{''.join(parts)}</tr>")
        caption = f'<caption style="text-align: left">{_escaped(self.title)}</caption>' * bool(self.title)
        head, body = lines[0], "\n".join(lines[1:])
        return f'<table class="{_NO_MATH}">{caption}\n<thead>{head}</thead>\n<tbody>\n{body}\n</tbody></table>'

    def _repr_html_(self) -> str:
        return self.to_html()

    def __str__(self) -> str:
        return "\n\n".join(filter(None, [printable(self.title), aligned(self._cells(), self._numeric)]))

    __repr__ = __str__

    @property
    def _keys(self) -> list[str]:
        return [key for column in (*self.columns, *self.further) for key in column.keys]

    @property
    def _numeric(self) -> range:
        first = len(self.label_names) + self._has_units
        return range(first, first + len(self.columns))

    @cached_property
    def _has_units(self) -> bool:
        return any(row.units for row in self.rows)

    def _cells(self) -> list[list[str]]:
        """If the first row has heavy tails, its quantiles lead. A label is not repeated down the first column."""
        columns = list(self.columns)
        if self.rows and self.rows[0].heavy_tails:
            places = {"mean": 1, "sd": 1}
            columns.sort(key=lambda x: places.get(x.heading, 0 if x.kind in ("value", "probability") else 2))
        table = [[*[""] * len(self.label_names), *["units"] * self._has_units, *(x.heading for x in columns), ""]]
        for place, row in enumerate(self.rows):
            repeats = len(row.labels) > 1 and place > 0 and row.labels[0] == self.rows[place - 1].labels[0]
            labels = ["" if repeats else row.labels[0], *row.labels[1:], *[row.units] * self._has_units]
            note = "; ".join(filter(None, [row.flags, "" if repeats else row.description]))
            table.append([*labels, *(_cell(row, column) for column in columns), note])
        return table


def terminal_text(table: Table, warnings: Sequence[str], words: Mapping[str, list[str]]) -> str:
    """The table, lines under their headings, and then warnings."""
    return "\n\n".join([str(table), account_text(words), *(printable(f"warning: {line}") for line in warnings)])


def notebook_html(table: Table, warnings: Sequence[str], words: Mapping[str, list[str]]) -> str:
    """Warnings, the table, and then lines under their headings."""
    alerts = (f'<p style="{_WARNING_STYLE}"><b>warning:</b> {_escaped(line)}</p>' for line in warnings)
    notes = (f"<p><b>{_escaped(head)}</b><br>{'<br>'.join(map(_escaped, x))}</p>" for head, x in words.items() if x)
    return "\n".join([f'<div class="{_NO_MATH}">', *alerts, table.to_html(), *notes, "</div>"])


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _cell(row: Row, column: Column) -> str:
    if column.keys[0] not in row.figures:
        return ""
    # Nearly every cell of a long table is one ordinary number.
    is_plain = column.kind == "value" and len(column.keys) == 1 and not row.heavy_tails
    if is_plain and (value := row.figures[column.keys[0]]) is not None and math.isfinite(value):
        return rounded(value, row.unit)
    values = [value for key in column.keys if (value := row.figures[key]) is not None and value == value]
    if len(values) < len(column.keys):
        return "exact" if column.kind == "ess" else "-"
    if column.kind == "score" and len(values) == 2 and not any(values):
        return "best"
    if column.kind == "ratio":
        return " to ".join(f"{value:z.2f}" for value in values)
    if column.kind != "value":
        style = {"probability": ".3f", "ess": ".0f", "score": "z.1f", "signed": "+z.2f", "percent": "+z.0%"}
        return " ± ".join(format(value, style[column.kind]) for value in values)
    is_time = "reached" in row.figures
    text = " to ".join("not reached" if is_time and x == math.inf else rounded(x, row.unit) for x in values)
    return f"({text})" if row.heavy_tails and column.heading in ("mean", "sd") else text


def inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return "'" * text.lstrip().startswith(("=", "+", "-", "@")) + printable(text)
