"""A Verification: every case's forecast, and the scores that follow from them. docs/verify.md describes the file."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from interp.render.table import Table, notebook_html
from interp.render.text import account_text
from interp.results.files import FORMAT_VERSION, write_tree
from interp.results.result import plain
from interp.results.showing import Showable
from interp.verification import scores as sc
from interp.verification.calibration import calibration_lines, calibrations
from interp.verification.league import OVERALL, league_table
from interp.wording import count, listing

_TEXT = ("outcome", "reason", "model", "subset")


class Verification(Showable):
    """`cases` runs over `by`, `spec`, `truth`, `entry` and `level`. Without `--by`, `by` has one unnamed label."""

    def __init__(self, cases: xr.Dataset) -> None:
        self.cases, self.about = cases, json.loads(cases.attrs["verification"])

    @classmethod
    def of(cls, parts: list[xr.Dataset], about: dict[str, Any], provenance: dict[str, str]) -> Verification:
        names = [", ".join(map(str, labels.values())) for labels in about["by"]]
        fills = {name: "" if name in _TEXT else np.nan for name in parts[0].data_vars}
        cases = xr.concat(parts, pd.Index(names, name="by"), data_vars="all", join="outer", fill_value=fills)
        cases["model"] = "truth", [max(each) for each in cases["model"].values.T]
        cases = cases.assign({x: cases[x].astype(str) for x in _TEXT}).sel(spec=parts[0]["spec"].values)
        return cls(
            cases.assign_attrs(interp_format_version=FORMAT_VERSION, verification=json.dumps(about), **provenance)
        )

    @property
    def methods(self) -> list[str]:
        return [str(name) for name in self.cases["spec"].values]

    def cases_at(self, label: str) -> xr.Dataset:
        """Those of one label of `--by`, without the truths, entries and levels that only other labels have."""
        cases = self.cases.sel(by=label)
        return (
            cases.isel(truth=cases["outcome"].values[0] != "")
            .dropna("entry", how="all", subset=["value"])
            .dropna("level", how="all", subset=["quantile"])
        )

    @property
    def ok(self) -> bool:
        """Whether every fit was made and passed its diagnostics. A sweep needs that of only one of its values."""
        sound = {self.about["families"].get(name, name) for name in self.methods if name not in self._spoilt}
        return all(self.about["families"].get(name, name) in sound for name in self.methods)

    @property
    def account(self) -> dict[str, list[str]]:
        return self.about["account"]

    @property
    def warnings(self) -> list[str]:
        endings = {
            sc.REJECTED: "rejected, and scored with the baseline's forecast",
            sc.FAILED: "failed, and scored with the baseline's forecast",
            sc.UNTRUSTED: "fitted, but not in a way that can be trusted",
        }
        found = []
        for by, method, outcome in np.ndindex(*self.cases["outcome"].shape[:2], len(endings)):
            word, own = list(endings)[outcome], self.cases.isel(by=by, spec=method)
            if (marked := own["outcome"].values == word).any():
                where = ", ".join(filter(None, [str(own["spec"].item()), str(own["by"].item())]))
                cases = f"{count(marked.sum(), 'case')} {endings[word]} ({listing(own['truth'].values[marked])})"
                found.append(f"{where}: {cases}: {own['reason'].values[marked][0]}")
        ends = self.cases["quantile"].sel(level=[0.17, 0.83], method="nearest").diff("level").squeeze("level")
        is_heavy = ((self.cases["sd"] > 2 * ends) & (ends > 0)).any(["by", "truth", "entry"])
        return found + [
            f"{name}: heavy tails make some forecasts' mean and sd unstable: trust CRPS and coverage"
            for name in self.cases["spec"].values[is_heavy.values].tolist()
            if name in self.about.get("sampled", ())
        ]

    @property
    def scores(self) -> pd.DataFrame:
        """The table, unrounded."""
        return self.table().to_frame()

    @property
    def remarks(self) -> list[str]:
        """What a sweep chooses, and how to read the table."""
        chosen = (
            x for label, part in self._parts.items() for x in calibration_lines(label, part.get("calibration", []))
        )
        return [
            *chosen,
            f"ranges are 95% intervals from {sc.RESAMPLES:,} resamples of the models, the same for every row",
        ]

    def table(self) -> Table:
        return league_table(self.about["target"], self.cases["value"].attrs.get("units", ""), self._parts)

    def to_dict(self) -> dict[str, Any]:
        """What `verify --json` prints. A figure that is not finite is None."""
        if self.about["by"] == [{}]:
            found = dict(self._parts[""])
        else:
            parts = zip(self.about["by"], self._parts.values(), strict=False)
            found = {"by": [{"labels": labels, **part} for labels, part in parts]}
            found["overall"] = self._parts.get(OVERALL)
        diagnostics = {"ok": self.ok, "warnings": self.warnings}
        return plain(found | {"target": self.about["target"], "diagnostics": diagnostics, "account": self.account})

    def save(self, path: str | os.PathLike) -> None:
        write_tree(xr.DataTree(self.cases), path)

    def __repr__(self) -> str:
        notes = {"notes": self.remarks, "warnings": self.warnings}
        return f"{self.table()}\n\n{account_text({heading: x for heading, x in notes.items() if x})}"

    def _repr_html_(self) -> str:
        return notebook_html(self.table(), self.warnings, {"notes": self.remarks})

    @cached_property
    def _parts(self) -> dict[str, dict[str, Any]]:
        """For each label of `--by`, and for their mean: the scores, those of subsets, and what a sweep chooses."""
        counts = sc.resampled_counts(len(np.unique(self.cases["model"])), self.about["seed"])
        parts, every = dict[str, dict[str, Any]](), list[sc.Scores]()
        for label in self.cases["by"].values:
            cases = self.cases_at(label)
            whole, figures = self._scored(cases, counts)
            every.append(whole)
            subsets = {name: self._scored(cases.isel(truth=inside), counts)[1] for name, inside in _subsets(cases)}
            parts[str(label)] = {"scores": figures} | ({"subsets": subsets} if subsets else {})
        if len(every) > 1:
            means = {key: np.mean([each[key] for each in every], axis=0) for key in every[0]}
            parts[OVERALL] = {"scores": self._figures(means | _mean_ranks(every))}
        for part in parts.values() if self.about["swept"] else ():
            part["calibration"] = calibrations(
                self.about["swept"], self.about["families"], part["scores"], self._spoilt
            )
        return parts

    @property
    def _spoilt(self) -> set[str]:
        """The methods that failed in some case."""
        failed = self.cases["outcome"].isin([sc.FAILED, sc.UNTRUSTED]).any(["by", "truth"])
        return set(self.cases["spec"].values[failed.values])

    def _scored(self, cases: xr.Dataset, counts: np.ndarray) -> tuple[sc.Scores, dict]:
        model = np.searchsorted(np.unique(self.cases["model"]), cases["model"].values)
        weights = sc.truth_weights(counts, model)
        found = sc.scores_of(cases, weights, [self.methods.index(self.about["references"][x]) for x in self.methods])
        figures, histograms = self._figures(found), sc.rank_histograms(cases, weights)
        for name, outcomes, histogram in zip(self.methods, cases["outcome"].values, histograms, strict=True):
            lists = {x: cases["truth"].values[outcomes == x].tolist() for x in (sc.REJECTED, sc.FAILED, sc.UNTRUSTED)}
            sizes = {"n": len(model), "models": len(set(model))}
            figures[name] = sizes | figures[name] | {"rank_histogram": histogram.tolist()} | lists
        return found, figures

    def _figures(self, found: sc.Scores) -> dict[str, dict[str, Any]]:
        return {
            name: {key: float(values[0, place]) for key, values in found.items()}
            | {"intervals": {key: sc.interval(values[:, place]) for key, values in found.items()}}
            for place, name in enumerate(self.methods)
        }


def _subsets(cases: xr.Dataset) -> Iterator[tuple[str, np.ndarray]]:
    for classes in cases["subset"].values:
        yield from ((str(name), classes == name) for name in np.unique(classes) if name)


def _mean_ranks(every: list[sc.Scores]) -> sc.Scores:
    """1 is the best, and ties share their places."""
    return {
        f"{key}_rank": np.mean([pd.DataFrame(each[key]).rank(axis=1).values for each in every], axis=0)
        for key in ("crps", "rmse")
    }
