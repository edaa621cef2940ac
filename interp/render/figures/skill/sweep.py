"""Coverage, CRPS and RMSE against a swept setting, with the value that each chooses."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.ticker import PercentFormatter

from interp.model.listed import number_in
from interp.render.figures.canvas import Plot
from interp.render.figures.chart import Chart, NotApplicable, joined, only, rows, split
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.skill.scores import axis_of
from interp.render.figures.skill.trial import Trial, score_columns
from interp.verification.best_values import WANTED_COVERAGE
from interp.verification.scoreboard import OVERALL

_CRITERIA = {"coverage80": "coverage", "crps": "crps", "rmse_ratio": "rmse_ratio"}


def chart(trial: Trial) -> Chart:
    trial.refuse("truth", "entry", "var")
    swept = {name: labels for name, labels in trial.found.about["swept"].items() if name in trial.methods()}
    if not swept:
        raise NotApplicable("it needs the result of `verify --sweep`")
    setting = next(iter(next(iter(swept.values()))))
    swept = {name: labels for name, labels in swept.items() if setting in labels}
    if any(number_in(labels[setting]) is None for labels in swept.values()):
        raise NotApplicable(f"the swept values of `{setting}` are not numbers")
    parts = {OVERALL: trial.parts[OVERALL]} if OVERALL in trial.parts else trial.parts
    numbers = joined(
        each for label, part in parts.items() for each in _rows(trial, label * (len(parts) > 1), part, swept, setting)
    )
    caption = f"Out-of-sample skill in forecasting {trial.plain} for each value of {setting}"
    caption += "".join(f" ({label})" for label in parts if label and len(parts) == 1)
    caption += (
        ". Shading is the 95% interval from resampling the models. Rings mark the smallest value whose 10–90% range "
        "covers 80% of the truths, the best CRPS and the best RMSE. Dashed lines mark 80% and the baseline."
    )
    labels = {key: axis_of(trial, key) for key in _CRITERIA}
    missed = (
        () if len(only(numbers, "chosen").query("panel == 'coverage80'")) else ("No value covers 80% of the truths",)
    )
    return Chart(numbers, partial(_draw, literal(setting), labels), caption, missed)


def _rows(trial: Trial, label: str, part: dict[str, Any], swept: dict, setting: str) -> Iterator[pd.DataFrame]:
    families, scores = trial.found.about["families"], part["scores"]
    is_several = len({families[name] for name in swept}) > 1
    for key, criterion in _CRITERIA.items():
        chosen = {choice["name"] for each in part["calibration"] for choice in each[criterion]}
        for name, labels in sorted(swept.items(), key=lambda each: number_in(each[1][setting]) or 0):
            others = [f"{statement} = {value}" for statement, value in labels.items() if statement != setting]
            series = "; ".join(filter(None, [label, families[name] * is_several, *others]))
            at = {"panel": key, "series": series, "label": labels[setting], "x": number_in(labels[setting])}
            yield rows("score", **at, **score_columns(scores[name], key))
            aims = {"coverage80": WANTED_COVERAGE, "crps": scores[trial.references[name]]["crps"], "rmse_ratio": 1}
            yield rows("reference", **at, value=np.array(aims[key], float))
            if name in chosen:
                yield rows("chosen", **at, value=scores[name][key])


def _draw(setting: str, labels: dict[str, str], figure: Plot, numbers: pd.DataFrame) -> None:
    panels, styles, key = split(numbers, "panel"), marks.line_styles(split(numbers, "series")), dict[str, Artist]()
    axes = figure.panels(len(panels), 2.1)
    for ax, (panel, own) in zip(axes, panels.items(), strict=True):
        for name, curve in split(only(own, "score"), "series").items():
            key[marks.fit_name(name)] = ax.plot(curve["x"], curve["value"], marker="o", markersize=2, **styles[name])[0]
            band = {"color": styles[name]["color"], "alpha": marks.OUTER / len(styles) ** 0.5, "linewidth": 0}
            ax.fill_between(curve["x"], curve["low"], curve["high"], **band)
        for curve in split(only(own, "reference"), "series").values():
            ax.plot(curve["x"], curve["value"], **marks.EQUAL_STYLE)
        chosen = only(own, "chosen")
        ax.plot(chosen["x"], chosen["value"], "o", color="black", markerfacecolor="none", markersize=7, zorder=4)
        if len(chosen) == 1:
            ax.set_title(f"{setting} = {literal(chosen['label'].item())}", loc="right", fontsize=7)
        marks.swept_scale(ax, own["x"])
        marks.label_axes(ax, setting, labels[panel])
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    if len(key) > 1:
        figure.key(key)
