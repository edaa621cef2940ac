"""`fit --by` against single fits and quadrature. All data are synthetic."""

import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from cells.grids import RANDOM, WEIGHTED, grid

import interp
from interp.cells import chunks, run
from interp.infer import refit


def test_each_cell_has_its_own_posterior_and_gaps_cost_no_compilation(monkeypatch):
    made = []
    monkeypatch.setattr(refit, "Compiled", lambda *given, real=refit.Compiled: made.append(1) or real(*given))
    data = grid()
    data["y"][:, 0, 0] = data["y"][:3, 1, 1] = data["y"][5:, 2, 3] = np.nan
    cells = interp.parse(RANDOM).fit_by("lat,lon", data, above=1, keep_draws=True)
    assert made == [1] and cells.ok
    assert cells.group("diagnostics")["outcome"].values.ravel().tolist() == ["empty"] + ["fitted"] * 11
    assert cells.maps["X"][:, 0, 0].isnull().all() and len(cells.to_dict()["by"]) == 11
    assert [key for key, figures in cells.to_dict()["by"][0]["summary"].items() if "P(>1)" in figures] == ["X"]
    s = np.linspace(1e-4, 6, 6000)
    for lat, lon in list(np.ndindex(3, 4))[1:]:
        y = data["y"][:, lat, lon].dropna("model").values
        variance = s**2 + 0.01
        weights = np.exp(-(s**2) / 2 - len(y) * y.var() / (2 * variance)) * variance ** (-(len(y) - 1) / 2)
        X, spread = (cells.maps[name][:, lat, lon].to_series() for name in ("X", "s"))
        sd = np.sqrt(np.average(variance / len(y), weights=weights))
        assert X["ess"] >= 2000
        assert X[["mean", "sd"]].tolist() == pytest.approx([y.mean(), sd], abs=4 * sd / np.sqrt(2000))
        assert spread["mean"] == pytest.approx(np.average(s, weights=weights), abs=4 * spread["sd"] / np.sqrt(2000))
        drawn = cells.posterior["X"][0, :, lat, lon]
        assert float((drawn > 1).mean()) == pytest.approx(X["P(>1)"], abs=0.01)


@pytest.mark.parametrize("as_table", [False, True])
def test_weights_and_keep_are_those_of_each_selection(as_table):
    data, spec = grid(), interp.parse(WEIGHTED + "keep m where y_m > median(y_m, m) - 0.1")
    given = data.to_dataframe().reset_index().query("not (model == 'M1' and lon == 90)") if as_table else data
    cells = spec.fit_by(["lat", "lon"], given).to_dict()["by"]
    assert len(cells) == 12
    for cell in cells[::2] + cells[1:2]:
        alone = spec.fit(given, select=cell["labels"]).to_dict()["summary"]
        assert cell["summary"].keys() == alone.keys()
        assert all(cell["summary"][key] == pytest.approx(figures) for key, figures in alone.items())


def test_a_cell_that_fails_is_marked_and_loses_no_other(cli, tmp_path):
    data = grid()
    data["y"][2, 0, 1] = data["obs"][1, 1] = np.nan
    data["obs"][2, 2] = 30
    data.to_netcdf("grid.nc")
    (tmp_path / "w.interp").write_text(WEIGHTED + 'require obs < 20 "implausible"')
    done = cli("fit", "w.interp", "--data", "grid.nc", "--by", "lat,lon", "--json", "-o", "cells.zarr")
    outcomes = interp.open_result("cells.zarr").group("diagnostics")["outcome"].to_series()
    assert done.status == 3 and "[M2]" in done.err and "implausible" in done.err
    assert outcomes[outcomes != "fitted"].to_dict() == {(60, 90): "failed", (0, 90): "empty", (-60, 180): "rejected"}
    assert json.loads(cli("summary", "cells.zarr", "--json").out) == json.loads(done.out)
    assert cli("fit", "w.interp", "--data", "grid.nc", "--by", "lat,lon", "-o", "cells.zarr").status == 3
    assert sorted(x.name for x in tmp_path.iterdir()) == ["cells.zarr", "grid.nc", "w.interp"]
    assert "do not hold" in cli("summary", "cells.zarr", "--above", "1").err


def test_a_folder_of_other_data_is_never_replaced(cli, tmp_path):
    grid().to_zarr("mine.zarr", zarr_format=2)
    grid().to_netcdf("grid.nc")
    (tmp_path / "w.interp").write_text(WEIGHTED)
    assert cli("fit", "w.interp", "--data", "grid.nc", "--by", "lat,lon", "-o", "mine.zarr").status == 2
    assert cli("compile", "w.interp", "-o", "mine.zarr").status == 2
    assert cli("simulate", "random_effects", "-o", "mine.zarr").status == 2
    xr.testing.assert_equal(xr.open_zarr("mine.zarr").load(), grid())


