"""Every case's forecast beside the baseline's, in the order of the truths."""

from __future__ import annotations

from functools import partial

import numpy as np
import pandas as pd
from matplotlib.artist import Artist

from interp.render.figures.canvas import INCHES, Plot
from interp.render.figures.chart import Chart, NotApplicable, first_panels, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.skill.trial import Trial, ranges_of
from interp.results.outcomes import FORECAST

_MOST_NAMED = 64
_BASELINE_COLOUR = "#B8B8B8"


def chart(trial: Trial) -> Chart:
    trial.refuse("var")
    parts, methods = [], trial.methods(best_of_sweep=True)
    for label in trial.labels:
        if (cases := trial.cases(label, trial.with_references(methods))).sizes["entry"] > 1:
            raise NotApplicable(
                f"`{trial.target}` has several entries; choose one, as --select entry={trial.entries[-1]}"
            )
        cases = cases.isel(entry=0).sortby(cases["value"].isel(entry=0))
        at = {"label": cases["truth"], "x": np.arange(1, cases.sizes["truth"] + 1)}
        for method in methods:
            panel, own = ": ".join(filter(None, [label, method])), cases.sel(spec=method)
            before = cases.sel(spec=trial.references[method])
            parts.append(rows("reference", panel=panel, series=trial.references[method], **at, **ranges_of(before)))
            parts.append(rows("interval", panel=panel, series=method, **at, **ranges_of(own)))
            parts.append(rows("truth", panel=panel, **at, y=cases["value"]))
            unsound = own["outcome"].values != FORECAST
            parts.append(rows("flag", panel=panel, series=own["outcome"], **at, y=ranges_of(own)["q95"])[unsound])
    numbers, remarks = first_panels(joined(parts))
    entry = trial.at_entry
    caption = (
        f"The forecast of {trial.plain}{entry} for each truth (colour) beside the baseline's (grey), in the order of "
        "the true values (black). Bars span 17–83% and lines 5–95%, with a gap at the median."
    )
    return Chart(numbers, partial(_draw, trial.axis + literal(entry), trial.styles(methods)), caption, remarks)


def _draw(axis: str, styles: dict[str, dict], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, key = split(numbers, "panel"), dict[str, Artist]()
    orders = {tuple(only(own, "truth")["label"]) for own in panels.values()}
    names = [marks.row_label(name) for name in orders.pop()] if len(orders) == 1 else []
    width = figure.widen(INCHES["two-column"])
    across = 2 if len(panels) > 6 else 1
    if across > 1 or len(names) > _MOST_NAMED * width / INCHES["two-column"]:
        names = []
    axes = figure.panels(len(panels), 1.3, across, share_y=bool(names))
    figure.set_figheight(figure.get_figheight() + 0.3 + 0.045 * max(map(len, names), default=0))
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        truths, thick = only(own, "truth"), min(0.3 * 65 * width / across / own["x"].max(), 5)
        for element, shift in (("reference", -0.19), ("interval", 0.19)):
            part = only(own, element)
            at, colour = part["x"] + shift, _BASELINE_COLOUR if shift < 0 else styles[part["series"].iloc[0]]["color"]
            ax.vlines(at, part["q05"], part["q95"], color=colour, linewidth=min(0.6, thick / 2))
            ax.vlines(at, part["q17"], part["q83"], color=colour, linewidth=thick)
            ax.plot(at, part["q50"], "_", color="white", markersize=thick, markeredgewidth=0.8)
        (line,) = ax.plot(truths["x"], truths["y"], "o-", color="black", markersize=min(thick, 2), linewidth=0.7)
        key["Truth"] = line
        key["Baseline"] = marks.shade(_BASELINE_COLOUR, 1)
        if len(flags := only(own, "flag")):
            style: dict = {"color": "black", "markersize": 3.5, "markeredgewidth": 0.7}
            key["Rejected, failed or not trustworthy"] = ax.plot(flags["x"] + 0.19, flags["y"], "x", **style)[0]
        ax.set_xlim(0.3, len(truths) + 0.7)
        if names:
            ax.set_xticks(truths["x"], names if ax is axes[-1] else [""] * len(names), rotation=90, fontsize=5.5)
        else:
            ax.locator_params(axis="x", integer=True)
        marks.add_title(ax, panel.replace("_", " "))
        is_last = ax in axes[-across:]
        marks.label_axes(ax, "Truths, from the lowest to the highest" * (is_last and not names))
    figure.supylabel(marks.wrapped(axis, 15 * figure.get_figheight()), fontsize=8)
    figure.key(key)
