"""Where in its plate a label goes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from interp.render.diagram.geometry import Box, Point

LABEL_HEIGHT, LABEL_MARGIN = 11, 4


def place_labels(
    plates: list[Box], widths: list[float], nodes: Mapping[str, Box], edges: list[tuple[str, str]]
) -> list[Box]:
    """In the first spot that no line runs through, or else where the fewest do. The foot is always clear of nodes."""
    arrows = [(nodes[a].centre, nodes[b].centre) for a, b in edges]
    labels: list[Box] = []
    for plate, width in zip(plates, widths, strict=True):
        borders = [side for other in plates if other is not plate for side in other.sides]
        crossing = [other for other in plates if not other.surrounds(plate) and other is not plate]
        clutter = {}
        for spot in _spots(plate, width):
            if not any(map(spot.grown(1).overlaps, (*nodes.values(), *labels))):
                lines = sum(spot.is_near(*x, 2) for x in arrows) + 10 * sum(spot.is_near(*x, 0) for x in borders)
                # Where plates overlap, it is less plain whose label this is.
                clutter[spot] = 2 * lines + any(map(spot.overlaps, crossing))
                if not clutter[spot]:
                    break
        labels.append(min(clutter, key=clutter.__getitem__))
    return labels


def _spots(plate: Box, width: float) -> Iterator[Box]:
    """The corners, the lower right first, and then along the foot."""
    right, left = plate.right - LABEL_MARGIN - width / 2, plate.left + LABEL_MARGIN + width / 2
    foot, head = plate.bottom - 1.5 - LABEL_HEIGHT / 2, plate.top + 2 + LABEL_HEIGHT / 2
    corners = [Point(x, y) for y in (foot, head) for x in (right, left)]
    between = [Point(right - step, foot) for step in range(4, int(right - left), 4)]
    return (Box.at(centre, (width, LABEL_HEIGHT)) for centre in (*corners, *between))
