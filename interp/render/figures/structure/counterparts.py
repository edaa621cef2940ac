"""The models' own values of a real-world quantity, found from the structure of the spec."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass

import xarray as xr

from interp.data.labels import Label
from interp.model import names
from interp.model.expressions import TRUE, Expr, Pick, Reduce, Ref, applies
from interp.model.indices import model_letter
from interp.model.model import Model, Variable
from interp.render.figures.fits.quantity import DRAW, PARENT, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.centres import (
    expected,
    is_centred_run_by_run,
    is_per_model,
    is_unpicked,
    lineage,
    location,
    other_dimensions,
)
from interp.render.figures.structure.regressions import regressions

_AVERAGES = ("Ensemble", "mean", "median", "quantile", "min", "max")


@dataclass(frozen=True)
class ModelValues:
    dim: str
    own: xr.DataArray | None
    """Each model's value: known, or with draws."""
    runs: xr.DataArray | None
    """The data that measure it."""
    source: str
    """What the data call it, if they hold it as it is."""
    with_data: Collection[Label] = ()
    """The models that have any data with a likelihood. The fitted value of any other says nothing about it."""

    @property
    def is_fitted(self) -> bool:
        return self.runs is None and self.own is not None and DRAW in self.own.dims

    @property
    def points(self) -> xr.DataArray:
        """One value for each model: the mean of its runs, else its known value, else its posterior median."""
        array = self.own if self.runs is None else self.runs
        assert array is not None
        if DRAW in array.dims:
            array = array.median(DRAW).where(
                array[PARENT if PARENT in array.coords else self.dim].isin(list(self.with_data))
            )
        return array.groupby(PARENT).mean().rename({PARENT: self.dim}) if PARENT in array.coords else array


def model_values(record: Record, name: str) -> ModelValues | None:
    """For a real-world variable, or for one that runs over the models itself."""
    model, letter = record.model, model_letter(record.model.indices)
    if not letter:
        return None
    variable, (dim, *_) = model.variables[name], record.dims([letter])
    own = counterpart(model, name)
    if own is None and any(_says_outright(model, variable)):
        stated = record.stored("model_values", name)
        return ModelValues(dim, stated, None, "") if stated is not None and dim in stated.dims else None
    runs = _runs(model, own) if own else None
    arrays = [record.values(each) if each else None for each in (own, runs)]
    if record.is_prior_only and own in model.unknowns and own != name:
        arrays[0] = None
    if all(each is None for each in arrays):
        return None
    observed = values_per_model(record, (each.value.variable for each in model.likelihoods))
    source = source_name(model.variables[runs or own or name])
    return ModelValues(dim, arrays[0], arrays[1], source, [label for label, number in observed.items() if number])


def model_points(record: Record, quantity: Quantity) -> tuple[xr.DataArray, ModelValues] | None:
    """One number for each model that has one, to set beside a single real-world number."""
    values = model_values(record, quantity.variable)
    if not values or is_per_model(record.model, record.model.variables[quantity.variable].letters):
        return None
    points = quantity.cut(values.points)
    return (points.dropna(values.dim), values) if points.dims == (values.dim,) and points.notnull().any() else None


def values_per_model(record: Record, variables: Iterable[str]) -> dict[Label, int]:
    """How many values of these data each model has."""
    letter, counts = model_letter(record.model.indices), Counter[Label]()
    for name in variables if letter else ():
        array, (dim, *_) = record.values(name), record.dims(letter or "")
        if array is not None and (labels := array.coords.get(PARENT, array.coords.get(dim))) is not None:
            present = array.notnull().sum([other for other in array.dims if other not in labels.dims])
            for label, number in zip(labels.values.tolist(), present.values.tolist(), strict=True):
                counts[label] += number
    return counts


def counterpart(model: Model, name: str) -> str | None:
    """The variable over the models that stands for this one."""
    variable = model.variables[name]
    if is_per_model(model, variable.letters):
        return name
    for expr in _says_outright(model, variable):
        return expr.variable if is_unpicked(expr) else None
    family = [name, *lineage(model, expected(variable))]
    candidates = (each for member in family for each in _candidates(model, model.variables[member]))
    wanted = other_dimensions(model, variable.letters)
    return next((x for x in candidates if other_dimensions(model, model.variables[x].letters) == wanted), None)


def source_name(variable: Variable) -> str:
    return variable.origins[0].variable if variable.origins and not variable.stacked else ""


def _says_outright(model: Model, variable: Variable) -> Iterator[Expr]:
    """As an `Ensemble`, an average over the models, one model's value, or an `analog`."""
    definition = variable.definition
    if isinstance(definition, Reduce) and is_per_model(model, definition.over):
        value = definition.operands[0]
        if definition.reduction.name in _AVERAGES:
            # With `where=`, the variable holds values that play no part.
            yield value if definition.operands[1] == TRUE else definition
        elif definition.reduction.name == "sum" and applies(value, "*"):
            orders = (value.operands, value.operands[::-1])
            yield from (other for weight, other in orders if _sums_to_one(model, weight))
    if isinstance(definition, Ref):
        picks = tuple(at.letter for at in definition.at if isinstance(at, Pick))
        if len(picks) == 1 and is_per_model(model, picks):
            yield model.variables[definition.variable].whole
    yield from (analog.value for analog in model.analogs if analog.of == variable.whole)


def _sums_to_one(model: Model, weight: Expr) -> bool:
    law = model.latents.get(weight.variable) if isinstance(weight, Ref) else None
    return bool(law and law.family.name == "Dirichlet")


def _candidates(model: Model, variable: Variable) -> Iterator[str]:
    """Best first: centred on it, in its place in an emergent constraint, or its namesake made of the same unknowns."""
    per_model = [x for x in model.variables.values() if is_per_model(model, x.letters) and not x.is_residual]
    centred = [x.name for x in per_model if variable.name in lineage(model, expected(x))]
    yield from sorted(centred, key=lambda name: _runs(model, name) is None)
    if data := _sole_data(model, variable.name, lambda centre: variable.name in lineage(model, centre)):
        yield data
    for found in regressions(model):
        yield from (own for own, real in (found.predictor, found.response) if real == variable.name)
    behind = model.unknowns.intersection(model.upstream([variable.name]))
    for other in per_model:
        explained_by = [name for x in model.likelihoods if x.value.variable == other.name for name in x.law.reads]
        shares_unknowns = not behind.isdisjoint(model.upstream([other.name, *explained_by]))
        if shares_unknowns and _stem(model, other) == _stem(model, variable):
            yield other.name


def _runs(model: Model, name: str) -> str | None:
    """The data whose likelihood is centred on this variable of the models."""
    return _sole_data(model, name, lambda centre: is_centred_run_by_run(model, centre, name))


def _sole_data(model: Model, name: str, is_wanted: Callable[[Expr | None], bool]) -> str | None:
    """The models' data of this variable's shape with such a location. Of several, none has the better claim."""
    shape = other_dimensions(model, model.variables[name].letters)
    alike = [
        x for x in model.likelihoods if is_per_model(model, x.letters) and other_dimensions(model, x.letters) == shape
    ]
    found = {each.value.variable for each in alike if is_wanted(location(each.law))}
    return found.pop() if len(found) == 1 else None


def _stem(model: Model, variable: Variable) -> str:
    return names.canonical(names.split(variable.name, model.indices)[0])
