"""A spec with nothing to sample is evaluated for many cells at once, with the cells as one more index."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterator

import numpy as np

from interp.cells.chunks import Chunk
from interp.compile.known import Known
from interp.compile.reported import reported
from interp.compile.validate import validate_values
from interp.data.bound import Axis, Bound
from interp.data.labels import Labels
from interp.model.indices import Index
from interp.model.model import Model
from interp.results.exact import exact_marginal, is_exact
from interp.results.marginal import Marginal

CELL = "cell of --by"
MOST_VALUES = 2_000_000


def can_go_together(model: Model) -> bool:
    """`keep` gives each cell its own shape, and an iteration would stop at a step that depends on the other cells."""
    is_plain = not (model.evidence or model.keeps or model.uses_draws or any(x.start for x in model.variables.values()))
    unknowns = (name for name in model.unknowns if not model.variables[name].is_hidden)
    return is_plain and not model.indices.groups and all(is_exact(model, name) for name in unknowns)


def batches(model: Model, chunk: Chunk) -> Iterator[list[int]]:
    """The cells that have all the chunk's labels and no gap of their own, as many at a time as memory allows."""
    usual = np.ones(len(chunk.cells), bool)
    for lacking in chunk.lacking.values():
        usual &= ~lacking.any(axis=1)
    for values in chunk.varying.values():
        usual &= ~np.isnan(values).reshape(len(values), -1).all(axis=1)
    frames = (model.indices.axes(part.free) for node in model.nodes for part in node.parts())
    largest = max(math.prod(len(chunk.axes[letter]) for letter in axes) for axes in frames)
    cells, step = np.flatnonzero(usual).tolist(), max(MOST_VALUES // max(largest, 1), 1)
    yield from (cells[at : at + step] for at in range(0, len(cells), step))


def marginals(model: Model, chunk: Chunk, cells: list[int]) -> dict[str, Marginal]:
    """By quantity, over (value, cell, its own axes). Raises InterpError if any of the cells would."""
    lifted = _lifted(model, frozenset(chunk.varying))
    axes = {CELL: Axis(np.arange(len(cells)), (Labels(range(len(cells))),)), **chunk.axes}
    arrays = chunk.shared | {name: values[cells] for name, values in chunk.varying.items()}
    validate_values(known := Known(lifted, Bound(lifted.indices, axes, arrays)))
    found = {}
    for each in reported(Known(model, Bound(model.indices, chunk.axes, {}))):
        marginal = exact_marginal(known, each.variable)
        assert marginal
        if CELL not in lifted.variables[each.variable].letters:
            marginal = marginal.rearranged(lambda x: np.repeat(x[:, None], len(cells), axis=1))
        found[each.name] = marginal.rearranged(each.take)
    return found


@functools.lru_cache(maxsize=4)
def _lifted(model: Model, varying: frozenset[str]) -> Model:
    index = Index(CELL, ("cell",), (CELL,), (), None, model.nodes[0].span)
    return model.with_leading({CELL: index}, dict.fromkeys(model.downstream(varying), (CELL,)))
