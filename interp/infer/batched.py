"""A function of one point, compiled once and applied to any number of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np


class Batched:
    """Takes and gives NumPy arrays. Compiles in the background, so that several functions compile at once."""

    def __init__(self, function: Callable, examples: tuple, inputs: Any, size: int) -> None:
        self._inputs, self._size = inputs, size
        shapes = jax.tree.map(lambda x: jax.ShapeDtypeStruct((size, *x.shape), x.dtype), examples)
        lowered = jax.jit(jax.vmap(function, in_axes=(*[0] * len(examples), None))).lower(*shapes, inputs)
        compiler = ThreadPoolExecutor(1)
        self._compiled = compiler.submit(lowered.compile)
        compiler.shutdown(wait=False)

    def __call__(self, *arguments: Any) -> Any:
        return jax.tree.map(lambda *parts: np.concatenate(parts), *self.chunks(*arguments))

    def chunks(self, *arguments: Any) -> Iterator[Any]:
        total, compiled = len(jax.tree.leaves(arguments)[0]), self._compiled.result()
        for start in range(0, total, self._size):
            chosen, used = np.arange(start, start + self._size).clip(max=total - 1), min(self._size, total - start)
            with jax.enable_x64(True):
                result = compiled(*jax.tree.map(lambda x, chosen=chosen: x[chosen], arguments), self._inputs)
            yield jax.tree.map(lambda x, used=used: np.asarray(x)[:used], result)
