"""Independent tasks, on this machine's threads or on a Dask cluster."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from typing import Any, TypeAlias, TypeVar

from interp.errors import fault

Scheduler: TypeAlias = Any
"""The address of a Dask scheduler, a `distributed.Client`, or None for this process."""
Key = TypeVar("Key")
Done = TypeVar("Done")

MOST_THREADS = 4
"""Beyond this they would wait for Python's lock; a local cluster can use more cores."""
SECONDS_TO_CONNECT = 10


@contextlib.contextmanager
def connected(scheduler: Scheduler) -> Iterator[Any]:
    """A client, or None."""
    if not isinstance(scheduler, str):
        yield scheduler
        return
    try:
        from distributed import Client

        client = Client(scheduler, timeout=SECONDS_TO_CONNECT, set_as_default=False)
    except ImportError:
        raise fault("--scheduler needs dask.distributed", fix="pip install distributed") from None
    except (OSError, ValueError) as error:
        raise fault(f"cannot reach a Dask scheduler at {scheduler}: {error}", fix="as in tcp://HOST:8786") from None
    with client:
        yield client


def each_done(work: Callable[..., Done], tasks: Iterable[tuple[Key, tuple]], client: Any) -> Iterator[tuple[Key, Done]]:
    """Results as they come. Tasks are made only a little ahead of the workers, so their data need not fit in memory."""
    if client is None:
        width = min(os.cpu_count() or 1, MOST_THREADS)
        executor = futures.ThreadPoolExecutor(width)
    else:
        width, executor = 2 * max(sum(client.nthreads().values()), 1), client.get_executor(pure=False)
    waiting, running = iter(tasks), dict[futures.Future, Key]()
    try:
        while True:
            running |= {executor.submit(work, *x): key for key, x in itertools.islice(waiting, width - len(running))}
            if not running:
                return
            for future in futures.wait(running, return_when=futures.FIRST_COMPLETED).done:
                yield running.pop(future), future.result()
    finally:
        for future in running:
            future.cancel()
        executor.shutdown(wait=False)
