"""Each method's scores with their intervals, for each label of `--by` and each subset."""

from __future__ import annotations

from functools import partial

import pandas as pd
from matplotlib.artist import Artist

from interp.errors import fault, suggest
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import MOST_ROWS, Chart, NotApplicable, joined, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.grouped_rows import GroupedRows
from interp.render.figures.skill.trial import Trial, score_columns
from interp.verification.scoreboard import subset_scores
from interp.verification.scores import RESAMPLES

SCORES: dict[str, tuple[str, float | None]] = {
    "rmse": ("RMSE", None),
    "spread_error": ("Spread/error", 1),
    "crps": ("CRPS", None),
    "crpss": ("CRPSS", 0),
    "rmse_ratio": ("RMSE over the baseline's", 1),
    "bias": ("Bias", 0),
    "correlation": ("Correlation with the truth", 0),
    "coverage66": ("Share of truths within 17–83%", 0.66),
    "coverage80": ("Share of truths within 10–90%", 0.8),
    "coverage90": ("Share of truths within 5–95%", 0.9),
    "below_q01": ("Share of truths below 1%", 0.01),
    "above_q99": ("Share of truths above 99%", 0.01),
}
"""What each is called, and the value against which to read it."""
_IN_UNITS = ("rmse", "crps", "bias")
_HOW_TO_READ = {
    "rmse": " A lower RMSE is better.",
    "spread_error": " A spread/error below 1 is overconfident.",
    "crps": " A lower CRPS is better.",
    "crpss": " A CRPSS above 0 beats the baseline.",
}


def chart(trial: Trial) -> Chart:
    trial.refuse("truth", "entry")
    keys, methods = list(dict.fromkeys(trial.asked)) or list(SCORES)[:3], trial.with_references(trial.methods())
    for key in keys:
        if key not in SCORES:
            raise fault(f"there is no score `{key}`", fix=suggest(key, SCORES, "there are"))
    groups: dict[str, dict] = {}
    for label, part in trial.parts.items():
        subsets = subset_scores(label, part)
        groups |= {label or "all" * bool(subsets): part["scores"], **subsets}
    if (size := len(groups) * len(methods)) > MOST_ROWS:
        raise NotApplicable(f"it would have {size:,} rows; --select some labels or methods")
    numbers = joined(
        rows("score", panel=key, series=name, label=label, **score_columns(scores[name], key))
        for key in keys
        for label, scores in groups.items()
        for name in methods
    )
    caption = f"Out-of-sample skill in forecasting {trial.plain}. Lines are 95% intervals from {RESAMPLES:,} resamples "
    caption += "of the models." + "".join(_HOW_TO_READ.get(key, "") for key in keys)
    caption += " Methods share their errors, so intervals may overlap where one is clearly better." * ("crps" in keys)
    return Chart(numbers, partial(_draw, {key: axis_of(trial, key) for key in keys}, trial.styles(methods)), caption)


def axis_of(trial: Trial, key: str) -> str:
    return trial.with_units(SCORES[key][0]) if key in _IN_UNITS else SCORES[key][0]


def _draw(labels: dict[str, str], styles: dict[str, dict], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, layout, key = split(numbers, "panel"), GroupedRows(numbers), dict[str, Artist]()
    for ax, (panel, own) in zip(figure.panels(len(panels), layout.height), panels.items(), strict=True):
        layout.label(ax)
        if (ideal := SCORES[panel][1]) is not None:
            ax.axvline(ideal, color=marks.DARK, linewidth=0.6, linestyle=marks.DASHED)
        for (name, part), shape in zip(split(own, "series").items(), marks.shapes(), strict=False):
            at, colour = layout.places(part), styles[name]["color"]
            ax.hlines(at, part["low"], part["high"], color=colour, linewidth=1)
            key[marks.fit_name(name)] = ax.plot(part["value"], at, shape, color=colour, markersize=3.2)[0]
        marks.label_axes(ax, labels[panel])
    if not layout.is_flat:
        figure.key(key)
