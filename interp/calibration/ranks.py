"""Which quantities are checked, and where a simulation's truth falls among the draws of each."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from interp.compile.known import Known
from interp.compile.reported import Reported, reported, whole

FIT_TO_DATA = "log likelihood"
"""An engine that returned the prior would rank every unknown evenly. This quantity gives it away."""
MOST_APART = 6
"""A target with more entries than this is checked as one quantity."""
_ROUNDING = 1e-14


@dataclass(frozen=True)
class Ranked:
    """Each simulation ranks one of `entries`, chosen at random, so that the ranks are independent."""

    name: str
    variable: str
    entries: list[tuple[int, ...]]

    def rank(self, truth: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> float:
        entry = self.entries[rng.integers(len(self.entries))]
        return rank_among(truth[entry], np.moveaxis(draws, 0, -1)[entry], rng)


def candidates(known: Known) -> list[Reported]:
    """The unknown rows of a summary, and then the other latents."""
    model = known.model
    found = [each for each in reported(known) if each.variable in model.unknowns]
    rest = model.latents.keys() - {each.variable for each in found if not any(each.key[1:])}
    return found + [whole(known, x) for x in model.latents if x in rest and not model.variables[x].is_hidden]


def quantities(known: Known, some_truths: list[dict[str, np.ndarray]]) -> list[Ranked]:
    """Where entries share a row, those that seem fixed, like a correlation matrix's diagonal, would only dilute it."""
    found = list[Ranked]()
    for each in candidates(known):
        values, is_absent = np.stack([truth[each.variable] for truth in some_truths]), np.isnan(known[each.variable])
        is_fixed = np.asarray(_ties(values, values[0]).all(axis=0))
        entries = {key: entry for key, entry in each.entries(known).items() if not is_absent[entry]}
        if len(entries) == 1 or (each.is_target and len(entries) <= MOST_APART):
            found += (Ranked(key, each.variable, [entry]) for key, entry in entries.items())
        elif entries:
            varying = [entry for entry in entries.values() if not is_fixed[entry]]
            found.append(Ranked(each.name, each.variable, varying or list(entries.values())))
    return list({each.name: each for each in found}.values())


def rank_among(truth: np.ndarray, draws: np.ndarray, rng: np.random.Generator) -> float:
    """From 0 to 1. Ties are broken at random, so it is uniform for a discrete quantity too."""
    ties = _ties(draws, truth)
    return float((np.sum((draws < truth) & ~ties) + rng.random() * (ties.sum() + 1)) / (len(draws) + 1))


def _ties(values: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.isclose(values, other, rtol=_ROUNDING, atol=0)
