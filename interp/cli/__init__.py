"""The command line: options in, the public API called, text out."""

import contextlib
import gc
import os
import re
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import NoReturn

from interp.cli.interruption import exit_on_signals
from interp.errors import InterpError, InterpWarning
from interp.output import lack_of_room
from interp.text import printable

BAD_INPUT, OUR_BUG, INTERRUPTED = 2, 70, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    # Not at the top, so that Ctrl-C is handled before anything slow is imported.
    import click

    from interp.cli import calibrate, datasets, drawing, figures, gather, verify  # noqa: F401 (they add their commands)
    from interp.cli.commands import interp

    try:
        with warnings.catch_warnings(action="ignore", category=InterpWarning):
            return interp.main(arguments, "interp", standalone_mode=False) or 0
    except InterpError as error:
        return _failed(printable(str(error)))
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except MemoryError:
        return _failed("error: this needs more memory than there is\n  help: ask for fewer draws, or use --select")
    except Exception as error:
        if full := lack_of_room(error):
            return _failed(f"error: cannot write the output: {full.strerror}")
        if isinstance(error, OSError) and error.filename:
            return _failed(printable(f"error: cannot use {error.filename}: {error.strerror}"))
        apology = "This is a bug in interp, not a fault in your spec or data. Please report it."
        return _failed(f"{traceback.format_exc()}\n{apology}", OUR_BUG)


def run() -> NoReturn:
    """The `interp` program. Collecting garbage among the imports, and unloading them, would take a fifth of a fit."""
    exit_on_signals()
    gc.set_threshold(1_000_000)
    # Our matrices are small, and threads that wait for the next one take the cores from the fits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _hide_needless_dask(sys.argv[1:])
    if sys.stdout:
        # Unbuffered, as in many containers, it would drop without a word what does not fit on the disk.
        sys.stdout = open(1, "w", encoding=sys.stdout.encoding, errors="backslashreplace", closefd=False)  # noqa: SIM115
    # Every file is closed by the end, and `click.echo` flushes.
    os._exit(main())


def _failed(message: str, status: int = BAD_INPUT) -> int:
    # Errors may go to the full disk too.
    with contextlib.suppress(OSError):
        print(message, file=sys.stderr, flush=True)
    return status


def _hide_needless_dask(arguments: Sequence[str]) -> None:
    """Up to 2026.9.0, xarray imports all of Dask to make one array. Later ones would take the mark for Dask itself."""
    from importlib.metadata import version

    is_eager = [int(x) for x in re.findall(r"\d+", version("xarray"))] <= [2026, 9, 0]
    if is_eager and not any(word.partition("=")[0] in ("gather", "--scheduler") for word in arguments):
        sys.modules.setdefault("dask", None)  # type: ignore[arg-type]
