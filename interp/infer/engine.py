"""Chooses the method, falls back when its diagnostics fail, and returns draws of every unknown."""

from __future__ import annotations

import dataclasses
import math
from dataclasses import dataclass

import jax
import numpy as np

from interp.compile.known import Known
from interp.compile.plan import Plan, plan_as_written, plan_integration
from interp.errors import fault
from interp.infer.afterwards import afterwards
from interp.infer.chains import are_sound, divergent_share, unsound_doubt
from interp.infer.compiled import Compiled
from interp.infer.diagnostics import MOST_TAILS_CHECKED, has_far_tail
from interp.infer.executable import Executable
from interp.infer.importance import MOST_UNKNOWNS, runs_disagree, sample_by_importance
from interp.infer.missed import missed_doubt
from interp.infer.nuts import Nuts
from interp.infer.posterior import Posterior
from interp.infer.rounding import rounding_doubt
from interp.infer.run import MOST_FOR_FAR_TAILS
from interp.infer.sample import Sample
from interp.infer.screening import NumericalFailure
from interp.model.afterwards import before_draws
from interp.model.model import Model
from interp.progress import Progress, silent

MOST_VALUES = 500_000_000
"""Draws times entries, over all variables: 4 GB."""
MOST_RESIDUALS = 50_000_000
MOST_OPERATIONS = 1e9
"""Beyond this for each integration, the model as written is quicker."""


@dataclass(frozen=True)
class Draws:
    values: dict[str, np.ndarray]
    """(chain, draw, ...) for each unknown; NaN where it is absent."""
    sample: Sample
    compiled: Compiled
    fallback: str
    """Why the default method gave way to NUTS, if it did."""
    weighted_tails: dict[str, np.ndarray]
    """For each entry of small targets, whether the weighted proposals show a far tail."""

    @property
    def plan(self) -> Plan:
        return self.compiled.posterior.plan


def infer(
    known: Known, method: str, draws: int, rng: np.random.Generator, progress: Progress, strict: bool = True
) -> Draws:
    """Unless `strict`, a draw may be NaN: the prior may reach where the posterior does not."""
    if known.model.uses_draws:
        fitted = infer(known.of(before_draws(known.model)), method, draws, rng, progress, strict)
        values, sample = afterwards(known, fitted.values, fitted.sample)
        tails = {} if known.model.draw_keeps else fitted.weighted_tails
        return dataclasses.replace(fitted, values=values, sample=sample, weighted_tails=tails)
    names = stored_names(known, draws)
    progress("compiling", None)
    with jax.enable_x64(True):
        posterior, fallback = planned(known, method)
        by_importance = method != "nuts" and not fallback
        compiled, sample, doubt = sample_points(Compiled(posterior, draws), by_importance, draws, rng, progress)
        flat = compiled.complete(sample.flat, rng, names, progress)
        tails = _weighted_tails(compiled, sample, flat, rng)
    shape = sample.points.shape[:2]
    values = {name: marked(known, name, x, strict).reshape(*shape, *x.shape[1:]) for name, x in flat.items()}
    return Draws(values, advised(sample, method), compiled, fallback or doubt, tails)


