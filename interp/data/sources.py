"""Files, xarray and pandas objects as one kind of thing: a Source, which holds an xarray Dataset."""

from __future__ import annotations

import dataclasses
import hashlib
import io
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

from interp.data import netcdf
from interp.data.labels import Label, as_labels
from interp.data.tables import Table, read_table
from interp.errors import Problems, fault, suggest
from interp.model.names import canonical
from interp.syntax import tree
from interp.wording import quoted

ROW = "row of the table"
SYNTHETIC = "Synthetic data, simulated by interp. Not the output of any climate model."
BY_POSITION = "numbered by interp"
"""The attribute of labels that the source does not have."""
MAY_BE_THOUSANDS = "its points may separate thousands"
_ARCHIVE_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b")

Item: TypeAlias = str | os.PathLike | xr.Dataset | xr.DataArray | pd.DataFrame | pd.Series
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

    @property
    def is_table(self) -> bool:
        return ROW in self.dataset.dims

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.dataset.variables if name != ROW]

    def find(self, wanted: str) -> xr.DataArray | None:
        """The variable, column or dimension of this name, in any letter case where that is unambiguous."""
        dims = [str(dim) for dim in self.dataset.dims]
        for names in (self.names, dims):
            for fold in (str, canonical, lambda name: canonical(name).strip().casefold()):
                matches = [name for name in names if fold(name) == fold(wanted)]
                if len(matches) > 1:
                    message = f"`{wanted}` could be {quoted(matches, last='or')} in {self.title}"
                    raise fault(message, fix="spell it exactly")
                if matches and names is dims:
                    return self.labels_along(matches[0])
                if matches:
                    if self.dataset[matches[0]].attrs.get("repeated"):
                        raise fault(f"{self.title} has more than one column `{matches[0]}`", fix="rename or remove one")
                    return self.dataset[matches[0]]
        return None

    def labels_along(self, dim: Hashable) -> xr.DataArray:
        """A dimension without a coordinate is numbered from 1."""
        if dim in self.dataset.variables:
            return self.dataset[dim]
        return xr.DataArray(np.arange(1, self.dataset.sizes[dim] + 1), dims=[dim], name=dim, attrs={BY_POSITION: True})

    def place(self, array: xr.DataArray, position: int) -> str:
        """Where an entry is, for a message."""
        if self.is_table:
            return f"{'line' if self.path else 'row'} {array[ROW].values[position]} of {self.title}"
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
            with self.path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
        digest = hashlib.sha256()
        for name in sorted(self.names):
            variable = self.dataset[name]
            digest.update(repr((name, dict(variable.sizes))).encode())
            digest.update(pd.util.hash_array(variable.values.ravel().astype(object), categorize=False).tobytes())
        return digest.hexdigest()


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
    return [(source, array) for source, array in offered if array is not None]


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
        return _open_file(name, Path(content).expanduser())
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
        return Source(name, title, _as_dataset(Table(_with_index_as_columns(content, title))))
    if not isinstance(content, xr.Dataset):
        raise fault(f"{title} cannot be used as data", fix="pass a path, or an xarray or pandas object")
    stacked = [dim for dim, index in content.indexes.items() if dim in content.dims and index.nlevels > 1]
    dataset = content.reset_index(stacked) if stacked else content
    dataset = dataset.rename({key: str(key) for key in dataset.variables if not isinstance(key, str)})
    return Source(name, title, netcdf.decoded(dataset), is_synthetic=_says_synthetic(dataset))


def _open_file(name: str | None, path: Path) -> Source:
    if path.is_dir():
        raise fault(f"{path} is a folder", fix="give a netCDF or CSV file; a Zarr store must be saved as netCDF first")
    try:
        with path.open("rb") as file:
            start = file.read(4)
            if start in netcdf.SIGNATURES:
                dataset, close = netcdf.open_netcdf(path, is_classic=start in netcdf.CLASSIC_SIGNATURES)
                return Source(name, str(path), dataset, path, _says_synthetic(dataset), close_file=close)
            if start.startswith(_ARCHIVE_SIGNATURES):
                fix = "save the sheet as CSV, or unpack the file"
                raise fault(f"{path} is a spreadsheet or a compressed file, which interp does not read", fix=fix)
            content = start + file.read()
        text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    except FileNotFoundError:
        nearby = (str(other) for other in path.parent.glob("*"))
        raise fault(f"there is no data file `{path}`", fix=suggest(str(path), nearby)) from None
    except UnicodeDecodeError:
        raise fault(f"{path} is neither netCDF nor UTF-8 text", fix="save a table as CSV, in UTF-8") from None
    except (OSError, ValueError) as error:
        raise fault(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    table, checksum = read_table(text, str(path)), hashlib.sha256(content).hexdigest()
    is_synthetic = text.startswith(f"# {SYNTHETIC}")
    return Source(name, str(path), _as_dataset(table), path, is_synthetic, checksum, notes=table.notes)


def _says_synthetic(dataset: xr.Dataset) -> bool:
    return str(dataset.attrs.get("source")) == SYNTHETIC


def _with_index_as_columns(frame: pd.DataFrame, title: str) -> pd.DataFrame:
    if frame.empty:
        raise fault(f"{title} is empty")
    if frame.index.names == [None] and not pd.api.types.is_numeric_dtype(frame.index):
        frame = frame.rename_axis("index")
    named = [level for level in frame.index.names if level is not None and level not in frame.columns]
    return (frame.reset_index(named) if named else frame).reset_index(drop=True)


def _as_dataset(table: Table) -> xr.Dataset:
    repeated, columns = set(table.cells.columns[table.cells.columns.duplicated()]), {}
    for name, column in table.cells.items():
        attrs = {"repeated": name in repeated, MAY_BE_THOUSANDS: name in table.may_be_thousands}
        # Without `fastpath`, xarray inspects every cell of text for dates.
        columns[str(name)] = xr.Variable(ROW, column.to_numpy(), attrs, fastpath=True)
    return xr.Dataset(columns, coords={ROW: table.cells.index.to_numpy()})
