"""A layout as SVG, PDF or PNG, by way of one Typst page."""

from __future__ import annotations

from html import escape
from typing import Literal

from interp.render.diagram import style
from interp.render.diagram.geometry import Box, Path, Point, bends
from interp.render.diagram.layout import Layout
from interp.render.diagram.style import Look
from interp.render.diagram.typeset import PREAMBLE, Caption, compiler, string
from interp.render.equations.legible import one_line
from interp.render.equations.linear import plain

PIXELS_PER_INCH = 600
MOST_PIXELS = 10_000
"""Along one side."""


def picture(layout: Layout, form: Literal["svg", "pdf", "png"]) -> bytes:
    inches = max(layout.page.width, layout.page.height) * layout.scale / 72
    made = compiler(_page(layout)).compile(format=form, ppi=min(PIXELS_PER_INCH, MOST_PIXELS / inches), pdf_tags=False)
    assert isinstance(made, bytes)
    return made


def svg(layout: Layout) -> str:
    """Letters are outlines, which need no font. Unseen text lies over them, to search, select and read aloud."""
    opening, _, body = picture(layout, "svg").decode().rstrip().removesuffix("</svg>").partition(">")
    page = layout.page
    unseen = [f'<g transform="scale({layout.scale:.4f}) translate({-page.left:.2f} {-page.top:.2f})" fill-opacity="0">']
    for node, box in layout.nodes:
        tip = escape(one_line(": ".join(filter(None, [node.name, node.description]))))
        unseen.append(f"<g><title>{tip}</title>{_unseen(' '.join(map(plain, [node.symbol, *node.notes])), box)}</g>")
    unseen += (_unseen(plain(formula), box) for formula, box in layout.labels)
    title = escape(one_line(layout.title) or "Plate diagram")
    return "\n".join([f'{opening} role="img">', f"<title>{title}</title>", body, *unseen, "</g>", "</svg>", ""])


def _unseen(text: str, box: Box) -> str:
    place = f'x="{box.left:.2f}" y="{box.centre.imag + 3:.2f}" textLength="{box.width:.2f}"'
    return f'<text {place} lengthAdjust="spacingAndGlyphs" font-size="{style.SMALL_TYPE}">{escape(text)}</text>'


def _page(layout: Layout) -> str:
    page, scale = layout.page, layout.scale
    plate = f'stroke: {style.LINE}pt + rgb("{style.PLATE_INK}"), radius: {style.PLATE_RADIUS}pt'
    parts = [_placed(box, f"rect(width: 100%, height: 100%, {plate})") for _, box in layout.plates]
    parts += map(_arrow, layout.arrows.values())
    for node, box in layout.nodes:
        parts += [_shape(node.look, box), _caption(Caption(node.symbol, node.notes), box, node.look.text_ink)]
    parts += (_shape(look, box) for look, box in layout.samples)
    parts += (_caption(Caption(None, (formula,)), box) for formula, box in layout.labels)
    whole = f"move(dx: {-page.left:.2f}pt, dy: {-page.top:.2f}pt, box({{\n" + "\n".join(parts) + "\n}))"
    return (
        f"#set document(title: {string(one_line(layout.title))}, date: none)\n"
        f"#set page(width: {page.width * scale:.2f}pt, height: {page.height * scale:.2f}pt, margin: 0pt)\n"
        f"{PREAMBLE}#place(scale({100 * scale:.3f}%, origin: top + left, {whole}))"
    )


def _placed(box: Box, content: str) -> str:
    frame = f"box(width: {box.width:.2f}pt, height: {box.height:.2f}pt, place(center + horizon, {content}))"
    return f"place(top + left, dx: {box.left:.2f}pt, dy: {box.top:.2f}pt, {frame})"


def _caption(caption: Caption, box: Box, ink: str = style.INK) -> str:
    """With room to spare, or rounding could break its line."""
    return _placed(box.grown(5), f'text(fill: rgb("{ink}"), {caption})')


def _shape(look: Look, box: Box) -> str:
    dashes = f"({', '.join(f'{each}pt' for each in look.dashes)})" if look.dashes else "none"
    stroke = f'(paint: rgb("{look.ink}"), thickness: {look.weight}pt, dash: {dashes})' if look.ink else "none"
    paint = f'fill: rgb("{look.fill}"), stroke: {stroke}'
    outer_radius = box.radius + look.weight / 2 if look.is_round else 0
    return _placed(box, f"rect(width: 100%, height: 100%, radius: {outer_radius:.2f}pt, {paint})")


def _arrow(path: Path) -> str:
    heading = (path[-1] - path[-2]) / abs(path[-1] - path[-2])
    tip = path[-1] - 0.6 * heading
    notch, *barbs = (tip - heading * offset for offset in (4, 5.4 + 2j, 5.4 - 2j))
    turns = (f"curve.line({_point(a)}), curve.quad({_point(b)}, {_point(c)})" for a, b, c in bends(path))
    shaft = ", ".join([*turns, f"curve.line({_point(notch)})"])
    head = ", ".join(map(_point, (tip, barbs[0], notch, barbs[1])))
    ink = f'rgb("{style.INK}")'
    return (
        f"place(top + left, curve(stroke: {style.LINE}pt + {ink}, curve.move({_point(path[0])}), {shaft}))\n"
        f"place(top + left, polygon(fill: {ink}, {head}))"
    )


def _point(point: Point) -> str:
    return f"({point.real:.2f}pt, {point.imag:.2f}pt)"
