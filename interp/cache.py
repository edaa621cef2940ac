"""The user's cache folder: bytes by key. Whatever is wrong with it or with an entry, that entry is merely missing.

Entries are run as code, so only those that nobody else could have written are read.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import sys
from pathlib import Path

import platformdirs

from interp.output import expanded, scratch_folder

MOST_BYTES = 256 * 2**20
MOST_ENTRIES = 2000

_OURS = re.compile(r"[0-9a-f]{64}\.interp-cache\w*")


def key_of(*parts: object) -> str:
    """The `repr` of each part must say all that matters about it, and be the same in every process."""
    return hashlib.sha256(repr((sys.version, *parts)).encode()).hexdigest()


def read(key: str) -> bytes | None:
    if not (path := _path(key)):
        return None
    try:
        with path.open("rb") as file:
            if not _is_private(os.fstat(file.fileno())):
                return None
            seal, content = file.read(32), file.read()
    except OSError:
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return content if seal == _seal(key, content) else None


def write(key: str, content: bytes) -> None:
    if not (path := _path(key)) or len(content) > MOST_BYTES // 4:
        return
    with contextlib.suppress(OSError):
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        _make_room(path.parent, len(content))
        with scratch_folder(path) as folder:
            (temporary := folder / path.name).touch(0o600)
            temporary.write_bytes(_seal(key, content) + content)
            temporary.replace(path)


def _path(key: str) -> Path | None:
    folder = os.environ.get("INTERP_CACHE", platformdirs.user_cache_dir("interp", appauthor=False))
    return expanded(folder) / f"{key}.interp-cache" if folder else None


def _seal(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


def _is_private(status: os.stat_result) -> bool:
    """Windows has no such modes, and keeps each user's folders private."""
    return sys.platform == "win32" or (status.st_uid == os.getuid() and not status.st_mode & 0o022)


def _make_room(folder: Path, needed: int) -> None:
    """Those used longest ago go first, with whatever a killed run left. No other file is touched."""
    entries = []
    for path in folder.iterdir():
        if _OURS.fullmatch(path.name):
            with contextlib.suppress(OSError):
                entries.append(((status := path.stat()).st_mtime_ns, status.st_size, path))
    for newer, (_, size, path) in enumerate(sorted(entries, reverse=True), 1):
        if (needed := needed + size) > MOST_BYTES or newer >= MOST_ENTRIES:
            with contextlib.suppress(OSError):
                (shutil.rmtree if path.is_dir() else os.unlink)(path)
