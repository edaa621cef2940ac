"""A JAX function as machine code: from the cache if it is there, with nothing traced; else compiled and kept."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import importlib.metadata
import os
import pickle
import platform
import re
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax.experimental import serialize_executable

from interp import cache
from interp.infer.executable import tracing

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_TUNED = {
    # The older emitters compile in half the time.
    "xla_cpu_use_fusion_emitters": False,
    # Sums along short axes take twice as long in YNNPACK as in XLA's own loops.
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
    "xla_cpu_parallel_codegen_split_count": min(_CORES, 32),
}
"""For JAX 0.10, the last for Python 3.11. An option that a later release had dropped would be an error."""


def compiler_options(optimise: bool) -> dict[str, Any]:
    """Compiling is most of a fit. Higher levels than 1 gain nothing here, and 0 suits code that runs only briefly."""
    options: dict[str, Any] = {"xla_backend_optimization_level": int(optimise)}
    return options | (_TUNED if jax.__version_info__ < (0, 11) else {})


class Compilation:
    """`function` for arguments of the shapes of these. It compiles in the background, so several compile at once.

    `identity` names the function, and must say all that it reads besides its arguments and interp's source.
    """

    results: Any
    """The shapes and types of what it returns."""
    _loaded: Callable | None

    def __init__(self, function: Callable, identity: tuple, arguments: tuple, optimise: bool = True) -> None:
        self._function, self._options = function, compiler_options(optimise)
        with jax.enable_x64(True):
            device = jax.device_put(np.zeros(())).device
            self._key = cache.key_of(identity, _signature(arguments), self._options, _SOFTWARE, _settings(device))
            self.results, self._loaded = _load(self._key, device) or (None, None)
            if not self._loaded:
                self._compile(arguments)

    def __call__(self, *arguments: Any) -> Any:
        with jax.enable_x64(True):
            if loaded := self._loaded:
                # XLA finds out only now whether it can link the code.
                with contextlib.suppress(jax.errors.JaxRuntimeError):
                    return jax.block_until_ready(loaded(*arguments))
                self._compile(arguments)
            return self._compiled.result()(*arguments)

    def _compile(self, arguments: tuple) -> None:
        # A new name keeps JAX's own cache from answering, if the host program uses it: its code cannot be saved again.
        function: Any = functools.partial(self._function)
        function.__name__ = f"interp_{uuid.uuid4().hex}"
        with tracing():
            lowered = jax.jit(function).lower(*arguments)
        self.results = jax.tree.map(lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype), lowered.out_info)
        compiler = ThreadPoolExecutor(1)
        self._compiled = compiler.submit(lambda: _store(self._key, self.results, lowered.compile(self._options)))
        compiler.shutdown(wait=False)
        self._loaded = None


def _store(key: str, results: Any, code: jax.stages.Compiled) -> jax.stages.Compiled:
    # Not every backend can serialise, and JAX does not say what it raises then.
    with contextlib.suppress(Exception):
        cache.write(key, pickle.dumps((results, serialize_executable.serialize(code))))
    return code


def _load(key: str, device: Any) -> tuple[Any, jax.stages.Compiled] | None:
    if not (content := cache.read(key)):
        return None
    if b"lapack_" in content:
        # JAX links LAPACK when it first lowers a call to it. Code that is loaded before then would crash.
        jax.jit(jax.lax.linalg.cholesky).lower(np.eye(1))
    try:
        results, (code, takes, gives) = pickle.loads(content)
        return results, serialize_executable.deserialize_and_load(code, takes, gives, device.client, [device])
    except Exception:
        return None


def _signature(arguments: tuple) -> tuple:
    leaves, structure = jax.tree.flatten(arguments)
    return str(structure), [(x.shape, str(x.dtype), x.weak_type) for x in map(jax.typeof, leaves)]


def _settings(device: Any) -> tuple:
    """What the host program and the machine decide. XLA divides the work by the number of cores that it may use."""
    flags = sorted(item for item in os.environ.items() if item[0] in ("XLA_FLAGS", "LIBTPU_INIT_ARGS", "NPROC"))
    backend = device.platform, device.client.platform_version, device.device_kind, device.id
    return sorted(jax.config.values.items()), flags, _CORES, backend, _PROCESSOR


def _processor() -> list[str]:
    """The nodes of a cluster share a home folder, but not always an instruction set."""
    try:
        first = Path("/proc/cpuinfo").read_text(errors="replace").partition("\n\n")[0]
    except OSError:
        first = ""
    described = re.findall(r"^(?:model name|flags|Features|CPU implementer|CPU part)\s*:.*", first, re.MULTILINE)
    return [platform.machine(), *(described or [platform.node()])]


def _software() -> list[str]:
    package = Path(__file__).parents[1]
    files = sorted(path for folder in ("compile", "infer", "model") for path in (package / folder).rglob("*.py"))
    source = hashlib.sha256(b"\0".join(path.read_bytes() for path in files)).hexdigest()
    libraries = jax.__version__, jax.lib.__version__, np.__version__, importlib.metadata.version("numpyro")
    return [source, *libraries]


# Read on import: after an upgrade in mid-session, the files are no longer the code that runs.
_SOFTWARE, _PROCESSOR = _software(), _processor()
