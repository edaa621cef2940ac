"""Files are written whole or not at all."""

from __future__ import annotations

import errno
import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from interp.errors import InterpError, fault

MARK = "Written by interp, which may replace this file unless you remove this line."

_renaming = threading.Lock()
_scratch_folders: set[Path] = set()


def expanded(path: str | os.PathLike) -> Path:
    """With `~` as the home folder. `Path.expanduser` would fail on a name such as Excel's `~$table.xlsx`."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def is_zarr(path: str | os.PathLike) -> bool:
    """The one kind of output that is a folder."""
    return Path(path).suffix.lower() == ".zarr"


def check_writable(path: str | os.PathLike) -> Path:
    """Called before long work too, so that a slip in a path costs no time."""
    with _explaining(path):
        target = expanded(path).resolve()
        if target.exists() and not (target.is_file() or (is_zarr(path) and target.is_dir())):
            raise fault(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not a regular file'}")
        if not target.parent.is_dir():
            raise fault(f"cannot write {path}: there is no folder {Path(path).parent}")
        if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise fault(f"cannot write {path}: permission denied")
    return target


def check_replaceable(path: str | os.PathLike, is_ours: Callable[[Path], bool], otherwise: str) -> Path:
    """`otherwise` says what is wrong with another file: "is not a result of interp"."""
    target = check_writable(path)
    if target.exists() and target.stat().st_size and not is_ours(target):
        raise fault(f"{path} exists, and {otherwise}", fix="choose another name, or remove it")
    return target


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends well."""
    target = check_writable(path)
    with _explaining(path), scratch_folder(target.parent / ".interp-") as folder:
        yield (temporary := folder / target.name)
        if target.is_file():
            shutil.copymode(target, temporary)
        with _renaming:
            _swap(temporary, target, folder / f"{target.name} before")


@contextmanager
def scratch_folder(prefix: Path) -> Iterator[Path]:
    """A new folder that goes when the block ends, or when the program is interrupted."""
    folder = prefix.absolute().with_name(prefix.name + os.urandom(6).hex())
    try:
        with _renaming:
            _scratch_folders.add(folder)
            folder.mkdir(0o700)
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        _scratch_folders.discard(folder)


def stop_writing() -> list[Path]:
    """For a process that is about to end: no further file takes its place. Returns the folders left to remove."""
    _renaming.acquire()
    return list(_scratch_folders)


def write_zarr(data: Any, path: Path, **options: Any) -> None:
    """After a failure or Ctrl-C, Zarr's own thread would go on writing, and make the scratch folder anew."""
    import asyncio

    from zarr.core.sync import sync

    async def writes_under_way() -> None:
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.gather(*others, return_exceptions=True)

    try:
        # Version 2 is the one that fixes how text is stored, and that every reader has.
        data.to_zarr(path, zarr_format=2, **options)
    except BaseException:
        sync(writes_under_way())
        raise


def write_marked(path: str | os.PathLike, text: str, comment: str) -> None:
    """For kinds of file that people also write by hand. `comment` is how a comment starts in them."""
    mark = f"{comment} {MARK}\n"
    with replacing(path) as temporary:
        check_replaceable(path, lambda x: x.read_text("utf-8", "replace").startswith(mark), "is not marked as interp's")
        temporary.write_text(mark + text, encoding="utf-8")


def lack_of_room(error: BaseException | None) -> OSError | None:
    """The full disk behind an error, if there is one. A library that meets one may fail again as it tidies up."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return error
    return lack_of_room(error.__context__) if error and not isinstance(error, InterpError) else None


def _swap(new: Path, target: Path, aside: Path) -> None:
    """One folder cannot be renamed over another, so the old one steps aside, and comes back if the new one fails."""
    try:
        if target.is_dir() and new.is_dir():
            target.replace(aside)
        new.replace(target)
    finally:
        if aside.exists() and not target.exists():
            aside.replace(target)


@contextmanager
def _explaining(path: str | os.PathLike) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        # The netCDF library reports a full disk as a RuntimeError.
        if cause := lack_of_room(error) or (isinstance(error, OSError | RuntimeError | UnicodeError) and error):
            raise fault(f"cannot write {path}: {getattr(cause, 'strerror', None) or cause}") from None
        raise
