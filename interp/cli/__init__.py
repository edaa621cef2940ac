"""The command line: options in, the public API called, text out."""

import gc
import importlib.metadata
import os
import re
import sys
import traceback
import warnings
from collections.abc import Sequence
from typing import NoReturn

import click

from interp.cli import calibrate, datasets, drawing, figures, gather, verify  # noqa: F401 (they add their commands)
from interp.cli.commands import interp
from interp.errors import InterpError, InterpWarning
from interp.render.text import printable

BAD_INPUT, OUR_BUG, INTERRUPTED = 2, 70, 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit status."""
    try:
        with warnings.catch_warnings(action="ignore", category=InterpWarning):
            return interp.main(arguments, "interp", standalone_mode=False) or 0
    except InterpError as error:
        click.echo(printable(str(error)), err=True)
        return BAD_INPUT
    except click.ClickException as error:
        error.show()
        return BAD_INPUT
    except click.Abort:
        return INTERRUPTED
    except MemoryError:
        click.echo(
            "error: this needs more memory than there is\n  help: ask for fewer draws, or use --select", err=True
        )
        return BAD_INPUT
    except Exception:
        traceback.print_exc()
        click.echo("\nThis is a bug in interp, not a fault in your spec or data. Please report it.", err=True)
        return OUR_BUG


def run() -> NoReturn:
    """The `interp` program. Collecting garbage among the imports, and unloading them, would take a fifth of a fit."""
    gc.set_threshold(1_000_000)
    # Our matrices are small, and threads that wait for the next one take the cores from the fits.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    _hide_needless_dask(sys.argv[1:])
    status = main()
    # Every file is closed by now, and `click.echo` flushes.
    sys.stderr.flush()
    os._exit(status)


def _hide_needless_dask(arguments: Sequence[str]) -> None:
    """Up to 2026.9.0, xarray imports all of Dask to make one array. Later ones would take the mark for Dask itself."""
    is_eager = [int(x) for x in re.findall(r"\d+", importlib.metadata.version("xarray"))] <= [2026, 9, 0]
    if is_eager and not any(word.partition("=")[0] in ("gather", "--scheduler") for word in arguments):
        sys.modules.setdefault("dask", None)  # type: ignore[arg-type]
