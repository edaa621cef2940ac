"""The dimension along which a quantity is a series."""

from __future__ import annotations

import re
from collections.abc import Hashable

import numpy as np
import xarray as xr

from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.centres import is_model_or_run

_NAMES_OF_TIME = re.compile("year|time|date|month|day|decade", re.IGNORECASE)
_DATE = re.compile(r"\d{4}-\d\d(-\d\d)?")


def time_dimension(record: Record, quantity: Quantity) -> Hashable:
    """A dimension of numbers or dates, other than the models. Among several, the one that is named as a time."""
    letters = (letter for letter in record.model.indices if is_model_or_run(record.model, letter))
    of_models = {dim for letter in letters for dim in record.dims(letter)}
    ordered = [x for x in quantity.dims if x not in of_models and quantity.values.sizes[x] > 2]
    ordered = [x for x in ordered if times(quantity.values, x).dtype.kind in "iufM"]
    named = [dim for dim in ordered if is_time(quantity.values, dim)] or ordered
    return named[0] if len(named) == 1 else None


def is_time(array: xr.DataArray, dim: Hashable) -> bool:
    """By its name or its dates: numbers alone may be latitudes."""
    return bool(_NAMES_OF_TIME.search(str(dim))) or times(array, dim).dtype.kind == "M"


def times(array: xr.DataArray, dim: Hashable) -> np.ndarray:
    labels = array[dim].values
    if labels.dtype.kind in "iuf" or not all(_DATE.fullmatch(str(label)) for label in labels):
        return labels
    # A model's calendar may have a 30 February, which falls here in early March.
    months = np.array([label[:7] for label in labels], "datetime64[M]")
    return months + np.array([int(label[8:] or 1) - 1 for label in labels], "timedelta64[D]")
