"""The entries of one variable, and the labels that its source has for them."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.dates import ambiguous_date
from interp.data.fitted import FITTED
from interp.data.formats.contents import ROW
from interp.data.labels import Label, Labels, as_labels, read_labels
from interp.data.numbers import parse_numbers
from interp.data.sources import BY_POSITION, Source
from interp.data.years import DATES
from interp.errors import InterpError, fault, suggest
from interp.model.indices import Index
from interp.model.listed import listed_labels
from interp.wording import quoted

NUMERIC_LABEL_COLUMNS = {"year", "time", "date", "month", "lat", "lon", "latitude", "longitude", "level", "plev"}


@dataclass(frozen=True, eq=False)
class Tag:
    """The labels of one dimension. `codes` broadcasts against the values, and points into `labels`."""

    codes: np.ndarray
    labels: list[Label]
    name: str = ""
    dims: tuple = ()
    by_position: bool = False
    """The source has no labels here, so these are 1, 2, 3..."""

    def with_only(self, kept: list[int]) -> Tag:
        """Other entries lose their label. Without `Mean` among them, years are numbers again."""
        recoded = np.full(len(self.labels) + 1, -1)
        recoded[kept], labels = pd.factorize(np.array(as_labels(self.labels[code] for code in kept), object))
        return replace(self, codes=recoded[self.codes], labels=list(labels))


class Entries:
    """`tags` grows as dimensions are found."""

    def __init__(self, source: Source, array: xr.DataArray, spelling: str) -> None:
        self.source, self.array, self.spelling = source, array, spelling
        self.what = f"`{array.name}` in {source.title}"
        self.tags: list[Tag] = []
        self.used = np.ones(array.shape, bool)
        self.notes: list[str] = []

    def named(self, name: str) -> Tag | None:
        spellings = [name]
        if FITTED in self.array.attrs:
            # A result has `run_model` beside its runs, and `model_n` for a second index over the models.
            spellings += [
                str(x) for x in self.array.coords if re.fullmatch("run_{0}|{0}_.".format(re.escape(name)), str(x), re.I)
            ]
        offered = (x for x in map(self.source.find, spellings) if x is not None and set(x.dims) <= set(self.array.dims))
        labels = next((x for x in offered if all(tag.name != x.name for tag in self.tags)), None)
        if labels is None:
            return None
        tag = self.tag(labels)
        if date := ambiguous_date([label for label in tag.labels if isinstance(label, str)]):
            message = f"`{date}` in `{tag.name}` of {self.source.title} may have the day or the month first"
            raise fault(message, fix="write dates as 2000-01-31")
        self.tags.append(tag)
        return tag

    def by_labels(self, index: Index, name: str) -> Tag | None:
        """An index with no dimension of its name: a listed one, or the second of a pair, is known by its labels."""
        first = next((tag.labels for tag in self.tags if tag.name.casefold() == name.casefold()), [])
        wanted = first if index.names else listed_labels(index.listed)
        for labels in self.other_labels() if wanted else []:
            offered = Labels(read_labels(labels)[1])
            # Small whole numbers label anything, so only text is evidence enough.
            if all(offered.position(label) is not None for label in wanted) and isinstance(offered.values[0], str):
                return self.named(str(labels.name))
        return None

    def lacks(self, index: Index, name: str) -> InterpError:
        offered = [str(labels.name) for labels in self.other_labels()]
        kind = "column" if self.source.is_table else "dimension"
        if not index.names:
            fix = f"name the {kind}: `index {index.letter} = name[...]`; or stack variables: `from [A, B]`"
            return fault(f"{self.what} has no {kind} with the labels of `{index.letter}`", fix=fix)
        fix = suggest(name, offered or [str(dim) for dim in self.array.dims if dim != ROW], "it has")
        if offered:
            fix += f"\nto use one, write `index {index.letter} = ...` in the spec or with --set"
            fix += f"\nfor this source alone: `source {self.source.name or 'NAME'} with {name} from ...`"
        return fault(f"{self.what} has no {kind} `{name}`, which `{self.spelling}` runs over", fix=fix)

    def check_leftovers(self, indices: list[Index]) -> None:
        covered = {dim for tag in self.tags for dim in tag.dims}
        leftover = [str(dim) for dim, size in self.array.sizes.items() if dim not in covered and size > 1]
        if leftover and not self.source.is_table:
            first = leftover[0]
            example = read_labels(self.source.labels_along(first))[1][0]
            letter = next((index for index in indices if index.parent), None)
            declare = f"index {letter.letter} = {first} in {letter.parent.letter}" if letter and letter.parent else ""
            raise fault(
                f"{self.what} also runs over {quoted(leftover)}, which `{self.spelling}` has no index for",
                fix=f"choose one label, as in `--select {first}={example}`, or give the spec an index over it"
                + (f" (for members, `{declare}`)" if declare and len(leftover) == 1 else "")
                + f"\nfor a separate fit at each label: `--by {','.join(leftover)}`",
            )

    def labelled(self, values: np.ndarray) -> np.ndarray:
        """The entries that have all their labels. One that has a value must have them."""
        exists = self.used
        for tag in self.tags:
            stray = (tag.codes < 0) & ~np.isnan(values)
            if stray.any():
                place = self.source.place(self.array, int(np.argmax(stray)))
                raise fault(f"`{self.array.name}` has a value but no `{tag.name}` at {place}", fix="fill it in")
            exists = exists & (tag.codes >= 0)
        return exists

    def tag(self, labels: xr.DataArray) -> Tag:
        codes, distinct = read_labels(labels)
        return Tag(self.spread(labels, codes), distinct, str(labels.name), labels.dims, BY_POSITION in labels.attrs)

    def spread(self, labels: xr.DataArray, entries: np.ndarray) -> np.ndarray:
        return xr.Variable(labels.dims, entries).set_dims(self.array.dims).transpose(*self.array.dims).values

    def year_of_dates(self) -> xr.DataArray | None:
        made = (self.source.dataset.get(tag.name) for tag in self.tags if tag.name.casefold() == "year")
        return next((year for year in made if year is not None and DATES in year.attrs), None)

    def other_labels(self) -> list[xr.DataArray]:
        """The columns or coordinates that label the entries and are not in use."""
        taken = {ROW, self.array.name, *(tag.name for tag in self.tags)}
        if not self.source.is_table:
            texts = {name: x for name, x in self.source.dataset.data_vars.items() if x.dtype.kind in "OUST"}
            offered = {**self.array.coords, **texts}
            return [
                x for name, x in offered.items() if name not in taken and x.ndim and set(x.dims) <= set(self.array.dims)
            ]
        columns = [self.source.dataset[name] for name in self.source.names if name not in taken]
        return [column for column in columns if _holds_labels(column)]

    def cells(self, exists: np.ndarray) -> np.ndarray:
        """For each existing entry, a number that is the same for entries with the same labels."""
        cells = np.zeros(int(exists.sum()), int)
        for tag in self.tags:
            # Renumbered only where the product could overflow, since that is slow.
            cells = pd.factorize(cells)[0] if cells.max(initial=0) > 2**31 else cells
            cells = cells * len(tag.labels) + np.broadcast_to(tag.codes, exists.shape)[exists]
        return pd.factorize(cells)[0]


def _holds_labels(column: xr.DataArray) -> bool:
    numbers, junk = parse_numbers(column)
    present = numbers[~np.isnan(numbers)]
    if str(column.name).casefold() in NUMERIC_LABEL_COLUMNS or junk.sum() > present.size:
        return True
    return bool(present.size and (present == np.round(present)).all())
