import copy

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import MODELS, RUNS, SERIES, bound, refusal, values

FRAME = pd.DataFrame({"model": ["B", "A", "C"], "ECS": [2.0, 3.5, np.nan]})
SERIES_OF_MODELS = FRAME.set_index("model")["ECS"]
ARRAY = SERIES_OF_MODELS.to_xarray()

OBJECTS = {
    "DataFrame": FRAME,
    "indexed": FRAME.set_index("model"),
    "index kept as a column": FRAME.set_index("model", drop=False),
    "nullable": FRAME.convert_dtypes(),
    "categorical": FRAME.astype({"model": "category"}),
    "objects": FRAME.assign(ECS=[2, "3.5", None]),
    "Series": SERIES_OF_MODELS,
    "Series named by its key": {"ECS": SERIES_OF_MODELS.rename(0)},
    "DataArray": ARRAY,
    "DataArray named by its key": {"ECS": ARRAY.rename(None)},
    "Dataset": ARRAY.to_dataset(),
    "variable named by a number": ARRAY.to_dataset().assign({0: ARRAY}),
    "list": [("runs", FRAME)],
}


@pytest.mark.parametrize("data", OBJECTS.values(), ids=OBJECTS)
def test_objects_read_alike(data):
    assert values(MODELS, data) == {"A": 3.5, "B": 2, "C": None}


def test_big_endian_labels():
    dataset = xr.Dataset({"tas": ("row", [1.0, 2.0]), "year": ("row", np.array([2001, 2000], ">i4"))})
    assert values(SERIES, dataset) == {"2000": 2, "2001": 1}


def test_dates_of_pandas_are_those_of_text():
    frame = pd.DataFrame({"year": pd.to_datetime(["2000-01-01", "2001-01-01"]), "tas": [1, 2]})
    assert values(SERIES, frame, year="2001-01-01") == {"2001-01-01": 2}


def test_objects_are_left_as_they_were():
    frame = pd.DataFrame({"model": ["B", "mean", "A"], "member": [1, 1, 1], "ECS": [9.969209968386869e36, 2.0, 3.0]})
    dataset = frame.set_index(["model", "member"]).to_xarray().stack(run=["model", "member"])
    dataset["ECS"].attrs["missing_value"] = 2.0
    frame_before, dataset_before = copy.deepcopy((frame, dataset))
    assert values(RUNS, frame, member=1) == values(RUNS, dataset, member=1) == {"A,1": 3}
    pd.testing.assert_frame_equal(frame, frame_before)
    xr.testing.assert_identical(dataset, dataset_before)


def test_the_checksum_of_an_object_follows_its_values():
    def checksum(frame):
        return bound(MODELS, frame).sources[0].checksum

    assert checksum(FRAME) == checksum(FRAME.copy()) != checksum(FRAME.assign(ECS=[2.0, 3.6, np.nan]))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (np.ones(3), "the ndarray cannot be used as data"),
        (ARRAY.rename(None), "has no name"),
        (FRAME[:0], "the DataFrame is empty"),
        (SERIES_OF_MODELS.rename_axis(None), "it has index"),
        (FRAME.assign(ECS=[1, "x", 2]), "at row 1 of the DataFrame"),
        ([("a", FRAME), ("a", FRAME)], "two sources are named `a`"),
    ],
)
def test_unusable_objects(data, words):
    assert words in refusal(MODELS, data)
