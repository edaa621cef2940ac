"""A spec whose evidence reads stand-in data, which each simulation fills anew. All else keeps the user's data."""

from __future__ import annotations

import dataclasses

import numpy as np

from interp.compile.known import Known
from interp.errors import fault
from interp.model.afterwards import before_draws
from interp.model.expressions import apply
from interp.model.model import Evidence, Model, Variable
from interp.syntax import tree


class StandIns:
    """A likelihood's stand-in takes the place of its data.

    `assess x ~ D` has none. It is read as a measurement `d = x - e` with `e ~ D`, which came out as 0. Its stand-in is
    `d`, which moves the assessment along its axis.
    """

    def __init__(self, known: Known) -> None:
        written = before_draws(known.model)
        self._moved = {each.name for each in written.evidence if not written.is_known(each.value)}
        model = _with_stand_ins(written, self._moved)
        arrays = {name: array for name, array in known.bound.arrays.items() if name in model.variables}
        for evidence in written.evidence:
            real = known.array(evidence.value, written.indices.axes(evidence.letters))
            arrays[_stand_in(evidence).name] = np.zeros(real.shape) if evidence.name in self._moved else real
        given = {name: known[name] for name in written.variables.keys() - written.unknowns}
        self.known = Known(model, dataclasses.replace(known.bound, arrays=arrays), given)
        list(self.known.compute(model.variables))
        self._ready = {name: self.known[name] for name in model.variables}

    def filled(self, unknowns: dict[str, np.ndarray], drawn: dict[str, np.ndarray]) -> Known:
        """`drawn` holds a draw from the distribution of each piece of evidence, given these unknowns."""
        model, bound, arrays = self.known.model, self.known.bound, {}
        for evidence in model.evidence:
            name, axes = _stand_in(evidence).name, model.axes(evidence)
            values = drawn[evidence.name].transpose([axes.index(x) for x in model.indices.axes(evidence.letters)])
            if evidence.name in self._moved:
                values = unknowns[evidence.value.variable] - values
            is_absent = np.isnan(bound.arrays[name])
            if not (np.isfinite(values) | is_absent).all():
                fix = "its priors reach impossible or overflowing parameters: narrow or bound them"
                raise fault(f"the simulated `{evidence.name}` is not finite", evidence.span, fix)
            arrays[name] = np.where(is_absent, np.nan, values)
        return Known(model, dataclasses.replace(bound, arrays=bound.arrays | arrays), self._ready | arrays)


def also_computed_with(model: Model) -> list[str]:
    """The data with a likelihood that some distribution's parameters depend on as well."""
    laws = [*model.latents.values(), *(each.law for each in model.evidence)]
    behind = model.upstream(name for law in laws for name in law.reads)
    return [name for name in behind if any(name == each.value.variable for each in model.likelihoods)]


def _with_stand_ins(model: Model, moved: set[str]) -> Model:
    """Residuals go, since they would be those of the real data."""
    variables, evidence = dict(model.variables), []
    for each in model.evidence:
        read = _stand_in(each)
        variables[read.name] = read
        if each.name in moved:
            difference = apply("-", each.value, read.whole)
            read = Variable(f"moved {each.name}", each.letters, each.span, definition=difference, is_hidden=True)
            variables[read.name] = read
        evidence.append(dataclasses.replace(each, value=read.whole))
    residuals = [name for name, variable in variables.items() if variable.is_residual]
    whole = dataclasses.replace(model, variables=variables, evidence=tuple(evidence))
    return whole.without(whole.downstream(residuals), keeps=(), requirements=(), analogs=())


def _stand_in(evidence: Evidence) -> Variable:
    name, span = f"simulated {evidence.name}", evidence.span
    return Variable(name, evidence.letters, span, is_data=True, origins=(tree.Origin(span, None, name),))
