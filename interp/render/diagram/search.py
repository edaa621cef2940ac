"""The search for a tidy placement: change the rows or the order a little, and keep the change if it looks better."""

from __future__ import annotations

import itertools
import random
from collections import Counter
from typing import NamedTuple

from interp.render.diagram.arrows import NEAREST
from interp.render.diagram.geometry import Box, lines_cross
from interp.render.diagram.graph import Graph
from interp.render.diagram.order import Orders
from interp.render.diagram.place import Measures, Placement, Placer
from interp.render.diagram.rows import Rows, lone_parameters, nudged

# The effort is counted, not timed, so that every machine draws the same diagram.
FRESH_STARTS = 10
EFFORT = 700
"""Shared among the nodes: a larger diagram takes longer to place, so it gets fewer tries."""

# What each flaw costs, in points of arrow.
ASKEW, CROSSING, BLOCKED_ARROW, TOO_WIDE = 15, 35, 120, 3


class _Attempt(NamedTuple):
    rows: Rows
    order: list[str]
    placement: Placement
    flaws: Counter[str]
    """The cost of each node's arrows."""
    cost: float


def tidy_placement(graph: Graph, rows: Rows, order: list[str], measures: Measures) -> Placement:
    chance, size = random.Random(0), len(order)

    def attempt(rows: Rows, order: list[str]) -> _Attempt:
        placement = Placer(graph, rows, measures).place(order)
        flaws = _flaws(placement, graph)
        whole = Box.around([*placement.nodes.values(), *placement.plates])
        bulk = whole.width + 1.6 * whole.height + sum(box.width * box.height for box in placement.plates) / 220
        excess = TOO_WIDE * max(whole.width - measures.room, 0)
        cost = sum(flaws.values()) / 2 + bulk + excess
        return _Attempt(rows, order, placement, flaws, cost)

    def improved(best: _Attempt, name: str, down: int, steps: int) -> _Attempt:
        rows = nudged(best.rows, name, down, graph)
        orders = Orders(graph, rows, chance)
        order = orders.annealed(orders.with_moved(best.order, name), steps, heat=0.1)
        is_new = (rows, order) != (best.rows, best.order)
        return min(best, attempt(rows, order), key=lambda each: each.cost) if order and is_new else best

    tries = min(6 * size, EFFORT // size, 40 * EFFORT // len(graph.edges) ** 2) if graph.edges else 0
    orders = Orders(graph, rows, chance)
    fresh = []
    for _ in range(min(FRESH_STARTS, tries + 1)):
        order = orders.annealed(order, steps=10 * size, heat=1) or order
        fresh.append(attempt(rows, order))
    best = min(fresh, key=lambda each: each.cost)
    for _ in range(tries):
        (name,) = chance.choices(list(best.flaws), [cost**2 for cost in best.flaws.values()])
        best = improved(best, name, chance.choice([-1, 0, 1]), steps=chance.choice([0, 3 * size]))
    # Parameters with one use have the fewest flaws, so chance seldom picks them.
    for name in lone_parameters(graph)[: tries // 4]:
        best = improved(best, name, 1, steps=0)
    return best.placement


def _flaws(placement: Placement, graph: Graph) -> Counter[str]:
    boxes = placement.nodes
    lines = {(a, b): (boxes[a].centre, boxes[b].centre) for a, b in graph.edges}
    costs = {}
    for edge, (start, end) in lines.items():
        obstacles = (*(box for name, box in boxes.items() if name not in edge), *placement.labels)
        blocking = sum(box.is_near(start, end, NEAREST) for box in obstacles)
        across, down = abs((end - start).real), abs((end - start).imag)
        flatness = max(across - 2 * down, 0) if down else 0
        is_askew = 0.5 < across < 0.3 * down
        costs[edge] = 0.6 * abs(end - start) + 0.5 * flatness + ASKEW * is_askew + BLOCKED_ARROW * blocking
    for one, other in itertools.combinations(lines, 2):
        if lines_cross(*lines[one], *lines[other]):
            costs[one] += CROSSING / 2
            costs[other] += CROSSING / 2
    flaws: Counter[str] = Counter()
    for edge, cost in costs.items():
        flaws.update(dict.fromkeys(edge, round(cost)))
    return flaws
