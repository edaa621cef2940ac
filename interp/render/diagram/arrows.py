"""An arrow is straight, unless a node or label is in its way. Then it takes the shortest way round."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Collection, Mapping

import networkx as nx

from interp.render.diagram.geometry import Box, Path, Point
from interp.render.diagram.graph import MANY_ARROWS

NEAREST = 1.5
BERTH, LANE = 5, 2.5
"""How far from a box an arrow turns, and how much further each next arrow does."""
TURN, COLLISION = 8, 1000
"""Costs, in points of arrow."""


def route(edges: list[tuple[str, str]], nodes: Mapping[str, Box], labels: list[Box]) -> dict[tuple[str, str], Path]:
    routes: dict[tuple[str, str], Path] = {}
    passed: Counter[Box] = Counter()
    for a, b in edges:
        if (b, a) in routes:
            # A cycle of two is one line with two heads.
            routes[a, b] = routes[b, a][::-1]
            continue
        obstacles = [*(box for name, box in nodes.items() if name not in (a, b)), *labels]
        path: Path = nodes[a].centre, nodes[b].centre
        if len(edges) > MANY_ARROWS and any(_touches(path, box) for box in obstacles):
            detour = _between_rows(nodes[a], nodes[b], nodes.values())
            path = path if any(_touches(detour, box) for box in obstacles) else detour
        met: list[Box] = []
        while new := [box for box in obstacles if box not in met and _touches(path, box)]:
            met += new
            turns = [turn for box in met for turn in box.grown(BERTH + LANE * passed[box]).outline()]
            outside = [turn for turn in turns if not any(nodes[end].grown(BERTH).holds(turn) for end in (a, b))]
            path = _shortest(path[0], path[-1], outside, met)
        passed.update(met)
        routes[a, b] = nodes[a].edge_towards(path[1]), *path[1:-1], nodes[b].edge_towards(path[-2])
    return routes


def _between_rows(start: Box, end: Box, nodes: Collection[Box]) -> Path:
    """Out of one row, along the gap, and into the other: much quicker to find than a way round each node."""

    def beside_row(box: Box, is_below: bool, margin: float) -> Point:
        row = Box.around(x for x in nodes if x.top < box.centre.imag < x.bottom).grown(margin)
        return Point(box.centre.real, row.bottom if is_below else row.top)

    leaving = beside_row(start, end.bottom > start.top, BERTH)
    arriving = beside_row(end, end.top < start.bottom, 2 * BERTH)
    return start.centre, leaving, arriving, end.centre


def _shortest(start: Point, end: Point, turns: list[Point], obstacles: list[Box]) -> Path:
    def cost(a: Point, b: Point, _: dict) -> float:
        return abs(b - a) + TURN + COLLISION * sum(box.is_near(a, b, NEAREST) for box in obstacles)

    ways = nx.complete_graph(dict.fromkeys([start, end, *turns]))
    return tuple(nx.astar_path(ways, start, end, lambda a, b: abs(b - a), cost))


def _touches(path: Path, box: Box) -> bool:
    return any(box.is_near(a, b, NEAREST) for a, b in itertools.pairwise(path))
