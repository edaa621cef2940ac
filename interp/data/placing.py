"""The values of a variable, each put at its labels on the joined axes."""

from __future__ import annotations

import dataclasses

import numpy as np

from interp.data.axes import Joiner
from interp.data.bound import Bound
from interp.data.fields import Field
from interp.data.finding import coordinate_part
from interp.errors import fault
from interp.model.model import Model, Variable
from interp.wording import count, listing, quoted


def laid_out(model: Model, variable: Variable, fields: list[Field], joiner: Joiner, bound: Bound) -> np.ndarray:
    if (part := coordinate_part(model, variable)) is not None:
        labels = bound.axes[variable.letters[0]].labels(part)
        if isinstance(labels[0], str):
            raise fault(f"`{variable.name}` needs numbers, but the labels are {listing(labels, 4)}", variable.span)
        return np.array(labels, float)
    axes = model.axes(variable)
    if not variable.stacked:
        return _scattered(fields[0], axes, joiner, bound)
    layers = [_scattered(field, axes[:-1], joiner, bound) for field in fields]
    return np.stack([layers[place] for place in stacking_order(variable, bound)], axis=-1)


def rows_behind(model: Model, variable: Variable, fields: list[Field], joiner: Joiner, bound: Bound) -> np.ndarray:
    """As `Bound.rows` has them."""
    marked = [dataclasses.replace(field, values=_labelling(field)) for field in fields]
    return np.nan_to_num(laid_out(model, variable, marked, joiner, bound)).astype(np.int8)


def _labelling(field: Field) -> np.ndarray:
    return np.broadcast_to(np.where(field.exists, 2.0, np.where(field.used, 1.0, np.nan)), field.values.shape)


def _scattered(field: Field, axes: tuple[str, ...], joiner: Joiner, bound: Bound) -> np.ndarray:
    taken, cells = ~np.isnan(field.values), np.zeros((), int)
    for letter in axes:
        positions = bound.axes[letter].find(joiner.codes(field, bound.indices[letter]))
        taken, cells = taken & (positions >= 0), cells * len(bound.axes[letter]) + positions
    array = np.full(bound.shape(axes), np.nan)
    array.reshape(-1)[np.broadcast_to(cells, taken.shape)[taken]] = field.values[taken]
    return array


def stacking_order(variable: Variable, bound: Bound) -> list[int]:
    """For each label of the last index, which of the stacked variables it takes."""
    letter = variable.letters[-1]
    axis, names = bound.axes[letter], layer_names(variable)
    if len(axis.parts) > 1:
        raise fault(f"variables cannot be stacked along `{letter}`", variable.span, "end with a listed index")
    if len(set(names)) < len(names):
        raise fault(f"`{variable.name}` stacks `{max(names, key=names.count)}` twice", variable.span)
    codes = [axis.parts[0].position(name) for name in names]
    if set(axis.codes) <= set(codes):
        return [codes.index(code) for code in axis.codes]
    if bound.indices[letter].listed and len(names) == len(axis) and all(code is None for code in codes):
        return list(range(len(names)))
    raise fault(
        f"these names do not match the labels of `{letter}`, which are {quoted(axis.labels())}",
        variable.span,
        "stack one variable for each label: either all named as the labels, or none, and then in their order",
    )


def layer_names(variable: Variable) -> list[str]:
    """The layers of `[had.tas, gis.tas]` go by the names of their sources."""
    names = [origin.variable for origin in variable.origins]
    return [x.source if x.source and names.count(x.variable) > 1 else x.variable for x in variable.origins]


def written_values(variable: Variable, bound: Bound) -> np.ndarray:
    level = [variable.values or []]
    for letter in variable.letters:
        size = len(bound.axes[letter])
        if wrong := [items for items in level if len(items) != size]:
            found = count(len(wrong[0]), "value")
            raise fault(f"`{letter}` has {count(size, 'label')}, but a list over it has {found}", variable.span)
        level = [item for items in level for item in items]
    return np.array(variable.values, float)
