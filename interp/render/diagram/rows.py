"""Nodes go in rows, with arrows pointing down and as short as they can be."""

from __future__ import annotations

from collections.abc import Mapping

from interp.render.diagram.graph import Graph, Plate
from interp.render.diagram.programme import Programme

Rows = Mapping[str, int]


def assign_rows(graph: Graph) -> dict[str, int]:
    programme = Programme()
    rows = {name: programme.variable() for name in graph.nodes}
    places = {name: place for place, name in enumerate(graph.nodes)}
    for edge in graph.edges:
        upper, lower = sorted(edge, key=places.__getitem__)
        programme.require(rows[lower] >= rows[upper] + 1)
        programme.prefer(rows[lower] <= rows[upper], 1)
    for plate in graph.plates:
        top, bottom = programme.variable(), programme.variable()
        for name in sorted(plate.members):
            programme.require(top <= rows[name], rows[name] <= bottom)
        programme.prefer(bottom <= top, 0.7)
    for row in rows.values():
        programme.prefer(row <= 0, 0.001)
    programme.solve()
    return {name: round(row.value()) for name, row in rows.items()}


def span(plate: Plate, rows: Rows) -> range:
    taken = [rows[name] for name in plate.members]
    return range(min(taken), max(taken) + 1)
