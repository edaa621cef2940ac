"""What a diagram shows: its nodes, arrows, plates and legend, none of them placed yet."""

from __future__ import annotations

import textwrap
from collections.abc import Mapping
from dataclasses import dataclass

import networkx as nx

from interp.model.indices import Index, Indices
from interp.model.names import canonical
from interp.render.diagram.options import DrawOptions
from interp.render.diagram.style import LOOKS, Look, as_included, as_target
from interp.render.equations.content import LONGEST_DEFINITION, MEMBER_OF, Line, labels_of, line_of
from interp.render.equations.formula import DRAWN_FROM, ELLIPSIS, SPACE, Fenced, Formula, Row, length, row
from interp.render.equations.legible import one_line
from interp.render.equations.symbols import label, letter
from interp.render.equations.written import Quantity, Role, Written
from interp.syntax import tree

LONGEST_DISTRIBUTION, LONGEST_LIST = 60, 16
DESCRIPTION_WIDTH, DESCRIPTION_LINES = 18, 6
MANY_ARROWS = 150
"""A diagram with more is laid out by quicker rules."""


@dataclass(frozen=True)
class Node:
    name: str
    look: Look
    symbol: Formula
    notes: tuple[Formula, ...] = ()
    """Lines of small type under the symbol."""
    letters: tuple[str, ...] = ()
    description: str = ""

    @property
    def identifier(self) -> str:
        """For TikZ and DOT, which take neither Greek letters nor every sign in a name."""
        return canonical(self.name)


@dataclass(frozen=True)
class Plate:
    letter: str
    label: Formula
    members: frozenset[str]

    def crosses(self, other: Plate) -> bool:
        shared = self.members & other.members
        return bool(shared) and shared not in (self.members, other.members)


@dataclass(frozen=True)
class Graph:
    title: str
    nodes: dict[str, Node]
    """Each comes after its parents, apart from the cycle of a `solve`."""
    edges: list[tuple[str, str]]
    plates: list[Plate]
    """Each comes before those that it holds."""
    legend: dict[str, Look]


def build_graph(written: Written, options: DrawOptions, sizes: Mapping[str, int]) -> Graph:
    builder = _Builder(written, options)
    nodes = {name: builder.variable(each) for name, each in written.quantities.items()}
    arrows = nx.DiGraph()
    arrows.add_nodes_from(nodes)
    for name, each in written.quantities.items():
        arrows.add_edges_from((parent, name) for x in (each.data, each.relation) for parent in written.read_by(x))
    for number, statement in enumerate((x for x in written.statements if isinstance(x, tree.Assess)), 1):
        name = f"assessment {number}"
        nodes[name] = builder.assessment(statement, name)
        parents = [written.name_of(statement.name), *written.read_by(statement)]
        arrows.add_edges_from((parent, name) for parent in parents)
    if options.hide_definitions:
        for name, each in written.quantities.items():
            if _is_definition(each, written) and not each.is_target and arrows.out_degree(name):
                arrows.add_edges_from([(a, b) for a in arrows.predecessors(name) for b in arrows.successors(name)])
                arrows.remove_node(name)
                del nodes[name]
    nodes = {name: nodes[name] for name in _parents_first(arrows)}
    edges = [(a, b) for a, b in arrows.edges if a != b]
    return Graph(written.model.title, nodes, edges, _plates(written, nodes, sizes), builder.legend(nodes))


def by_size(plates: list[Plate]) -> list[Plate]:
    return sorted(plates, key=lambda plate: -len(plate.members))


