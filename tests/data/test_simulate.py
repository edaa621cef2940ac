import json

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import RUNS, bound, values

import interp
from interp.data.sources import SYNTHETIC

ERRORS = 4.5
"""Standard errors allowed between a sample moment and its closed form."""

HIERARCHY = """
index m = model; index j = member in m
data y_mj from ECS
X ~ Normal(0, 10); s = 2; sigma = 0.5
X_m = X + b_m; b_m ~ N(0, s^2)
y_mj = X_m + eps_mj; eps_mj ~ N(0, sigma^2)
target X
"""
RAGGED = pd.DataFrame({"model": ["A", "A", "B", "C"], "member": ["r1", "r2", "r7", "r1"], "ECS": [1, 2, 3, None]})


def assert_mean(sample, expected):
    sample = np.ravel(sample)
    assert abs(sample.mean() - expected) < ERRORS * sample.std() / np.sqrt(sample.size)


@pytest.fixture(scope="module")
def small():
    return interp.parse(HIERARCHY).simulate(sizes={"model": 4, "member": 2}, seed=1)


def test_a_hierarchy_has_its_variances_and_its_truth():
    made = interp.parse(HIERARCHY, set="X = 3").simulate(sizes={"model": 4000, "member": 2})
    first, second = made.data["ECS"].values.T - 3
    assert_mean(first, 0)
    assert_mean(first**2, 4.25)
    assert_mean(first * second, 4)
    assert_mean((made.data["ECS"] - made.truth["X_m"]) ** 2, 0.25)


def test_distributions_have_their_moments():
    spec = """
    index m = model; index k, l = [p, q]; index t = year[2000, 2001, 2003]
    data a_m; data b_m; data c_m; data d_m; data Y_mk from [q, p]; data T_mt
    data S_kl = [[1, -1.2], [-1.2, 4]]; data mu_k = [10, 20]
    a_m ~ LogNormal(0, 0.5); b_m ~ Gamma(3, rate=2); c_m ~ Normal(0, 2, lower=0); d_m ~ Normal(2*a_m, 0.1)
    Y_mk ~ MvNormal(mu_k, cov=S_kl, over=k)
    T_mt ~ AR1(1, 2, 0.5, over=t)
    """
    data = interp.parse(spec).simulate(sizes={"model": 4000}).data
    assert_mean(data["a"], np.exp(0.125))
    assert_mean(data["b"], 1.5)
    assert_mean(data["c"], 2 * np.sqrt(2 / np.pi))
    assert_mean((data["d"] - 2 * data["a"]) ** 2, 0.01)
    assert_mean((data["q"] - 20) ** 2, 4)
    assert_mean((data["p"] - 10) * (data["q"] - 20), -1.2)
    anomaly = data["T"] - 1
    for year, covariance in {2000: 4, 2001: 2, 2003: 0.5}.items():
        assert_mean(anomaly.sel(year=2000) * anomaly.sel(year=year), covariance)


def test_the_seed_decides_the_data(small):
    def again(seed):
        return interp.parse(HIERARCHY).simulate(sizes={"model": 4, "member": 2}, seed=seed).data["ECS"]

    assert (again(1) == small.data["ECS"]).all()
    assert (again(2) != small.data["ECS"]).all()


def test_a_fit_recovers_the_truth():
    spec = interp.parse(HIERARCHY)
    made = spec.simulate(sizes={"model": 400})
    found = spec.fit(made.data, progress=False).to_dict()["summary"]["X"]
    assert abs(found["mean"] - float(made.truth["X"])) < ERRORS * np.sqrt((4 + 0.25 / 3) / 400)


def test_given_data_lend_their_labels_and_gaps_but_no_values():
    made = interp.parse(HIERARCHY, set=["X = 100"]).simulate(RAGGED).data
    found = values(RUNS, made)
    assert list(found) == ["A,r1", "A,r2", "B,r7"]
    assert min(found.values()) > 80
    assert made["model"].values.tolist() == ["A", "B", "C"]


def test_a_table_of_runs_without_the_variable_lends_its_runs():
    made = interp.parse(HIERARCHY).simulate(RAGGED.drop(columns="ECS")).data
    assert list(values(RUNS, made)) == ["A,r1", "A,r2", "B,r7", "C,r1"]


@pytest.fixture(scope="module")
def mixed():
    """Variables over different dimensions, and labels that only unknowns have."""
    spec = """
    index m = model; index j = member in m; index t = year[2000..2003]; index h = year[2000..2001]; index p = process
    data y_mj from ECS; data x_m; data T_h; data z
    u_t ~ N(0, 1); v_p ~ N(0, 1)
    y_mj ~ N(x_m, 1); T_h ~ N(u_h, 1); z ~ N(sum(v_p, p), 1)
    """
    return spec, interp.parse(spec).simulate(RAGGED.assign(x=[1, 1, 2, 3]), sizes={"process": ["fire", "ice"]})


@pytest.mark.parametrize("name", ["made.csv", "made.nc"])
def test_a_saved_simulation_is_read_back_exactly(mixed, tmp_path, name):
    (spec, made), path = mixed, tmp_path / name
    made.save(path)
    found = bound(spec, path)
    assert found.axes["j"].names() == ["A,r1", "A,r2", "B,r7"]
    assert found.axes["t"].labels() == [2000, 2001, 2002, 2003]
    assert found.axes["p"].labels() == ["fire", "ice"]
    assert found.arrays["x_m"].tolist() == [1, 2, 3]
    assert found.arrays["y_mj"].tolist() == made.data["ECS"].to_series().dropna().tolist()
    assert found.arrays["T_h"].tolist() == made.data["T"].sel(year=[2000, 2001]).values.tolist()
    assert found.arrays["z"] == float(made.data["z"])
    assert f"{path} is synthetic data" in found.notes


