"""A source of placeholder values, which gives the simulated data their labels where no real data do."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import xarray as xr

from interp.data.bind import locate
from interp.data.fields import LARGEST_ARRAY
from interp.data.labels import Label, as_labels, read_labels
from interp.data.sources import Source
from interp.errors import fault, suggest
from interp.model.indices import Index, listed_labels
from interp.model.model import Model

USUAL_SIZE = 20
USUAL_MEMBERS = 3
LARGEST_SIZE = 1_000_000

Sizes = Mapping[str, int | Sequence[Label]]


def with_templates(model: Model, simulated: list[str], sources: list[Source], sizes: Sizes) -> list[Source]:
    """The sources, and a placeholder for each simulated variable and each dimension that they lack."""
    wanted = {name.casefold(): size for name, size in sizes.items()}
    labels: dict[str, list[Label]] = {}
    for index in model.indices.values():
        for name in index.names:
            labels[name] = _labels(model, index, name, sources, wanted.get(name.casefold()))
    for name in wanted.keys() - {each.casefold() for each in labels}:
        raise fault(f"the spec has no dimension `{name}` to give a size", fix=suggest(name, labels, "it has"))

    templates = []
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
            templates.append(Source(origin.source, "the simulation", dataset))
    free = {name: each for name, each in labels.items() if all(x.find(name) is None for x in (*sources, *templates))}
    return [*sources, *templates, *([Source(None, "the simulation", xr.Dataset(coords=free))] if free else [])]


def _labels(model: Model, index: Index, name: str, sources: list[Source], size: int | Sequence | None) -> list[Label]:
    offered = [array for source in sources if (array := source.find(name)) is not None]
    if offered and size is not None:
        raise fault(f"the data decide the labels of `{name}`, so it cannot be given a size")
    if offered:
        return read_labels(offered[0])[1]
    if isinstance(size, Iterable):
        return as_labels(list(size))
    listed = [each for other in model.indices.values() if other.dimension == index.dimension for each in other.listed]
    if listed and size is None:
        return list(dict.fromkeys(as_labels(listed_labels(listed))))
    number = (USUAL_MEMBERS if index.parent else USUAL_SIZE) if size is None else size
    if not 1 <= number <= LARGEST_SIZE:
        raise fault(f"the size of `{name}` must be between 1 and {LARGEST_SIZE:,}, not {number:,}")
    prefix = "r" if index.parent else "synthetic-" if name.casefold() == "model" else ""
    return [f"{prefix}{each}" if prefix else each for each in range(1, number + 1)]
