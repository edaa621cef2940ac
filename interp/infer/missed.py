"""Chains that all miss the same part of a posterior agree perfectly. This looks for mass where they did not go."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from interp.infer.chains import ONE_MODE
from interp.infer.compiled import Compiled
from interp.infer.modes import Mode
from interp.infer.run import MOST_FOR_FAR_TAILS, Run
from interp.infer.screening import NumericalFailure, screened_prior
from interp.infer.search import Search
from interp.infer.survey import named, nearest
from interp.progress import silent

LARGEST_SEARCHED = 400
"""Coordinates. The curvature at a mode takes the square of this many densities."""
LEAST_MISSED = 0.005
SLICES = 200


def missed_doubt(
    compiled: Compiled, points: np.ndarray, ess: float, hints: np.ndarray, rng: np.random.Generator
) -> str:
    """`hints` are points from which to search, besides the usual ones."""
    if compiled.dimension > LARGEST_SEARCHED:
        return ""
    # Sound chains leave about 1/ess of the posterior beyond their last draw.
    least, hints = max(LEAST_MISSED, 10 / min(ess, len(points))), np.concatenate([points[:1], hints])
    return _missed_mode(compiled, points, least, hints, rng) or _missed_slice(compiled, points, least, hints, rng)


def _missed_mode(
    compiled: Compiled, points: np.ndarray, least: float, hints: np.ndarray, rng: np.random.Generator
) -> str:
    prior, log_prior, log_likelihood = screened_prior(compiled, rng)
    # Under a narrow `Uniform` likelihood, hardly any draw from the priors may be possible.
    if len(prior) < 4:
        return ""
    search = Search(compiled.log_densities, prior, follow_data=True)
    for at, mode, share in _unvisited(search, search.from_prior(log_prior + log_likelihood, hints), points, rng):
        if share > least:
            middle = nearest(points, at, np.median(points[:, [at]], axis=0))
            entry, (missed, seen) = named(compiled, at, np.vstack([mode.point, middle]))
            return (
                f"the posterior has another mode, with {entry} near {missed:.3g}, but the chains of NUTS all stayed "
                f"near {seen:.3g}. {ONE_MODE}"
            )
    return ""


def _unvisited(
    search: Search, modes: list[Mode], points: np.ndarray, rng: np.random.Generator
) -> Iterator[tuple[int, Mode, float]]:
    """Each mode that has few draws near it in some coordinate, with a lower bound on the mass that they lack.

    The bound is how often a Metropolis jump from the draws to that mode would be accepted. Unlike Laplace's
    approximation, it is not fooled by the neck of a funnel, which is high and holds nothing.
    """

    def are_near(mode: Mode, points: np.ndarray) -> np.ndarray:
        return np.abs(points - mode.point) < 3 * np.linalg.norm(mode.factor, axis=1)

    visits = [are_near(mode, points).mean(axis=0) for mode in modes]
    homes = [mode for mode, shares in zip(modes, visits, strict=True) if shares.min() > 0.5][:1]
    if len(points) > 2 * points.shape[1]:
        factor = np.linalg.qr((points - points.mean(axis=0)) / np.sqrt(len(points))).R.T
        homes.append(Mode(points.mean(axis=0), factor * np.sign(np.diag(factor)), 0.0))
    some = rng.permutation(points)[:1000]
    heights = search.log_density(some)
    for mode, shares in zip(modes, visits, strict=True):
        at = int(shares.argmin())
        for home in homes if shares[at] < 0.1 else ():
            moved = mode.point + (some - home.point) @ home.whitening @ mode.factor.T
            gain = search.log_density(moved) - heights + np.sum(np.log(np.diag(mode.factor) / np.diag(home.factor)))
            yield at, mode, np.mean(np.exp(np.minimum(gain, 0)) * are_near(mode, moved)[:, at]) - 2 * shares[at]


def _missed_slice(
    compiled: Compiled, points: np.ndarray, least: float, hints: np.ndarray, rng: np.random.Generator
) -> str:
    """Weights too poor to give the whole posterior can still show that a slice of it holds more than the chains say."""
    if compiled.dimension > MOST_FOR_FAR_TAILS:
        return ""
    try:
        run = Run(compiled, rng, silent).sample(3000, hints)
    except NumericalFailure:
        return ""
    for at, cuts in enumerate(np.quantile(points, np.arange(1, SLICES) / SLICES, axis=0).T):
        slices = np.searchsorted(cuts, run.points[:, at])
        shares, variances = (np.bincount(slices, run.weights**power) for power in (1, 2))
        worst = int(np.argmax(at_least := shares - 3 * np.sqrt(variances)))
        rest = run.weights[slices != worst]
        # Weights that fail everywhere else would make any slice look heavy.
        if at_least[worst] > 2 * (1 / SLICES + least) and rest.sum() > 10 * rest.max(initial=0):
            side = "beyond" if worst in (0, SLICES - 1) else "near"
            entry, (value,) = named(compiled, at, nearest(points, at, cuts[[min(worst, SLICES - 2)]]))
            return (
                f"about {shares[worst]:.0%} of the posterior has {entry} {side} "
                f"{value:.3g}, where NUTS hardly went. The data do not rule such values out: if other knowledge does, "
                "say so with a narrower prior, or with `lower=` and `upper=`"
            )
    return ""
