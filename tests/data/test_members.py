"""Ragged ensembles: a padded array, a flat run axis and a long table are the same data."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import RUNS, bound, computed, refusal, values

LONG = pd.DataFrame(
    [("A", "r1", 1.0), ("A", "r2", 2.0), ("A", "r10", 6.0), ("B", "r2", 4.0), ("C", "r1", 5.0)],
    columns=["model", "member", "ECS"],
)
EXPECTED = [("A,r1", 1), ("A,r2", 2), ("A,r10", 6), ("B,r2", 4), ("C,r1", 5)]
INDICES = "index m = model; index j = member in m; "


def padded(table):
    return table.set_index(["model", "member"]).to_xarray()


def flat(table):
    return table.reset_index(drop=True).rename_axis("run").to_xarray().set_coords(["model", "member"])


def slots(table):
    """Padded to the largest ensemble, with the member's name in each slot."""
    return table.assign(slot=table.groupby("model").cumcount()).set_index(["model", "slot"]).to_xarray()


@pytest.mark.parametrize("seed", range(3))
def test_every_layout_in_any_order(csv, netcdf, seed):
    table = LONG.sample(frac=1, random_state=seed)
    stacked = padded(table).stack(run=["model", "member"]).dropna("run")
    arrays = [padded(table), padded(table).transpose(), flat(table), flat(table).reset_coords(), slots(table)]
    for data in [table, csv(table.to_csv(index=False)), stacked, *arrays, *map(netcdf, arrays)]:
        assert list(values(RUNS, data).items()) == EXPECTED


@pytest.mark.parametrize("layout", [pd.DataFrame, padded, flat, slots])
def test_reductions_skip_the_members_that_a_variable_lacks(layout):
    table = LONG.assign(TCR=[10, np.nan, 30, 40, 50])
    spec = INDICES + "data y_mj from ECS; data z_mj from TCR; a_m = mean(y_mj, j); b_m = mean(z_mj, j); "
    found = computed(spec + "n_m = count(z_mj, j); target a_m, b_m, n_m", layout(table))
    assert [found[f"{name}_m[A]"] for name in "abn"] == [3, 20, 2]


def test_series_of_runs_in_every_layout():
    table = pd.concat([LONG.assign(year=2000), LONG.assign(year=2001, ECS=-LONG.ECS)])
    array = table.set_index(["model", "member", "year"]).to_xarray()
    expected = {f"{run},{year}": sign * x for run, x in EXPECTED for year, sign in [(2000, 1), (2001, -1)]}
    spec = INDICES + "index t = year; data y_mjt from ECS; target y_mjt"
    for data in (table, array, array.stack(run=["model", "member"]).dropna("run")):
        assert values(spec, data) == expected


def test_a_gap_in_a_run_spreads_through_a_reduction():
    table = pd.concat([LONG.assign(year=2000), LONG[1:].assign(year=2001)])
    spec = INDICES + "index t = year; data y_mjt from ECS; a_mt = mean(y_mjt, j); target a_mt"
    assert "reaches the target `a_mt` for [A,2001]" in refusal(spec, table)


@pytest.mark.parametrize("layout", [pd.DataFrame, padded, flat, slots])
def test_a_row_without_a_value_makes_no_run(layout):
    data = layout(LONG.assign(ECS=[1, None, 6, 4, 5]))
    assert list(values(RUNS, data)) == ["A,r1", "A,r10", "B,r2", "C,r1"]
    assert computed(INDICES + "data y_mj from ECS; n_m = count(j) + 0*sum(y_mj, j); target n_m", data)["n_m[A]"] == 2


@pytest.mark.parametrize("layout", [pd.DataFrame, padded, flat, slots])
def test_runs_without_any_value_are_refused(layout):
    assert "every value of `ECS` is absent" in refusal(RUNS, layout(LONG.assign(ECS=np.nan)))


def test_a_row_without_a_value_is_reported():
    notes = bound(RUNS, LONG.assign(ECS=[1, None, 6, 4, 5])).notes
    assert notes == ("`ECS` in the DataFrame is absent for 1 run: [A,r2]",)


def test_without_members_each_model_has_one():
    assert values(RUNS, xr.Dataset({"ECS": ("model", [2.0, 1.0])}, {"model": ["B", "A"]})) == {"A,1": 1, "B,1": 2}


def test_repeated_rows_are_members():
    expected = {"A,1": 1, "A,2": 2, "A,3": 6, "B,1": 4, "C,1": 5}
    assert values(RUNS, LONG.drop(columns="member").assign(TCR=LONG.ECS + 0.5)) == expected
    assert values(RUNS, flat(LONG).drop_vars(["member", "run"])) == expected


def test_the_labels_of_a_flat_axis_name_the_members():
    dataset = flat(LONG).drop_vars("member").assign_coords(run=list("vwxyz")).expand_dims(year=[2000])
    spec = INDICES + "index t = year; data y_tmj from ECS; target y_tmj"
    assert values(spec, dataset) == {"2000,A,v": 1, "2000,A,w": 2, "2000,A,x": 6, "2000,B,y": 4, "2000,C,z": 5}


@pytest.mark.parametrize("column", [{"source": list("vwxyz")}, {"year": [1, 2, 3, 1, 1]}])
def test_repeats_that_a_column_tells_apart_are_not_members(column):
    table = LONG.drop(columns="member").assign(**column)
    assert f"told apart by `{next(iter(column))}`" in refusal(RUNS, table)


def test_repeats_that_a_coordinate_tells_apart_are_not_members():
    assert "`index j = scenario in m`" in refusal(RUNS, flat(LONG).rename(member="scenario"))


def test_a_padded_dimension_of_another_name_is_suggested():
    assert "`index j = realization in m`" in refusal(RUNS, padded(LONG).rename(member="realization"))


def test_a_run_given_twice():
    assert "2 values for model A, member r1" in refusal(RUNS, pd.concat([LONG, LONG[:1]]))


def test_a_value_for_each_model_may_be_repeated_beside_its_runs():
    spec = "index m = model; data x_m; target x_m"
    assert values(spec, LONG.assign(x=[7, 7, None, 8, 9])) == {"A": 7, "B": 8, "C": 9}
    assert "told apart by `member`" in refusal(spec, LONG.assign(x=[7, 7, 7.5, 8, 9]))


def test_listed_models_and_members():
    assert values(RUNS.replace("= model", "= model[C, B]"), LONG) == {"B,r2": 4, "C,r1": 5}
    assert values(RUNS.replace("= member", "= member[r1]"), LONG) == {"A,r1": 1, "C,r1": 5}


def test_a_model_with_an_observable_but_no_run_stays():
    found = bound(RUNS + "; data x_m; target x_m", [LONG, pd.DataFrame({"model": ["AA"], "x": [1]})])
    assert found.axes["m"].labels() == ["A", "AA", "B", "C"]
    assert found.parents("j").tolist() == [0, 0, 0, 2, 3]


def test_keep_drops_a_model_with_its_runs():
    spec = INDICES + "data y_mj from ECS; keep m where count(y_mj, j) < 2; a = sum(y_mj, m, j); target a"
    assert computed(spec, LONG) == {"a": 9}


def test_values_without_members_beside_named_ones_are_explained():
    spec, scores = INDICES + "data y_mj from ECS; data z_mj; target y_mj, z_mj", pd.DataFrame({"model": ["A"], "z": 1})
    assert any("read it without `j`" in note for note in bound(spec, [LONG, scores]).notes)
    assert not any("without" in note for note in bound(spec.replace("z_mj", "z_m"), [LONG, scores]).notes)
