"""The proposal of importance sampling: a mixture of skewed normals, a wide Student-t around each, and the prior."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from interp.infer.diagnostics import weights_ess

WIDE_STRETCH = 1.6
LEAST_SHARE = 0.04
"""Every component is drawn from this often at least, so that a small mode is measured, not lost."""

_KNEE = 2.0
_SCORES = np.linspace(-2.25, 2.25, 13)
_POWERS = np.array([0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.45, 1.7, 2.0, 2.4, 3.0])


@dataclass(frozen=True)
class Tails:
    """The shares of the draws that come from the wide Student-ts and from the prior."""

    wide: float = 0.10
    prior: float = 0.05
    df: float = 4
    are_fitted: bool = False
    """Whether the shares follow the posterior, and leave the components to fit only what these two do not cover."""


FAR_TAILS = Tails(0.25, 0.15, df=0.7, are_fitted=True)
"""For a posterior with much of its mass hundreds of widths from any mode."""


@dataclass(frozen=True)
class Component:
    """A correlated normal `z`, with each coordinate's two tails stretched by their own powers."""

    centre: np.ndarray
    scale: np.ndarray
    left: np.ndarray
    right: np.ndarray
    factor: np.ndarray

    @classmethod
    def normal(cls, centre: np.ndarray, factor: np.ndarray) -> Component:
        scale = np.linalg.norm(factor, axis=1)
        return cls(centre, scale, np.ones_like(scale), np.ones_like(scale), factor / scale[:, None])

    def draw(self, rng: np.random.Generator, number: int, df: float | None = None) -> np.ndarray:
        """With `df`, from the wide Student-t around it."""
        z = rng.standard_normal((number, len(self.centre))) @ self.factor.T
        if df:
            return self.centre + self.scale * WIDE_STRETCH * z / np.sqrt(rng.chisquare(df, (number, 1)) / df)
        return self.centre + self.scale * _stretched(z, np.where(z < 0, self.left, self.right))

    def log_densities(self, points: np.ndarray, df: float) -> tuple[np.ndarray, np.ndarray]:
        """Of the component itself, and of the wide Student-t around it."""
        size, whiten = len(self.centre), np.linalg.inv(self.factor).T
        log_volume = np.sum(np.log(self.scale * np.diag(self.factor)))
        scaled = (points - self.centre) / self.scale
        z, log_slope = _unstretched(scaled, np.where(scaled < 0, self.left, self.right))
        own = -_squared_length(z @ whiten) / 2 - log_slope.sum(axis=1) - size * math.log(2 * math.pi) / 2
        distance = _squared_length(scaled @ whiten) / (df * WIDE_STRETCH**2)
        constant = math.lgamma((df + size) / 2) - math.lgamma(df / 2)
        constant -= size * math.log(df * math.pi * WIDE_STRETCH**2) / 2
        wide = constant - (df + size) / 2 * np.log1p(distance)
        return np.nan_to_num(own, nan=-np.inf) - log_volume, wide - log_volume

    def halves(self) -> list[Component]:
        """Two components, either side of the longest axis."""
        way = np.linalg.svd(self.factor)[0][:, 0] * np.linalg.norm(self.factor, 2) * self.scale
        return [Component.normal(self.centre + side * way, self.scale[:, None] * self.factor) for side in (-0.8, 0.8)]


