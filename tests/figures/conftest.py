"""A few fits, shared by all tests of figures. Most are exact, so that they are quick and have closed forms."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from synthetic import ensemble

import interp

# No name here is one that a shipped spec uses, and none has a namesake among the models' variables.
HIERARCHY = """
"A hierarchy"
# Source:  Someone, "A paper",
#          Eq. 1.
# Data:    not a citation.
index q = model
index r = member in q
data seen_qr from ECS
keep q where q != "M11"
truth ~ Normal(0, 10)    "true value"
spread = 0.8
own_q = truth + bias_q; bias_q ~ Normal(0, spread)
seen_qr ~ Normal(own_q, 0.1)
target truth
"""
CONSTRAINT = """
index m = model
data ecs_m from ECS; data cloud_m
data measured = 2.5
S ~ Normal(3, 2); slope ~ Normal(0, 5); start ~ Normal(0, 5)
line_m = start + ecs_m*slope
cloud_m ~ Normal(line_m, 0.3)
measured ~ N(slope*S + start, 0.3^2 + 0.2^2)
target S
"""
SERIES = """
index m = model; index s = scenario; index t = year
data T_mst from tas
data w_m
dT_st ~ Ensemble(T_mst - T_mst[t=2000], over=m, weights=w_m, where=m != "E")   "warming"
target dT_st
"""


@pytest.fixture(scope="session")
def runs():
    return ensemble()


@pytest.fixture(scope="session")
def hierarchy(runs, tmp_path_factory):
    """With its exact posterior, and its file."""
    data = runs.set_index(["model", "member"]).to_xarray()
    data["ECS"].attrs["units"] = "K"
    spec = interp.parse(HIERARCHY)
    result, path = spec.fit(data), tmp_path_factory.mktemp("figures") / "hierarchy.nc"
    result.save(path)
    kept = runs[runs["model"] != "M11"].groupby("model")["ECS"]
    precisions = 1 / (0.8**2 + 0.1**2 / kept.size())
    variance = 1 / (precisions.sum() + 1 / 10**2)
    mean = variance * (precisions * kept.mean()).sum()
    return SimpleNamespace(spec=spec, data=data, result=result, path=path, kept=kept, mean=mean, sd=variance**0.5)


@pytest.fixture(scope="session")
def constraint():
    rng = np.random.default_rng(1)
    ecs = rng.uniform(2, 5, 25)
    table = pd.DataFrame(
        {"model": [f"M{i}" for i in range(25)], "ECS": ecs, "cloud": 0.7 * ecs + rng.normal(0, 0.3, 25)}
    )
    return SimpleNamespace(table=table, result=interp.parse(CONSTRAINT).fit(table))


@pytest.fixture(scope="session")
def series():
    coords = {"model": list("ABCDE"), "scenario": ["low", "high"], "year": np.arange(2000, 2031)}
    rates = np.outer([1, 2, 3, 4, 50], [0.01, 0.03])
    tas = xr.DataArray(14 + rates[..., None] * np.arange(31), coords, attrs={"units": "degC"})
    data = xr.Dataset({"tas": tas, "w": ("model", [1.0, 1, 1, 1, 1])})
    return interp.parse(SERIES).fit(data)


@pytest.fixture(scope="session")
def sensitivity(hierarchy):
    return hierarchy.spec.set("truth ~ Normal(0, 0.5)").sensitivity(hierarchy.data)


@pytest.fixture(scope="session")
def untrusted(tmp_path_factory):
    """NUTS diverges at the hard edge that the datum puts on `top`."""
    result = interp.parse("data y = 3; top ~ Uniform(0, 10); y ~ Uniform(0, top)").fit(method="nuts", draws=400)
    result.save(path := tmp_path_factory.mktemp("figures") / "untrusted.nc")
    return path


@pytest.fixture(scope="session")
def awkward():
    """Text that means something to HTML, mathtext or a spreadsheet."""
    text = r"<script>alert(1)</script> $\frac{a$ & {{ 1 + 1 }}"
    models = ["=1+A1", "<img src=x>", r"$\bad$", "_hidden", "模型"]
    data = xr.Dataset({"v": ("model", [1.0, 2, 3, 4, 5], {"units": "$US <b>"})}, {"model": models})
    spec = f'"{text}"\n# Source: {text}\nindex m = model; data v_m\nX ~ Ensemble(v_m, over=m) "{text}"\ntarget X'
    return SimpleNamespace(text=text, models=models, result=interp.parse(spec).fit(data))
