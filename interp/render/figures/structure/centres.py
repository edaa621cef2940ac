"""Which variables are the models', and what each is centred on: `y_mj` on `X_m`, and `X_m` on `X`."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from typing import TypeGuard

from interp.model.expressions import ZERO, Expr, Law, Pick, Ref, signed_terms, summed
from interp.model.indices import DRAWS, model_letter
from interp.model.model import Model, Variable


def is_per_model(model: Model, letters: tuple[str, ...] | frozenset[str]) -> bool:
    letter = model_letter(model.indices)
    return bool(letter and model.indices[letter].dimension in model.indices.dimensions(set(letters) - {DRAWS}))


def is_model_or_run(model: Model, letter: str) -> bool:
    return is_per_model(model, (model.indices.parent(letter) or letter,))


def is_unpicked(expr: Expr | None) -> TypeGuard[Ref]:
    """Whether it is a variable, and none of its labels is picked."""
    return isinstance(expr, Ref) and not any(isinstance(at, Pick) for at in expr.at)


def other_dimensions(model: Model, letters: tuple[str, ...]) -> tuple:
    """Those that are neither the models nor their members."""
    return model.indices.dimensions(x for x in letters if not is_model_or_run(model, x))


def location(law: Law | None) -> Expr | None:
    return law.arguments[law.family.location] if law and law.family.symmetric and law.family.location else None


def expected(variable: Variable) -> Expr | None:
    return location(variable.law) or variable.definition


def lineage(model: Model, expr: Expr | None) -> list[str]:
    """The unknown from which this differs by noise alone, then the one from which that does, and so on."""
    if expr is None or not (terms := signed_terms(expr)):
        return []
    terms.sort(key=lambda term: _likeness_to_a_centre(model, term[1]))
    sign, centre = terms.pop()
    if sign < 0 or not is_unpicked(centre):
        return []
    if centre.variable not in model.unknowns or not all(_is_noise(model, term, expr) for _, term in terms):
        return []
    return [centre.variable, *lineage(model, expected(model.variables[centre.variable]))]


def is_centred_run_by_run(model: Model, expr: Expr | None, name: str) -> bool:
    """Whether it is this variable apart from noise that differs between runs, and so averages out over them."""
    if expr is None or name not in (line := lineage(model, expr)):
        return False
    noise = [term for _, term in signed_terms(expr) if getattr(term, "variable", None) != line[0]]
    if not all(_is_per_run(model, term.free) for term in noise):
        return False
    centre = model.variables[line[0]]
    adds_no_bias = centre.definition is not None or _is_per_run(model, centre.letters)
    return centre.name == name or (adds_no_bias and is_centred_run_by_run(model, expected(centre), name))


def without_noise(model: Model, expr: Expr, kept: Collection[str]) -> Expr:
    """A sum without its terms that average zero, other than the variables that are `kept`."""
    terms = signed_terms(expr)
    rest = [(sign, term) for sign, term in terms if not (_averages_zero(model, term) and term.reads.isdisjoint(kept))]
    return summed(rest) if len(rest) < len(terms) else expr


def _is_per_run(model: Model, letters: Iterable[str]) -> bool:
    return any(is_per_model(model, (parent,)) for letter in letters if (parent := model.indices.parent(letter)))


def _is_noise(model: Model, term: Expr, whole: Expr) -> bool:
    """Not an offset such as `level ~ Normal(0, 100)`, which has a prior of its own and shifts many values alike."""
    is_offset = _has_own_prior(model, term) and not (term.free and term.free == whole.free)
    return _averages_zero(model, term) and not is_offset


def _has_own_prior(model: Model, term: Expr) -> bool:
    return isinstance(term, Ref) and term.variable in model.latents and not model.variables[term.variable].reads


def _averages_zero(model: Model, expr: Expr | None) -> bool:
    if isinstance(expr, Ref) and not model.variables[expr.variable].start:
        return _averages_zero(model, expected(model.variables[expr.variable]))
    return expr == ZERO


def _likeness_to_a_centre(model: Model, term: Expr) -> tuple[bool, ...]:
    """In `X + b_shared + b_m` every term may have a prior about zero, and the answer is the one that is asked for."""
    behind_target = model.upstream(target.value.variable for target in model.targets[:1])
    is_asked_for = not term.reads.isdisjoint(behind_target)
    return not _averages_zero(model, term), _has_own_prior(model, term) and not term.free, is_asked_for, not term.free
