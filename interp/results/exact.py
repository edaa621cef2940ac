"""Distributions that need no draws: known values, and ensembles of them with known weights."""

from __future__ import annotations

import math

import numpy as np

from interp.compile.known import Known
from interp.compile.layout import padded_groups
from interp.model.expressions import Reduce
from interp.model.functions import ENSEMBLE
from interp.model.model import Model
from interp.results.marginal import Marginal


def is_exact(model: Model, name: str) -> bool:
    """Whether it is known, or an `Ensemble` of known values with known weights and no evidence on the pick."""
    pick = model.variables[name].definition
    if name not in model.unknowns:
        return True
    if not (isinstance(pick, Reduce) and pick.reduction is ENSEMBLE and all(map(model.is_known, pick.operands[:3]))):
        return False
    informed = model.behind_evidence.union(*(model.upstream(keep.reads) for keep in model.draw_keeps))
    return pick.reads.isdisjoint(model.unknowns & informed)


def exact_marginal(known: Known, name: str) -> Marginal | None:
    model, bound, variable = known.model, known.bound, known.model.variables[name]
    if not is_exact(model, name):
        return None
    if name not in model.unknowns:
        return Marginal(known[name][None], np.ones_like(known[name])[None])
    pick = variable.definition
    assert isinstance(pick, Reduce)
    own, every = model.axes(variable), model.indices.axes(model.indices.ordered([*variable.letters, *pick.over]))
    members, where, weights = (known.array(each, every).ravel() for each in pick.operands[:3])
    entry = bound.cells(every, own)
    used = (where != 0) & ~np.isnan(members) & (weights > 0)
    table = padded_groups(np.where(used, entry, -1), math.prod(bound.shape(own))).T.reshape(-1, *bound.shape(own))
    return Marginal(np.where(table >= 0, members[table], np.nan), np.where(table >= 0, weights[table], 0.0))
