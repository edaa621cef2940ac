"""Ways to get numbers out of a spec without running a sampler."""

import jax
import numpy as np
import numpyro
import pytest

import interp


def values(spec, data=None):
    """The targets of a spec that has no unknowns, keyed as the summary keys them."""
    spec = interp.parse(spec) if isinstance(spec, str) else spec
    return {key: row["mean"] for key, row in spec.fit(data, progress=False).to_dict()["summary"].items()}


def errors(text, data=None, **options):
    with pytest.raises(interp.InterpError) as caught:
        interp.parse(text, **options).check(data)
    return [problem.message for problem in caught.value.problems]


class Compiled:
    """The program that `interp compile` writes, run with chosen values for its latents."""

    def __init__(self, text, data=None):
        self.source = interp.parse(text).compile(data)
        self.names = {"__name__": "compiled"}
        exec(self.source, self.names)

    def trace(self, **latents):
        with jax.enable_x64(True):
            arguments = self.names.get("prepare", dict)(**self.names["DATA"])
            fixed = {name: jax.numpy.asarray(value, float) for name, value in latents.items()}
            return numpyro.handlers.trace(numpyro.handlers.substitute(self.names["model"], fixed)).get_trace(
                **arguments
            )

    def value(self, site, **latents):
        return np.asarray(self.trace(**latents)[site]["value"])

    def log_density(self, site, **latents):
        with jax.enable_x64(True):
            found = self.trace(**latents)[site]
            return np.asarray(found["fn"].log_prob(found["value"]))
