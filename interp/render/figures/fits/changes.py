"""The part of a Sensitivity that one figure shows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from interp.analysis.sensitivity_report import Change, Sensitivity
from interp.model.times_reached import times_reached
from interp.render.figures.chart import NotApplicable
from interp.render.figures.drawing.lettering import in_units, literal, symbol
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.yes_or_no import is_yes_or_no
from interp.results.marginal import Marginal

_REACHED = "P(reached)"
_IN_SPREADS = "A spread is half the width of the 17–83% range. Any thin bar is one standard error of the sampling."


@dataclass(frozen=True)
class Shifted:
    """What moves, in words: `plain` and `note` for a caption, `axis` and `units` for a figure."""

    centre: str
    plain: str
    axis: str
    units: str
    note: str


def changes_of(subject: Subject, kind: str) -> tuple[list[Change], int, Shifted]:
    """Those of a `prior` or of a `model`; and the place and name of the chosen entry that they move most."""
    if not isinstance(found := subject.whole, Sensitivity):
        raise NotApplicable("it needs the result of `interp sensitivity`")
    if not (changes := found.changes_to(kind)):
        raise NotApplicable("no prior was scaled" if kind == "prior" else "no model was left out")
    record = subject.record
    keys, shown = found.target.keys, subject.shown[0]
    chosen = {each.key for each in shown.entries()} if subject.asked or shown.picked else set(keys)
    if not (places := [place for place, key in enumerate(keys) if key in chosen]):
        raise NotApplicable(f"the sensitivity was found for `{found.target.name}` alone")
    centre, units, note = "median", "spreads", _IN_SPREADS
    if is_yes_or_no(record.model, shown.variable):
        centre, units, note = "probability", "", "Shifts are differences in probability, and include sampling noise."
    elif shown.variable in times_reached(record.model) and not _has_spread(found.target.marginal, changes, places):
        centre, units, note = _REACHED, "", "It is too often not reached for its median and spread to be compared."
    elif np.isnan([each.shift[places] for each in changes]).all():
        units, note = subject.units(record, shown.variable), "It has no spread, so shifts are in its own units."
    if units != "spreads":
        changes = [_in_own_units(each, found.target.marginal, centre) for each in changes]
    sizes = np.abs([each.shift for each in changes])
    entry = max(places, key=np.nan_to_num(sizes, nan=-1).max(axis=0).__getitem__)
    at = keys[entry].removeprefix(shown.spelling)
    given = subject.given_label(shown.spelling)
    axis = (literal(given) or symbol(record.model, shown.spelling)) + literal(f" {at}".rstrip())
    return changes, entry, Shifted(centre, f"{given or shown.spelling}{at}", axis, in_units(units), note)


def _has_spread(stated: Marginal, changes: list[Change], places: list[int]) -> bool:
    ends = [stated.quantiles([0.95]), *(each.marginal.quantiles([0.95]) for each in changes)]
    return bool(np.isfinite(np.array(ends)[..., places]).all())


def _in_own_units(change: Change, stated: Marginal, centre: str) -> Change:
    find = {"median": lambda x: x.quantiles([0.5])[0], "probability": Marginal.mean, _REACHED: Marginal.reached}[centre]
    after, before = find(change.marginal), find(stated)
    return replace(change, shift=after - before, shift_error=np.full(len(after), np.nan))
