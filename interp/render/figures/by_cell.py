"""The figures of `fit --by`, whose file holds summaries and no distributions: maps, or a range for each label."""

from __future__ import annotations

import json
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial

import numpy as np
import xarray as xr

from interp.cells.cells import Cells
from interp.errors import fault, suggest
from interp.render.figures.chart import MOST_PANELS, MOST_ROWS, QUANTILES, Chart, NotApplicable, joined, rows
from interp.render.figures.drawing.lettering import capitalised, in_units, literal, typeset_units
from interp.render.figures.drawing.map_panels import draw_maps, grid_of
from interp.render.figures.drawing.range_panels import draw_ranges
from interp.render.figures.frame import SYNTHETIC, ByName, Frame, Selection, chosen_labels, text_for
from interp.results.outcomes import FITTED
from interp.wording import NOT_TRUSTWORTHY

_STATISTIC, _WIDTH = "statistic", "width"
_CALLED = {"q50": "median", "mean": "mean", "sd": "standard deviation", _WIDTH: "width of the 5–95% range"}
_IN_UNITS = ("mean", "sd", "q", "hdi", _WIDTH)


class Summaries:
    """One quantity of a `Cells`, at the labels that are selected."""

    def __init__(self, found: Cells, var: Sequence[str], select: Selection, units: ByName, label: ByName) -> None:
        self.found, offered = found, list(map(str, found.maps.data_vars))
        self.name, *others = var or offered[:1]
        if others or self.name not in offered:
            fix = suggest(self.name, offered, "it has")
            raise fault(f"the result has no `{self.name}`" if not others else "name one quantity at a time", fix=fix)
        array = found.maps[self.name]
        self.select = chosen_labels(select, {str(dim): array[dim].values.tolist() for dim in array.dims})
        self.statistics = list(map(str, self.select.pop(_STATISTIC, [])))
        # A cell that failed its checks has figures, which must not pass for the others'.
        self.array = array.where(found.group("diagnostics")["outcome"] == FITTED).sel(self.select)
        self.units = typeset_units(text_for(units, self.name) or array.attrs.get("units", ""))
        self.plain = text_for(label, self.name) or ", ".join(filter(None, [array.attrs.get("long_name"), self.name]))

    @property
    def frame(self) -> Frame:
        notes = ["Priors only"] * json.loads(self.found.attrs["options"]).get("prior_only", False)
        notes += [SYNTHETIC] * any(each["synthetic"] for each in json.loads(self.found.attrs["data_sources"]))
        why = "some cells failed, and are left out"
        return Frame([NOT_TRUSTWORTHY] * (not self.found.ok), notes, "is_time_reached" in self.array.attrs, why)

    @property
    def axis(self) -> str:
        return literal(self.plain if self.plain == self.name else capitalised(self.plain)) + in_units(self.units)

    def entries(self, *kept: Hashable) -> Iterator[tuple[str, xr.DataArray]]:
        """Each combination of the labels of all other dimensions."""
        others = [dim for dim in self.array.dims if dim not in (_STATISTIC, *kept)]
        sizes = [self.array.sizes[dim] for dim in others]
        if np.prod(sizes) > MOST_PANELS / 2:
            raise NotApplicable(f"it would need too many panels; --select labels of {', '.join(map(str, others))}")
        for places in np.ndindex(*sizes):
            entry = self.array.isel(dict(zip(others, places, strict=True)))
            yield ", ".join(str(entry[dim].item()) for dim in others), entry


def _map(summaries: Summaries) -> Chart:
    (north, east), parts, labels, titles = grid_of(summaries.array), [], {}, {}
    shown = summaries.statistics or ["q50", _WIDTH]
    for at, entry in summaries.entries(north, east):
        for key in shown:
            with np.errstate(invalid="ignore"):
                cells = (
                    entry.sel(statistic="q95") - entry.sel(statistic="q05")
                    if key == _WIDTH
                    else entry.sel(statistic=key)
                )
            y, x, _ = xr.broadcast(cells[north], cells[east], cells)
            panel = ", ".join(filter(None, [at, _CALLED.get(key, key)]))
            titles[panel] = panel
            place = {"x": x.values.ravel(), "y": y.values.ravel()}
            parts.append(rows("cell", panel=panel, **place, value=cells.transpose(*x.dims).values.ravel()).dropna())
            is_level = key == "mean" or key.startswith(("q", "hdi"))
            spread = literal(capitalised(_CALLED.get(key, key)))
            spread += in_units(summaries.units) if key.startswith(_IN_UNITS) else ""
            labels[panel] = summaries.axis if is_level else spread
    caption = f"The {' and the '.join(_CALLED.get(key, key) for key in shown)} of {summaries.plain}, from a separate "
    caption += "fit in each cell. Grey cells have no fit, or no finite value."
    return Chart(joined(parts), partial(draw_maps, labels, titles, (str(east), str(north))), caption)


def _ranges(summaries: Summaries) -> Chart:
    array = summaries.array
    along = max(summaries.found.by, key=lambda dim: array.sizes[dim])
    if summaries.statistics:
        raise NotApplicable("it takes no --select statistic")
    if array.sizes[along] > MOST_ROWS:
        raise NotApplicable(f"it would have {array.sizes[along]:,} rows; --select labels of `{along}`")
    numbers = joined(
        rows(
            "interval", panel=at, series=summaries.name, label=x[along], **{q: x.sel(statistic=q) for q in QUANTILES}
        ).dropna()
        for at, x in summaries.entries(along)
    )
    caption = f"{summaries.plain}, from a separate fit for each {along}: the median and the 17–83% and 5–95% ranges."
    return Chart(numbers, partial(draw_ranges, summaries.axis, {x: x for x in numbers["panel"]}), caption)


KINDS: dict[str, Callable[[Summaries], Chart]] = {"map": _map, "ranges": _ranges}
