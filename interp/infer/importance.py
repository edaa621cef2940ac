"""Adaptive importance sampling, twice over: two runs that share nothing must agree."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.diagnostics import LARGEST_PARETO_K, pareto_k, weights_ess
from interp.infer.modes import Mode, find_modes, mode_at
from interp.infer.proposal import Component, Proposal
from interp.infer.sample import Sample
from interp.infer.screening import NumericalFailure, log_weights, screened_prior
from interp.progress import Progress, silent

MOST_UNKNOWNS = 120
MOST_ROUNDS = 14
BATCH = 512
MOST_COMPONENTS = 6
FINAL_ATTEMPTS = 4
MOST_PATCHES = 3
LEAST_EFFICIENCY = 0.01
LARGEST_DISAGREEMENT = 4.5
"""In standard errors."""
_DIFFERED = "two independent runs differed"


@dataclass(frozen=True)
class Weighted:
    points: np.ndarray
    log_weights: np.ndarray
    batches: Sequence = ()
    """As `Compiled.complete` takes them."""

    @cached_property
    def weights(self) -> np.ndarray:
        weights = np.exp(self.log_weights - self.log_weights.max())
        return weights / weights.sum()

    @cached_property
    def ess(self) -> float:
        return weights_ess(self.weights)

    @property
    def efficiency(self) -> float:
        return self.ess / len(self.points)

    @cached_property
    def pareto_k(self) -> float:
        return pareto_k(self.weights)

    @property
    def log_evidence(self) -> float:
        return float(self.log_weights.max() - np.log(self.weights.max() * len(self.points)))

    def tempered(self, ess: float) -> np.ndarray:
        """Weights flattened just enough to give this effective size. Only adaptation uses them."""
        relative, power = self.log_weights - self.log_weights.max(), 1.0
        while weights_ess(weights := np.exp(power * relative)) < ess and power > 1e-9:
            power *= 0.7
        return weights

    def resampled(self, rng: np.random.Generator, number: int) -> np.ndarray:
        levels = (np.arange(number) + rng.random()) / number * (1 - 1e-9)
        return self.points[rng.permutation(np.searchsorted(np.cumsum(self.weights), levels, "right"))]


def sample_by_importance(compiled: Compiled, rng: np.random.Generator, draws: int, progress: Progress) -> Sample:
    """If the sample is in doubt, its points are places from which to start chains."""
    wanted = 1.5 * max(draws, 2000)
    runs = [_Run(compiled, own, progress) for own in rng.spawn(2)]
    with ThreadPoolExecutor(len(runs)) as threads:
        pending = [threads.submit(run.sample, wanted) for run in runs]
        compiled.prepare_completion()
        try:
            first, second = (each.result() for each in pending)
        except NumericalFailure as failure:
            return Sample("importance", np.zeros((1, 0, compiled.dimension)), doubt=str(failure))
        finally:
            for run in runs:
                run.cancelled = True

    ess = 4 / (1 / first.ess + 1 / second.ess)
    diagnostics = {
        "weights_ess": ess,
        "pareto_k": max(first.pareto_k, second.pareto_k),
        "disagreement": disagreement(first, second),
        "proposals": len(first.points) + len(second.points),
        "log_evidence": float(np.logaddexp(first.log_evidence, second.log_evidence) - math.log(2)),
    }
    if doubt := _doubt(diagnostics, wanted):
        return Sample("importance", np.concatenate([run.starts() for run in runs])[None], None, diagnostics, doubt)
    points = np.stack([each.resampled(rng, draws // 2) for each in (first, second)])
    weighted = first.points[:4000], first.weights[:4000]
    start = None if any(run.has_several_modes for run in runs) else runs[0].proposal
    return Sample("importance", points, 1 / (1 / ess + 1 / draws), diagnostics, weighted=weighted, proposal=start)


def sample_again(compiled: Compiled, start: Proposal, rng: np.random.Generator, number: int) -> Weighted | None:
    """One run from a proposal that suited similar data. None unless it gives half of `number` as effective draws."""
    run, efficiency = _Run(compiled, rng, silent), 0.0
    run.proposal = start
    with np.errstate(all="ignore"), contextlib.suppress(NumericalFailure):
        for _ in range(MOST_ROUNDS):
            pilot = run.weighted(max(BATCH, 100 * compiled.dimension), "adapting")
            before, efficiency = efficiency, pilot.efficiency
            if efficiency > 0.6 or 0.1 < efficiency < 1.15 * before:
                break
            run.learn(pilot, split=False)
        for _ in range(3 if efficiency > 0.1 else 0):
            final = run.weighted(BATCH * max(math.ceil(0.55 * number / efficiency / BATCH), 2), "sampling", [])
            if final.ess >= number / 2 and final.pareto_k <= LARGEST_PARETO_K:
                return final
            efficiency = max(0.9 * final.efficiency, 0.1)
            run.learn(final, split=False)
    return None


def disagreement(first: Weighted, second: Weighted) -> float:
    """The largest difference between two runs, in standard errors: in the evidence or any coordinate's quantiles."""
    noise = sum(max(1 / each.ess - 1 / len(each.points), 1e-9) for each in (first, second))
    worst = abs(first.log_evidence - second.log_evidence) / math.sqrt(noise)
    some = np.concatenate([each.resampled(np.random.default_rng(0), 1000) for each in (first, second)])
    for cut in np.quantile(some, [0.05, 0.5, 0.95], axis=0):
        below = [each.points < cut for each in (first, second)]
        shares = [each.weights @ flags for each, flags in zip((first, second), below, strict=True)]
        mean = (shares[0] + shares[1]) / 2
        variance = sum(
            (each.weights**2 @ flags) * (1 - 2 * mean) + mean**2 / each.ess
            for each, flags in zip((first, second), below, strict=True)
        )
        worst = max(worst, float(np.max(np.abs(shares[0] - shares[1]) / np.sqrt(variance + 1e-12))))
    return worst


