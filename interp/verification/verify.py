"""`verify`: specs and options in, every case run, a Verification out."""

from __future__ import annotations

import uuid
import warnings
from typing import TYPE_CHECKING

from interp.analysis.variants import BASELINE, POOLED, SpecLike, Specs, Statements, as_list, variants_of
from interp.errors import InterpWarning
from interp.options import EQUAL_WEIGHTS, OWN_PRIOR, VERIFY_DRAWS, checked_options
from interp.options import Method as Sampler
from interp.progress import progress_bar
from interp.spec import Spec, load

if TYPE_CHECKING:
    from interp.data.sources import Data, Selection
    from interp.verification.verification import Verification
    from interp.workers import Scheduler


def verify(
    specs: Specs,
    data: Data = None,
    *,
    pseudo: Data = None,
    relatives: str | None = None,
    baseline: SpecLike = EQUAL_WEIGHTS,
    subset: Statements = (),
    by: Statements = (),
    set: Statements = (),
    sweep: Statements = (),
    select: Selection | None = None,
    draws: int = VERIFY_DRAWS,
    seed: int = 0,
    method: Sampler = "auto",
    scheduler: Scheduler = None,
    progress: bool = True,
) -> Verification:
    """Out-of-sample skill: each model in turn, or each run of `pseudo`, plays the real world."""
    options = checked_options(select, draws, seed, method)
    variants, notes = variants_of(specs, set, sweep, reserved=(BASELINE, POOLED))
    if not isinstance(baseline, Spec) and baseline not in (EQUAL_WEIGHTS, OWN_PRIOR):
        baseline = load(baseline)

    from interp.verification.request import Request
    from interp.verification.run import run
    from interp.workers import connected

    request = Request(
        key=uuid.uuid4().hex,
        specs={each.name: each.spec._file for each in variants},
        families={each.name: each.family for each in variants},
        swept={each.name: each.labels for each in variants if each.labels},
        baseline=baseline._file if isinstance(baseline, Spec) else str(baseline),
        relatives=relatives,
        subsets=as_list(subset),
        by=as_list(by),
        data=data,
        pseudo=pseudo,
        options=options,
    )
    with connected(scheduler) as client, progress_bar(progress) as show:
        found = run(request, notes, client, show)
    for message in found.warnings:
        warnings.warn(message, InterpWarning, stacklevel=2)
    return found
