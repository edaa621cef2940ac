"""How far draws can be trusted."""

import numpy as np

LARGEST_PARETO_K = 0.7
MOST_TAILS_CHECKED = 200
FAR = 4
"""In widths of the 17-83% range: eight standard deviations of a normal distribution."""


def weights_ess(weights: np.ndarray) -> float:
    scaled = weights / weights.max()
    return float(scaled.sum() ** 2 / np.sum(scaled**2))


def pareto_k(values: np.ndarray) -> float:
    """The shape of a generalised Pareto fit to the largest values. Above 0.7, their mean cannot be estimated.

    The estimator is that of Zhang and Stephens (2009), with the tail length and prior of Vehtari et al. (2024).
    """
    size = int(np.ceil(min(len(values) / 5, 3 * np.sqrt(len(values)))))
    top = np.sort(np.partition(values, -size - 1)[-size - 1 :])
    excess = top[1:] - top[0]
    quartile = excess[int(size / 4 + 0.5) - 1]
    if not quartile > 1e-9 * top[-1]:
        # Ties: either the values have a ceiling, or a handful stand alone above the rest.
        return 0.0 if top[-1] <= 0 or top[0] > 1e-3 * top[-1] else np.inf
    number = 30 + int(np.sqrt(size))
    rates = 1 / excess[-1] + (1 - np.sqrt(number / (np.arange(number) + 0.5))) / (3 * quartile)
    shapes = np.log1p(-rates[:, None] * excess).mean(axis=1)
    fits = size * (np.log(-rates / shapes) - shapes - 1)
    rate = np.average(rates, weights=np.exp(fits - fits.max()))
    return float((size * np.log1p(-rate * excess).mean() + 5) / (size + 10))


def can_reweight(weights: np.ndarray, least_share: float) -> bool:
    """Whether draws with these weights keep this share of their effective size, with a tail that is safely light."""
    share = weights_ess(weights) / len(weights)
    return share > 0.99 or (share >= least_share and pareto_k(weights) <= LARGEST_PARETO_K - 0.1)


def has_far_tail(values: np.ndarray, weights: np.ndarray | float, draws: np.ndarray) -> bool:
    """Whether a few of these values, far outside the bulk of the draws, decide the variance."""
    low, median, high = np.quantile(draws, [0.17, 0.5, 0.83])
    distance = np.nan_to_num(np.abs(values - median))
    terms = weights * distance**2
    # Large weights on ordinary values are the sampler's matter, and say nothing about this quantity's tails.
    return bool(distance[np.argsort(terms)[-5:]].max() > FAR * (high - low) and pareto_k(terms) > LARGEST_PARETO_K)


def chain_mixing(chains: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The effective sample size and split R-hat of (chain, draw, quantity): the worse of the centre and the tails."""
    from numpyro.diagnostics import effective_sample_size, split_gelman_rubin
    from scipy import special

    flat = chains.reshape(-1, chains.shape[-1])
    ordered = np.sort(flat, axis=0)
    ranks = [
        np.searchsorted(every, column, "left") + np.searchsorted(every, column, "right")
        for every, column in zip(ordered.T, flat.T, strict=True)
    ]
    scores = special.ndtri(np.stack(ranks, axis=1) / (2 * len(flat))).reshape(chains.shape)
    half = chains.shape[1] // 2
    with np.errstate(all="ignore"):
        halves = np.concatenate([scores[:, :half], scores[:, -half:]])
        sizes = np.stack([effective_sample_size(halves), effective_sample_size(np.abs(halves))])
        r_hat = np.fmax(split_gelman_rubin(scores), split_gelman_rubin(np.abs(scores)))
    return np.where(sizes > 0, np.minimum(sizes, len(flat)), len(flat)).min(axis=0), r_hat
