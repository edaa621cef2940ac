"""`keep`: drop labels before anything else is computed."""

import numpy as np

from interp.compile.absence import both, negation
from interp.compile.known import Known
from interp.compile.validate import check_arithmetic, compute_checked, refuse_absent
from interp.data.bound import Bound
from interp.data.groups import check_memberships
from interp.errors import InterpError, NoValues
from interp.model.expressions import TRUE, Expr, applies
from interp.model.indices import Dimension
from interp.model.model import Model


def apply_keeps(model: Model, bound: Bound) -> Bound:
    """Every condition is judged on all the data, so the order of the statements does not matter."""
    kept = _without_ungrouped(model, bound)
    if not model.keeps:
        return kept
    kept = kept.without(model, _dropped(Known(model, kept)))
    for letter, axis in kept.axes.items():
        if len(bound.axes[letter]) and not len(axis):
            index = model.indices[letter]
            culprit = next(
                (k for k in model.keeps if model.indices[k.name].dimension == index.dimension), model.keeps[0]
            )
            message = f"`keep` leaves no {index.noun} for the index `{letter}`"
            raise InterpError(NoValues(message, culprit.span, "loosen the condition"))
    return kept


def _dropped(known: Known) -> dict[Dimension, np.ndarray]:
    model, bound = known.model, known.bound
    compute_checked(known, frozenset().union(*(keep.reads for keep in model.keeps)))
    dropped: dict[Dimension, np.ndarray] = {}
    for keep in model.keeps:
        check_arithmetic(known, keep)
        if known.mask(absent := known.absence.absent(keep.condition), known.axes_of(absent)).any():
            # A label that another `keep` drops needs no verdict from this one.
            undecided: Expr = TRUE
            for other in model.keeps:
                if other is not keep and other.name in keep.letters:
                    undecided = both(undecided, negation(_fails(known, other.condition)))
            refuse_absent(known, keep.condition, undecided, "this `keep`", keep.span)
        dimension, codes = model.indices[keep.name].dimension, bound.axes[keep.name].codes
        failing = codes[known.mask(_fails(known, keep.condition), (keep.name,))]
        dropped[dimension] = np.append(dropped.get(dimension, []), failing)
    return dropped


def _fails(known: Known, condition: Expr) -> Expr:
    return both(negation(known.absence.absent(condition)), negation(condition))


def _without_ungrouped(model: Model, bound: Bound) -> Bound:
    """Labels that are not in exactly one group go first, since no condition on groups can be judged beside them."""
    known, dropped = Known(model, bound), dict[Dimension, np.ndarray]()
    for group in bound.memberships:
        member = model.indices[model.indices.groups[group]]
        ungrouped = bound.axes[member.letter].codes[bound.group_counts(group) != 1]
        for keep in model.keeps if len(ungrouped) else ():
            if model.indices[keep.name].dimension == member.dimension:
                condition = _before_groups(model, keep.condition)
                compute_checked(known, condition.reads)
                failing = bound.axes[keep.name].codes[known.mask(_fails(known, condition), (keep.name,))]
                dropped[member.dimension] = np.union1d(
                    dropped.get(member.dimension, []), np.intersect1d(failing, ungrouped)
                )
    kept = bound.without(model, dropped) if dropped else bound
    check_memberships(kept)
    return kept


def _before_groups(model: Model, condition: Expr) -> Expr:
    """As much of `a and b and ...` as can be judged without knowing what group a label is in."""
    behind = [model.variables[name] for name in model.upstream(condition.reads)]
    expressions = [condition, *(expr for variable in behind for expr in variable.expressions().values())]
    if all(expr.mentions.isdisjoint(model.indices.groups) for expr in expressions):
        return condition
    return _before_groups(model, condition.operands[0]) if applies(condition, "and") else TRUE
