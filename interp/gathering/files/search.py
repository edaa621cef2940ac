"""The netCDF files among the files, folders and wildcards that were given."""

from __future__ import annotations

import fnmatch
import glob
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from interp.errors import fault
from interp.output import expanded

_SUFFIXES = (".nc", ".nc4", ".cdf", ".netcdf")
_VERSION = re.compile(r"/(?:v|files/d|files/\w+_)(\d{8})(?:/[^/]+)?$")
"""In ESGF's trees. CMIP5 has the variable's folder below the version's."""


@dataclass(frozen=True)
class File:
    path: Path
    """Absolute, for workers that run elsewhere."""
    shown: str
    version: str

    def __str__(self) -> str:
        return self.shown


def find_files(given: Iterable[str | os.PathLike], exclude: Iterable[str]) -> list[File]:
    """A file that links lead to by several ways counts once, in its newest version."""
    paths = [path for each in given for path in _expanded(each)]
    for pattern in exclude:
        kept = [path for path in paths if not fnmatch.fnmatch(f"/{path.as_posix()}/", _anywhere(pattern))]
        if len(kept) == len(paths):
            raise fault(f"--exclude `{pattern}` matches no file", fix="give a file's name, or wildcards: '*_day_*'")
        paths = kept
    files: dict[str, File] = {}
    for path in paths:
        real = os.path.realpath(path)
        file = File(path.absolute(), str(path), _version(path.absolute()) or _version(Path(real)))
        files[real] = max(files.get(real, file), file, key=lambda each: each.version)
    if not files:
        raise fault("there are no netCDF files to gather", fix="give files, or folders that hold files ending in .nc")
    return sorted(files.values(), key=str)


def fixed_fields_beside(files: list[File]) -> list[File]:
    """Cell areas and land fractions count even where only the data were named."""
    given = {file.path for file in files}
    folders = dict.fromkeys(file.path.parent for file in files)
    found = (path for folder in folders for name in ("areacell*.nc", "sftlf*.nc") for path in sorted(folder.glob(name)))
    return [File(path, str(path), "") for path in found if path not in given]


def _anywhere(pattern: str) -> str:
    return f"*/{Path(pattern).as_posix().strip('/')}/*"


def _version(path: Path) -> str:
    found = _VERSION.search(path.parent.as_posix())
    return f"v{found[1]}" if found else ""


def _expanded(given: str | os.PathLike) -> Iterator[Path]:
    if not isinstance(given, str | os.PathLike):
        raise fault(f"gather takes the names of files and folders, not a {type(given).__name__}")
    path = expanded(given)
    matches = [path] if os.path.lexists(path) else sorted(map(Path, glob.glob(str(path), recursive=True)))  # noqa: PTH207
    if not matches or not str(given):
        raise fault(f"there is no file or folder {given}")
    for match in matches:
        yield from _within(match) if match.is_dir() else [match]


def _within(top: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise fault(f"cannot read the folder {error.filename}: {error.strerror}")

    for folder, folders, names in os.walk(top, followlinks=True, onerror=refuse):
        above = {each.resolve() for each in (Path(folder), *Path(folder).parents)}
        folders[:] = sorted(x for x in folders if not x.startswith(".") and Path(folder, x).resolve() not in above)
        yield from (Path(folder, x) for x in sorted(names) if x.lower().endswith(_SUFFIXES) and not x.startswith("."))
