"""A progress bar on stderr, where someone is there to see it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from interp.text import printable

Progress = Callable[[str, float | None], None]
"""Takes what is being done, and the share of it that is finished if that is known."""


def silent(stage: str, share: float | None) -> None:
    pass


def named(progress: Progress, name: str) -> Progress:
    return silent if progress is silent else lambda stage, share: progress(f"{name}: {stage}", share)


@contextmanager
def progress_bar(wanted: bool) -> Iterator[Progress]:
    if not wanted or not (sys.stderr.isatty() or "ipykernel" in sys.modules):
        yield silent
        return
    from rich import console, progress

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bar:
        task = bar.add_task("starting", total=None)

        def show(stage: str, share: float | None) -> None:
            bar.tasks[0].total = None if share is None else 1
            bar.update(task, description=printable(stage), completed=min(share or 0, 0.99))

        yield show
