"""Binding as `fit` does it, without the fit. All the data that these tests make are synthetic."""

import itertools

import numpy as np
import pytest

import interp
from interp.data.bind import bind
from interp.data.sources import open_sources
from interp.model.build import build_model
from interp.syntax.files import load_text

MODELS = "index m = model; data y_m from ECS; target y_m"
RUNS = "index m = model; index j = member in m; data y_mj from ECS; target y_mj"
SERIES = "index t = year; data y_t from tas; target y_t"


def model_of(spec):
    return build_model(load_text(spec, "<spec>"))


def bound(spec, data, **select):
    return bind(model_of(spec), open_sources(data, select))


def values(spec, data, name=None, **select):
    """One variable, by default the first that is read, as {"label,label": value}, with None for absent."""
    model, found = model_of(spec), bound(spec, data, **select)
    name = name or next(iter(found.arrays))
    labels = itertools.product(*(found.axes[letter].names() for letter in model.axes(model.variables[name])))
    numbers = (None if np.isnan(number) else number for number in found.arrays[name].ravel().tolist())
    return dict(zip(map(",".join, labels), numbers, strict=True))


def refusal(spec, data, **select):
    """The messages and their fixes, without the excerpt of the spec."""
    with pytest.raises(interp.InterpError) as caught:
        interp.parse(spec).check(data, select=select)
    return "\n".join(f"{problem.message}\n{problem.fix}" for problem in caught.value.problems)


def computed(spec, data, **select):
    """The targets of a spec that has no unknowns."""
    summary = interp.parse(spec).fit(data, select=select, progress=False).to_dict()["summary"]
    return {name: figures["mean"] for name, figures in summary.items()}
