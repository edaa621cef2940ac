"""Before the long pass: the weights of each distinct grid are tried, so that its faults are found early."""

from __future__ import annotations

import uuid
from collections import defaultdict

from interp.data.labels import likeness
from interp.errors import InterpError
from interp.gathering.files.header import Header
from interp.gathering.findings import Findings, Refusal
from interp.gathering.request import Request
from interp.gathering.space.fixed_fields import FixedField
from interp.gathering.space.regions import DOMAIN
from interp.gathering.space.weights import GridSource, weights_of
from interp.gathering.tasks import Tasks

_SAME_AREA = 1.05


def check_grids(
    headers: list[Header], fixed: list[FixedField], request: Request, tasks: Tasks, findings: Findings
) -> dict[Header, tuple[GridSource, str]]:
    """For each file whose grid will serve: where its weights come from, and that in words."""
    sharing, call = defaultdict(list), uuid.uuid4().hex
    for header in headers:
        sharing[likeness(header.identity.model), header.layout.name, header.layout.space, header.grid].append(header)
    sources = []
    for (model, name, _, grid), (first, *_) in sharing.items():
        own = tuple(field for field in fixed if not field.model or likeness(field.model) == model)
        sources.append(
            GridSource(first.file.path, name, grid, own, request.regions, request.grid, request.surface, call)
        )
    usable, areas = dict[Header, tuple[GridSource, str]](), {}
    for source, own_headers, found in zip(
        sources, sharing.values(), tasks.map("weighing cells", _method, sources), strict=True
    ):
        if isinstance(found, InterpError):
            findings.refusals += [Refusal.of(header.file, found) for header in own_headers]
        else:
            usable |= dict.fromkeys(own_headers, (source, found[0]))
            areas[own_headers[0].identity.model] = found[1]
    if DOMAIN in request.regions and areas and max(areas.values()) > _SAME_AREA * min(areas.values()):
        findings.warn("the means are over different areas, and may not compare", areas)
    return usable


def _method(source: GridSource) -> tuple[str, float] | InterpError:
    try:
        weights = weights_of(source)
    except InterpError as error:
        return error
    return weights.method, weights.area
