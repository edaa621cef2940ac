"""Diagram: a spec's plate diagram, in any format."""

from __future__ import annotations

import os
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from interp.errors import fault
from interp.output import replacing, write_marked
from interp.render.diagram.graph import build_graph
from interp.render.diagram.layout import Layout, lay_out
from interp.render.diagram.options import DrawOptions
from interp.render.diagram.picture import picture, svg
from interp.render.diagram.style import SMALL_TYPE
from interp.render.diagram.tikz import tikz
from interp.render.equations.legible import lost_characters
from interp.render.equations.linear import plain
from interp.render.equations.written import Written

SMALLEST_TYPE = 5
"""In points: what journals accept in a figure."""


class Diagram:
    """Made by `Spec.draw`. The same spec and options always give the same bytes."""

    def __init__(self, written: Written, options: DrawOptions, sizes: Mapping[str, int]) -> None:
        self._graph = build_graph(written, options, sizes)
        self._options = options
        if not self._graph.nodes:
            raise fault("this spec has no variable, so there is nothing to draw")

    @cached_property
    def layout(self) -> Layout:
        return lay_out(self._graph, self._options)

    @property
    def warnings(self) -> list[str]:
        size = SMALL_TYPE * self.layout.scale
        advice = f"to fit the column, the smallest type shrank to {size:.1f} points: show less, or use a wider column"
        shown = [*(x for node in self._graph.nodes.values() for x in node.notes), *(x for x, _ in self.layout.labels)]
        return [advice] * (size < SMALLEST_TYPE) + lost_characters(map(plain, shown))

    def to_svg(self) -> str:
        """An `<svg>` element that needs no font, script or network."""
        return svg(self.layout)

    _repr_svg_ = to_svg

    def to_tikz(self) -> str:
        return tikz(self.layout, self._options.fragment)

    def to_dot(self) -> str:
        from interp.render.diagram.dot import dot

        return dot(self._graph, self._options)

    def save(self, path: str | os.PathLike) -> None:
        """The ending chooses the format: .svg, .pdf, .png, .dot or .tex."""
        writers = {
            ".svg": lambda: self.to_svg().encode(),
            ".pdf": lambda: picture(self.layout, "pdf"),
            ".png": lambda: picture(self.layout, "png"),
            ".dot": lambda: self.to_dot().encode(),
            ".tex": lambda: self.to_tikz().encode(),
        }
        if (suffix := Path(path).suffix.lower()) not in writers:
            raise fault(
                f"cannot tell what format to write {path} in", fix=f"end the name in one of {' '.join(writers)}"
            )
        content = writers[suffix]()
        if suffix == ".tex":
            return write_marked(path, content.decode(), "%")
        with replacing(path) as temporary:
            temporary.write_bytes(content)

    def __repr__(self) -> str:
        return f"<interp.Diagram {self._graph.title!r}>"
