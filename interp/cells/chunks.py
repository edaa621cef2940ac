"""The cells in chunks, each read and bound as a whole."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from dataclasses import dataclass

import numpy as np

from interp.data.bind import bind
from interp.data.bound import Axis, Bound, Membership
from interp.data.labels import Label
from interp.data.prepare import prepared
from interp.data.selection import with_selection
from interp.data.sources import Source, closing, locate
from interp.errors import fault
from interp.model.expressions import Reduce
from interp.model.indices import Index
from interp.model.model import Model, Variable
from interp.units.reconcile import reconciled

MOST_CELLS = 128
MOST_QUICK_CELLS = 4096
MOST_VALUES = 4_000_000


@dataclass(frozen=True)
class Chunk:
    """All that a worker needs of the data."""

    cells: list[tuple[Label, ...]]
    axes: dict[str, Axis]
    memberships: dict[str, Membership]
    shared: dict[str, np.ndarray]
    varying: dict[str, np.ndarray]
    """(cell, ...)."""
    coordinates: frozenset[str]
    """Those of `varying` that are only the cells' own labels."""
    lacking: dict[str, np.ndarray]
    """By index, (cell, label): the labels that other cells bring, and that `--select` would not have here."""

    def arrays(self, cell: int) -> dict[str, np.ndarray]:
        return self.shared | {name: np.asarray(values[cell]) for name, values in self.varying.items()}

    def dropped(self, model: Model, cell: int) -> dict:
        """As `Bound.without` takes them."""
        return {model.indices[x].dimension: self.axes[x].codes[y[cell % len(y)]] for x, y in self.lacking.items()}

    def gaps(self, cell: int) -> list[bool]:
        """For each variable that differs between cells, whether it has no value at all in this one."""
        return [bool(np.isnan(x[cell]).all()) for name, x in self.varying.items() if name not in self.coordinates]


