"""Files, xarray and pandas objects as one kind of thing: a Source, which holds an xarray Dataset."""

from __future__ import annotations

import dataclasses
import hashlib
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.labels import Label, Labels, read_labels
from interp.data.tables import read_table
from interp.errors import Problems, fault, suggest
from interp.model.names import canonical
from interp.wording import quoted

ROW = "row of the table"
SYNTHETIC = "Synthetic data, simulated by interp. Not the output of any climate model."
_NETCDF_SIGNATURES = (b"CDF\x01", b"CDF\x02", b"CDF\x05", b"\x89HDF")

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

    @property
    def is_table(self) -> bool:
        return ROW in self.dataset.dims

    @property
    def names(self) -> list[str]:
        return [str(name) for name in self.dataset.variables if name != ROW]

    def find(self, wanted: str) -> xr.DataArray | None:
        """The variable, column or dimension of this name, in any letter case where that is unambiguous."""
        names = list(dict.fromkeys([*self.names, *map(str, self.dataset.dims)]))
        for fold in (str, canonical, lambda name: canonical(name).strip().casefold()):
            matches = [name for name in names if fold(name) == fold(wanted)]
            if len(matches) > 1:
                raise fault(f"`{wanted}` could be {quoted(matches, last='or')} in {self.title}", fix="spell it exactly")
            if matches:
                if self.dataset[matches[0]].attrs.get("repeated"):
                    raise fault(f"{self.title} has more than one column `{matches[0]}`", fix="rename or remove one")
                return self.dataset[matches[0]]
        return None

    def place(self, array: xr.DataArray, position: int) -> str:
        """Where an entry is, for a message."""
        if self.is_table:
            return f"{'line' if self.path else 'row'} {array[ROW].values[position]} of {self.title}"
        indices = np.unravel_index(position, array.shape)
        where = ", ".join(f"{dim}={array[dim].values[i]}" for dim, i in zip(array.dims, indices, strict=True))
        return f"{self.title} ({where})" if where else self.title

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of the file, or of the names and values of an object in memory."""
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
            taken = sum(other.title.startswith(source.title) for other in sources)
            sources.append(dataclasses.replace(source, title=f"{source.title} ({taken + 1})") if taken else source)
    problems.raise_any()
    for dimension, labels in (select or {}).items():
        wanted = [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else list(labels)
        sources = _selected(sources, dimension, wanted)
    return sources


def _open(name: str | None, content: Item) -> Source:
    if isinstance(content, str | os.PathLike):
        return _open_file(name, Path(content).expanduser())
    title = f"the {type(content).__name__}" + (f" `{name}`" if name else "")
    if isinstance(content, xr.DataArray | pd.Series):
        variable = content.name or name
        if variable is None:
            raise fault(f"{title} has no name", fix="name it, as in `data={'ECS': values}`")
        content = content.to_frame(variable) if isinstance(content, pd.Series) else content.to_dataset(name=variable)
    if isinstance(content, pd.DataFrame):
        named = [level for level in content.index.names if level is not None and level not in content.columns]
        return Source(
            name, title, _as_dataset((content.reset_index(named) if named else content).reset_index(drop=True))
        )
    if not isinstance(content, xr.Dataset):
        raise fault(f"{title} cannot be used as data", fix="pass a path, or an xarray or pandas object")
    stacked = [dim for dim, index in content.indexes.items() if dim in content.dims and index.nlevels > 1]
    dataset = content.reset_index(stacked) if stacked else content
    return Source(name, title, dataset, is_synthetic=content.attrs.get("source") == SYNTHETIC)


def _open_file(name: str | None, path: Path) -> Source:
    try:
        with path.open("rb") as file:
            start = file.read(4)
        if start in _NETCDF_SIGNATURES:
            dataset = xr.open_dataset(path, engine="netcdf4", decode_times=False, decode_timedelta=False)
            return Source(name, str(path), dataset, path, dataset.attrs.get("source") == SYNTHETIC)
        text = path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        nearby = (str(other) for other in path.parent.glob("*"))
        raise fault(f"there is no data file `{path}`", fix=suggest(str(path), nearby)) from None
    except UnicodeDecodeError:
        raise fault(f"{path} is neither netCDF nor UTF-8 text", fix="save a table as CSV, in UTF-8") from None
    except (OSError, ValueError) as error:
        raise fault(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None
    return Source(name, str(path), _as_dataset(read_table(text, str(path))), path, text.startswith(f"# {SYNTHETIC}"))


def _as_dataset(table: pd.DataFrame) -> xr.Dataset:
    repeated = set(table.columns[table.columns.duplicated()])
    columns = {str(name): (ROW, column.to_numpy(), {"repeated": name in repeated}) for name, column in table.items()}
    return xr.Dataset(columns, coords={ROW: table.index.to_numpy()})


def _selected(sources: list[Source], dimension: str, wanted: list[Label]) -> list[Source]:
    """Each source that has this dimension, cut down to these labels."""
    chosen, offered = [], list[Label]()
    for source in sources:
        array = source.find(dimension)
        if array is None or array.ndim > 1:
            chosen.append(source)
            continue
        codes, labels = read_labels(array)
        offered += labels
        lookup = Labels(labels)
        keep = np.isin(codes, [position for label in wanted if (position := lookup.position(label)) is not None])
        if not keep.any():
            fix = suggest(str(wanted[0]), map(str, labels), "it has")
            raise fault(f"--select: {source.title} has no {dimension} {quoted(wanted, last='or')}", fix=fix)
        dataset = source.dataset.isel({array.dims[0]: np.flatnonzero(keep)}) if array.ndim else source.dataset
        chosen.append(dataclasses.replace(source, dataset=dataset))
    if not offered:
        known = [name for source in sources for name in (source.names if source.is_table else source.dataset.dims)]
        fix = suggest(dimension, map(str, known), "there are")
        raise fault(f"--select: the data have no dimension or column `{dimension}`", fix=fix)
    for label in wanted:
        if not any(Labels([each]).position(label) == 0 for each in offered):
            fix = suggest(str(label), map(str, offered), "there are")
            raise fault(f"--select: the data have no {dimension} `{label}`", fix=fix)
    return chosen
