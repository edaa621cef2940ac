"""Faults to plant in the engine. Each leaves its diagnostics clean, so that only calibration can find it."""

import numpy as np

from interp.infer.compiled import Compiled


def _with_densities(patch, change):
    """`change` takes the points, their log priors and their log likelihoods, and returns the last."""
    right = Compiled.in_batches

    def wrong(self, points, batches=None):
        done = 0
        for log_prior, log_likelihood in right(self, points, batches):
            part = slice(done, done := done + len(log_prior))
            yield log_prior, change(points[part], log_prior, log_likelihood)

    patch.setattr(Compiled, "in_batches", wrong)


def _with_noise(patch, change):
    """`change` takes the standard normals from which the integrated unknowns are drawn."""
    right = Compiled._completed
    patch.setattr(Compiled, "_completed", lambda self, points, noise, *rest: right(self, points, change(noise), *rest))


FAULTS = {
    "data_counted_twice": lambda patch: _with_densities(patch, lambda points, prior, likelihood: 2 * likelihood),
    "data_ignored": lambda patch: _with_densities(patch, lambda points, prior, likelihood: np.zeros_like(likelihood)),
    "prior_counted_twice": lambda patch: _with_densities(patch, lambda points, prior, likelihood: prior + likelihood),
    "draws_too_narrow": lambda patch: _with_noise(patch, lambda noise: 0.85 * noise),
    "draws_shifted": lambda patch: _with_noise(patch, lambda noise: noise + 0.25),
}
