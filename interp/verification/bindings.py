"""The data of a verification. Specs that read alike share one reading."""

from __future__ import annotations

from interp.data.bind import bind
from interp.data.bound import Bound
from interp.data.sources import Source
from interp.model.model import Model
from interp.units.reconcile import reconciled


class Bindings:
    """`sources` hold the ensemble, and `pseudo` any other ensemble that gives the truths."""

    def __init__(self, sources: list[Source], pseudo: list[Source]) -> None:
        self.sources, self.pseudo = sources, pseudo
        self._bound: dict[tuple, Bound] = {}

    def bound(self, model: Model, sources: list[Source]) -> Bound:
        key = _what_is_read(model), *((x.name, x.title, tuple(x.dataset.sizes.items())) for x in sources)
        if key not in self._bound:
            self._bound[key] = bind(model, sources)
        # What is converted depends on the spec's formulas, and not only on what it reads.
        return reconciled(model, self._bound[key])


def _what_is_read(model: Model) -> str:
    data = [
        (each.name, each.letters, [(x.source, x.variable, x.slices) for x in each.origins], each.values)
        for each in model.variables.values()
        if each.origins or each.values
    ]
    indices = [(letter, index.extent, letter in model.letters_in_use) for letter, index in model.indices.items()]
    return repr((data, indices, [each.span.text for each in model.sources]))
