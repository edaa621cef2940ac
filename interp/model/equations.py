"""A likelihood as papers write it, `y = mean + eps`, solved for its one random term."""

from __future__ import annotations

import dataclasses
from collections import Counter

from interp.errors import Problems, fault
from interp.model.expressions import Expr, Law, Ref, signed_terms, summed
from interp.model.model import Evidence, Model
from interp.model.statements import Equation
from interp.wording import quoted


def solve_equations(model: Model, equations: list[Equation], problems: Problems) -> Model:
    """Each equation becomes a likelihood, and its random term a definition: the residual."""
    users = (node for node in model.nodes if node not in model.targets)
    expressions = [*(expr for node in users for expr in node.expressions().values()), *(e.right for e in equations)]
    uses = Counter(part.variable for expr in expressions for part in expr.walk() if isinstance(part, Ref))
    variables, evidence = dict(model.variables), list(model.evidence)
    for equation in equations:
        with problems.collecting():
            terms = signed_terms(equation.right)
            sign, noise = terms.pop(_random_term(equation, terms, model, uses))
            assert isinstance(noise, Ref)
            variable, statement = variables[noise.variable], equation.statement
            assert variable.law
            residual = summed([(sign, equation.left), *((-sign * each, term) for each, term in terms)])
            variables[variable.name] = dataclasses.replace(variable, law=None, definition=residual, is_residual=True)
            law = _shifted(variable.law, terms, sign)
            name, span = statement.name.spelling, statement.span
            evidence.append(Evidence(name, variable.letters, span, statement.description, value=equation.left, law=law))
    return dataclasses.replace(model, variables=variables, evidence=tuple(evidence))


def _random_term(equation: Equation, terms: list[tuple[int, Expr]], model: Model, uses: Counter[str]) -> int:
    random = {
        place: term.variable
        for place, (_, term) in enumerate(terms)
        if isinstance(term, Ref)
        and term.variable in model.latents
        and term == model.variables[term.variable].whole
        and term.free == equation.left.free
    }
    free = {place: name for place, name in random.items() if uses[name] == 1}
    if len(free) > 1:
        targets = {target.value.variable for target in model.targets}
        free = {place: name for place, name in free.items() if name not in targets} or free
    if len(free) == 1:
        return next(iter(free))

    left = equation.statement.name.spelling
    letters = "".join(each for each in equation.left.at if isinstance(each, str))
    suffix = f"_{letters}" if letters else ""
    noise = f"eps{suffix}"
    fix = f"write `{left} = ... + {noise}` with `{noise} ~ Normal(0, sigma)`, or `{left} ~ Normal(..., sigma)`"
    if free:
        cause, fix = (
            f"{quoted(free.values())} could each be it",
            f"move all but one into a definition, as in `X{suffix} = ... + b{suffix}; {left} = X{suffix} + {noise}`",
        )
    elif random:
        cause = f"{quoted(dict.fromkeys(random.values()))} cannot be it, being used elsewhere too"
    else:
        cause = f"no term that is simply added or subtracted has a distribution and all the indices of `{left}`"
    raise fault(f"`{left}` is data, so this needs exactly one random term: {cause}", equation.statement.span, fix)


def _shifted(law: Law, rest: list[tuple[int, Expr]], sign: int) -> Law:
    location = law.family.location
    if location and law.is_plain and (sign > 0 or law.family.symmetric):
        return law.with_arguments(**{location: summed([*rest, (sign, law.arguments[location])])})
    if law.over:
        raise fault(f"a `{law.family.name}` cannot be the random term of an equation", law.span)
    return dataclasses.replace(law.with_arguments(offset=summed(rest)), mirrored=sign < 0)
