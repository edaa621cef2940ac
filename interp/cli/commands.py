"""One function for each command."""

from __future__ import annotations

from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.options import DataFiles
from interp.cli.output import Output, note, print_json
from interp.errors import fault, suggest
from interp.output import write_marked
from interp.resources import shipped_specs
from interp.text import account_text, aligned

Settings = tuple[str, ...]


class _Command(click.Command):
    """A newcomer's usual slip is a file or a statement without its option."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if extra := super().parse_args(ctx, args):
            fix = "each data file goes after its own --data, and a statement after --set, in quotes"
            raise fault(f"`{self.name}` did not expect `{extra[0]}`", fix=fix * ("data" in ctx.params))
        return extra


class _Commands(click.Group):
    command_class = _Command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(api.__version__)
def interp() -> None:
    """State how an ensemble of climate models relates to the real world, and fit it.

    SPEC is a .interp file, or the name of a shipped spec.
    """


@interp.command()
@options.spec_and_data
@options.ignored("--seed", "--draws")
def check(spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool) -> None:
    """Find errors; show shapes, spreads and what will be integrated out."""
    outline = api.load(spec, set=settings).check(data, select=select)
    if as_json:
        print_json(outline.to_dict())
    else:
        click.echo(outline)


@interp.command()
@options.spec_and_data
@options.out("Write the whole result, as netCDF that ArviZ opens, or as Zarr if the name ends in .zarr.")
@options.sweep
@options.by
@click.option("--keep-draws", is_flag=True, help="With --by, write the draws as well as the summaries.")
@options.scheduler
@options.prior_only
@options.sampling
@options.table
def fit(
    spec: str, data: DataFiles, settings: Settings, out: str | None, sweep: Settings, output: Output, **how: Any
) -> int:
    """Compute the posterior.

    With --by and --out, an interrupted run goes on from its finished chunks when it is given again.
    """
    loaded = api.load(spec, set=settings)
    options.check_result_out(out, [spec], data)
    if by := how.pop("by"):
        if sweep:
            raise fault("--by and --sweep cannot be combined", fix="run each value with --set")
        return _fit_by(loaded, by, data, out, output, how)
    if how.pop("keep_draws") | bool(how.pop("scheduler")):
        raise fault("--keep-draws and --scheduler go with --by", fix="one fit keeps its draws, and needs no cluster")
    found = loaded.sweep(sweep, data, **how) if sweep else loaded.fit(data, **how)
    if out is not None:
        found.save(out)
    return output.show(found)


def _fit_by(spec: api.Spec, by: Settings, data: DataFiles, out: str | None, output: Output, how: dict) -> int:
    from interp.cells.resuming import forget_chunks

    folder = out and f"{out.rstrip('/')}.partial"
    cells = spec.fit_by(by, data, resume=folder, **how, **output.wanted)
    if out is not None:
        cells.save(out)
        forget_chunks(folder)
    return output.show(cells)


@interp.command()
@click.argument("specs", nargs=-1, required=True, metavar="SPEC...")
@options.data
@options.as_json
@options.out("Write every result to one netCDF file.")
@options.sweep
@click.option("--pool", is_flag=True, help="Add the equal mixture of the fits.")
@click.option("--scores/--no-scores", default=True, show_default=True, help="Score each fit, leaving out each model.")
@options.prior_only
@options.sampling
@options.table
def compare(specs: Settings, data: DataFiles, settings: Settings, out: str | None, output: Output, **how: Any) -> int:
    """Show one target under several specs or swept values.

    A --set or --sweep applies to each spec that has its statement.
    """
    options.check_result_out(out, specs, data)
    comparison = api.compare(specs, data, set=settings, **how)
    if out is not None:
        comparison.save(out)
    return output.show(comparison)


@interp.command()
@options.spec_and_data
@options.out("Write the fit and these findings, as netCDF.")
@options.sampling
@options.table
def sensitivity(spec: str, data: DataFiles, settings: Settings, out: str | None, output: Output, **how: Any) -> int:
    """Show which priors and which models the answer rests on."""
    loaded = api.load(spec, set=settings)
    options.check_result_out(out, [spec], data)
    found = loaded.sensitivity(data, **how)
    if out is not None:
        found.save(out)
    return output.show_sensitivity(found)


@interp.command()
@click.argument("result")
@options.as_json
@options.table
def summary(result: str, output: Output) -> int:
    """Summarise a saved RESULT again, with other figures or in another format."""
    found = api.open_result(result)
    if isinstance(found, api.Verification | api.Calibration) and output.wanted:
        raise fault(f"{result} holds scores or ranks, which have no {min(output.wanted)}", fix="drop that option")
    return output.show_sensitivity(found) if isinstance(found, api.Sensitivity) else output.show(found)


@interp.command("compile")
@options.spec_and_data
@options.out("Write the program here instead of printing it.")
@options.ignored("--seed", "--draws")
def compile_(spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool, out: str | None) -> None:
    """Write the spec as NumPyro code that runs without interp.

    With --data, the program holds the data, and fits them when it is run.
    """
    source = api.load(spec, set=settings).compile(data, select=select)
    if out is not None:
        options.check_out(out, [spec], data)
        write_marked(out, source, "#")
    if as_json:
        print_json({"source": source})
    elif out is None:
        click.echo(source, nl=False)


@interp.command()
@options.spec_and_data
@options.out("Write netCDF, or CSV if the name ends in .csv, instead of printing CSV.")
@options.sizes
@options.seed
@options.ignored("--draws")
def simulate(
    spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool, out: str | None, sizes: dict, seed: int
) -> None:
    """Make synthetic data from the spec.

    Unknowns are drawn from their priors; fix one with --set 'X = 3'. With --data, the synthetic data have the
    same labels and gaps.
    """
    loaded = api.load(spec, set=settings)
    if out is not None:
        options.check_out(out, [spec], data)
    simulation = loaded.simulate(data, select=select, sizes=sizes, seed=seed)
    if out is not None:
        simulation.save(out)
    if as_json:
        print_json(simulation.to_dict())
    elif out is None:
        click.echo(simulation.to_csv(), nl=False)
    shape = ", ".join(f"{name} ({size})" for name, size in simulation.data.sizes.items())
    truth = [f"{name} = {float(value):.4g}" for name, value in simulation.truth.data_vars.items() if not value.dims]
    lines = {
        "synthetic": [", ".join(map(str, simulation.data)) + f" over {shape}" * bool(shape), *simulation.notes],
        "truth": [", ".join(truth)] * bool(truth),
    }
    note(account_text(lines))


@interp.command()
@click.argument("name", required=False)
@options.as_json
def specs(name: str | None, as_json: bool) -> None:
    """List the shipped specs with their families, or print the one called NAME."""
    found: dict[str, Any]
    if name is None:
        titles, paths = api.specs(), shipped_specs()
        rows = [[each, paths[each].parent.name, title] for each, title in titles.items()]
        found, text = {"specs": titles}, aligned(rows) + "\n"
    elif path := shipped_specs().get(name.removesuffix(".interp")):
        found = {"text": (text := api.load(path).text)}
    else:
        raise fault(f"no shipped spec is called `{name}`", fix=suggest(name, shipped_specs(), "there are"))
    if as_json:
        print_json(found)
    else:
        click.echo(text, nl=False)
