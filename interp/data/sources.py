"""Files, xarray and pandas objects as one kind of thing: a Source, which holds an xarray Dataset."""

from __future__ import annotations

import dataclasses
import hashlib
import itertools
import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.formats.arrays import check_lengths, reading
from interp.data.formats.contents import ALSO_CALLED, REPEATED, ROW, Contents, table_dataset
from interp.data.formats.files import checksum_of, open_file
from interp.data.formats.netcdf import decoded
from interp.data.formats.trees import tree_contents
from interp.data.labels import Label, as_labels
from interp.errors import Problems, fault
from interp.model.names import canonical
from interp.output import expanded
from interp.syntax import tree
from interp.wording import listing, quoted

SYNTHETIC = "Synthetic data, simulated by interp. Not the output of any climate model."
BY_POSITION = "numbered by interp"
"""The attribute of labels that the source does not have."""
_UNNAMED = "__xarray_dataarray_variable__"
"""What xarray calls a DataArray that is saved without a name."""

Item: TypeAlias = str | os.PathLike | xr.Dataset | xr.DataArray | xr.DataTree | pd.DataFrame | pd.Series
Data: TypeAlias = Item | Mapping[str, Item] | Sequence[Item | tuple[str, Item]] | None
Selection = Mapping[str, Label | Sequence[Label]]


@dataclass(frozen=True, eq=False)
class Source:
    name: str | None
    """The `obs` of `--data obs=FILE`."""
    title: str
    """What messages call it."""
    dataset: xr.Dataset
    path: Path | None = None
    is_synthetic: bool = False
    text_checksum: str = ""
    """Taken as a table is read, since a pipe can be read only once."""
    close_file: Callable[[], None] | None = None
    notes: tuple[str, ...] = ()
    to_select: Selection | None = None
    """`--select` waits for the spec's `source` statements. None once `prepared` has applied both."""
    row_noun: str = "row"
    parts: Mapping[str, Callable[[], Contents]] = dataclasses.field(default_factory=dict)
    part_noun: str = "group"

    @property
    def is_table(self) -> bool:
        return list(self.dataset.dims) == [ROW]

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.dataset.variables if name != ROW]

    def find(self, wanted: str) -> xr.DataArray | None:
        """The variable, column or dimension of this name, in any letter case where that is unambiguous."""
        variables = {name: name for name in self.names}
        dims = {str(dim): str(dim) for dim in self.dataset.dims}
        second_names = {name: str(self.dataset.variables[name].attrs.get(ALSO_CALLED, name)) for name in variables}
        for called in (variables, dims, second_names):
            for fold in (str, canonical, folded):
                matches = [name for name, spelling in called.items() if fold(spelling) == fold(wanted)]
                if len(matches) > 1:
                    message = f"`{wanted}` could be {quoted(matches, last='or')} in {self.title}"
                    raise fault(message, fix="spell it exactly")
                if matches and called is dims:
                    return self.labels_along(matches[0])
                if matches:
                    if self.dataset[matches[0]].attrs.get(REPEATED):
                        raise fault(f"{self.title} has more than one column `{matches[0]}`", fix="rename or remove one")
                    return self.dataset[matches[0]]
        return None

    def cut(self, labels: xr.DataArray, kept: np.ndarray) -> Source:
        """Only the entries at which `kept` is true. Those that are known by position keep their numbers."""
        if not labels.ndim:
            return self
        dataset = (
            self.dataset if labels.name in self.dataset.variables else self.dataset.assign_coords({labels.name: labels})
        )
        return dataclasses.replace(self, dataset=dataset.isel({labels.dims[0]: np.flatnonzero(kept)}))

    def part(self, name: str) -> Source:
        """One sheet or group."""
        with reading(title := f"{self.title} ({self.part_noun} {name})"):
            return self.holding(self.parts[name](), title)

    def holding(self, contents: Contents, title: str | None = None) -> Source:
        fields = {field.name: getattr(contents, field.name) for field in dataclasses.fields(contents)}
        return dataclasses.replace(self, title=title or self.title, **fields)

    def labels_along(self, dim: Hashable) -> xr.DataArray:
        """A dimension without a coordinate is numbered from 1."""
        if dim in self.dataset.variables:
            return self.dataset[dim]
        check_lengths({dim: self.dataset.sizes[dim]})
        return xr.DataArray(np.arange(1, self.dataset.sizes[dim] + 1), dims=[dim], name=dim, attrs={BY_POSITION: True})

    def place(self, array: xr.DataArray, position: int) -> str:
        """Where an entry is, for a message."""
        if self.is_table:
            return f"{self.row_noun} {array[ROW].values[position]} of {self.title}"
        indices = np.unravel_index(position, array.shape)
        labels = as_labels(self.labels_along(dim).values[i] for dim, i in zip(array.dims, indices, strict=True))
        where = ", ".join(f"{dim}={label}" for dim, label in zip(array.dims, labels, strict=True))
        return f"{self.title} ({where})" if where else self.title

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the file, or of the names and values of an object in memory."""
        if self.text_checksum:
            return self.text_checksum
        if self.path:
            return checksum_of(self.path)
        digest = hashlib.sha256()
        for name in sorted(self.names):
            variable = self.dataset[name]
            digest.update(repr((name, dict(variable.sizes))).encode())
            digest.update(pd.util.hash_array(variable.values.ravel().astype(object), categorize=False).tobytes())
        return digest.hexdigest()


def folded(name: str) -> str:
    return canonical(name).strip().casefold()


def open_sources(data: Data, select: Selection | None = None) -> list[Source]:
    items: Iterable
    if isinstance(data, Item):
        items = [data]
    elif isinstance(data, Mapping):
        items = data.items()
    else:
        items = data if isinstance(data, Sequence) else [] if data is None else [data]
    problems, sources = Problems(), list[Source]()
    for item in items:
        with problems.collecting():
            name, content = item if isinstance(item, tuple) else (None, item)
            if name and name in (source.name for source in sources):
                raise fault(f"two sources are named `{name}`", fix="give each its own name")
            source = _open(name, content)
            titles = (f"{source.title} ({number})" if number > 1 else source.title for number in itertools.count(1))
            title = next(each for each in titles if each not in (other.title for other in sources))
            sources.append(dataclasses.replace(source, title=title, to_select=select or {}))
    problems.raise_any()
    if select and not sources:
        raise fault("--select chooses among data, but no data were given", fix="add `--data FILE`")
    return sources


def locate(origin: tree.Origin, sources: list[Source]) -> list[tuple[Source, xr.DataArray]]:
    """Every source that offers this variable."""
    offered = [(source, source.find(origin.variable)) for source in sources if origin.source in (None, source.name)]
    found = [(source, array) for source, array in offered if array is not None]
    # Second names count only where no source has the name itself.
    return [(source, array) for source, array in found if folded(str(array.name)) == folded(origin.variable)] or found


def check_one_source(origin: tree.Origin, found: list[tuple[Source, xr.DataArray]], example: str, then: str) -> None:
    """`then` says how to use a source's name, which stands in it as `{}`."""
    if len(found) > 1:
        name = found[0][0].name or example
        raise fault(
            f"`{origin.variable}` is in more than one source: {listing(source.title for source, _ in found)}",
            fix=f"name the one to use (`--data {name}=FILE`), and {then.replace('{}', name, 1)}",
        )


