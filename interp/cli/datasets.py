"""The command that lists and downloads public data."""

from __future__ import annotations

import shlex

import click

from interp.cli import options
from interp.cli.commands import interp
from interp.cli.output import note, print_json
from interp.datasets.catalogue import ADDRESS, COLLECTED_BY, DATASETS, PublicDataset
from interp.datasets.fetch import dataset_named, fetch_dataset
from interp.progress import progress_bar


@interp.command()
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option("--out", "-o", "folder", default=".", metavar="FOLDER", help="Where to write them. Default: here.")
@options.as_json
def datasets(names: tuple[str, ...], folder: str, as_json: bool) -> None:
    """List the public datasets, or download the named ones, ready for the shipped specs."""
    chosen = [dataset_named(name) for name in names]
    paths = {}
    with progress_bar(bool(chosen)) as progress:
        for place, each in enumerate(chosen):
            progress(f"fetching {each.name}", place / len(chosen))
            paths[each.name] = str(fetch_dataset(each.name, folder))
    if as_json:
        print_json({x.name: _about(x) | {"path": paths.get(x.name)} for x in chosen or DATASETS.values()})
    elif chosen:
        for each in chosen:
            click.echo(f"wrote {paths[each.name]}: {each.content}\n  credit: {each.credit}")
            if each.spec:
                click.echo(f"  try: interp fit {each.spec} --data {shlex.quote(paths[each.name])}")
        note(COLLECTED_BY)
    else:
        click.echo("\n".join(f"{name:<18} {x.content}\n{'':<18} {x.credit}" for name, x in DATASETS.items()))
        note(f"\n{COLLECTED_BY}\nTo download one: interp datasets {next(iter(DATASETS))}")


def _about(dataset: PublicDataset) -> dict[str, object]:
    published = [{"url": ADDRESS + file.path, "sha256": file.sha256} for file in dataset.published]
    return {"file": dataset.file, "content": dataset.content, "credit": dataset.credit, "published": published}
