"""The Model: a checked, frozen, data-free graph of what a spec says."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import networkx as nx

from interp.errors import Problem, Span
from interp.model.expressions import Expr, HasGroup, Law, Reduce, Ref
from interp.model.indices import DRAWS, Index, Indices
from interp.model.scalars import constant_value
from interp.syntax import tree


@dataclass(frozen=True, eq=False)
class Node:
    name: str
    letters: tuple[str, ...]
    span: Span
    description: str = ""

    def expressions(self) -> dict[str, Expr]:
        return {key: value for key, value in vars(self).items() if isinstance(value, Expr)}

    def parts(self) -> list[Expr]:
        """Its expressions, and every expression inside them."""
        return [part for expr in self.expressions().values() for part in expr.walk()]

    @property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(expr.reads for expr in self.expressions().values()))

    def rewritten(self, change: Callable[[Expr], Expr]) -> Self:
        changed: dict[str, Any] = {key: expr.rewritten(change) for key, expr in self.expressions().items()}
        return dataclasses.replace(self, **changed)


@dataclass(frozen=True, eq=False, kw_only=True)
class Variable(Node):
    """It has one of `origins`, `values`, `definition` and `law`; in a fragment, it may have none."""

    is_data: bool = False
    origins: tuple[tree.Origin, ...] = ()
    stacked: bool = False
    values: list | None = None
    """Numbers written in the spec, as nested lists."""
    definition: Expr | None = None
    start: Expr | None = None
    """Where `solve` or `estimate` starts to iterate."""
    estimated_with: tuple[str, ...] = ()
    """All the names of its `estimate`. Its `definition` is then what they minimise."""
    lower: Expr | None = None
    upper: Expr | None = None
    law: Law | None = None
    is_residual: bool = False
    """The term for which a likelihood equation was solved."""
    is_hidden: bool = False
    """Made by interp: the uniform number behind an `Ensemble`, or which models each family has."""

    @property
    def whole(self) -> Ref:
        return Ref(self.name, self.letters, span=self.span)


@dataclass(frozen=True, eq=False, kw_only=True)
class Evidence(Node):
    """A likelihood, or an `assess` statement."""

    value: Ref
    law: Law
    is_assessment: bool = False


@dataclass(frozen=True, eq=False, kw_only=True)
class Keep(Node):
    condition: Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Requirement(Node):
    condition: Expr


@dataclass(frozen=True, eq=False, kw_only=True)
class Target(Node):
    """`letters` is the subscript as written, picked indices included."""

    value: Ref


@dataclass(frozen=True, eq=False, kw_only=True)
class Analog(Node):
    of: Ref
    value: Expr


@dataclass(frozen=True, eq=False)
class Model:
    title: str
    indices: Indices
    variables: dict[str, Variable]
    """By name; each comes after all that it reads, apart from the cycle of a `solve`."""
    evidence: tuple[Evidence, ...]
    keeps: tuple[Keep, ...]
    targets: tuple[Target, ...]
    analogs: tuple[Analog, ...]
    gaps: tuple[Problem, ...] = ()
    """Why this is a fragment: faults that a file which includes it could mend."""
    sources: tuple[tree.DescribeSource, ...] = ()
    requirements: tuple[Requirement, ...] = ()
    draw_keeps: tuple[Keep, ...] = ()

    @property
    def nodes(self) -> list[Node]:
        conditions = *self.keeps, *self.draw_keeps, *self.requirements
        return [*self.variables.values(), *self.evidence, *conditions, *self.targets, *self.analogs]

    @cached_property
    def letters_in_use(self) -> frozenset[str]:
        """An index that nothing uses asks nothing of the data."""
        parts = [part for node in self.nodes for part in node.parts()]
        used = {letter for node in self.nodes for letter in node.letters}
        used |= {letter for node in self.nodes for expr in node.expressions().values() for letter in expr.mentions}
        used |= {part.group for part in parts if isinstance(part, HasGroup)}
        return frozenset(used | {member for group, member in self.indices.groups.items() if group in used})

    @cached_property
    def graph(self) -> nx.DiGraph:
        """Nodes are variables' names and `Evidence` records; an edge runs from what is read to its reader."""
        graph = nx.DiGraph()
        for node in (*self.variables.values(), *self.evidence):
            key = node.name if isinstance(node, Variable) else node
            graph.add_node(key)
            graph.add_edges_from((name, key) for name in sorted(node.reads))
        return nx.freeze(graph)

    @cached_property
    def latents(self) -> dict[str, Law]:
        return {name: variable.law for name, variable in self.variables.items() if variable.law}

    @cached_property
    def unknowns(self) -> frozenset[str]:
        """The latents, and every variable that depends on one."""
        return self.downstream(self.latents)

    @cached_property
    def after_draws(self) -> frozenset[str]:
        """The variables that need the finished draws."""
        return self.downstream(name for name, x in self.variables.items() if any(map(reduces_draws, x.parts())))

    @property
    def uses_draws(self) -> bool:
        return bool(self.after_draws or self.draw_keeps)

    @property
    def likelihoods(self) -> list[Evidence]:
        return [each for each in self.evidence if not each.is_assessment]

    @cached_property
    def behind_evidence(self) -> frozenset[str]:
        """The variables that any likelihood or assessment depends on."""
        return frozenset(self.upstream(name for each in self.evidence for name in each.reads))

    @cached_property
    def constants(self) -> dict[str, float]:
        found: dict[str, float] = {}
        for name, variable in self.variables.items():
            if variable.definition and not variable.letters and not variable.start:
                value = constant_value(variable.definition, found)
                if value is not None:
                    found[name] = value
        return found

    def is_known(self, expr: Expr) -> bool:
        return self.unknowns.isdisjoint(expr.reads)

    def states(self, names: Iterable[str]) -> bool:
        """False in a fragment that leaves one of these undefined."""
        return all(self.variables[name].expressions() or self.variables[name].is_data for name in names)

    def upstream(self, names: Iterable[str]) -> list[str]:
        """These variables and all that they depend on, in the order of evaluation."""
        reached = {node for layer in nx.bfs_layers(self._reversed, list(names)) for node in layer}
        return [name for name in self.variables if name in reached]

    def downstream(self, names: Iterable[str]) -> frozenset[str]:
        """These variables and all that depend on them."""
        reached = (node for layer in nx.bfs_layers(self.graph, list(names)) for node in layer)
        return frozenset(node for node in reached if isinstance(node, str))

    def without(self, names: Iterable[str], **parts: Any) -> Model:
        """Less these variables and their targets. The caller drops, in `parts`, any other statement that reads them."""
        gone = frozenset(names)
        variables = {name: variable for name, variable in self.variables.items() if name not in gone}
        targets = tuple(target for target in self.targets if target.value.variable in variables)
        return dataclasses.replace(self, variables=variables, targets=targets, **parts)

    def with_leading(self, added: dict[str, Index], letters: dict[str, tuple[str, ...]]) -> Model:
        """With more indices, which come first in the variables that `letters` gives them to."""

        def indexed(expr: Expr) -> Expr:
            if isinstance(expr, Ref) and expr.variable in letters:
                return dataclasses.replace(expr, at=letters[expr.variable] + expr.at)
            return expr

        model = self.rewritten(indexed)
        variables = {
            name: dataclasses.replace(variable, letters=letters.get(name, ()) + variable.letters)
            for name, variable in model.variables.items()
        }
        targets = tuple(target.rewritten(indexed) for target in self.targets)
        return dataclasses.replace(model, indices=Indices(added | self.indices), variables=variables, targets=targets)

    def only(self, names: Iterable[str], **parts: Any) -> Model:
        """With just these variables and what they depend on, and of the other statements only those given."""
        variables = {name: self.variables[name] for name in self.upstream(names)}
        bare = Model(self.title, self.indices, variables, (), (), (), (), sources=self.sources)
        return dataclasses.replace(bare, **parts)

    @cached_property
    def _reversed(self) -> nx.DiGraph:
        return self.graph.reverse()

    def cycle_through(self, name: str) -> list[str]:
        """The variables that a `solve` or `estimate` must compute at each step, in the order of evaluation."""
        inside = self._cycles[name] - {name, *self.variables[name].estimated_with}
        return [other for other in self.variables if other in inside] if inside else []

    @cached_property
    def _cycles(self) -> dict[str, set[str]]:
        return {name: cycle for cycle in nx.strongly_connected_components(self.graph) for name in cycle}

    def axes(self, node: Node) -> tuple[str, ...]:
        """The axes of a node's array. Those that its distribution spans come last."""
        law = getattr(node, "law", None)
        return self.indices.axes(node.letters, law.over if law else ())

    def rewritten(self, change: Callable[[Expr], Expr]) -> Model:
        return dataclasses.replace(
            self,
            variables={name: variable.rewritten(change) for name, variable in self.variables.items()},
            evidence=tuple(each.rewritten(change) for each in self.evidence),
            keeps=tuple(each.rewritten(change) for each in self.keeps),
            analogs=tuple(each.rewritten(change) for each in self.analogs),
            requirements=tuple(each.rewritten(change) for each in self.requirements),
            draw_keeps=tuple(each.rewritten(change) for each in self.draw_keeps),
        )


def reduces_draws(expr: Expr) -> bool:
    return isinstance(expr, Reduce) and DRAWS in expr.over
