"""The part of a Sensitivity that one figure shows."""

from __future__ import annotations

import numpy as np

from interp.analysis.sensitivity_report import Change, Sensitivity
from interp.render.figures.chart import NotApplicable
from interp.render.figures.lettering import literal, symbol
from interp.render.figures.subject import Subject, Wording

SHIFT = "A spread is half the width of the 17–83% range. Any thin bar is one standard error of the sampling."


def changes_of(subject: Subject, kind: str) -> tuple[list[Change], int, Wording]:
    """Those of a `prior` or of a `model`; and the place and name of the chosen entry that they move most."""
    if not isinstance(found := subject.whole, Sensitivity):
        raise NotApplicable("it needs the result of `interp sensitivity`")
    if not (changes := [each for each in found.changes if each.kind == kind]):
        raise NotApplicable("no prior was scaled" if kind == "prior" else "no model was left out")
    keys, shown = found.target.keys, subject.quantities[0][subject.record]
    chosen = {each.key for each in shown.entries()} if subject.asked or shown.picked else set(keys)
    if not (places := [place for place, key in enumerate(keys) if key in chosen]):
        raise NotApplicable(f"the sensitivity was found for `{found.target.name}` alone")
    largest = np.nan_to_num(np.abs([each.shift for each in changes])).max(axis=0)
    entry = max(places, key=largest.__getitem__)
    at = keys[entry].removeprefix(shown.spelling)
    given = subject.given_label(shown.spelling)
    axis = (literal(given) or symbol(subject.record.model, shown.spelling)) + literal(f" {at}".rstrip())
    return changes, entry, Wording(f"{given or shown.spelling}{at}", axis, "")
