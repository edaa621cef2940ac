"""Units, carried from the data's attributes to each variable that the spec forces to have the same."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterator, Mapping

import networkx as nx

from interp.data.labels import Label
from interp.model.expressions import Constant, Expr, Law, Reduce, Ref, applies, signed_terms
from interp.model.model import Model
from interp.model.scalars import constant_value
from interp.render.figures.centres import is_per_model
from interp.render.figures.counterparts import counterpart
from interp.render.figures.record import Record

_KEEP_UNITS = ("mean", "median", "quantile", "min", "max", "sd", "Ensemble")
_IN_THE_VALUES_UNITS = ("mean", "loc", "sd", "scale", "lower", "upper", "offset")
_FRACTIONS = ("Beta", "Dirichlet", "LKJ")


class Units:
    """`given` sets the units of a variable of the spec or of the data, by name."""

    def __init__(self, record: Record, given: Mapping[str, str]) -> None:
        self._record, self._given, model = record, given, record.model
        self._read: dict[str, list[str]] = json.loads(record.result.attrs["data_units"])
        self._same = nx.Graph()
        self._same.add_nodes_from(model.variables)
        stated = [(name, expr) for name, x in model.variables.items() if (expr := x.law or x.definition)]
        stated += [(x.value.variable, x.law) for x in model.evidence]
        stated += [(x.of.variable, x.value) for x in model.analogs]
        self._same.add_edges_from((name, other) for name, expr in stated for other in _in_same_units(model, expr))
        for target in model.targets:
            if other := counterpart(model, target.value.variable):
                self._same.add_edge(target.value.variable, other)

    def of(self, name: str, labels: Mapping[Hashable, Label] | None = None) -> str:
        """Empty unless all that bears on it agrees. `labels` choose among variables that were stacked."""
        if name in self._given:
            return self._given[name]
        alike = nx.node_connected_component(self._same, name)
        layers = [layer for other in alike & self._read.keys() for layer in self._layers(other, labels or {})]
        given = {self._given[x] for x in (*alike, *(source for source, _ in layers)) if x in self._given}
        found = given or {unit for _, unit in layers if unit}
        return found.pop() if len(found) == 1 and found != {"1"} else ""

    def _layers(self, name: str, labels: Mapping[Hashable, Label]) -> list[tuple[str, str]]:
        """The name in the data, and the units, of each part of this variable that is meant."""
        variable, units = self._record.model.variables[name], self._read[name]
        if not variable.stacked:
            return [(variable.origins[0].variable, units[0])]
        (dim,), values = self._record.dims(variable.letters[-1]), self._record.values(name)
        assert values is not None
        layers = [(str(label), unit) for label, unit in zip(values[dim].values, units, strict=True)]
        if dim in labels:
            return [layer for layer in layers if layer[0] == str(labels[dim])]
        return layers if all(units) else []


def _in_same_units(model: Model, expr: Expr, power: float = 1) -> Iterator[str]:
    """The variables whose units, to this power, are those of the expression.

    A number may hide a conversion, as in `T - 273.15` or `10*trend`, so nothing passes one.
    """
    parts: list[Expr] = []
    if isinstance(expr, Ref):
        yield from [expr.variable] * (power == 1 and expr.variable not in model.constants)
    elif isinstance(expr, Law):
        parts = [value for role, value in expr.arguments.items() if role in _IN_THE_VALUES_UNITS]
    elif isinstance(expr, Reduce):
        name = expr.reduction.name
        parts = [expr.operands[0]] * (name in _KEEP_UNITS or name == "var" or _is_weighted_mean(model, expr))
        power /= 2 if name == "var" else 1
    elif applies(expr, "+", "-", "negate"):
        parts = [term for _, term in signed_terms(expr)]
        parts *= power != 1 or not any(constant_value(term, model.constants) for term in parts)
    elif applies(expr, "abs", "minimum", "maximum", "if"):
        parts = list(expr.operands[-2:])
    elif applies(expr, "sqrt"):
        parts, power = list(expr.operands), power * 2
    elif applies(expr, "^") and isinstance(exponent := expr.operands[1], Constant) and exponent.value:
        parts, power = [expr.operands[0]], power / exponent.value
    elif applies(expr, "*"):
        parts = [other for factor, other in (expr.operands, expr.operands[::-1]) if _is_fraction(model, factor)]
    for part in parts:
        yield from _in_same_units(model, part, power)


def _is_weighted_mean(model: Model, expr: Reduce) -> bool:
    value = expr.operands[0]
    is_weighted = applies(value, "*") and any(_is_fraction(model, factor) for factor in value.operands)
    return expr.reduction.name == "sum" and is_weighted and is_per_model(model, expr.over)


def _is_fraction(model: Model, expr: Expr) -> bool:
    if isinstance(expr, Ref):
        return expr.variable in model.latents and model.latents[expr.variable].family.name in _FRACTIONS
    return applies(expr, "+", "-") and any(_is_fraction(model, each) for each in expr.operands)
