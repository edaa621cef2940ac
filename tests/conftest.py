import os
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from interp.cli import main

# As the `interp` program does, and before NumPy is imported: idle threads would spin on the other worker's core.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

SHARED = Path(__file__).parents[2] / "shared"
SLOW = (
    *("analysis/", "bad_input/", "drawing/", "figures/", "regional/", "weighting/"),
    *("calibration/test_calibrate", "cells/test_cluster", "commands/test_methods_agree", "commands/test_shipped_specs"),
    *("infer/test_guards", "infer/test_hard_posteriors"),
)
"""Every test under these paths is left out of the quick tests."""
settings.register_profile("long")


def pytest_configure(config):
    """One cache for the run, never the user's. Workers and subprocesses inherit it."""
    if not hasattr(config, "workerinput"):
        folder = tempfile.TemporaryDirectory(prefix="interp-cache-")
        config.add_cleanup(folder.cleanup)
        os.environ["INTERP_CACHE"] = folder.name


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.relative_to(Path(__file__).parent).as_posix().startswith(SLOW):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session")
def shared():
    """The folder of real CMIP data and acceptance specs, which is read in place."""
    if not (SHARED / "data").is_dir():
        pytest.skip("real CMIP data are not distributed with interp, and there is no ../shared/data")
    return SHARED


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `interp ...` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=status, out=out, err=err)

    return run
