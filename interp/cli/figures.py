"""The commands that show a saved result: its figures and its report."""

from __future__ import annotations

from typing import Any

import click

import interp as api
from interp.cli import options
from interp.cli.commands import interp
from interp.cli.output import UNTRUSTWORTHY, note
from interp.errors import fault


def _by_name(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    """A text without a name is for the quantity that is shown."""
    found: dict[str, str] = {}
    for each in given:
        name, sign, text = each.partition("=")
        found |= {name: text} if sign and name.isidentifier() else {"": each}
    return found


_units = click.option(
    "--units", multiple=True, metavar="[NAME=]UNITS", callback=_by_name, help="Set the units: K, or BRI='% K-1'."
)
_label = click.option(
    "--label", multiple=True, metavar="[NAME=]TEXT", callback=_by_name, help="What to call a quantity on its axis."
)
_title = click.option("--title", default="", help="A heading.")


@interp.command()
@click.argument("results", nargs=-1, required=True, metavar="RESULT...")
@options.out("Write the figure as .pdf, .svg or .png.")
@click.option(
    "--csv", metavar="[FILE]", is_flag=False, flag_value="-", help="Write the numbers behind it here, or print them."
)
@click.option(
    "--kind",
    help="posterior, prior, forest, ranges, constraint, predictive, fan, map, reached, sweep, sensitivity or "
    "influence; of weights: weights, quality, scatter, distances, dendrogram, taylor, radius or assessed; "
    "of `verify`: scores, cases, case, ranks or calibration; of `calibrate`: ranks or cumulative. "
    "By default, the one that suits the result.",
)
@click.option("--var", multiple=True, metavar="NAME", help="Show this, not the first target. Repeat it for more.")
@click.option(
    "--select",
    multiple=True,
    metavar="DIM=LABEL",
    callback=options.selection,
    help="Show only this label. Repeat it for more.",
)
@click.option(
    "--beside", multiple=True, metavar="NAME", help="An assessed range to draw too. Repeat it for ends that are apart."
)
@click.option("--name", "names", multiple=True, metavar="TEXT", help="What the legend calls each RESULT, in order.")
@_units
@_label
@_title
@click.option("--width", metavar="one-column|two-column|CM", help="8.3 cm, 17 cm, or so many centimetres.")
@click.option("--xlim", nargs=2, type=float, metavar="LOW HIGH", help="The ends of the horizontal axis.")
@click.option("--ylim", nargs=2, type=float, metavar="LOW HIGH", help="The ends of the vertical axis.")
def plot(results: tuple[str, ...], out: str | None, csv: str | None, names: tuple[str, ...], **how: Any) -> int:
    """Draw a figure of one or several saved results, and print its caption."""
    from interp.render.figures.canvas import FORMATS, checked_format

    if out is None and csv is None:
        raise fault("there is nowhere to put the figure", fix="add `-o figure.pdf`, or `--csv` for its numbers")
    if names and not len(results) == len(names) == len(set(names)):
        raise fault("--name needs one distinct name for each result")
    files = [(out, tuple(FORMATS))] if out is not None else []
    files += [(csv, ("csv",))] if csv is not None and csv != "-" else []
    for path, forms in files:
        checked_format(path, forms)
        options.check_out(path, results, None)
    figure = api.plot(dict(zip(names, results, strict=True)) if names else results, **how)
    # The numbers go first, since they may still be refused.
    for path, _ in reversed(files):
        figure.save(path)
    if csv == "-":
        click.echo(figure.to_csv(), nl=False)
    note(figure.caption)
    return 0 if figure.ok else UNTRUSTWORTHY


@interp.command()
@click.argument("result")
@options.out("Write the page here instead of printing it.")
@_units
@_label
@_title
def report(result: str, out: str | None, **how: Any) -> int:
    """Write everything about a saved RESULT on one HTML page."""
    from interp.render.figures.canvas import checked_format
    from interp.render.report.page import ENDINGS

    if out is not None:
        checked_format(out, ENDINGS)
        options.check_out(out, [result], None)
    found = api.open_result(result)
    page = api.report(found, **how)
    if out is None:
        click.echo(page.html)
    else:
        page.save(out)
    if not found.ok:
        note("warning: this result cannot be trusted, and its report says so")
    return 0 if found.ok else UNTRUSTWORTHY
