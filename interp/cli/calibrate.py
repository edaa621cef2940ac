"""The `calibrate` command."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.commands import Settings, interp
from interp.cli.options import DataFiles
from interp.cli.output import Output
from interp.options import SIMULATIONS, VERIFY_DRAWS

_FIGURES = (".pdf", ".svg", ".png")


@interp.command()
@options.spec_and_data
@click.option("--simulations", "-n", type=int, default=SIMULATIONS, show_default=True, help="The number of fits.")
@options.sizes
@click.option(
    "--out",
    "-o",
    "outs",
    multiple=True,
    metavar="FILE",
    help="Plot the ranks as .pdf, .svg or .png, or write them as netCDF. Repeat it for both.",
)
@options.sampling_with(VERIFY_DRAWS, "The number of draws in each fit.")
@options.form
def calibrate(spec: str, data: DataFiles, settings: Settings, outs: Settings, output: Output, **how: Any) -> int:
    """Check the computation: fit data simulated from the spec, and see where their known truths fall.

    With --data, the simulated data have the same labels and gaps.
    """
    loaded = api.load(spec, set=settings)
    figures = [out for out in outs if Path(out).suffix.lower() in _FIGURES]
    for out in outs:
        (options.check_out if out in figures else options.check_result_out)(out, [spec], data)
    found = loaded.calibrate(data, **how)
    for out in outs:
        if out not in figures:
            found.save(out)
    status = output.show(found)
    for out in figures:
        found.plot().save(out)
    return status
