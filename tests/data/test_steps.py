"""The steps of a `source` statement. All numbers are synthetic."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import MODELS, RUNS, bound, computed, refusal, values

PROJECTS = "model,project,year,ECS\nA,CMIP5,2010,1\nA,CMIP6,2019,2\nB,CMIP6+,2022,3\n"
BY_YEAR = "index m = model; index t = year; data y_mt from tas; target y_mt; source s with "
LONG = {"A,2000": 1, "A,2001": 2, "B,2000": 3, "B,2001": None}


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        ("project == CMIP6", {"A": 2}),
        ("project == CMIP6+", {"B": 3}),
        ("project != cmip5", {"A": 2, "B": 3}),
        ('project in [CMIP5, "CMIP6+"]', {"A": 1, "B": 3}),
        ("year not in [2015..2020]", {"A": 1, "B": 3}),
        ("year in [2015..2030], model != B", {"A": 2}),
    ],
)
def test_rows_are_chosen(csv, step, expected):
    assert values(f"{MODELS}; source s with {step}", csv(PROJECTS)) == expected


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ("project != CMIP55", "did you mean `CMIP5`?"),
        ("year in [1..2]", "has no `1..2`"),
        ("model not in [A, B]", "leaves nothing"),
        ("projekt == CMIP6", "did you mean `project`?"),
        ('(a, b) from model split "_"', "`A` at line 2"),
        ("ECS across year", "already has `ECS`"),
        ("y across t [ECS, TCR]", "there is no `TCR`"),
    ],
)
def test_a_step_that_does_not_fit_is_refused(csv, step, words):
    assert words in refusal(f"{MODELS}; source s with {step}", csv(PROJECTS))


def test_choosing_rows_leaves_other_sources_whole(csv):
    spec = "source a with model == A; index m = model; data x_m from ECS; data y_m from TCR; target y_m"
    data = {"a": csv("model,ECS\nA,1\nB,2\n"), "b": csv("model,TCR\nA,3\nB,4\n")}
    assert (values(spec, data, "x_m"), values(spec, data, "y_m")) == ({"A": 1, "B": None}, {"A": 3, "B": 4})


@pytest.mark.parametrize("name", ["run", "model"])
def test_a_label_is_taken_apart_from_the_right(csv, name):
    spec = f'{RUNS}; source s with (model, member) from {name} split "_"'
    expected = {"A,r1": 1, "A,r2": 2, "B_x,r1": 3}
    assert values(spec, csv(f"{name},ECS\nA_r1,1\nA_r2,2\nB_x_r1,3\nAverage,2\n")) == expected
    assert values(spec, xr.Dataset({"ECS": (name, [1, 2, 3])}, {name: ["A_r1", "A_r2", "B_x_r1"]})) == expected


@pytest.mark.parametrize(
    ("text", "step"),
    [
        ("model,2000,2001\nA,1,2\nB,3,\n", "tas across year"),
        ("model;ECS;X2000;X2001\nA;9;1,0;2\nB;9;3;NA\nMean;9;2;2\n", "tas across year"),
        ("model,tas_2000,tas_2001,pr_2000\nA,1,2,9\nB,3,,9\n", "tas across year"),
        ("model,1999,2000,2001\nA,ask,1,2\nB,9,3,\n", "tas across year [2000..2001]"),
        ("Year,A,B,Average,remark\n2000,1,3,2,x\n2001,2,***,2,y\n", "tas across model"),
        ("t,A,B\n2000,1,3\n2001,2,\n", "year from t, tas across model"),
        ("date,A,B\n2000-07,1,3\n2001-07,2,\n", "tas across model"),
        ("model,2000-07,2001-07\nA,1,2\nB,3,\n", "tas across date"),
    ],
)
def test_wide_tables(csv, text, step):
    assert values(BY_YEAR + step, csv(text)) == LONG


def test_wide_objects():
    frame = pd.DataFrame({2000: [1, 3], 2001: [2, np.nan]}, pd.Index(["A", "B"], name="model"))
    assert values(BY_YEAR + "tas across year", frame) == LONG
    dataset = xr.Dataset({"A": ("year", [1, 2]), "B": ("year", [3, np.nan])}, {"year": [2000, 2001]})
    assert values(BY_YEAR + "tas across model", dataset) == LONG


def test_a_column_for_each_run(csv):
    spec = f'{RUNS}; source s with ECS across run, (model, member) from run split "_"'
    assert values(spec, csv("year,A_r1,A_r2\n2000,1,2\n2001,3,4\n"), year=2001) == {"A,r1": 3, "A,r2": 4}


def test_a_wide_table_loses_no_cell_in_silence(csv):
    spec = BY_YEAR + "tas across model"
    assert "`ask` in `tas`, at line 2" in refusal(spec, csv("year,A,B\n2000,1,ask\n2001,2,ask\n2002,2,3\n"))
    assert "more than one column `A`" in refusal(spec, csv("year,A,A\n2000,1,2\n"))
    assert "different units" in refusal(spec, csv("year,A (K),B (degC)\n2000,1,2\n"))
    assert "not from year and B" in bound(spec, csv("year,A,B\n2000,1,ask\n")).notes[0]


def test_brackets_in_headings_are_units_or_part_of_a_name(csv):
    spec = BY_YEAR + "tas across model"
    assert values(spec, csv("year,A (K),B (K)\n2000,1,2\n")) == {"A,2000": 1, "B,2000": 2}
    assert values(spec, csv("year,A,A (fine)\n2000,1,2\n")) == {"A,2000": 1, "A (fine),2000": 2}


def test_months_are_numbered(csv):
    spec = "index t = year; index s = month[1..2]; data y_ts from T; target y_ts; source s with T across month"
    assert values(spec, csv("year,Jan,February,DJF\n2000,1,2,9\n")) == {"2000,1": 1, "2000,2": 2}


def test_nested_json(csv):
    path = csv('{"new": {"A": {"ECS": 3}, "B": {"ECS": null}}, "old": {"A": {"ECS": 9}}, "about": {"version": "2"}}')
    assert values(f"{MODELS}; source s with key1 == new, model from key2", path) == {"A": 3, "B": None}
    assert values(f"{MODELS}; source s with ECS across model", csv('{"A": 3, "B": 4}')) == {"A": 3, "B": 4}


def test_an_array_of_any_shape_is_renamed():
    dataset = xr.Dataset({"x": (("model", "year"), [[1, 2], [3, np.nan]])}, {"model": ["A", "B"], "year": [2000, 2001]})
    assert values(BY_YEAR + "tas from x", dataset) == LONG


def test_the_words_of_steps_remain_names(csv):
    spec = """source across with sheet from across, group from sheet, group != B
        index m = group; data across_m from ECS; across = 2; sheet = 3; group = across*sheet*sum(across_m, m)
        target group"""
    assert computed(spec, csv("across,ECS\nA,1\nB,5\n")) == {"group": 6}
