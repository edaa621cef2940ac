"""The labels and attributes of the result: what it holds, how it was made, and whom to credit."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np
import xarray as xr

from interp.data.labels import join
from interp.gathering.files.agreement import Quantity
from interp.gathering.files.header import Header
from interp.gathering.findings import Findings
from interp.gathering.request import Request, span
from interp.gathering.runs.experiments import ancestors
from interp.gathering.runs.runs import Key, Runs
from interp.gathering.space.weights import CommonGrid
from interp.gathering.store import MARK, Skeleton
from interp.gathering.time.seasons import YEAR
from interp.text import printable
from interp.version import __version__
from interp.wording import count, listing


def make_skeleton(runs: Runs, years: np.ndarray, quantities: dict[str, Quantity], request: Request) -> Skeleton:
    coords: dict[str, Any] = {dim: _in_order(getattr(key, dim) for key in runs) for dim in ("model", "member")}
    experiments = _in_order(key.experiment or "unknown" for key in runs)
    if len(experiments) > 1:
        coords["scenario" if all(map(ancestors, experiments)) else "experiment"] = experiments
    run_dims = len(coords)
    if len(request.seasons) > 1:
        coords["season"] = [season.name for season in request.seasons]
    if not request.average:
        coords["year"] = years
    if request.grid:
        grid = CommonGrid.over(request.regions[0], request.grid)
        coords["lat"] = ("lat", grid.lat, {"standard_name": "latitude", "units": "degrees_north"})
        coords["lon"] = ("lon", grid.lon, {"standard_name": "longitude", "units": "degrees_east"})
    elif len(request.regions) > 1:
        coords["region"] = [region.name for region in request.regions]
    names = sorted({key.variable for key in runs})
    variables = {name: _attributes(quantities[name], experiments, request) for name in names}
    return Skeleton(xr.Dataset(coords=coords), tuple(coords), run_dims, variables, "f4" if request.grid else "f8")


def place_of(key: Key, skeleton: Skeleton) -> tuple[int, ...]:
    labels = (key.model, key.member, key.experiment or "unknown")
    return tuple(
        skeleton.coords.indexes[dim].get_loc(x)
        for dim, x in zip(skeleton.dims[: skeleton.run_dims], labels, strict=False)
    )


def _in_order(labels: Iterable[str]) -> list[str]:
    return [str(label) for label in join("run", {"the archive": list(dict.fromkeys(labels))})[0].values]


def _attributes(quantity: Quantity, experiments: list[str], request: Request) -> dict[str, str]:
    attributes = {
        "units": quantity.units,
        "long_name": quantity.attributes["long_name"],
        "standard_name": quantity.attributes["standard_name"],
        "units_metadata": quantity.attributes["units_metadata"],
        "experiment": ", ".join(experiments),
        "level": str(quantity.level or ""),
        "season": ", ".join(season.name for season in request.seasons),
        "region": "; ".join(region.description for region in request.regions),
        "surface": request.surface or "",
        "period": span(request.years) if request.average and request.years else "",
    }
    if request.baseline:
        attributes["long_name"] = f"{attributes['long_name'] or quantity.name}, change from {span(request.baseline)}"
        attributes |= {"standard_name": "", "baseline": span(request.baseline)}
        attributes["units_metadata"] = "temperature: difference" * (quantity.units in ("K", "degC"))
    return {key: text for key, text in attributes.items() if text}


def provenance(runs: Runs, areas: Iterable[str], request: Request, findings: Findings) -> dict[str, str]:
    used: dict[Header, Key] = {piece.header: key for key, pieces in runs.items() for piece in pieces}
    members = {(key.model, key.member) for key in runs}
    sizes = count(len(used), "file"), count(len(members), "run"), count(len({x for x, _ in members}), "model")
    credit = sorted(
        {f"{key.model}: {x.attributes['institution']}" for x, key in used.items() if x.attributes["institution"]}
    )
    attributes = {
        MARK: f"interp {__version__}",
        "history": f"interp gather: {', '.join(sizes)}",
        "method": "\n".join(_method(areas, request)),
        "notes": "\n".join(findings.notes),
        "warnings": "\n".join([*findings.skipped(), *findings.warnings]),
        "left_out": "\n".join(dict.fromkeys(f"{x.subject}: {x.reason}" for x in findings.refusals)),
        "credit": "\n".join(credit) or "The files name no institution. Credit those who made them.",
        "license": "\n".join(sorted({header.attributes["license"] for header in used} - {""})),
        "input_files": "\n".join(
            sorted(
                " ".join(filter(None, [x.file.path.name, x.file.version, x.attributes["tracking_id"]])) for x in used
            )
        ),
    }
    return {key: printable(text) for key, text in attributes.items() if text}


def _method(areas: Iterable[str], request: Request) -> Iterable[str]:
    seasons = "annual" if request.seasons == (YEAR,) else listing((x.name for x in request.seasons), most=13)
    yield f"{seasons} means, weighted by the days in each step"
    if crossing := [season.name for season in request.seasons if season.starts_the_year_before]:
        yield f"{listing(crossing)}: dated by the last month"
    where = listing(region.description for region in request.regions)
    if request.grid:
        yield f"averaged onto a {request.grid:g}° grid over {where}, by the area that cells share"
    else:
        yield f"means over {where}, weighted by area"
    yield listing(dict.fromkeys(areas))
    if request.average and request.years:
        yield f"averaged over {span(request.years)}"
    if request.baseline:
        yield f"less each run's own mean for {span(request.baseline)}"
