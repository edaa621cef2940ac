"""`compare` and `--sweep`: one fit for each spec and each swept value."""

from __future__ import annotations

import itertools
import math
import os
import warnings
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from interp.analysis.sweep import Sweep, parse_sweep
from interp.errors import InterpError, InterpWarning, NothingToReplace, Problems, fault
from interp.options import DRAWS, Method, Options, checked_options
from interp.progress import named, progress_bar
from interp.spec import Spec, load
from interp.wording import quoted

if TYPE_CHECKING:
    from interp.analysis.comparison import Comparison
    from interp.data.sources import Data, Selection

MOST_FITS = 500

SpecLike = Spec | str | os.PathLike
Statements = str | Sequence[str]


@dataclass(frozen=True)
class Variant:
    name: str
    spec: Spec
    labels: dict[str, str]


def compare(
    specs: SpecLike | Sequence[SpecLike] | Mapping[str, SpecLike],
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
    by_name, notes = _by_name(specs), list[str]()
    for statement in _listed(set):
        changed = _where_it_applies(by_name, statement, notes)
        by_name |= {name: by_name[name].set(statement) for name in changed}
    sweeps = [
        (each, _where_it_applies(by_name, each.statement(each.values[0]), notes))
        for each in _sweeps(sweep, len(by_name))
    ]
    variants = [
        variant
        for name, spec in by_name.items()
        for variant in _variants(name * (len(by_name) > 1), spec, [each for each, names in sweeps if name in names])
    ]
    if len(variants) < 2:
        raise fault("there is only one fit, so nothing to compare", fix="name another spec, or add a --sweep")
    return fit_variants(variants, data, options, progress, scores and not prior_only, notes, pool=pool)


def swept(spec: Spec, sweep: Statements) -> list[Variant]:
    return list(_variants("", spec, _sweeps(sweep, 1)))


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


def _by_name(specs: SpecLike | Sequence[SpecLike] | Mapping[str, SpecLike]) -> dict[str, Spec]:
    given = list(specs.values()) if isinstance(specs, Mapping) else [specs] if isinstance(specs, SpecLike) else specs
    loaded = [each if isinstance(each, Spec) else load(each) for each in given]
    if isinstance(specs, Mapping):
        return dict(zip(map(str, specs), loaded, strict=True))
    names = [Path(spec.name).stem.strip("<>") for spec in loaded]
    repeats = Counter([*names, "pooled"])
    return {
        name if repeats[name] == 1 else f"{name} ({place})": spec
        for place, (name, spec) in enumerate(zip(names, loaded, strict=True), 1)
    }


def _where_it_applies(specs: dict[str, Spec], statement: str, notes: list[str]) -> list[str]:
    lacking: dict[str, InterpError] = {}
    for name, spec in specs.items():
        try:
            spec.set(statement)
        except InterpError as error:
            if not all(isinstance(problem, NothingToReplace) for problem in error.problems):
                raise
            lacking[name] = error
    if lacking and len(lacking) == len(specs):
        raise next(iter(lacking.values()))
    if lacking:
        (first, *_) = next(iter(lacking.values())).problems
        notes.append(f"{first.message} in {quoted(lacking)}, so `{statement}` is not applied there")
    return [name for name in specs if name not in lacking]


def _sweeps(given: Statements, specs: int) -> list[Sweep]:
    sweeps = [parse_sweep(text) for text in _listed(given)]
    if (fits := specs * math.prod(len(each.values) for each in sweeps)) > MOST_FITS:
        raise fault(f"that would be {fits:,} fits; the limit is {MOST_FITS}")
    for name, times in Counter(each.name for each in sweeps).items():
        if times > 1 and not name.startswith("keep "):
            raise fault(f"`{name}` is swept twice", fix="list all its values in one --sweep")
    return sweeps


def _variants(name: str, spec: Spec, sweeps: list[Sweep]) -> Iterator[Variant]:
    for values in itertools.product(*(each.values for each in sweeps)):
        statements = [each.statement(value) for each, value in zip(sweeps, values, strict=True)]
        labels = {each.name: value for each, value in zip(sweeps, values, strict=True)}
        yield Variant("; ".join(filter(None, [name, *statements])), spec.set(*statements), labels)


def _listed(statements: Statements) -> list[str]:
    return [statements] if isinstance(statements, str) else list(statements)
