"""A synthetic grid, and two specs for one of its cells."""

import numpy as np
import xarray as xr

RANDOM = """index m = model; data y_m
    X ~ Normal(0, 1000); s ~ HalfNormal(1); b_m ~ N(0, s^2); y_m ~ N(X + b_m, 0.1^2); target X
"""
WEIGHTED = """index m = model; data y_m; data obs; data lat
    w_m = exp(-(y_m - obs)^2); X ~ Ensemble(y_m*cos(lat*pi/180), over=m, weights=w_m)
    analog obs = y_m; analog X = y_m; target X, w_m
"""


def grid():
    rng = np.random.default_rng(0)
    y = rng.normal(1, np.linspace(0.1, 1.2, 12).reshape(3, 4), (10, 3, 4))
    labels = {"model": [f"M{i}" for i in range(10)], "lat": [60, 0, -60], "lon": [0, 90, 180, 270]}
    return xr.Dataset({"y": (("model", "lat", "lon"), y), "obs": (("lat", "lon"), rng.normal(1, 0.2, (3, 4)))}, labels)
