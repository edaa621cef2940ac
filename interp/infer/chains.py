"""Whether the chains of NUTS can be trusted; if not, which unknown is the cause and what the user can try."""

from __future__ import annotations

from typing import Any

import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.diagnostics import chain_mixing
from interp.infer.survey import named, nearest

LARGEST_R_HAT = 1.01
LEAST_ESS = 400
LARGEST_DIVERGENT_SHARE = 0.001
ONE_MODE = (
    "If only one is physical, confine the prior to it with `lower=` or `upper=`; if not, fit each in turn that way"
)


def chain_diagnostics(points: np.ndarray, diverging: np.ndarray) -> dict[str, Any]:
    ess, r_hat = chain_mixing(points)
    return {
        "r_hat": float(np.nan_to_num(r_hat, nan=np.inf, posinf=np.inf).max()),
        "least_ess": float(ess.min()),
        "divergences": int(diverging.sum()),
        "iterations": diverging.size,
    }


def divergent_share(found: dict[str, Any]) -> float:
    return found["divergences"] / found["iterations"]


def are_sound(found: dict[str, Any]) -> bool:
    is_mixed = found["r_hat"] <= LARGEST_R_HAT and found["least_ess"] >= LEAST_ESS
    return is_mixed and divergent_share(found) <= LARGEST_DIVERGENT_SHARE


def unsound_doubt(compiled: Compiled, points: np.ndarray, diverging: np.ndarray, found: dict[str, Any]) -> str:
    """For (chain, draw, coordinate) that are not sound."""
    flat = np.concatenate(points)
    low, high = np.quantile(points, [0.05, 0.95], axis=1)
    gaps = (low.max(axis=0) - high.min(axis=0)) / (np.median(high - low, axis=0) + 1e-300)
    if gaps.max() > 0 and (high > low).all():
        entry, values = named(compiled, at := int(gaps.argmax()), nearest(flat, at, np.median(points[..., at], 1)))
        return (
            f"the posterior seems to have separate modes, whose shares are unknown: the chains of NUTS settled with "
            f"{entry} near {min(values):.3g} and near {max(values):.3g} (R-hat {found['r_hat']:.2f}). {ONE_MODE}"
        )
    if divergent_share(found) > LARGEST_DIVERGENT_SHARE and diverging.any():
        failed = points[diverging]
        middles = np.median(failed, axis=0)
        at = int(np.abs(np.mean(flat < middles, axis=0) - 0.5).argmax())
        entry, values = named(compiled, at, nearest(failed, at, middles[[at]]))
        return (
            f"{found['divergences']} of {found['iterations']} steps of NUTS diverged, typically with {entry} near "
            f"{values[0]:.3g}, so the posterior narrows to a funnel or meets a wall there. If that is a spread near "
            "zero, fix it or give its prior a `lower=`; if it is the edge of an `if`, a bound or a `Uniform`, smooth it"
        )
    at = int(np.nan_to_num(chain_mixing(points)[1], nan=np.inf).argmax())
    entry, values = named(compiled, at, nearest(flat, at, np.quantile(flat[:, at], [0.01, 0.99])))
    return (
        f"NUTS moved too slowly through the values of {entry}, from {min(values):.3g} to {max(values):.3g} (R-hat "
        f"{found['r_hat']:.3f}, {found['least_ess']:.0f} effective draws). The data may hardly constrain it, or only "
        "together with another unknown: give it a narrower prior, fix one of the two, or raise --draws"
    )
