"""From rows and an order to coordinates."""

from __future__ import annotations

import itertools
from collections.abc import Mapping
from dataclasses import dataclass

from kiwisolver import Expression, Variable

from interp.render.diagram.geometry import Box, Point
from interp.render.diagram.graph import Graph
from interp.render.diagram.labels import LABEL_HEIGHT, LABEL_MARGIN, place_labels
from interp.render.diagram.programme import Programme, value
from interp.render.diagram.rows import Rows, span

NODE_GAP, ROW_GAP = 12, 17
PADDING = 7
"""Between a plate's edge and whatever is next to it."""
SHORTEST_ARROW, NEARLY_UPRIGHT = 18, 9
CLEARANCE = 5
"""Between an arrow and a node that it passes."""
MOST_SIDESTEPS = 15
"""Each slows the solver. In a denser diagram, the remaining arrows bend instead."""

Sides = list[tuple[Variable, Variable]]
"""The left and right of each plate."""


@dataclass(frozen=True)
class Placement:
    nodes: dict[str, Box]
    plates: list[Box]
    labels: list[Box]


@dataclass(frozen=True)
class Measures:
    shapes: Mapping[str, Box]
    """The nodes' boxes, about the origin."""
    label_widths: list[float]
    room: float


class Placer:
    def __init__(self, graph: Graph, rows: Rows, measures: Measures) -> None:
        self._graph, self._rows = graph, rows
        self._shapes, self._label_widths, self._room = measures.shapes, measures.label_widths, measures.room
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
        self._snap(programme, x)
        self._clear_labels(programme, x, sides)
        nodes = {
            name: Box.at(Point(value(x[name]), self._y[self._rows[name]]), (box.width, box.height), box.radius)
            for name, box in self._shapes.items()
        }
        heights = zip(sides, self._tops, self._bottoms, strict=True)
        plates = [Box(value(left), top, value(right), bottom) for (left, right), top, bottom in heights]
        return Placement(nodes, plates, place_labels(plates, self._label_widths, nodes, self._graph.edges))

    def _heights(self) -> tuple[list[float], list[float], list[float]]:
        """Of rows, and of plates' tops and bottoms. Plates that meet have their edges, and so their labels, apart."""
        plates, spans = self._graph.plates, self._spans
        middles, tops, bottoms = [], [0.0] * len(plates), [0.0] * len(plates)

        def depths(ending: list[int]) -> dict[int, int]:
            found: dict[int, int] = {}
            for one in reversed(ending):
                found[one] = 1 + max((found[x] for x in found if plates[x].members & plates[one].members), default=0)
            return found

        floor = edge = 0.0
        for row in range(max(self._rows.values()) + 1):
            height = max((box.height for name, box in self._shapes.items() if self._rows[name] == row), default=0)
            opening = depths([place for place, rows in enumerate(spans) if rows[0] == row])
            arriving = sum(self._rows[a] < self._rows[b] == row for a, b in self._graph.edges)
            top = max(
                floor + ROW_GAP + 2 * min(arriving, 12), edge + PADDING * (max(opening.values(), default=0) + 1.4)
            )
            middles.append(top + height / 2)
            edge = floor = top + height
            for place, depth in opening.items():
                tops[place] = top - depth * PADDING
            for place, depth in depths([place for place, rows in enumerate(spans) if rows[-1] == row]).items():
                bottoms[place] = floor + depth * (LABEL_HEIGHT + 2) + 2
                edge = max(edge, bottoms[place])
        return middles, tops, bottoms

    def _keep_order(self, programme: Programme, order: list[str], x: dict[str, Variable], sides: Sides) -> None:
        """A sweep from left to right, in which each node and side of a plate clears what it last met in its rows."""
        width = programme.variable()
        programme.prefer(width <= 0, 0.3)
        programme.prefer(width <= self._room, 2)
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
            in_same_plates = self._graph.nodes[a].letters == self._graph.nodes[b].letters != ()
            programme.prefer(x[a] == x[b], (1.1 if in_same_plates else 0.5) / (abs(self._rows[a] - self._rows[b]) or 1))
        for name in x:
            parents = [x[a] for a, b in self._graph.edges if b == name and self._rows[a] != self._rows[b]]
            children = [x[b] for a, b in self._graph.edges if a == name]
            for others in (parents, children):
                if len(others) > 1:
                    programme.prefer(sum(others[1:], others[0] + 0) / len(others) == x[name], 0.6)

    def _clear_arrows(self, programme: Programme, x: dict[str, Variable]) -> None:
        """A node steps aside from an arrow that crosses its row."""
        rows = self._rows
        passed = [(a, b, name) for a, b in self._graph.edges for name in x if rows[a] < rows[name] < rows[b]]
        steps = 0
        for a, b, name in passed * 2:
            box = self._shapes[name]
            # It should miss a plate that it has no business in, not run along the edge.
            foreign = sum(name in each.members and each.members.isdisjoint((a, b)) for each in self._graph.plates)
            reach, half = box.width / 2 + CLEARANCE + foreign * PADDING, box.height / 2 - 0.55 * box.radius
            offsets = [x[name] - self._arrow_at(self._y[rows[name]] + dy, a, b, x) for dy in (-half, half)]
            low, high = sorted(value(offset) for offset in offsets)
            if low < reach - 0.1 and high > 0.1 - reach:
                for offset in offsets:
                    programme.prefer(offset >= reach if low + high >= 0 else offset <= -reach, 3)
                programme.solve()
                if (steps := steps + 1) == MOST_SIDESTEPS:
                    return

    def _snap(self, programme: Programme, x: dict[str, Variable]) -> None:
        """An arrow that is nearly upright looks like a slip, and so does a stub between neighbours."""
        for a, b in self._graph.edges:
            apart = value(x[a]) - value(x[b])
            if self._rows[a] == self._rows[b]:
                least = (self._shapes[a].width + self._shapes[b].width) / 2 + SHORTEST_ARROW
                programme.prefer(x[a] - x[b] >= least if apart > 0 else x[b] - x[a] >= least, 5)
            elif abs(apart) < NEARLY_UPRIGHT:
                programme.prefer(x[a] == x[b], 4)
        programme.solve()

    def _clear_labels(self, programme: Programme, x: dict[str, Variable], sides: Sides) -> None:
        """A plate widens until one of its lower corners has room for the label, clear of arrows and other plates."""
        for place in reversed(range(len(sides))):
            (left, right), foot = sides[place], self._bottoms[place]
            levels = foot - LABEL_HEIGHT, foot - 2
            lines = [
                self._arrow_at(level, a, b, x)
                for (a, b), level in itertools.product(self._graph.edges, levels)
                if (self._y[self._rows[a]] < level) != (self._y[self._rows[b]] < level)
            ]
            for other, top, bottom in zip(sides, self._tops, self._bottoms, strict=True):
                lines += [side + 0 for side in other if top < foot < bottom]
            inside = [line for line in lines if value(left) < value(line) < value(right)]
            if inside:
                needed = self._label_widths[place] + 2 * LABEL_MARGIN
                choices = [right - line - needed for line in inside], [line - left - needed for line in inside]
                for spare in max(choices, key=lambda spares: round(min(value(each) for each in spares))):
                    programme.prefer(spare >= 0, 5)
                programme.solve()

    def _arrow_at(self, level: float, a: str, b: str, x: dict[str, Variable]) -> Expression:
        """The x of a straight arrow at this height. The rows are fixed, so it is linear."""
        start, end = self._y[self._rows[a]], self._y[self._rows[b]]
        return x[a] + (x[b] - x[a]) * ((level - start) / (end - start))
