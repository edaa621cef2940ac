"""Each truth's relatives, and the subsets that it is in."""

from __future__ import annotations

import contextlib
import dataclasses

import numpy as np

from interp.data.labels import likeness
from interp.data.sources import Source
from interp.errors import InterpError, fault
from interp.verification.bindings import Bindings
from interp.verification.entrant import Entrant
from interp.verification.pseudo import reads_pseudo
from interp.verification.sorting import Sorting
from interp.wording import listing


def owners_of(sorting: Sorting | None, data: Bindings, sources: list[Source]) -> dict:
    """On a flat axis of runs, each run's model, by the likeness of its label. Empty if the data do not say."""
    if not sorting or all(source.find("model") is None for source in sources):
        return {}
    with contextlib.suppress(InterpError):
        found = sorting.classes(data.bound(sorting.model, sources))
        # The members of one large ensemble may well be left out one by one.
        return found if len(set(found.values())) > 1 else {}
    return {}


def with_sibling_runs(gone: set, owners: dict) -> set:
    models = {owners[run] for run in gone if run in owners}
    return gone | {run for run, model in owners.items() if model in models}


def relatives_of(
    sorting: Sorting | None, data: Bindings, first: Entrant, labels: list[str], models: list[str]
) -> list[set]:
    """For each truth, the likeness of every model that leaves the ensemble."""
    gone = [set() if data.pseudo else {likeness(model)} for model in models]
    if not sorting:
        return gone
    if not sorting.is_grouping:
        if data.pseudo:
            raise fault("with --pseudo, relatives go by a group, not by a condition", fix="as in `--relatives family`")
        found = sorting.relatives(data.bound(sorting.model, data.sources))
        return [own | found.get(likeness(model), set()) for own, model in zip(gone, models, strict=True)]
    groups = sorting.classes(data.bound(sorting.model, data.sources))
    own_groups = _classes(sorting, data, first, labels, models)
    alone = {
        x
        for x, group in zip(models, own_groups, strict=True)
        if not group or (group.endswith(" alone") and not sorting.is_declared)
    }
    if alone:
        letter = first.method.roles.letter
        index = f"index Z = {sorting.name} of {letter} else {letter}"
        fix = f"add them to the table, or let each stand alone: --relatives '{index}; Z'"
        raise fault(f"--relatives: there is no {sorting.name} for {listing(sorted(alone), most=30)}", fix=fix)
    return [own | {x for x in groups if groups[x] == group} for own, group in zip(gone, own_groups, strict=True)]


def subsets_of(
    sortings: list[Sorting], data: Bindings, first: Entrant, labels: list[str], models: list[str]
) -> np.ndarray:
    found = [_classes(sorting, data, first, labels, models) for sorting in sortings]
    for sorting, classes in zip(sortings, found, strict=True):
        if not any(classes):
            raise fault(f"--subset: `{sorting.name}` has no value for any truth", fix="check the models' names")
    return np.array(found, str).reshape(len(found), len(labels))


def _classes(sorting: Sorting, data: Bindings, first: Entrant, labels: list[str], models: list[str]) -> list[str]:
    """Each truth's. A table beside the pseudo-observations knows their models, but not their runs."""
    sources = first.truth_sources
    if data.pseudo and (sorting.is_grouping or not reads_pseudo(sorting.model, sources, data.pseudo)):
        as_given = {each.title: each for each in data.pseudo}
        sources = [dataclasses.replace(as_given.get(each.title, each), name=each.name) for each in sources]
    found = sorting.classes(data.bound(sorting.model, sources))

    def class_of(label: str, model: str) -> str:
        # A pseudo run that stands as a model of its own is `model,member`, and may have its member once more.
        keys = map(likeness, (label, f"{label},{label.rpartition(',')[2]}", model))
        return next((found[key] for key in keys if key in found), "")

    return list(map(class_of, labels, models))
