"""What a result file says of the data and the software behind it."""

import importlib.metadata
import platform
from collections.abc import Iterable

from interp.data.sources import Source
from interp.version import __version__

_LIBRARIES = ("jax", "jaxlib", "numpyro", "numpy", "scipy", "xarray", "pandas", "lark", "networkx")


def library_versions() -> dict[str, str]:
    versions = {"interp": __version__, "python": platform.python_version()}
    return versions | {name: importlib.metadata.version(name) for name in _LIBRARIES}


def source_records(sources: Iterable[Source]) -> list[dict]:
    return [{"name": x.name, "source": x.title, "sha256": x.checksum, "synthetic": x.is_synthetic} for x in sources]
