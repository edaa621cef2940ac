"""What to know about weighted targets: what their range is a range of, and how many models carry it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from interp.compile.known import Known
from interp.model.expressions import Expr, Reduce, Ref, applies
from interp.model.functions import ENSEMBLE
from interp.model.indices import model_letter
from interp.model.model import Model
from interp.results.quantity import Quantity
from interp.wording import listing

FEWEST_EFFECTIVE = 2.5
"""With fewer, quantiles are interpolated towards models that have almost no weight."""


def ensemble_lines(known: Known, quantities: list[Quantity]) -> list[str]:
    lines: dict[str, list[str]] = defaultdict(list)
    for each in (each for each in quantities if each.of.is_target):
        definition = known.model.variables[each.of.variable].definition
        if isinstance(definition, Reduce) and definition.reduction is ENSEMBLE:
            line = "the range of the models' values (outcomes), not of their mean"
            if each.is_exact:
                numbers = _span(each.marginal.effective_number(), ".1f"), _span(_sizes(each), "d")
                line += "; the effective number of models is {} of {}".format(*numbers)
            lines[line].append(each.of.name)
        elif definition and _is_weighted_mean(known.model, definition):
            lines["the range of the weighted mean, which is narrower than that of outcomes"].append(each.of.name)
    return [f"{listing(names)}: {line}" for line, names in lines.items()]


def few_models(known: Known, quantities: list[Quantity]) -> Iterator[str]:
    for each in quantities:
        if each.is_exact and each.of.variable in known.model.unknowns:
            effective = each.marginal.effective_number()
            if (few := (effective < FEWEST_EFFECTIVE) & (effective < _sizes(each) / 2)).any():
                yield (
                    f"the weights leave `{each.of.name}` only {effective[few].min():.1f} effective models"
                    f"{known.bound.describe(each.of.axes, few)}, so its sd and quantiles are not an uncertainty"
                )


def _is_weighted_mean(model: Model, expr: Expr) -> bool:
    """A sum or mean over models of known values, with unknown weights."""
    letter = model_letter(model.indices)
    if not (letter and isinstance(expr, Reduce) and expr.reduction.name in ("sum", "mean")):
        return False
    if model.indices[letter].dimension not in (model.indices[x].dimension for x in expr.over if x in model.indices):
        return False
    value, _, weights = expr.operands
    if not model.is_known(weights):
        return model.is_known(value)
    laws = [model.latents.get(x.variable) for x in value.operands if isinstance(x, Ref)] if applies(value, "*") else []
    return any(law and law.family.name == "Dirichlet" for law in laws)


def _sizes(quantity: Quantity) -> np.ndarray:
    return np.sum(quantity.marginal.shares() > 0, axis=0)


def _span(values: np.ndarray, style: str) -> str:
    return " to ".join(dict.fromkeys(format(x, style) for x in (values.min(), values.max())))
