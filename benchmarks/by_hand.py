"""The benchmark's models as a practised NumPyro user would write them: python by_hand.py CASE DATA_FOLDER CHAIN_METHOD.

Each is in the parameterisation that samples best, and runs 4 chains of 1,000 draws after 1,000 of warm-up.
"""

import json
import sys
from pathlib import Path

import numpyro

numpyro.set_host_device_count(4 if sys.argv[-1] == "parallel" else 1)
numpyro.enable_x64()

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import numpyro.distributions as dist  # noqa: E402
import pandas as pd  # noqa: E402
from numpyro import sample  # noqa: E402
from numpyro.diagnostics import effective_sample_size  # noqa: E402
from numpyro.infer import MCMC, NUTS  # noqa: E402


def correlated_values(size):
    """Centred on the ensemble's mean, since the data pin down each model's value."""
    X = sample("X", dist.Normal(0, 10))
    s, rho = sample("s", dist.HalfNormal(1)), sample("rho", dist.Beta(5, 5))
    centre = sample("centre", dist.Normal(X, s * jnp.sqrt(rho)))
    return X, sample("X_m", dist.Normal(centre, s * jnp.sqrt(1 - rho)).expand([size]))


def cre(folder):
    runs = pd.read_csv(folder / "ecs_cmip6.csv")
    m, models = pd.factorize(runs["model"])

    def model():
        _, X_m = correlated_values(len(models))
        sample("y", dist.Normal(X_m[m], 0.1), obs=runs["ECS"].to_numpy())

    return model, "X"


def random(folder):
    runs = pd.read_csv(folder / "t2000.csv")
    m, models = pd.factorize(runs["model"])

    def model():
        T, s = sample("T", dist.Normal(0, 100)), sample("s", dist.HalfNormal(1))
        sigma_m = sample("sigma_m", dist.HalfNormal(1).expand([len(models)]))
        T_m = sample("T_m", dist.Normal(T, s).expand([len(models)]))
        sample("y", dist.Normal(T_m[m], sigma_m[m]), obs=runs["T2000"].to_numpy())

    return model, "T"


def constraint(folder):
    table = pd.read_csv(folder / "constraints_cmip6.csv").dropna(subset=["ECS", "ZHA"])

    def model():
        X, sigma = sample("X", dist.Normal(0, 100)), sample("sigma_reg", dist.HalfNormal(10))
        a, b = sample("a", dist.Normal(0, 5)), sample("b", dist.Normal(0, 5))
        sample("Y", dist.Normal(a * table["ECS"].to_numpy() + b, sigma), obs=table["ZHA"].to_numpy())
        sample("Y_obs", dist.Normal(a * X + b, 0.1867), obs=-1.28)

    return model, "X"


def with_observables(folder):
    """Each run's model and ECS, and each model's two observables."""
    runs = pd.read_csv(folder / "ecs_cmip6.csv")
    table = pd.read_csv(folder / "constraints_cmip6.csv", index_col="model")[["BRI", "ZHA"]]
    models = table.index.union(runs["model"].unique())
    return models.get_indexer(runs["model"]), runs["ECS"].to_numpy(), table.reindex(models).to_numpy()


def two_constraints(folder):
    m, ECS, Y = with_observables(folder)
    has, k = np.nonzero(~np.isnan(Y))

    def model():
        X, X_m = correlated_values(len(Y))
        a, c = (sample(name, dist.Normal(0, 5).expand([2])) for name in "ac")
        sigma = sample("sigma_reg", dist.HalfNormal(1).expand([2]))
        sample("y", dist.Normal(X_m[m], 0.1), obs=ECS)
        sample("Y", dist.Normal(a[k] * X_m[has] + c[k], sigma[k]), obs=Y[has, k])
        sample("Y_obs", dist.Normal(a * X + c, np.array([0.1338, 0.1867])), obs=np.array([-0.96, -1.28]))

    return model, "X"


def process(folder):
    """Each model's own bias is folded into the noise: sampling it beside a noise of 0.01 is far slower."""
    import xarray as xr

    data = xr.load_dataset(folder / "carbon.nc")
    L, y = data["includes"].sel(process="nitrogen").to_numpy(), data["beta"].to_numpy()

    def model():
        U, eta = sample("U", dist.LogNormal(0, 0.5)), sample("eta", dist.LogNormal(0, 1))
        s, rho = sample("s", dist.HalfNormal(1)), sample("rho", dist.Beta(5, 5))
        centre = sample("centre", dist.Normal(U, s * jnp.sqrt(rho)))
        sample("y", dist.Normal(eta**L * centre, jnp.sqrt(eta ** (2 * L) * (1 - rho) * s**2 + 0.01**2)), obs=y)
        numpyro.deterministic("beta", eta * U)

    return model, "beta"


if __name__ == "__main__":
    case, folder, chain_method = sys.argv[1:]
    model, target = globals()[case](Path(folder))
    mcmc = MCMC(
        NUTS(model), num_warmup=1000, num_samples=1000, num_chains=4, chain_method=chain_method, progress_bar=False
    )
    mcmc.run(jax.random.key(0))
    draws = np.asarray(mcmc.get_samples(group_by_chain=True)[target])
    print(json.dumps({"summary": {target: {"q50": np.median(draws), "ess": float(effective_sample_size(draws))}}}))
