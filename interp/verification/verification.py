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

from interp.results.files import FORMAT_VERSION, write_tree
from interp.results.outcomes import FAILED, REJECTED, UNTRUSTED
from interp.results.result import plain
from interp.results.showing import Showable
from interp.results.table import Table, notebook_html
from interp.results.tails import is_too_wide
from interp.text import account_text
from interp.verification.best_values import best_value_lines, best_values
from interp.verification.league import league_table
from interp.verification.scoreboard import OVERALL, scoreboard
from interp.verification.scores import RESAMPLES
from interp.wording import count, listing

_TEXT = ("outcome", "reason", "model", "subset")
_ENDINGS = {
    REJECTED: "rejected, and scored with the baseline's forecast",
    FAILED: "failed, and scored with the baseline's forecast",
    UNTRUSTED: "fitted, but not in a way that can be trusted",
}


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
        return [*self._unsound_cases(), *self._heavy_tails()]

    @property
    def scores(self) -> pd.DataFrame:
        """The table, unrounded."""
        return self.table().to_frame()

    @property
    def remarks(self) -> list[str]:
        """What a sweep chooses, and how to read the table."""
        chosen = (
            x for label, part in self._parts.items() for x in best_value_lines(label, part.get("calibration", []))
        )
        return [
            *chosen,
            f"ranges are 95% intervals from {RESAMPLES:,} resamples of the models, the same for every row",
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
        return f"{self.table()}\n\n{account_text(notes)}"

    def _repr_html_(self) -> str:
        return notebook_html(self.table(), self.warnings, {"notes": self.remarks})

    @cached_property
    def _parts(self) -> dict[str, dict[str, Any]]:
        """For each label of `--by`, and for their mean: the scores, those of subsets, and what a sweep chooses."""
        by_label = {str(label): self.cases_at(label) for label in self.cases["by"].values}
        parts = scoreboard(by_label, self.about["references"], self.about["seed"])
        for part in parts.values() if self.about["swept"] else ():
            part["calibration"] = best_values(self.about["swept"], self.about["families"], part["scores"], self._spoilt)
        return parts

    @cached_property
    def _spoilt(self) -> set[str]:
        """The methods that failed in some case."""
        failed = self.cases["outcome"].isin([FAILED, UNTRUSTED]).any(["by", "truth"])
        return set(self.cases["spec"].values[failed.values])

    def _unsound_cases(self) -> Iterator[str]:
        outcomes, reasons, truths = (self.cases[name].values for name in ("outcome", "reason", "truth"))
        for by, method in np.ndindex(outcomes.shape[:2]):
            for outcome, ending in _ENDINGS.items():
                if (marked := outcomes[by, method] == outcome).any():
                    where = ", ".join(filter(None, [self.methods[method], str(self.cases["by"].values[by])]))
                    cases = f"{count(marked.sum(), 'case')} {ending} ({listing(truths[marked])})"
                    yield f"{where}: {cases}: {reasons[by, method][marked][0]}"

    def _heavy_tails(self) -> Iterator[str]:
        """One case among many is enough, so its sd must be twice as wide as would mark a single fit."""
        low, high = (self.cases["quantile"].sel(level=x, method="nearest", drop=True) for x in (0.17, 0.83))
        is_heavy = is_too_wide(self.cases["sd"] / 2, low, high).any(["by", "truth", "entry"])
        for name in self.cases["spec"].values[is_heavy.values].tolist():
            if name in self.about["sampled"]:
                yield f"{name}: heavy tails make some forecasts' mean and sd unstable: trust CRPS and coverage"
