"""Ctrl-C, `kill` and a full disk leave no partial result, and spare the previous one. All data here are synthetic."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from bad_input.processes import contents, finished, resource, start
from gather.archive import run

import interp
from interp import cache
from interp.cli import main
from interp.output import replacing

EXACT = ("exact.interp", "--data", "table.csv")
COMMANDS = {
    "result.nc": ("fit", *EXACT, "--select", "region=a"),
    "result.zarr": ("fit", *EXACT, "--select", "region=a"),
    "cells.nc": ("fit", *EXACT, "--by", "region"),
    "gathered.nc": ("gather", "tas.nc"),
    "gathered.zarr": ("gather", "tas.nc"),
    "figure.pdf": ("plot", "result.nc"),
    "figure.png": ("plot", "result.nc"),
    "figure.svg": ("plot", "result.nc"),
    "report.html": ("report", "result.nc"),
    "diagram.svg": ("draw", "random_effects"),
    "diagram.tex": ("draw", "random_effects"),
    "equations.tex": ("latex", "random_effects"),
    "model.py": ("compile", "random_effects"),
    "simulated.csv": ("simulate", "random_effects"),
    "simulated.nc": ("simulate", "random_effects"),
}


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "exact.interp").write_text("index m = model; data y_m; X = mean(y_m, m); target X, y_m")
    (folder / "table.csv").write_text("model,region,y\nA,a,1\nB,a,2\nA,b,3\nB,b,5\n")
    run().to_netcdf(folder / "tas.nc")
    spec = interp.parse("index m = model; data y_m; X ~ Ensemble(y_m, over=m); target X")
    spec.fit(folder / "table.csv", select={"region": "a"}).save(folder / "result.nc")
    return folder


@pytest.fixture
def folder(inputs, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(inputs, tmp_path / "work"))
    return Path.cwd()


def signal_at(event, condition, number):
    """Code that sends a real signal at an event of Python's audit, and holds that thread there."""
    return (
        "import os, threading\n"
        "def hook(event, details):\n"
        f"    if event == {event!r} and ({condition}):\n"
        f"        os.kill(os.getpid(), {int(number)})\n"
        "        threading.Event().wait()\n"
        "sys.addaudithook(hook)"
    )


@pytest.mark.parametrize("module", ["lark", "xarray"])
def test_ctrl_c_during_imports_is_silent(folder, module):
    before = signal_at("import", f"details[0] == {module!r}", signal.SIGINT)
    assert finished(start(*COMMANDS["result.nc"], folder=folder, before=before)) == (130, "")


@pytest.mark.parametrize(
    ("stage", "method", "number"),
    [("compiling", "auto", signal.SIGTERM), ("adapting", "auto", signal.SIGINT), ("NUTS: ", "nuts", signal.SIGINT)],
)
def test_signal_ends_a_fit_and_spares_the_last_result(folder, stage, method, number):
    (folder / "slow.interp").write_text(
        "index i = [1..50]; data y_i = cos(i); s ~ HalfNormal(1); X ~ N(0, 1); y_i ~ StudentT(4, X, s)"
    )
    previous = contents(folder)
    announce = "import interp.progress; interp.progress.silent = lambda stage, share: print(stage, flush=True)"
    arguments = ("fit", "slow.interp", "--draws", 1_000_000, "--method", method, "-o", "result.nc")
    process = start(*arguments, folder=folder, before=announce)
    assert any(stage in line for line in process.stdout)
    process.send_signal(number)
    assert finished(process) == (128 + number, "")
    assert contents(folder) == previous


def test_signal_does_not_wait_for_compiled_code(folder):
    """The key would take hours, in one call that runs no Python."""
    endless = "lambda: (print(flush=True), hashlib.pbkdf2_hmac('sha512', b'', b'', 2**31 - 1, 6400))"
    process = start(folder=folder, before=f"import hashlib, interp.cli; interp.cli.main = {endless}")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert finished(process) == (130, "")


def test_ignored_signal_stays_ignored(folder):
    hang_up = "lambda event, details: event == 'import' and details[0] == 'lark' and os.kill(os.getpid(), 1)"
    before = f"import os; signal.signal(signal.SIGHUP, signal.SIG_IGN); sys.addaudithook({hang_up})"
    assert finished(start("check", "random_effects", folder=folder, before=before)) == (0, "")


