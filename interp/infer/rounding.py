"""Notices a posterior that only rounding has cut off. Its draws can pass every diagnostic, and mean nothing."""

from __future__ import annotations

import math

import jax
import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.survey import named, owners, survey
from interp.model.expressions import Law

SHARE = 0.002
"""Of the draws: with fewer at a limit, what lies beyond it moves no reported quantile."""
FARTHEST_LOG = 300
"""The square of exp(-354) is zero in float64."""
FARTHEST_LOGIT = 33
"""The logistic function of 37 is 1."""
SHARPEST = 1e13
"""A spread this many times smaller than its datum is within a thousand roundings of it."""
SHARPEST_IN_DOUBT = 1e7
"""Chains that are already in doubt may have stuck on the way down."""


def rounding_doubt(compiled: Compiled, points: np.ndarray, in_doubt: bool = False) -> str:
    """Empty unless some of these draws lie where float64 runs out."""
    posterior, names = compiled.posterior, owners(compiled)
    ends = np.argpartition(points, [place := int(SHARE * len(points)), -place - 1], axis=0)[[place, -place - 1]]
    low, high = np.take_along_axis(points, ends, axis=0)
    depths = np.where(posterior.is_bounded, np.maximum(-low, high), -low)
    extreme = points[np.where(posterior.is_bounded & (high > -low), ends[1], ends[0])[deepest := int(depths.argmax())]]
    sharpest = SHARPEST_IN_DOUBT if in_doubt else SHARPEST
    # The survey has to be compiled, so first ask whether any coordinate could be the log of so small a spread.
    largest = max((np.nanmax(np.abs(x), initial=0) for x in jax.tree.leaves(posterior.inputs.arrays)), default=0)
    if largest * np.exp(min(depths[deepest], FARTHEST_LOG)) > sharpest / 100:
        for data, sharpness in survey(compiled, extreme).sharpness.items():
            if sharpness > sharpest:
                return (
                    f"the spec can fit values of `{data}` exactly, so their spread shrinks to zero and the posterior "
                    "has no finite total. Look for identical or repeated values; if they are real, add a fixed noise "
                    f"to the spread of `{data}`, such as its rounding error, or give that spread's prior a `lower=`"
                )
    has_top = np.isin(names, [name for name in posterior.coordinates if _has_top(posterior.model.latents[name])])
    beyond = posterior.is_bounded & ((depths > FARTHEST_LOG) | (has_top & (high > FARTHEST_LOGIT)))
    if not beyond.any():
        return ""
    at = int(beyond.argmax())
    entry, (value,) = named(compiled, at, points[ends[[int(high[at] > FARTHEST_LOGIT)], at]])
    return (
        f"{entry} piles up at {round(value, 12):.6g}, closer than the computer's numbers can tell apart. Fix it at "
        "that value, or give it a prior with less weight there; if it is a spread, also look for identical data"
    )


def _has_top(law: Law) -> bool:
    """Whether its coordinates are logits, and not logs."""
    has_bottom = math.isfinite(law.family.support[0]) or "lower" in law.roles
    return bool(law.family.spans) or (has_bottom and (math.isfinite(law.family.support[1]) or "upper" in law.roles))
