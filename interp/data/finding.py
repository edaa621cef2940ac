"""Which array of which source each data variable reads."""

from __future__ import annotations

import xarray as xr

from interp.data.fields import Field, read_field
from interp.data.labels import Labels, as_labels, read_labels
from interp.data.prepare import placed_at, prepared
from interp.data.selection import selected, with_selection
from interp.data.sources import Source, check_one_source, locate
from interp.errors import Problems, fault, suggest
from interp.limits import LARGEST_ARRAY, MOST_VALUES, check_limit
from interp.model.listed import number_in
from interp.model.model import Model, Variable
from interp.model.names import canonical
from interp.syntax import tree
from interp.wording import listing, quoted


def find_fields(model: Model, given: list[Source], sources: list[Source], problems: Problems) -> dict[str, list[Field]]:
    """One for each layer of each variable. `sources` are the `given` ones, prepared."""
    found: dict[str, list[tuple[Source, xr.DataArray]]] = {}
    for name, variable in model.variables.items():
        with problems.collecting():
            if variable.origins and coordinate_part(model, variable) is None:
                found[name] = [
                    _only_one(variable, origin, _sliced(model, variable, origin, given) if origin.slices else sources)
                    for origin in variable.origins
                ]
    total = sum(array.size for each in found.values() for _, array in each if array.size <= LARGEST_ARRAY)
    check_limit("the data that are read have {} values in all", total, MOST_VALUES, fix="use --select")
    fields: dict[str, list[Field]] = {}
    for name, layers in found.items():
        with problems.collecting():
            fields[name] = _read(model, model.variables[name], layers)
    return fields


def coordinate_part(model: Model, variable: Variable) -> int | None:
    """For `data lat_c`, which of the index's dimensions is read."""
    if len(variable.letters) != 1 or variable.stacked:
        return None
    dimension, name = model.indices[variable.letters[0]].dimension, canonical(variable.origins[0].variable).casefold()
    return dimension.index(name) if name in dimension else None


def _read(model: Model, variable: Variable, layers: list[tuple[Source, xr.DataArray]]) -> list[Field]:
    letters, fields = variable.letters[:-1] if variable.stacked else variable.letters, []
    model.indices.check_nesting(letters, variable.span)
    for origin, (source, array) in zip(variable.origins, layers, strict=True):
        with placed_at(origin.span):
            fields.append(read_field(source, array, [model.indices[letter] for letter in letters], variable.name))
    return fields


def _sliced(model: Model, variable: Variable, origin: tree.Origin, sources: list[Source]) -> list[Source]:
    """The source of `tas[region=world]`, cut to that label whatever `--select` says of regions."""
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
