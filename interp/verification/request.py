"""A call of `verify` in a form that can be sent to a worker, and the work on one part of it."""

from __future__ import annotations

import dataclasses
import functools
import threading
from collections.abc import Callable
from dataclasses import dataclass, field

from interp.data import sources as opening
from interp.data.by import with_selection
from interp.errors import InterpError, NoValues, fault
from interp.options import OWN_PRIOR, Options
from interp.spec import Spec
from interp.syntax.files import SpecFile
from interp.verification.cases import Design, Part, run_cases
from interp.verification.entrant import Data
from interp.verification.forecaster import Method
from interp.verification.roles import Roles
from interp.verification.scores import BASELINE, POOLED
from interp.verification.sorting import Sorting
from interp.verification.soundness import check_soundness

_ONE_AT_A_TIME = threading.Lock()
"""A worker's threads would share the open files."""


@dataclass(frozen=True)
class Request:
    """Copies are equal by their `key`, so that a worker compiles once for all its parts."""

    key: str
    specs: dict[str, SpecFile] = field(compare=False)
    families: dict[str, str] = field(compare=False)
    is_swept: bool = field(compare=False)
    baseline: SpecFile | str = field(compare=False)
    relatives: str | None = field(compare=False)
    subsets: list[str] = field(compare=False)
    by: list[str] = field(compare=False)
    data: opening.Data = field(compare=False)
    pseudo: opening.Data = field(compare=False)
    options: Options = field(compare=False)


def run_part(request: Request, labels: dict, share: slice, progress: Callable[[float], None] = lambda _: None) -> Part:
    with _ONE_AT_A_TIME:
        design, (sources, pseudo) = design_of(request), sources_of(request)
        try:
            return run_cases(
                design, Data(with_selection(sources, labels), with_selection(pseudo, labels)), share, progress
            )
        except InterpError as error:
            if labels and isinstance(error.problems[0], NoValues):
                return Part(None, [f"not scored, since {error.problems[0].message}"], {"": error})
            where = f"for {', '.join(map(str, labels.values()))}: " * bool(labels)
            raise InterpError(*(dataclasses.replace(x, message=where + x.message) for x in error.problems)) from None


@functools.lru_cache(maxsize=1)
def sources_of(request: Request) -> tuple[list[opening.Source], list[opening.Source]]:
    select = request.options.select
    sources = opening.open_sources(request.data, select)
    pseudo = [] if request.pseudo is None else opening.open_sources(request.pseudo, select)
    titles = {source.title for source in sources}
    return sources, [
        dataclasses.replace(x, title=f"{x.title}, as --pseudo") if x.title in titles else x for x in pseudo
    ]


@functools.lru_cache(maxsize=1)
def design_of(request: Request) -> Design:
    selected = [name.strip().casefold() for text in (*request.options.select, *request.by) for name in text.split(",")]

    def method(file: SpecFile) -> Method:
        spec = Spec(file)
        roles = Roles(spec._whole_model(), spec.name)
        check_soundness(roles, request.pseudo is not None, selected)
        return Method(roles, roles.forecast, request.options)

    methods = {name: method(file) for name, file in request.specs.items()}
    pools = {POOLED: list(methods)} if len(methods) > 1 and not request.is_swept else {}
    references = dict.fromkeys([*methods, *pools, BASELINE], BASELINE)
    if request.baseline == OWN_PRIOR:
        references |= {name: f"{name} (prior)" for name in (*methods, *pools)}
        methods |= {
            references[x]: Method(y.roles, y.roles.unconstrained(), request.options) for x, y in methods.items()
        }
        pools |= {references[name]: [references[part] for part in parts] for name, parts in pools.items()}
        references |= {name: name for name in references.values()}
    elif isinstance(request.baseline, SpecFile):
        methods[BASELINE] = method(request.baseline)
    name, file = next(iter(request.specs.items()))
    roles = methods[name].roles
    if any(each.roles.dimension != roles.dimension for each in methods.values()):
        raise fault("these specs' analogs run over different dimensions, so they have no truths in common")
    related = Sorting(request.relatives, "--relatives", file, roles) if request.relatives else None
    subsets = [Sorting(text, "--subset", file, roles) for text in request.subsets]
    owners = None if roles.dimension == ("model",) else Sorting("model", "verify", file, roles)
    return Design(methods, references, pools, request.families, owners, related, subsets, request.options.seed)
