"""A function of one point, compiled once and applied to any number of them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import jax
import numpy as np

from interp.infer.compilation import Compilation

LARGEST_BATCH = 512
NUMBERS_PER_BATCH = 2**21


class Batched:
    """`function(shared, *arguments)` over the first axis of the arguments, in batches of bounded memory.

    `identity` is as for `Compilation`. `held` is roughly how many numbers one point needs; `shared` and `examples`
    give only shapes.
    """

    def __init__(
        self, function: Callable, identity: tuple, shared: Any, examples: tuple, held: int, optimise: bool = True
    ) -> None:
        self._size = size = int(np.clip(NUMBERS_PER_BATCH // max(held, 1), 1, LARGEST_BATCH))
        shapes = jax.tree.map(lambda x: jax.ShapeDtypeStruct((size, *x.shape), x.dtype), examples)
        mapped = jax.vmap(function, in_axes=(None, *[0] * len(examples)))
        self._code = Compilation(mapped, identity, (shared, *shapes), optimise)
        self.example = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape[1:], x.dtype), self._code.results)

    def __call__(self, shared: Any, *arguments: Any) -> Any:
        return jax.tree.map(lambda *parts: np.concatenate(parts), *self.chunks(shared, *arguments))

    def chunks(self, shared: Any, *arguments: Any) -> Iterator[Any]:
        total = len(jax.tree.leaves(arguments)[0])
        for start in range(0, total, self._size):
            end, used = start + self._size, min(self._size, total - start)
            chosen = slice(start, end) if used == self._size else np.arange(start, end).clip(max=total - 1)
            result = self._code(shared, *jax.tree.map(lambda x, chosen=chosen: x[chosen], arguments))
            yield jax.tree.map(lambda x, used=used: np.asarray(x)[:used], result)
