"""What `check` lists of each source: its labels, and the range and units of what is read from it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from typing import Any

from interp.data.bound import Bound
from interp.data.labels import Label, read_labels
from interp.data.sources import Source, closing
from interp.errors import InterpError
from interp.model.model import Model
from interp.units.spelling import stated_units
from interp.wording import count, listing


def inventory(model: Model, bound: Bound) -> list[dict[str, Any]]:
    """Ranges and units are those of the source, before any conversion and before `keep`."""
    with closing(list(bound.sources)):
        return [_described(model, bound, source) for source in bound.sources]


def inventory_lines(source: dict[str, Any]) -> Iterator[str]:
    for name, labels in source["labels"].items():
        is_range = len(labels) > 4 and not isinstance(labels[0], str)
        shown = f"{min(labels):.10g} to {max(labels):.10g}" if is_range else listing(labels)
        yield f"{name}: {count(len(labels), 'label')}, {shown}"
    for each in source["variables"]:
        values = "no values" if each["min"] is None else f"{each['min']:.5g} to {each['max']:.5g}"
        units = f"in {each['units']}" if each["units"] else "no units stated"
        yield f"{each['name']}: {values}, {units}; read as {each['read_as']}"
    if unread := source["not_read"]:
        names = (f"{name} ({units})" if units and units not in name else name for name, units in unread.items())
        yield f"not read: {listing(names, most=12)}"


def _described(model: Model, bound: Bound, source: Source) -> dict[str, Any]:
    readings = [each for each in bound.units.readings if each.source == source.title]
    indices = [index for letter, index in model.indices.items() if letter in model.letters_in_use]
    labels: dict[str, list[Label]] = {}
    for name in dict.fromkeys(name for index in indices for name in index.names):
        with contextlib.suppress(InterpError):
            if (array := source.find(name)) is not None and (found := read_labels(array)[1]):
                labels[str(array.name)] = found
    variables = [
        {"name": x.name, "read_as": x.variable, "units": x.units or None, "min": _number(x.low), "max": _number(x.high)}
        for x in readings
    ]
    unread = [name for name in source.dataset.data_vars if name not in {*labels, *(each.name for each in readings)}]
    units = {str(name): stated_units(source.dataset[name].attrs.get("units", "")) or None for name in unread}
    return {"source": source.title, "labels": labels, "variables": variables, "not_read": units}


def _number(value: float) -> float | None:
    return None if math.isnan(value) else value
