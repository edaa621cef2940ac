import numpy as np
import pytest
import xarray as xr

import interp
from interp.data.labels import read_labels


def test_a_faulty_index_in_the_place_of_an_included_one():
    with pytest.raises(interp.InterpError, match="`B`"):
        interp.load("correlated_random_effects", set="index m = model[B, B]")


def test_labels_that_are_no_characters():
    labels = np.array([65, 0x110000], np.uint32).view("U2")
    with pytest.raises(interp.InterpError, match="not valid text"):
        read_labels(xr.DataArray(labels, name="model"))


def test_only_numbers_are_taken_for_times():
    assert read_labels(xr.DataArray(np.zeros(0, bool), attrs={"units": "days since 2000-01-01"}))[1] == []
