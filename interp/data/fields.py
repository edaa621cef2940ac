"""One variable of one source, with a label of every wanted dimension attached to each of its entries.

A padded array, a flat run axis and a long table differ only in the axes along which their labels lie.
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.dates import ambiguous_date
from interp.data.fitted import FITTED, with_one_statistic
from interp.data.formats.cells import is_absent, names_a_statistic
from interp.data.formats.contents import ROW
from interp.data.labels import Label, Labels, as_labels, read_labels
from interp.data.numbers import parse_numbers, read_numbers
from interp.data.sources import BY_POSITION, Source
from interp.data.years import AVERAGED, DATES, annual_means
from interp.errors import InterpError, fault, suggest
from interp.model.indices import Index, listed_labels
from interp.wording import count, listing, quoted

LARGEST_ARRAY = 200_000_000

NUMERIC_LABEL_COLUMNS = {"year", "time", "date", "month", "lat", "lon", "latitude", "longitude", "level", "plev"}
_MODELS = re.compile(r".*model.*|gcm|rcm|esm|source_id", re.IGNORECASE)
"""The dimensions in which `Average` cannot be a label."""


@dataclass(frozen=True, eq=False)
class Tag:
    """The labels of one dimension. `codes` broadcasts against the values, and points into `labels`."""

    codes: np.ndarray
    labels: list[Label]
    name: str = ""
    dims: tuple = ()
    by_position: bool = False
    """The source has no labels here, so these are 1, 2, 3..."""


@dataclass(frozen=True, eq=False)
class Field:
    source: Source
    name: str
    values: np.ndarray
    tags: dict[str, list[Tag]]
    """For each index, one tag for each of the data's dimensions that it runs over."""
    used: np.ndarray
    """False for rows of statistics, such as the mean of the models."""
    exists: np.ndarray
    """False for padding too."""
    notes: list[str]


def read_field(source: Source, array: xr.DataArray, indices: list[Index], spelling: str) -> Field:
    if array.size > LARGEST_ARRAY:
        raise fault(f"`{array.name}` has {array.size:,} values; the limit is {LARGEST_ARRAY:,}", fix="use --select")
    source, notes = with_one_statistic(source, array, indices)
    array = source.dataset[array.name] if notes else array
    reader = _Reader(source, array, spelling)
    tags = {index.letter: reader.tags_for(index) for index in indices if not index.parent}
    nested = [index for index in indices if index.parent]
    for index in nested:
        if member := reader.named(index.names[0]):
            tags[index.letter] = [member]
    reader.check_leftovers(indices)
    values = read_numbers(source, array, reader.used)
    values, exists = reader.averaged(values, reader.labelled(values))
    for index in nested:
        assert index.parent
        (parent,) = tags[index.parent.letter]
        if index.letter not in tags:
            tags[index.letter] = [reader.unnamed_members(index, parent, exists, is_plain=len(indices) == 2)]
        elif tags[index.letter][0].dims != parent.dims:
            exists = exists & ~np.isnan(values)
    reader.check_repeats(values, exists)
    return Field(source, str(array.name), values, tags, reader.used, exists, [*notes, *reader.notes])


def read_grouping(source: Source, array: xr.DataArray, index: Index) -> Field:
    """A column of labels, such as each model's family. Its entries exist where both labels do."""
    assert index.member
    reader = _Reader(source, array, index.span.text)
    members = reader.tags_for(index.member)
    codes, labels = read_labels(array)
    given = [code for code, label in enumerate(labels) if not is_absent(label)]
    recoded = np.full(len(labels) + 1, -1)
    recoded[given] = range(len(given))
    groups = Tag(recoded[codes], as_labels(labels[code] for code in given))
    exists = reader.labelled(np.full(array.shape, np.nan)) & (groups.codes >= 0)
    tags = {index.member.letter: members, index.letter: [groups]}
    return Field(source, str(array.name), np.zeros(array.shape), tags, reader.used, exists, [])


def own_dimension(group: Index) -> str:
    """What a file calls the dimension of families, if `family` is taken by each model's family."""
    return f"{group.noun}_group"


