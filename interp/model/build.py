"""Spec files to a checked Model."""

from __future__ import annotations

import dataclasses

from interp.errors import Problem, Problems, fault
from interp.model.equations import solve_equations
from interp.model.indices import declare_indices
from interp.model.model import Model
from interp.model.order import in_order
from interp.model.overrides import check_included_lists, check_included_names, placed_statements, standing
from interp.model.scope import Scope
from interp.model.simplify import pin_zero_spreads, skip_lacking_members
from interp.model.spreads import check_spreads
from interp.model.stages import check_stages
from interp.model.statements import Drafter
from interp.model.supports import check_supports
from interp.syntax import tree
from interp.syntax.files import SpecFile


def build_model(root: SpecFile) -> Model:
    problems = Problems()
    mistakes = [mistake for file in root.with_includes() for mistake in file.mistakes]
    placed = placed_statements(root)
    if not placed and not mistakes:
        raise fault(f"{root.name} has no statements", fix="a spec needs at least one, such as `X ~ Normal(0, 1)`")
    declarations = [each for each in placed if isinstance(each[1], tree.DeclareIndex)]
    indices = declare_indices(standing(declarations, lambda name: name.spelling, problems), problems)
    check_included_names(root, indices, problems)
    can_go_on = not problems.found
    problems.found += mistakes
    if not can_go_on:
        problems.raise_any()

    scope = Scope(indices)
    others = [each for each in placed if not isinstance(each[1], tree.DeclareIndex)]
    # A statement that could not be parsed may be the one that a `replace` means, or that defines a name.
    statements = standing(others, scope.identity, Problems() if mistakes else problems)
    check_included_lists(others, statements, indices, problems)
    for kinds in (tree.ReadData | tree.GiveData, tree.Define | tree.Distribute):
        for statement in statements:
            if isinstance(statement, kinds):
                scope.declare(statement)
    drafter = Drafter(scope, problems)
    for statement in statements:
        with problems.collecting():
            drafter.add(statement)
    model = drafter.model(next((file.title for file in root.with_includes() if file.title), ""))

    undefined = scope.undefined_names()
    gaps = [] if mistakes else [problem for problem, _ in undefined]
    is_whole = not problems.found and not undefined
    with problems.collecting():
        # After a fault, an equation may only seem to lack its random term.
        model = solve_equations(model, drafter.equations, problems if is_whole else Problems())
        model = in_order(model)
        check_spreads(model, {variable.name for variable in scope.undefined.values()}, problems)
        check_stages(model, problems)
        model = pin_zero_spreads(model)
        check_supports(model, problems)
    if is_whole and not problems.found:
        gaps = _unused_data(model)

    could_be_fragment = not any(is_slip for _, is_slip in undefined) if undefined else not model.evidence
    if problems.found or not could_be_fragment:
        problems.found += gaps
    problems.raise_any()
    return dataclasses.replace(skip_lacking_members(model), gaps=tuple(gaps))


def _unused_data(model: Model) -> list[Problem]:
    used = {name for node in model.nodes for name in node.reads}
    return [
        Problem(
            f"nothing uses the data `{name}`", variable.span, f"give it a likelihood (`{name} ~ ...`), or remove it"
        )
        for name, variable in model.variables.items()
        if variable.is_data and name not in used
    ]
