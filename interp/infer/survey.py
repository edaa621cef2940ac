"""One point of the sampler in the spec's own terms, so that a message can name what is wrong there."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from interp.errors import InterpError, fault
from interp.infer.compilation import Compilation
from interp.infer.compiled import Compiled
from interp.infer.posterior import Inputs, is_invalid
from interp.model.expressions import Law
from interp.model.model import Model
from interp.wording import listing


class Survey(NamedTuple):
    values: dict[str, Any]
    """Of the sampled latents."""
    broken: dict[str, Any]
    """Whether each site is NaN or has an impossible parameter."""
    sharpness: dict[str, Any]
    """For each likelihood whose spread is unknown, the largest ratio of a datum to its spread."""


def survey(compiled: Compiled, point: np.ndarray) -> Survey:
    posterior, model = compiled.posterior, compiled.posterior.model

    def look(point: jax.Array, inputs: Inputs) -> tuple[dict, dict, dict]:
        zeros: dict = {name: np.zeros(posterior.executable.shape(name)) for name in posterior.plan.integrated}
        trace, _ = posterior.run(point, zeros, inputs)
        broken = {name: jnp.isnan(site["value"]).any() for name, site in trace.items()}
        for name, site in trace.items():
            if site["type"] == "sample":
                no_density = name not in zeros and jnp.isnan(site["fn"].log_prob(site["value"])).any()
                broken[name] |= is_invalid(site["fn"]) | no_density
        sites = {each.name: trace[each.name] for each in model.likelihoods if _has_unknown_spread(model, each.law)}
        sharpness = {name: jnp.max(jnp.abs(x["value"]) / _spread(x["fn"]), initial=0) for name, x in sites.items()}
        return {name: trace[name]["value"] for name in posterior.plan.sampled}, broken, sharpness

    arguments = point, compiled.inputs
    code = compiled.once("survey", lambda: Compilation(look, ("survey", posterior.identity), arguments, optimise=False))
    return Survey(*jax.tree.map(np.asarray, code(*arguments)))


def explain_nan(compiled: Compiled, point: np.ndarray) -> InterpError | None:
    """The fault in the spec that makes the density NaN at this point; None if only rounding does."""
    model, (values, broken, _) = compiled.posterior.model, survey(compiled, point)
    nodes = compiled.posterior.executable.sites
    needed = {*model.behind_evidence, *(x.name for x in model.evidence)}
    culprit = next((node for node in nodes if node.name in needed and broken.get(node.name, False)), None)
    if not culprit or not all(np.isfinite(values[name]).all() for name in values if name in culprit.reads):
        return None
    behind = [name for name in model.upstream(culprit.reads) if name in values]
    at = listing(f"{name} = {np.array2string(values[name], precision=3, threshold=6)}" for name in behind)
    return fault(
        f"`{culprit.name}` has an impossible parameter, or is not a number" + (f", at {at}" if at else ""),
        culprit.span,
        "the priors must keep every spread positive, every covariance symmetric and positive definite, and the "
        "argument of every log or root in range: bound them with `lower=` and `upper=`, or choose other distributions",
    )


def owners(compiled: Compiled) -> np.ndarray:
    """The name of the latent to which each coordinate belongs."""
    shapes = compiled.posterior.coordinates
    return np.repeat(list(shapes), [math.prod(shape) for shape in shapes.values()])


def named(compiled: Compiled, coordinate: int, points: np.ndarray) -> tuple[str, list[float]]:
    """The entry that a coordinate stands for, as "`X_m` for [CESM2]", and its value at each of these points."""
    posterior, names = compiled.posterior, owners(compiled)
    name, model = str(names[coordinate]), posterior.model
    shape, entries = posterior.executable.shape(name), np.flatnonzero(names == name)
    values = np.array([survey(compiled, point).values[name].ravel() for point in points])
    # Shares and correlations have fewer coordinates than entries.
    place = coordinate - entries[0] if len(entries) == values.shape[1] else np.ptp(values, axis=0).argmax()
    marked = (np.arange(values.shape[1]) == place).reshape(shape)
    labels = posterior.executable.bound.describe(model.axes(model.variables[name]), marked)
    return f"`{name}`{labels}", values[:, place].tolist()


def nearest(points: np.ndarray, coordinate: int, values: np.ndarray) -> np.ndarray:
    """The points at which this coordinate is nearest to each value."""
    return points[np.abs(points[:, coordinate, None] - values).argmin(axis=0)]


def _has_unknown_spread(model: Model, law: Law) -> bool:
    return any(not model.is_known(law.arguments[role]) for role in ("sd", "scale", "sigma", "cov") if role in law.roles)


def _spread(distribution: Any) -> Any:
    """Infinite for a distribution that has none."""
    if hasattr(distribution, "factor"):
        return jnp.diagonal(distribution.factor, axis1=-2, axis2=-1)
    if hasattr(distribution, "base_dist"):
        return _spread(distribution.base_dist)
    return getattr(distribution, "sd", getattr(distribution, "scale", jnp.inf))
