"""The same pure function on many files, through Dask."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import dask
from dask.base import compute, get_scheduler
from dask.callbacks import Callback
from dask.delayed import delayed
from dask.system import CPU_COUNT

from interp.errors import fault
from interp.progress import Progress
from interp.workers import each_done

Result = TypeVar("Result")
_WORTH_PROCESSES = 400e6
"""Bytes. A file counts for `_BYTES_TO_OPEN` more than its size."""
_BYTES_TO_OPEN = 2e6
_MOST_WORKERS = 8


@dataclass(frozen=True)
class Tasks:
    scheduler: Any
    progress: Progress
    client: Any = None

    def map(
        self,
        stage: str,
        work: Callable[..., Result],
        items: Sequence[Any],
        *shared: Any,
        part: tuple[float, float] = (0, 1),
    ) -> list[Result]:
        """`part` is the stretch of the progress bar that these items fill."""
        finished = 0

        def advance(*_: Any) -> None:
            nonlocal finished
            finished += 1
            self.progress(stage, part[0] + (part[1] - part[0]) * finished / len(items))

        self.progress(stage, part[0])
        if self.client is not None:
            done = {}
            for place, result in each_done(work, ((at, (x, *shared)) for at, x in enumerate(items)), self.client):
                done[place] = result
                advance()
            return [done[place] for place in range(len(items))]
        # As partials, the arguments are not searched for Dask collections.
        graph = [delayed(partial(work, item, *shared), name=work.__name__, traverse=False)() for item in items]
        try:
            with Callback(posttask=advance):
                return list(compute(*graph, scheduler=self.scheduler, optimize_graph=False, chunksize=1))
        except BrokenExecutor:
            raise fault("a worker stopped, perhaps for lack of memory", fix="try --workers 1") from None


def worthwhile_workers(paths: Sequence[os.PathLike]) -> int:
    size = sum(_BYTES_TO_OPEN + (os.stat(path).st_size if os.access(path, os.R_OK) else 0) for path in paths)  # noqa: PTH116
    return min(CPU_COUNT, _MOST_WORKERS, len(paths)) if size > _WORTH_PROCESSES else 1


@contextmanager
def scheduled(workers: int, client: Any, progress: Progress) -> Iterator[Tasks]:
    """A scheduler that the caller has set up comes first. Threads would only wait for the netCDF library."""
    if client is not None or get_scheduler() is not None:
        yield Tasks(None, progress, client)
    elif workers == 1:
        yield Tasks("synchronous", progress)
    else:
        pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
        try:
            with dask.config.set(pool=pool):
                yield Tasks("processes", progress)
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """Ctrl-C and `kill` end the program without shutting the pool down."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
