"""Says when the scale of a prior, or of a fixed noise, plainly does not suit the data."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from scipy import special

from interp.compile.known import Known
from interp.infer.engine import Draws
from interp.model.model import Evidence

FAR = 1e-3
"""A posterior median this far into a prior's tail is in conflict with it."""
NEAR_ZERO = 1e-4
"""For a spread near zero the mark is stricter, since a prior that is merely generous does no harm."""
TOO_NOISY = 3


def unsuitable_scales(known: Known, draws: Draws) -> list[str]:
    found = [*_priors_in_conflict(known, draws), *_noise_above_scatter(known)]
    if not found:
        return []
    sizes = [
        f"`{each.name}` has mean {values.mean():.3g} and sd {values.std():.3g}"
        for each in known.model.evidence
        if len(values := _observed(known, each)) > 1
    ]
    advice = "state the priors in the units of the data, in the spec or with --set"
    return [*found, f"{advice}: {'; '.join(sizes[:3])}" if sizes else advice]


def _priors_in_conflict(known: Known, draws: Draws) -> Iterator[str]:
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
