"""An arrow is straight, unless a node is in its way."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping

from interp.render.diagram.geometry import Box, Curve, Point

_SWERVES = sorted(
    itertools.product((0, 20, -20, 45, -45, 80, -80, 130, -130), repeat=2),
    key=lambda pair: abs(pair[0]) + abs(pair[1]) + 1.5 * abs(pair[0] - pair[1]),
)
MARGIN = 2.5


def route(edges: list[tuple[str, str]], boxes: Mapping[str, Box]) -> dict[tuple[str, str], Curve]:
    routes: dict[tuple[str, str], Curve] = {}
    for a, b in edges:
        obstacles = [box.grown(MARGIN) for name, box in boxes.items() if name not in (a, b)]
        tried = []
        for curve in _candidates(boxes[a], boxes[b], is_return=(b, a) in routes):
            tried.append((hits(curve, obstacles), curve))
            if not tried[-1][0]:
                break
        routes[a, b] = min(tried, key=lambda each: each[0])[1]
    return routes


def hits(curve: Curve, boxes: list[Box]) -> int:
    bounds = curve.bounds
    near = [box for box in boxes if box.overlaps(bounds)]
    points = curve.points() if near else []
    return sum(any(map(box.holds, points)) for box in near)


def _candidates(start: Box, end: Box, is_return: bool) -> Iterator[Curve]:
    """The least bent come first. The arrow that closes a cycle of two must bend, to be seen."""

    def through(first: Point, second: Point) -> Curve:
        return Curve(start.edge_towards(first), end.edge_towards(second), (first, second))

    straight = Curve(start.edge_towards(end.centre), end.edge_towards(start.centre))
    step = end.centre - start.centre
    top, bottom = (start.bottom, end.top) if step.imag > 0 else (start.top, end.bottom)
    if not is_return:
        yield straight
        for lean in (0.2, 0.05):
            middle = (top + bottom) / 2
            yield through(
                Point((start.centre + lean * step).real, middle), Point((end.centre - lean * step).real, middle)
            )
    first = Point((start.centre + step / 3).real, top + (bottom - top) / 4)
    second = Point((end.centre - step / 3).real, bottom - (bottom - top) / 4)
    for one, other in _SWERVES[is_return:]:
        yield through(first + one, second + other)
