"""Evaluates what the data alone decide, by running the generator's own code on NumPy."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from types import CodeType
from typing import Any

import numpy as np

from interp.compile.alignment import Axes
from interp.compile.emit import Emitter
from interp.compile.generate import definition
from interp.compile.helpers import ON_DATA, definitions
from interp.data.bound import Bound
from interp.errors import Span, fault
from interp.model.expressions import FALSE, Density, Expr
from interp.model.model import Model


class Known:
    """The values of data and of definitions on data. An unknown stands as 1, or as NaN where it is absent.

    `ready` holds values that have been computed and checked before.
    """

    def __init__(self, model: Model, bound: Bound, ready: Mapping[str, np.ndarray] = {}) -> None:
        self.model, self.bound = model, bound
        self._code = _code_of(model)
        self._emitter, self.absence = self._code.emitter, self._code.emitter.absence
        self.namespace = dict(_jax_namespace() if self._code.needs_jax else _numpy_namespace())
        self.namespace |= {self._emitter.identifier(name): x for name, x in ready.items() if name in model.variables}
        self._done = set(ready)

    def of(self, model: Model) -> Known:
        """The same data under a model that differs only in its unknowns and evidence."""
        if model is self.model:
            return self
        shared = self._done - self.model.unknowns - model.unknowns
        other = Known(model, self.bound, {name: self[name] for name in self.model.variables if name in shared})
        list(other.compute(model.variables))
        return other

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
        return np.asarray(self._run(("array", expr, axes), lambda: self._emitter.array(expr, axes), expr.span), float)

    def mask(self, condition: Expr, axes: Axes) -> np.ndarray:
        found = condition != FALSE and self._run(
            (condition, axes), lambda: self._emitter.condition(condition, axes), condition.span
        )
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
                self._run(name, lambda: "\n".join(definition(self._emitter, variable)), variable.span, "exec")
            except ArithmeticError as error:
                word, fix = (
                    ("estimate", " or bounds, and centre any predictor such as the year")
                    if variable.estimated_with
                    else ("solve", "")
                )
                raise fault(f"`{word}` does not converge: {error}", variable.span, f"try another start{fix}") from None

    def _run(self, key: Hashable, source: Callable[[], str], place: Span | None, mode: str = "eval") -> Any:
        code, layouts = self._code.compiled(key, source, mode)
        for identifier in layouts:
            if identifier not in self.namespace:
                self.namespace[identifier] = self._emitter.layouts[identifier].value(self.bound)
        # NaNs are looked for afterwards, where they can be traced to a line of the spec.
        with np.errstate(all="ignore"), self._precision():
            try:
                return eval(code, self.namespace)
            except ValueError as error:
                # NumPyro checks the parameters of a `pdf`.
                if "distribution got invalid" not in str(error):
                    raise
                message = "the data put a parameter of a `pdf` outside its range"
                raise fault(message, place, "drop those labels with `keep`") from None

    def _precision(self) -> contextlib.AbstractContextManager:
        return self.namespace["jax"].enable_x64(True) if self._code.needs_jax else contextlib.nullcontext()


class _Code:
    """One model's code, compiled once for all the data sets that it meets."""

    def __init__(self, model: Model) -> None:
        self.emitter = Emitter(model)
        self.needs_jax = any(isinstance(part, Density) for node in model.nodes for part in node.parts())
        self._one_at_a_time = threading.Lock()
        self._compiled: dict[Hashable, tuple[CodeType, list[str]]] = {}

    def compiled(self, key: Hashable, source: Callable[[], str], mode: str) -> tuple[CodeType, list[str]]:
        """With the layouts that it reads."""
        if not (found := self._compiled.get(key)):
            with self._one_at_a_time:
                text = source()
            layouts = [identifier for identifier in list(self.emitter.layouts) if identifier in text]
            found = self._compiled[key] = compile(text, "<generated by interp>", mode), layouts
        return found


_code_of = functools.lru_cache(maxsize=1024)(_Code)


@functools.cache
def _numpy_namespace() -> dict[str, Any]:
    """JAX would compile each operation for its one use, and take a second to import."""
    namespace: dict[str, Any] = {"jnp": np, "np": np}
    exec("\n".join(["from __future__ import annotations", *definitions(*ON_DATA).values()]), namespace)
    return namespace


def _jax_namespace() -> dict[str, Any]:
    """Only densities need JAX, and they accept NumPy's arrays."""
    from interp.compile.runtime import scalars

    return vars(scalars) | _numpy_namespace()
