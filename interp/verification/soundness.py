"""Specs that cannot be verified fairly: evidence that no truth replaces, or a choice that has seen the truth."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from interp.errors import Problems
from interp.model.expressions import Density, Expr, Present, Ref, applies
from interp.model.model import Model, Node, Variable
from interp.verification.roles import Roles


def check_soundness(roles: Roles, is_pseudo: bool, selected: Collection[str]) -> None:
    """`selected` names the dimensions of `--select` and `--by`, whose labels are no evidence."""
    model, problems, supplied = roles.written, Problems(), roles.supplied
    for analog in roles.analogs:
        if not model.is_known(analog.value) or not supplied.isdisjoint(model.upstream(analog.value.reads)):
            problems.add("`verify` needs an analog that is computed from the models' data alone", analog.value.span)
        elif not roles.model_letters.isdisjoint(analog.letters):
            problems.add(f"`{analog.name}` runs over the models, so it is not of the real world", analog.span)
        elif roles.candidate_letter(analog) not in roles.model_letters:
            problems.add(f"this analog is not over `{roles.letter}`, as that of `{roles.target.name}` is", analog.span)
    problems.raise_any()
    for name, node in dict(_evidence_without_analog(roles, supplied, selected)).items():
        fix = f"say what a model would show in its place: `analog {name} = ...`"
        if name.startswith("assess"):
            fix = "an assessment says nothing of a model that plays the real world: verify a spec without it"
        elif isinstance(node, Variable) and not node.letters:
            fix += f"\nif it is a constant, write it without `data`: `{name} = ...`"
        problems.add(f"`{name}` is evidence about the real world, but has no `analog`", node.span, fix)
    for keep in roles.keeps_of_cells:
        read = _values_read(roles.forecast, keep.condition)
        if read & supplied or (not is_pseudo and any(_is_of_models(roles, model.variables[x]) for x in read)):
            problems.add(
                f"this `keep` chooses `{keep.name}` by values that differ from truth to truth, so it is no fair test",
                keep.span,
                "put the condition in `where=` of the reductions, which are computed afresh for each truth",
            )
    problems.raise_any()


def _evidence_without_analog(roles: Roles, supplied: set[str], selected: Collection[str]) -> Iterator[tuple[str, Node]]:
    """What has a likelihood, or is set against the models' values. Areas and forcings are neither."""
    model = roles.forecast

    def reads_models(names: frozenset[str]) -> bool:
        return any(_is_of_models(roles, model.variables[name]) for name in model.upstream(names))

    def is_suspect(variable: Variable) -> bool:
        dimensions = [name for letter in variable.letters for name in model.indices[letter].dimension]
        is_coordinate = any(origin.variable.casefold() in (*dimensions, *selected) for origin in variable.origins)
        is_free = variable.name not in roles.analog_model.variables and not reads_models(frozenset([variable.name]))
        return variable.is_data and is_free and not is_coordinate and not variable.reads

    for evidence in model.evidence:
        if roles.model_letters.isdisjoint(evidence.letters):
            reads = evidence.law.reads - model.unknowns if evidence.is_assessment else evidence.value.reads
            if supplied.isdisjoint(model.upstream(reads)) and not reads_models(reads):
                yield evidence.name, evidence
    for part in (x for node in model.nodes for x in node.parts() if applies(x, "-") or isinstance(x, Density)):
        for side, other in (part.operands, part.operands[::-1]):
            behind = model.upstream(side.reads)
            if (
                model.is_known(side)
                and supplied.isdisjoint(behind)
                and reads_models(other.reads)
                and not reads_models(side.reads)
            ):
                yield from [(name, model.variables[name]) for name in behind if is_suspect(model.variables[name])][:1]
    # If nothing has an analog, whatever does not come from the models is what tells one world from another.
    if not supplied:
        yield from ((name, variable) for name, variable in model.variables.items() if is_suspect(variable))


def _is_of_models(roles: Roles, variable: Variable) -> bool:
    return not roles.model_letters.isdisjoint(variable.letters)


def _values_read(model: Model, condition: Expr) -> set[str]:
    """The data whose values it reads, and not only whether they are present."""
    found, seen, waiting = set(), set(), [condition]
    while waiting:
        expr = waiting.pop()
        if isinstance(expr, Ref) and expr.variable not in seen:
            seen.add(expr.variable)
            variable = model.variables[expr.variable]
            found |= set() if variable.definition else {variable.name}
            waiting += variable.expressions().values()
        elif not isinstance(expr, Present):
            waiting += expr.operands
    return found
