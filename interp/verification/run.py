"""Runs every part of a request, here or on a cluster, and makes the Verification."""

from __future__ import annotations

import dataclasses
import functools
import json
import math
import threading
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import xarray as xr

from interp.data.by import selections_by
from interp.data.selection import with_selection
from interp.errors import InterpError, NoValues
from interp.options import EQUAL_WEIGHTS, OWN_PRIOR
from interp.progress import Progress
from interp.results.provenance import library_versions, source_records
from interp.results.stored_spec import spec_attributes
from interp.verification.bindings import Bindings
from interp.verification.cases import Part, raise_if_hopeless, run_cases
from interp.verification.design import design_of
from interp.verification.request import Request, sources_of
from interp.verification.verification import Verification
from interp.workers import each_done

_ONE_AT_A_TIME = threading.Lock()
"""A worker's threads would share the open files."""


def run(request: Request, notes: list[str], client: Any, show: Progress) -> Verification:
    design, (sources, pseudo) = design_of(request), sources_of(request)
    roles = next(iter(design.methods.values())).roles
    every, unshared = selections_by(roles.readable, sources, request.by)
    cases, labels, lines = [], [], dict[str, list[str]]()
    for own, parts in zip(every, _parts(request, every, client, show), strict=True):
        for line in parts[0].account:
            lines.setdefault(line, []).append(", ".join(map(str, own.values())))
        errors: dict[str, InterpError] = {name: x for part in reversed(parts) for name, x in part.errors.items()}
        if found := [part.cases for part in parts if part.cases]:
            cases.append(_in_order(found))
            labels.append(own)
            raise_if_hopeless(design, cases[-1], errors)
    if not cases:
        raise errors[""]
    used = [line if len(at) == len(every) else f"{line} [{' | '.join(at)}]" for line, at in lines.items()]
    about = {
        "target": roles.target.name,
        "description": roles.target.description or roles.written.variables[roles.target.value.variable].description,
        "by": labels,
        "references": design.references,
        "swept": request.swept,
        "families": request.families,
        "account": {"data": [*used, *unshared], "method": [*_method_lines(request), *notes]},
        "sampled": [name for name, method in design.methods.items() if method.model.evidence],
        "seed": request.options.seed,
    }
    provenance = {
        "specs": {name: spec_attributes(file) for name, file in request.specs.items()},
        "data_sources": source_records([*sources, *pseudo]),
        "options": dataclasses.asdict(request.options),
        "library_versions": library_versions(),
    }
    return Verification.of(cases, about, {key: json.dumps(value, default=str) for key, value in provenance.items()})


def run_part(request: Request, labels: dict, share: slice, progress: Callable[[float], None] = lambda _: None) -> Part:
    """The task that a worker runs: a share of the truths, at these labels of `--by`."""
    with _ONE_AT_A_TIME:
        design, (sources, pseudo) = design_of(request), sources_of(request)
        data = Bindings(with_selection(sources, labels), with_selection(pseudo, labels))
        try:
            return run_cases(design, data, share, progress)
        except InterpError as error:
            if labels and isinstance(error.problems[0], NoValues):
                return Part(None, [f"not scored, since {error.problems[0].message}"], {"": error})
            where = f"for {', '.join(map(str, labels.values()))}: " * bool(labels)
            raise InterpError(*(dataclasses.replace(x, message=where + x.message) for x in error.problems)) from None


def _parts(request: Request, labels: list[dict], client: Any, show: Progress) -> Iterator[list[Part]]:
    """Those of each label of `--by`. A cluster's workers share out a label's truths if there are few labels."""

    def advance(place: int, share: float) -> None:
        show("forecasting", (place + share) / len(labels))

    if client is None:
        yield from ([run_part(request, x, slice(None), functools.partial(advance, at))] for at, x in enumerate(labels))
        return
    shares, done = math.ceil(max(len(client.nthreads()), 1) / len(labels)), {}
    tasks = (((at, k), (request, x, slice(k, None, shares))) for at, x in enumerate(labels) for k in range(shares))
    for key, part in each_done(run_part, tasks, client):
        done[key] = part
        advance(0, len(done) / shares)
    yield from ([done[at, k] for k in range(shares)] for at in range(len(labels)))


def _in_order(shares: list[xr.Dataset]) -> xr.Dataset:
    """The truths were dealt to the workers in turn."""
    turns = np.concatenate([np.arange(each.sizes["truth"]) for each in shares])
    return xr.concat(shares, "truth", data_vars="minimal").isel(truth=np.argsort(turns, kind="stable"))


def _method_lines(request: Request) -> Iterator[str]:
    design, baseline = design_of(request), request.baseline
    truths = (
        "each model is the truth, and leaves the ensemble" if request.pseudo is None else "each pseudo run is a truth"
    )
    yield truths + (f"; its relatives leave, by {design.relatives.name}" if design.relatives else "")
    analogs = (analog for each in design.methods.values() for analog in each.roles.observed)
    supplied = dict.fromkeys(f"{each.name} = {each.value.span.text}" for each in analogs if each.value.span)
    yield f"a truth supplies {'; '.join(supplied) or 'nothing: no data have an analog'}"
    words = {EQUAL_WEIGHTS: "equal weights", OWN_PRIOR: "each spec without the observations"}
    yield f"skill is against {words[baseline] if isinstance(baseline, str) else spec_attributes(baseline)['spec_name']}"
