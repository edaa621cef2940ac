"""What the report of a verification, of a calibration, or of a fit in every cell, says."""

from __future__ import annotations

import json
from pathlib import PurePath
from typing import Any

from markupsafe import Markup

from interp.calibration.calibration import Calibration
from interp.cells.cells import Cells
from interp.render.report.facts import highlighted
from interp.results.stored_spec import stored_spec
from interp.verification.verification import Verification


def contents(found: Verification | Calibration | Cells) -> dict[str, Any]:
    if isinstance(found, Verification):
        attrs, table, account = found.cases.attrs, found.table(), found.account | {"notes": found.remarks}
        specs = list(json.loads(attrs["specs"]).values())
    elif isinstance(found, Calibration):
        attrs, table, account = found.simulations.attrs, found.table(), found.account | {"notes": found.remarks}
        specs = [attrs]
    else:
        attrs, table, account, specs = dict(found.attrs), found.overview(), found.account, [found.attrs]
    files = (file for spec in specs for file in stored_spec(spec).with_includes())
    texts = dict.fromkeys(("Set in addition" if x.is_setting else PurePath(x.name).name, x.text) for x in files)
    provenance = {
        "data": [f"{x['source']} (SHA-256 {x['sha256']})" for x in json.loads(attrs["data_sources"])],
        "options": [", ".join(f"{name} {x}" for name, x in json.loads(attrs["options"]).items() if x or x == 0)],
        "software": [", ".join(map(" ".join, json.loads(attrs["library_versions"]).items()))],
    }
    return {
        "title": table.title or "A fit in every cell",
        "doubtful": not found.ok,
        "warnings": found.warnings,
        "table": Markup(table.to_html()),
        "account": account,
        "listings": [(name, highlighted(text)) for name, text in texts],
        "provenance": provenance,
    }
