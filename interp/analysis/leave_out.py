"""The posterior without each model in turn, and how well it predicts that model. docs/inference.md has the method."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import jax
import numpy as np
from scipy import optimize, special

from interp.analysis.masking import is_separable, likelihoods_over, still_counts_in
from interp.compile.known import Known
from interp.compile.reported import Reported, reported
from interp.compile.validate import validate
from interp.errors import InterpError
from interp.infer.compiled import Compiled
from interp.infer.diagnostics import can_reweight, weights_ess
from interp.infer.engine import infer, sample_points
from interp.model.indices import model_letter
from interp.model.model import Evidence, Model
from interp.pipeline import Fit
from interp.progress import Progress, silent
from interp.results.exact import is_exact
from interp.results.marginal import Marginal
from interp.results.quantity import drawn_quantity, exact_quantity

LEAST_SHARE = 0.2
"""Reweighted draws must keep this share of their effective size; otherwise the spec is fitted again."""
MOST_IN_FULL, FEWEST_DRAWS = 100, 400
"""Every model is a pass over all the others, so a large ensemble reweights only some of the draws."""


@dataclass(frozen=True)
class Without:
    """What is found with one model left out."""

    label: str
    marginal: Marginal | None = None
    """Of the quantity asked for. If `refitted` is false, its draws pair with those of `LeaveOut.baseline`."""
    ess: float = np.nan
    score: float = np.nan
    """The log density of the model's data, given all the rest."""
    score_error: float = np.nan
    refitted: bool = False
    doubt: str = ""


def model_index(known: Known) -> str | None:
    letter = model_letter(known.model.indices)
    return letter if letter and len(known.bound.axes[letter]) else None


