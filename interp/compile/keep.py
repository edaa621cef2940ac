"""`keep`: drop labels before anything else is computed."""

import numpy as np

from interp.compile.absence import both, negation
from interp.compile.known import Known
from interp.compile.validate import check_arithmetic, compute_checked, refuse_absent
from interp.data.bound import Bound
from interp.errors import fault
from interp.model.expressions import TRUE, Expr
from interp.model.indices import Dimension
from interp.model.model import Keep, Model


def apply_keeps(model: Model, bound: Bound) -> Bound:
    """Every condition is judged on all the data, so the order of the statements does not matter."""
    if not model.keeps:
        return bound
    known = Known(model, bound)

    def fails(keep: Keep) -> Expr:
        return both(negation(known.absence.absent(keep.condition)), negation(keep.condition))

    compute_checked(known, frozenset().union(*(keep.reads for keep in model.keeps)))
    dropped: dict[Dimension, np.ndarray] = {}
    for keep in model.keeps:
        check_arithmetic(known, keep)
        # A label that another `keep` drops needs no verdict from this one.
        undecided: Expr = TRUE
        for other in model.keeps:
            if other is not keep and other.name in keep.letters:
                undecided = both(undecided, negation(fails(other)))
        refuse_absent(known, keep.condition, undecided, "this `keep`", keep.span)
        dimension, codes = model.indices[keep.name].dimension, bound.axes[keep.name].codes
        dropped[dimension] = np.append(dropped.get(dimension, []), codes[known.mask(fails(keep), (keep.name,))])
    kept = bound.without(model, dropped)
    for letter, axis in kept.axes.items():
        if len(bound.axes[letter]) and not len(axis):
            index = model.indices[letter]
            culprit = next(
                (k for k in model.keeps if model.indices[k.name].dimension == index.dimension), model.keeps[0]
            )
            raise fault(f"`keep` leaves no {index.noun} for the index `{letter}`", culprit.span, "loosen the condition")
    return kept