class _Builder:
    def __init__(self, written: Written, options: DrawOptions) -> None:
        self._written = written
        self._options = options
        self._files: list[str] = []

    def variable(self, quantity: Quantity) -> Node:
        variable, statement = quantity.variable, quantity.relation or quantity.data
        look = LOOKS[quantity.role]
        if quantity.is_target:
            look = as_target(look, self._options.greyscale)
        return Node(
            variable.name,
            self._marked(look, quantity.included_from),
            self._written.symbols.of(variable.name),
            self._notes(statement, quantity.description),
            variable.letters,
            quantity.description,
        )

    def assessment(self, statement: tree.Assess, name: str) -> Node:
        """Outside evidence acts as an observation does, so it is drawn as one."""
        evidence = next(each for each in self._written.model.evidence if each.span == statement.span)
        look = self._marked(LOOKS[Role.OBSERVED], self._written.included_from(statement))
        notes = self._notes(statement, statement.description)
        return Node(name, look, label("assessment"), notes, evidence.letters, statement.description)

    def legend(self, nodes: dict[str, Node]) -> dict[str, Look]:
        greyscale, found = self._options.greyscale, {}
        if self._options.legend:
            names = [node.look.name for node in nodes.values()]
            found = {x.name: x for x in LOOKS.values() if any(name.startswith(x.name) for name in names)}
            if any("target" in name for name in names):
                found["target"] = as_target(LOOKS[Role.LATENT], greyscale)
        files = {f"from {x}": as_included(LOOKS[Role.LATENT], i, greyscale) for i, x in enumerate(self._files)}
        return found | files

    def _marked(self, look: Look, file: str) -> Look:
        if not (file and self._options.mark_includes):
            return look
        if file not in self._files:
            self._files.append(file)
        return as_included(look, self._files.index(file), self._options.greyscale)

    def _notes(self, statement: tree.Statement | None, description: str) -> tuple[Formula, ...]:
        notes: list[Formula] = []
        line = line_of(statement, self._written) if statement and self._options.distributions else None
        # An assessment's node has no symbol to say what is assessed.
        left = [line.left] if line and isinstance(statement, tree.Assess) else []
        match line:
            case Line(relation=relation, right=Row([family, _]) as right) if relation == DRAWN_FROM:
                is_long = length(right) > LONGEST_DISTRIBUTION
                notes.append(row(*left, relation, row(family, Fenced(ELLIPSIS)) if is_long else right))
            case Line(relation=relation, right=right) if length(right) <= LONGEST_DEFINITION:
                notes.append(row(relation, right))
        if self._options.descriptions:
            wrapped = textwrap.wrap(
                one_line(description), DESCRIPTION_WIDTH, max_lines=DESCRIPTION_LINES, placeholder="…"
            )
            notes += map(label, wrapped)
        return tuple(notes)


def _is_definition(quantity: Quantity, written: Written) -> bool:
    return quantity.role == Role.DETERMINISTIC or (quantity.role == Role.DATA and bool(written.read_by(quantity.data)))


def _parents_first(arrows: nx.DiGraph) -> list[str]:
    """The members of a cycle keep the Model's order."""
    cycles = nx.condensation(arrows)
    places = {name: place for place, name in enumerate(arrows)}
    members = {part: sorted(cycles.nodes[part]["members"], key=places.__getitem__) for part in cycles}
    ordered = nx.lexicographical_topological_sort(cycles, key=lambda part: places[members[part][0]])
    return [name for part in ordered for name in members[part]]


def _plates(written: Written, nodes: dict[str, Node], sizes: Mapping[str, int]) -> list[Plate]:
    """A group's plate holds that of its members. Of plates with the same nodes, the one listed first is outermost."""
    indices, plates = written.model.indices, []
    for index in sorted(indices.values(), key=lambda each: not each.member):
        held = {index.letter, (index.member or index).letter}
        if members := frozenset(name for name, node in nodes.items() if held.intersection(node.letters)):
            plates.append(Plate(index.letter, _plate_label(index, indices, sizes.get(index.letter)), members))
    return by_size(plates)


def _plate_label(index: Index, indices: Indices, size: int | None) -> Formula:
    parts: list[Formula] = [letter(index.letter)]
    is_first_of_pair = index is next(each for each in indices.values() if each.extent == index.extent)
    if index.names:
        parts[:0] = [label("cell" if len(index.names) > 1 else index.noun), SPACE]
    elif size is None and is_first_of_pair and len(labels := labels_of(index)) <= LONGEST_LIST:
        parts += [MEMBER_OF, Fenced(label(labels), "{}")]
    if size is not None:
        is_ragged = index.parent or index.letter in indices.groups.values()
        parts += [SPACE, label(f"({size:,} in all)" if is_ragged else f"({size:,})")]
    return row(*parts)
