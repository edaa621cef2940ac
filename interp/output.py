"""Files are written whole or not at all."""

from __future__ import annotations

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from interp.errors import fault

MARK = "Written by interp, which may replace this file unless you remove this line."


def is_zarr(path: str | os.PathLike) -> bool:
    """The one kind of output that is a folder."""
    return Path(path).suffix.lower() == ".zarr"


def check_writable(path: str | os.PathLike) -> Path:
    """Called before long work too, so that a slip in a path costs no time."""
    with _explaining(path):
        target = Path(path).expanduser().resolve()
        if target.exists() and not (target.is_file() or (is_zarr(path) and target.is_dir())):
            raise fault(f"cannot write {path}: it is {'a folder' if target.is_dir() else 'not a regular file'}")
        if not target.parent.is_dir():
            raise fault(f"cannot write {path}: there is no folder {Path(path).parent}")
        if not os.access(target.parent, os.W_OK) or (target.exists() and not os.access(target, os.W_OK)):
            raise fault(f"cannot write {path}: permission denied")
    return target


@contextmanager
def replacing(path: str | os.PathLike) -> Iterator[Path]:
    """A temporary path, which takes the place of `path` if the block ends well."""
    target = check_writable(path)
    with _explaining(path), tempfile.TemporaryDirectory(prefix=".interp-", dir=target.parent) as folder:
        yield (temporary := Path(folder) / target.name)
        if target.is_dir() and temporary.is_dir():
            target.replace(Path(folder) / f"{target.name} before")
        elif target.exists():
            shutil.copymode(target, temporary)
        temporary.replace(target)


def write_marked(path: str | os.PathLike, text: str, comment: str) -> None:
    """For kinds of file that people also write by hand. `comment` is how a comment starts in them."""
    mark, target = f"{comment} {MARK}\n", check_writable(path)
    with replacing(path) as temporary:
        if target.exists() and (old := target.read_text("utf-8", "replace")) and not old.startswith(mark):
            raise fault(f"{path} exists, and is not marked as interp's", fix="choose another name, or remove it")
        temporary.write_text(mark + text, encoding="utf-8")


@contextmanager
def _explaining(path: str | os.PathLike) -> Iterator[None]:
    try:
        yield
    # The netCDF library reports a full disk as a RuntimeError.
    except (OSError, RuntimeError) as error:
        raise fault(f"cannot write {path}: {getattr(error, 'strerror', None) or error}") from None
