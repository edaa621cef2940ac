"""Boxes and lines, in points, with y running down the page."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

Point = complex
"""x + yj, so that points add and scale."""
Size = tuple[float, float]
Path = tuple[Point, ...]

LONGEST_BEND = 12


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
        left, top, right, bottom = zip(*((x.left, x.top, x.right, x.bottom) for x in boxes), strict=True)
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

    @property
    def sides(self) -> list[tuple[Point, Point]]:
        corners = Box(self.left, self.top, self.right, self.bottom).outline()[::2]
        return list(zip(corners, [*corners[1:], corners[0]], strict=True))

    def outline(self) -> list[Point]:
        """The corners of the octagon round it, clockwise."""
        left, top, right, bottom, cut = self.left, self.top, self.right, self.bottom, (2 - math.sqrt(2)) * self.radius
        xs = left, left + cut, right - cut, right, right, right - cut, left + cut, left
        ys = top + cut, top, top, top + cut, bottom - cut, bottom, bottom, bottom - cut
        return [Point(x, y) for x, y in zip(xs, ys, strict=True)]

    def grown(self, margin: float) -> Box:
        return Box(
            self.left - margin, self.top - margin, self.right + margin, self.bottom + margin, self.radius + margin
        )

    def overlaps(self, other: Box) -> bool:
        return (
            self.left < other.right and other.left < self.right and self.top < other.bottom and other.top < self.bottom
        )

    def surrounds(self, other: Box) -> bool:
        return self.left < other.left < other.right < self.right and self.top < other.top < other.bottom < self.bottom

    def holds(self, point: Point) -> bool:
        x, y, radius = point.real, point.imag, self.radius
        if not (self.left < x < self.right and self.top < y < self.bottom):
            return False
        across = max(self.left + radius - x, x - self.right + radius, 0)
        down = max(self.top + radius - y, y - self.bottom + radius, 0)
        return math.hypot(across, down) <= radius

    def is_near(self, start: Point, end: Point, margin: float) -> bool:
        """Whether a straight line comes this close. It may say so of one that only points at a corner close by."""
        if min(start.imag, end.imag) >= self.bottom + margin or max(start.imag, end.imag) <= self.top - margin:
            return False
        if min(start.real, end.real) >= self.right + margin or max(start.real, end.real) <= self.left - margin:
            return False
        heading = (end - start) / abs(end - start)
        across, down = self.width / 2 - self.radius, self.height / 2 - self.radius
        reach = across * abs(heading.imag) + down * abs(heading.real) + self.radius
        return abs(((self.centre - start) / heading).imag) < reach + margin

    def edge_towards(self, point: Point) -> Point:
        inside = self.centre
        outside = inside + (point - inside) / abs(point - inside) * (self.width + self.height)
        while abs(outside - inside) > 0.05:
            middle = (inside + outside) / 2
            inside, outside = (middle, outside) if self.holds(middle) else (inside, middle)
        return outside


def bends(path: Path) -> list[tuple[Point, Point, Point]]:
    """Each turn, between the points where its rounding starts and ends."""

    def towards(turn: Point, other: Point) -> Point:
        return turn + (other - turn) * min(LONGEST_BEND / abs(other - turn), 0.5)

    return [(towards(b, a), b, towards(b, c)) for a, b, c in zip(path, path[1:], path[2:], strict=False)]


def lines_cross(a: Point, b: Point, c: Point, d: Point) -> bool:
    """Whether the line from a to b crosses that from c to d."""
    one, other = (b - a).conjugate(), (d - c).conjugate()
    return (one * (c - a)).imag * (one * (d - a)).imag < -1e-6 > (other * (a - c)).imag * (other * (b - c)).imag
