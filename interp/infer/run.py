"""One run of importance sampling: it builds a proposal on the modes, adapts it, and draws from it."""

from __future__ import annotations

import contextlib
import math

import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.diagnostics import LARGEST_PARETO_K
from interp.infer.modes import NEGLIGIBLE, Mode, mode_at
from interp.infer.proposal import FAR_TAILS, Component, Proposal, Tails
from interp.infer.screening import NumericalFailure, log_weights, screened_prior
from interp.infer.search import LEAST_MASS, Search, has_heavy_tails, most_modes
from interp.infer.weighted import Weighted
from interp.progress import Progress

MOST_FOR_FAR_TAILS = 10
"""Unknowns. With more, draws far from the modes are all wasted."""
MOST_ROUNDS = 14
BATCH = 512
MOST_SPLITS = 5
FINAL_ATTEMPTS = 6
MOST_PATCHES = 3
MOST_WIDENING = 30
LEAST_EFFICIENCY = 0.02
LARGEST_LOG_WEIGHT = math.log(30)
"""Relative to the mean. Points that would have more are in effect left out of the proposal."""


class Run:
    def __init__(self, compiled: Compiled, rng: np.random.Generator, progress: Progress) -> None:
        self._compiled, self._rng, self._progress = compiled, rng, progress
        self._spare = np.zeros((0, compiled.dimension))
        self._modes: list[Mode] = []
        self.cancelled = False

    def sample(self, wanted: float, hints: np.ndarray | None) -> Weighted:
        """The weights returned are untempered, and from a fresh batch of a frozen proposal."""
        with np.errstate(all="ignore"):
            self.proposal = self._first_proposal(hints)
            final = self._adapt()
            efficiency = final.efficiency
            allowance = wanted / LEAST_EFFICIENCY
            for attempt in range(1, FINAL_ATTEMPTS + 1):
                hopeless = efficiency < LEAST_EFFICIENCY
                self._restore_modes(final.log_evidence)
                final = self._weighted(4000 if hopeless else int(1.15 * wanted / efficiency), "sampling")
                is_sound = final.ess >= 0.8 * wanted and final.pareto_k <= LARGEST_PARETO_K
                needs_patch = self._compiled.dimension <= MOST_FOR_FAR_TAILS and _misses_thin_tail(final)
                efficiency, allowance = (efficiency + final.efficiency) / 2, allowance - len(final.points)
                is_last = attempt == FINAL_ATTEMPTS or wanted / efficiency > allowance
                if is_last or (is_sound and not needs_patch):
                    break
                if final.efficiency < (0.3 if needs_patch else 0.5):
                    self._learn(final.first(60_000), split=True)
                if needs_patch or final.efficiency >= 0.5:
                    self._patch(final)
        return final

    def sample_again(self, start: Proposal, number: int) -> Weighted | None:
        """From a proposal that suited similar data.

        None unless it gives half of `number` as effective draws, and no other mode comes to light.
        """
        self.proposal, efficiency = start, 0.0
        with np.errstate(all="ignore"), contextlib.suppress(NumericalFailure):
            for _ in range(MOST_ROUNDS):
                pilot = self._weighted(max(BATCH, 100 * self._compiled.dimension), "adapting")
                before, efficiency = efficiency, pilot.efficiency
                if efficiency > 0.6 or 0.1 < efficiency < 1.15 * before:
                    break
                self._learn(pilot, split=False)
            # A proposal that has spread so far may have lost sight of a narrow mode where it began.
            if efficiency <= 0.1 or (self.proposal.main.scale > MOST_WIDENING * start.main.scale).any():
                return None
            for _ in range(3):
                final = self._weighted(BATCH * max(math.ceil(0.55 * number / efficiency / BATCH), 2), "sampling", [])
                if final.ess >= number / 2 and final.pareto_k <= LARGEST_PARETO_K:
                    self._look_around(final)
                    return None if self.leaves_out_modes(final) else final
                efficiency = max(0.9 * final.efficiency, 0.1)
                self._learn(final, split=False)
        return None

    @property
    def has_several_modes(self) -> bool:
        return sum(math.exp(mode.log_mass - self._modes[0].log_mass) for mode in self._modes[1:]) > LEAST_MASS

    def leaves_out_modes(self, final: Weighted) -> bool:
        """Whether modes that the proposal hardly visits hold enough of the posterior to matter."""
        with np.errstate(all="ignore"):
            return sum(self._mass_left_out(mode, final.log_evidence) for mode in self._modes) > LEAST_MASS

    def _restore_modes(self, log_evidence: float) -> None:
        """Refitting follows the bulk, and can draw a component away from a small mode or the neck of a funnel."""
        modes = self._modes[: most_modes(self._compiled.dimension)]
        self._add([mode for mode in modes if self._mass_left_out(mode, log_evidence) > LEAST_MASS / 4], 1.1)

    def _add(self, modes: list[Mode], stretch: float) -> None:
        self.proposal = self.proposal.with_added([Component.normal(x.point, stretch * x.factor) for x in modes])

    def _mass_left_out(self, mode: Mode, log_evidence: float) -> float:
        """By sampling, since Laplace's approximation can be far too large in the neck of a funnel."""
        at_top = mode.height - log_evidence - self.proposal.log_density(mode.point[None], np.full(1, -np.inf))[0]
        if at_top < LARGEST_LOG_WEIGHT or mode.log_mass < log_evidence - NEGLIGIBLE:
            return 0.0
        around = Component.normal(mode.point, mode.factor)
        points = around.draw(self._rng, BATCH)
        log_prior, log_likelihood = self._compiled.log_densities(points)
        heights = log_prior + log_likelihood - log_evidence
        is_thin = heights - self.proposal.log_density(points, log_prior) > LARGEST_LOG_WEIGHT
        return np.exp(heights - around.log_densities(points, self.proposal.tails.df)[0])[is_thin].sum() / BATCH

    def _look_around(self, final: Weighted) -> None:
        """Search outwards from a proposal that was not built on this posterior's own modes."""
        main = self.proposal.main
        # A very vague prior gives draws whose logs are beyond float64.
        prior = self._from_prior(64)
        factor = main.scale[:, None] * main.factor
        mode = Mode(main.centre, factor, final.log_evidence - Mode(main.centre, factor, 0.0).log_mass)
        self._modes = self._search(np.nan_to_num(prior, posinf=700, neginf=-700)).from_mode(mode)

    def starts(self) -> np.ndarray:
        """A point in each mode that matters."""
        pairs = zip(self.proposal.components, self.proposal.masses, strict=True)
        return np.concatenate([component.draw(self._rng, 1) for component, mass in pairs if mass > 0.003])

    def _search(self, prior: np.ndarray) -> Search:
        follow_data = has_heavy_tails(self._compiled.posterior.model)
        return Search(lambda points: self._evaluate(points, "finding the modes"), prior, follow_data)

    def _first_proposal(self, hints: np.ndarray | None) -> Proposal:
        points, log_prior, log_likelihood = screened_prior(self._compiled, self._rng)
        if len(points) < 4:
            raise NumericalFailure("almost no draw from the priors could have given the data")
        self._progress("finding the modes", None)
        search = self._search(points)
        self._modes, self._log_posterior = search.from_prior(log_prior + log_likelihood, hints), search.log_density
        modes = self._modes[: most_modes(self._compiled.dimension)]
        masses = np.exp([mode.log_mass - modes[0].log_mass for mode in modes])
        components = [Component.normal(mode.point, 1.1 * mode.factor) for mode in modes]
        return Proposal(components, masses / masses.sum(), Tails() if hints is None else FAR_TAILS)

    def _can_split(self, batch: Weighted) -> bool:
        size = self._compiled.dimension
        most = min(len(self._modes), most_modes(size)) + MOST_SPLITS
        return len(self.proposal.components) < most and batch.ess > 40 * size

    def _adapt(self) -> Weighted:
        """Refit the proposal until it stops improving. Returns the last batch."""
        size, history = max(2000, 150 * self._compiled.dimension, 300 * len(self.proposal.components)), [0.0]
        for _ in range(MOST_ROUNDS):
            batch = self._weighted(size, "adapting")
            history.append(batch.efficiency)
            stalled = len(history) > 3 and history[-1] < 1.15 * max(history[-3:-1])
            can_split = self._can_split(batch)
            self._learn(batch, split=stalled and can_split and history[-1] < 0.3)
            if history[-1] > 0.6 or (stalled and (history[-1] > 0.3 or (len(history) > 7 and not can_split))):
                break
        return batch

    def _learn(self, batch: Weighted, split: bool) -> None:
        size = self._compiled.dimension
        split = split and self._can_split(batch)
        weights = batch.tempered(min(len(batch.points) / 10, 10 * size + 60))
        proposal = self.proposal.split() if split else self.proposal
        for _ in range(5 if split else min(len(proposal.components), 2)):
            proposal = proposal.refitted(batch.points, weights, batch.log_prior)
        self.proposal = proposal

    def _patch(self, batch: Weighted) -> None:
        """Refitting follows the bulk. Where only a thin, bending tail is missed, add components along it."""
        widths, patches = self.proposal.main.scale / 4, list[Mode]()
        for point in batch.points[np.argsort(-batch.log_weights)[:20]]:
            if len(patches) < MOST_PATCHES and not any(patch.holds(point) for patch in patches):
                patches.append(mode_at(self._log_posterior, point, self._log_posterior(point[None])[0], widths))
        self._add(patches, 1.3)

    def _weighted(self, number: int, stage: str, batches: list | None = None) -> Weighted:
        points = self.proposal.draw(self._rng, number, self._from_prior)
        log_prior, log_likelihood = self._evaluate(points, stage, batches)
        from_prior = np.nan_to_num(log_prior, nan=-np.inf, neginf=-np.inf)
        log_proposal = self.proposal.log_density(points, from_prior)
        found = log_weights(self._compiled, points, log_prior, log_likelihood, log_proposal)
        if not np.isfinite(found.max()):
            raise NumericalFailure("no proposal had any weight")
        return Weighted(np.where(np.isfinite(points), points, 0.0), found, from_prior, batches or ())

    def _from_prior(self, number: int) -> np.ndarray:
        """A whole batch costs no more than a few points, so the rest are kept for the next rounds."""
        if len(self._spare) < number:
            self._spare = self._compiled.prior_points(self._rng, max(number, BATCH))
        points, self._spare = self._spare[:number], self._spare[number:]
        return points

    def _evaluate(self, points: np.ndarray, stage: str, batches: list | None = None) -> np.ndarray:
        parts = []
        for part in self._compiled.in_batches(points, batches):
            if self.cancelled:
                raise NumericalFailure("the other run ended")
            parts.append(part)
            self._progress(stage, len(parts) * len(parts[0][0]) / len(points))
        return np.concatenate(parts, axis=1)


def _misses_thin_tail(final: Weighted) -> bool:
    """Weights of infinite variance that are also large: beyond them lies mass that was not visited at all."""
    return final.pareto_k > 0.5 and final.weights.max() * final.ess > 10
