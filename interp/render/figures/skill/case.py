"""One truth, with each method's forecast of it and the baseline's."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from interp.model.listed import number_in
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, first_panels, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.density import spanning
from interp.render.figures.drawing.density_panels import draw_panels
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.skill.trial import Trial, ranges_of

_TRUTH: dict = {"color": "black", "linewidth": 1, "zorder": 5}


def chart(trial: Trial) -> Chart:
    trial.refuse("var")
    methods, parts = trial.with_references(trial.methods(best_of_sweep=True)), []
    first = trial.cases(trial.labels[0], methods)
    middle = first["truth"].values[np.argsort(first["value"].mean("entry").values)[first.sizes["truth"] // 2]]
    is_series = first.sizes["entry"] > 1
    if is_series and any(number_in(entry) is None for entry in first["entry"].values):
        raise NotApplicable(f"`{trial.target}` is no series; choose one entry, as --select entry={trial.entries[-1]}")
    for label in trial.labels:
        cases = trial.cases(label, methods)
        for truth in (x for x in trial.select.get("truth", [middle]) if x in cases["truth"]):
            own = _of_series(cases.sel(truth=truth)) if is_series else _of_number(cases.sel(truth=truth).isel(entry=0))
            parts += [part.assign(panel=": ".join(filter(None, [label, str(truth)]))) for part in own]
    numbers, remarks = first_panels(joined(parts))
    entry = "" if is_series else trial.at_entry
    caption = (
        f"Each forecast of {trial.plain}{entry} when one model plays the real world, and that model's own (black). "
    )
    if is_series:
        caption += "Lines are medians, and bands span 5–95%."
    else:
        caption += "The histograms span 1–99%. Beneath are the median (dot) and the 17–83% and 5–95% ranges."
    caption += f" {middle} is the middle one of the truths." * ("truth" not in trial.select)
    draw = partial(_draw_series if is_series else _draw_numbers, trial.axis + literal(entry), trial.styles(methods))
    return Chart(numbers, draw, caption, remarks)


def _of_series(case: xr.Dataset) -> Iterator[pd.DataFrame]:
    x = [number_in(entry) for entry in case["entry"].values]
    for method in case["spec"].values:
        yield rows("band", series=method, x=x, **ranges_of(case.sel(spec=method))).sort_values("x")
    yield rows("truth", x=x, y=case["value"]).sort_values("x")


def _of_number(case: xr.Dataset) -> Iterator[pd.DataFrame]:
    # Only percentiles are kept, which give the probability of a bin, and no smooth curve.
    every = case["quantile"].values
    edges = np.asarray(MaxNLocator(16, steps=[1, 2, 2.5, 5, 10]).tick_values(every.min(), every.max()))
    for method in case["spec"].values:
        own = case.sel(spec=method)
        if np.ptp(values := own["quantile"].values) > 0:
            below = np.interp(edges, values, own["level"])
            heights = np.diff(np.r_[own["level"][0], below[1:]]) / np.diff(edges)
            yield rows("density", series=method, x=np.repeat(edges, 2), y=np.pad(np.repeat(heights, 2), 1))
        yield rows("interval", series=method, **ranges_of(own))
    yield rows("truth", x=case["value"])


def _draw_numbers(axis: str, styles: dict[str, dict], figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    limits = {panel: spanning(*own["x"], *own["q05"], *own["q95"]) for panel, own in panels.items()}
    draw_panels(figure, numbers, styles, dict.fromkeys(panels, axis), "Probability density", limits)
    for ax, (panel, own) in zip(figure.panel_axes, panels.items(), strict=True):
        ax.axvline(only(own, "truth")["x"].item(), **_TRUTH)
        marks.add_title(ax, panel)
    figure.key(_key(styles))


def _draw_series(axis: str, styles: dict[str, dict], figure: Plot, numbers: pd.DataFrame) -> None:
    panels = split(numbers, "panel")
    for ax, (panel, own) in zip(figure.panels(len(panels), 2.2), panels.items(), strict=True):
        for name, band in split(only(own, "band"), "series").items():
            marks.draw_fan(ax, band, alone=False, **styles[name])
        ax.plot(only(own, "truth")["x"], only(own, "truth")["y"], **_TRUTH)
        ax.margins(x=0)
        ax.locator_params(axis="x", nbins=5, integer=bool((own["x"] % 1 == 0).all()))
        marks.add_title(ax, panel)
        marks.label_axes(ax, "", axis)
    figure.key(_key(styles) | {"5–95%": marks.shade(marks.DARK, marks.OUTER)})


def _key(styles: dict[str, dict]) -> dict[str, Artist]:
    return {marks.fit_name(name): Line2D([], [], **style) for name, style in (styles | {"Truth": _TRUTH}).items()}