@pytest.mark.parametrize(
    ("name", "event", "word", "number"),
    [
        ("result.nc", "shutil.copymode", "result.nc", signal.SIGINT),
        ("result.zarr", "open", "summary", signal.SIGINT),
        ("gathered.zarr", "open", "zarr/tas", signal.SIGTERM),
        ("figure.pdf", "open", "figure.pdf", signal.SIGHUP),
        ("model.py", "open", "model.py", signal.SIGTERM),
    ],
)
def test_signal_while_writing_leaves_nothing(folder, name, event, word, number):
    arguments = (*COMMANDS[name], "-o", name)
    assert main(arguments) == 0
    previous = contents(folder)
    before = signal_at(event, f"any('.interp-' in str(x) and {word!r} in str(x) for x in details)", number)
    assert finished(start(*arguments, folder=folder, before=before)) == (128 + number, "")
    assert contents(folder) == previous


def test_workers_end_with_the_program(folder):
    """They share its stderr, which closes only once the last of them has gone."""
    run(model="B").to_netcdf(folder / "other.nc")
    assert main(["gather", "tas.nc", "-o", "g.nc"]) == 0
    before = signal_at("shutil.copymode", "'g.nc' in str(details)", signal.SIGINT)
    process = start("gather", "tas.nc", "other.nc", "--workers", 2, "-o", "g.nc", folder=folder, before=before)
    assert finished(process)[0] == 130


def test_signal_while_writing_the_cache_leaves_nothing(folder, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE", str(folder / "cache"))
    before = signal_at("os.rename", "'interp-cache' in str(details)", signal.SIGINT)
    assert finished(start("check", "random_effects", folder=folder, before=before)) == (130, "")
    assert not contents(folder / "cache")


def test_signal_between_the_renames_of_a_folder_waits_for_the_second(folder):
    arguments = (*COMMANDS["result.zarr"], "-o", "result.zarr")
    assert main(arguments) == 0
    previous = {x.name for x in folder.iterdir()}
    before = signal_at("os.rename", "str(details[1]).endswith('work/result.zarr')", signal.SIGINT)
    before = before.replace("wait()", "wait(0.5)")
    assert finished(start(*arguments, "--set", "X = 7", folder=folder, before=before))[0] == 130
    assert {x.name for x in folder.iterdir()} == previous
    assert interp.open_result("result.zarr").to_dict()["summary"]["X"]["mean"] == 7


def test_keyboard_interrupt_between_the_renames_of_a_folder_puts_the_old_one_back(tmp_path, monkeypatch):
    (target := tmp_path / "result.zarr").mkdir()
    (target / "old").touch()
    previous, replace = contents(tmp_path), Path.replace

    def interrupted(source, destination):
        if (source / "new").exists():
            raise KeyboardInterrupt
        return replace(source, destination)

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt), replacing(target) as temporary:
        temporary.mkdir()
        (temporary / "new").touch()
    assert contents(tmp_path) == previous


@contextlib.contextmanager
def files_of_at_most(size):
    """Writes beyond this fail, as on a full disk."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("name", COMMANDS)
def test_full_disk_spares_the_last_output(folder, name, capsys):
    arguments = (*COMMANDS[name], "-o", name)
    assert main(arguments) == 0
    previous = contents(folder)
    largest = max(len(content) for path, content in previous.items() if content and path.startswith(name))
    for room in (largest // 10, largest * 9 // 10):
        capsys.readouterr()
        with files_of_at_most(room):
            status = main(arguments)
        assert (status, capsys.readouterr().err[:19]) == (2, "error: cannot write")
        # Finished chunks are kept on purpose, for the next run to go on from.
        assert {
            x: content for x, content in contents(folder).items() if not x.startswith("cells.nc.partial")
        } == previous


def test_full_disk_spares_an_entry_of_the_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INTERP_CACHE", str(tmp_path))
    cache.write(key := cache.key_of("entry"), b"old")
    previous = contents(tmp_path)
    with files_of_at_most(100):
        cache.write(key, b"new" * 100)
    assert (cache.read(key), contents(tmp_path)) == (b"old", previous)


@pytest.mark.parametrize("errors_too", [False, True])
def test_full_standard_output_is_an_error(tmp_path, errors_too):
    with (tmp_path / "printed").open("w") as file:
        streams = {"stdout": file, "stderr": subprocess.STDOUT if errors_too else subprocess.PIPE}
        found = finished(start("specs", "random_effects", folder=tmp_path, limits={"FSIZE": 100}, **streams))
    assert found == (2, None if errors_too else "error: cannot write the output: File too large\n")


def test_closed_pipe_ends_the_program_in_silence(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    process = start("specs", folder=tmp_path, stdout=writing)
    os.close(writing)
    assert finished(process) == (1, "")
