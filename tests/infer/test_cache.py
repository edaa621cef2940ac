"""The cache may only ever save time. All data here are synthetic."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import jax
import numpy as np
import numpyro
import pandas as pd
import pytest

import interp
from interp import cache
from interp.infer import compilation
from interp.infer.compiled import Compiled
from interp.infer.engine import planned
from interp.progress import silent

KEY, OTHER = cache.key_of("one"), cache.key_of("another")
EXACT = "index m = model; data y_m; X ~ Normal(0, 10); y_m ~ Normal(X, 1); target X"
SAMPLED = "index m = model; data y_m; X ~ Normal(0, 10); s ~ HalfNormal(1); y_m ~ Normal(X, s); target X"
WITH_LAPACK = """index m = model; index k = [1..6]; data y_m
a_k ~ Normal(0, 1); X = sum(a_k*k, k); y_m ~ Normal(X, 1); target X"""

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def traced(monkeypatch):
    """Gains an item whenever a function is traced to be compiled."""
    calls = []
    monkeypatch.setattr(compilation, "tracing", lambda real=compilation.tracing: calls.append(1) or real())
    return calls


def table(seed=0, models=8):
    return pd.DataFrame({"model": range(models), "y": np.random.default_rng(seed).normal(3, 1, models)})


def draws(spec, data=None, **options):
    return interp.parse(spec).fit(table() if data is None else data, **options).posterior["X"].values


def uncached(*arguments):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("INTERP_CACHE", "")
        return draws(*arguments)


@pytest.mark.parametrize(("spec", "method"), [(EXACT, "auto"), (SAMPLED, "auto"), (SAMPLED, "nuts")])
def test_a_repeat_traces_nothing_and_gives_the_same_bits(spec, method, traced):
    cold = interp.parse(spec).fit(table(), method=method, draws=400).datatree
    assert traced
    traced.clear()
    warm = interp.parse(spec).fit(table(), method=method, draws=400).datatree
    assert not traced
    assert {"posterior", "prior", "posterior_predictive"} <= set(cold.children)
    assert cold.equals(warm)


def test_new_data_and_new_words_reuse_the_code_but_not_the_answer(traced):
    first, expected = draws(SAMPLED), uncached(SAMPLED, table(seed=1))
    traced.clear()
    again = draws(f"# a remark\n{SAMPLED}".replace("(0, 10)", '(0, 10) "the real world"'), table(seed=1))
    assert not traced
    assert np.array_equal(again, expected)
    assert not np.array_equal(again, first)


@pytest.mark.parametrize(
    ("spec", "data"),
    [
        (EXACT.replace("(0, 10)", "(0, 0.1)"), table()),
        (EXACT.replace("Normal(X, 1)", "Normal(2*X, 1)"), table()),
        (EXACT, table(models=9)),
        (EXACT, table().assign(y=[np.nan, *range(7)])),
    ],
)
def test_a_near_twin_gets_its_own_answer(spec, data):
    first, twin = draws(EXACT), draws(spec, data)
    assert np.array_equal(twin, uncached(spec, data))
    assert not np.array_equal(twin, first)


def test_a_size_that_no_array_shows_is_in_the_key():
    spec = "index k = [1..{}]; a_k ~ Gamma(2, rate=1); X = sum(a_k, k); target X"
    for size in (2, 3):
        assert interp.parse(spec.format(size)).fit().posterior["X"].mean() == pytest.approx(2 * size, abs=0.2)


def test_the_plan_and_the_wanted_outputs_are_in_the_key():
    known = interp.parse(SAMPLED)._bind(table(), None)
    with jax.enable_x64(True):
        posterior, as_written = planned(known, "auto")[0], planned(known, "nuts")[0]
        uncentred = type(posterior)(posterior.executable, as_written.plan, frozenset("X"))
        assert len({repr(each.identity) for each in (posterior, as_written, uncentred)}) == 3
        for name in ("X", "s"):
            found = Compiled(posterior, 4, [name]).complete(np.zeros((4, 1)), np.random.default_rng(0), [name], silent)
    assert found["s"].tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize("change", ["_SOFTWARE", "_PROCESSOR", "_CORES", "flags", "config", "dtype", "optimise"])
def test_code_is_not_reused_after_a_change_in(change, traced, monkeypatch):
    def doubled(x=1.0, optimise=True):
        return float(compilation.Compilation(lambda x: 2 * x, ("doubled",), (np.array(x),), optimise)(np.array(x)))

    assert (doubled(), doubled(), len(traced)) == (2, 2, 1)
    if change == "flags":
        monkeypatch.setenv("XLA_FLAGS", "--xla_cpu_enable_fast_math=true")
    elif change.startswith("_"):
        monkeypatch.setattr(compilation, change, "another")
    with jax.default_prng_impl("rbg" if change == "config" else jax.config.jax_default_prng_impl):
        assert doubled(1 if change == "dtype" else 1.0, change != "optimise") == 2
    assert len(traced) == 2


def test_the_engines_source_is_in_the_key(tmp_path, monkeypatch):
    (source := tmp_path / "compile" / "runtime" / "arrays.py").parent.mkdir(parents=True)
    monkeypatch.setattr(compilation, "__file__", str(tmp_path / "infer" / "compilation.py"))
    source.write_text("a = 1")
    before = compilation._software()
    source.write_text("a = 2")
    assert compilation._software() != before


def test_a_host_program_that_ends_validation_leaves_no_wrong_code():
    def outside(x):
        return numpyro.distributions.HalfNormal(1).log_prob(x)

    with numpyro.validation_enabled(False):
        assert float(compilation.Compilation(outside, ("outside",), (-1.0,))(-1.0)) == -np.inf


DAMAGE = {
    "emptied": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "one bit": lambda content: content[:-99] + bytes([content[-99] ^ 1]) + content[-98:],
    "lengthened": lambda content: content + b"\0",
}


def test_damaged_entries_are_compiled_again_and_mended(folder, traced):
    expected = draws(EXACT)
    for damage in DAMAGE.values():
        for path in folder.iterdir():
            path.write_bytes(damage(path.read_bytes()))
        traced.clear()
        assert np.array_equal(draws(EXACT), expected)
        assert len(traced) == 2
    assert np.array_equal(draws(EXACT), expected)
    assert len(traced) == 2


def test_a_sound_entry_that_jax_cannot_load_is_a_miss(folder):
    expected = draws(EXACT)
    for path in list(folder.iterdir()):
        cache.write(path.stem, b"not a program")
    assert np.array_equal(draws(EXACT), expected)


def test_code_that_loads_but_cannot_run_is_replaced(folder, traced):
    """With JAX 0.10, code that was loaded and saved again has lost its kernels."""
    expected, device = draws(EXACT), jax.devices()[0]
    for key in [path.stem for path in folder.iterdir()]:
        with jax.enable_x64(True):
            if loaded := compilation._load(key, device):
                compilation._store(key, *loaded)
    assert np.array_equal(draws(EXACT), expected)
    traced.clear()
    assert np.array_equal(draws(EXACT), expected)
    assert not traced


def test_jaxs_own_cache_spoils_no_entry(tmp_path, folder):
    script = f"""if True:
        import shutil
        from interp.infer import compilation
        def doubled(): return float(compilation.Compilation(lambda x: 2*x, ("doubled",), (1.0,))(1.0))
        doubled(); shutil.rmtree({str(folder)!r}); doubled()
        compilation.tracing = None
        print(doubled())"""
    settings = {"JAX_COMPILATION_CACHE_DIR": str(tmp_path / "jax"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    assert subprocess.check_output([sys.executable, "-c", script], env=os.environ | settings).strip() == b"2.0"
    assert any((tmp_path / "jax").iterdir())


def test_a_folder_that_cannot_be_used_is_no_error(folder):
    folder.write_text("a file is in the way")
    assert np.array_equal(draws(EXACT), uncached(EXACT))
    assert folder.read_text() == "a file is in the way"


def test_an_entry_under_another_name_is_refused(folder):
    cache.write(KEY, b"content")
    assert cache.read(KEY) == b"content"
    (folder / f"{KEY}.interp-cache").rename(folder / f"{OTHER}.interp-cache")
    assert cache.read(OTHER) is None


def test_a_write_that_fails_leaves_nothing(folder):
    (obstacle := folder / f"{KEY}.interp-cache").mkdir(parents=True)
    cache.write(KEY, b"content")
    assert (cache.read(KEY), list(folder.iterdir())) == (None, [obstacle])


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have other folders")
def test_the_usual_folder_and_none(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setenv("INTERP_CACHE", "")
    cache.write(KEY, b"content")
    assert (cache.read(KEY), list(tmp_path.iterdir())) == (None, [])
    monkeypatch.delenv("INTERP_CACHE")
    cache.write(KEY, b"content")
    assert [path.stem for path in (tmp_path / "interp").iterdir()] == [KEY]


@posix
def test_entries_are_private_and_no_others_are_read(folder, monkeypatch):
    cache.write(KEY, b"content")
    (path,) = folder.iterdir()
    assert (folder.stat().st_mode & 0o777, path.stat().st_mode & 0o777) == (0o700, 0o600)
    path.chmod(0o660)
    assert cache.read(KEY) is None
    path.chmod(0o600)
    assert cache.read(KEY) == b"content"
    monkeypatch.setattr(os, "getuid", lambda: path.stat().st_uid + 1)
    assert cache.read(KEY) is None


@pytest.mark.parametrize(("limit", "value"), [("MOST_BYTES", 4500), ("MOST_ENTRIES", 4)])
def test_the_entries_used_longest_ago_make_room(limit, value, folder, monkeypatch):
    monkeypatch.setattr(cache, limit, value)
    folder.mkdir()
    (folder / "notes.txt").write_text("the user's own" * 1000)
    (folder / f"{OTHER}.interp-cacheab12_xyz").write_bytes(b"interrupted" * 90)
    keys = [cache.key_of(number) for number in range(8)]
    for key in keys:
        for path in folder.iterdir():
            os.utime(path, (path.stat().st_mtime - 10,) * 2)
        cache.read(keys[0])
        cache.write(key, bytes(1000))
    assert {path.stem for path in folder.iterdir()} == {"notes", keys[0], *keys[-3:]}


def test_readers_among_writers_get_a_whole_entry():
    contents = [bytes([number]) * 200_000 for number in range(4)]

    def churn(content):
        return {cache.write(KEY, content) or cache.read(KEY) for _ in range(30)}

    with ThreadPoolExecutor(4) as threads:
        assert set().union(*threads.map(churn, contents)) <= set(contents)


def test_processes_fill_one_cache_at_once_and_the_next_imports_neither_numpyro_nor_dask(folder, tmp_path):
    """Loaded code that calls LAPACK crashes a process in which JAX has not linked it, so only a new one can tell."""
    (tmp_path / "a.interp").write_text(WITH_LAPACK)
    table().to_csv(tmp_path / "a.csv", index=False)

    def fit(hash_seed):
        ran = subprocess.run(
            [sys.executable, "-X", "importtime", "-m", "interp", "fit", "a.interp", "--data", "a.csv", "--json"],
            cwd=tmp_path,
            env=os.environ | {"PYTHONHASHSEED": hash_seed, "XLA_FLAGS": "--xla_force_host_platform_device_count=2"},
            capture_output=True,
            text=True,
            check=True,
        )
        return json.loads(ran.stdout)["summary"], {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}

    with ThreadPoolExecutor(2) as threads:
        (first, imported), (second, _) = threads.map(fit, "12")
    third, imported_when_warm = fit("3")
    assert any(b"lapack_" in path.read_bytes() for path in folder.iterdir())
    assert first == second == third
    assert "numpyro.handlers" in imported
    assert not {"numpyro.handlers", "dask.base"} & imported_when_warm
