"""From what the caller gives, results or their files, to results by name."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

from interp.analysis.sensitivity_report import Sensitivity
from interp.errors import fault
from interp.result_kinds import open_result
from interp.results.result import Result
from interp.results.showing import Showable
from interp.wording import told_apart

Item: TypeAlias = Showable | str | os.PathLike
Results: TypeAlias = Item | Sequence[Item] | Mapping[str, Item]


def opened(results: Results) -> dict[str, Showable]:
    """By name: the one given, else that of the file, else that of the spec."""
    given = list(results.values()) if isinstance(results, Mapping) else results
    items: list = list(given) if isinstance(given, list | tuple) else [given]
    if not items or not all(isinstance(item, Item) for item in items):
        raise fault("a figure is of results, or of the files that hold them", fix="pass what `fit` returns")
    found = [open_result(item) if isinstance(item, str | os.PathLike) else item for item in items]
    if isinstance(results, Mapping):
        return dict(zip(map(str, results), found, strict=True))
    return dict(zip(told_apart([_name(item) for item in items]), found, strict=True))


def _name(item: Item) -> str:
    source = item.result if isinstance(item, Sensitivity) else item
    if isinstance(source, Showable) and not isinstance(source, Result):
        return type(source).__name__.lower()
    return Path(source.attrs["spec_name"] if isinstance(source, Result) else source).stem.strip("<>")
