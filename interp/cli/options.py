"""The options that several commands share, and their values as the API takes them."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from interp.errors import fault
from interp.output import check_writable

DataFiles = list[tuple[str, str] | str] | None


def _data_files(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> DataFiles:
    files: list[tuple[str, str] | str] = []
    for text in given:
        named = re.fullmatch(r"(\w+)=(.+)", text)
        files.append((named[1], named[2]) if named and not Path(text).exists() else text)
    return files or None


def _selection(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, list[str]]:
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


def spec_and_data(command: Callable[..., Any]) -> Callable[..., Any]:
    for add in (
        as_json,
        click.option(
            "--select",
            multiple=True,
            metavar="DIM=LABEL",
            callback=_selection,
            help="Use only this label of a dimension or column. Repeat it for more.",
        ),
        click.option(
            "--set",
            "settings",
            multiple=True,
            metavar="STATEMENT",
            help="Replace a statement, or add a keep, assess or target: 'rho = 0.5'.",
        ),
        click.option(
            "--data",
            multiple=True,
            metavar="[NAME=]FILE",
            callback=_data_files,
            help="A netCDF or CSV file. Repeat it for more.",
        ),
        click.argument("spec"),
    ):
        command = add(command)
    return command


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


def out(what: str) -> Callable[..., Any]:
    return click.option("--out", "-o", metavar="FILE", help=what)


def check_out(path: str, spec: str, data: DataFiles) -> None:
    target = check_writable(path)
    inputs = [Path(each if isinstance(each, str) else each[1]).expanduser() for each in (spec, *(data or ()))]
    if target.suffix == ".interp" or (target.exists() and any(x.exists() and x.samefile(target) for x in inputs)):
        raise fault(f"writing {path} would overwrite a spec or the data", fix="choose another name")
