"""One spec's forecast for one truth. It is handed the truth's observations and nothing else of it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Collection
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import compute_checked, validate_values
from interp.data.bound import Bound
from interp.errors import InterpError
from interp.model.model import Model
from interp.results.exact import exact_marginal
from interp.results.marginal import Marginal
from interp.verification.method import Method
from interp.verification.truths import codes_dropped

if TYPE_CHECKING:
    from interp.infer.refit import Start

Values = dict[str, np.ndarray]


class Forecaster:
    """`whole` is the ensemble before any `keep`, and `ensemble` lacks the labels dropped from its other dimensions."""

    def __init__(self, method: Method, whole: Bound, ensemble: Bound) -> None:
        self._method, self._whole, self._given = method, _only(whole, method.judge), ensemble
        self._is_whole = whole is ensemble
        self._start: Start | None = None
        self.has_begun = False
        self._last: tuple[object, Bound, dict[str, np.ndarray]] = None, ensemble, {}
        """The models last left out, the ensemble without them, and what has been computed of it."""

    def evaluated(self, observed: Values, unkept: Values, gone: Collection[int]) -> Known:
        """`unkept` is `observed` on the labels of `whole`, and `gone` holds the codes of the models to leave out."""
        method, model = self._method, self._method.model
        dropped = {method.roles.dimension: np.array(sorted(gone))}
        if method.judge.keeps or self._whole.memberships:
            whole = self._ensemble if self._is_whole else self._whole
            left = _only(whole, method.judge, unkept).without(method.judge, dropped)
            dropped = codes_dropped(self._whole, apply_keeps(method.judge, left))
        if (key := [(x, y.tolist()) for x, y in dropped.items()]) != self._last[0]:
            bound = self._without(dropped, gone)
            self._last = key, bound, dict(bound.arrays)
        _, bound, ready = self._last
        known = Known(model, _only(bound, model, observed), ready)
        validate_values(known)
        ready |= {name: known[name] for name in method.uninformed - ready.keys()}
        return known

    def borrowed(self, other: Known, common: frozenset[str]) -> Known:
        """From the same case under another value of a sweep."""
        bound = dataclasses.replace(other.bound, arrays={x: y for x, y in other.bound.arrays.items() if x in common})
        validate_values(known := Known(self._method.model, bound, {name: other[name] for name in common}))
        return known

    def forecast(self, known: Known, rng: np.random.Generator) -> tuple[Marginal, str]:
        """That of the target's whole variable, and any doubt about its sampling."""
        method = self._method
        if exact := not method.model.evidence and exact_marginal(known, method.name):
            return exact, ""
        found = method.refit(known, rng, self._start)
        if not self.has_begun:
            self._start, self.has_begun = found.start, True
        return Marginal(found.values[method.name]).reweighted(found.weights), found.doubt

    @cached_property
    def _ensemble(self) -> Bound:
        """With whatever is computed model by model, which leaving models out only cuts down."""
        method = self._method
        known = Known(method.model, _only(self._given, method.model))
        ready = dict(known.bound.arrays)
        for name in () if method.can_blank else method.model_by_model:
            # A fault may lie with a model that `keep` drops. If not, it will come again.
            with contextlib.suppress(InterpError):
                if ready.keys() >= method.model.variables[name].reads - {name} or method.model.variables[name].start:
                    compute_checked(known, [name])
                    ready[name] = known[name]
        return dataclasses.replace(self._given, arrays=ready)

    def _without(self, dropped: dict, gone: Collection[int]) -> Bound:
        model, roles, bound = self._method.model, self._method.roles, self._ensemble
        if not self._method.can_blank:
            return bound.without(model, dropped)
        arrays = dict(bound.arrays)
        for name, array in bound.arrays.items():
            axes = model.axes(model.variables[name])
            for letter in model.variables[name].letters if model.variables[name].origins else ():
                if model.indices[letter].dimension == roles.dimension:
                    is_gone = np.isin(bound.axes[letter].codes, list(gone))[bound.grid(axes, letter)]
                    arrays[name] = np.where(is_gone.reshape(array.shape), np.nan, arrays[name])
        return dataclasses.replace(bound, arrays=arrays)


def _only(bound: Bound, model: Model, more: dict[str, np.ndarray] | None = None) -> Bound:
    arrays = {name: array for name, array in (bound.arrays | (more or {})).items() if name in model.variables}
    return dataclasses.replace(bound, arrays=arrays)
