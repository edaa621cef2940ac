"""The commands that show a spec itself: its diagram and its equations."""

from __future__ import annotations

from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.commands import Settings, interp
from interp.cli.options import DataFiles
from interp.cli.output import note, print_json

_fragment = click.option("--fragment", is_flag=True, help="Write LaTeX without a preamble, to \\input in a paper.")


@interp.command()
@options.spec_and_data
@options.out("Write .svg, .pdf, .png, .dot or .tex (TikZ) instead of printing SVG.")
@click.option("--distributions", is_flag=True, help="Show distributions, values and short definitions.")
@click.option("--descriptions", is_flag=True, help="Show descriptions.")
@click.option("--hide-definitions", is_flag=True, help="Skip intermediate definitions, and join their arrows up.")
@click.option("--mark-includes", is_flag=True, help="Give the nodes of each included file their own outline.")
@click.option("--legend", is_flag=True, help="Say what the shapes mean.")
@click.option("--greyscale", "--grayscale", is_flag=True, help="Use no colour.")
@click.option("--width", metavar="one-column|two-column", help="Make it 8.3 cm or 17 cm wide.")
@_fragment
@options.ignored("--seed", "--draws")
def draw(spec: str, data: DataFiles, settings: Settings, as_json: bool, out: str | None, **how: Any) -> None:
    """Draw the spec as a plate diagram.

    With --data, each plate shows its size.
    """
    diagram = api.load(spec, set=settings).draw(data, **how)
    if out is not None:
        options.check_out(out, [spec], data)
        diagram.save(out)
    if as_json:
        print_json({"svg": diagram.to_svg()})
    elif out is None:
        click.echo(diagram.to_svg(), nl=False)
    _warn(diagram.warnings)


@interp.command()
@options.spec_and_data
@options.out("Write a .tex file instead of printing.")
@_fragment
@options.ignored("--seed", "--draws")
def latex(
    spec: str, data: DataFiles, settings: Settings, select: dict, as_json: bool, out: str | None, fragment: bool
) -> None:
    """Write the spec as LaTeX equations, with a table of its symbols.

    The equations do not depend on the data, so --data and --select change nothing.
    """
    equations = api.load(spec, set=settings).latex(fragment=fragment)
    if out is not None:
        options.check_out(out, [spec], data)
        equations.save(out)
    if as_json:
        print_json({"latex": str(equations)})
    elif out is None:
        click.echo(equations, nl=False)
    _warn(equations.warnings)


def _warn(messages: list[str]) -> None:
    for message in messages:
        note(f"warning: {message}")
