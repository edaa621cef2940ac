"""A source of placeholder values, which gives the simulated data their labels where no real data do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import xarray as xr

from interp.data.finding import coordinate_part
from interp.data.labels import Label, as_labels, read_labels
from interp.data.sources import Source, locate
from interp.errors import Problems, fault, suggest
from interp.limits import LARGEST_ARRAY
from interp.model.indices import Index
from interp.model.listed import listed_labels
from interp.model.model import Model

USUAL_SIZE = 20
USUAL_MEMBERS = 3
USUAL_GROUPS = 5
LARGEST_SIZE = 1_000_000

Sizes = Mapping[str, int | Sequence[Label]]


def with_templates(model: Model, simulated: list[str], sources: list[Source], sizes: Sizes) -> list[Source]:
    """The sources, and a placeholder for each simulated variable and each dimension that they lack."""
    _check_given(model, simulated, sources)
    wanted = {name.casefold(): size for name, size in sizes.items()}
    groups = [model.indices[letter] for letter in model.indices.groups if letter in model.letters_in_use]
    # A table of families may list models that are not in the ensemble.
    tables_last = sorted(sources, key=lambda source: any(source.find(each.noun) is not None for each in groups))
    labels: dict[str, list[Label]] = {}
    for index in model.indices.values():
        for name in index.names:
            labels[name] = _labels(model, index, name, tables_last, wanted.get(name.casefold()))
    if unknown := sorted(wanted.keys() - {each.casefold() for each in labels}):
        fix = suggest(unknown[0], labels, "it has")
        raise fault(f"the spec has no dimension `{unknown[0]}` to give a size", fix=fix)

    templates = [] if sources else list({x.dimension: _dealt_out(x, labels) for x in groups}.values())
    for variable in (model.variables[name] for name in simulated):
        letters = variable.letters[:-1] if variable.stacked else variable.letters
        coords: dict[str, list[Label]] = {}
        for index in (model.indices[letter] for letter in letters):
            for name in index.names or (index.letter,):
                own = labels[name] if index.names else as_labels(listed_labels(index.listed))
                coords[f"{name}_{index.letter}" if name in coords else name] = own
        for origin in (each for each in variable.origins if not locate(each, sources)):
            shape = [len(each) for each in coords.values()]
            if np.prod(shape, dtype=float) > LARGEST_ARRAY:
                raise fault(f"`{variable.name}` would have more than {LARGEST_ARRAY:,} values", variable.span)
            dataset = xr.Dataset({origin.variable: (list(coords), np.ones(shape))}, coords)
            for index in (model.indices[letter] for letter in letters):
                if index.parent and index.parent.names:
                    dataset = dataset.where(_runs(index, labels, sources))
            templates.append(Source(origin.source, "the simulation", dataset))
    free = {name: each for name, each in labels.items() if all(x.find(name) is None for x in (*sources, *templates))}
    return [*sources, *templates, *([Source(None, "the simulation", xr.Dataset(coords=free))] if free else [])]


def _check_given(model: Model, simulated: list[str], sources: list[Source]) -> None:
    """Data without a likelihood cannot be made up, unless they are the labels of a dimension."""
    problems = Problems()
    for name, variable in model.variables.items():
        if variable.origins and not sources and name not in simulated and coordinate_part(model, variable) is None:
            fix = "give it with `--data FILE`, or give it a distribution in the spec"
            problems.add(f"`{name}` has no likelihood, so it cannot be simulated", variable.span, fix)
    problems.raise_any()


def _dealt_out(group: Index, labels: dict[str, list[Label]]) -> Source:
    """The members go to the groups in turn."""
    assert group.member and group.grouping
    member = group.member
    coords = {name: labels[name] for name in member.names} or {member.letter: as_labels(listed_labels(member.listed))}
    dealt = np.resize(labels[group.noun], [len(each) for each in coords.values()])
    dataset = xr.Dataset({group.noun: (list(coords), dealt)}, coords)
    return Source(group.grouping.origin.source, "the simulation's groups", dataset)


def _runs(member: Index, labels: dict[str, list[Label]], sources: list[Source]) -> xr.DataArray:
    """Which members each model has: those of a source that lists runs, else all."""
    assert member.parent
    names = (member.parent.noun, member.noun)
    exists = xr.DataArray(np.ones([len(labels[name]) for name in names], bool), dims=names)
    for source in sources:
        parents, members = map(source.find, names)
        if parents is not None and members is not None and parents.dims == members.dims:
            tags = [read_labels(parents), read_labels(members)]
            if [own for _, own in tags] == [labels[name] for name in names]:
                pairs = np.stack([codes.ravel() for codes, _ in tags])
                exists.values[:] = False
                exists.values[tuple(pairs[:, (pairs >= 0).all(axis=0)])] = True
                break
    return exists


def _labels(model: Model, index: Index, name: str, sources: list[Source], size: int | Sequence | None) -> list[Label]:
    offered = [array for source in sources if (array := source.find(name)) is not None]
    if offered and size is not None:
        raise fault(f"the data decide the labels of `{name}`, so it cannot be given a size")
    if offered:
        return read_labels(offered[0])[1]
    if isinstance(size, Iterable) and not isinstance(size, str):
        labels = as_labels(size)
        if not labels or len(set(labels)) < len(labels):
            raise fault(f"`{name}` needs at least one label, and none twice", fix="a range runs upwards: 1995..2014")
        return labels
    if not isinstance(size, int | np.integer | None):
        raise fault(f"the size of `{name}` must be a whole number or a list of labels, not {size!r}")
    listed = [each for other in model.indices.values() if other.dimension == index.dimension for each in other.listed]
    if listed and size is None:
        return list(dict.fromkeys(as_labels(listed_labels(listed))))
    usual = USUAL_MEMBERS if index.parent else USUAL_GROUPS if index.member else USUAL_SIZE
    number = usual if size is None else size
    if not 1 <= number <= LARGEST_SIZE:
        raise fault(f"the size of `{name}` must be between 1 and {LARGEST_SIZE:,}, not {number:,}")
    prefix = "r" if index.parent else "synthetic-" if name.casefold() == "model" else ""
    return [f"{prefix}{each}" if prefix else each for each in range(1, number + 1)]
