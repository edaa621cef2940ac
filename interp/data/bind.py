"""Find each data variable in the sources, and lay its values out on the indices."""

from __future__ import annotations

import dataclasses
import math

import numpy as np
import xarray as xr

from interp.data.axes import Joiner
from interp.data.bound import Axis, Bound
from interp.data.fields import Field, read_field
from interp.data.groups import find_grouping
from interp.data.labels import Labels, as_labels, read_labels
from interp.data.prepare import placed_at, prepared
from interp.data.selection import selected, with_selection
from interp.data.sources import Source, check_one_source, closing, locate
from interp.errors import Problems, fault, suggest
from interp.limits import LARGEST_ARRAY, MOST_VALUES, check_limit
from interp.model.indices import number_in
from interp.model.model import Model, Variable
from interp.model.names import canonical
from interp.syntax import tree
from interp.wording import count, listing, quoted


def bind(model: Model, sources: list[Source], with_rows: bool = False) -> Bound:
    with closing(sources):
        return _bind(model, sources, with_rows)


def _bind(model: Model, given: list[Source], with_rows: bool) -> Bound:
    problems, sources = Problems(), prepared(model, given)
    read = [variable for variable in model.variables.values() if variable.origins]
    found: dict[str, list[tuple[Source, xr.DataArray]]] = {}
    for variable in read:
        with problems.collecting():
            if coordinate_part(model, variable) is None:
                found[variable.name] = [
                    _only_one(variable, origin, _sliced(model, variable, origin, given) or sources)
                    for origin in variable.origins
                ]
    total = sum(array.size for each in found.values() for _, array in each if array.size <= LARGEST_ARRAY)
    check_limit("the data that are read have {} values in all", total, MOST_VALUES, fix="use --select")
    fields: dict[str, list[Field]] = {}
    for name, layers in found.items():
        with problems.collecting():
            fields[name] = _read(model, model.variables[name], layers)
    groupings: dict[str, Field] = {}
    for index in (model.indices[letter] for letter in model.indices.groups if letter in model.letters_in_use):
        with problems.collecting(), placed_at(index.span):
            groupings[index.letter] = find_grouping(index, sources)
    problems.raise_any()

    every_field = [field for each in fields.values() for field in each]
    joiner = Joiner(model.indices, every_field, groupings, sources)
    for variable in read:
        if variable.stacked and not model.indices[variable.letters[-1]].listed:
            names = as_labels(_layer_names(variable))
            joiner.stacked.setdefault(model.indices[variable.letters[-1]].dimension[0], names)
    axes: dict[str, Axis] = {}
    for letter, index in model.indices.items():
        with (problems if letter in model.letters_in_use else Problems()).collecting():
            axes[letter] = Axis(np.zeros(0, int), ())
            axes[letter] = joiner.axis(index, axes)
    problems.raise_any()

    titles = {field.source.title for field in (*every_field, *groupings.values())}
    used = [source for source in sources if source.title in titles]
    notes = [note for source in used for note in source.notes]
    notes += [*(note for field in every_field for note in field.notes), *joiner.notes]
    notes += [f"nothing was read from {source.title}" for source in sources if source not in used]
    notes += [f"{source.title} is synthetic data" for source in used if source.is_synthetic]
    read_from = {name: listing(f"{x.name} in {x.source.title}" for x in each) for name, each in fields.items()}
    bound = Bound(model.indices, axes, {}, tuple(used), tuple(dict.fromkeys(notes)), {}, read_from, joiner.memberships)
    _check_sizes(model, bound)
    for name, variable in model.variables.items():
        with problems.collecting():
            if variable.values is not None:
                bound.arrays[name] = _written_values(variable, bound)
            elif variable.origins:
                bound.arrays[name] = _laid_out(model, variable, fields.get(name, []), joiner, bound)
            if with_rows and name in fields:
                marked = [dataclasses.replace(x, values=_labelling(x)) for x in fields[name]]
                bound.rows[name] = np.nan_to_num(_laid_out(model, variable, marked, joiner, bound)).astype(np.int8)
    problems.raise_any()
    return bound


def _check_sizes(model: Model, bound: Bound) -> None:
    sizes = {name: math.prod(bound.shape(model.axes(variable))) for name, variable in model.variables.items()}
    for name, size in sizes.items():
        check_limit(f"`{name}` would have {{}} values", size, LARGEST_ARRAY, model.variables[name].span)
    check_limit("the variables would have {} values in all", sum(sizes.values()), MOST_VALUES, fix="use --select")