@dataclass(frozen=True)
class Proposal:
    components: list[Component]
    masses: np.ndarray
    """The posterior's share that each component stands for."""
    tails: Tails = Tails()

    @property
    def main(self) -> Component:
        return self.components[self.masses.argmax()]

    @property
    def _shares(self) -> np.ndarray:
        """Of each component and its Student-t in turn, and last of the prior."""
        floored, tails = np.maximum(self.masses, LEAST_SHARE), self.tails
        return np.append(np.outer(floored / floored.sum(), [1 - tails.prior - tails.wide, tails.wide]), tails.prior)

    def draw(self, rng: np.random.Generator, number: int, prior: Callable[[int], np.ndarray]) -> np.ndarray:
        *counts, from_prior = rng.multinomial(number, self._shares)
        kinds = itertools.product(self.components, [None, self.tails.df])
        parts = [component.draw(rng, count, df) for (component, df), count in zip(kinds, counts, strict=True)]
        return rng.permutation(np.concatenate([*parts, *([prior(from_prior)] if from_prior else [])]))

    def log_density(self, points: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
        return np.logaddexp.reduce(self._parts(points, log_prior))

    def _parts(self, points: np.ndarray, log_prior: np.ndarray) -> np.ndarray:
        parts = [density for each in self.components for density in each.log_densities(points, self.tails.df)]
        return np.stack([*parts, log_prior]) + np.log(self._shares)[:, None]

    def refitted(self, points: np.ndarray, weights: np.ndarray, log_prior: np.ndarray) -> Proposal:
        """One step of expectation-maximisation on weighted points."""
        points, log_prior, weights = (each[weights > 0] for each in (points, log_prior, weights / weights.sum()))
        owned, tails = weights[None], self.tails
        if tails.are_fitted:
            parts = weights * special.softmax(self._parts(points, log_prior), axis=0)
            owned, wide, prior = parts[:-1:2], parts[1::2].sum(), parts[-1].sum()
            # A tenth is kept for each of the three.
            tails = dataclasses.replace(tails, wide=0.1 + 0.7 * wide, prior=0.1 + 0.7 * prior)
        elif len(self.components) > 1:
            pairs = (each.log_densities(points, tails.df) for each in self.components)
            each = [np.logaddexp(own, wide - 3) for own, wide in pairs]
            owned = weights * special.softmax(np.stack(each) + np.log(self.masses + 1e-12)[:, None], axis=0)
        components = [_fitted(points, share) or old for old, share in zip(self.components, owned, strict=True)]
        masses = owned.sum(axis=1) + 1e-300
        return Proposal(components, masses / masses.sum(), tails)

    def with_added(self, components: list[Component]) -> Proposal:
        """They are drawn from as seldom as any may be."""
        return Proposal([*self.components, *components], np.append(self.masses, np.zeros(len(components))), self.tails)

    def split(self) -> Proposal:
        """With the heaviest component in two, to follow a posterior that bends."""
        top = int(self.masses.argmax())
        others = [component for place, component in enumerate(self.components) if place != top]
        masses = np.append(np.delete(self.masses, top), [self.masses[top] / 2] * 2)
        return Proposal([*others, *self.components[top].halves()], masses, self.tails)


def _squared_length(rows: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->i", rows, rows)


def _stretched(z: np.ndarray, power: np.ndarray) -> np.ndarray:
    return np.sign(z) * _KNEE * np.expm1(power * np.log1p(np.abs(z) / _KNEE)) / power


def _unstretched(x: np.ndarray, power: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The inverse of `_stretched`, and the log of its slope there."""
    log_base = np.log1p(power * np.abs(x) / _KNEE) / power
    return np.copysign(_KNEE * np.expm1(log_base), x), (power - 1) * log_base


def _fitted(points: np.ndarray, weights: np.ndarray) -> Component | None:
    """None if the points are too few to say anything."""
    if not weights.sum() > 0 or (ess := weights_ess(weights)) < 2 * points.shape[1] + 10:
        return None
    kept = weights > 1e-9 * weights.max()
    points, weights = points[kept], weights[kept] / weights[kept].sum()
    centre = weights @ points
    scale = np.sqrt(weights @ (points - centre) ** 2)
    left = right = np.ones_like(centre)
    if not (scale > 0).all():
        return None
    z = (points - centre) / scale
    if ess > 200:
        shift, stretch, left, right = _tails(z, weights)
        centre, scale, z = centre + scale * shift, scale * stretch, (z - shift) / stretch
        z = _unstretched(z, np.where(z < 0, left, right))[0].clip(-4.5, 4.5)
    covariance = (z.T * weights) @ z
    # Correlations no larger than their noise are dropped: with many unknowns, the noise would add up.
    correlation = covariance / np.sqrt(np.outer(*[np.diag(covariance)] * 2))
    trusted = correlation**2 / (correlation**2 + 4 * (1 - correlation**2) ** 2 / ess)
    for candidate in (covariance * trusted, covariance):
        if np.isfinite(candidate).all() and np.linalg.eigvalsh(candidate)[0] > max(
            np.linalg.eigvalsh(covariance)[0] / 2, 1e-13
        ):
            return Component(centre, scale, left, right, np.linalg.cholesky(candidate))
    return None


def _tails(z: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    """For each coordinate, the shift, stretch and two powers that best match its weighted quantiles."""
    levels = special.ndtr(_SCORES)
    order = np.argsort(z.T, axis=1)
    quantiles = np.stack([np.interp(levels, np.cumsum(weights[at]), z[at, k]) for k, at in enumerate(order)], axis=1)
    left, right = (each.ravel() for each in np.meshgrid(_POWERS, _POWERS))
    curves = _stretched(_SCORES, np.where(_SCORES < 0, left[:, None], right[:, None]))
    precision = np.exp(-(_SCORES**2)) / (levels * (1 - levels))
    precision /= precision.sum()
    centred = curves - (curves @ precision)[:, None]
    overlap, length = (centred * precision) @ quantiles, (centred**2 @ precision)[:, None]
    best = np.argmax(overlap**2 / length, axis=0)
    stretch = np.maximum(np.take_along_axis(overlap / length, best[None], 0)[0], 1e-6)
    return precision @ quantiles - stretch * (curves @ precision)[best], stretch, left[best], right[best]
