"""JSON as a table: a row for each innermost object, and the keys that lead to it in the columns `key1`, `key2`..."""

from __future__ import annotations

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

import pandas as pd

from interp.data.formats.contents import Contents, check_shape, table_dataset
from interp.errors import fault
from interp.wording import quoted

Record = tuple[tuple[str, ...], dict[str, Any]]
"""The keys that lead to an object, and its plain entries."""


def read_json(text: str, file: str) -> Contents:
    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            raise fault(f"an object in {file} has the key `{Counter(k for k, _ in pairs).most_common(1)[0][0]}` twice")
        return found

    by_depth: dict[int, list[Record]] = defaultdict(list)
    try:
        for record in _records(json.loads(text, object_pairs_hook=without_repeats), ()):
            by_depth[len(record[0])].append(record)
    except (ValueError, RecursionError) as error:
        raise fault(f"cannot read {file} as JSON: {error}") from None
    if not by_depth:
        raise fault(f"{file} holds no table", fix="give a list of objects, or objects within objects")
    # Notes and provenance lie at other depths than the numbers.
    records = by_depth.pop(max(by_depth, key=lambda depth: (_numbers_in(by_depth[depth]), len(by_depth[depth]))))
    names = {name for _, entries in records for name in entries}
    check_shape(file, len(records), len(records[0][0]) + len(names))
    rows = [{f"key{level}": key for level, key in enumerate(keys, 1)} | entries for keys, entries in records]
    cells = pd.DataFrame(rows, range(1, len(rows) + 1), dtype=object).fillna("").map(str).astype(object)
    rest = [key for others in by_depth.values() for keys, entries in others for key in keys[:1] or entries]
    notes = [f"passed over in {file}, as not part of its table: entries of {quoted(dict.fromkeys(rest))}"]
    return Contents(table_dataset(cells), tuple(notes) if rest else (), "record")


def _records(node: Any, keys: tuple[str, ...]) -> Iterator[Record]:
    if isinstance(node, list):
        for item in node:
            yield from _records(item, keys)
    elif isinstance(node, dict):
        plain = {key: value for key, value in node.items() if _is_plain(value)}
        lists = {key: x for key, x in node.items() if isinstance(x, list) and x and all(map(_is_plain, x))}
        if len({len(values) for values in lists.values()}) > 1:
            raise ValueError(f"the lists {quoted(lists)} differ in length")
        check_shape("an object", max(map(len, lists.values()), default=1), len(plain) + len(lists))
        for values in zip(*lists.values(), strict=True) if lists else [()] * bool(plain):
            yield keys, plain | dict(zip(lists, values, strict=True))
        for key, value in node.items():
            yield from _records(value, (*keys, key))


def _is_plain(value: Any) -> bool:
    return not isinstance(value, dict | list)


def _numbers_in(records: list[Record]) -> int:
    return sum(isinstance(value, int | float) for _, entries in records for value in entries.values())
