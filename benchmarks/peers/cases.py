"""What the peers share: the data of each case as plain arrays, the length of the chains, and the form of the answer.

Runs are reduced to each model's mean, count and sum of squares. Every peer calls its target `X`.
"""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd

CHAINS, WARMUP, DRAWS = 4, 500, 1000
DENSE = ("cre", "process")
"""With so few unknowns, a full mass matrix is cheap, and follows the ridge between `s` and `rho`."""
CORES = len(os.sched_getaffinity(0))


def cre(folder):
    runs = pd.read_csv(folder / "ecs_cmip6.csv").groupby("model")["ECS"]
    return {"y": runs.mean().to_numpy(), "noise": 0.1 / np.sqrt(runs.size().to_numpy())}


def random(folder):
    runs = pd.read_csv(folder / "t2000.csv").groupby("model")["T2000"]
    n = runs.size().to_numpy(float)
    return {"y": runs.mean().to_numpy(), "n": n, "squares": n * runs.var(ddof=0).to_numpy()}


def two_constraints(folder):
    """The models that have runs come first. `m` and `k` give the model and the constraint of each value of `Y`."""
    runs = pd.read_csv(folder / "ecs_cmip6.csv").groupby("model")["ECS"].mean()
    table = pd.read_csv(folder / "constraints_cmip6.csv", index_col="model")[["BRI", "ZHA"]].dropna(how="all")
    Y = table.reindex(runs.index.append(table.index.difference(runs.index))).to_numpy()
    m, k = np.nonzero(~np.isnan(Y))
    observed = {"Y_obs": np.array([-0.96, -1.28]), "sigma_obs": np.array([0.1338, 0.1867])}
    return cre(folder) | observed | {"Y": Y[m, k], "m": m, "k": k, "models": np.arange(len(Y))}


def process(folder):
    import xarray as xr

    data = xr.load_dataset(folder / "carbon.nc")
    return {"y": data["beta"].to_numpy(), "L": data["includes"].sel(process="nitrogen").to_numpy().astype(float)}


def per_cell(folder):
    """The data of `cre`, with a row for each cell."""
    y = np.load(folder / "cells.npy")
    return {"y": y, "noise": np.full_like(y, 0.02)}


def read(case, folder):
    return globals()[case](Path(folder))


def answer(draws, seconds, r_hat=None):
    """`draws` are by (cell,) chain and draw. `seconds` is the time of warm-up and sampling, without compiling."""
    print(json.dumps({"draws": np.asarray(draws).tolist(), "sampling": seconds, "r_hat": r_hat}))
