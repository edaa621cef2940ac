"""Evaluates what the data alone decide, by running the generator's own code on NumPy."""

from __future__ import annotations

import contextlib
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from interp.compile.emit import Axes, Emitter
from interp.compile.generate import definition
from interp.compile.helpers import definitions
from interp.data.bound import Bound
from interp.errors import fault
from interp.model.expressions import FALSE, Density, Expr
from interp.model.model import Model


class Known:
    """The values of data and of definitions on data. An unknown stands as 1, or as NaN where it is absent."""

    def __init__(self, model: Model, bound: Bound) -> None:
        self.model, self.bound = model, bound
        self._emitter = Emitter(model)
        self.absence = self._emitter.absence
        parts = (part for node in model.nodes for part in node.parts())
        self._needs_jax = any(isinstance(part, Density) for part in parts)
        self.namespace = _jax_namespace() if self._needs_jax else _numpy_namespace()
        self._done: set[str] = set()

    def compute(self, names: Iterable[str]) -> Iterator[str]:
        """Evaluate these variables and all that they need, yielding each that is new."""
        for name in self.model.upstream(names):
            if name not in self._done:
                self._compute(name)
                self._done.add(name)
                yield name

    def __getitem__(self, name: str) -> np.ndarray:
        return np.asarray(self.namespace[self._emitter.identifier(name)], float)

    def axes_of(self, *expressions: Expr) -> Axes:
        indices = self.model.indices
        return indices.axes(indices.ordered(letter for expr in expressions for letter in expr.free))

    def array(self, expr: Expr, axes: Axes) -> np.ndarray:
        return np.asarray(self._run(self._emitter.array(expr, axes), eval), float)

    def mask(self, condition: Expr, axes: Axes) -> np.ndarray:
        found = False if condition == FALSE else self._run(self._emitter.condition(condition, axes), eval)
        return np.broadcast_to(np.asarray(found, bool), self.bound.shape(axes))

    def _compute(self, name: str) -> None:
        variable, identifier = self.model.variables[name], self._emitter.identifier(name)
        if name in self.bound.arrays:
            self.namespace[identifier] = self.bound.arrays[name]
        elif name in self.model.unknowns:
            stated = variable.law or variable.definition
            assert stated
            absent = self.mask(self.absence.absent(stated), self.model.axes(variable))
            self.namespace[identifier] = np.where(absent, np.nan, 1.0)
        else:
            try:
                self._run("\n".join(definition(self._emitter, variable)), exec)
            except ArithmeticError as error:
                raise fault(f"`solve` does not converge: {error}", variable.span, "try another start") from None

    def _run(self, code: str, runner: Any) -> Any:
        for identifier, layout in self._emitter.layouts.items():
            if identifier not in self.namespace and identifier in code:
                self.namespace[identifier] = layout.value(self.bound)
        # NaNs are looked for afterwards, where they can be traced to a line of the spec.
        with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"), self._precision():
            return runner(code, self.namespace)

    def _precision(self) -> contextlib.AbstractContextManager:
        return self.namespace["jax"].enable_x64(True) if self._needs_jax else contextlib.nullcontext()


def _numpy_namespace() -> dict[str, Any]:
    """JAX would compile each operation for its one use, and take a second to import."""
    namespace: dict[str, Any] = {"jnp": np}
    exec("\n".join(["from __future__ import annotations", *definitions("arrays").values()]), namespace)
    return namespace


def _jax_namespace() -> dict[str, Any]:
    from interp.compile.runtime import arrays, distributions

    return vars(arrays) | vars(distributions)
