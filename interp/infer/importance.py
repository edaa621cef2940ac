"""Adaptive importance sampling, twice over: two runs that share nothing must agree."""

from __future__ import annotations

import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from interp.infer.compiled import Compiled
from interp.infer.diagnostics import LARGEST_PARETO_K
from interp.infer.run import Run
from interp.infer.sample import Sample
from interp.infer.screening import NumericalFailure
from interp.infer.weighted import disagreement
from interp.progress import Progress

MOST_UNKNOWNS = 120
LARGEST_DISAGREEMENT = 4.5
"""In standard errors."""
_DIFFERED = "two independent runs differed"


def sample_by_importance(
    compiled: Compiled, rng: np.random.Generator, draws: int, progress: Progress, hints: np.ndarray | None = None
) -> Sample:
    """If the sample is in doubt, its points are places from which to start again.

    Given such `hints`, this is a second try, which expects far tails.
    """
    wanted = 1.5 * max(draws, 2000)
    runs = [Run(compiled, own, progress) for own in rng.spawn(2)]
    with ThreadPoolExecutor(len(runs)) as threads:
        pending = [threads.submit(run.sample, wanted, hints) for run in runs]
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
    doubt = _doubt(diagnostics, wanted)
    if not doubt and (runs[0].leaves_out_modes(first) or runs[1].leaves_out_modes(second)):
        doubt = "the proposal left out a mode, or the neck of a funnel"
    if doubt:
        return Sample("importance", np.concatenate([run.starts() for run in runs])[None], None, diagnostics, doubt)
    points = np.stack([each.resampled(rng, draws // 2) for each in (first, second)])
    weighted = first.points[:4000], first.weights[:4000]
    start = None if any(run.has_several_modes for run in runs) else runs[0].proposal
    return Sample("importance", points, 1 / (1 / ess + 1 / draws), diagnostics, weighted=weighted, proposal=start)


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
