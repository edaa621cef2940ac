"""The `interp` program in a process of its own, under the limits of the operating system."""

import os
import subprocess
import sys

import pytest

resource = pytest.importorskip("resource")


def start(*arguments, folder, before="", limits=None, **streams):
    """`before` is Python that runs first. `limits` gives the value of each `resource.RLIMIT_...` by its last word."""
    caps = {"CPU": 60, "CORE": 0} | (limits or {})
    script = [
        "import resource, signal, sys",
        # A test run in the background inherits an ignored SIGINT, and under `nohup` an ignored SIGHUP.
        "signal.signal(signal.SIGINT, signal.default_int_handler); signal.signal(signal.SIGHUP, signal.SIG_DFL)",
        *(f"resource.setrlimit(resource.RLIMIT_{name}, ({most}, {most}))" for name, most in caps.items()),
        before,
        "from interp.cli import run",
        "run()",
    ]
    return subprocess.Popen(
        [sys.executable, "-c", "\n".join(script), *map(str, arguments)],
        cwd=folder,
        env=os.environ | {"PYTHONUNBUFFERED": "1", "OPENBLAS_NUM_THREADS": "1"},
        text=True,
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
    )


def finished(process):
    """The status, and what was written to stderr."""
    try:
        errors = process.communicate(timeout=300)[1]
    finally:
        process.kill()
    return process.returncode, errors


def contents(folder):
    return {str(x.relative_to(folder)): x.is_file() and x.read_bytes() for x in folder.rglob("*")}
