"""Plot: a matplotlib Figure in a journal's sizes, which carries the numbers that it shows."""

from __future__ import annotations

import io
import math
import os
import string
import textwrap
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import matplotlib.style
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from interp.errors import fault
from interp.output import check_writable, replacing
from interp.render.diagram.options import COLUMNS
from interp.render.figures.chart import TEXT_COLUMNS
from interp.render.figures.drawing.lettering import literal
from interp.results.table import inert
from interp.wording import listing

INCHES = {name: centimetres / 2.54 for name, centimetres in COLUMNS.items()}
FORMATS = {"pdf": {"CreationDate": None}, "svg": {"Date": None}, "png": {}}
"""With the metadata to leave out, so that the same figure gives the same bytes."""
_LINE = 0.15
"""The height of a line of text, in inches."""
_CHARACTERS_PER_INCH = 17
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.titlelocation": "left",
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 7),
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "xtick.major.size": 2.5,
    "ytick.major.size": 2.5,
    "lines.linewidth": 1.2,
    "lines.solid_capstyle": "butt",
    "legend.fontsize": 7,
    "legend.frameon": False,
    "legend.columnspacing": 1.4,
    "legend.handletextpad": 0.6,
    "pdf.fonttype": 42,  # Journals refuse Type 3 fonts.
    "svg.hashsalt": "interp",
    "savefig.dpi": 300,
}


def styled() -> AbstractContextManager:
    """The user's own settings neither reach the figure nor are changed by it."""
    return matplotlib.style.context(_STYLE, after_reset=True)


class Plot(Figure):
    """Change it as any other Figure. `numbers` holds what is drawn, and `caption` says how to read it."""

    def __init__(self, kind: str, numbers: pd.DataFrame, caption: str, ok: bool, width: float | None) -> None:
        super().__init__(layout="constrained")
        self.kind, self.numbers, self.caption, self.ok, self._width = kind, numbers, caption, ok, width
        self.panel_axes: list[Axes] = []
        self.infinity = "∞"
        """What an axis calls it."""
        self.finish: Callable[[], None] | None = None
        """Drawing that must wait until the size and the limits are settled."""

    def save(self, path: str | os.PathLike) -> None:
        """As PDF, SVG or PNG; or if the name ends in .csv, the numbers."""
        form = checked_format(path, (*FORMATS, "csv"))
        if form == "csv" and _is_another_table(check_writable(path)):
            raise fault(f"{path} exists, and is not the numbers of a figure", fix="choose another name, or remove it")
        with replacing(path) as temporary:
            if form == "csv":
                temporary.write_text(self.to_csv(), encoding="utf-8", newline="")
            elif form == "svg":
                temporary.write_text(self.to_svg(), encoding="utf-8")
            else:
                self.savefig(temporary, format=form, metadata=FORMATS[form])

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with styled():
            super().savefig(*arguments, **options)

    def to_csv(self) -> str:
        table = self.numbers.map(lambda cell: inert(cell) if isinstance(cell, str) else cell)
        return table.to_csv(index=False, lineterminator="\n")

    def to_svg(self) -> str:
        """Letters are outlines, which need no font. Unseen text lies over them, to search, select and read aloud."""
        outlined, with_text = self._svg("path"), ElementTree.fromstring(self._svg("none"))
        for element in with_text.iter():
            element.tag = element.tag.rpartition("}")[2]
        unseen = ElementTree.Element("g", opacity="0")
        for group in with_text.iter("g"):
            unseen.extend(list(group) if group.get("id", "").startswith("text_") else [])
        return outlined.replace("</svg>", f"{ElementTree.tostring(unseen, 'unicode')}\n</svg>")

    def _svg(self, letters: str) -> str:
        with styled(), matplotlib.rc_context({"svg.fonttype": letters}):
            super().savefig(text := io.StringIO(), format="svg", metadata=FORMATS["svg"])
        return text.getvalue()

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def complete(self) -> None:
        finish, self.finish = self.finish, None
        if finish:
            finish()

    def widen(self, inches: float) -> float:
        """Sets the width, unless the user has. Returns the one that holds."""
        self._width = self._width or inches
        return self._width

    def panels(self, count: int, height: float, across: int = 3, share_y: bool = False) -> list[Axes]:
        """Axes of this height in inches, lettered if there are several. Without a given width, these decide it."""
        width = self._width or INCHES["two-column" if count > 1 else "one-column"]
        most = max(round(across * width / INCHES["two-column"] - 0.01), 1)
        rows = math.ceil(count / most)
        columns = math.ceil(count / rows)
        self.set_size_inches(width, rows * (height + _LINE * (count > 1)))
        axes = self.panel_axes = [self.add_subplot(rows, columns, place + 1) for place in range(count)]
        for ax in axes:
            ax.locator_params(steps=[1, 2, 5, 10])
        for letter, ax in zip(string.ascii_lowercase, axes if count > 1 else [], strict=False):
            ax.set_title(f"({letter})")
            if share_y and ax is not axes[0]:
                ax.sharey(axes[0])
        return axes

    def key(self, entries: Mapping[str, Artist | tuple[Artist, ...]]) -> None:
        """A legend below the axes, where it can hide nothing."""
        room = self.get_figwidth() * _CHARACTERS_PER_INCH
        labels = [text if "$" in text else textwrap.fill(text, int(room) - 10) for text in entries]
        handles: list[Any] = list(entries.values())
        for rows in range(1, len(labels) + 1):
            columns = math.ceil(len(labels) / rows)
            legend = self.legend(handles, labels, loc="outside lower center", ncols=columns)
            size = legend.get_window_extent()
            if size.width < 0.97 * self.bbox.width or columns == 1:
                self.set_figheight(self.get_figheight() + size.height / self.dpi + 0.08)
                return
            legend.remove()

    def scale(self, colours: ScalarMappable, axes: list[Axes], label: str, side: str = "right") -> None:
        """The key to a range of colours."""
        bar = self.colorbar(
            colours, ax=axes, location=side, shrink=0.8, aspect=30, pad=0.03, ticks=MaxNLocator(6, steps=[1, 2, 5, 10])
        )
        bar.set_label(label)
        bar.ax.spines[:].set_linewidth(0.4)

    def head(self, text: str, **style: Any) -> None:
        """Adds lines above all that is there."""
        per_inch = _CHARACTERS_PER_INCH * 7 / style["fontsize"] * (0.85 if "fontweight" in style else 1)
        lines = textwrap.wrap(text, int(self.get_figwidth() * per_inch))
        engine: Any = self.get_layout_engine()
        below = engine.get()["rect"][3] * self.get_figheight()
        start = self.get_figheight()
        self.set_figheight(start + len(lines) * _LINE)
        engine.set(rect=(0, 0, 1, below / self.get_figheight()))
        corner = ScaledTranslation(0.04, start - 0.02, self.dpi_scale_trans)
        self.text(0, 0, literal("\n".join(lines)), transform=self.transFigure + corner, va="bottom", **style)


def _is_another_table(path: Path) -> bool:
    """It may be the very data of the fit."""
    if not path.exists():
        return False
    with path.open("rb") as file:
        return file.read(len(heading := ",".join(TEXT_COLUMNS).encode())) not in (heading, b"")


def checked_format(path: str | os.PathLike, offered: tuple[str, ...]) -> str:
    check_writable(path)
    if (form := Path(path).suffix.lower().removeprefix(".")) not in offered:
        raise fault(f"cannot write {path}: its name must end in {listing((f'.{x}' for x in offered), last='or')}")
    return form
