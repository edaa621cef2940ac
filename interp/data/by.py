"""`--by`: the labels at which something is done separately."""

from __future__ import annotations

import itertools
import math

from interp.data.labels import Label, likeness, read_labels
from interp.data.prepare import prepared
from interp.data.sources import Source, closing
from interp.errors import fault, suggest
from interp.model.model import Model
from interp.wording import comma_separated, listing

MOST_COMBINATIONS = 100_000


def dimensions_by(model: Model, sources: list[Source], written: list[str]) -> tuple[dict[str, list[Label]], list[str]]:
    """The labels that `--select` leaves, and that every source with that dimension has; and notes on the rest."""
    found, notes = dict[str, list[Label]](), []
    with closing(sources):
        names = comma_separated(written)
        ready = prepared(model, sources, names)
        for name in names:
            if name.casefold() in map(str.casefold, found):
                raise fault(f"--by names `{name}` twice")
            if letters := [
                x for x in sorted(model.letters_in_use) if name.casefold() in map(str.casefold, model.indices[x].names)
            ]:
                fix = "a spec for --by describes one label of that dimension, and has no index over it"
                raise fault(
                    f"--by {name}: the index `{letters[0]}` already runs over it", model.indices[letters[0]].span, fix
                )
            offered = [read_labels(array)[1] for source in ready if (array := source.find(name)) is not None]
            if not offered:
                known = (str(x) for each in ready for x in (each.names if each.is_table else each.dataset.dims))
                raise fault(
                    f"--by: the data have no dimension or column `{name}`", fix=suggest(name, known, "there are")
                )
            common = set.intersection(*(set(map(likeness, labels)) for labels in offered))
            if not common:
                raise fault(f"--by: the sources have no `{name}` in common")
            found[name] = [label for label in offered[0] if likeness(label) in common]
            if others := list(dict.fromkeys(x for labels in offered for x in labels if likeness(x) not in common)):
                if all(isinstance(x, int | float) for x in others) and all(len(each) > len(common) for each in offered):
                    fix = "regrid them to one grid, with one convention for longitude"
                    raise fault(
                        f"--by: the sources are on different grids, and share only {len(common)} `{name}`", fix=fix
                    )
                notes.append(f"not every source has the {name} {listing(others)}, which were passed over")
    return found, notes


def selections_by(model: Model, sources: list[Source], written: list[str]) -> tuple[list[dict[str, Label]], list[str]]:
    """Every combination of those labels. Without `--by`, there is one, and it is empty."""
    labels, notes = dimensions_by(model, sources, written) if written else ({}, [])
    if (number := math.prod(map(len, labels.values()))) > MOST_COMBINATIONS:
        raise fault(f"--by would make {number:,} combinations; the limit is {MOST_COMBINATIONS:,}", fix="use --select")
    return [dict(zip(labels, each, strict=True)) for each in itertools.product(*labels.values())], notes
