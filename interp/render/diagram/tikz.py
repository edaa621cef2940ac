"""A layout as TikZ to edit by hand: named styles, named nodes, and arrows that follow when a node is moved."""

from __future__ import annotations

from interp.render.diagram import style
from interp.render.diagram.geometry import Box, Point, bends
from interp.render.diagram.graph import Node
from interp.render.diagram.layout import Layout
from interp.render.diagram.style import Look
from interp.render.equations.formula import Atom, Formula
from interp.render.equations.latex import latex, latex_text
from interp.render.equations.legible import legible

# LaTeX's own 8-point type is wider than the type that was measured, which is the 10-point design shrunk.
_SHRINK = style.SMALL_TYPE / style.LARGE_TYPE


def tikz(layout: Layout, fragment: bool) -> str:
    """A fragment is the `tikzpicture` alone."""
    picture = _picture(layout)
    if layout.scale < 1:
        # TikZ's own `scale` would leave rounded corners and line widths as they were.
        picture = f"\\scalebox{{{layout.scale:.4f}}}{{%\n{picture.rstrip()}}}\n"
    if fragment:
        return picture
    width, height = layout.page.width * layout.scale, layout.page.height * layout.scale
    return "\n".join(
        [
            r"\documentclass{article}",
            rf"\usepackage[paperwidth={width:.2f}bp, paperheight={height + 0.1:.2f}bp, margin=0pt]{{geometry}}",
            r"\usepackage{amsmath,tikz}",
            r"\setlength{\parindent}{0pt}",
            r"\begin{document}",
            picture + r"\end{document}",
            "",
        ]
    )


def _picture(layout: Layout) -> str:
    page = layout.page
    nodes = {node.name: (node, box) for node, box in layout.nodes}

    def at(point: Point) -> str:
        return f"({point.real - page.left:.1f}, {page.bottom - point.imag:.1f})"

    def attached(name: str, point: Point) -> str:
        """TikZ would end the arrow where the corner would be, were it not rounded."""
        node, box = nodes[name]
        if not node.look.is_round or _is_circle(box):
            return f"({node.identifier})"
        offset = point - box.centre
        return f"([shift={{({offset.real:z.1f}, {-offset.imag:z.1f})}}]{node.identifier}.center)"

    def corners(box: Box) -> str:
        return f"{at(Point(box.left, box.bottom))} rectangle {at(Point(box.right, box.top))}"

    body = [rf"\useasboundingbox {corners(page)};"]
    body += (rf"\draw[plate] {corners(box)};" for _, box in layout.plates)
    for node, box in layout.nodes:
        body.append(rf"\node[{_shaped(node.look, box)}] ({node.identifier}) at {at(box.centre)} {{{_caption(node)}}};")
    for (a, b), path in layout.arrows.items():
        turns = (f"{at(start)} .. controls {at(turn)} .. {at(end)}" for start, turn, end in bends(path))
        body.append(rf"\draw[arrow] {' -- '.join([attached(a, path[0]), *turns, attached(b, path[-1])])};")
    body += (rf"\node[{_shaped(look, box)}] at {at(box.centre)} {{}};" for look, box in layout.samples)
    body += (rf"\node[caption] at {at(box.centre)} {{{_typeset(formula)}}};" for formula, box in layout.labels)

    looks = dict.fromkeys([*(node.look for node, _ in layout.nodes), *(look for look, _ in layout.samples)])
    settings = [
        f"x=1bp, y=1bp, line width={style.LINE}bp",
        rf"every node/.style={{inner sep=0, align=center, font=\fontsize{{{style.LARGE_TYPE}}}{{9}}\selectfont}}",
        "size/.style 2 args={minimum width=#1bp, minimum height=#2bp}",
        f"plate/.style={{draw={_colour(style.PLATE_INK)}, rounded corners={style.PLATE_RADIUS}bp}}",
        "arrow/.style={-latex, shorten >=0.3bp}",
        f"caption/.style={{scale={_SHRINK}, text height=7bp, text depth=2bp}}",
        *(f"{look.name}/.style={{{_paint(look)}}}" for look in looks),
    ]
    heading = [f"% {legible(layout.title)}"] * bool(layout.title)
    opening = [*heading, r"\begin{tikzpicture}["]
    lines = [*opening, *(f"    {x}," for x in settings), "  ]", *(f"  {x}" for x in body), r"\end{tikzpicture}", ""]
    return "\n".join(lines)


def _is_circle(box: Box) -> bool:
    return max(box.width, box.height) - 2 * box.radius < 0.01


def _shaped(look: Look, box: Box) -> str:
    if _is_circle(box):
        return f"{look.name}, circle, minimum size={box.width:.4g}bp"
    rounded = f", rounded corners={box.radius:.4g}bp" * look.is_round
    return f"{look.name}, size={{{box.width:.1f}}}{{{box.height:.1f}}}{rounded}"


def _paint(look: Look) -> str:
    if not look.ink:
        return f"text={_colour(look.text_ink)}"
    paint = [f"draw={_colour(look.ink)}", f"fill={_colour(look.fill)}", f"line width={look.weight:.2g}bp"]
    dashes = " ".join(f"{'off' if place % 2 else 'on'} {length}bp" for place, length in enumerate(look.dashes))
    return ", ".join(paint + [f"dash pattern={dashes}"] * bool(dashes))


def _colour(code: str) -> str:
    red, green, blue = bytes.fromhex(code)
    if red == green == blue:
        return f"black!{100 - red / 2.55:.0f}"
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _caption(node: Node) -> str:
    notes = r" \\ ".join(rf"\scalebox{{{_SHRINK}}}{{{_typeset(note)}}}" for note in node.notes)
    return _typeset(node.symbol) + rf" \\[1pt] {notes}" * bool(notes)


def _typeset(formula: Formula) -> str:
    return latex_text(formula.text) if isinstance(formula, Atom) and formula.kind == "text" else f"${latex(formula)}$"
