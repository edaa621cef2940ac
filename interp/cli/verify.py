"""The `verify` command."""

from __future__ import annotations

from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.commands import Settings, interp
from interp.cli.options import DataFiles
from interp.cli.output import Output
from interp.options import VERIFY_DRAWS


@interp.command()
@click.argument("specs", nargs=-1, required=True, metavar="SPEC...")
@options.data
@options.files("--pseudo", "A second ensemble, each run of which is a truth.")
@click.option("--relatives", metavar="GROUP|CONDITION", help="Leave these out with a truth: family, or 'S_mn < D_m'.")
@click.option("--baseline", default="equal", metavar="equal|prior|SPEC", help="What skill is measured against.")
@click.option("--subset", multiple=True, metavar="GROUP|CONDITION", help="Also score these truths apart: 'dT_m > 2'.")
@options.by
@options.sweep
@options.scheduler
@options.as_json
@options.out("Write every case's forecast, as netCDF.")
@options.sampling_with(VERIFY_DRAWS, "The number of draws for each truth.")
@options.form
def verify(specs: Settings, data: DataFiles, settings: Settings, out: str | None, output: Output, **how: Any) -> int:
    """Score out-of-sample skill: each model in turn plays the real world.

    The specs say with `analog` what a model gives for each observation and for the target.
    """
    options.check_result_out(out, [*specs, how["baseline"]], [*(data or ()), *(how["pseudo"] or ())])
    found = api.verify(specs, data, set=settings, **how)
    if out is not None:
        found.save(out)
    return output.show(found)
