import hashlib
import json
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import xarray as xr
from synthetic import ensemble

import interp

CRE = "correlated_random_effects"


@pytest.fixture
def runs(cli):
    ensemble().to_csv("runs.csv", index=False)
    return "--data", "runs.csv"


def test_results_go_to_stdout_and_the_account_to_stderr(cli, runs):
    done = cli("fit", CRE, *runs, "--json")
    assert done.status == 0
    assert list(json.loads(done.out)["summary"]) == ["X", "s", "rho", "b_shared"]
    assert "12 models (m), 30 runs (j)" in done.err and "read as a variance: rho*s^2" in done.err


def test_the_seed_decides_the_draws_in_the_command_and_the_api_alike(cli, runs):
    first, other = (json.loads(cli("fit", CRE, *runs, "--json", "--seed", seed).out)["summary"] for seed in (1, 2))
    assert first == interp.load(CRE).fit("runs.csv", seed=1).to_dict()["summary"] != other


def test_the_file_holds_its_provenance_and_opens_in_arviz(cli, runs):
    printed = cli("fit", CRE, *runs, "--set", "sigma = 0.2", "--seed", 7, "-o", "result.nc").out
    with xr.open_datatree("result.nc") as tree:
        assert {"posterior", "prior", "posterior_predictive", "observed_data", "summary"} <= set(tree.children)
        attrs = tree.attrs
    assert (attrs["interp_format_version"], attrs["seed"], attrs["spec"]) == (1, 7, interp.load(CRE).text)
    assert json.loads(attrs["settings"]) == ["sigma = 0.2"]
    assert json.loads(attrs["data_sources"])[0]["sha256"] == hashlib.sha256(Path("runs.csv").read_bytes()).hexdigest()
    assert "numpyro" in json.loads(attrs["library_versions"])
    assert cli("summary", "result.nc").out == printed
    with warnings.catch_warnings(action="ignore"):
        import arviz
    mean = arviz.summary(arviz.from_netcdf("result.nc"), var_names=["X"], kind="stats", round_to=8).loc["X", "mean"]
    assert float(mean) == pytest.approx(interp.open_result("result.nc").summary.loc["X", "mean"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--set", "X ~ N(0, 10)"], "standard deviation"),
        (["--set", "data y_mj from TCR"], "TCR"),
        (["--set", "b_shared = log(X - 100)"], "not a number"),
        (["--data", "nowhere.nc"], "nowhere.nc"),
        (["--draws", "3"], "from 20"),
        (["--seed", "-1"], "seed"),
        (["--select", "region"], "NAME=VALUE"),
        (["--hdi", "95"], "0.95"),
        (["--json", "--format", "csv"], "drop one"),
    ],
)
def test_bad_input_gives_status_2_and_keeps_the_earlier_result(cli, runs, arguments, message):
    interp.parse("X = 1; target X").fit().save("result.nc")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    done = cli("fit", CRE, *runs, "-o", "result.nc", *arguments)
    assert (done.status, done.out) == (2, "")
    assert message in done.err and "Traceback" not in done.err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_write_that_fails_leaves_the_earlier_result(cli, runs, monkeypatch):
    def fill_the_disk(_, path, **__):
        Path(path).write_text("half")
        raise OSError(28, "No space left on device")

    interp.parse("X = 1; target X").fit().save("result.nc")
    monkeypatch.setattr(xr.DataTree, "to_netcdf", fill_the_disk)
    assert "No space left" in cli("fit", "fixed_effects", *runs, "-o", "result.nc").err
    assert interp.open_result("result.nc").summary.loc["X", "mean"] == 1
    assert sorted(path.name for path in Path().iterdir()) == ["result.nc", "runs.csv"]


@pytest.mark.parametrize("out", ["runs.csv", "other.nc", "missing/result.nc"])
def test_a_result_never_replaces_data(cli, runs, out):
    xr.Dataset({"a": 1}).to_netcdf("other.nc")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert cli("fit", CRE, *runs, "-o", out).status == 2
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_fit_that_cannot_be_trusted_gives_status_3_and_a_marked_file(cli):
    # NUTS diverges at the hard edge that the datum puts on `top`.
    Path("edge.interp").write_text("data y = 3; top ~ Uniform(0, 10); y ~ Uniform(0, top)")
    done = cli("fit", "edge.interp", "--method", "nuts", "-o", "result.nc")
    assert done.status == 3 and "NOT TRUSTWORTHY" in done.out
    assert not interp.open_result("result.nc").ok


def test_a_prior_of_the_wrong_scale_is_pointed_out(cli):
    ensemble(centre=288, spread=30).to_csv("kelvin.csv", index=False)
    assert "does not suit the scale of the data" in cli("fit", CRE, "--data", "kelvin.csv").err


def test_fits_in_several_threads_do_not_mix():
    specs = [interp.parse(f"data y = {y}; s ~ HalfNormal(9); X ~ Normal(0, s); y ~ Normal(X, 1)") for y in range(4)]
    with ThreadPoolExecutor(4) as threads:
        together = list(threads.map(lambda spec: spec.fit(progress=False).to_dict()["summary"], specs))
    assert together == [spec.fit().to_dict()["summary"] for spec in specs]


def python(code):
    return subprocess.run([sys.executable, "-c", code], check=True, capture_output=True, text=True).stdout.split()


def test_check_imports_nothing_heavy():
    loaded = python(f"import sys, interp.cli; interp.cli.main(['check', '{CRE}']); print(*sys.modules)")
    assert "lark" in loaded and not {"jax", "numpy", "pandas", "matplotlib"} & set(loaded)


def test_a_fit_leaves_the_host_program_in_float32():
    fit = "interp.parse('data y = 1; s ~ HalfNormal(1); y ~ Normal(0, s)').fit().datatree"
    assert python(f"import interp, jax; print({fit}['posterior']['s'].dtype, jax.numpy.ones(1).dtype)") == [
        "float64",
        "float32",
    ]


@pytest.mark.parametrize(("command", "out"), [("latex", "paper.tex"), ("draw", "paper.tex"), ("compile", "mine.py")])
def test_a_manuscript_or_script_is_never_replaced(cli, command, out):
    assert [cli(command, CRE, "-o", out).status for _ in range(2)] == [0, 0]
    Path(out).write_text("my own work")
    assert cli(command, CRE, "-o", out).status == 2
    assert Path(out).read_text() == "my own work"


def test_files_that_a_notebook_holds_open_can_be_read_again_and_again(cli):
    ensemble(most=1).drop(columns="member").set_index("model").to_xarray().to_netcdf("runs.nc")
    code = """import interp, xarray as xr
spec = interp.load("single_model", set="X = X_m[m=M0]")
spec.fit("runs.nc").save("result.nc")
held = [xr.open_dataset("runs.nc"), xr.open_dataset("result.nc", group="summary")]
for _ in range(4):
    print(spec.fit("runs.nc").ok and interp.open_result("result.nc").ok)"""
    assert python(code) == ["True"] * 4


def test_a_file_without_its_option_gets_a_hint(cli):
    done = cli("fit", "random_effects", "cmip.nc")
    assert done.status == 2 and "did not expect `cmip.nc`" in done.err and "--data" in done.err