def test_results_depend_neither_on_the_chunks_nor_on_an_interruption(tmp_path, monkeypatch):
    spec, data = interp.parse(RANDOM), grid()
    whole = spec.fit_by("lat,lon", data, draws=400).maps
    monkeypatch.setattr(chunks, "MOST_CELLS", 2)
    fitted = []

    def interrupted(job, chunk, start, real=run.fit_chunk):
        if chunk.cells[0] == (-60, 0) and "once" not in fitted:
            fitted.append("once")
            raise KeyboardInterrupt
        fitted.append(chunk.cells[0])
        return real(job, chunk, start)

    monkeypatch.setattr(run, "fit_chunk", interrupted)
    with pytest.raises(KeyboardInterrupt):
        spec.fit_by("lat,lon", data, draws=400, resume=tmp_path)
    damaged, *sound = sorted(tmp_path.iterdir())
    damaged.write_bytes(damaged.read_bytes()[:500])
    again = spec.fit_by("lat,lon", data, draws=400, resume=tmp_path)
    xr.testing.assert_equal(again.maps, whole)
    assert sound and f"{len(sound)} of 6 chunks were done by an earlier run" in again.account["data"]
    other = spec.fit_by("lat,lon", data + 1, draws=400, resume=tmp_path)
    np.testing.assert_allclose(other.maps["X"][0], whole["X"][0] + 1, atol=0.05)


def test_data_without_the_dimension_serve_every_label():
    data = xr.Dataset(
        {"y": (("model", "region"), [[1.0, 10, 100], [3, 30, 300]]), "w": ("model", [1.0, 3])},
        {"model": ["A", "B"], "region": ["S", "N", "world"]},
    )
    offsets = pd.DataFrame({"region": ["n", "s"], "offset": [0.5, 0.25]})
    text = """index m = model; data y_m; data w_m; data g_m from y[region=world]; data offset
        X = mean(y_m + g_m, m, weights=w_m) + offset; target X"""
    assert interp.parse(text).fit_by("region", [data, offsets]).summary["mean"].to_dict() == {
        ("S", "X"): 252.75,
        ("N", "X"): 275.5,
    }


@pytest.mark.parametrize(
    ("by", "setting", "message"),
    [
        ("lat,lonn", (), "did you mean `lon`"),
        ("model", (), "already runs over it"),
        ("lat", (), "also runs over `lon`"),
        ("lat,lon", "w_m = -1", "does not give a number"),
    ],
)
def test_mistakes(by, setting, message):
    with pytest.raises(interp.InterpError, match=message):
        interp.parse(WEIGHTED, set=setting).fit_by(by, grid())


@pytest.mark.parametrize("layout", ["array", "blank rows", "missing rows"])
def test_members_are_counted_as_under_select(layout):
    values = np.arange(12.0).reshape(2, 3, 2)
    values[0, 2, 0] = np.nan
    data = xr.Dataset(
        {"y": (("model", "member", "region"), values)}, {"model": ["A", "B"], "member": [1, 2, 3], "region": ["N", "S"]}
    )
    table = data.to_dataframe().reset_index()
    given = {"array": data, "blank rows": table, "missing rows": table.dropna()}[layout]
    spec = interp.parse("index m = model; index j = member in m; data y_mj; X_m = sum(y_mj, j)/count(j); target X_m")
    for cell in spec.fit_by("region", given).to_dict()["by"]:
        assert cell["summary"] == spec.fit(given, select=cell["labels"]).to_dict()["summary"]


def test_a_blank_in_a_table_is_absent_and_not_a_missing_row():
    table = pd.DataFrame({"region": list("NNSS"), "year": [1, 2, 1, 2], "y": [1, np.nan, 3, 4]})
    cells = interp.parse("index t = year; data y_t; X = sum(y_t, t); target X").fit_by("region", table)
    assert cells.group("diagnostics")["outcome"].values.tolist() == ["failed", "fitted"]


def test_zarr_keeps_the_order_of_the_targets(tmp_path):
    spec = interp.parse("index m = model; data y_m; z = mean(y_m, m); a = 2*z; M = 3*z; target z, a, M")
    for found in (spec.fit_by("lat,lon", grid()), spec.fit(grid(), select={"lat": 0, "lon": 0})):
        found.save(tmp_path / "result.zarr")
        pd.testing.assert_frame_equal(interp.open_result(tmp_path / "result.zarr").summary, found.summary)


def test_cells_evaluated_together_are_those_evaluated_alone(monkeypatch):
    more = """index n = model; S_mn = abs(y_m - y_n); near_m = min(S_mn, n, where=m != n); same = count(m)
        P_mn = inverse(exp(-S_mn), m, n); p = sum(P_mn, m, n); target near_m, same, p, S_mn[n=M1]"""
    spec, data = interp.parse(WEIGHTED + more), grid()
    data["y"][:, 0, 0] = np.nan
    alone = []
    monkeypatch.setattr(run.Fitter, "_summarised", lambda *x, real=run.Fitter._summarised: alone.append(1) or real(*x))
    together = spec.fit_by("lat,lon", data).maps
    assert len(alone) == 1
    xr.testing.assert_allclose(together, spec.set("keep m where 1").fit_by("lat,lon", data).maps, rtol=1e-9)
