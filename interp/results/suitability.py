"""Says when a prior or a fixed noise plainly does not suit the data, or the data never reach a target."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from interp.compile.known import Known
from interp.model.model import Evidence

if TYPE_CHECKING:
    from interp.infer.engine import Draws

FAR = 1e-3
"""A posterior median this far into a prior's tail is in conflict with it."""
NEAR_ZERO = 1e-4
"""For a spread near zero the mark is stricter, since a prior that is merely generous does no harm."""
TOO_NOISY = 3


def unsuitable_scales(known: Known, draws: Draws) -> list[str]:
    with np.errstate(all="ignore"):
        found = [
            *_priors_in_conflict(known, draws),
            *_pressed_against_bounds(known, draws),
            *_noise_above_scatter(known),
        ]
    if not found:
        return []
    sizes = [
        f"`{each.name}` has mean {values.mean():.3g} and sd {values.std():.3g}"
        for each in known.model.evidence
        if len(values := _observed(known, each)) > 1
    ]
    advice = "state the priors in the units of the data, in the spec or with --set"
    return [*found, f"{advice}: {'; '.join(sizes[:3])}" if sizes else advice]


def targets_cut_off(known: Known) -> Iterator[str]:
    model = known.model
    informed = model.behind_evidence & model.unknowns
    for target in model.targets if model.evidence else ():
        behind = model.upstream([target.value.variable])
        reads_data = any(model.variables[name].is_data for name in behind)
        if target.value.variable in model.unknowns and informed.isdisjoint(behind) and not reads_data:
            yield f"no evidence bears on the target `{target.name}`, so its posterior is its prior"


def _priors_in_conflict(known: Known, draws: Draws) -> Iterator[str]:
    from scipy import special

    model = known.model
    for name in (*draws.plan.sampled, *draws.plan.integrated):
        law, axes = model.latents[name], model.axes(model.variables[name])
        family = law.family
        if not (family.quantile and law.span and model.is_known(law)) or family.name == "Uniform":
            continue
        parameters = [known.array(law.arguments[each.name], axes) for each in family.parameters]
        least = NEAR_ZERO if family.support[0] == 0 else FAR
        low, high = (family.quantile(special, level, *parameters) for level in (least, 1 - FAR))
        median = np.median(draws.values[name], axis=(0, 1))
        lower, upper = (known.array(law.arguments[x], axes) if x in law.roles else np.nan for x in ("lower", "upper"))
        # If a bound lies in the tail, so must the posterior, whatever the data.
        centre = family.quantile(special, 0.5, *parameters)
        outside = np.asarray(((median < low) & ~(upper < centre)) | ((median > high) & ~(lower > centre)))
        if outside.mean() > 0.1:
            yield (
                f"the prior `{name} ~ {law.span.text}` does not suit the scale of the data, "
                f"which pull `{name}` to about {np.median(median[outside]):.3g}, far into its tail"
            )


def _pressed_against_bounds(known: Known, draws: Draws) -> Iterator[str]:
    """A lower bound of zero is taken to be meant."""
    model = known.model
    for name in draws.plan.sampled:
        law, values = model.latents[name], draws.values[name]
        if law.family.name != "Uniform" or not law.span or not model.is_known(law):
            continue
        for role in ("lower", "upper"):
            bound = known.array(law.arguments[role], model.axes(model.variables[name]))
            # A flat posterior has its median 1.7 standard deviations from each end, and an exponential one 0.7.
            near = np.abs(np.median(values, axis=(0, 1)) - bound) < values.std(axis=(0, 1))
            if np.mean(near & ((bound != 0) | (role == "upper"))) > 0.1:
                yield f"the data press `{name}` against the {role} bound of its prior, `{law.span.text}`"


def _noise_above_scatter(known: Known) -> Iterator[str]:
    for evidence in known.model.evidence:
        sd, values = evidence.law.arguments.get("sd"), _observed(known, evidence)
        if sd and evidence.law.family.name == "Normal" and known.model.is_known(sd) and len(values) >= 8:
            noise = np.nanmin(known.array(sd, known.axes_of(sd)))
            if noise > TOO_NOISY * values.std() > 0:
                yield (
                    f"the noise fixed for `{evidence.name}` does not suit the scale of the data: its standard "
                    f"deviation is {noise:.3g}, but all the data together scatter by only {values.std():.3g}"
                )


def _observed(known: Known, evidence: Evidence) -> np.ndarray:
    if evidence.is_assessment:
        return np.zeros(0)
    values = known.array(evidence.value, known.model.axes(evidence))
    return values[~np.isnan(values)]
