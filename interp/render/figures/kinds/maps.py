"""The mean of a quantity in each cell of a grid, and how far the weights move it from that of equal weights."""

from __future__ import annotations

import re
from collections.abc import Hashable
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, MaxNLocator

from interp.render.figures import marks
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_PANELS, Chart, NotApplicable, joined, rows, split
from interp.render.figures.lettering import capitalised, literal
from interp.render.figures.record import DRAW, Quantity, Record
from interp.render.figures.subject import Subject
from interp.render.figures.weighted.weighting import equally_weighted, weighting_of
from interp.render.figures.yes_or_no import is_yes_or_no
from interp.wording import quoted

_LATITUDE, _LONGITUDE = re.compile("(?i)lat(itude)?"), re.compile("(?i)lon(g|gitude)?")
_DIFFERENCE = " minus equal weights"


def chart(subject: Subject) -> Chart:
    parts, labels, titles, plain = [], {}, {}, []
    shown = [
        (record, quantity, grid_of(quantity.values)) for fits in subject.quantities for record, quantity in fits.items()
    ]
    if len(grids := {grid for *_, grid in shown}) > 1:
        raise NotApplicable("the quantities are on different grids")
    north, east = grids.pop()
    if sum(x.size / x.values.sizes[north] / x.values.sizes[east] for _, x, _ in shown) > MOST_PANELS / 2:
        others = quoted(dict.fromkeys(dim for _, x, _ in shown for dim in x.dims if dim not in (north, east)))
        raise NotApplicable(f"it would need too many panels; --select labels of {others or 'fewer fits'}")
    for record, quantity, _ in shown:
        wording, fit = subject.wording({record: quantity}, False), record.name * (len(subject.records) > 1)
        for entry in quantity.entries(north, east):
            panel, (statistic, centre) = ": ".join(filter(None, [fit, entry.key])), _centre(record, entry)
            y, x = (entry.values[dim].broadcast_like(entry.values[0]).values.ravel() for dim in (north, east))
            parts.append(rows("cell", panel=panel, x=x, y=y, value=centre.ravel()).dropna())
            labels[panel] = "Probability" if statistic == "probability" else wording.axis
            titles[panel] = ", ".join(filter(None, [fit, entry.labels, statistic]))
            plain.append(f"the {statistic} of {wording.plain}")
            if equal := equally_weighted(record, entry):
                with np.errstate(invalid="ignore"):
                    change = (centre - _centre(record, equal)[1]).ravel()
                parts.append(rows("change", panel=panel + _DIFFERENCE, x=x, y=y, value=change).dropna())
                labels[panel + _DIFFERENCE] = "Difference" + f" ({literal(wording.units)})" * bool(wording.units)
                titles[panel + _DIFFERENCE] = "weighted minus unweighted"
    numbers = joined(parts)
    caption = f"In each cell, {'; '.join(dict.fromkeys(plain))}"
    caption += ", and its difference from that with equal weights" * ("change" in set(numbers["element"]))
    sizes = numbers[np.isfinite(numbers["value"])].groupby("panel").size()
    caption += "." + " Grey cells have no finite value." * bool(sizes.min() < numbers[["x", "y"]].nunique().prod())
    return Chart(numbers, partial(draw_maps, labels, titles, (str(east), str(north))), caption)


def grid_of(array: xr.DataArray) -> tuple[Hashable, Hashable]:
    """Latitude and longitude, or the `y` and `x` of a projection."""
    dims = [dim for dim in array.dims if array[dim].dtype.kind in "iuf" and array.sizes[dim] > 1]
    for patterns in ((_LATITUDE, _LONGITUDE), ("(?i)y|rlat", "(?i)x|rlon")):
        north, east = ([dim for dim in dims if re.fullmatch(pattern, str(dim))] for pattern in patterns)
        if north and east:
            return north[0], east[0]
    raise NotApplicable("the quantity does not run over `lat` and `lon`, or over `y` and `x`")


def _centre(record: Record, entry: Quantity) -> tuple[str, np.ndarray]:
    lead = "weighted " * bool(weighting_of(record, entry.variable))
    with np.errstate(invalid="ignore"):
        if np.isinf(entry.values).any():
            return f"{lead}median", entry.marginal.quantiles([0.5])[0]
        means = np.where(entry.values.notnull().any(DRAW), entry.marginal.mean(), np.nan)
    if is_yes_or_no(record.model, entry.variable):
        return "probability", means
    return f"{lead}mean" if lead or len(entry.values) > 1 else "value", means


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

    for axis, letters, most in ((ax.xaxis, "WE", 6), (ax.yaxis, "SN", 6)):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 3, 6, 10]))
        axis.set_major_formatter(FuncFormatter(partial(written, letters)))
