"""Layout: where everything in a diagram goes. The writers only trace it."""

from __future__ import annotations

from dataclasses import dataclass

from interp.render.diagram.arrows import route
from interp.render.diagram.geometry import Box, Path, Size
from interp.render.diagram.graph import Graph, Node, Plate
from interp.render.diagram.legend import place_legend
from interp.render.diagram.options import DrawOptions
from interp.render.diagram.order import first_order
from interp.render.diagram.place import Measures
from interp.render.diagram.rows import assign_rows
from interp.render.diagram.search import tidy_placement
from interp.render.diagram.style import Look
from interp.render.diagram.typeset import Caption, measure
from interp.render.equations.formula import Formula
from interp.render.equations.symbols import label

DIAMETER, SIDE = 26, 22
PAGE_MARGIN = 2


@dataclass(frozen=True)
class Layout:
    title: str
    nodes: list[tuple[Node, Box]]
    plates: list[tuple[Plate, Box]]
    arrows: dict[tuple[str, str], Path]
    labels: list[tuple[Formula, Box]]
    """Those of the plates, then those of the legend."""
    samples: list[tuple[Look, Box]]
    """The legend's shapes."""
    page: Box
    scale: float
    """Below 1 if the diagram had to shrink to fit its column."""


def lay_out(graph: Graph, options: DrawOptions) -> Layout:
    rows = assign_rows(graph)
    graph, start = first_order(graph, rows)
    small = [*(plate.label for plate in graph.plates), *map(label, graph.legend)]
    sizes = measure(
        [*(Caption(x.symbol, x.notes) for x in graph.nodes.values()), *(Caption(None, (x,)) for x in small)]
    )
    shapes = {name: _shape(node, size) for (name, node), size in zip(graph.nodes.items(), sizes, strict=False)}
    widths = {formula: size[0] for formula, size in zip(small, sizes[len(shapes) :], strict=True)}

    measures = Measures(shapes, [widths[plate.label] for plate in graph.plates], options.room - 2 * PAGE_MARGIN)
    placed = tidy_placement(graph, rows, start, measures)
    arrows = route(graph.edges, placed.nodes, placed.labels)
    turns = (Box.at(point, (0, 0)) for path in arrows.values() for point in path)
    drawn = Box.around([*placed.nodes.values(), *placed.plates, *turns])
    samples, captions = place_legend(graph.legend, widths, drawn, measures.room)

    page = Box.around([drawn, *(box for _, box in (*samples, *captions))]).grown(PAGE_MARGIN)
    if options.width:
        page = Box.at(page.centre, (max(page.width, options.room), page.height))
    scale = round(options.room / page.width, 6) if options.width else 1
    nodes = [(node, placed.nodes[name]) for name, node in graph.nodes.items()]
    plates = list(zip(graph.plates, placed.plates, strict=True))
    labels = [(plate.label, box) for plate, box in zip(graph.plates, placed.labels, strict=True)]
    return Layout(graph.title, nodes, plates, arrows, labels + captions, samples, page, scale)


def _shape(node: Node, text: Size) -> Box:
    width, height = text
    if node.look.ink is None:
        return Box.at(0, (width + 5, height + 6), 3)
    if node.notes:
        size = max(width + (14 if node.look.is_round else 10), DIAMETER), height + 11
    else:
        least = DIAMETER if node.look.is_round else SIDE
        size = least if width + 6 <= least else width + 11, least
    return Box.at(0, size, DIAMETER / 2 if node.look.is_round else 0)
