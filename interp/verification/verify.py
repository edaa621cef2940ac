"""`verify`: specs and options in, every case run, a Verification out."""

from __future__ import annotations

import dataclasses
import json
import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from interp.analysis.variants import SpecLike, Statements, Variant, as_list, variants_of
from interp.errors import InterpWarning, fault
from interp.options import VERIFY_DRAWS, Options, checked_options
from interp.options import Method as Sampler
from interp.progress import progress_bar
from interp.spec import Spec, load

if TYPE_CHECKING:
    from interp.data.sources import Data, Selection
    from interp.verification.cases import Design
    from interp.verification.verification import Verification

OWN_PRIOR, EQUAL_WEIGHTS = "prior", "equal"


def verify(
    specs: SpecLike | Sequence[SpecLike] | Mapping[str, SpecLike],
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
    progress: bool = True,
) -> Verification:
    """Out-of-sample skill: each model in turn, or each run of `pseudo`, plays the real world."""
    options = checked_options(select, draws, seed, method)
    variants, notes = variants_of(specs, set, sweep, reserved=("baseline", "pooled"))
    design = _design(variants, baseline, relatives, as_list(subset), options)

    from interp.data.by import selections_by, with_selection
    from interp.data.sources import open_sources
    from interp.verification.cases import Data as Sources
    from interp.verification.cases import run_cases
    from interp.verification.verification import Verification

    sources, second = open_sources(data, select), open_sources(pseudo, select if pseudo is not None else None)
    titles = {source.title for source in sources}
    second = [dataclasses.replace(x, title=f"{x.title}, as --pseudo") if x.title in titles else x for x in second]
    first = next(iter(design.methods.values())).roles
    labels, parts, lines = selections_by(first.readable, sources, as_list(by)), [], dict[str, list[str]]()
    with progress_bar(progress) as show:
        for place, own in enumerate(labels):
            chosen = Sources(with_selection(sources, own), with_selection(second, own))
            cases, used = run_cases(
                design, chosen, lambda share, at=place: show("forecasting", (at + share) / len(labels))
            )  # type: ignore[misc]
            parts.append(cases)
            for line in used:
                lines.setdefault(line, []).append(", ".join(map(str, own.values())))
    about: dict[str, Any] = {
        "target": first.target.name,
        "description": first.target.description or first.written.variables[first.target.value.variable].description,
        "by": labels,
        "references": design.references,
        "swept": {x.name: x.labels for x in variants if x.labels},
        "families": {x.name: x.family for x in variants},
        "account": _account(design, lines, len(labels), notes, pseudo is not None, baseline),
        "seed": options.seed,
    }
    found = Verification.of(parts, about, _provenance(variants, [*sources, *second], options))
    for message in found.warnings:
        warnings.warn(message, InterpWarning, stacklevel=2)
    return found


def _design(
    variants: list[Variant], baseline: SpecLike, relatives: str | None, subsets: list[str], options: Options
) -> Design:
    from interp.verification.cases import Design
    from interp.verification.forecaster import Method
    from interp.verification.roles import Roles
    from interp.verification.scores import BASELINE, POOLED
    from interp.verification.sorting import Sorting

    def method(spec: Spec) -> Method:
        roles = Roles(spec._whole_model(), spec.name)
        return Method(roles, roles.forecast, options)

    methods = {x.name: method(x.spec) for x in variants}
    pools = {POOLED: list(methods)} if len(methods) > 1 and not any(x.labels for x in variants) else {}
    references = dict.fromkeys([*methods, *pools, BASELINE], BASELINE)
    families = {x.name: x.family for x in variants}
    if baseline == OWN_PRIOR:
        references |= {name: f"{name} (prior)" for name in (*methods, *pools)}
        methods |= {references[x]: Method(y.roles, y.roles.unconstrained(), options) for x, y in methods.items()}
        pools |= {references[name]: [references[part] for part in parts] for name, parts in pools.items()}
        references |= {name: name for name in references.values()}
    elif baseline != EQUAL_WEIGHTS:
        methods[BASELINE] = method(baseline if isinstance(baseline, Spec) else load(baseline))
    file, roles = variants[0].spec._file, methods[variants[0].name].roles
    if any(each.roles.dimension != roles.dimension for each in methods.values()):
        raise fault("these specs' analogs run over different dimensions, so they have no truths in common")
    related = Sorting(relatives, "--relatives", file, roles) if relatives else None
    sortings = [Sorting(text, "--subset", file, roles) for text in subsets]
    return Design(methods, references, pools, families, related, sortings, options.seed)


def _account(
    design: Design, lines: dict[str, list[str]], parts: int, notes: list[str], is_pseudo: bool, baseline: SpecLike
) -> dict[str, list[str]]:
    truths = (
        "each run of the pseudo-observations is a truth"
        if is_pseudo
        else "each model is the truth, and leaves the ensemble"
    )
    roles = [each.roles for each in design.methods.values()]
    supplied = dict.fromkeys(f"{x.name} = {x.value.span.text}" for each in roles for x in each.observed if x.value.span)
    skill = {EQUAL_WEIGHTS: "equal weights", OWN_PRIOR: "each spec without the observations"}.get(str(baseline))
    return {
        "data": [line if len(at) == parts else f"{line} [{' | '.join(at)}]" for line, at in lines.items()],
        "method": [
            truths + (f"; so do its relatives, by {design.relatives.name}" if design.relatives else ""),
            f"a truth supplies {'; '.join(supplied) or 'nothing: no data have an analog'}",
            f"skill is against {skill or getattr(baseline, 'name', baseline)}",
            *notes,
        ],
    }


def _provenance(variants: list[Variant], sources: list, options: Options) -> dict[str, str]:
    from interp.results.provenance import library_versions, source_records
    from interp.results.stored_spec import spec_attributes

    return {
        "specs": json.dumps({x.name: spec_attributes(x.spec._file) for x in variants}),
        "data_sources": json.dumps(source_records(sources)),
        "options": json.dumps(dataclasses.asdict(options), default=str),
        "library_versions": json.dumps(library_versions()),
    }
