"""The Plan: which latents are integrated out, which are sampled, and which are simply drawn afterwards."""

from __future__ import annotations

import itertools
import math
from collections.abc import Mapping
from dataclasses import dataclass, field

import networkx as nx

from interp.compile.linearity import Dependence, Linearity, added
from interp.model.expressions import Law
from interp.model.indices import Dimension
from interp.model.model import Evidence, Model

MOST_RIVALS_SEARCHED = 40
USUAL_SIZE = 20
"""Stands for the length of an index when there are no data."""


@dataclass(frozen=True)
class Plan:
    sampled: tuple[str, ...]
    integrated: tuple[str, ...]
    forward: tuple[str, ...]
    """No evidence depends on these, so they are drawn from their priors given the rest."""
    couples: dict[Evidence, frozenset[str]] = field(default_factory=dict)
    """The integrated latents behind each likelihood or assessment that has any."""
    separable: dict[str, frozenset[Dimension]] = field(default_factory=dict)
    """For each integrated latent, the dimensions along which all evidence reads it label by label. Model by model
    is also family by family."""


def plan_as_written(model: Model) -> Plan:
    informed = model.behind_evidence
    return Plan(
        sampled=tuple(name for name in model.latents if name in informed),
        integrated=(),
        forward=tuple(name for name in model.latents if name not in informed),
    )


def plan_integration(model: Model, sizes: Mapping[str, int] | None = None) -> Plan:
    """Integrate out the largest set of latents that is jointly linear and Gaussian given the rest."""
    written = plan_as_written(model)
    conflicts = _conflicts(model, written.sampled)
    behind_targets = set(model.upstream(target.value.variable for target in model.targets[:1]))
    for name in conflicts:
        axes = model.axes(model.variables[name])
        size = math.prod((sizes or {}).get(x) or len(model.indices[x].listed) or USUAL_SIZE for x in axes)
        conflicts.nodes[name]["worth"] = size * (len(conflicts) + 1) + (name in behind_targets)
    chosen = set[str]()
    for rivals in nx.connected_components(conflicts):
        chosen.update(_worthiest(conflicts, [name for name in conflicts if name in rivals]))
    integrated = tuple(name for name in written.sampled if name in chosen)
    sampled = tuple(name for name in written.sampled if name not in chosen)
    return Plan(sampled, integrated, written.forward, *_structure(model, integrated))


def _worthiest(conflicts: nx.Graph, rivals: list[str]) -> list[str]:
    """Rivals of which no two conflict. The search for the best such set takes exponential time."""
    if len(rivals) > MOST_RIVALS_SEARCHED:
        chosen: list[str] = []
        for name in sorted(rivals, key=lambda name: -conflicts.nodes[name]["worth"]):
            chosen += [name] * conflicts[name].keys().isdisjoint(chosen)
        return chosen
    compatible = nx.Graph()
    compatible.add_nodes_from((name, conflicts.nodes[name]) for name in rivals)
    compatible.add_edges_from(pair for pair in itertools.combinations(rivals, 2) if not conflicts.has_edge(*pair))
    return nx.max_weight_clique(compatible, weight="worth")[0]


def _conflicts(model: Model, informed: tuple[str, ...]) -> nx.Graph:
    """The latents that could be integrated out, joined where two cannot both be."""
    linearity = Linearity(model)
    parts, feeds = [], nx.DiGraph()
    feeds.add_nodes_from(informed)
    for name in informed:
        parts.append(_in_law(model.latents[name], Dependence(), linearity))
        feeds.add_edges_from((parent, name) for parent in parts[-1].latents)
    parts += (_in_law(evidence.law, linearity.of(evidence.value), linearity) for evidence in model.evidence)
    whole = added(parts)

    # A latent is integrated out only together with the latents that it feeds, so their conflicts are its own.
    with_parents = {name: {name, *nx.ancestors(feeds, name)} for name in informed}
    pairs = {pair for a, b in whole.products for pair in itertools.product(with_parents[a], with_parents[b])}
    barred = whole.nonlinear | {name for name in informed if not model.latents[name].is_gaussian}
    barred = frozenset().union(*(with_parents[name] for name in barred), (a for a, b in pairs if a == b))
    conflicts = nx.Graph()
    conflicts.add_nodes_from(name for name in informed if name not in barred)
    conflicts.add_edges_from(pair for pair in sorted(pairs) if barred.isdisjoint(pair))
    return conflicts


def _in_law(law: Law, value: Dependence, linearity: Linearity) -> Dependence:
    parts = {role: linearity.of(argument) for role, argument in law.arguments.items()}
    whole = added([value, *(part if role == "mean" else part.unlinear() for role, part in parts.items())])
    return whole if law.is_gaussian else whole.unlinear()


def _structure(
    model: Model, integrated: tuple[str, ...]
) -> tuple[dict[Evidence, frozenset[str]], dict[str, frozenset[Dimension]]]:
    linearity = Linearity(model, through=integrated)

    def only_ones(letters: tuple[str, ...]) -> dict[str, Dimension]:
        dimensions = [model.indices[letter].dimension for letter in letters]
        return {letter: each for letter, each in zip(letters, dimensions, strict=True) if dimensions.count(each) == 1}

    couples, own = {}, {name: only_ones(model.variables[name].letters) for name in integrated}
    separable = {name: frozenset(own[name].values()) for name in integrated}
    for evidence in model.evidence:
        read = _in_law(evidence.law, linearity.of(evidence.value), linearity).latents
        letters = only_ones(evidence.letters).keys() - set(evidence.law.over)
        if behind := frozenset(read.keys() & set(integrated)):
            couples[evidence] = behind
        for name in behind:
            separable[name] &= {own[name][first] for first, now in read[name] if first in own[name] and now in letters}
    nodes = [*couples, *(model.variables[name] for name in integrated)]
    for group, member in model.indices.groups.items():
        coarse, fine = model.indices[group].dimension, model.indices[member].dimension
        # An entry with two models, or a model and a family, lies in no one family.
        if any(sum(each in (coarse, fine) for each in model.indices.dimensions(x.letters)) > 1 for x in nodes):
            separable = {name: key - {coarse} for name, key in separable.items()}
        elif any(coarse in key for key in separable.values()):
            separable = {name: key | {coarse} if fine in key else key for name, key in separable.items()}
    return couples, separable