def _read(model: Model, variable: Variable, layers: list[tuple[Source, xr.DataArray]]) -> list[Field]:
    letters, fields = variable.letters[:-1] if variable.stacked else variable.letters, []
    model.indices.check_nesting(letters, variable.span)
    for origin, (source, array) in zip(variable.origins, layers, strict=True):
        with placed_at(origin.span):
            fields.append(read_field(source, array, [model.indices[letter] for letter in letters], variable.name))
    return fields


def _sliced(model: Model, variable: Variable, origin: tree.Origin, sources: list[Source]) -> list[Source]:
    """The source of `tas[region=world]`, cut to that label whatever `--select` says of regions."""
    if not origin.slices:
        return []
    sources = with_selection(sources, {}, [dimension for dimension, _ in origin.slices])
    with placed_at(origin.span):
        chosen = [_only_one(variable, origin, prepared(model, sources))[0]]
        for dimension, label in origin.slices:
            array = chosen[0].find(dimension)
            if array is None or Labels(offered := read_labels(array)[1]).position(label) is None:
                fix = "" if array is None else suggest(label, map(str, offered), "it has")
                raise fault(f"{chosen[0].title} has no {dimension} `{label}`", fix=fix)
            chosen = selected(chosen, dimension, as_labels([label]))
    return chosen


def _only_one(variable: Variable, origin: tree.Origin, sources: list[Source]) -> tuple[Source, xr.DataArray]:
    if not sources:
        raise fault(f"`{variable.name}` is read from data, but no data were given", origin.span, "add `--data FILE`")
    if origin.source and origin.source not in (source.name for source in sources):
        hints = [
            suggest(origin.source, (x.name for x in sources if x.name)),
            f"name one: `--data {origin.source}=FILE`",
        ]
        raise fault(f"no source is named `{origin.source}`", origin.span, "\n".join(filter(None, hints)))
    with placed_at(origin.span):
        found = locate(origin, sources)
        check_one_source(origin, found, "runs", f"read `from {{}}.{origin.variable}`")
    if not found:
        searched = [source for source in sources if origin.source in (None, source.name)]
        labels = {str(name).casefold() for source in searched for name in source.dataset.dims} | {"model", "member"}
        names = [name for source in searched for name in source.names if name.casefold() not in labels]
        hints = [suggest(origin.variable, names), f"there are {quoted(names, most=30)}" if names else ""]
        if any(number_in(name) is not None for name in names):
            hints.append("if these are values, add a first row that names the columns")
            hints.append(f"if the headings are labels: --set 'source NAME with {origin.variable} across year'")
        hints.append(f"to read another, use `--set 'data {variable.name} from NAME'`")
        places = listing((source.title for source in searched), last="or")
        raise fault(f"there is no `{origin.variable}` in {places}", origin.span, "\n".join(filter(None, hints)))
    return found[0]


def coordinate_part(model: Model, variable: Variable) -> int | None:
    """For `data lat_c`, which of the index's dimensions is read."""
    if len(variable.letters) != 1 or variable.stacked:
        return None
    dimension, name = model.indices[variable.letters[0]].dimension, canonical(variable.origins[0].variable).casefold()
    return dimension.index(name) if name in dimension else None


def _laid_out(model: Model, variable: Variable, fields: list[Field], joiner: Joiner, bound: Bound) -> np.ndarray:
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
    axis, names = bound.axes[letter], _layer_names(variable)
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


def _layer_names(variable: Variable) -> list[str]:
    """The layers of `[had.tas, gis.tas]` go by the names of their sources."""
    names = [origin.variable for origin in variable.origins]
    return [x.source if x.source and names.count(x.variable) > 1 else x.variable for x in variable.origins]


def _written_values(variable: Variable, bound: Bound) -> np.ndarray:
    level = [variable.values or []]
    for letter in variable.letters:
        size = len(bound.axes[letter])
        if wrong := [items for items in level if len(items) != size]:
            found = count(len(wrong[0]), "value")
            raise fault(f"`{letter}` has {count(size, 'label')}, but a list over it has {found}", variable.span)
        level = [item for items in level for item in items]
    return np.array(variable.values, float)
