"""The fields in which a spec compares its models with observations."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import xarray as xr

from interp.model.expressions import ONE, Expr, Reduce, Ref, applies
from interp.model.model import Model
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.centres import is_per_model, other_dimensions


@dataclass(frozen=True)
class Compared:
    simulated: str
    observed: str
    over: tuple[str, ...]
    """The indices that make up one field."""
    where: Expr = ONE
    weights: Expr = ONE

    def dims(self, record: Record) -> list[Hashable]:
        return list(record.dims(self.over))

    def cell_weights(self, record: Record) -> xr.DataArray | None:
        """As in the spec's own comparison, and 0 where that leaves a cell out."""
        weights, where = record.evaluate(self.weights), record.evaluate(self.where)
        return None if weights is None or where is None else weights.where(where != 0, 0).fillna(0)


def compared_fields(model: Model) -> list[Compared]:
    """Each difference between the models and the observations whose size is summed or averaged over a field."""
    found: dict[tuple[str, str], Compared] = {}
    for part in (part for variable in model.variables.values() for part in variable.parts()):
        if isinstance(part, Reduce) and part.reduction.name in ("sum", "mean") and not is_per_model(model, part.over):
            for pair in _differences(model, part.operands[0], False):
                found.setdefault(pair, Compared(*pair, part.over, *part.operands[1:3]))
    return list(found.values())


def is_comparable(model: Model, simulated: str, observed: str) -> bool:
    own, seen = (model.variables[name].letters for name in (simulated, observed))
    if not model.unknowns.isdisjoint((simulated, observed)) or not seen or is_per_model(model, seen):
        return False
    return is_per_model(model, own) and other_dimensions(model, own) == other_dimensions(model, seen)


def _differences(model: Model, expr: Expr, is_size: bool) -> Iterator[tuple[str, str]]:
    """`is_size` says whether the sign is lost on the way: a mean bias compares no patterns."""
    if isinstance(expr, Ref):
        variable = model.variables[expr.variable]
        if variable.definition and not variable.start:
            yield from _differences(model, variable.definition, is_size)
    elif is_size and applies(expr, "-") and all(isinstance(each, Ref) for each in expr.operands):
        one, other = (name for each in expr.operands for name in each.reads)
        yield from (pair for pair in ((one, other), (other, one)) if is_comparable(model, *pair))
    elif not isinstance(expr, Reduce):
        for operand in expr.operands:
            yield from _differences(model, operand, is_size or applies(expr, "^", "abs"))
