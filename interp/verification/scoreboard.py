"""Every method's scores and their intervals, as the JSON has them: by label of `--by`, by subset, and overall."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from interp.results.outcomes import FAILED, REJECTED, UNTRUSTED
from interp.verification.scores import Scores, interval, rank_histograms, resampled_counts, scores_of, truth_weights

OVERALL = "mean over all"

Figures = dict[str, dict[str, Any]]
"""By method."""


def scoreboard(
    by_label: Mapping[str, xr.Dataset], references: Mapping[str, str], seed: int
) -> dict[str, dict[str, Any]]:
    """For each label, its `scores` and those of any `subsets`; and with several labels, their mean."""
    methods: list[str] = next(iter(by_label.values()))["spec"].values.tolist()
    baselines = [methods.index(references[name]) for name in methods]
    models = np.unique(np.concatenate([cases["model"].values for cases in by_label.values()]))
    counts = resampled_counts(len(models), seed)

    def scored(cases: xr.Dataset) -> tuple[Scores, Figures]:
        weights = truth_weights(counts, np.searchsorted(models, cases["model"].values))
        scores = scores_of(cases, weights, baselines)
        sizes = {"n": cases.sizes["truth"], "models": len(set(cases["model"].values))}
        figures, histograms = _with_intervals(scores, methods), rank_histograms(cases, weights)
        for name, outcomes, histogram in zip(methods, cases["outcome"].values, histograms, strict=True):
            unsound = {x: cases["truth"].values[outcomes == x].tolist() for x in (REJECTED, FAILED, UNTRUSTED)}
            figures[name] = sizes | figures[name] | {"rank_histogram": histogram.tolist()} | unsound
        return scores, figures

    parts, every = dict[str, dict[str, Any]](), list[Scores]()
    for label, cases in by_label.items():
        scores, figures = scored(cases)
        every.append(scores)
        subsets = {name: scored(cases.isel(truth=inside))[1] for name, inside in _subsets(cases)}
        parts[label] = {"scores": figures} | ({"subsets": subsets} if subsets else {})
    if len(every) > 1:
        means = {key: np.mean([each[key] for each in every], axis=0) for key in every[0]}
        parts[OVERALL] = {"scores": _with_intervals(means | _mean_ranks(every), methods)}
    return parts


def subset_scores(label: str, part: Mapping[str, Any]) -> dict[str, Figures]:
    """Under the names that tables and figures give them."""
    return {"; ".join(filter(None, [label, name])): figures for name, figures in part.get("subsets", {}).items()}


def _with_intervals(scores: Scores, methods: list[str]) -> Figures:
    return {
        name: {key: float(values[0, place]) for key, values in scores.items()}
        | {"intervals": {key: interval(values[:, place]) for key, values in scores.items()}}
        for place, name in enumerate(methods)
    }


def _subsets(cases: xr.Dataset) -> Iterator[tuple[str, np.ndarray]]:
    for classes in cases["subset"].values:
        yield from ((str(name), classes == name) for name in np.unique(classes) if name)


def _mean_ranks(every: list[Scores]) -> Scores:
    """1 is the best, and ties share their places."""
    return {
        f"{key}_rank": np.mean([pd.DataFrame(each[key]).rank(axis=1).values for each in every], axis=0)
        for key in ("crps", "rmse")
    }
