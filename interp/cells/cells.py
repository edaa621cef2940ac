"""Cells: the summaries of one fit for each label of `--by`. docs/cells.md describes the file."""

from __future__ import annotations

import json
import math
import os
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from interp.errors import fault
from interp.results.files import write_tree
from interp.results.outcomes import EMPTY, FAILED, FITTED, REJECTED, UNTRUSTED
from interp.results.result import entry_keys, plain
from interp.results.rows import columns_for
from interp.results.showing import Showable
from interp.results.statistics import Wanted, statistics
from interp.results.table import Row, Table, notebook_html, terminal_text
from interp.results.tails import is_too_wide
from interp.results.units import units_by_row
from interp.wording import count, listing

MOST_ROWS_PRINTED = 200


class Cells(Showable):
    """`datatree` has the groups `summary` and `diagnostics`, and `posterior` if the draws were kept."""

    def __init__(self, tree: xr.DataTree) -> None:
        self.datatree = tree
        self.by: list[str] = json.loads(tree.attrs["by"])["dimensions"]

    @property
    def attrs(self) -> Mapping[Hashable, Any]:
        return self.datatree.attrs

    def group(self, name: str) -> xr.Dataset:
        return self.datatree[name].to_dataset() if name in self.datatree.children else xr.Dataset()

    @property
    def maps(self) -> xr.Dataset:
        """Each quantity over `statistic`, the dimensions of `--by`, and its own. NaN where there is no fit."""
        return self.group("summary")

    @property
    def posterior(self) -> xr.Dataset:
        return self.group("posterior")

    @property
    def summary(self) -> pd.DataFrame:
        return self.table().to_frame()

    @property
    def ok(self) -> bool:
        """Whether every cell that has data was fitted, or rejected by the spec."""
        return not self._reasons(FAILED) and not self._reasons(UNTRUSTED)

    @property
    def account(self) -> dict[str, list[str]]:
        found = self.group("diagnostics")
        pairs = Counter(zip(found["outcome"].values.ravel(), found["method"].values.ravel(), strict=True))
        lines = [f"{n:,} {outcome}" + f" ({method})" * bool(method) for (outcome, method), n in pairs.most_common()]
        return json.loads(self.attrs["account"]) | {"cells": [", ".join(lines)]}

    @property
    def warnings(self) -> list[str]:
        endings = {FAILED: "failed", UNTRUSTED: "cannot be trusted", REJECTED: "rejected"}
        found = [
            f"{count(len(cases), 'cell')} {words} ({listing(cases)}); the first: {next(iter(cases.values()))}"
            for outcome, words in endings.items()
            if (cases := self._reasons(outcome))
        ]
        for name, figures in self.maps.data_vars.items():
            sd, low, high = (figures.sel(statistic=key) for key in ("sd", "q17", "q83"))
            is_drawn = figures.sel(statistic="ess").notnull()
            if number := int((is_too_wide(sd, low, high) & is_drawn).sum()):
                found.append(
                    f"heavy tails make the mean and sd of `{name}` a poor guide in {number:,}: quote the quantiles"
                )
        return found

    def table(self, **wanted: Unpack[Wanted]) -> Table:
        """A row for each cell and quantity. Only the figures that the fit was asked for can be shown."""
        chosen, units = statistics(**self._checked(wanted)), self._units
        rows = [
            Row(
                (*map(str, labels.values()), key),
                figures,
                _unit(figures),
                trusted=about["outcome"] == FITTED,
                units=units.get(key, ""),
            )
            for labels, summary, about in self._cells()
            for key, figures in summary.items()
        ]
        return Table(self.attrs["title"], (*self.by, "quantity"), columns_for(chosen, rows), rows)

    def overview(self, **wanted: Unpack[Wanted]) -> Table:
        """The table if it is short; otherwise each quantity's least, median and greatest figures over the cells."""
        if sum(x[0].size for x in self.maps.data_vars.values()) <= MOST_ROWS_PRINTED:
            return self.table(**wanted)
        chosen, rows = statistics(**self._checked(wanted)), []
        for name, array in self.maps.data_vars.items():
            frame = pd.DataFrame(array.values.reshape(len(array), -1).T, columns=array["statistic"].values)
            frame = frame[_figures_of(array)]
            ends = frame.quantile([0, 0.5, 1], interpolation="nearest").dropna(axis=1).to_dict("records")
            words, units = ("least over cells", "median", "greatest"), array.attrs.get("units", "")
            rows += [
                Row((str(name), x), {"ess": None} | y, _unit(ends[1]), units=units)
                for x, y in zip(words, ends, strict=True)
            ]
        return Table(self.attrs["title"], ("quantity", "cells"), columns_for(chosen, rows), rows)

    def to_dict(self, **wanted: Unpack[Wanted]) -> dict[str, Any]:
        """What `fit --by --json` prints. Empty cells are left out."""
        self._checked(wanted)
        cells = [
            {"labels": labels, "summary": summary, "diagnostics": {"ok": about["outcome"] == FITTED, **about}}
            for labels, summary, about in self._cells()
        ]
        return plain(
            {
                "by": cells,
                "units": self._units,
                "diagnostics": {"ok": self.ok, "warnings": self.warnings},
                "account": self.account,
            }
        )

    def save(self, path: str | os.PathLike) -> None:
        """netCDF, or Zarr if the name ends in `.zarr`."""
        write_tree(self.datatree, path)

    def __repr__(self) -> str:
        return terminal_text(self.overview(), self.warnings, self.account)

    def _repr_html_(self) -> str:
        return notebook_html(self.overview(), self.warnings, self.account)

    @property
    def _units(self) -> dict[str, str]:
        found = (units_by_row(x.attrs, np.array(entry_keys(x, 1 + len(self.by)))) for x in self.maps.values())
        return {str(key): units for each in found for key, units in each.items()}

    def _checked(self, wanted: Wanted) -> Wanted:
        kept = set(self.maps["statistic"].values)
        if lacking := [x.column.heading for x in statistics(**wanted) if not kept.issuperset(x.column.keys)]:
            raise fault(f"the cells' summaries do not hold {listing(lacking)}", fix="give that option to `fit --by`")
        return wanted

    def _reasons(self, outcome: str) -> dict[str, str]:
        """The reason for each cell that had this outcome, by its labels."""
        found = self.group("diagnostics")
        places = np.argwhere(found["outcome"].values == outcome)
        labels = [found[name].values for name in self.by]
        return {
            f"[{','.join(str(x[i]) for x, i in zip(labels, at, strict=True))}]": found["reason"].values[*at]
            for at in places
        }

    def _cells(self) -> Iterator[tuple[dict[str, Any], dict[str, dict], dict[str, str]]]:
        """The labels, the figures by key and the diagnostics of each cell that is not empty."""
        found = self.group("diagnostics")
        texts = {str(name): array.values for name, array in found.data_vars.items()}
        labels = [found[name].values.tolist() for name in self.by]
        shown = [array.sel(statistic=_figures_of(array)) for array in self.maps.values()]
        quantities = [(entry_keys(x, 1 + len(self.by)), x.values, x["statistic"].values.tolist()) for x in shown]
        for at in np.argwhere(texts["outcome"] != EMPTY):
            summary = {}
            for keys, values, names in quantities:
                for key, row in zip(keys, values[:, *at].reshape(len(names), -1).T.tolist(), strict=True):
                    if not all(map(math.isnan, row)):
                        summary[key] = {x: None if math.isnan(y) else y for x, y in zip(names, row, strict=True)}
            own = {name: each[place] for name, each, place in zip(self.by, labels, at, strict=True)}
            yield own, summary, {name: str(values[*at]) for name, values in texts.items()}


def _figures_of(quantity: xr.DataArray) -> list[str]:
    """The file has every figure for every quantity. Tables show those that a single fit would."""
    names = quantity["statistic"].values.tolist()
    names = [name for name in names if name != "reached" or "is_time_reached" in quantity.attrs]
    return [name for name in names if not name.startswith("P(") or quantity.attrs["is_target"]]


def _unit(figures: Mapping[str, Any]) -> float:
    return figures.get("sd") or abs(figures.get("q50") or 100) / 100
