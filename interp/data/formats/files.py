"""Which reader a file goes to. Its content decides, since names such as `.dat` say nothing."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from interp.data.formats import netcdf, trees
from interp.data.formats.arrays import reading
from interp.data.formats.contents import Contents
from interp.data.formats.records import read_json
from interp.data.formats.text import read_text
from interp.data.formats.workbook import read_workbook
from interp.errors import fault, suggest
from interp.limits import LARGEST_TABLE_FILE

_ZIP = b"PK\x03\x04"
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": ("an old .xls workbook, or one with a password", "save it as .xlsx or CSV"),
    b"\x1f\x8b": ("compressed", "unpack it first"),
    b"GRIB": ("GRIB", "convert it to netCDF"),
    b"%PDF": ("a PDF", "copy its table into a CSV file"),
    _ZIP: ("an archive, or a workbook that is damaged or not .xlsx", "unpack it, or save the sheet as CSV or .xlsx"),
}
_JSON = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]])')


@dataclass(frozen=True)
class Opened:
    contents: Contents
    checksum: str = ""
    """Taken as a table is read, since a pipe can be read only once."""
    first_line: str = ""
    close: Callable[[], None] | None = None


def open_file(path: Path) -> Opened:
    try:
        return _open_folder(path) if path.is_dir() else _open(path)
    except FileNotFoundError:
        nearby = (str(other) for other in path.parent.glob("*"))
        raise fault(f"there is no data file `{path}`", fix=suggest(str(path), nearby)) from None
    except UnicodeDecodeError:
        raise fault(f"{path} is not netCDF, a workbook or UTF-8 text", fix="save a table as CSV, in UTF-8") from None
    except (OSError, ValueError) as error:
        raise fault(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def checksum_of(path: Path) -> str:
    """SHA-256 of a file, or of the names and checksums of the files in a Zarr store."""
    if path.is_dir():
        files = sorted(each.relative_to(path).as_posix() for each in path.rglob("*") if each.is_file())
        return hashlib.sha256("".join(f"{checksum_of(path / name)}  {name}\n" for name in files).encode()).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _open_folder(path: Path) -> Opened:
    if not any((path / mark).exists() for mark in trees.ZARR_MARKS):
        fix = f"give one file; or join the model output in it first: `interp gather {path} -o cmip.nc`"
        raise fault(f"{path} is a folder, and not a Zarr store", fix=fix)
    return Opened(trees.read_zarr(path))


def _open(path: Path) -> Opened:
    with path.open("rb") as file:
        start = file.read(4)
        if start in netcdf.SIGNATURES:
            with reading(str(path)):
                contents, close = netcdf.open_netcdf(path, is_classic=start in netcdf.CLASSIC_SIGNATURES)
            return Opened(contents, close=close)
        members = _members(path) if start == _ZIP else set()
        if not members.isdisjoint(trees.ZARR_MARKS):
            return Opened(trees.read_zarr(path))
        is_workbook = "xl/workbook.xml" in members
        for signature, (kind, fix) in _NOT_READ.items():
            if start.startswith(signature) and not is_workbook:
                raise fault(f"{path} is {kind}, which interp does not read", fix=fix)
        content = _rest(file, start, path)
    checksum = hashlib.sha256(content).hexdigest()
    if is_workbook:
        return Opened(read_workbook(content, str(path)), checksum)
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
    contents = read_json(text, str(path)) if _JSON.match(text) else read_text(text, str(path))
    return Opened(contents, checksum, text[:200].partition("\n")[0])


def _rest(file: BinaryIO, start: bytes, path: Path) -> bytes:
    """A pipe or a device may never end."""
    pieces, size = [start], max(path.stat().st_size, len(start))
    while size <= LARGEST_TABLE_FILE and (piece := file.read(2**24)):
        pieces.append(piece)
        size = max(size, sum(map(len, pieces)))
    if size > LARGEST_TABLE_FILE:
        message = f"{path} passes the limit of {LARGEST_TABLE_FILE:,} bytes for a table"
        raise fault(message, fix="save it as netCDF or Zarr, of which only the parts in use are read")
    return b"".join(pieces)


def _members(path: Path) -> set[str]:
    if not path.is_file() or not zipfile.is_zipfile(path):
        return set()
    try:
        with zipfile.ZipFile(path) as archive:
            return set(archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError):
        return set()
