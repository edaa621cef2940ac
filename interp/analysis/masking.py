"""When masking a model's likelihood terms is the same as leaving the model out. `letters` are the models' indices."""

from __future__ import annotations

from collections.abc import Set

from interp.model.expressions import Along, Expr, Law, Pick, Reduce, Ref
from interp.model.model import Evidence, Model


def letters_crossed(part: Expr) -> set[str]:
    """The indices along which one value of this part reads other labels than its own."""
    if isinstance(part, Ref):
        return {at.letter for at in part.at if isinstance(at, Pick)}
    return set(part.over) if isinstance(part, Reduce | Along | Law) else set()


def likelihoods_over(model: Model, letters: Set[str]) -> list[Evidence]:
    return [each for each in model.likelihoods if not letters.isdisjoint(each.letters)]


def is_separable(model: Model, letters: Set[str]) -> bool:
    """Whether a model's data matter only through its own likelihood terms."""
    data = {name for name, x in model.variables.items() if not letters.isdisjoint(x.letters)} - model.unknowns

    def pools_data(part: Expr) -> bool:
        if isinstance(part, Law) or letters.isdisjoint(letters_crossed(part)):
            return False
        counts = isinstance(part, Reduce) and part.reduction.name == "count"
        return counts or not data.isdisjoint(model.upstream(part.reads))

    likelihoods = likelihoods_over(model, letters)
    pooled = any(pools_data(part) for node in (*model.variables.values(), *model.evidence) for part in node.parts())
    assessed = any(each.is_assessment and not letters.isdisjoint(each.letters) for each in model.evidence)
    return bool(likelihoods) and not pooled and not assessed and all(_can_be_masked(model, x) for x in likelihoods)


def still_counts_in(model: Model, letters: Set[str], name: str) -> bool:
    """A model whose data are masked still counts in a mean over models, and its data in a residual."""
    behind = model.upstream([name])
    observed = {each.value.variable for each in likelihoods_over(model, letters)}
    nodes = [*(model.variables[each] for each in model.behind_evidence.union(behind)), *model.evidence]
    reductions = (part for node in nodes for part in node.parts() if isinstance(part, Reduce))
    return not observed.isdisjoint(behind) or any(not letters.isdisjoint(each.over) for each in reductions)


def _can_be_masked(model: Model, evidence: Evidence) -> bool:
    variable = model.variables[evidence.value.variable]
    own, stated = (sorted(repr(model.indices[x].extent) for x in node.letters) for node in (variable, evidence))
    is_read = any(model.variables[name].origins for name in model.upstream([variable.name]))
    return is_read and own == stated and (evidence.law.family.gaussian or not evidence.law.over)
