"""One order of all nodes from left to right, in which each plate can be a rectangle that holds only its own.

A plate runs from its first member to its last, so an order will do if no outsider in the plate's rows falls between
them. That allows crossed plates, which Graphviz's clusters do not.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
import random

from interp.render.diagram.graph import MANY_ARROWS, Graph, Plate, by_size
from interp.render.diagram.rows import Rows, span

MOST_DEAD_ENDS = 500
CROSSING_COST = 6


def first_order(graph: Graph, rows: Rows) -> tuple[Graph, list[str]]:
    """If no order will do, crossed plates are drawn in pieces, each with the plate's label."""
    while (order := _any_order(graph, rows)) is None:
        graph = dataclasses.replace(graph, plates=with_one_cut(graph.plates))
    return graph, order


def with_one_cut(plates: list[Plate]) -> list[Plate]:
    """The smallest plate that crosses another is cut along that one's edge. If none crosses, nothing changes."""
    for small, large in itertools.combinations(reversed(plates), 2):
        if small.crosses(large):
            parts = small.members & large.members, small.members - large.members
            pieces = [dataclasses.replace(small, members=part) for part in parts]
            return by_size([*(plate for plate in plates if plate is not small), *pieces])
    return plates


class Orders:
    """Improves an order for given rows. For speed, it takes a node's place in the order for its x."""

    def __init__(self, graph: Graph, rows: Rows, chance: random.Random) -> None:
        self._chance = chance
        self._edges = graph.edges
        self._plates = [(plate.members, _outsiders(plate, graph, rows)) for plate in graph.plates]
        self._pairs: list[tuple] = []
        # Among many arrows, counting crossings at every step would take minutes, so only their lengths count.
        for one, other in itertools.combinations(graph.edges, 2) if len(graph.edges) <= MANY_ARROWS else ():
            (a, b), (c, d) = (sorted(edge, key=rows.__getitem__) for edge in (one, other))
            top, bottom = max(rows[a], rows[c]), min(rows[b], rows[d])
            if top < bottom and a != c and b != d:
                shares = [(y - rows[u]) / (rows[v] - rows[u]) for y in (top, bottom) for u, v in ((a, b), (c, d))]
                self._pairs.append((a, b, c, d, *shares))

    def annealed(self, order: list[str], steps: int, heat: float) -> list[str] | None:
        """An order with shorter arrows and fewer crossings; none if it found no order that suits the plates."""
        cost = self._cost(order, math.inf)
        for step in range(steps):
            tolerated = cost + self._chance.expovariate(1) * heat * CROSSING_COST * (1 - step / steps) ** 2
            changed = self._changed(order)
            if (changed_cost := self._cost(changed, tolerated)) <= tolerated and changed_cost < math.inf:
                order, cost = changed, changed_cost
        return order if cost < math.inf else None

    def with_moved(self, order: list[str], name: str) -> list[str]:
        """With this node in one of the best places for it."""
        rest = [other for other in order if other != name]
        moved = ([*rest[:place], name, *rest[place:]] for place in range(len(order)))
        return min(moved, key=lambda each: self._cost(each, math.inf) + self._chance.uniform(0, 1.5 * CROSSING_COST))

    def _changed(self, order: list[str]) -> list[str]:
        """A node, a run of nodes or a plate is moved or mirrored."""
        chance = self._chance
        first = last = chance.randrange(len(order))
        kind = chance.random()
        if kind < 0.15 and self._plates:
            places = list(map(order.index, chance.choice(self._plates)[0]))
            first, last = min(places), max(places)
        elif kind < 0.45:
            last = chance.randrange(first, len(order))
        moved, rest = order[first : last + 1], order[:first] + order[last + 1 :]
        if first < last and chance.random() < 0.5:
            return rest[:first] + moved[::-1] + rest[first:]
        place = chance.randint(0, len(rest))
        return rest[:place] + moved + rest[place:]

    def _cost(self, order: list[str], tolerated: float) -> float:
        """Once past what is tolerated, it need not be exact."""
        x = dict(zip(order, itertools.count()))
        cost = sum([abs(x[a] - x[b]) for a, b in self._edges])
        if cost > tolerated:
            return cost
        for members, outsiders in self._plates:
            places = [x[name] for name in members]
            if not outsiders.isdisjoint(order[min(places) : max(places)]):
                return math.inf
        for a, b, c, d, s, t, u, v in self._pairs:
            apart, one, other = x[a] - x[c], x[b] - x[a], x[d] - x[c]
            if (apart + s * one - t * other) * (apart + u * one - v * other) <= 0:
                cost += CROSSING_COST
        return cost


def _outsiders(plate: Plate, graph: Graph, rows: Rows) -> set[str]:
    """The nodes that must be wholly to one side of it: those in its rows, and those of unrelated plates there."""
    taken = set(span(plate, rows))
    beside = (x for x in graph.plates if not x.members & plate.members and taken.intersection(span(x, rows)))
    return {name for name in graph.nodes if rows[name] in taken}.union(*(x.members for x in beside)) - plate.members


def _any_order(graph: Graph, rows: Rows) -> list[str] | None:
    """A search over regions: the nodes that are in the same plates. Its first try suits plates that only nest."""

    def membership(name: str) -> list[bool]:
        return [name in plate.members for plate in graph.plates]

    regions = [list(names) for _, names in itertools.groupby(sorted(graph.nodes, key=membership), membership)]
    plates = [(plate.members, _outsiders(plate, graph, rows)) for plate in graph.plates]
    dead_ends: set[frozenset[str]] = set()

    def continued(order: list[str]) -> list[str] | None:
        placed = frozenset(order)
        if len(order) == len(graph.nodes):
            return order
        if placed in dead_ends or len(dead_ends) > MOST_DEAD_ENDS:
            return None
        barred = placed.union(*(outsiders for members, outsiders in plates if members & placed and members - placed))
        for region in regions:
            if barred.isdisjoint(region) and (found := continued(order + region)):
                return found
        dead_ends.add(placed)
        return None

    return continued([])
