"""All data made here are synthetic."""

import numpy as np
import pytest
import xarray as xr

import interp


@pytest.fixture
def dataset():
    """`T=([1, 2, 3], "K")` runs over models, and `obs=(2, "K")` over nothing. A third item is the `long_name`."""

    def make(**variables):
        arrays = {}
        for name, (values, *words) in variables.items():
            attrs = {key: word for key, word in zip(("units", "long_name"), words, strict=False) if word}
            arrays[name] = (("model", "year")[: np.ndim(values)], np.asarray(values, float), attrs)
        made = xr.Dataset(arrays)
        labels = {"model": list("ABCDEFGH"), "year": range(2001, 2100)}
        return made.assign_coords({dim: list(labels[dim])[:size] for dim, size in made.sizes.items()})

    return make


@pytest.fixture
def bound(dataset):
    """Binds a spec in which `m` runs over the models and `t` over the years."""

    def bind(text, **variables):
        return interp.parse(f"index m = model; index t = year\n{text}")._bind(dataset(**variables), None)

    return bind
