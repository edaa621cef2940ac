"""`compare` and `--sweep`: one fit for each spec and each swept value."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from interp.analysis.variants import Specs, Statements, Variant, variants_of
from interp.errors import InterpWarning, Problems, fault
from interp.options import DRAWS, Method, Options, checked_options
from interp.progress import named, progress_bar

if TYPE_CHECKING:
    from interp.analysis.comparison import Comparison
    from interp.data.sources import Data, Selection


def compare(
    specs: Specs,
    data: Data = None,
    *,
    set: Statements = (),
    sweep: Statements = (),
    pool: bool = False,
    scores: bool = True,
    select: Selection | None = None,
    draws: int = DRAWS,
    seed: int = 0,
    method: Method = "auto",
    prior_only: bool = False,
    progress: bool = True,
) -> Comparison:
    """One target under several specs or swept values. Each statement applies to every spec that has it."""
    options = checked_options(select, draws, seed, method, prior_only)
    variants, notes = variants_of(specs, set, sweep)
    if len(variants) < 2:
        raise fault("there is only one fit, so nothing to compare", fix="name another spec, or add a --sweep")
    return fit_variants(variants, data, options, progress, scores and not prior_only, notes, pool=pool)


def fit_variants(
    variants: list[Variant], data: Data, options: Options, progress: bool, score: bool, notes: list[str], **form: bool
) -> Comparison:
    # Every fault that needs no sampling is found before any is done.
    problems, bound = Problems(), {}
    for variant in variants:
        with problems.collecting():
            bound[variant.name] = variant.spec._bind_to_fit(data, options)
    problems.raise_any()

    from interp.analysis.comparison import Comparison
    from interp.analysis.scores import score_fits
    from interp.pipeline import fit

    with progress_bar(progress) as show:
        fits = {x.name: fit(x.spec._file, bound[x.name], options, named(show, x.name)) for x in variants}
        scores, more = score_fits(fits, show) if score else ({}, [])
    results, labels = {name: each.result for name, each in fits.items()}, {x.name: x.labels for x in variants}
    comparison = Comparison(results, labels, scores, [*notes, *more], **form)
    for message in comparison.warnings:
        warnings.warn(message, InterpWarning, stacklevel=3)
    return comparison
