"""Leave-one-model-out scores of several fits, compared only where they explain the same data."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from interp.analysis.leave_out import LeaveOut, model_index
from interp.data.labels import likeness
from interp.pipeline import Fit
from interp.progress import Progress, named
from interp.wording import count, listing, quoted

LARGEST_ERROR = 0.5
"""Of one model's score, from Monte Carlo noise."""

Scores = dict[str, dict]


def score_fits(fits: Mapping[str, Fit], progress: Progress) -> tuple[Scores, list[str]]:
    """The score of each fit that shares its data with another, and notes on the rest."""
    groups, notes = defaultdict[frozenset, dict[str, LeaveOut]](dict), []
    for name, fit in fits.items():
        letter = model_index(fit.known)
        leave_out = LeaveOut(fit, letter) if letter else None
        if not leave_out or not leave_out.likelihoods:
            notes.append(f"`{name}` has no score: it gives the models' data no likelihood")
        elif fit.known.model.draw_keeps:
            notes.append(f"`{name}` has no score: `keep draws` leaves no posterior density to score")
        elif not leave_out.is_separable:
            notes.append(f"`{name}` has no score: a model's data cannot be left out of its likelihood alone")
        elif not fit.result.ok:
            notes.append(f"`{name}` has no score: its fit cannot be trusted")
        else:
            groups[_fingerprint(leave_out)][name] = leave_out
    if len(groups) > 1:
        sides = (f"{quoted(group)}: {_described(next(iter(group.values())))}" for group in groups.values())
        notes.append(f"the specs do not explain the same data, so no score compares across these: {'; '.join(sides)}")

    scores: Scores = {}
    for number, group in enumerate((group for group in groups.values() if len(group) > 1), 1):
        found = {name: _score(name, each, progress, notes) for name, each in group.items()}
        if len(scored := {name: each for name, each in found.items() if each}) > 1:
            scores |= _against_the_best(scored, number)
        others = {
            name: {x.name for x in set(fits[name].known.model.evidence) - set(group[name].likelihoods)}
            for name in group
        }
        notes += (
            f"`{name}` is also given {quoted(sorted(own))}, which no score covers"
            for name, own in others.items()
            if own and any(own != other for other in others.values())
        )
    return scores, notes


def _fingerprint(leave_out: LeaveOut) -> frozenset:
    """Equal for the same values of the same models, whatever they are called and however they are laid out."""
    return frozenset((likeness(label), np.array(x, np.float32).tobytes()) for label, x in leave_out.explained().items())


def _described(leave_out: LeaveOut) -> str:
    values = leave_out.explained()
    names = listing(each.name for each in leave_out.likelihoods)
    return f"{count(sum(map(len, values.values())), 'value')} of {names} from {count(len(values), 'model')}"


def _score(name: str, leave_out: LeaveOut, progress: Progress, notes: list[str]) -> dict | None:
    found = list(leave_out.each(None, named(progress, name)))
    if failed := [each.label for each in found if each.doubt or not each.score_error <= LARGEST_ERROR]:
        notes.append(f"`{name}` has no score: it could not be computed reliably for {listing(failed)}")
        return None
    return {
        "score": sum(each.score for each in found),
        "monte_carlo_error": float(np.sqrt(sum(each.score_error**2 for each in found))),
        "refitted": [each.label for each in found if each.refitted],
        "by_model": {each.label: each.score for each in found},
    }


def _against_the_best(scores: Scores, group: int) -> Scores:
    """The standard error of a difference comes from its scatter between models."""
    arrays = {
        name: np.array([x for _, x in sorted(each["by_model"].items(), key=lambda item: str(likeness(item[0])))])
        for name, each in scores.items()
    }
    best = max(arrays.values(), key=np.sum, default=0)
    for name, own in arrays.items():
        error = np.sqrt(len(own)) * np.std(own - best, ddof=1) if len(own) > 1 else np.nan
        scores[name] |= {"difference": float(np.sum(own - best)), "difference_se": float(error), "group": group}
    return scores
