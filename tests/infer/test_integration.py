"""What is integrated out, and at what cost. tests/generated checks that the integral is right."""

import jax
import numpy as np
import pytest
import xarray as xr
from generated.engine import quickly
from scipy import stats
from synthetic import ensemble

import interp
from interp.compile.plan import plan_integration
from interp.infer.executable import Executable
from interp.infer.posterior import Posterior
from interp.infer.priors import draw_prior, known_priors

HEAD = """index m, n = model; index j = member in m; index t, u = year; data x_m
s ~ HalfNormal(1); r ~ Beta(2, 2); g_m ~ LogNormal(0, 0.3); X ~ Normal(1, 3)
"""
SERIES = ["y_mjt ~ AR1({}, g_m, r, over=t)", "y_mjt ~ MvNormal({}, cov=g_m^2*(r + (t == u)), over=t)"]


def five_members():
    """Synthetic series, of which several in each model have the same gaps."""
    y = np.random.default_rng(4).normal(size=(3, 5, 5))
    y[0, 1] = y[1, :2, 2] = y[2, 1, 0] = np.nan
    coords = {"model": list("ABC"), "member": range(5), "year": [2000, 2001, 2002, 2004, 2005]}
    return xr.Dataset({"y": (list(coords), y), "x": ("model", [-0.5, 0.3, 1.2])}, coords)


def posterior_of(spec, data=None):
    known = spec._bind(data, None)
    return Posterior(Executable(known), plan_integration(known.model))


@pytest.mark.parametrize(
    ("statements", "integrated"),
    [
        ("y ~ Normal(a + b, 1)", ["a", "b"]),
        ("y ~ Normal(a*b, 1); target a", ["a"]),
        ("y ~ Normal(a*b, 1); target b", ["b"]),
        ("y ~ Normal(a + abs(b), 1)", ["a"]),
        ("y ~ Normal(a, exp(b))", ["a"]),
        ("y ~ Normal(if(b > 0, a, 0), 1)", ["a"]),
        ("y ~ Normal(a/b, 1)", ["a"]),
        ("y ~ Normal(a*a + b, 1)", ["b"]),
        ("y ~ StudentT(4, a + b, 1)", []),
        ("c ~ Laplace(a, 1); y ~ Normal(c + b, 1)", ["b"]),
        ("c ~ Normal(a, 1, lower=0); y ~ Normal(c + b, 1)", ["b"]),
    ],
)
def test_what_is_integrated_out(statements, integrated):
    spec = interp.parse("data y = 1; a ~ Normal(0, 1); b ~ Normal(0, 1); " + statements)
    assert spec.check().to_dict()["integrated"] == integrated


def test_the_cost_is_linear_in_the_models():
    spec = interp.load("correlated_random_effects")
    small, large = (posterior_of(spec, ensemble(size)).inputs.blocks.costs()[1] for size in (100, 1000))
    assert large < 11 * small


@pytest.mark.parametrize("likelihood", SERIES)
def test_series_are_pooled_and_a_model_can_still_be_left_out(likelihood):
    spec, data = (
        interp.parse(f"{HEAD}data y_mjt; b_m ~ Normal(x_m, s); {likelihood.format('X + b_m')}"),
        five_members(),
    )
    with jax.enable_x64(True):
        whole, rest = (posterior_of(spec, x) for x in (data, data.assign(y=data["y"].where(data["model"] != "B"))))
        (evidence,), point = whole.model.evidence, np.linspace(-0.5, 0.5, whole.dimension)
        axes, bound = whole.model.axes(evidence), whole.executable.bound
        masked = whole.inputs_without({evidence: (bound.grid(axes, "m") == 1).reshape(bound.shape(axes))})
        assert len(whole.inputs.groups[0].count) == 5
        assert quickly(whole.log_density, masked, point) == pytest.approx(quickly(rest.log_density, rest.inputs, point))


def test_lapack_is_never_given_a_batch():
    """jaxlib 0.10 can deadlock on one."""
    text, data = f"{HEAD}data y_mjt; b_m ~ Normal(x_m, s); {SERIES[1].format('X + b_m')}", five_members()
    with jax.enable_x64(True):
        posterior = posterior_of(interp.parse(text), data)
        batched = jax.jit(jax.vmap(posterior.integrate, in_axes=(None, 0)))
        program = batched.lower(posterior.inputs, np.zeros((7, posterior.dimension))).as_text()
    calls = [line for line in program.splitlines() if "custom_call @lapack" in line]
    assert calls and not any("tensor<7x" in line for line in calls)


@pytest.mark.parametrize(
    ("prior", "read", "exact"),
    [
        ("x ~ Beta(2, 5)", lambda x: x, stats.beta(2, 5)),
        ("x ~ HalfCauchy(2)", lambda x: x, stats.halfcauchy(scale=2)),
        ("x ~ HalfNormal(2)", lambda x: x, stats.halfnorm(scale=2)),
        ("x ~ Normal(1, 2)", lambda x: x, stats.norm(1, 2)),
        ("x ~ Cauchy(1, 2)", lambda x: x, stats.cauchy(1, 2)),
        ("x ~ Laplace(1, 2)", lambda x: x, stats.laplace(1, 2)),
        ("x ~ StudentT(3, 1, 2)", lambda x: x, stats.t(3, 1, 2)),
        ("x ~ LogNormal(1, 0.5)", lambda x: x, stats.lognorm(0.5, scale=np.e)),
        ("x ~ Exponential(scale=2)", lambda x: x, stats.expon(scale=2)),
        ("x ~ Gamma(3, rate=2)", lambda x: x, stats.gamma(3, scale=0.5)),
        ("x ~ InverseGamma(3, 2)", lambda x: x, stats.invgamma(3, scale=2)),
        ("x ~ Uniform(1, 3)", lambda x: x, stats.uniform(1, 2)),
        ("x_k ~ Dirichlet(k/4, over=k)", lambda x: x[:, 0], stats.beta(0.25, 2.25)),
        ("x_kl ~ LKJ(2)", lambda x: np.sum(x[:, 0] * x[:, 1], axis=1), stats.beta(3, 3, -1, 2)),
        ("x_kl ~ LKJ(2)", lambda x: np.sum(x[:, 2] * x[:, 3], axis=1), stats.beta(3, 3, -1, 2)),
    ],
)
def test_prior_draws_have_the_density_that_the_weights_assume(prior, read, exact):
    known, name = interp.parse(f"index k, l = [1..4]; {prior}")._bind(None, None), prior.split()[0]
    draws = draw_prior(known, name, known_priors(known, (name,))[name], np.random.default_rng(0), 50_000)
    assert stats.kstest(read(draws), exact.cdf).pvalue > 1e-4
