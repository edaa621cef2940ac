"""Weights as a product of quality and uniqueness, which is the part that comes from comparing models in pairs."""

from __future__ import annotations

import math

import xarray as xr

from interp.model.expressions import Expr, Reduce, Ref, applies
from interp.model.model import Model
from interp.render.figures.fits.quantity import DRAW
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.centres import is_per_model
from interp.render.figures.weighted.matrices import is_matrix

Factors = list[tuple[int, Expr]]
"""Each with its power, 1 or -1."""


def quality_and_uniqueness(record: Record, name: str) -> tuple[xr.DataArray, xr.DataArray] | None:
    """Of the weights that this variable holds. Whatever is the same for all models is in neither."""
    model, variable = record.model, record.model.variables[name]
    if variable.start or not variable.definition or name in model.unknowns:
        return None
    factors = _factors(variable.definition)
    own = [each for each in factors if is_per_model(model, each[1].free)]
    of_pairs = [each for each in own if _compares_pairs(model, each[1])]
    if len(of_pairs) == 1 and of_pairs[0][0] == 1 and isinstance(inner := of_pairs[0][1], Ref):
        parts, rest = quality_and_uniqueness(record, inner.variable), [x for x in own if x not in of_pairs]
        if parts:
            return None if (more := _product(record, rest)) is None else (parts[0] * more, parts[1])
    if not 0 < len(of_pairs) < len(own):
        return None
    quality, uniqueness = _product(record, [x for x in own if x not in of_pairs]), _product(record, of_pairs)
    common, whole = _product(record, [x for x in factors if x not in own]), record.values(name)
    # A sum that has no name of its own is not in the result, but the product and its other factors are.
    if common is not None and whole is not None:
        quality = whole / common / uniqueness if quality is None and uniqueness is not None else quality
        uniqueness = whole / common / quality if uniqueness is None and quality is not None else uniqueness
    return None if quality is None or uniqueness is None or DRAW in quality.dims else (quality, uniqueness)


def _factors(expr: Expr, power: int = 1) -> Factors:
    if applies(expr, "*", "/"):
        return _factors(expr.operands[0], power) + _factors(expr.operands[1], power if applies(expr, "*") else -power)
    return [(power, expr)]


def _compares_pairs(model: Model, expr: Expr) -> bool:
    """Whether a model's factor depends on its distances to others. A radius that is their mean does not count."""
    if not is_per_model(model, expr.free):
        return False
    if isinstance(expr, Ref):
        variable = model.variables[expr.variable]
        if variable.definition and not variable.start and not is_matrix(model, variable.name):
            return _compares_pairs(model, variable.definition)
        return is_matrix(model, variable.name)
    if isinstance(expr, Reduce) and sum(is_per_model(model, (letter,)) for letter in expr.operands[0].free) > 1:
        return True
    return any(_compares_pairs(model, each) for each in expr.operands)


def _product(record: Record, factors: Factors) -> xr.DataArray | None:
    values = [(power, found) for power, expr in factors if (found := record.evaluate(expr)) is not None]
    if len(values) < len(factors):
        return None
    return math.prod((value.astype(float) ** power for power, value in values), start=xr.DataArray(1.0))
