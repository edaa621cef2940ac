"""Several specs, `--set` and `--sweep`, as a list of named specs."""

from __future__ import annotations

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from interp.analysis.sweep import MOST_FITS, Sweep, parse_sweep
from interp.errors import InterpError, NothingToReplace, fault
from interp.limits import check_limit
from interp.spec import Spec, load
from interp.wording import quoted, told_apart

POOLED, BASELINE = "pooled", "baseline"
"""Rows that `compare` and `verify` add, whose names no spec may take."""

SpecLike = Spec | str | os.PathLike
Specs = SpecLike | Sequence[SpecLike] | Mapping[str, SpecLike]
Statements = str | Sequence[str]


@dataclass(frozen=True)
class Variant:
    name: str
    spec: Spec
    labels: dict[str, str]
    family: str
    """The name of the spec that was swept."""


def variants_of(
    specs: Specs,
    settings: Statements,
    sweep: Statements,
    reserved: tuple[str, ...] = (POOLED,),
) -> tuple[list[Variant], list[str]]:
    """Each statement applies to every spec that has it; the notes name the rest."""
    by_name, notes = _by_name(specs, reserved), list[str]()
    for statement in as_list(settings):
        by_name |= _set_where_it_applies(by_name, statement, notes)
    sweeps = [
        (each, _set_where_it_applies(by_name, each.statement(each.values[0]), notes))
        for each in _sweeps(sweep, len(by_name))
    ]
    variants = [
        variant
        for name, spec in by_name.items()
        for variant in _variants(name, len(by_name) > 1, spec, [each for each, names in sweeps if name in names])
    ]
    return variants, notes


def swept(spec: Spec, sweep: Statements) -> list[Variant]:
    return list(_variants("", False, spec, _sweeps(sweep, 1)))


def _by_name(specs: Specs, reserved: tuple[str, ...]) -> dict[str, Spec]:
    given = list(specs.values()) if isinstance(specs, Mapping) else [specs] if isinstance(specs, SpecLike) else specs
    loaded = [each if isinstance(each, Spec) else load(each) for each in given]
    if isinstance(specs, Mapping):
        names = list(map(str, specs))
    else:
        names = [Path(spec.name).stem.strip("<>") for spec in loaded]
    if not names:
        raise fault("no spec is given")
    return dict(zip(told_apart(names, reserved), loaded, strict=True))


def _set_where_it_applies(specs: dict[str, Spec], statement: str, notes: list[str]) -> dict[str, Spec]:
    """Only the specs that have such a statement to replace."""
    changed, lacking = dict[str, Spec](), dict[str, InterpError]()
    for name, spec in specs.items():
        try:
            changed[name] = spec.set(statement)
        except InterpError as error:
            if not all(isinstance(problem, NothingToReplace) for problem in error.problems):
                raise
            lacking[name] = error
    if not changed:
        raise next(iter(lacking.values()))
    if lacking:
        (first, *_) = next(iter(lacking.values())).problems
        notes.append(f"{first.message} in {quoted(lacking)}, so `{statement}` is not applied there")
    return changed


def _sweeps(given: Statements, specs: int) -> list[Sweep]:
    sweeps = [parse_sweep(text) for text in as_list(given)]
    check_limit("that would be {} fits", specs * math.prod(len(each.values) for each in sweeps), MOST_FITS)
    for name, times in Counter(each.name for each in sweeps).items():
        if times > 1 and not name.startswith("keep "):
            raise fault(f"`{name}` is swept twice", fix="list all its values in one --sweep")
    return sweeps


def _variants(name: str, is_one_of_several: bool, spec: Spec, sweeps: list[Sweep]) -> Iterator[Variant]:
    for values in itertools.product(*(each.values for each in sweeps)):
        statements = [each.statement(value) for each, value in zip(sweeps, values, strict=True)]
        labels = {each.name: value for each, value in zip(sweeps, values, strict=True)}
        title = "; ".join([name] * (is_one_of_several or not statements) + statements)
        yield Variant(title, spec.set(*statements) if statements else spec, labels, name)


def as_list(statements: Statements) -> list[str]:
    return [statements] if isinstance(statements, str) else list(statements)
