"""Boxes and curves, in points, with y running down the page."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterable
from dataclasses import dataclass

Point = complex
"""x + yj, so that points add and scale."""
Size = tuple[float, float]


@dataclass(frozen=True)
class Box:
    left: float
    top: float
    right: float
    bottom: float
    radius: float = 0
    """Of its corners. A circle is a box too."""

    @classmethod
    def at(cls, centre: Point, size: Size, radius: float = 0) -> Box:
        x, y = size[0] / 2, size[1] / 2
        return cls(centre.real - x, centre.imag - y, centre.real + x, centre.imag + y, radius)

    @classmethod
    def around(cls, boxes: Iterable[Box]) -> Box:
        left, top, right, bottom, _ = zip(*map(dataclasses.astuple, boxes), strict=True)
        return cls(min(left), min(top), max(right), max(bottom))

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.bottom - self.top

    @property
    def centre(self) -> Point:
        return Point(self.left + self.right, self.top + self.bottom) / 2

    def grown(self, margin: float) -> Box:
        return Box(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin, self.radius + margin
        )

    def overlaps(self, other: Box) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def holds(self, point: Point) -> bool:
        x, y, radius = point.real, point.imag, self.radius
        if not (self.left < x < self.right and self.top < y < self.bottom):
            return False
        across = max(self.left + radius - x, x - self.right + radius, 0)
        down = max(self.top + radius - y, y - self.bottom + radius, 0)
        return math.hypot(across, down) <= radius

    def edge_towards(self, point: Point) -> Point:
        inside = self.centre
        outside = inside + (point - inside) / abs(point - inside) * (self.width + self.height)
        while abs(outside - inside) > 0.05:
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self.holds(middle) else (inside, middle)
        return outside


@dataclass(frozen=True)
class Curve:
    """A straight line, or a cubic Bézier curve with two control points."""

    start: Point
    end: Point
    controls: tuple[Point, ...] = ()

    def points(self, spacing: float = 4) -> list[Point]:
        a, d = self.start, self.end
        b, c = self.controls or (a + (d - a) / 3, d - (d - a) / 3)
        steps = math.ceil((abs(b - a) + abs(c - b) + abs(d - c)) / spacing) or 1
        shares = (step / steps for step in range(steps + 1))
        return [(1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t**3 * d for t in shares]

    @property
    def bounds(self) -> Box:
        points = self.points(8) if self.controls else [self.start, self.end]
        xs, ys = [point.real for point in points], [point.imag for point in points]
        return Box(min(xs), min(ys), max(xs), max(ys))


def lines_cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the line from a to b crosses that from c to d."""

    def side(start: Point, end: Point, point: Point) -> float:
        return ((end - start).conjugate() * (point - start)).imag

    return side(a, b, c) * side(a, b, d) < -1e-6 and side(c, d, a) * side(c, d, b) < -1e-6
