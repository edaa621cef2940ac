"""The indices along which units may differ, such as the `k` of `data Y_mk from [T, P]`. They go label by label."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable, Mapping

from interp.data.labels import Labels
from interp.model.expressions import Expr, LabelIs, Pick, Present, Ref, SameLabel
from interp.model.indices import model_letter
from interp.model.model import Model
from interp.model.scalars import evaluate
from interp.units.record import At, Part

Here = Mapping[str, str]
"""The label that each such index has at the moment."""
Stated = Mapping[str, Mapping[str | None, str]]
"""The units of each variable that is read: by label if it is stacked, else under None."""

FEW_LABELS = 12
"""A longer index, such as the years, is not a list of different quantities unless the data say so."""
MOST_PARTS = 20_000


class Parts:
    def __init__(self, model: Model, labels: Mapping[str, list[str]], stated: Stated) -> None:
        self.model, indices = model, model.indices
        stacked = {name: model.variables[name].letters[-1] for name in stated if model.variables[name].stacked}
        mixed = {letter for name, letter in stacked.items() if len(set(stated[name].values())) > 1}
        named = {*stacked.values(), *singled_out(model)}
        few = {x for x in named if len(labels.get(x, ())) <= FEW_LABELS and not is_over_models(model, x)}
        dimensions = {indices[x].dimension for x in mixed | few if len(indices[x].dimension) == 1}
        self.labels = {x: labels[x] for x in indices if indices[x].dimension in dimensions and labels.get(x)}
        for keep in (each for each in model.keeps if each.name in self.labels):
            gone = [x for x in self.labels[keep.name] if self.holds(keep.condition, {keep.name: x}) is False]
            for letter in (x for x in self.labels if indices[x].dimension == indices[keep.name].dimension):
                self.labels[letter] = [x for x in self.labels[letter] if x not in gone]

        self.stated: dict[Part, str] = {}
        for name, layers in stated.items():
            letter = stacked.get(name, "")
            for layer, units in layers.items():
                if units and (letter not in self.labels or layer in self.labels[letter]):
                    self.stated[name, ((letter, layer or ""),) * (letter in self.labels)] = units

    def each(self, letters: Iterable[str], here: Here | None = None) -> list[Here]:
        """Every choice of labels for those of these indices that need one. None at all, if there are too many."""
        split = [letter for letter in dict.fromkeys(letters) if letter in self.labels]
        if math.prod(len(self.labels[letter]) for letter in split) > MOST_PARTS:
            return []
        choices = itertools.product(*(self.labels[letter] for letter in split))
        return [{**(here or {}), **dict(zip(split, choice, strict=True))} for choice in choices]

    def of(self, ref: Ref, here: Here) -> Part | None:
        """None if its labels cannot be told."""
        at = []
        for own, used in zip(self.model.variables[ref.variable].letters, ref.at, strict=True):
            if own in self.labels:
                label = self._picked(used) if isinstance(used, Pick) else here.get(used)
                if label is None:
                    return None
                at.append((own, label))
        return ref.variable, tuple(at)

    def as_stated(self, part: Part) -> Part | None:
        """The whole variable, or the layer of a stack, whose units the data state."""
        name, at = part
        return next((each for each in ((name, ()), (name, at[-1:])) if each in self.stated), None)

    def holds(self, condition: Expr, here: Here) -> bool | None:
        """Whether these labels meet a condition. None if that does not follow from them."""

        def leaf(expr: Expr) -> float:
            if isinstance(expr, LabelIs) and expr.pick.letter in here:
                return here[expr.pick.letter] == self._picked(expr.pick)
            if isinstance(expr, SameLabel) and here.keys() >= set(expr.pair):
                return here[expr.pair[0]] == here[expr.pair[1]]
            raise ValueError

        try:
            return bool(evaluate(condition, leaf))
        except ValueError:
            return None

    def applies(self, expr: Expr, condition: Expr, here: Here, wanted: bool = True) -> bool:
        """False if the condition keeps the expression from these labels, or may do so."""
        if (verdict := self.holds(condition, here)) is not None:
            return verdict == wanted
        stated = self.model.variables[condition.variable].definition if isinstance(condition, Ref) else condition
        return isinstance(stated, Present) or here.keys().isdisjoint(condition.free) or not expr.reads

    def _picked(self, pick: Pick) -> str | None:
        labels = self.labels.get(pick.letter, [])
        place = Labels(labels).position(pick.label)
        return None if place is None else labels[place]


def is_over_models(model: Model, letter: str) -> bool:
    """Or over their members or families."""
    index, models = model.indices[letter], model_letter(model.indices)
    return bool(models) and (index.parent or index.member or index).dimension == model.indices[models or ""].dimension


def layer_of(at: At) -> str | None:
    return at[-1][1] if at else None


def singled_out(model: Model) -> set[str]:
    parts = [part for node in model.nodes for part in node.parts()]
    picks = [at for part in parts if isinstance(part, Ref) for at in part.at if isinstance(at, Pick)]
    return {pick.letter for pick in (*picks, *(part.pick for part in parts if isinstance(part, LabelIs)))}
