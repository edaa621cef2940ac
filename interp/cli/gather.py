"""The command that turns the files of a model archive into data for a fit."""

from __future__ import annotations

from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.commands import interp
from interp.cli.output import note, print_json
from interp.text import account_text, printable


@interp.command()
@click.argument("files", nargs=-1, required=True)
@click.option("--out", "-o", required=True, metavar="FILE", help="The netCDF file or Zarr store to write.")
@click.option("--variable", multiple=True, metavar="NAME", help="Only this variable. Default: all that the files hold.")
@click.option(
    "--select",
    multiple=True,
    metavar="WHAT=LABEL",
    callback=options.selection,
    help="Only this model, member, experiment, table, grid or version.",
)
@click.option("--exclude", multiple=True, metavar="NAME", help="Leave out files or folders: '*_day_*'.")
@click.option("--prefer", multiple=True, metavar="LABEL", help="Of a run that is there twice, take this: gn, Amon.")
@click.option("--pattern", multiple=True, help="How other names are made: '{model}.{experiment}.{member}.*.nc'.")
@click.option("--season", multiple=True, metavar="MONTHS", help="ANN (the default), DJF, JJAS, Sep ...")
@click.option("--years", metavar="FIRST..LAST", help="Only these years.")
@click.option("--from-start", is_flag=True, help="Number each run's years from 1, as for 1pctCO2.")
@click.option("--average", is_flag=True, help="One mean over --years.")
@click.option("--baseline", metavar="FIRST..LAST", help="Subtract each run's mean for these years.")
@click.option(
    "--region",
    multiple=True,
    help="global (the default), domain, nino34=5S-5N,170W-120W, srex:NEU, giorgi:NEU or FILE.geojson:NAME.",
)
@click.option("--surface", type=click.Choice(["land", "sea"]), help="Weight by the model's land fraction, sftlf.")
@click.option("--level", help="Such as 850hPa or 100m.")
@click.option("--grid", type=float, metavar="DEGREES", help="Keep fields, on a common grid of this spacing.")
@click.option("--units", help="Convert to K, degC, Pa, hPa, mm/day or 'kg m-2 s-1'.")
@click.option(
    "--overlap", type=click.Choice(["first", "last"]), help="Which file's values to take for a repeated time."
)
@click.option("--stamps", type=click.Choice(["start", "end"]), help="What times without bounds mark, if it is unclear.")
@click.option("--missing", multiple=True, type=float, metavar="VALUE", help="A fill value that files do not declare.")
@click.option(
    "--coverage",
    type=float,
    default=0.8,
    show_default=True,
    metavar="SHARE",
    help="A step needs values over this share of the run's fullest area.",
)
@click.option("--skip-bad", is_flag=True, help="Leave out files and runs that cannot be used, and name them.")
@click.option("--workers", type=int, metavar="N", help="Processes. Default: up to 8 for a large archive.")
@options.scheduler
@options.as_json
def gather(files: tuple[str, ...], out: str, as_json: bool, **how: Any) -> None:
    """Turn raw CMIP files into means by model, member and year.

    FILES are netCDF files or folders of them. Options that choose files, seasons or regions can be repeated.
    """
    dataset = api.gather(files, out, **how)
    lines = {key: dataset.attrs.get(key, "").splitlines() for key in ("method", "notes", "warnings")}
    account = {
        "read": [dataset.attrs["history"].partition(": ")[2]],
        "method": lines["method"],
        "notes": lines["notes"],
    }
    note("\n".join([account_text(account), *(f"warning: {line}" for line in lines["warnings"])]))
    variables = {
        str(x): {"sizes": dict(array.sizes), "units": array.attrs.get("units")} for x, array in dataset.items()
    }
    if as_json:
        print_json({"out": out, "variables": variables, "account": account, "warnings": lines["warnings"]})
        return
    for name, array in dataset.items():
        sizes = ", ".join(f"{dim} {size}" for dim, size in array.sizes.items())
        click.echo(printable(f"{out}: {name}({sizes}) {array.attrs.get('units', '')}".strip()))
