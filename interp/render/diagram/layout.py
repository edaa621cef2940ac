"""Layout: where everything in a diagram goes. The writers only trace it."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from interp.render.diagram.arrows import MARGIN, hits, route
from interp.render.diagram.geometry import Box, Curve, Point, Size, lines_cross
from interp.render.diagram.graph import Graph, Node, Plate
from interp.render.diagram.options import DrawOptions
from interp.render.diagram.order import first_order, good_orders
from interp.render.diagram.place import LABEL_HEIGHT, LABEL_MARGIN, Placement, Placer
from interp.render.diagram.rows import assign_rows
from interp.render.diagram.style import Look
from interp.render.diagram.typeset import Caption, measure
from interp.render.equations.formula import Formula
from interp.render.equations.symbols import label, letter

DIAMETER, SIDE = 26, 22
PAGE_MARGIN = 2
TRIES, STEPS_PER_NODE = 6, 30


@dataclass(frozen=True)
class Layout:
    title: str
    nodes: list[tuple[Node, Box]]
    plates: list[tuple[Plate, Box]]
    arrows: dict[tuple[str, str], Curve]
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
    legend = {label(name): look for name, look in graph.legend.items()}
    small = [*(plate.label for plate in graph.plates), *legend]
    sizes = measure(
        [*(Caption(x.symbol, x.notes) for x in graph.nodes.values()), *(Caption(None, (x,)) for x in small)]
    )
    shapes = {name: _shape(node, size) for (name, node), size in zip(graph.nodes.items(), sizes, strict=False)}
    widths = {formula: size[0] for formula, size in zip(small, sizes[len(shapes) :], strict=True)}

    room = options.room - 2 * PAGE_MARGIN
    placer = Placer(graph, rows, shapes, [widths[plate.label] for plate in graph.plates], room)
    orders = good_orders(graph, rows, start, TRIES, STEPS_PER_NODE * len(start))
    placed = min(map(placer.place, orders), key=lambda each: _ugliness(each, graph, room))
    arrows = route(graph.edges, placed.nodes)
    plates = list(zip(graph.plates, placed.plates, strict=True))
    labels = [(plate.label, _label_box(box, widths[plate.label], placed, arrows)) for plate, box in plates]

    drawn = Box.around([*placed.nodes.values(), *placed.plates, *(curve.bounds for curve in arrows.values())])
    samples, captions = _legend(legend, widths, drawn, room)
    page = Box.around([drawn, *(box for _, box in (*samples, *captions))]).grown(PAGE_MARGIN)
    if options.width:
        page = Box.at(page.centre, (max(page.width, options.room), page.height))
    scale = options.room / page.width if options.width else 1
    nodes = [(node, placed.nodes[name]) for name, node in graph.nodes.items()]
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


def _ugliness(placed: Placement, graph: Graph, room: float) -> float:
    """In points of arrow."""
    boxes = {name: box.grown(MARGIN) for name, box in placed.nodes.items()}
    lines = [(boxes[a].centre, boxes[b].centre) for a, b in graph.edges]
    crossings = sum(lines_cross(*one, *other) for one, other in itertools.combinations(lines, 2))
    blocked = sum(
        hits(Curve(*line), [box for name, box in boxes.items() if name not in edge])
        for edge, line in zip(graph.edges, lines, strict=True)
    )
    width = Box.around([*boxes.values(), *placed.plates]).width
    return sum(abs(b - a) for a, b in lines) + 60 * crossings + 120 * blocked + width + 5 * max(width - room, 0)


def _label_box(plate: Box, width: float, placed: Placement, arrows: Mapping[tuple[str, str], Curve]) -> Box:
    """Along the plate's foot: in a corner, the right one first, or wherever the fewest lines run through it."""
    right, left = plate.right - LABEL_MARGIN - width / 2, plate.left + LABEL_MARGIN + width / 2
    places = [right, left, *(right - step for step in range(2, int(right - left), 2))]
    spots = [Box.at(Point(x, plate.bottom - 1.5 - LABEL_HEIGHT / 2), (width, LABEL_HEIGHT)) for x in places]
    strip = Box.around(spots)
    sides = [Curve(Point(x, box.top), Point(x, box.bottom)) for box in placed.plates for x in (box.left, box.right)]
    lines = [[p for p in curve.points(2) if strip.holds(p)] for curve in (*arrows.values(), *sides)]
    return min(spots, key=lambda spot: sum(any(map(spot.grown(2).holds, points)) for points in lines if points))


def _legend(
    legend: Mapping[Formula, Look], widths: Mapping[Formula, float], drawn: Box, room: float
) -> tuple[list[tuple[Look, Box]], list[tuple[Formula, Box]]]:
    """Centred under the diagram, in as few lines as fit."""
    side, gap, indent = 9, 10, 13
    lines: list[list[Formula]] = [[]]

    def width(line: list[Formula]) -> float:
        return sum(indent + widths[each] + gap for each in line) - gap

    for each in legend:
        if lines[-1] and width([*lines[-1], each]) > min(room, max(drawn.width, 230)):
            lines.append([])
        lines[-1].append(each)
    samples, captions = [], []
    for number, line in enumerate(lines):
        x, y = drawn.centre.real - width(line) / 2, drawn.bottom + 15 + 14 * number
        for each in line:
            look, box = legend[each], Box.at(Point(x + side / 2, y), (side, side), side / 2 * legend[each].is_round)
            if look.ink:
                samples.append((look, box))
            else:
                captions.append((letter("c"), box))
            captions.append((each, Box.at(Point(x + indent + widths[each] / 2, y), (widths[each], LABEL_HEIGHT))))
            x += indent + widths[each] + gap
    return samples, captions