class LeaveOut:
    def __init__(self, fit: Fit, letter: str) -> None:
        self._fit, self._known, self._model = fit, fit.known, fit.known.model
        self._dimension = self._model.indices[letter].dimension
        self._letters = {x for x, index in self._model.indices.items() if index.dimension == self._dimension}
        axes = [self._known.bound.axes[x] for x in sorted(self._letters)]
        self._labels = {int(code): name for axis in axes for code, name in zip(axis.codes, axis.names(), strict=True)}
        self.likelihoods = likelihoods_over(self._model, self._letters)
        step = min(len(self._labels) // MOST_IN_FULL, fit.options.draws // FEWEST_DRAWS)
        self._points = fit.draws.sample.flat[:: max(step, 1)]
        self.is_separable = is_separable(self._model, self._letters)

    def explained(self) -> dict[str, list[float]]:
        """The observed values of each model that has any."""
        found = {}
        for code, label in self._labels.items():
            values = np.concatenate(
                [np.zeros(0), *(self._values(x)[marked] for x, marked in self._marks(code).items())]
            )
            if len(values):
                found[label] = np.sort(values).tolist()
        return found

    def can_mask(self, quantity: Reported | None) -> bool:
        """Otherwise the data are bound again without each model."""
        if not quantity or not self.is_separable:
            return self.is_separable
        name = quantity.variable
        return not is_exact(self._model, name) and not still_counts_in(self._model, self._letters, name)

    def baseline(self, quantity: Reported) -> Marginal:
        """Draws with every model in, from the same random numbers as the reweighted ones, so that noise cancels."""
        compiled = self._fit.draws.compiled
        return self._draws_of(quantity, compiled, self._points, self._integrated(compiled)[1])

    def each(self, quantity: Reported | None, progress: Progress) -> Iterator[Without]:
        compiled = self._fit.draws.compiled
        can_mask = self.can_mask(quantity)
        whole = compiled.log_likelihoods(self._points) if can_mask else np.zeros(0)
        for place, (code, label) in enumerate(self._labels.items()):
            progress("leaving out each model", place / len(self._labels))
            marks = self._marks(code) if can_mask else {}
            if not can_mask and quantity:
                yield self._rebound(code, label, quantity)
            elif any(marked.any() for marked in marks.values()):
                with jax.enable_x64(True), np.errstate(all="ignore"):
                    masked = compiled.with_inputs(compiled.posterior.inputs_without(marks))
                    found = self._masked(masked, whole, label, quantity)
                yield found

    def _masked(self, masked: Compiled, whole: np.ndarray, label: str, quantity: Reported | None) -> Without:
        sample = self._fit.draws.sample
        without, batches = self._integrated(masked)
        own = whole - without
        weights, size = special.softmax(-own), sample.ess or sample.diagnostics["least_ess"]
        share = weights_ess(weights) / len(own)
        support_may_move = any(_support_may_move(self._model, each) for each in self.likelihoods)
        if can_reweight(weights, LEAST_SHARE) and not support_may_move:
            marginal = self._draws_of(quantity, masked, self._points, batches).reweighted(weights) if quantity else None
            score, variance = np.log(len(own)) - special.logsumexp(-own), max(1 / share - 1, 0) / min(size, len(own))
            return Without(label, marginal, share * min(size, len(own)), score, np.sqrt(variance))
        return self._sampled_again(masked, own, label, quantity)

    def _sampled_again(self, masked: Compiled, own: np.ndarray, label: str, quantity: Reported | None) -> Without:
        """`own` is the log density of the model's data at the draws of the whole fit."""
        fit, sample = self._fit, self._fit.draws.sample
        draws = min(fit.options.draws, 4000 if quantity else 2000)
        masked, again, _ = sample_points(masked, sample.method == "importance", draws, fit.rng(label), silent)
        ess = min(again.ess or again.diagnostics["least_ess"], draws)
        if sample.method == again.method == "importance":
            score = sample.diagnostics["log_evidence"] - again.diagnostics["log_evidence"]
            error = np.sqrt(sum(1 / each.diagnostics["weights_ess"] for each in (sample, again)))
        else:
            restored = masked.with_inputs(fit.draws.compiled.inputs)
            score, error = _bridged(own, restored.log_likelihoods(again.flat) - masked.log_likelihoods(again.flat), ess)
        marginal = self._draws_of(quantity, masked, again.flat) if quantity else None
        return Without(label, marginal, ess, score, error, refitted=True, doubt=again.doubt)

    def _rebound(self, code: int, label: str, quantity: Reported) -> Without:
        """As `keep` would: everything that is computed from the data is computed again."""
        model, options = self._model, self._fit.options
        try:
            known = Known(model, self._known.bound.without(model, {self._dimension: np.array([code])}))
            validate(known)
            same = next(each for each in reported(known) if each.name == quantity.name)
            if exact := exact_quantity(known, same):
                return Without(label, _realigned(exact.marginal, same, known, quantity, self._known), refitted=True)
            draws = infer(known, options.method, options.draws, self._fit.rng(label), silent)
        except InterpError as error:
            return Without(label, doubt=error.problems[0].message)
        drawn = drawn_quantity(known, draws, same)
        marginal = _realigned(drawn.marginal, same, known, quantity, self._known)
        return Without(label, marginal, drawn.ess.min(), refitted=True, doubt=draws.sample.doubt)

    def _integrated(self, compiled: Compiled) -> tuple[np.ndarray, list]:
        """The log likelihoods; and for a large ensemble the batches, which save `_draws_of` a second pass."""
        batches: list = []
        if len(self._labels) <= MOST_IN_FULL or not compiled.dimension:
            return compiled.log_likelihoods(self._points), batches
        return np.concatenate([x for _, x in compiled.in_batches(self._points, batches)]), batches

    def _draws_of(self, quantity: Reported, compiled: Compiled, points: np.ndarray, batches: Sequence = ()) -> Marginal:
        drawn = compiled.complete(points, self._fit.rng("leave out"), [quantity.variable], silent, batches)
        return Marginal(quantity.take(drawn[quantity.variable]).reshape(len(points), -1))

    def _values(self, evidence: Evidence) -> np.ndarray:
        return self._known.array(evidence.value, self._model.axes(evidence))

    def _marks(self, code: int) -> dict[Evidence, np.ndarray]:
        """The present entries of each likelihood that belong to this model."""
        marks, bound = {}, self._known.bound
        for evidence in self.likelihoods:
            axes = self._model.axes(evidence)
            own = [bound.axes[x].codes[bound.grid(axes, x)] == code for x in self._letters & set(evidence.letters)]
            marks[evidence] = np.any(own, axis=0).reshape(bound.shape(axes)) & ~np.isnan(self._values(evidence))
        return marks


def _support_may_move(model: Model, evidence: Evidence) -> bool:
    """Then a model's data can rule values out altogether, and no reweighting brings them back."""
    law = evidence.law
    bounds = [law.arguments[role] for role in ("lower", "upper", "offset") if role in law.roles]
    return law.is_bounded and not all(map(model.is_known, bounds))


def _bridged(with_model: np.ndarray, without: np.ndarray, ess: float) -> tuple[float, float]:
    """The log ratio of two evidences and its error, from the model's log density at draws of each posterior.

    This is the optimal bridge of Meng and Wong (1996).
    """

    def sides(score: float) -> tuple[np.ndarray, np.ndarray]:
        return special.expit(score - with_model), special.expit(without - score)

    def gap(score: float) -> float:
        return sides(score)[0].mean() - sides(score)[1].mean()

    finite = np.concatenate([with_model, without[np.isfinite(without)]])
    score = optimize.brentq(gap, finite.min() - 800, finite.max() + 800)
    return score, float(np.sqrt(sum(side.var() / side.mean() ** 2 for side in sides(score)) / ess))


def _realigned(marginal: Marginal, own: Reported, known: Known, wanted: Reported, whole: Known) -> Marginal:
    """Flattened to the entries of the whole fit, with NaN for those that went with the model."""
    place = {key: position for position, key in enumerate(own.entries(known))}
    order = np.array([place.get(key, -1) for key in wanted.entries(whole)])
    return marginal.rearranged(lambda x: np.where(order >= 0, x.reshape(len(x), -1)[:, order], np.nan))
