"""What a result file says of the data and the software behind it."""

import importlib.metadata
import json
import platform
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Any

from interp.compile.known import Known
from interp.data.sources import Source
from interp.results import account
from interp.results.files import FORMAT_VERSION
from interp.results.stored_spec import spec_attributes
from interp.results.units import data_units
from interp.syntax.files import SpecFile
from interp.version import __version__

_LIBRARIES = ("jax", "jaxlib", "numpyro", "numpy", "scipy", "xarray", "pandas", "lark", "networkx")


def provenance(file: SpecFile, known: Known, call: Mapping[str, Any]) -> dict[str, Any]:
    """As attributes of the file. `call` holds the options of the fit."""
    return {
        "interp_format_version": FORMAT_VERSION,
        "created_at": datetime.now(UTC).isoformat(timespec="seconds"),
        **spec_attributes(file),
        "data_sources": json.dumps(source_records(known.bound.sources)),
        "data_references": json.dumps(
            {x.title: str(x.dataset.attrs.get("references", "")) for x in known.bound.sources}
        ),
        "data_units": json.dumps(data_units(known)),
        "index_sizes": json.dumps(account.counts(known)),
        "dropped": json.dumps(known.bound.dropped),
        "seed": call["seed"],
        "options": json.dumps(dict(call), default=str),
        "library_versions": json.dumps(library_versions()),
    }


def library_versions() -> dict[str, str]:
    versions = {"interp": __version__, "python": platform.python_version()}
    return versions | {name: importlib.metadata.version(name) for name in _LIBRARIES}


def source_records(sources: Iterable[Source]) -> list[dict]:
    return [{"name": x.name, "source": x.title, "sha256": x.checksum, "synthetic": x.is_synthetic} for x in sources]
