"""`--select`: the sources, cut down to some labels of a dimension or column."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

import numpy as np

from interp.data.labels import Label, Labels, read_labels
from interp.data.sources import Selection, Source
from interp.errors import fault, suggest
from interp.wording import quoted


def selected(sources: list[Source], dimension: str, wanted: list[Label]) -> list[Source]:
    """A source that has no such dimension stays whole. One that has it must have at least one of the labels."""
    if not wanted:
        raise fault(f"--select: no label is given for `{dimension}`")
    chosen, offered, found = [], list[Label](), set[Label]()
    for source in sources:
        array = source.find(dimension)
        if array is None:
            chosen.append(source)
            continue
        if array.ndim > 1:
            fix = f"select along {quoted(array.dims, last='or')}, or use `keep`"
            raise fault(f"--select: `{array.name}` in {source.title} runs over more than one dimension", fix=fix)
        codes, labels = read_labels(array)
        lookup = Labels(labels)
        positions = {label: position for label in wanted if (position := lookup.position(label)) is not None}
        if not positions:
            fix = _hint(wanted[0], labels, "it has")
            raise fault(f"--select: {source.title} has no {dimension} {quoted(wanted, last='or')}", fix=fix)
        offered += labels
        found.update(positions)
        chosen.append(source.cut(array, np.isin(codes, list(positions.values()))))
    if not offered:
        known = [
            x for each in sources for x in (each.names if each.is_table else [*each.dataset.dims, *each.dataset.coords])
        ]
        fix = suggest(dimension, map(str, known), "there are")
        raise fault(f"--select: the data have no dimension or column `{dimension}`", fix=fix)
    if missing := [label for label in wanted if label not in found]:
        raise fault(
            f"--select: the data have no {dimension} `{missing[0]}`", fix=_hint(missing[0], offered, "there are")
        )
    return chosen


def with_selection(sources: list[Source], labels: Selection, lifted: Iterable[str] = ()) -> list[Source]:
    """These labels take the place of any that `--select` gave for their dimensions, or for the `lifted` ones."""
    taken = set(map(str.casefold, [*labels, *lifted]))

    def changed(select: Selection) -> Selection:
        return {name: own for name, own in select.items() if name.casefold() not in taken} | dict(labels)

    # A source that has been prepared is not prepared again, unless there is more to select.
    return [
        dataclasses.replace(x, to_select=changed(x.to_select or {})) if x.to_select or labels else x for x in sources
    ]


def _hint(label: Label, offered: list[Label], otherwise: str) -> str:
    if ".." in str(label):
        return f"a range belongs in the spec, as in `index t = year[{label}]`"
    if "," in str(label):
        return "repeat --select for each label"
    return suggest(str(label), map(str, offered), otherwise)
