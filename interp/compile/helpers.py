"""The source of the functions in `runtime/`, for a generated program to carry."""

import ast
import functools
import re
from pathlib import Path

from interp.compile.python_code import names_in, parsed

_RUNTIME = Path(__file__).parent / "runtime"
ON_DATA = ("arrays", "along", "iteration")
"""The modules that also run with NumPy in the place of `jnp`."""
_IMPORTS = (
    ("Callable", "from collections.abc import Callable"),
    ("Any", "from typing import Any"),
    ("", ""),
    ("jax", "import jax"),
    ("jnp", "import jax.numpy as jnp"),
    ("np", "import numpy as np"),
    ("numpyro", "import numpyro"),
    ("dist", "import numpyro.distributions as dist"),
    ("Array", "from jax import Array"),
    ("split_gelman_rubin", "from numpyro.diagnostics import effective_sample_size, split_gelman_rubin"),
    ("NUTS", "from numpyro.infer import MCMC, NUTS, init_to_median"),
    ("Predictive", "from numpyro.infer import Predictive"),
)


@functools.cache
def definitions(*modules: str) -> dict[str, str]:
    """The source of each top-level function and class, by name."""
    found = {}
    for module in modules or (*ON_DATA, "matrices", "distributions", "scalars", "sampling"):
        text = (_RUNTIME / f"{module}.py").read_text(encoding="utf-8")
        for node in parsed(text).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                found[node.name] = "\n".join(text.split("\n")[node.lineno - 1 : node.end_lineno])
    return found


def reserved_names() -> set[str]:
    return {*definitions(), *(word for _, line in _IMPORTS for word in re.findall(r"\w+", line.split("import")[-1]))}


def helpers_for(code: str) -> list[str]:
    """The definitions that this code needs, directly or not."""
    needed, waiting = set[str](), [code]
    while waiting:
        new = (names_in(waiting.pop()) & definitions().keys()) - needed
        needed |= new
        waiting += (definitions()[name] for name in new)
    return [source for name, source in definitions().items() if name in needed]


def imports_for(code: str) -> str:
    names = names_in(code)
    return "\n".join(line for name, line in _IMPORTS if not name or name in names).strip()
