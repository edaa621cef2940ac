"""Distances between models: the matrix, its counterpart for the observations, and the radius that scales it."""

from __future__ import annotations

import contextlib
from collections.abc import Hashable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from interp.model.expressions import Apply, Constant, Expr, Reduce, Ref, applies, is_condition
from interp.model.model import Model
from interp.render.figures.chart import MOST_PANELS, MOST_ROWS, NotApplicable
from interp.render.figures.fits.quantity import DRAW, Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.structure.centres import is_per_model
from interp.wording import quoted


@dataclass(frozen=True)
class Matrix:
    quantity: Quantity
    table: pd.DataFrame
    """Its posterior mean, if it is not known."""

    @property
    def is_distance(self) -> bool:
        values = self.table.to_numpy()
        is_symmetric = np.allclose(values, values.T, equal_nan=True) and not (values < 0).any()
        return bool(
            is_symmetric and (np.nan_to_num(values.diagonal()) <= 1e-6 * values.max(initial=0, where=values > 0)).all()
        )

    def tree(self) -> np.ndarray | None:
        """SciPy's linkage by average distance. None unless every pair has a distance."""
        from scipy.cluster import hierarchy

        pairs = self.table.to_numpy()[np.triu_indices(len(self.table), 1)]
        if not (self.is_distance and len(pairs) and np.isfinite(pairs).all()):
            return None
        return hierarchy.linkage(pairs, "average", optimal_ordering=True)


def matrices(subject: Subject) -> list[Matrix]:
    """Those that were asked for, else the first target if it is one, else the distances that the spec computes last."""
    record, shown = subject.record, subject.shown
    if subject.asked or is_matrix(record.model, shown[0].variable):
        return [matrix for each in shown for matrix in _entries(each)]
    model = record.model
    known = [name for name in model.variables if is_matrix(model, name) and name not in model.unknowns]
    used = model.upstream(target.value.variable for target in model.targets)
    found = dict[str, list[Matrix]]()
    for name in reversed([name for name in known if name in used] or known):
        if name not in model.upstream(found) and (quantity := record.quantity(name)):
            with contextlib.suppress(NotApplicable):
                entries = _entries(subject.selected(quantity))
                found |= {name: entries} if all(each.is_distance for each in entries) else {}
    if found:
        return [matrix for entries in reversed(found.values()) for matrix in entries]
    raise NotApplicable("the spec has no distances between its models; name a matrix over them with --var")


def is_matrix(model: Model, name: str) -> bool:
    return sum(is_per_model(model, (letter,)) for letter in model.variables[name].letters) == 2


def to_observations(record: Record, matrix: Matrix) -> pd.Series | None:
    """Each model's distance by the same formula, with something that is no model in place of the second."""
    model, whole = record.model, record.model.variables[matrix.quantity.variable].whole
    for name, variable in model.variables.items():
        is_over_models = is_per_model(model, variable.letters) and not is_matrix(model, name)
        if is_over_models and name not in model.unknowns and _are_twins(model, variable.whole, whole):
            values = record.values(name)
            if values is not None and (values := matrix.quantity.cut(values)).ndim == 1:
                return values.to_series().rename(name)
    return None


def radius(record: Record, matrix: Matrix) -> float | None:
    """The `r` of `exp(-(S/r)^2)` or `exp(-S^2/r^2)`."""
    parts = (part for variable in record.model.variables.values() for part in variable.parts())
    ratios = (x.operands for part in parts if applies(part, "exp") for x in part.walk() if applies(x, "/"))
    found = set()
    for above, below in ratios:
        above = above.operands[0] if applies(above, "negate") else above
        if applies(above, "^") and applies(below, "^") and above.operands[1] == below.operands[1]:
            above, below = above.operands[0], below.operands[0]
        if isinstance(above, Ref) and above.variable == matrix.quantity.variable:
            value = record.evaluate(below)
            found.add(None if value is None or (value := matrix.quantity.cut(value)).ndim else float(value))
    return found.pop() if len(found) == 1 else None


def _entries(quantity: Quantity) -> list[Matrix]:
    pair: list[Hashable] = [x for dim in quantity.dims if f"{dim}′" in quantity.dims for x in (dim, f"{dim}′")]
    if len(pair) != 2:
        raise NotApplicable(f"`{quantity.key}` does not run twice over one dimension, as `S_mn` does")
    if (size := max(quantity.values.sizes[dim] for dim in pair)) > MOST_ROWS:
        raise NotApplicable(f"it would have {size:,} rows, and can have {MOST_ROWS}")
    if (panels := quantity.size // quantity.values.sizes[pair[0]] // quantity.values.sizes[pair[1]]) > MOST_PANELS:
        others = quoted(dim for dim in quantity.dims if dim not in pair)
        raise NotApplicable(f"`{quantity.key}` would need {panels:,} panels; --select labels of {others}")
    return list(_tables(quantity, pair))


def _tables(quantity: Quantity, pair: list[Hashable]) -> Iterator[Matrix]:
    for entry in quantity.entries(*pair):
        table = entry.values.mean(DRAW).transpose(*pair).to_pandas()
        assert isinstance(table, pd.DataFrame)
        labels = [label for label in table.index if label in table.columns]
        yield Matrix(entry, table.loc[labels, labels])


def _are_twins(model: Model, one: Expr, pair: Expr) -> bool:
    """Whether the first is the second with observations in place of a model, following definitions."""
    if applies(pair, "*") and len(kept := [each for each in pair.operands if not is_condition(each)]) == 1:
        return _are_twins(model, one, kept[0])
    own, other = (model.variables[x.variable] if isinstance(x, Ref) else None for x in (one, pair))
    is_field = other and is_per_model(model, other.letters) and not is_matrix(model, other.name)
    if own and other and (own is other or is_field):
        return own is other or not is_per_model(model, own.letters)
    if other and other.definition and not other.start:
        return _are_twins(model, one, other.definition)
    if own and own.definition and not own.start:
        return _are_twins(model, own.definition, pair)
    if own or other or _operation(one) != _operation(pair):
        return False
    # The two may differ in which cells they leave out, and in how much each counts.
    parts = [(x.operands[:1] if isinstance(x, Reduce) else x.operands) for x in (one, pair)]
    return all(_are_twins(model, *both) for both in zip(*parts, strict=True))


def _operation(expr: Expr) -> object:
    if isinstance(expr, Apply | Reduce):
        return expr.function if isinstance(expr, Apply) else expr.reduction
    return expr if isinstance(expr, Constant) else (type(expr), len(expr.operands))