def sample_points(
    compiled: Compiled, by_importance: bool, draws: int, rng: np.random.Generator, progress: Progress
) -> tuple[Compiled, Sample, str]:
    """The sample, the posterior in whose coordinates it is, and why importance sampling gave way, if it did."""
    if not compiled.dimension:
        return compiled, Sample("exact", np.zeros((2, draws // 2, 0)), draws), ""
    if by_importance:
        final, sample = _by_importance(compiled, rng, draws, progress)
        if fallback := sample.doubt:
            final, sample = _by_nuts(compiled, rng, draws, sample.flat, progress)
    else:
        (final, sample), fallback = _by_nuts(compiled, rng, draws, np.zeros((0, compiled.dimension)), progress), ""
    doubt = rounding_doubt(final, sample.flat, bool(sample.doubt)) or sample.doubt
    return final, dataclasses.replace(sample, doubt=doubt, proposal=None if doubt else sample.proposal), fallback


def advised(sample: Sample, method: str) -> Sample:
    """With the remedy that comes first if the user chose the method."""
    if method != "nuts" or not sample.doubt:
        return sample
    return dataclasses.replace(sample, doubt=f"{sample.doubt}. But first try without --method nuts")


def planned(known: Known, method: str) -> tuple[Posterior, str]:
    """With the reason, if there is one, not to try importance sampling."""
    executable, as_written = Executable(known), plan_as_written(known.model)
    if method == "nuts":
        return Posterior(executable, as_written), ""
    sizes = {letter: len(axis) for letter, axis in known.bound.axes.items()}
    plan = plan_integration(known.model, sizes)
    posterior = Posterior(executable, plan, _weakly_informed(executable, _hierarchical(known.model, plan)))
    if posterior.inputs.blocks.costs()[1] > MOST_OPERATIONS * (1 if posterior.dimension else 1000):
        return Posterior(executable, as_written), "too many Gaussian unknowns are coupled to integrate them out"
    if posterior.dimension > MOST_UNKNOWNS:
        return posterior, f"{posterior.dimension} unknowns are too many for importance sampling"
    return posterior, ""


def _hierarchical(model: Model, plan: Plan) -> frozenset[str]:
    """The sampled latents with a location and a scale that are themselves unknown."""
    laws = {name: model.latents[name] for name in plan.sampled}
    return frozenset(name for name, x in laws.items() if x.family.location and x.is_plain and not model.is_known(x))


def _weakly_informed(executable: Executable, names: frozenset[str]) -> frozenset[str]:
    """A guess at whether to start uncentred: with few data each, latents follow their prior into its funnel."""
    model, entries = executable.model, sum(math.prod(executable.shape(name)) for name in names)
    bearing = [each for each in model.evidence if not names.isdisjoint(model.upstream(each.reads))]
    data = sum(math.prod(executable.bound.shape(model.axes(each))) for each in bearing)
    return names if data <= 2 * entries else frozenset()


def _reparameterised(compiled: Compiled, draws: int) -> Compiled | None:
    """The same posterior with its hierarchies uncentred if they were centred, and the other way round."""
    posterior = compiled.posterior
    if not (names := _hierarchical(posterior.model, posterior.plan)):
        return None
    other = Posterior(posterior.executable, posterior.plan, names - posterior.uncentred, posterior.padded)
    return compiled.once("reparameterised", lambda: Compiled(other, draws)).for_posterior(other, compiled.inputs)


def _by_importance(
    compiled: Compiled, rng: np.random.Generator, draws: int, progress: Progress
) -> tuple[Compiled, Sample]:
    """As given; then reparameterised; then with far tails. A sample in doubt is that of the first try."""
    sample = sample_by_importance(compiled, rng, draws, progress)
    # Two sound runs that differ have found different modes, which a second try could hide.
    if not sample.doubt or runs_disagree(sample):
        return compiled, sample
    if other := _reparameterised(compiled, draws):
        again = sample_by_importance(other, rng, draws, progress)
        if not again.doubt:
            return other, again
    if compiled.dimension <= MOST_FOR_FAR_TAILS:
        again = sample_by_importance(compiled, rng, draws, progress, sample.flat)
        if not again.doubt:
            return compiled, again
    return compiled, sample


def _by_nuts(
    given: Compiled, rng: np.random.Generator, draws: int, starts: np.ndarray, progress: Progress
) -> tuple[Compiled, Sample]:
    """As given; then reparameterised; then the better of the two, more slowly."""
    tried: list[tuple[Compiled, Nuts, Sample]] = []

    def attempt(compiled: Compiled, nuts: Nuts, acceptance: float) -> bool:
        sample = nuts.sample(draws, acceptance, starts if compiled is given else starts[:0])
        tried.append((compiled, nuts, sample))
        return are_sound(sample.diagnostics) and sample.diagnostics["divergences"] <= 1

    def best() -> tuple[Compiled, Nuts, Sample]:
        def badness(found: dict) -> tuple:
            return not are_sound(found), max(found["r_hat"], 1.05), divergent_share(found)

        return min(tried, key=lambda each: badness(each[2].diagnostics))

    try:
        done = attempt(given, Nuts(given, rng, progress), 0.9) or bool(rounding_doubt(given, tried[0][2].flat))
        # Chains that start in different modes and stay there are a finding: a fresh start would only hide it.
        several_modes = tried[0][2].diagnostics["r_hat"] > 1.3 and len(starts) > 2
        if not done and not several_modes and (other := _reparameterised(given, draws)):
            done = attempt(other, Nuts(other, rng, progress), 0.9)
        if not done:
            attempt(*best()[:2], 0.99)
        final, _, sample = best()
        if are_sound(sample.diagnostics):
            progress("looking for other modes", None)
            ends = [each.points[:, -1] for own, _, each in tried if own is final and each is not sample]
            hints = np.concatenate([starts[: 12 * (final is given)], *ends])
            with np.errstate(all="ignore"):
                doubt = missed_doubt(final, sample.flat, sample.diagnostics["least_ess"], hints, rng)
        else:
            doubt = unsound_doubt(final, sample.points, sample.statistics["diverging"], sample.diagnostics)
    except NumericalFailure as failure:
        raise fault(f"this spec cannot be computed: {failure}", fix="look for extreme priors or powers") from None
    return final, dataclasses.replace(sample, doubt=doubt)


def stored_names(known: Known, draws: int) -> list[str]:
    model = known.model
    targets = {target.value.variable for target in model.targets}
    sizes = {
        name: draws * math.prod(known.bound.shape(model.axes(variable)))
        for name, variable in model.variables.items()
        if name in model.unknowns
    }
    sizes = {
        x: n for x, n in sizes.items() if n <= MOST_RESIDUALS or x in targets or not model.variables[x].is_residual
    }
    if sum(sizes.values()) > MOST_VALUES:
        largest = max(sizes, key=sizes.__getitem__)
        raise fault(
            f"{draws:,} draws of every variable would be {sum(sizes.values()):,} numbers; the limit is {MOST_VALUES:,}",
            model.variables[largest].span,
            f"ask for fewer draws, or write `{largest}` into the statement that uses it",
        )
    return list(sizes)


def marked(known: Known, name: str, draws: np.ndarray, strict: bool) -> np.ndarray:
    """With NaN where the variable is absent. Any other NaN is a fault."""
    absent, variable = np.isnan(known[name]), known.model.variables[name]
    if strict and np.isnan(draws.min()) and (broken := np.isnan(draws) & ~absent).any():
        where = known.bound.describe(known.model.axes(variable), broken.any(axis=0))
        share = broken.reshape(len(draws), -1).any(axis=1).mean()
        raise fault(
            f"`{name}` is not a number in {share:.1%} of the draws{where}",
            variable.span,
            "look for the log or root of a negative, a negative spread or weight, or a covariance that is not "
            "positive definite; guard it with `if(...)`, or bound the prior",
        )
    if absent.any():
        np.copyto(draws, np.nan, where=absent)
    return draws


def _weighted_tails(
    compiled: Compiled, sample: Sample, draws: dict[str, np.ndarray], rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """A far tail that the proposal rarely visits can carry a target's variance while the weights alone look fine."""
    targets = {target.value.variable for target in compiled.posterior.model.targets}
    names = [name for name in draws if name in targets and draws[name][0].size <= MOST_TAILS_CHECKED]
    if not sample.weighted or not names:
        return {}
    points, weights = (each[sample.weighted[1] > 0] for each in sample.weighted)
    tails = {}
    with np.errstate(all="ignore"):
        for name, values in compiled.complete(points, rng, names, silent).items():
            pairs = zip(*(x.reshape(len(x), -1).T for x in (values, draws[name])), strict=True)
            tails[name] = np.reshape([has_far_tail(own, weights, drawn) for own, drawn in pairs], values.shape[1:])
    return tails
