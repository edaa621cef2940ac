"""Draws from the priors whose parameters are known. Compiling JAX's gamma sampler would take as long as a fit."""

from __future__ import annotations

import numpy as np
from scipy import special

from interp.compile.known import Known


def known_priors(known: Known, names: tuple[str, ...]) -> dict[str, list[np.ndarray]]:
    """The parameters of those of these latents that `draw_prior` can draw."""
    model, found = known.model, {}
    for name in names:
        law, axes = model.latents[name], model.axes(model.variables[name])
        if law.is_plain and model.is_known(law) and (law.family.quantile or law.family.name in ("Dirichlet", "LKJ")):
            found[name] = [_filled(known.array(operand, axes)) for operand in law.operands]
    return found


def draw_prior(
    known: Known, name: str, parameters: list[np.ndarray], rng: np.random.Generator, number: int
) -> np.ndarray:
    """For a correlation matrix, its Cholesky factor."""
    family, shape = known.model.latents[name].family, (number, *parameters[0].shape)
    with np.errstate(all="ignore"):
        if family.quantile:
            return family.quantile(special, rng.random(shape), *parameters)
        if family.name == "Dirichlet":
            (alpha,) = parameters
            return special.softmax(np.log(rng.gamma(alpha + 1, size=shape)) + np.log(rng.random(shape)) / alpha, -1)
        # The partial correlations of an LKJ matrix are independent (Lewandowski, Kurowicka and Joe 2009).
        size = shape[-1]
        concentration = parameters[0] + (size - 2 - np.arange(size).clip(max=size - 2)) / 2
        partial = np.tril(2 * rng.beta(concentration, concentration, shape) - 1, -1)
        unexplained = np.cumprod(1 - partial**2, axis=-1) / (1 - partial**2)
        return (partial + np.eye(size)) * np.sqrt(unexplained)


def _filled(values: np.ndarray) -> np.ndarray:
    """As the generated code fills absent parameters."""
    present = values[~np.isnan(values)]
    return np.where(np.isnan(values), present.max() if present.size else 1.0, values)
