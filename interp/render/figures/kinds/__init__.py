"""One file for each kind of figure. Each has a function from a `Subject` to a `Chart`."""

from collections.abc import Callable

from interp.render.figures.chart import Chart
from interp.render.figures.fits.subject import Subject
from interp.render.figures.kinds import (
    assessed,
    constraint,
    dendrogram,
    distances,
    fan,
    forest,
    influence,
    maps,
    posterior,
    predictive,
    prior,
    quality,
    radius,
    ranges,
    reached,
    scatter,
    sensitivity,
    sweep,
    taylor,
    weights,
)

KINDS: dict[str, Callable[[Subject], Chart]] = {
    "sensitivity": sensitivity.chart,
    "influence": influence.chart,
    "sweep": sweep.chart,
    "radius": radius.chart,
    "reached": reached.chart,
    "map": maps.chart,
    "fan": fan.chart,
    "constraint": constraint.chart,
    "weights": weights.chart,
    "distances": distances.chart,
    "assessed": assessed.chart,
    "ranges": ranges.chart,
    "posterior": posterior.chart,
    "forest": forest.chart,
    "prior": prior.chart,
    "predictive": predictive.chart,
    "quality": quality.chart,
    "scatter": scatter.chart,
    "dendrogram": dendrogram.chart,
    "taylor": taylor.chart,
}
