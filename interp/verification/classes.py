"""Each truth's relatives, and the subsets that it is in."""

from __future__ import annotations

import numpy as np

from interp.data.labels import likeness
from interp.errors import fault
from interp.verification.entrant import Data, Entrant
from interp.verification.pseudo import reads_pseudo
from interp.verification.sorting import Sorting
from interp.wording import listing


def relatives_of(
    sorting: Sorting | None, data: Data, first: Entrant, labels: list[str], models: list[str]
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
    if lacking := sorted({x for x, group in zip(models, own_groups, strict=True) if group in ("", f"{x} alone")}):
        fix = (
            f"add them to the table, or make each a group alone: --relatives 'index Z = {sorting.name} of m else m; Z'"
        )
        raise fault(f"--relatives: there is no {sorting.name} for {listing(lacking, most=30)}", fix=fix)
    return [own | {x for x in groups if groups[x] == group} for own, group in zip(gone, own_groups, strict=True)]


def subsets_of(sortings: list[Sorting], data: Data, first: Entrant, labels: list[str], models: list[str]) -> np.ndarray:
    found = [_classes(sorting, data, first, labels, models) for sorting in sortings]
    return np.array(found, str).reshape(len(found), len(labels))


def _classes(sorting: Sorting, data: Data, first: Entrant, labels: list[str], models: list[str]) -> list[str]:
    """Each truth's. A table beside the pseudo-observations knows their models, but not their runs."""
    sources = first.truth_sources
    if data.pseudo and not reads_pseudo(sorting.model, sources, data.pseudo) and not sorting.is_grouping:
        sources = [each for each in sources if each.title not in (x.title for x in data.pseudo)]
    found = sorting.classes(data.bound(sorting.model, sources))
    return [found.get(likeness(x)) or found.get(likeness(y), "") for x, y in zip(labels, models, strict=True)]
