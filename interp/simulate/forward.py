"""The Model in which whatever was observed is one more unknown."""

from __future__ import annotations

import dataclasses

import networkx as nx

from interp.errors import fault
from interp.model.model import Model
from interp.model.order import in_order
from interp.wording import quoted


def observed_names(model: Model) -> list[str]:
    return [each.value.variable for each in model.likelihoods]


def forward_model(model: Model) -> Model:
    """Without `assess` and `keep`, which act on a fit."""
    if not observed_names(model):
        raise fault("no data in this spec has a likelihood, so there is nothing to simulate")
    variables = dict(model.variables)
    for evidence in model.likelihoods:
        variable = variables[evidence.value.variable]
        letters = tuple(each for each in evidence.value.at if isinstance(each, str))
        if [model.indices[x].extent for x in letters] != [model.indices[x].extent for x in variable.letters]:
            raise fault(f"this likelihood covers only part of `{variable.name}`, so it cannot make it", evidence.span)
        variables[variable.name] = dataclasses.replace(
            variable, letters=letters, law=evidence.law, origins=(), values=None, definition=None
        )
    forward = dataclasses.replace(model, variables=variables, evidence=(), keeps=(), targets=())
    for cycle in nx.simple_cycles(forward.graph.subgraph(forward.unknowns)):
        message = f"{quoted(cycle)} cannot be simulated: the data are needed to state their own distribution"
        raise fault(message, variables[cycle[0]].span)
    return in_order(forward)
