"""What a result file was written with. Neither netCDF nor Zarr notices a lost chunk or a changed number."""

from __future__ import annotations

import json
import zlib

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.wording import quoted

INVENTORY = "inventory"


def inventory_of(tree: xr.DataTree) -> str:
    return json.dumps(_checksums(tree))


def check_inventory(tree: xr.DataTree, inventory: str, file: str) -> None:
    """Whatever other programs have added is no damage. Files of earlier releases have no inventory."""
    written = json.loads(inventory)
    found = _checksums(tree) if written else {}
    if damaged := [name for name, checksum in written.items() if found.get(name) != checksum]:
        fix = f"copy it again, or fit again; if it was edited on purpose, delete its attribute `{INVENTORY}`"
        raise fault(f"{file} is damaged, or was changed after it was written, in {quoted(damaged, 4)}", fix=fix)


def _checksums(tree: xr.DataTree) -> dict[str, int]:
    """Of each variable, and each attribute that is text."""
    found: dict[str, int] = {}
    for node in tree.subtree:
        dataset, folder = node.to_dataset(inherit=False), node.path.rstrip("/")
        found |= {f"{folder}/{name}": _of_values(x.values) for name, x in dataset.variables.items()}
        for owner, attrs in [("", dataset.attrs), *((name, x.attrs) for name, x in dataset.variables.items())]:
            # netCDF does not keep NUL characters.
            texts = {key: x for key, x in attrs.items() if isinstance(x, str) and "\0" not in x}
            found |= {f"{folder}/{owner}:{key}": _of_text(text) for key, text in texts.items()}
    return found


def _of_values(values: np.ndarray) -> int:
    """The same whichever type a format stores them in."""
    if values.dtype.kind not in "biuf":
        return _of_text(" ".join(x for x in values.ravel().tolist() if x and isinstance(x, str)))
    # In pieces, to spare memory. NaN has many spellings, and so has 0.
    flat, checksum = values.reshape(-1), zlib.crc32(repr(values.shape).encode())
    for start in range(0, flat.size, 2**16):
        piece = flat[start : start + 2**16].astype("<f8") + 0.0
        piece[np.isnan(piece)] = np.nan
        checksum = zlib.crc32(piece.data, checksum)
    return checksum


def _of_text(text: str) -> int:
    return zlib.crc32(text.encode("utf-8", "replace"))
