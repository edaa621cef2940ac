"""A function of one point, compiled once and applied to any number of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import numpy as np

LARGEST_BATCH = 512
NUMBERS_PER_BATCH = 2**21


def compiler_options(optimise: bool) -> dict[str, Any]:
    """Compiling is most of a fit. Higher levels than 1 gain nothing here, and 0 suits code that runs only briefly."""
    options: dict[str, Any] = {"xla_backend_optimization_level": int(optimise)}
    # These emitters compile in half the time, but JAX 0.10 (the last for Python 3.11) is the last to have them.
    return options | ({"xla_cpu_use_fusion_emitters": False} if jax.__version_info__ < (0, 11) else {})


class Batched:
    """`function(shared, *arguments)` over the first axis of the arguments, in batches of bounded memory.

    It compiles in the background, so that several functions compile at once. `held` is roughly how many numbers one
    point needs; `shared` and `examples` give only shapes.
    """

    def __init__(self, function: Callable, shared: Any, examples: tuple, held: int, optimise: bool = True) -> None:
        self._size = size = int(np.clip(NUMBERS_PER_BATCH // max(held, 1), 1, LARGEST_BATCH))
        shapes = jax.tree.map(lambda x: jax.ShapeDtypeStruct((size, *x.shape), x.dtype), examples)
        with jax.enable_x64(True):
            lowered = jax.jit(jax.vmap(function, in_axes=(None, *[0] * len(examples)))).lower(shared, *shapes)
        self.example = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape[1:], x.dtype), lowered.out_info)
        compiler = ThreadPoolExecutor(1)
        self._compiled = compiler.submit(lowered.compile, compiler_options(optimise))
        compiler.shutdown(wait=False)

    def __call__(self, shared: Any, *arguments: Any) -> Any:
        return jax.tree.map(lambda *parts: np.concatenate(parts), *self.chunks(shared, *arguments))

    def chunks(self, shared: Any, *arguments: Any) -> Iterator[Any]:
        total, compiled = len(jax.tree.leaves(arguments)[0]), self._compiled.result()
        for start in range(0, total, self._size):
            chosen, used = np.arange(start, start + self._size).clip(max=total - 1), min(self._size, total - start)
            with jax.enable_x64(True):
                result = compiled(shared, *jax.tree.map(lambda x, chosen=chosen: x[chosen], arguments))
            yield jax.tree.map(lambda x, used=used: np.asarray(x)[:used], result)
