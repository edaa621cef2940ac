"""Arrays that stay in their file until they are used. A small file may declare a huge one, or hold a damaged one."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager

import numpy as np
import xarray as xr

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
    check_size(array.name, array.size)
    with reading(f"`{array.name}`"):
        return array.values


def check_size(name: Hashable, size: int) -> None:
    check_limit(f"`{name}` has {{}} values", size, LARGEST_ARRAY, fix="use --select")


def check_lengths(sizes: Mapping[Hashable, int]) -> None:
    for dimension, length in sizes.items():
        check_limit(f"the dimension `{dimension}` has {{}} labels", length, MOST_LABELS)
