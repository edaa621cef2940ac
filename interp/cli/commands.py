"""One function for each command."""

from __future__ import annotations

import json
from typing import Any, Literal

import click

import interp as api
from interp.cli import options
from interp.cli.options import DataFiles
from interp.errors import fault, suggest
from interp.output import replacing
from interp.render.text import account_text, aligned, printable
from interp.resources import shipped_specs
from interp.spec import DRAWS, METHODS

UNTRUSTWORTHY = 3

Settings = tuple[str, ...]


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(api.__version__)
def interp() -> None:
    """State how an ensemble of climate models relates to the real world, and fit it.

    SPEC is a .interp file, or the name of a shipped spec.
    """


@interp.command()
@options.spec_and_data
def check(spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool) -> None:
    """Find errors; show shapes, spreads and what will be integrated out."""
    outline = api.load(spec, set=settings).check(data, select=select)
    click.echo(_json(outline.to_dict()) if as_json else outline)


@interp.command()
@options.spec_and_data
@options.out("Write the whole result, as netCDF that ArviZ opens.")
@click.option("--draws", type=int, default=DRAWS, show_default=True, help="The number of posterior draws.")
@options.seed
@click.option("--method", type=click.Choice(METHODS), default="auto", help="nuts: sample the model as written.")
def fit(
    spec: str,
    data: DataFiles,
    settings: Settings,
    select: dict,
    as_json: bool,
    out: str | None,
    draws: int,
    seed: int,
    method: Literal["auto", "nuts"],
) -> int:
    """Compute the posterior."""
    loaded = api.load(spec, set=settings)
    if out is not None:
        from interp.results.result import check_result_path

        options.check_out(out, spec, data)
        check_result_path(out)
    result = loaded.fit(data, select=select, draws=draws, seed=seed, method=method)
    if out is not None:
        result.save(out)
    _note(account_text(result.account) + "\n")
    click.echo(_json(result.to_dict()) if as_json else result.table())
    for place, line in enumerate(result.diagnostics["warnings"]):
        _note("\n" * (place == 0) + f"warning: {line}")
    return 0 if result.ok else UNTRUSTWORTHY


@interp.command("compile")
@options.spec_and_data
@options.out("Write the program here instead of printing it.")
def compile_(spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool, out: str | None) -> None:
    """Write the spec as NumPyro code that runs without interp.

    With --data, the program holds the data, and fits them when it is run.
    """
    source = api.load(spec, set=settings).compile(data, select=select)
    if out is not None:
        options.check_out(out, spec, data)
        with replacing(out) as temporary:
            temporary.write_text(source, encoding="utf-8")
    if as_json or out is None:
        click.echo(_json({"source": source}) if as_json else source, nl=as_json)


@interp.command()
@options.spec_and_data
@options.out("Write netCDF, or CSV if the name ends in .csv, instead of printing CSV.")
@options.sizes
@options.seed
def simulate(
    spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool, out: str | None, sizes: dict, seed: int
) -> None:
    """Make synthetic data from the spec.

    Unknowns are drawn from their priors; fix one with --set 'X = 3'. With --data, the synthetic data have the
    same labels and gaps.
    """
    loaded = api.load(spec, set=settings)
    if out is not None:
        options.check_out(out, spec, data)
    simulation = loaded.simulate(data, select=select, sizes=sizes, seed=seed)
    if out is not None:
        simulation.save(out)
    if as_json or out is None:
        click.echo(_json(simulation.to_dict()) if as_json else simulation.to_csv(), nl=as_json)
    shape = ", ".join(f"{name} ({size})" for name, size in simulation.data.sizes.items())
    truth = [f"{name} = {float(value):.4g}" for name, value in simulation.truth.data_vars.items() if not value.dims]
    lines = {
        "synthetic": [", ".join(map(str, simulation.data)) + f" over {shape}" * bool(shape), *simulation.notes],
        "truth": [", ".join(truth)] * bool(truth),
    }
    _note(account_text(lines))


@interp.command()
@click.argument("name", required=False)
@options.as_json
def specs(name: str | None, as_json: bool) -> None:
    """List the shipped specs, or print the one called NAME."""
    if name is None:
        click.echo(_json({"specs": api.specs()}) if as_json else aligned([list(x) for x in api.specs().items()]))
    elif path := shipped_specs().get(name.removesuffix(".interp")):
        text = api.load(path).text
        click.echo(_json({"text": text}) if as_json else text, nl=as_json)
    else:
        raise fault(f"no shipped spec is called `{name}`", fix=suggest(name, shipped_specs(), "there are"))


def _json(content: dict[str, Any]) -> str:
    return json.dumps(content, allow_nan=False)


def _note(text: str) -> None:
    click.echo(printable(text), err=True)