class _Reader:
    def __init__(self, source: Source, array: xr.DataArray, spelling: str) -> None:
        self._source, self._array, self._spelling = source, array, spelling
        self._what = f"`{array.name}` in {source.title}"
        self._tags: list[Tag] = []
        self.used = np.ones(array.shape, bool)
        self.notes: list[str] = []

    def tags_for(self, index: Index) -> list[Tag]:
        tags = []
        for name in index.names or (index.letter,):
            numbered = f"{name}_{index.letter}"
            spellings = (own_dimension(index), numbered, name) if index.member else (name, numbered)
            tag = next(filter(None, map(self.named, spellings)), None) or self._by_labels(index, name)
            if not tag:
                raise self._lacks(index, name)
            if _MODELS.fullmatch(name) or (index.letter == "m" and name.casefold() in ("name", "index")):
                self._leave_out_statistics(tag)
            tags.append(tag)
        return tags

    def named(self, name: str) -> Tag | None:
        spellings = [name]
        if FITTED in self._array.attrs:
            # A result has `run_model` beside its runs, and `model_n` for a second index over the models.
            spellings += [
                str(x)
                for x in self._array.coords
                if re.fullmatch("run_{0}|{0}_.".format(re.escape(name)), str(x), re.I)
            ]
        offered = (
            x for x in map(self._source.find, spellings) if x is not None and set(x.dims) <= set(self._array.dims)
        )
        labels = next((x for x in offered if all(tag.name != x.name for tag in self._tags)), None)
        if labels is None:
            return None
        tag = self._tag(labels)
        if date := ambiguous_date([label for label in tag.labels if isinstance(label, str)]):
            message = f"`{date}` in `{tag.name}` of {self._source.title} may have the day or the month first"
            raise fault(message, fix="write dates as 2000-01-31")
        self._tags.append(tag)
        return tag

    def check_leftovers(self, indices: list[Index]) -> None:
        covered = {dim for tag in self._tags for dim in tag.dims}
        leftover = [str(dim) for dim, size in self._array.sizes.items() if dim not in covered and size > 1]
        if leftover and not self._source.is_table:
            first = leftover[0]
            example = read_labels(self._source.labels_along(first))[1][0]
            letter = next((index for index in indices if index.parent), None)
            declare = f"index {letter.letter} = {first} in {letter.parent.letter}" if letter and letter.parent else ""
            raise fault(
                f"{self._what} also runs over {quoted(leftover)}, which `{self._spelling}` has no index for",
                fix=f"choose one label, as in `--select {first}={example}`, or give the spec an index over it"
                + (f" (for members, `{declare}`)" if declare and len(leftover) == 1 else "")
                + f"\nfor a separate fit at each label: `--by {','.join(leftover)}`",
            )

    def labelled(self, values: np.ndarray) -> np.ndarray:
        """The entries that have all their labels. One that has a value must have them."""
        exists = self.used
        for tag in self._tags:
            stray = (tag.codes < 0) & ~np.isnan(values)
            if stray.any():
                place = self._source.place(self._array, int(np.argmax(stray)))
                raise fault(f"`{self._array.name}` has a value but no `{tag.name}` at {place}", fix="fill it in")
            exists = exists & (tag.codes >= 0)
        return exists

    def averaged(self, values: np.ndarray, exists: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Under `year from mean(time)`, the first entry of each year holds its mean, and the others are gone."""
        if (year := self._year_of_dates()) is None or not year.attrs[AVERAGED] or not exists.any():
            return values, exists
        times, cells = self._source.dataset[year.attrs[DATES]], self._cells(exists)
        at = np.broadcast_to(self._spread(times, np.arange(times.size)), values.shape)[exists]
        self._tags.append(dates := self._tag(times))
        counted = ~np.isnan(values[exists])
        if not (dated := pd.Index((cells * len(dates.labels) + dates.codes.ravel()[at])[counted])).is_unique:
            self.check_repeats(values, exists)
            counted[counted] = ~dated.duplicated()
        self._tags.pop()
        means, partial = annual_means(self._source, times, at[counted], cells[counted], values[exists][counted])
        if np.isnan(means).all():
            fix = f"a mean needs every month or day; if the values are annual already, write `year from {times.name}`"
            raise fault(f"{self._what} has no complete year", fix=fix)
        if len(partial):
            self.notes.append(f"{self._what} has no annual mean where a year is incomplete: {listing(partial)}")
        firsts = np.flatnonzero(exists)[np.unique(cells, return_index=True)[1]]
        values, exists = np.full(values.shape, np.nan), np.zeros(values.shape, bool)
        values.flat[firsts[: len(means)]], exists.flat[firsts] = means, True
        return values, exists

    def unnamed_members(self, index: Index, parent: Tag, exists: np.ndarray, is_plain: bool) -> Tag:
        """Where the source has no member labels, a model's repeated entries are its members, if nothing says not."""
        cells = self._cells(exists)
        rank = np.zeros(self._array.shape, int)
        rank[exists] = pd.Series(cells).groupby(cells).cumcount().to_numpy()
        own_axis = parent.dims[0] if parent.dims and not self._source.is_table else None
        apart = [tag.name for tag in self._telling_apart(cells, exists)] if rank.any() else []
        if apart == [own_axis]:
            tag = self._tag(self._array[own_axis])
        elif apart or (rank.any() and not is_plain and not own_axis):
            raise self._repeated(cells, exists, index)
        elif rank.any() and own_axis:
            along = pd.Series(parent.codes.ravel())
            order = along.groupby(along).cumcount().to_numpy().reshape(parent.codes.shape)
            tag = Tag(order, list(range(1, order.max() + 2)), by_position=True)
        else:
            tag = Tag(rank, list(range(1, rank.max(initial=0) + 2)), by_position=bool(rank.any()))
        self._tags.append(tag)
        return tag

    def check_repeats(self, values: np.ndarray, exists: np.ndarray) -> None:
        """A long table may repeat a value, or leave it empty, beside each label of another column. Nothing else."""
        if math.prod(len(tag.labels) for tag in self._tags) == values.size and all(
            len(tag.labels) == tag.codes.size for tag in self._tags
        ):
            return
        exists = exists & ~np.isnan(values)
        cells = self._cells(exists)
        if cells.max(initial=-1) + 1 == len(cells):
            return
        disagree = pd.Series(values[exists]).groupby(cells).transform("nunique").to_numpy() > 1
        if disagree.any():
            exists = exists.copy()
            exists[exists] = disagree
        if disagree.any() or not self._telling_apart(cells, exists):
            raise self._repeated(self._cells(exists), exists, None)

    def _tag(self, labels: xr.DataArray) -> Tag:
        codes, distinct = read_labels(labels)
        return Tag(self._spread(labels, codes), distinct, str(labels.name), labels.dims, BY_POSITION in labels.attrs)

    def _spread(self, labels: xr.DataArray, entries: np.ndarray) -> np.ndarray:
        return xr.Variable(labels.dims, entries).set_dims(self._array.dims).transpose(*self._array.dims).values

    def _year_of_dates(self) -> xr.DataArray | None:
        made = (self._source.dataset.get(tag.name) for tag in self._tags if tag.name.casefold() == "year")
        return next((year for year in made if year is not None and DATES in year.attrs), None)

    def _other_labels(self) -> list[xr.DataArray]:
        """The columns or coordinates that label the entries and are not in use."""
        taken = {ROW, self._array.name, *(tag.name for tag in self._tags)}
        if not self._source.is_table:
            texts = {name: x for name, x in self._source.dataset.data_vars.items() if x.dtype.kind in "OUST"}
            offered = {**self._array.coords, **texts}
            return [
                x
                for name, x in offered.items()
                if name not in taken and x.ndim and set(x.dims) <= set(self._array.dims)
            ]
        columns = [self._source.dataset[name] for name in self._source.names if name not in taken]
        return [column for column in columns if _holds_labels(column)]

    def _by_labels(self, index: Index, name: str) -> Tag | None:
        """An index with no dimension of its name: a listed one, or the second of a pair, is known by its labels."""
        first = next((tag.labels for tag in self._tags if tag.name.casefold() == name.casefold()), [])
        wanted = first if index.names else listed_labels(index.listed)
        for labels in self._other_labels() if wanted else []:
            offered = Labels(read_labels(labels)[1])
            # Small whole numbers label anything, so only text is evidence enough.
            if all(offered.position(label) is not None for label in wanted) and isinstance(offered.values[0], str):
                return self.named(str(labels.name))
        return None

    def _lacks(self, index: Index, name: str) -> InterpError:
        offered = [str(labels.name) for labels in self._other_labels()]
        kind = "column" if self._source.is_table else "dimension"
        if not index.names:
            fix = f"name the {kind}: `index {index.letter} = name[...]`; or stack variables: `from [A, B]`"
            return fault(f"{self._what} has no {kind} with the labels of `{index.letter}`", fix=fix)
        fix = suggest(name, offered or [str(dim) for dim in self._array.dims if dim != ROW], "it has")
        if offered:
            fix += f"\nto use one, write `index {index.letter} = ...` in the spec or with --set"
            fix += f"\nfor this source alone: `source {self._source.name or 'NAME'} with {name} from ...`"
        return fault(f"{self._what} has no {kind} `{name}`, which `{self._spelling}` runs over", fix=fix)

    def _leave_out_statistics(self, tag: Tag) -> None:
        codes = [code for code, label in enumerate(tag.labels) if names_a_statistic(label)]
        if codes:
            self.used = self.used & ~np.isin(tag.codes, codes)
            names = quoted(tag.labels[code] for code in codes)
            self.notes.append(f"left out of {self._source.title}, as statistics and not models: {names}")

    def _cells(self, exists: np.ndarray) -> np.ndarray:
        """For each existing entry, a number that is the same for entries with the same labels."""
        cells = np.zeros(int(exists.sum()), int)
        for tag in self._tags:
            # Renumbered only where the product could overflow, since that is slow.
            cells = pd.factorize(cells)[0] if cells.max(initial=0) > 2**31 else cells
            cells = cells * len(tag.labels) + np.broadcast_to(tag.codes, exists.shape)[exists]
        return pd.factorize(cells)[0]

    def _telling_apart(self, cells: np.ndarray, exists: np.ndarray) -> list[Tag]:
        tags = [self._tag(labels) for labels in self._other_labels()]
        within = [pd.Series(np.broadcast_to(tag.codes, exists.shape)[exists]).groupby(cells).nunique() for tag in tags]
        return [tag for tag, distinct in zip(tags, within, strict=True) if distinct.max() > 1]

    def _repeated(self, cells: np.ndarray, exists: np.ndarray, member: Index | None) -> InterpError:
        same = np.flatnonzero(exists)[cells == cells[pd.Series(cells).duplicated().argmax()]]

        def label_of(tag: Tag) -> Label:
            return tag.labels[np.broadcast_to(tag.codes, exists.shape).flat[same].max()]

        who = ", ".join(f"{tag.name} {label_of(tag)}" for tag in self._tags if tag.name) or f"`{self._spelling}`"
        message = f"{self._what} has {count(len(same), 'value')} for {who}"
        if self._source.is_table:
            message += f" ({self._source.row_noun}s {listing(self._array[ROW].values[same])})"
        if not (apart := self._telling_apart(cells, exists)):
            return fault(message, fix="remove the repeats; if they are runs, give each a `member` label and an index")
        # The labels of a flat axis differ for every entry, so they say least.
        apart.sort(key=lambda tag: tag.name in tag.dims)
        column = apart[0].name
        fix = f"choose one, as in `--select '{column}={label_of(apart[0])}'`, or give the spec an index over `{column}`"
        if (year := self._year_of_dates()) is not None and column == year.attrs[DATES]:
            fix = f"for annual means: --set 'source {self._source.name or 'NAME'} with year from mean({column})'"
            fix += "\nor choose a month, as in `--select month=7`, or give the spec an index over `month`"
        elif member and member.parent:
            fix += f"\nif it names the members, write `index {member.letter} = {column} in {member.parent.letter}`"
        return fault(f"{message}, told apart by {quoted(tag.name for tag in apart)}", fix=fix)


def _holds_labels(column: xr.DataArray) -> bool:
    numbers, junk = parse_numbers(column)
    present = numbers[~np.isnan(numbers)]
    if str(column.name).casefold() in NUMERIC_LABEL_COLUMNS or junk.sum() > present.size:
        return True
    return bool(present.size and (present == np.round(present)).all())
