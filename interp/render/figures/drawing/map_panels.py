"""A value in each cell of a grid."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from interp.render.figures.canvas import Plot
from interp.render.figures.chart import NotApplicable, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import capitalised, literal

_LATITUDE, _LONGITUDE = re.compile("(?i)lat(itude)?"), re.compile("(?i)lon(g|gitude)?")


def grid_of(array: xr.DataArray) -> tuple[Hashable, Hashable]:
    """Latitude and longitude, or the `y` and `x` of a projection."""
    dims = [dim for dim in array.dims if array[dim].dtype.kind in "iuf" and array.sizes[dim] > 1]
    for patterns in ((_LATITUDE, _LONGITUDE), ("(?i)y|rlat", "(?i)x|rlon")):
        north, east = ([dim for dim in dims if re.fullmatch(pattern, str(dim))] for pattern in patterns)
        if north and east:
            return north[0], east[0]
    raise NotApplicable("the quantity does not run over `lat` and `lon`, or over `y` and `x`")


def draw_maps(
    labels: dict[str, str], titles: dict[str, str], dims: tuple[str, str], figure: Plot, numbers: pd.DataFrame
) -> None:
    is_globe = bool(_LONGITUDE.fullmatch(dims[0]))
    numbers = numbers.assign(x=_unbroken(numbers["x"])) if is_globe else numbers
    (x, columns), (y, lines) = _edges(numbers["x"]), _edges(numbers["y"])
    y = y.clip(-90, 90) if is_globe else y
    stretch = 1 / max(np.cos(np.radians((y[0] + y[-1]) / 2)), 0.3) if is_globe else 1
    panels, shape = split(numbers.assign(x=columns, y=lines), "panel"), stretch * np.ptp(y) / np.ptp(x)
    axes = figure.panels(len(panels), 2.8 * np.clip(shape, 0.25, 1.2) + 0.85, across=2)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        cells = np.full((len(y) - 1, len(x) - 1), np.nan)
        cells[own["y"], own["x"]] = own["value"]
        alike = pd.concat(each["value"] for name, each in panels.items() if labels[name] == labels[panel])
        colours = marks.colour_scale(alike, "viridis", centred=own["element"].iloc[0] == "change")
        ax.set(facecolor="#DDDDDD", aspect=stretch if 0.25 <= shape <= 3 else "auto")
        figure.scale(ax.pcolormesh(x, y, cells, rasterized=True, **colours), [ax], labels[panel], "bottom")
        ax.spines[:].set_visible(True)
        marks.add_title(ax, capitalised(titles[panel]) if titles[panel] != "value" else "")
        if is_globe:
            _label_degrees(ax)
        else:
            ax.set(xlabel=literal(dims[0]), ylabel=literal(dims[1]))


def _unbroken(longitudes: pd.Series) -> pd.Series:
    """A region that straddles the end of the numbering is put together."""
    each = np.unique(longitudes)
    gaps = np.diff(each, append=each[0] + 360)
    return (
        longitudes.where(longitudes <= each[np.argmax(gaps)], longitudes - 360)
        if gaps.max() > 1.5 * gaps[-1]
        else longitudes
    )


def _edges(centres: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """The edges of the cells, and each centre's cell. Where whole rows are absent, an empty cell fills the gap."""
    each = np.unique(centres)
    steps = np.diff(each)
    usual = np.median(steps) if len(steps) else 1
    halves = np.where(steps > 1.75 * usual, usual, steps) / 2
    halves = np.pad(halves, 1, "edge") if len(steps) else np.array([0.5, 0.5])
    lower, upper = each - halves[:-1], each + halves[1:]
    edges = np.sort(np.r_[lower, upper[np.r_[steps > 1.75 * usual, True]]])
    return edges, np.searchsorted(edges, centres) - 1


def _label_degrees(ax: Axes) -> None:
    def written(letters: str, degrees: float, _: object) -> str:
        degrees = (degrees + 180) % 360 - 180
        return f"{abs(degrees):g}°" + letters[int(degrees > 0)] * (abs(degrees) not in (0, 180))

    for axis, letters in ((ax.xaxis, "WE"), (ax.yaxis, "SN")):
        axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 3, 6, 10]))
        axis.set_major_formatter(FuncFormatter(partial(written, letters)))
