"""The options that several commands share, and their values as the API takes them."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import click

from interp.cli.output import Output
from interp.errors import fault
from interp.options import DRAWS, METHODS
from interp.output import check_writable, expanded
from interp.results.statistics import Wanted, statistics

DataFiles = list[tuple[str, str] | str] | None


def _data_files(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> DataFiles:
    files: list[tuple[str, str] | str] = []
    for text in given:
        named = re.fullmatch(r"(\w+)=(.+)", text)
        files.append((named[1], named[2]) if named and not Path(text).exists() else text)
    return files or None


def selection(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
    chosen: dict[str, list[str]] = {}
    for dimension, label in map(_pair, given):
        chosen.setdefault(dimension, []).append(label)
    return chosen


def _sizes(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, int | range]:
    sizes: dict[str, int | range] = {}
    for dimension, text in map(_pair, given):
        if not (found := re.fullmatch(r"(-?[0-9]{1,6})\.\.(-?[0-9]{1,6})|[0-9]{1,15}", text)):
            raise click.BadParameter(f"{text!r} is neither a number nor a range such as 1995..2014")
        sizes[dimension] = range(int(found[1]), int(found[2]) + 1) if found[1] else int(text)
    return sizes


def _pair(text: str) -> tuple[str, str]:
    name, _, value = (part.strip() for part in text.partition("="))
    if not name or not value:
        raise click.BadParameter(f"{text!r} is not of the form NAME=VALUE")
    return name, value


def _numbers(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> list[float]:
    numbers = []
    for text in (text.strip() for each in given for text in each.split(",")):
        try:
            numbers.append(float(text.removesuffix("%").replace("−", "-")) / (100 if text.endswith("%") else 1))
        except ValueError:
            raise click.BadParameter(f"{text!r} is not a number") from None
    return numbers


def _together(*decorators: Callable[..., Any]) -> Callable[..., Any]:
    return lambda command: functools.reduce(lambda so_far, add: add(so_far), reversed(decorators), command)


as_json = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
seed = click.option("--seed", type=int, default=0, show_default=True, help="The seed of the random numbers.")
sizes = click.option(
    "--size",
    "sizes",
    multiple=True,
    metavar="DIM=N",
    callback=_sizes,
    help="The length of a dimension (model=30), or its labels (year=1995..2014).",
)


sweep = click.option(
    "--sweep",
    multiple=True,
    metavar="STATEMENT",
    help="One fit for each value: 'rho = 0, 0.5, 0.9'. Repeat it for every combination.",
)
prior_only = click.option("--prior-only", is_flag=True, help="Use no likelihood or assessment.")
by = click.option("--by", multiple=True, metavar="DIM,...", help="Separately for each label of these dimensions.")
scheduler = click.option("--scheduler", metavar="ADDRESS", help="Do the work on this Dask cluster.")


def files(name: str, what: str) -> Callable[..., Any]:
    return click.option(name, multiple=True, metavar="[NAME=]FILE", callback=_data_files, help=what)


data = _together(
    files("--data", "A table, workbook, netCDF file, Zarr store or result. Repeat it for more."),
    click.option(
        "--set",
        "settings",
        multiple=True,
        metavar="STATEMENT",
        help="Replace a statement, or add a keep, assess, source or target: 'rho = 0.5'.",
    ),
    click.option(
        "--select",
        multiple=True,
        metavar="DIM=LABEL",
        callback=selection,
        help="Use only this label of a dimension or column. Repeat it for more.",
    ),
)
spec_and_data = _together(click.argument("spec"), data, as_json)


def sampling_with(draws: int, what: str) -> Callable[..., Any]:
    return _together(
        click.option("--draws", type=int, default=draws, show_default=True, help=what),
        seed,
        click.option("--method", type=click.Choice(METHODS), default="auto", help="nuts: sample the model as written."),
    )


sampling = sampling_with(DRAWS, "The number of posterior draws.")


def ignored(*names: str) -> Callable[..., Any]:
    """Options that every command with a spec accepts, so that one line of options serves them all."""
    return _together(*(click.option(name, type=int, expose_value=False, hidden=True) for name in names))


def form(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes the command one `Output`, in place of `--json`, `--format` and the options that shape a table."""

    @functools.wraps(command)
    def with_output(as_json: bool, form: str, **given: Any) -> Any:
        wanted = {name: value for name in Wanted.__optional_keys__ if (value := given.pop(name, None))}
        statistics(**wanted)
        if as_json and form != "text":
            raise fault(f"--json and --format {form} ask for different things", fix="drop one")
        return command(output=Output("json" if as_json else form, wanted), **given)

    choices = click.Choice(["text", "csv", "latex"])
    return click.option("--format", "form", type=choices, default="text", help="Of the table.")(with_output)


table = _together(
    click.option("--quantiles", multiple=True, metavar="P,...", callback=_numbers, help="Such as 0.025,0.5,0.975."),
    click.option("--hdi", multiple=True, metavar="P", callback=_numbers, help="Add the highest-density interval."),
    click.option("--above", multiple=True, type=float, metavar="VALUE", help="Add P(target > VALUE)."),
    click.option("--below", multiple=True, type=float, metavar="VALUE", help="Add P(target < VALUE)."),
    click.option("--ipcc", is_flag=True, help="The likely (17-83%) and very likely (5-95%) ranges."),
    form,
)


def out(what: str) -> Callable[..., Any]:
    return click.option("--out", "-o", metavar="FILE", help=what)


def check_out(path: str, specs: Iterable[str], data: DataFiles) -> None:
    target = check_writable(path)
    inputs = [expanded(each if isinstance(each, str) else each[1]) for each in (*specs, *(data or ()))]
    if target.suffix == ".interp" or (target.exists() and any(x.exists() and x.samefile(target) for x in inputs)):
        raise fault(f"writing {path} would overwrite a spec or the data", fix="choose another name")


def check_result_out(path: str | None, specs: Iterable[str], data: DataFiles) -> None:
    if path is not None:
        from interp.results.files import check_result_path

        check_out(path, specs, data)
        check_result_path(path)
