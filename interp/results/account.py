"""What `check` and `fit` say that they used: lines of text under a few headings."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from interp.compile.plan import Plan
from interp.model.expressions import TRUE, Reduce
from interp.model.functions import ENSEMBLE
from interp.model.model import Model, Variable
from interp.model.spreads import spreads_in
from interp.wording import count, listing

if TYPE_CHECKING:
    from interp.compile.known import Known
    from interp.infer.engine import Draws


def spread_lines(model: Model) -> list[str]:
    readings = defaultdict(list)
    for node, _, spread in spreads_in(model):
        if spread.written.span:
            readings[spread.read_as].append(f"{spread.written.span.text} for {node.name}")
    return [f"read as a {reading}: {'; '.join(dict.fromkeys(found))}" for reading, found in readings.items()]


def plan_lines(model: Model, plan: Plan) -> list[str]:
    forward = [name.removeprefix("pick for ") if model.variables[name].is_hidden else name for name in plan.forward]
    parts = {
        "integrated out exactly": plan.integrated,
        "sampled": plan.sampled,
        "drawn directly, since no evidence bears on them": forward,
    }
    return [f"{what}: {listing(names, most=30)}" for what, names in parts.items() if names]


def counts(known: Known) -> dict[str, int]:
    """The number of labels of each index in use."""
    return {letter: len(axis) for letter, axis in known.bound.axes.items() if len(axis)}


def data_lines(known: Known) -> list[str]:
    model, bound = known.model, known.bound
    sizes: dict[tuple, str] = {}
    for letter, size in counts(known).items():
        index = model.indices[letter]
        noun = (
            "run" if index.parent else "cell" if len(index.names) > 1 else index.counted_as if index.names else "label"
        )
        sizes.setdefault(index.extent, f"{count(size, noun)} ({letter})")
    lines = [", ".join(sizes.values())] if sizes else []
    lines += (_variable_line(known, x) for x in model.variables.values() if x.origins and bound.sources)
    lines += dict.fromkeys(line for group in bound.memberships for line in _group_lines(known, group))
    for letter in filter(model.indices.parent, counts(known)):
        parent = model.indices.parent(letter) or ""
        with_runs = set(bound.parents(letter).tolist())
        if bare := [name for place, name in enumerate(bound.axes[parent].names()) if place not in with_runs]:
            lines.append(f"{count(len(bare), model.indices[parent].noun)} without a run: {listing(bare)}")
    for noun, labels in bound.dropped.items():
        lines.append(f"`keep` dropped {count(len(labels), noun)}: {listing(labels, most=100)}")
    return [*lines, *bound.notes, *_ensemble_lines(known)]


def method_lines(model: Model, draws: Draws | None) -> list[str]:
    if not draws:
        return ["nothing is sampled: every figure is computed from the data"]
    sample, found = draws.sample, draws.sample.diagnostics
    lines = plan_lines(model, draws.plan)
    if draws.fallback:
        lines.append(f"changed to NUTS: {draws.fallback}")
    if sample.method == "importance":
        lines.append(
            f"importance sampling: {found['weights_ess']:,.0f} effective of {found['proposals']:,} proposals, "
            f"Pareto k {found['pareto_k']:.2f}, two runs within {found['disagreement']:.1f} standard errors"
        )
    elif sample.method == "nuts":
        lines.append(
            f"NUTS: {found['iterations']:,} iterations in {len(sample.points)} chains, R-hat {found['r_hat']:.3f}, "
            f"{count(found['divergences'], 'divergence')}"
        )
    if "kept_draws" in found:
        lines.append(f"`keep draws` kept {found['kept_draws']:,} of {found['draws']:,}")
    return lines or method_lines(model, None)


def _variable_line(known: Known, variable: Variable) -> str:
    values = known[variable.name]
    absent = values != values
    line = f"{variable.name}: {count(int((~absent).sum()), 'value')}"
    if read := known.bound.read_from.get(variable.name):
        line += f" of {read}"
    if absent.any():
        line += f"; {absent.sum():,} absent{known.bound.describe(known.model.axes(variable), absent)}"
    return line


def _group_lines(known: Known, group: str) -> Iterator[str]:
    bound, indices = known.bound, known.model.indices
    membership, members, noun = bound.memberships[group], bound.members(group), indices[indices.groups[group]].noun
    names, alone = bound.axes[group].names(), set(membership.alone.tolist())
    sizes = Counter(names[at] for at, code in zip(bound.groups(group), members.codes, strict=True) if code not in alone)
    largest = listing((f"{name} ({size})" for name, size in sizes.most_common()), most=20)
    yield f"{count(sizes.total(), noun)} by {membership.read_from}: {largest}"
    if lone := [name for name, code in zip(members.names(), members.codes, strict=True) if code in alone]:
        yield f"{count(len(lone), noun)} with no {indices[group].noun}, each a group alone: {listing(lone, most=100)}"


def _ensemble_lines(known: Known) -> Iterator[str]:
    for name, variable in known.model.variables.items():
        pick = variable.definition
        if isinstance(pick, Reduce) and pick.reduction is ENSEMBLE:
            where = pick.operands[1]
            if where != TRUE and known.model.is_known(where):
                axes = known.model.indices.axes(known.model.indices.ordered(where.free | set(pick.over)))
                places = tuple(place for place, letter in enumerate(axes) if letter in pick.over)
                used = known.mask(where, axes).sum(axis=places)
                rest = tuple(letter for letter in axes if letter not in pick.over)
                for number in sorted(set(used.ravel().tolist()), reverse=True):
                    noun = known.model.indices[pick.over[0]].noun
                    yield f"{name} is an ensemble of {count(number, noun)}{known.bound.describe(rest, used == number)}"
