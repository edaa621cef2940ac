"""Arrays that stay in their file until they are used. A small file may declare a huge one, or hold a damaged one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import pandas as pd
import xarray as xr
from pandas.api.types import is_hashable

from interp.errors import InterpError, fault
from interp.limits import LARGEST_ARRAY, MOST_LABELS, check_limit


@contextmanager
def reading(what: str, fix: str = "is the file complete?") -> Iterator[None]:
    """Around a library's reader. A damaged file fails in each of its layers in another way."""
    try:
        yield
    except (InterpError, MemoryError):
        raise
    except Exception as error:
        reason = getattr(error, "strerror", None) or f"{'it lacks ' * isinstance(error, KeyError)}{error}"
        raise fault(f"cannot read {what}: {reason}", fix=fix) from None


def values_of(array: xr.DataArray) -> np.ndarray:
    check_readable(array)
    with reading(f"`{array.name}`"):
        return array.values


def distinct_in(cells: np.ndarray, **options: bool) -> tuple[np.ndarray, np.ndarray]:
    """As `pandas.factorize`. A cell that holds a list or a dictionary counts as its text."""
    try:
        return pd.factorize(cells, **options)
    except TypeError:
        return pd.factorize(np.fromiter((x if is_hashable(x) else str(x) for x in cells), object), **options)


def check_readable(array: xr.DataArray) -> None:
    check_size(array.name, array.size)
    if len(set(array.dims)) < array.ndim:
        raise fault(
            f"`{array.name}` runs over one dimension twice", fix="give the second its own name, as in `model_n`"
        )


def check_size(name: Hashable, size: int) -> None:
    check_limit(f"`{name}` has {{}} values", size, LARGEST_ARRAY, fix="use --select")


def check_lengths(sizes: Mapping[Hashable, int]) -> None:
    for dimension, length in sizes.items():
        check_limit(f"the dimension `{dimension}` has {{}} labels", length, MOST_LABELS)
