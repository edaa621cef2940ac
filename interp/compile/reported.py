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
    """One target, or one scalar unknown."""

    name: str
    variable: str
    description: str
    is_target: bool
    axes: tuple[str, ...]
    """The indices that it runs over, in the order in which they are written."""
    positions: tuple[np.ndarray, ...]
    """For each axis of the variable, where along it each entry is. These broadcast to `axes`."""
    key: tuple[str | None, ...]
    """The spelling, and then each label in the brackets: a picked one, or None for the next of `axes`."""

    def take(self, array: np.ndarray) -> np.ndarray:
        """The reported entries of an array whose last axes are those of the variable."""
        return array[(slice(None),) * (array.ndim - len(self.positions)) + self.positions]

    def entries(self, known: Known) -> dict[str, tuple[int, ...]]:
        """Each row's key, such as `w_m[CanESM5]`, and its position in the variable's array."""
        keys = row_keys(self.key, [known.bound.axes[letter].names() for letter in self.axes])
        places = [each.ravel().tolist() for each in np.broadcast_arrays(*self.positions)]
        return {key: tuple(place[row] for place in places) for row, key in enumerate(keys)}


def row_keys(key: tuple[str | None, ...], labels: list[list[str]]) -> list[str]:
    (spelling, *slots), along = key, iter(labels)
    choices = [next(along) if slot is None else [slot] for slot in slots]
    return [f"{spelling}[{','.join(each)}]" if each else str(spelling) for each in itertools.product(*choices)]


def reported(known: Known) -> list[Reported]:
    """If there is neither a target nor a scalar unknown, every latent."""
    model = known.model
    found = [_rows(known, t.name, t.letters, t.value, t.description, True) for t in model.targets]
    targets = {each.variable for each in found}
    for name, variable in model.variables.items():
        if name in model.unknowns - targets and not (variable.letters or variable.is_hidden or variable.is_residual):
            found.append(whole(known, name))
    return found or [whole(known, name) for name in model.latents if not model.variables[name].is_hidden]


def whole(known: Known, name: str) -> Reported:
    variable = known.model.variables[name]
    return _rows(known, name, variable.letters, variable.whole, "", False)


def _rows(known: Known, spelling: str, letters: tuple[str, ...], ref: Ref, about: str, is_target: bool) -> Reported:
    model, bound = known.model, known.bound
    variable = model.variables[ref.variable]
    read = dict(zip(variable.letters, ref.at, strict=True))
    written = model.indices.axes(letters)
    axes = tuple(letter for letter in written if letter in ref.free)
    positions, picked = [], {}
    for own in model.axes(variable):
        wanted, index = read[own], model.indices[own]
        if isinstance(wanted, Pick):
            positions.append(np.asarray(layout.position(wanted, index).value(bound)))
            picked[wanted.letter] = bound.axes[own].names()[positions[-1]]
        else:
            along = layout.positions(model.indices[wanted], index, ref.variable, ref.span).value(bound)
            positions.append(np.reshape(along, [-1 if letter == wanted else 1 for letter in axes]))
    name = f"{spelling}[{','.join(f'{k}={label}' for k, label in picked.items())}]" if picked else spelling
    key = (spelling, *(picked.get(letter) for letter in written))
    return Reported(name, variable.name, about or variable.description, is_target, axes, tuple(positions), key)
