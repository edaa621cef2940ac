"""From rows and an order to coordinates."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx
from kiwisolver import Variable

from interp.render.diagram.geometry import Box, Point
from interp.render.diagram.graph import Graph
from interp.render.diagram.programme import Programme
from interp.render.diagram.rows import Rows, span

NODE_GAP, ROW_GAP = 13, 20
PADDING = 7
"""Between a plate's edge and whatever is next to it."""
LABEL_HEIGHT, LABEL_MARGIN = 11, 4
CLEARANCE = 5
"""Between an arrow and a node that it passes."""


@dataclass(frozen=True)
class Placement:
    nodes: dict[str, Box]
    plates: list[Box]


class Placer:
    """`shapes` are the nodes' boxes about the origin, and `label_widths` those of the plates' labels."""

    def __init__(
        self, graph: Graph, rows: Rows, shapes: Mapping[str, Box], label_widths: list[float], room: float
    ) -> None:
        self._graph, self._rows, self._shapes, self._label_widths, self._room = graph, rows, shapes, label_widths, room
        self._spans = [span(plate, rows) for plate in graph.plates]
        self._y, self._tops, self._bottoms = self._heights()

    def place(self, order: list[str]) -> Placement:
        programme = Programme()
        x = {name: programme.variable() for name in order}
        sides = [(programme.variable(), programme.variable()) for _ in self._graph.plates]
        self._keep_order(programme, order, x, sides)
        self._straighten(programme, x)
        for (left, right), width in zip(sides, self._label_widths, strict=True):
            programme.require(right - left >= width + 2 * LABEL_MARGIN)
            programme.prefer(right <= left, 0.8)
        for plate, (left, right) in zip(self._graph.plates, sides, strict=True):
            first, *_, last = [x[name] for name in order if name in plate.members] * 2
            programme.prefer(first + last == left + right, 0.05)
        programme.solve()
        self._clear_arrows(programme, x)
        nodes = {
            name: Box.at(Point(x[name].value(), self._y[self._rows[name]]), (box.width, box.height), box.radius)
            for name, box in self._shapes.items()
        }
        heights = zip(sides, self._tops, self._bottoms, strict=True)
        return Placement(
            nodes, [Box(left.value(), top, right.value(), bottom) for (left, right), top, bottom in heights]
        )

    def _heights(self) -> tuple[list[float], list[float], list[float]]:
        """Of rows, and of plates' tops and bottoms. Plates that meet have their edges, and so their labels, apart."""
        plates, spans = self._graph.plates, self._spans
        middles, tops, bottoms = [], [0.0] * len(plates), [0.0] * len(plates)

        def depths(ending: list[int]) -> dict[int, int]:
            found: dict[int, int] = {}
            for one in reversed(ending):
                found[one] = 1 + max((found[x] for x in found if plates[x].members & plates[one].members), default=0)
            return found

        floor = edge = -float(ROW_GAP)
        for row in range(max(self._rows.values()) + 1):
            height = max((box.height for name, box in self._shapes.items() if self._rows[name] == row), default=0)
            opening = depths([place for place, rows in enumerate(spans) if rows[0] == row])
            top = max(floor + ROW_GAP, edge + PADDING * (max(opening.values(), default=0) + 1.4))
            middles.append(top + height / 2)
            edge = floor = top + height
            for place, depth in opening.items():
                tops[place] = top - depth * PADDING
            for place, depth in depths([place for place, rows in enumerate(spans) if rows[-1] == row]).items():
                bottoms[place] = floor + depth * (LABEL_HEIGHT + 2) + 2
                edge = max(edge, bottoms[place])
        return middles, tops, bottoms

    def _keep_order(
        self, programme: Programme, order: list[str], x: dict[str, Variable], sides: list[tuple[Variable, Variable]]
    ) -> None:
        """A sweep from left to right, in which each node and side of a plate clears what it last met in its rows."""
        width = programme.variable()
        programme.prefer(width <= 0, 0.3)
        programme.prefer(width <= self._room, 8)
        last: dict[int, tuple[Variable, float]] = {}

        def put(centre: Variable, rows: range, reach: float = 0) -> None:
            for before, its_reach in {id(last[row][0]): last[row] for row in rows if row in last}.values():
                gap = NODE_GAP if reach and its_reach else PADDING
                programme.require(centre >= before + its_reach + gap + reach)
            if any(row not in last for row in rows):
                programme.require(centre >= reach)
            last.update(dict.fromkeys(rows, (centre, reach)))

        members = [[name for name in order if name in plate.members] for plate in self._graph.plates]
        plates = list(zip(members, sides, self._spans, strict=True))
        for name in order:
            for names, (left, _), rows in plates:
                if name == names[0]:
                    put(left, rows)
            put(x[name], range(self._rows[name], self._rows[name] + 1), self._shapes[name].width / 2)
            for names, (_, right), rows in reversed(plates):
                if name == names[-1]:
                    put(right, rows)
        for centre, reach in last.values():
            programme.require(width >= centre + reach)

    def _straighten(self, programme: Programme, x: dict[str, Variable]) -> None:
        """Arrows are upright if they can be, and a node is midway between its parents or its children."""
        for a, b in self._graph.edges:
            programme.prefer(x[a] == x[b], 0.5 / abs(self._rows[a] - self._rows[b]))
        arrows = nx.DiGraph(self._graph.edges)
        for name in arrows:
            for others in (list(arrows.predecessors(name)), list(arrows.successors(name))):
                if len(others) > 1:
                    programme.prefer(sum(x[other] for other in others) / len(others) == x[name], 0.6)

    def _clear_arrows(self, programme: Programme, x: dict[str, Variable]) -> None:
        """A node steps aside from an arrow that crosses its row. The rows are fixed, so this too is linear."""
        rows, y = self._rows, self._y
        passing = []
        for (a, b), name in itertools.product(self._graph.edges, x):
            if min(rows[a], rows[b]) < rows[name] < max(rows[a], rows[b]):
                box = self._shapes[name]
                levels = (y[rows[name]] + side * (box.height / 2 - 0.55 * box.radius) for side in (-1, 1))
                shares = ((level - y[rows[a]]) / (y[rows[b]] - y[rows[a]]) for level in levels)
                passing.append(([x[name] - (1 - t) * x[a] - t * x[b] for t in shares], box.width / 2 + CLEARANCE))
        while blocked := next((each for each in passing if _is_blocked(*each)), None):
            passing = [each for each in passing if each is not blocked]
            offsets, reach = blocked
            side = 1 if sum(offset.value() for offset in offsets) >= 0 else -1
            for offset in offsets:
                programme.prefer(side * offset >= reach, 3)
            programme.solve()


def _is_blocked(offsets: list, reach: float) -> bool:
    values = [offset.value() for offset in offsets]
    return min(values) < reach - 0.1 and max(values) > 0.1 - reach
