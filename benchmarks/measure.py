"""Runs a command or a function in a process of its own, and measures its time and memory. Linux only."""

import contextlib
import json
import os
import re
import sys
import tempfile
import threading
import time
import traceback
from dataclasses import dataclass
from pathlib import Path

import psutil

CACHES = ("INTERP_CACHE", "NUMBA_CACHE_DIR")


@dataclass(frozen=True)
class Run:
    seconds: float
    cpu_seconds: float
    megabytes: float
    """The peaks of the process and of its workers, added. 0 if it ended before it could be looked at."""
    status: int | None
    """None if it was stopped at the cap."""
    printed: str

    @property
    def ok(self):
        return self.status == 0

    @property
    def answer(self):
        return json.loads(self.printed)

    def __str__(self):
        if self.status is None:
            return f"over {self.seconds:.0f} s"
        memory = f", {self.megabytes:,.0f} MB" if self.megabytes else ""
        return f"{self.seconds:.1f} s{memory}" + ("" if self.ok else f", **exit {self.status}**")


class NoResult(Exception):
    """A run failed, or gave an answer that cannot be compared."""


def succeeded(run, name):
    if not run.ok:
        raise NoResult(f"{name}: {run}")
    return run


def command(words, cache=None, cap=600, **variables):
    """`cache` is the folder for all compiled code. By default it is a new and empty one."""
    return call(lambda: os.execv(words[0], list(map(str, words))), cache, cap, **variables)


def interp_command(*words, **options):
    return command([sys.executable, "-m", "interp", *words], **options)


def call(function, cache=None, cap=600, **variables):
    """The function runs in a fork, which has this process's imports and leaves nothing behind."""
    with tempfile.TemporaryDirectory() as scratch:
        out, errors, cache = Path(scratch, "out"), Path(scratch, "errors"), cache or scratch
        variables |= {name: f"{cache}/{name}" for name in CACHES} | {"PYTENSOR_FLAGS": f"base_compiledir={cache}/pt"}
        start = time.perf_counter()
        if not (pid := os.fork()):
            _as_child(function, variables, out, errors)
        watch = _Watch(psutil.Process(pid), start + cap)
        watch.start()
        _, status, usage = os.wait4(pid, 0)
        seconds = time.perf_counter() - start
        watch.finished.set()
        watch.join()
        status = None if watch.stopped else os.waitstatus_to_exitcode(status)
        if status:
            print(errors.read_text()[-1500:], file=sys.stderr, flush=True)
        return Run(seconds, usage.ru_utime + usage.ru_stime, watch.megabytes, status, out.read_text())


def _as_child(function, variables, out, errors):
    try:
        for name in ("PYTHONDONTWRITEBYTECODE", "JAX_COMPILATION_CACHE_DIR"):
            os.environ.pop(name, None)
        os.environ.update(variables)
        for stream, path in ((1, out), (2, errors)):
            os.dup2(os.open(path, os.O_WRONLY | os.O_CREAT), stream)
        function()
        sys.stdout.flush()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


class _Watch(threading.Thread):
    """Reads the kernel's high-water marks. `ru_maxrss` would miss workers, and include the memory of the parent."""

    def __init__(self, process, deadline):
        super().__init__()
        self.process, self.deadline = process, deadline
        self.finished, self.megabytes, self.stopped = threading.Event(), 0.0, False

    def run(self):
        family, looks = [self.process], 0
        with contextlib.suppress(psutil.NoSuchProcess):
            while not self.stopped and not self.finished.wait(0.03):
                looks, self.stopped = looks + 1, time.perf_counter() > self.deadline
                if self.stopped or not looks % 16:
                    family = [self.process, *self.process.children(recursive=True)]
                self.megabytes = max(self.megabytes, sum(map(_peak_megabytes, family)))
        for process in family if self.stopped else ():
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


def _peak_megabytes(process):
    with contextlib.suppress(OSError):
        return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()))) / 1024
    return 0
