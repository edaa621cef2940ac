"""The order of evaluation, and the cycles that forbid one."""

import dataclasses

import networkx as nx

from interp.errors import Problems
from interp.model.model import Model


def in_order(model: Model) -> Model:
    """The model with each variable after those that it reads, and otherwise as written."""
    problems = Problems()
    graph = nx.DiGraph(model.graph.subgraph(model.variables))
    for name, variable in model.variables.items():
        if variable.start:
            _cut_cycle(name, model, graph, problems)
    while not nx.is_directed_acyclic_graph(graph):
        cycle = [edge[1] for edge in reversed(nx.find_cycle(graph))]
        first, *others = (model.variables[name] for name in cycle)
        problems.add(
            f"`{first.name}` depends on itself: {' needs '.join(f'`{name}`' for name in (*cycle, cycle[0]))}",
            first.span,
            "give each quantity its own name; for a fixed point of data, write `solve x = ... from start`",
            *((f"`{other.name}` is stated here", other.span) for other in others[:3]),
        )
        graph.remove_nodes_from(cycle)
    problems.raise_any()
    written = {name: position for position, name in enumerate(model.variables)}
    order = nx.lexicographical_topological_sort(graph, key=written.get)
    return dataclasses.replace(model, variables={name: model.variables[name] for name in order})


def _cut_cycle(name: str, model: Model, graph: nx.DiGraph, problems: Problems) -> None:
    """Put a solved variable after all that its cycle reads, and before the rest of the cycle."""
    variable = model.variables[name]
    sought = {name, *variable.estimated_with}
    cycle, word = {*sought, *model.cycle_through(name)}, "estimate" if variable.estimated_with else "solve"
    if any(model.variables[other].start for other in cycle - sought):
        problems.add("one cycle can have only one `solve` or `estimate`", variable.span)
    for given in filter(None, (variable.start, variable.lower, variable.upper)):
        if given.reads & cycle and given.span:
            problems.add(f"the start of `{word}` cannot depend on `{min(given.reads & sought or {name})}`", given.span)
    graph.remove_edges_from([(other, name) for other in cycle])
    graph.add_edges_from((read, name) for other in cycle for read in model.variables[other].reads - cycle)
    graph.add_edges_from((name, other) for other in cycle - sought)