@contextmanager
def closing(sources: list[Source]) -> Iterator[None]:
    """Around anything that reads values: a netCDF file that stays open can be neither rewritten nor read afresh."""
    try:
        yield
    finally:
        for source in sources:
            if source.close_file:
                source.close_file()


def _open(name: str | None, content: Item) -> Source:
    if isinstance(content, str | os.PathLike):
        return _open_file(name, expanded(content))
    title = f"the {type(content).__name__}" + (f" `{name}`" if name else "")
    if isinstance(content, xr.DataArray | pd.Series):
        variable = content.name if isinstance(content.name, str) else name
        if not variable:
            raise fault(f"{title} has no name", fix="name it, as in `data={'ECS': values}`")
        if isinstance(content, pd.Series):
            content = content.to_frame(variable)
        else:
            content = content.coords.to_dataset() if variable in content.coords else content.to_dataset(name=variable)
    if isinstance(content, pd.DataFrame):
        with reading(title, ""):
            return Source(name, title, table_dataset(_with_index_as_columns(content, title)))
    # A Result is its tree.
    content = content.datatree if hasattr(type(content), "datatree") else content
    if isinstance(content, xr.DataTree):
        with reading(title, ""):
            return Source(name, title, xr.Dataset()).holding(tree_contents(content))
    if not isinstance(content, xr.Dataset):
        raise fault(f"{title} cannot be used as data", fix="pass a path, or an xarray or pandas object")
    stacked = [dim for dim, index in content.indexes.items() if dim in content.dims and index.nlevels > 1]
    dataset = content.reset_index(stacked) if stacked else content
    with reading(title, ""):
        dataset = dataset.rename({key: str(key) for key in dataset.variables if not isinstance(key, str)})
        return Source(name, title, decoded(dataset), is_synthetic=_says_synthetic(dataset))


def _open_file(name: str | None, path: Path) -> Source:
    opened = open_file(path)
    dataset = opened.contents.dataset
    if {"interp_format_version", "inventory"} <= dataset.attrs.keys():
        from interp.results.files import read_tree

        # Only then does damage show.
        read_tree(path)
    if _UNNAMED in dataset:
        dataset[_UNNAMED].attrs[ALSO_CALLED] = name or path.stem
    is_synthetic = _says_synthetic(dataset) or opened.first_line.startswith(f"# {SYNTHETIC}")
    return Source(name, str(path), dataset, path, is_synthetic, opened.checksum, opened.close).holding(opened.contents)


def _says_synthetic(dataset: xr.Dataset) -> bool:
    return str(dataset.attrs.get("source")) == SYNTHETIC


def _with_index_as_columns(frame: pd.DataFrame, title: str) -> pd.DataFrame:
    if frame.empty:
        raise fault(f"{title} is empty")
    if frame.index.names == [None] and not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.rename_axis("index")
    named = [level for level in frame.index.names if level is not None and level not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)