@pytest.mark.parametrize("name", ["made.csv", "made.nc"])
def test_keep_drops_the_same_labels_from_the_simulated_data(tmp_path, name):
    spec = 'index m = model; data x_m; data y_m; keep m where x_m > mean(x_m, m) and m != "D"; y_m ~ N(x_m, 0.001^2)'
    interp.parse(spec).simulate(pd.DataFrame({"model": list("ABCD"), "x": [0, 9, 8, 9]})).save(tmp_path / name)
    assert values(spec, tmp_path / name, "y_m") == pytest.approx(
        {"A": None, "B": 9, "C": 8, "D": None}, abs=ERRORS / 1000
    )
    assert "`keep` dropped 2 models: A and D" in str(interp.parse(spec).check(tmp_path / name))


def test_of_two_sources_with_one_name_only_the_simulated_is_written():
    spec = "index m = model; data x_m from cmip.ECS; data y from obs.ECS; y ~ Normal(mean(x_m, m), 1e-6)"
    made = interp.parse(spec).simulate({"cmip": RAGGED[1:3]})
    assert float(made.data["ECS"]) == pytest.approx(2.5, abs=1e-5)
    assert "--data cmip=ITS_OWN_FILE --data obs=THIS_FILE" in made.notes[0]


def test_data_written_in_the_spec_come_with_the_setting_that_reads_them(tmp_path):
    spec = interp.parse("data y = 1; y ~ Normal(50, 1)")
    made = spec.simulate()
    made.save(tmp_path / "y.csv")
    assert "--set 'data y from y'" in made.notes[0]
    assert values("data y from y; target y", tmp_path / "y.csv") == {"": float(made.data["y"])}


def test_the_truth_is_saved_beside_the_data(small, tmp_path):
    small.save(tmp_path / "made.nc")
    assert xr.load_dataset(tmp_path / "made.nc").attrs["source"] == SYNTHETIC
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "made.nc", group="truth"), small.truth)


def test_only_synthetic_files_are_replaced(small, csv, netcdf, tmp_path):
    for path in (csv(RAGGED.to_csv()), csv("notes"), csv(b"\xff\x00"), netcdf(RAGGED.to_xarray())):
        before = path.read_bytes()
        with pytest.raises(interp.InterpError, match="is not synthetic data"):
            small.save(path)
        assert path.read_bytes() == before
    for path in (tmp_path / "made.csv", tmp_path / "made.nc"):
        interp.Simulation(small.data.isel(model=[0]), small.truth).save(path)
        small.save(path)
        assert len(values(RUNS, path)) == 8


@pytest.mark.parametrize(
    ("spec", "arguments", "words"),
    [
        ("X ~ N(0, 1)", {}, "nothing to simulate"),
        ("data x; data y; y ~ N(x, 1)", {}, "`x` has no likelihood"),
        ("index m = model; data y_m; y_m ~ N(mean(y_m, m), 1)", {}, "their own distribution"),
        (HIERARCHY, {"sizes": {"modle": 3}}, "did you mean `model`?"),
        (HIERARCHY, {"sizes": {"model": 0}}, "must be between 1 and"),
        (HIERARCHY, {"sizes": {"model": "30"}}, "a whole number or a list"),
        (HIERARCHY, {"sizes": {"model": range(5, 1)}}, "at least one label"),
        (HIERARCHY, {"sizes": {"model": ["A", "A"]}}, "none twice"),
        (HIERARCHY, {"sizes": {"model": 3}, "data": RAGGED}, "the data decide"),
    ],
)
def test_refusals(spec, arguments, words):
    with pytest.raises(interp.InterpError) as caught:
        interp.parse(spec).simulate(**arguments)
    assert words in str(caught.value)


@pytest.mark.parametrize("name", ["fixed_effects", "random_effects", "correlated_random_effects"])
def test_the_command_prints_what_a_shipped_spec_reads(cli, csv, name):
    done = cli("simulate", name, "--size", "model=5", "--size", "member=2")
    assert done.out.startswith(f"# {SYNTHETIC}\n")
    checked = cli("check", name, "--data", csv(done.out), "--json")
    assert json.loads(checked.out)["variables"]["y_mj"]["shape"] == [["run", 10]]


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("joint_constraints", [("runs", "ecs_cmip6.csv"), (None, "constraints_cmip6.csv")]),
        ("observed", [(None, "t2000.csv"), (None, "gsat_observed.nc")]),
        ("process_runs", [(None, "carbon.nc")]),
    ],
)
def test_simulations_of_real_data_keep_every_shape(shared, tmp_path, name, files):
    spec = interp.load(shared / "acceptance/specs" / f"{name}.interp")
    data = [(source, shared / "data/cmip" / file) for source, file in files]
    made = spec.simulate(data)
    for path in (tmp_path / "made.csv", tmp_path / "made.nc"):
        made.save(path)
        outlines = [spec.check(each).to_dict() for each in ({"runs": path}, data)]
        # The sources differ, and so do their ranges and units.
        for outline in outlines:
            del outline["sources"]
            outline["variables"] = {name: (x["role"], x["shape"]) for name, x in outline["variables"].items()}
        assert outlines[0] == outlines[1]
