"""`keep draws` and reductions over `draws`, applied to a finished fit."""

from __future__ import annotations

import dataclasses

import numpy as np

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import compute_checked
from interp.data.bound import Axis, Bound
from interp.data.labels import Labels
from interp.errors import fault
from interp.infer.sample import Sample
from interp.model.afterwards import on_draws
from interp.model.indices import DRAWS
from interp.model.model import Model
from interp.options import FEWEST_DRAWS

Values = dict[str, np.ndarray]


def afterwards(known: Known, values: Values, sample: Sample) -> tuple[Values, Sample]:
    """The draws that are kept, as (chain, draw, ...), with the variables that are computed from them."""
    model = on_draws(known.model)
    if model.keeps:
        values, sample = _kept(known, model, values, sample)
    later, shape = Known(model, _bound(known, model, values, sample)), sample.points.shape[:2]
    compute_checked(later, known.model.after_draws)
    for name in known.model.after_draws:
        own = later[name]
        own = own.reshape(*shape, *own.shape[1:]) if DRAWS in model.variables[name].letters else own
        values = values | {name: np.broadcast_to(own, shape + known[name].shape)}
    return {name: values[name] for name in known.model.variables if name in values}, sample


def _kept(known: Known, model: Model, values: Values, sample: Sample) -> tuple[Values, Sample]:
    chains, length = sample.points.shape[:2]
    kept = np.isin(
        np.arange(chains * length), apply_keeps(model, _bound(known, model, values, sample)).axes[DRAWS].codes
    )
    # Chains must be equally long.
    each = kept.reshape(chains, length).sum(axis=1).min()
    if chains * each < FEWEST_DRAWS:
        message = f"`keep draws` leaves only {chains * each} of {chains * length:,} draws"
        raise fault(message, model.keeps[0].span, "loosen the condition, or ask for more with --draws")
    at = np.arange(chains)[:, None], np.argsort(~kept.reshape(chains, length), axis=1, kind="stable")[:, :each]
    thinned = dataclasses.replace(
        sample,
        points=sample.points[at],
        ess=sample.ess and sample.ess * each / length,
        statistics={name: x[at] for name, x in sample.statistics.items()},
        diagnostics=sample.diagnostics | {"draws": chains * length, "kept_draws": int(chains * each)},
        weighted=None,
    )
    return {name: x[at] for name, x in values.items()}, thinned


def _bound(known: Known, model: Model, values: Values, sample: Sample) -> Bound:
    number, arrays = sample.points.shape[0] * sample.points.shape[1], {}
    for name, variable in model.variables.items():
        if variable.origins and name in values:
            stored = (DRAWS, *known.model.axes(known.model.variables[name]))
            flat = values[name].reshape(number, *values[name].shape[2:])
            arrays[name] = flat.transpose([stored.index(letter) for letter in model.axes(variable)])
        elif variable.origins:
            arrays[name] = known[name]
    axes = {DRAWS: Axis(np.arange(number), (Labels(range(1, number + 1)),)), **known.bound.axes}
    return dataclasses.replace(known.bound, indices=model.indices, axes=axes, arrays=arrays)
