"""Binding: find what each variable reads, join the labels, and lay the values out on the indices."""

from __future__ import annotations

import math

import numpy as np

from interp.data.axes import Joiner
from interp.data.bound import Axis, Bound
from interp.data.fields import Field
from interp.data.finding import find_fields
from interp.data.groups import find_grouping
from interp.data.labels import as_labels
from interp.data.placing import laid_out, layer_names, rows_behind, written_values
from interp.data.prepare import placed_at, prepared
from interp.data.sources import Source, closing
from interp.errors import Problems
from interp.limits import LARGEST_ARRAY, MOST_VALUES, check_limit
from interp.model.model import Model
from interp.wording import listing


def bind(model: Model, sources: list[Source], with_rows: bool = False) -> Bound:
    with closing(sources):
        problems, ready = Problems(), prepared(model, sources)
        fields, groupings = find_fields(model, sources, ready, problems), _find_groupings(model, ready, problems)
        problems.raise_any()

        every_field = [field for layers in fields.values() for field in layers]
        joiner = Joiner(model.indices, every_field, groupings, ready)
        axes = _joined_axes(model, joiner)

        titles = {field.source.title for field in (*every_field, *groupings.values())}
        used = tuple(source for source in ready if source.title in titles)
        notes = _notes(ready, used, [*(note for field in every_field for note in field.notes), *joiner.notes])
        read_from = {name: listing(f"{x.name} in {x.source.title}" for x in each) for name, each in fields.items()}
        bound = Bound(model.indices, axes, {}, used, notes, {}, read_from, joiner.memberships)
        _check_sizes(model, bound)
        for name, variable in model.variables.items():
            with problems.collecting():
                if variable.values is not None:
                    bound.arrays[name] = written_values(variable, bound)
                elif variable.origins:
                    bound.arrays[name] = laid_out(model, variable, fields.get(name, []), joiner, bound)
                if with_rows and name in fields:
                    bound.rows[name] = rows_behind(model, variable, fields[name], joiner, bound)
        problems.raise_any()
        return bound


def _find_groupings(model: Model, sources: list[Source], problems: Problems) -> dict[str, Field]:
    groupings: dict[str, Field] = {}
    for index in (model.indices[letter] for letter in model.indices.groups if letter in model.letters_in_use):
        with problems.collecting(), placed_at(index.span):
            groupings[index.letter] = find_grouping(index, sources)
    return groupings


def _joined_axes(model: Model, joiner: Joiner) -> dict[str, Axis]:
    for variable in model.variables.values():
        if variable.stacked and not model.indices[variable.letters[-1]].listed:
            names = as_labels(layer_names(variable))
            joiner.stacked.setdefault(model.indices[variable.letters[-1]].dimension[0], names)
    axes, problems = dict[str, Axis](), Problems()
    for letter, index in model.indices.items():
        with (problems if letter in model.letters_in_use else Problems()).collecting():
            axes[letter] = Axis(np.zeros(0, int), ())
            axes[letter] = joiner.axis(index, axes)
    problems.raise_any()
    return axes


def _notes(sources: list[Source], used: tuple[Source, ...], on_reading: list[str]) -> tuple[str, ...]:
    notes = [*(note for source in used for note in source.notes), *on_reading]
    notes += [f"nothing was read from {source.title}" for source in sources if source not in used]
    notes += [f"{source.title} is synthetic data" for source in used if source.is_synthetic]
    return tuple(dict.fromkeys(notes))


def _check_sizes(model: Model, bound: Bound) -> None:
    sizes = {name: math.prod(bound.shape(model.axes(variable))) for name, variable in model.variables.items()}
    for name, size in sizes.items():
        check_limit(f"`{name}` would have {{}} values", size, LARGEST_ARRAY, model.variables[name].span)
    check_limit("the variables would have {} values in all", sum(sizes.values()), MOST_VALUES, fix="use --select")
