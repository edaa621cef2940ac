"""Nodes go in rows, with arrows pointing down and as short as they can be."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from interp.render.diagram.graph import Graph, Plate
from interp.render.diagram.programme import Programme

Rows = Mapping[str, int]


def assign_rows(graph: Graph) -> dict[str, int]:
    programme = Programme()
    rows = {name: programme.variable() for name in graph.nodes}
    for upper, lower, drop in _drops(graph):
        programme.require(rows[lower] >= rows[upper] + drop)
        programme.prefer(rows[lower] == rows[upper] + 1, 1)
    for plate in graph.plates:
        top, bottom = programme.variable(), programme.variable()
        for name in sorted(plate.members):
            programme.require(top <= rows[name], rows[name] <= bottom)
        programme.prefer(bottom <= top, 0.7)
    for row in rows.values():
        programme.prefer(row <= 0, 0.001)
    programme.solve()
    return {name: round(row.value()) for name, row in rows.items()}


def nudged(rows: Rows, name: str, step: int, graph: Graph) -> Rows:
    """With one node a row up or down. It pushes its ancestors or descendants ahead of it, and no row is left empty."""
    moved = {**rows, name: rows[name] + step}
    drops = _drops(graph)
    while squeezed := next((each for each in drops if moved[each[1]] - moved[each[0]] < each[2]), None):
        upper, lower, _ = squeezed
        moved[upper if step < 0 else lower] += step
    taken = sorted(set(moved.values()))
    return {name: taken.index(row) for name, row in moved.items()}


def span(plate: Plate, rows: Rows) -> range:
    taken = [rows[name] for name in plate.members]
    return range(min(taken), max(taken) + 1)


def lone_parameters(graph: Graph) -> list[str]:
    """The nodes with no parent and one child. Such a node may stand beside its child."""
    arrows = Counter(name for edge in graph.edges for name in edge)
    return [a for a, _ in graph.edges if arrows[a] == 1]


def _drops(graph: Graph) -> list[tuple[str, str, int]]:
    """The ends of each arrow, and the fewest rows between them."""
    places = {name: place for place, name in enumerate(graph.nodes)}
    lone = lone_parameters(graph)
    return [(a, b, int(a not in lone)) if places[a] < places[b] else (b, a, 1) for a, b in graph.edges]
