"""Arrays from one binding, laid out on the labels of another."""

import numpy as np

from interp.data.bound import Axis


def positions_on(source: Axis, wanted: Axis) -> np.ndarray:
    """Where each entry of `wanted` is along `source`, by label; -1 if it is not there."""
    if source.parts == wanted.parts:
        return source.find(wanted.codes)
    codes, unknown = np.zeros(len(wanted), int), np.zeros(len(wanted), bool)
    for own, other, along in zip(source.parts, wanted.parts, wanted.positions, strict=True):
        found = np.array([-1 if (at := own.position(label)) is None else at for label in other.values])[along]
        codes, unknown = codes * len(own) + found, unknown | (found < 0)
    return np.where(unknown, -1, source.find(codes))


def moved(values: np.ndarray, source: list[Axis], wanted: list[Axis]) -> np.ndarray:
    """An array whose last axes are `source`, laid out on `wanted`, with NaN for the labels that it lacks."""
    for place, (own, other) in enumerate(zip(source, wanted, strict=True), values.ndim - len(source)):
        if own is not other:
            at = positions_on(own, other)
            values = np.where((at < 0).reshape(-1, *[1] * (values.ndim - place - 1)), np.nan, values.take(at, place))
    return values
