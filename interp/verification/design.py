"""From a request to what is compared with what: the methods, their pools and baselines, and how truths are sorted."""

from __future__ import annotations

import functools
from dataclasses import dataclass

from interp.analysis.variants import BASELINE, POOLED
from interp.errors import fault
from interp.options import OWN_PRIOR
from interp.spec import Spec
from interp.syntax.files import SpecFile
from interp.verification.method import Method
from interp.verification.request import Request
from interp.verification.roles import Roles
from interp.verification.sorting import Sorting
from interp.verification.soundness import check_soundness
from interp.wording import comma_separated


@dataclass(frozen=True)
class Design:
    methods: dict[str, Method]
    references: dict[str, str]
    """For every row, the row against which its skill is measured."""
    pools: dict[str, list[str]]
    """For each row that is a mixture, its parts."""
    families: dict[str, str]
    """For each variant, the spec that it is of, which is itself unless it was swept."""
    owners: Sorting | None
    """For an ensemble whose index is not over `model`: the model that each label may be a run of."""
    relatives: Sorting | None
    subsets: list[Sorting]
    seed: int


@functools.lru_cache(maxsize=1)
def design_of(request: Request) -> Design:
    selected = [name.casefold() for name in comma_separated([*request.options.select, *request.by])]

    def method(file: SpecFile) -> Method:
        spec = Spec(file)
        roles = Roles(spec._whole_model(), spec.name)
        check_soundness(roles, request.pseudo is not None, selected)
        return Method(roles, roles.forecast, request.options)

    methods = {name: method(file) for name, file in request.specs.items()}
    pools = {POOLED: list(methods)} if len(methods) > 1 and not request.swept else {}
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
