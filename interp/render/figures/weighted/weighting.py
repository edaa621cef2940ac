"""Which weights a quantity gives the models, and what equal weights would give instead."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from interp.model.expressions import ONE, Expr, Reduce, Ref, applies
from interp.model.functions import ENSEMBLE
from interp.render.figures.chart import NotApplicable
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.centres import is_model_or_run, is_per_model, is_unpicked

EQUAL = "Equal weights"


@dataclass(frozen=True)
class Weighting:
    """An `Ensemble` with weights, or a weighted mean over the models."""

    variable: str
    value: Expr
    where: Expr
    weights: Expr
    dim: str
    is_mean: bool

    def members(self, record: Record) -> xr.DataArray | None:
        """Each model's known value, and NaN where it plays no part."""
        if not self.is_mean and (stated := record.stored("model_values", self.variable)) is not None:
            return stated if self.dim in stated.dims else None
        value, where = record.evaluate(self.value), record.evaluate(self.where)
        if value is None or where is None or DRAW in (*value.dims, *where.dims) or self.dim not in value.dims:
            return None
        return value.where(where != 0)


def weighting_of(record: Record, name: str) -> Weighting | None:
    variable = record.model.variables[name]
    expr, divisor = None if variable.start else variable.definition, None
    if is_unpicked(expr):
        return weighting_of(record, expr.variable)
    if expr and applies(expr, "/") and _is_sum(expr.operands[0]) and _is_sum(expr.operands[1]):
        expr, divisor = expr.operands[0], expr.operands[1].operands[0]
    if not (isinstance(expr, Reduce) and is_per_model(record.model, expr.over)):
        return None
    (dim, *others), (value, where, weights) = record.dims(record.model.indices.axes(expr.over)), expr.operands[:3]
    if others:
        return None
    if expr.reduction.name in (ENSEMBLE.name, "mean"):
        return None if weights == ONE else Weighting(name, value, where, weights, dim, expr.reduction is not ENSEMBLE)
    pairs = [value.operands, value.operands[::-1]] if weights == ONE and applies(value, "*") else [(weights, value)]
    for share, rest in pairs if _is_sum(expr) else ():
        if _reads_alike(share, divisor) if divisor else _adds_up_to_one(record.evaluate(share), dim):
            return Weighting(name, rest, where, share, dim, True)
    return None


def equally_weighted(record: Record, quantity: Quantity) -> Quantity | None:
    """The same models with one vote each. None if they have that already. Of a weighted mean, the plain mean."""
    found = weighting_of(record, quantity.variable)
    members = found.members(record) if found else None
    if not found or members is None or set((members := quantity.cut(members)).dims) != {found.dim, *quantity.dims}:
        return None
    weights = record.evaluate(found.weights)
    if weights is not None and found.dim in weights.dims and not (weights.std(found.dim) > 1e-12 * weights).any():
        return None
    values = members.mean(found.dim).expand_dims(DRAW) if found.is_mean else members.rename({found.dim: DRAW})
    values = values.transpose(DRAW, *quantity.dims)
    return replace(quantity, values=values, weights=values.notnull().astype(float))


def range_is_of(record: Record, quantity: Quantity) -> str:
    """A sentence for a caption, since the two kinds of range are easily confused."""
    if "range of" in quantity.description or not (found := weighting_of(record, quantity.variable)):
        return ""
    if found.is_mean:
        return " The range is that of the weighted mean, which is narrower than that of outcomes." * _varies(quantity)
    return " The range is that of outcomes, each being one model's value."


def all_ranges_are_of(shown: Iterable[tuple[Record, Quantity]]) -> str:
    """That sentence, if it is the same for all."""
    sentences = {range_is_of(record, quantity) for record, quantity in shown}
    return sentences.pop() if len(sentences) == 1 else ""


def model_dimension(record: Record, quantity: Quantity) -> Hashable:
    """That of the models or of their runs, if the quantity has exactly one such."""
    indices, letters = record.model.indices, record.model.variables[quantity.variable].letters
    own = [x for x in indices.axes(letters) if is_model_or_run(record.model, x)]
    dims = [dim for dim in record.dims(own) if dim in quantity.dims]
    return dims[0] if len(dims) == len(own) == 1 else None


def shares(subject: Subject, record: Record, quantity: Quantity | None = None) -> tuple[Quantity, Hashable]:
    """Weights that add up to 1, and the dimension over which they do."""
    for found in every_weighting(subject, record, quantity):
        return found
    raise NotApplicable("the spec does not weight its models; name a variable over them with --var")


def every_weighting(subject: Subject, record: Record, quantity: Quantity | None) -> Iterator[tuple[Quantity, Hashable]]:
    """The quantity alone, if it was named and runs over the models. Else the weights behind it, and then any others."""
    if quantity and (dim := model_dimension(record, quantity)) and subject.asked:
        whole = record.quantity(quantity.variable) or quantity
        if (whole.values < 0).any() or np.isinf(whole.values).any():
            raise NotApplicable(f"`{quantity.key}` has negative or infinite values, so it is no weight")
        yield replace(quantity, values=quantity.values / quantity.cut(whole.values.sum([dim]))), dim
        return
    for found, dim in _candidates(record, quantity):
        scaled = replace(found, values=found.values / found.values.sum([dim]))
        picked = {key: x for key, x in (quantity.picked if quantity else {}).items() if key != dim}
        if dim in (scaled := subject.selected(scaled.at(picked))).dims:
            yield scaled, dim


def are_weights(record: Record, quantity: Quantity) -> bool:
    dim = model_dimension(record, quantity)
    return bool(dim) and _adds_up_to_one(quantity.values, dim)


def _candidates(record: Record, quantity: Quantity | None) -> Iterator[tuple[Quantity, Hashable]]:
    shown = [*([quantity] if quantity else []), *record.reported.values()]
    for each in shown:
        if are_weights(record, each):
            yield each, model_dimension(record, each)
        yield from _weights_of(record, each.variable)
    for name in reversed(record.model.variables):
        yield from _weights_of(record, name)


def _weights_of(record: Record, name: str) -> Iterator[tuple[Quantity, Hashable]]:
    if not (found := weighting_of(record, name)) or (weights := record.evaluate(found.weights)) is None:
        return
    where = record.evaluate(found.where)
    if where is not None and set(where.dims) <= set(weights.dims):
        weights = weights.where(where != 0, 0)
    if found.dim in weights.dims:
        named = found.weights.variable if isinstance(found.weights, Ref) else name
        values = weights.transpose(DRAW, ...) if DRAW in weights.dims else weights.expand_dims(DRAW)
        yield Quantity(named, named, record.model.variables[named].description, values), found.dim


def _varies(quantity: Quantity) -> bool:
    return quantity.values.sizes[DRAW] > 1


def _is_sum(expr: Expr) -> bool:
    return isinstance(expr, Reduce) and expr.reduction.name == "sum"


def _reads_alike(one: Expr, other: Expr) -> bool:
    return one == other or (isinstance(one, Ref) and isinstance(other, Ref) and one.variable == other.variable)


def _adds_up_to_one(array: xr.DataArray | None, dim: Hashable) -> bool:
    if array is None or dim not in array.dims or (array < 0).any():
        return False
    return bool(np.allclose(array.sum([dim]), 1, rtol=0, atol=1e-6))