class Chunks:
    """The division depends on the data's shape alone."""

    def __init__(self, model: Model, sources: list[Source], labels: dict[str, list[Label]], is_quick: bool) -> None:
        self._model, self._sources, self.labels = model, sources, labels
        with closing(sources):
            ready = prepared(model, sources, labels)
            self._along = {name: self._dimensions_of(x, ready) for name, x in model.variables.items() if x.origins}
            arrays = [x for name in self._along for o in model.variables[name].origins for _, x in locate(o, ready)]
            places = [(source, x) for source in ready for name in labels if (x := source.find(name)) is not None]
        self._coordinates = frozenset(
            x for x in self._along if any(_reads(model.variables[x], name) for name in labels)
        )
        if not any(along for name, along in self._along.items() if name not in self._coordinates):
            raise fault(f"--by {','.join(labels)}: nothing that the spec reads differs between these labels")
        self._lifted = self._lift()
        # Cells that lie along one axis, as in a table, do not form rectangles that could be read apart.
        self._is_read_whole = any(x.dims != (x.name,) for _, x in places)
        self._whole: Bound | None = None
        dims = {array.name for _, array in places}
        each = sum(math.prod(size for dim, size in array.sizes.items() if dim not in dims) for array in arrays)
        room = int(np.clip(MOST_VALUES // max(each, 1), 1, MOST_QUICK_CELLS if is_quick else MOST_CELLS))
        self.pieces = _divided(labels, room)
        self.blocks = [dict(zip(labels, block, strict=True)) for block in itertools.product(*self.pieces.values())]
        """The labels of each chunk."""
        # The search for a first fit reads the chunk that the workers then start with.
        self.read = functools.lru_cache(maxsize=1)(self._read)

    def __len__(self) -> int:
        return len(self.blocks)

    def _read(self, number: int) -> tuple[Chunk, Bound]:
        """With the binding that all its cells share, apart from their values."""
        block = self.blocks[number]
        bound = self._whole or self._bound({} if self._is_read_whole else block)
        self._whole = bound if self._is_read_whole else None
        cells = list(itertools.product(*block.values()))
        at = {}
        for place, name in enumerate(block):
            axis = bound.axes[_letter(name)]
            found = (axis.parts[0].position(cell[place]) if len(axis) else None for cell in cells)
            at[name] = axis.find(np.array([-1 if code is None else code for code in found]))

        def by_cell(name: str, array: np.ndarray, nothing: float) -> np.ndarray:
            values = array[tuple(at[each] for each in self._along[name])]
            values[np.any([at[each] < 0 for each in self._along[name]], axis=0)] = nothing
            return values

        varying = {name: by_cell(name, bound.arrays[name], np.nan) for name, along in self._along.items() if along}
        rows = {name: by_cell(name, x, 0) if self._along[name] else x[None] for name, x in bound.rows.items()}
        shared = {name: values for name, values in bound.arrays.items() if name not in varying}
        axes = {letter: bound.axes[letter] for letter in self._model.indices}
        chunk = Chunk(
            cells, axes, bound.memberships, shared, varying, self._coordinates, _lacking(self._model, bound, rows)
        )
        return chunk, dataclasses.replace(bound, indices=self._model.indices, axes=axes, arrays=chunk.arrays(0))

    def _bound(self, block: dict) -> Bound:
        return reconciled(self._lifted, bind(self._lifted, with_selection(self._sources, block), with_rows=True))

    def _dimensions_of(self, variable: Variable, sources: list[Source]) -> tuple[str, ...]:
        along = set()
        for origin in variable.origins:
            fixed = {dimension.casefold() for dimension, _ in origin.slices}
            for (source, array), name in itertools.product(locate(origin, sources), self.labels):
                labels = source.find(name)
                runs_along = labels is not None and labels.ndim and set(labels.dims) <= set(array.dims)
                if runs_along and name.casefold() not in fixed:
                    along.add(name)
        own = [name for name in along if _reads(variable, name)]
        return tuple(own or (name for name in self.labels if name in along))

    def _lift(self) -> Model:
        """The model with an index for each dimension of `--by`, on the data that have it. It is only ever bound."""
        model = self._model
        letters = {name: tuple(map(_letter, along)) for name, along in self._along.items()}
        span = model.variables[next(iter(letters))].span
        added = {
            _letter(name): Index(_letter(name), (name,), (name.casefold(),), (), None, span) for name in self.labels
        }
        return model.with_leading(added, letters)


def _reads(variable: Variable, dimension: str) -> bool:
    """Whether its values are the labels of this dimension, as with `data lat`."""
    return any(origin.variable.casefold() == dimension.casefold() for origin in variable.origins)


def _divided(labels: dict[str, list[Label]], room: int) -> dict[str, list[list[Label]]]:
    """Each dimension in even pieces, whose products have at most `room` cells. The last is cut least."""
    pieces = {}
    for name, own in reversed(labels.items()):
        length = math.ceil(len(own) / math.ceil(len(own) / room))
        pieces[name] = [own[at : at + length] for at in range(0, len(own), length)]
        room = max(room // length, 1)
    return {name: pieces[name] for name in labels}


def _lacking(model: Model, bound: Bound, rows: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """`rows` is (cell, ...). Members that nothing counts may stay as absent values, which spares a compilation."""
    counted = {x for node in model.nodes for part in node.parts() if isinstance(part, Reduce) for x in part.over}
    counted.update(letter for node in (*model.targets, *model.keeps) for letter in node.letters)
    found = {}
    for letter, index in model.indices.items():
        if index.listed or index.member or (index.parent and letter not in counted):
            continue
        has = []
        for name, marks in rows.items():
            axes = model.axes(model.variables[name])
            for own in (x for x in model.variables[name].letters if model.indices[x].dimension == index.dimension):
                place = next(at for at, axis in enumerate(axes) if own in (axis, model.indices.parent(axis)))
                along = np.moveaxis(marks, place + 1, 1).reshape(len(marks), marks.shape[place + 1], -1).max(axis=2)
                codes = bound.axes[own].codes[bound.grid((axes[place],), own)]
                has.append(np.array([np.isin(bound.axes[letter].codes, codes[x > bool(index.parent)]) for x in along]))
        if has and not (anywhere := functools.reduce(np.logical_or, has)).all():
            found[letter] = ~anywhere
    return found


def _letter(dimension: str) -> str:
    return f"--by {dimension}"
