"""The sparsity of the integrated latents: levels of independent blocks, from the finest to the one global block.

For `X + b_m`, the first level has a block for each model, holding its `b_m`; the last holds `X`. An `a_f` adds
a level between them, with a block for each family. The blocks of a level share columns, since no row touches two.
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

import jax
import numpy as np

from interp.compile.layout import padded_groups
from interp.compile.plan import Plan
from interp.data.bound import Bound
from interp.infer.elimination import remaining_rows
from interp.model.indices import Dimension
from interp.model.model import Evidence, Model, Node


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Level:
    rows: np.ndarray
    """(rows, blocks): the rows of each block, padded with -1."""
    passing: np.ndarray
    """The rows that no block of this level touches."""
    parent: np.ndarray
    """For each block, the block of the next level that holds it."""
    width: int = field(metadata={"static": True})


@jax.tree_util.register_dataclass
@dataclass(frozen=True)
class Blocks:
    levels: list[Level]
    column: dict[str, np.ndarray]
    """For each entry of each latent, its column."""
    slot: dict[str, np.ndarray]
    """For each entry of each latent, its place among all levels' (column, block) cells, flattened."""

    @property
    def width(self) -> int:
        return sum(level.width for level in self.levels)

    @property
    def cells(self) -> int:
        return sum(level.width * level.rows.shape[1] for level in self.levels)

    def costs(self) -> tuple[int, int]:
        """Roughly the numbers held, and the operations done, for one elimination."""
        held = [(level.rows.size + level.width * level.rows.shape[1]) * (self.width + 1) for level in self.levels]
        return sum(held), sum(size * level.width for size, level in zip(held, self.levels, strict=True))


def arrange(model: Model, bound: Bound, plan: Plan, rows: dict[Evidence, np.ndarray]) -> Blocks:
    """`rows` gives, for each Gaussian evidence in order, the flat position of the entry behind each row."""
    variables = [model.variables[name] for name in plan.integrated]
    shapes = {each.name: bound.shape(model.axes(each)) for each in variables}
    chain = _chain({name: (plan.separable[name], math.prod(shape)) for name, shape in shapes.items()})
    depth = {name: next(i for i, key in enumerate(chain) if key <= plan.separable[name]) for name in shapes}

    def labels(node: Node, key: frozenset[Dimension]) -> np.ndarray:
        """(entries, dimensions of the key): the codes that decide each entry's block."""
        codes = [_codes(model, bound, node, each) for each in sorted(key)]
        return np.stack([np.zeros(math.prod(bound.shape(model.axes(node))), int), *codes], axis=1)

    # Each latent entry and each row gets a block at its own level and at every coarser one.
    starts: list[tuple[Node, int, slice | np.ndarray]] = [(x, depth[x.name], slice(None)) for x in variables]
    starts += [(each, min(depth[name] for name in plan.couples[each]), at) for each, at in rows.items()]
    block: dict[Node, list[np.ndarray]] = {node: [] for node, _, _ in starts}
    counts = []
    for level, key in enumerate(chain):
        found = {node: labels(node, key if start <= level else frozenset())[at] for node, start, at in starts}
        inside = [node for node, start, _ in starts if start <= level]
        distinct, ids = np.unique(np.concatenate([found[node] for node in inside]), axis=0, return_inverse=True)
        pieces = dict(zip(inside, np.split(ids.ravel(), np.cumsum([len(found[x]) for x in inside])), strict=False))
        for node in block:
            block[node].append(pieces.get(node, np.full(len(found[node]), -1)))
        counts.append(len(distinct))
    paths = {node: np.stack(ids, axis=1) for node, ids in block.items()}
    every_path = np.concatenate(list(paths.values()))

    levels, column, slot = list[Level](), {}, {}
    row_paths = np.concatenate([paths[each] for each in rows])
    width_so_far = cells_so_far = 0
    tables = [
        padded_groups(np.concatenate([paths[x][:, level] for x in variables if depth[x.name] == level]), count)
        for level, count in enumerate(counts)
    ]
    for level, (table, count) in enumerate(zip(tables, counts, strict=True)):
        width = table.shape[1]
        blocks, columns = (each[np.argsort(table[table >= 0])] for each in np.nonzero(table >= 0))
        for name in (name for name in shapes if depth[name] == level):
            size = math.prod(shapes[name])
            column[name] = (width_so_far + columns[:size]).reshape(shapes[name])
            slot[name] = (cells_so_far + columns[:size] * count + blocks[:size]).reshape(shapes[name])
            blocks, columns = blocks[size:], columns[size:]
        width_so_far, cells_so_far = width_so_far + width, cells_so_far + width * count

        block_paths = np.zeros((count, len(chain) + 1), int)
        inside_level = every_path[every_path[:, level] >= 0]
        block_paths[inside_level[:, level], :-1] = inside_level
        members, passing = padded_groups(row_paths[:, level], count).T, np.flatnonzero(row_paths[:, level] < 0)
        levels.append(Level(members, passing, block_paths[:, level + 1], width))
        left = remaining_rows(len(members), width, sum(each.shape[1] for each in tables[level:]) + 1)
        row_paths = np.concatenate([np.tile(block_paths[:, :-1], (left, 1)), row_paths[passing]])
    return Blocks(levels, column, slot)


def _codes(model: Model, bound: Bound, node: Node, dimension: Dimension) -> np.ndarray:
    """Each entry's code on a dimension. An entry over models has a family too."""
    letters = {model.indices[each].dimension: each for each in node.letters}
    if letter := letters.get(dimension):
        return bound.axes[letter].codes[bound.grid(model.axes(node), letter)]
    group = next(each for each in bound.memberships if model.indices[each].dimension == dimension)
    members = _codes(model, bound, node, model.indices[model.indices.groups[group]].dimension)
    return bound.memberships[group].group_of(members)


def _chain(latents: dict[str, tuple[frozenset[Dimension], int]]) -> list[frozenset[Dimension]]:
    """Nested sets of dimensions, finest first, chosen to make the largest latents separable."""
    worth = Counter[frozenset[Dimension]]()
    for key, size in latents.values():
        worth[key] += size
    chain = {frozenset[Dimension]()}
    for key, _ in worth.most_common():
        if all(key <= other or other <= key for other in chain):
            chain.add(key)
    ordered = sorted(chain, key=len, reverse=True)
    used = {next(key for key in ordered if key <= own) for own, _ in latents.values()}
    return [key for key in ordered if key in used]
