"""Labels: when two are the same, and the outer join of those of several sources."""

from __future__ import annotations

import contextlib
import re
import sys
import unicodedata
import warnings
from collections import defaultdict
from collections.abc import Hashable, Iterable
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.dates import with_iso_dates
from interp.data.formats.arrays import check_lengths, distinct_in, values_of
from interp.errors import fault
from interp.model.listed import number_in
from interp.wording import count, listing, quoted

Label = str | int | float


class Labels:
    """Distinct labels in order. A label is found by its exact spelling, else by `likeness`."""

    def __init__(self, values: Iterable[Label]) -> None:
        self.values = list(values)

    def __len__(self) -> int:
        return len(self.values)

    def position(self, label: Label) -> int | None:
        if label in self._exact:
            return self._exact[label]
        alike = self._alike.get(likeness(label), [])
        return alike[0] if len(alike) == 1 else None

    @cached_property
    def _exact(self) -> dict[Label, int]:
        return {label: position for position, label in enumerate(self.values)}

    @cached_property
    def _alike(self) -> dict[Hashable, list[int]]:
        groups = defaultdict(list)
        for position, label in enumerate(self.values):
            groups[likeness(label)].append(position)
        return groups


def likeness(label: Label) -> Hashable:
    """Equal for numbers that agree to float32 precision, and for text that differs in case or punctuation alone."""
    number = number_in(label) if isinstance(label, str) else float(label)
    if number is None:
        text = unicodedata.normalize("NFKC", str(label)).casefold()
        return "-" * text.startswith(("-", "−")) + re.sub(r"[\W_]", "", text)
    # Whole numbers stay exact: dates such as 20000101 are beyond float32.
    return number if number.is_integer() else float(np.float32(number))


def text_of(value: object) -> str:
    """Without the padding of a fixed-width field, and with single spaces."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return " ".join(unicodedata.normalize("NFC", text).replace("\0", " ").split())


def as_labels(values: Iterable[object]) -> list[Label]:
    """Numbers if all of them are, else text."""
    texts = [text_of(value) for value in values]
    numbers = [number_in(text) for text in texts]
    if any(number is None for number in numbers):
        return list(with_iso_dates(texts))
    return [int(number) if number.is_integer() else number for number in numbers if number is not None]


def read_labels(array: xr.DataArray) -> tuple[np.ndarray, list[Label]]:
    """The distinct labels, and the position of each entry's among them: -1 where an entry has none."""
    values = values_of(array)
    if values.dtype.kind == "U":
        characters = np.frombuffer(values.tobytes(), np.dtype(np.uint32).newbyteorder(values.dtype.byteorder))
        if characters.max(initial=0) > sys.maxunicode:
            raise fault(f"the labels of `{array.name}` are not valid text, so their file is damaged")
    if np.issubdtype(values.dtype, np.number) and " since " in str(array.attrs.get("units", "")):
        # Times count from each file's own origin. Units such as `years since` are no dates, and stay numbers.
        with contextlib.suppress(ValueError, OverflowError), warnings.catch_warnings(action="ignore"):
            attrs = {key: str(array.attrs[key]) for key in ("units", "calendar") if key in array.attrs}
            values = xr.decode_cf(xr.Dataset({"time": (array.dims, values, attrs)}))["time"].values
    values = values.ravel()
    codes, distinct = distinct_in(
        values.astype(values.dtype.newbyteorder("=")) if values.dtype.byteorder == ">" else values
    )
    check_lengths({array.name: len(distinct)})
    distinct = pd.Index(distinct) if values.dtype.kind == "M" else distinct
    filled = [place for place, value in enumerate(distinct) if text_of(value)]
    merged, labels = pd.factorize(np.array(as_labels([distinct[place] for place in filled]), dtype=object))
    recoded = np.full(len(distinct) + 1, -1)
    recoded[filled] = merged
    return recoded[codes].reshape(array.shape), list(labels)


def join(noun: str, by_source: dict[str, list[Label]], note_lacking: bool = True) -> tuple[Labels, list[str]]:
    """All the sources' labels in a fixed order, and notes on those that matched loosely or not at all."""
    groups: dict[Hashable, dict[str, list[Label]]] = defaultdict(dict)
    for source, labels in by_source.items():
        for label in dict.fromkeys(labels):
            groups[likeness(label)].setdefault(source, []).append(label)
    joined, matched, notes = list[Label](), [], []
    for group in groups.values():
        source, spellings = max(group.items(), key=lambda item: len(item[1]))
        others = [(place, label) for place, labels in group.items() for label in labels if label not in spellings]
        if len(spellings) > 1 and others:
            place, label = others[0]
            raise fault(
                f"the {noun} `{label}` in {place} matches both {quoted(spellings)} in {source}",
                fix="spell it exactly as the one that it means",
            )
        if len({"".join(str(label).casefold().split()) for label in spellings}) < len(spellings):
            raise fault(f"{source} has the {noun} labels {quoted(spellings)}", fix="if they are one, spell them alike")
        if len(spellings) > 1 and isinstance(spellings[0], str):
            notes.append(f"{noun} labels of {source} that look alike, but are kept apart: {listing(spellings)}")
        joined += spellings
        matched += [f"{label} = {spellings[0]}" for _, label in others if isinstance(label, str)]
    every = Labels(sorted(joined, key=_natural_order))
    notes = notes[:5] + ([f"{noun} labels taken as the same: {listing(matched, most=40)}"] if matched else [])
    for source, own in by_source.items() if note_lacking else ():
        found = {every.position(label) for label in own}
        if lacking := [label for position, label in enumerate(every.values) if position not in found]:
            notes.append(f"{source} lacks {count(len(lacking), noun)} of the other sources: {listing(lacking)}")
    return every, notes


def _natural_order(label: Label) -> tuple:
    if not isinstance(label, str):
        return (0, label)
    pieces = re.split(r"([0-9]+)", label.casefold())
    # Not by `int`, which refuses thousands of digits.
    return (1, [(len(x.lstrip("0")), x.lstrip("0")) if place % 2 else x for place, x in enumerate(pieces)], label)
