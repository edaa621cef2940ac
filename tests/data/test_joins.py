import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import MODELS, bound, refusal, values

PAIR = "index m = model; data x_m; data y_m; target x_m, y_m"
GRID = "index c = (lat, lon); data x_c; data y_c; data lat_c; target x_c, y_c, lat_c"


def table(name, labels, dimension="model"):
    return pd.DataFrame({dimension: labels, name: np.arange(1.0, len(labels) + 1)})


def grid(name, lat, lon):
    numbers = np.add.outer(np.array(lat, float).round(1), np.array(lon) * 1000)
    return xr.Dataset({name: (("lat", "lon"), numbers)}, {"lat": lat, "lon": lon})


def test_an_outer_join_by_label():
    data = [table("x", ["B", "A"]), table("y", ["C", "B"])]
    assert values(PAIR, data, "x_m") == {"A": 2, "B": 1, "C": None}
    assert values(PAIR, data, "y_m") == {"A": None, "B": 2, "C": 1}
    assert bound(PAIR, data).notes == (
        "the DataFrame lacks 1 model of the other sources: C",
        "the DataFrame (2) lacks 1 model of the other sources: A",
    )


def test_a_loose_match_is_made_and_listed():
    data = [table("x", ["ACCESS-ESM1.5", "CESM2"]), table("y", ["cesm 2", "access-esm1-5"])]
    assert values(PAIR, data, "y_m") == {"ACCESS-ESM1.5": 2, "CESM2": 1}
    assert "access-esm1-5 = ACCESS-ESM1.5" in bound(PAIR, data).notes[0]


def test_a_match_of_many_to_one_is_refused():
    data = [table("x", ["CM2.1", "CM21"]), table("y", ["cm2-1"])]
    assert "`cm2-1` in the DataFrame (2) matches both `CM2.1` and `CM21`" in refusal(PAIR, data)


def test_exact_spellings_keep_similar_labels_apart():
    data = [table("x", ["CM2.1", "CM21"]), table("y", ["CM21"])]
    assert values(PAIR, data, "y_m") == {"CM2.1": None, "CM21": 1}
    assert "look alike, but are kept apart: CM2.1 and CM21" in bound(PAIR, data).notes[0]


def test_an_accent_is_the_same_however_it_is_composed():
    assert values(PAIR, [table("x", ["Me\u0301te\u0301o"]), table("y", ["M\u00e9t\u00e9o"])], "y_m") == {"Météo": 1}


def test_a_sign_is_not_punctuation():
    assert values(PAIR, [table("x", ["+4K"]), table("y", ["-4K"])], "x_m") == {"+4K": 1, "-4K": None}


def test_one_source_with_a_label_in_two_cases():
    assert "spell them alike" in refusal(MODELS, table("ECS", ["CESM2", "cesm2"]))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ([0.1, 0.3], np.float32([0.3, 0.1]).astype(float)),
        ([1, 2], ["2.0", "01"]),
        ([20000101, 20000102], [20000102, 20000101]),
    ],
)
def test_numbers_match_by_value(first, second):
    assert list(values(PAIR, [table("x", first), table("y", second)], "y_m").values()) == [2, 1]


def test_a_source_without_labels_is_never_joined():
    bare = xr.Dataset({"x": ("model", [1.0, 2.0])})
    assert "never by position" in refusal(PAIR, [bare, table("y", [1, 2])])
    assert values(PAIR, bare.assign(y=bare.x * 2), "y_m") == {"1": 2, "2": 4}


def test_a_name_in_two_sources():
    data = {"runs": table("ECS", ["A"]), "other": table("ECS", ["B"])}
    assert "read `from runs.ECS`" in refusal(MODELS, data)
    assert values(MODELS.replace("ECS", "other.ECS"), data) == {"B": 1}
    assert "did you mean `runs`?" in refusal(MODELS.replace("ECS", "Runs.ECS"), data)


def test_every_missing_name_is_reported():
    message = refusal(PAIR, table("z", ["A"]))
    assert "there is no `x`" in message
    assert "there is no `y`" in message


def test_an_unused_source_adds_no_labels():
    found = bound(MODELS, {"a": table("ECS", ["A"]), "b": table("TCR", ["B"])})
    assert found.axes["m"].labels() == ["A"]
    assert found.notes == ("nothing was read from the DataFrame `b`",)


def test_grids_are_joined_by_label():
    data = [grid("x", [0.1, 5.1], [0, 10]), grid("y", np.float32([5.1, 0.1]), [10, 0]).transpose()]
    expected = {"0.1,0": 0.1, "0.1,10": 10000.1, "5.1,0": 5.1, "5.1,10": 10005.1}
    assert values(GRID, data, "x_c") == values(GRID, data, "y_c") == expected
    assert list(values(GRID, data, "lat_c").values()) == [0.1, 0.1, 5.1, 5.1]


def test_grids_that_overlap_in_part():
    assert "different grids" in refusal(GRID, [grid("x", [0], [90, 270]), grid("y", [0], [-90, 90])])


def test_a_matrix_over_a_pair_of_indices():
    matrix = xr.Dataset(
        {"D": (("model", "other"), [[1.0, 2.0], [3.0, 4.0]])}, {"model": ["B", "A"], "other": ["A", "B"]}
    )
    assert values("index m, n = model; data D_mn; target D_mn", matrix) == {"A,A": 3, "A,B": 4, "B,A": 1, "B,B": 2}
