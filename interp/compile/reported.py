"""The rows of a summary: every entry of every target, then every scalar unknown."""

from __future__ import annotations

import itertools
from dataclasses import dataclass

import numpy as np

from interp.compile import layout
from interp.compile.known import Known
from interp.model.expressions import Pick, Ref


@dataclass(frozen=True)
class Reported:
    variable: str
    description: str
    is_target: bool
    entries: list[tuple[str, tuple[int, ...]]]
    """Each row's key, such as `w_m[CanESM5]`, and its position in the variable's array."""


def reported(known: Known) -> list[Reported]:
    model = known.model
    found = [_rows(known, t.name, t.letters, t.value, t.description, True) for t in model.targets]
    targets = {each.variable for each in found}
    for name, variable in model.variables.items():
        if name in model.unknowns - targets and not (variable.letters or variable.is_hidden or variable.is_residual):
            found.append(_rows(known, name, (), variable.whole, "", False))
    return found


def _rows(known: Known, spelling: str, letters: tuple[str, ...], ref: Ref, description: str, is_target: bool) -> Reported:
    model, bound = known.model, known.bound
    variable = model.variables[ref.variable]
    own_axes = model.axes(variable)
    read = dict(zip(variable.letters, ref.at, strict=True))
    places: dict[str, np.ndarray] = {}
    for own in own_axes:
        wanted, index = read[own], model.indices[own]
        if isinstance(wanted, Pick):
            found = layout.position(wanted, index)
        else:
            found = layout.positions(model.indices[wanted], index, ref.variable, ref.span)
        places[own] = np.atleast_1d(found.value(bound))

    def written_place(own: str) -> int:
        wanted = read[own]
        return letters.index(wanted.letter if isinstance(wanted, Pick) else wanted)

    order = sorted(own_axes, key=written_place)
    names = {own: bound.axes[own].names() for own in order}
    entries = []
    for combination in itertools.product(*(places[own].tolist() for own in order)):
        at = dict(zip(order, combination, strict=True))
        labels = ",".join(names[own][at[own]] for own in order)
        entries.append((f"{spelling}[{labels}]" if order else spelling, tuple(at[own] for own in own_axes)))
    return Reported(variable.name, description or variable.description, is_target, entries)
