"""Which priors and which models an answer rests on."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from interp.analysis.leave_out import LeaveOut, model_index
from interp.analysis.priors import learned, power_scaled, priors_of
from interp.analysis.sensitivity_report import Change, Sensitivity
from interp.pipeline import Fit
from interp.progress import Progress
from interp.results.marginal import Marginal
from interp.results.rows import Entries
from interp.results.statistics import USUAL_QUANTILES
from interp.wording import listing

_DENSITY_AT_MEDIAN = 0.4
"""In units of the spread, as for a normal distribution."""


@dataclass(frozen=True)
class _Baseline:
    marginal: Marginal
    ess: np.ndarray

    def change(self, kind: str, name: str, power: float, other: Marginal, ess: float | None = None) -> Change:
        """Without an `ess` of its own, `other` pairs with the baseline draw by draw, and most noise cancels."""
        before, after = self.marginal.quantiles(USUAL_QUANTILES), other.quantiles(USUAL_QUANTILES)
        with np.errstate(all="ignore"):
            shift = (after[2] - before[2]) / ((before[3] - before[1]) / 2)
            width = (after[4] - after[0]) / (before[4] - before[0]) - 1
            shift, width = (np.where(np.isfinite(x), x, np.nan) for x in (shift, width))
            if ess is None:
                weights = other.shares() * len(other.values)
                terms = weights * ((other.values < after[2]) - 0.5) - ((self.marginal.values < before[2]) - 0.5)
                variance, size = terms.var(axis=0) / self.ess, self.ess / np.mean(weights**2, axis=0)
            else:
                variance, size = np.nan_to_num(0.25 / self.ess) + np.nan_to_num(0.25 / ess), np.full(len(shift), ess)
        return Change(kind, name, power, other, size, shift, np.sqrt(variance) / _DENSITY_AT_MEDIAN, width)


def sensitivity_of(fit: Fit, progress: Progress) -> Sensitivity:
    target, notes = _flat_target(fit), list[str]()
    progress("scaling each prior", None)
    drawn, is_exact = _Baseline(target.marginal, target.ess), fit.quantities[0].is_exact
    changes = [] if is_exact else _with_each_prior_scaled(fit, drawn, notes)
    parameters = list(learned(fit)) if fit.known.model.evidence else []
    ends = {
        each.name: _at_either_end(target.marginal, fit.draws.values[each.name].ravel())
        for each in parameters
        if not each.is_informed and each.key == each.name != target.name and not is_exact
    }
    models = _without_each_model(fit, drawn, progress, notes)
    priors = {name: law.span.text for name, law in fit.known.model.latents.items() if law.span}
    return Sensitivity(fit.result, target, [*changes, *models], parameters, ends, priors, notes)


def _flat_target(fit: Fit) -> Entries:
    quantity, own = fit.quantities[0], fit.result.quantities[0]
    flat = quantity.marginal.rearranged(lambda x: x.reshape(len(x), -1))
    keys, ess = list(quantity.of.entries(fit.known)), quantity.ess.ravel()
    return dataclasses.replace(own, keys=keys, marginal=flat, ess=ess, is_target=True)


def _at_either_end(target: Marginal, parameter: np.ndarray) -> list[list[float]]:
    """The 5-95% range of the target's first entry where the parameter is in its lowest, and its highest, fifth."""
    fifths = np.array_split(target.values[np.argsort(parameter), 0], 5)
    return [np.quantile(fifths[end], [0.05, 0.95]).tolist() for end in (0, -1)]


def _with_each_prior_scaled(fit: Fit, drawn: _Baseline, notes: list[str]) -> list[Change]:
    changes = [drawn.change("prior", x.name, x.power, drawn.marginal.reweighted(x.weights)) for x in power_scaled(fit)]
    scaled = {each.name for each in changes}
    if flat := listing((name for name in priors_of(fit) if name not in scaled), 30, "or"):
        notes.append(f"no power changes a flat prior: to test that of {flat}, try others with --sweep")
    return changes


def _without_each_model(fit: Fit, drawn: _Baseline, progress: Progress, notes: list[str]) -> list[Change]:
    letter, quantity = model_index(fit.known), fit.quantities[0]
    if not letter:
        notes.append("no model was left out, since the spec has no index over models")
        return []
    leave_out, changes = LeaveOut(fit, letter), []
    paired = drawn
    if leave_out.can_mask(quantity.of):
        baseline = leave_out.baseline(quantity.of)
        paired = _Baseline(baseline, np.minimum(drawn.ess, len(baseline.values)))
    for each in leave_out.each(quantity.of, progress):
        if each.doubt or not each.marginal:
            notes.append(f"there is no sound answer without {each.label}: {each.doubt}")
        elif each.refitted:
            changes.append(drawn.change("model", each.label, 1, each.marginal, each.ess))
        else:
            changes.append(paired.change("model", each.label, 1, each.marginal))
    return changes