def runs_disagree(sample: Sample) -> bool:
    """Whether the two runs differ although each looked sound."""
    return sample.doubt.startswith(_DIFFERED)


def _doubt(diagnostics: dict[str, float], wanted: float) -> str:
    if not diagnostics["weights_ess"] >= wanted * 2 / 3:
        return f"the weights gave only {diagnostics['weights_ess']:.0f} effective draws"
    if not diagnostics["pareto_k"] <= LARGEST_PARETO_K:
        return f"the weights had a heavy tail (Pareto k {diagnostics['pareto_k']:.2f})"
    if not diagnostics["disagreement"] <= LARGEST_DISAGREEMENT:
        return f"{_DIFFERED} by {diagnostics['disagreement']:.1f} standard errors"
    return ""


class _Run:
    def __init__(self, compiled: Compiled, rng: np.random.Generator, progress: Progress) -> None:
        self._compiled, self._rng, self._progress = compiled, rng, progress
        self._spare = np.zeros((0, compiled.dimension))
        self.cancelled = self.has_several_modes = False

    def sample(self, wanted: float) -> Weighted:
        """The weights returned are untempered, and from a fresh batch of a frozen proposal."""
        with np.errstate(all="ignore"):
            self.proposal = self._first_proposal()
            efficiency = self._adapt()
            for _ in range(FINAL_ATTEMPTS):
                hopeless = efficiency < LEAST_EFFICIENCY
                final = self.weighted(4000 if hopeless else int(1.15 * wanted / efficiency), "sampling")
                if hopeless or (final.ess >= 0.8 * wanted and final.pareto_k <= LARGEST_PARETO_K):
                    break
                efficiency = (efficiency + final.efficiency) / 2
                if final.efficiency > 0.5:
                    self._patch(final)
                else:
                    self.learn(Weighted(final.points[:60_000], final.log_weights[:60_000]), split=True)
        return final

    def starts(self) -> np.ndarray:
        """A point in each mode that matters."""
        pairs = zip(self.proposal.components, self.proposal.masses, strict=True)
        return np.concatenate([component.draw(self._rng, 1, wide=False) for component, mass in pairs if mass > 0.003])

    def _first_proposal(self) -> Proposal:
        points, log_prior, log_likelihood = screened_prior(self._compiled, self._rng)
        if len(points) < 4:
            raise NumericalFailure("almost no draw from the priors could have given the data")
        low, high = np.quantile(points, [0.16, 0.84], axis=0)
        number = int(np.clip(100 // self._compiled.dimension, 4, 24))
        best = np.argsort(-(log_prior + log_likelihood))[: number // 2]
        starts = np.concatenate([points[best], points[: number // 2]])
        self._progress("finding the modes", None)
        modes = find_modes(self._log_posterior, starts, np.maximum((high - low) / 2, 1e-300))
        masses = np.exp([mode.log_mass - modes[0].log_mass for mode in modes])
        self.has_several_modes = masses[1:].sum() > 1e-3
        return Proposal([Component.normal(mode.point, 1.1 * mode.factor) for mode in modes], masses / masses.sum())

    def _adapt(self) -> float:
        """Refit the proposal until it stops improving. Returns its efficiency."""
        size, history = max(2000, 150 * self._compiled.dimension), [0.0]
        for _ in range(MOST_ROUNDS):
            batch = self.weighted(size, "adapting")
            history.append(batch.efficiency)
            stalled = len(history) > 3 and history[-1] < 1.15 * max(history[-3:-1])
            can_split = len(self.proposal.components) < MOST_COMPONENTS and batch.ess > 40 * self._compiled.dimension
            self.learn(batch, split=stalled and can_split and history[-1] < 0.3)
            if history[-1] > 0.6 or (stalled and (history[-1] > 0.3 or (len(history) > 7 and not can_split))):
                break
        return history[-1]

    def learn(self, batch: Weighted, split: bool) -> None:
        size = self._compiled.dimension
        split = split and len(self.proposal.components) < MOST_COMPONENTS and batch.ess > 40 * size
        weights = batch.tempered(min(len(batch.points) / 10, 10 * size + 60))
        proposal = self.proposal.split() if split else self.proposal
        for _ in range(5 if split else min(len(proposal.components), 2)):
            proposal = proposal.refitted(batch.points, weights)
        self.proposal = proposal

    def _patch(self, batch: Weighted) -> None:
        """Refitting follows the bulk. Where only a thin, bending tail is missed, add components along it."""
        components, masses = self.proposal.components, self.proposal.masses
        widths, patches = components[masses.argmax()].scale / 4, list[Mode]()
        for point in batch.points[np.argsort(-batch.log_weights)[:20]]:
            if len(patches) < MOST_PATCHES and not any(patch.holds(point) for patch in patches):
                patches.append(mode_at(self._log_posterior, point, self._log_posterior(point[None])[0], widths))
        added = [Component.normal(patch.point, 1.3 * patch.factor) for patch in patches]
        self.proposal = Proposal([*components, *added], np.append(masses, np.zeros(len(added))))

    def weighted(self, number: int, stage: str, batches: list | None = None) -> Weighted:
        points = self.proposal.draw(self._rng, number, self._from_prior)
        log_prior, log_likelihood = self._evaluate(points, stage, batches)
        log_proposal = self.proposal.log_density(points, np.nan_to_num(log_prior, nan=-np.inf, neginf=-np.inf))
        found = log_weights(self._compiled, points, log_prior, log_likelihood, log_proposal)
        if not np.isfinite(found.max()):
            raise NumericalFailure("no proposal had any weight")
        return Weighted(np.where(np.isfinite(points), points, 0.0), found, batches or ())

    def _from_prior(self, number: int) -> np.ndarray:
        """A whole batch costs no more than a few points, so the rest are kept for the next rounds."""
        if len(self._spare) < number:
            self._spare = self._compiled.prior_points(self._rng, max(number, BATCH))
        points, self._spare = self._spare[:number], self._spare[number:]
        return points

    def _log_posterior(self, points: np.ndarray) -> np.ndarray:
        """For the search for modes, whose wild steps prove nothing by being NaN."""
        total = np.add(*self._evaluate(points, "finding the modes"))
        return np.where(np.isfinite(total), total, -np.inf)

    def _evaluate(self, points: np.ndarray, stage: str, batches: list | None = None) -> np.ndarray:
        parts = []
        for part in self._compiled.log_densities(points, batches):
            if self.cancelled:
                raise NumericalFailure("the other run ended")
            parts.append(part)
            self._progress(stage, len(parts) * len(parts[0][0]) / len(points))
        return np.concatenate(parts, axis=1)
