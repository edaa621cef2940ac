"""A Result: a view of one DataTree, whether it has just been fitted or read from a file."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Hashable, Mapping
from functools import cached_property
from typing import Any, Unpack

import numpy as np
import pandas as pd
import xarray as xr

from interp.compile.reported import row_keys
from interp.data.labels import as_labels
from interp.results.files import write_tree
from interp.results.marginal import Marginal
from interp.results.rows import Entries, by_key, columns_for
from interp.results.showing import Showable
from interp.results.statistics import Wanted, statistics, usual_and
from interp.results.table import Table, notebook_html, terminal_text
from interp.results.units import units_by_row

_LAZY_GROUPS = ("posterior", "prior", "prior_predictive", "posterior_predictive", "model_values")


class Result(Showable):
    """A fit. `datatree` holds all of it, in the groups that ArviZ expects."""

    def __init__(self, tree: xr.DataTree, more_groups: Callable[[], dict[str, xr.Dataset]] | None = None) -> None:
        self._tree, self._more_groups = tree, more_groups

    @property
    def datatree(self) -> xr.DataTree:
        """Prior and predictive draws are made when this is first asked for."""
        if self._more_groups:
            self._tree.update({name: xr.DataTree(group) for name, group in self._more_groups().items()})
            self._more_groups = None
        return self._tree

    @property
    def attrs(self) -> Mapping[Hashable, Any]:
        """The attributes of the file: the spec, its provenance and its findings."""
        return self._tree.attrs

    def group(self, name: str) -> xr.Dataset:
        """One group of `datatree`, or an empty dataset. Only a group that is made lazily sets off any drawing."""
        tree = self.datatree if name in _LAZY_GROUPS and name not in self._tree.children else self._tree
        return tree[name].to_dataset() if name in tree.children else xr.Dataset()

    @property
    def ok(self) -> bool:
        """Whether the sampler passed its diagnostics. If not, the numbers must not be quoted."""
        return self.diagnostics["ok"]

    @property
    def diagnostics(self) -> dict[str, Any]:
        return json.loads(self._tree.attrs["diagnostics"])

    @property
    def warnings(self) -> list[str]:
        return self.diagnostics["warnings"]

    @property
    def account(self) -> dict[str, list[str]]:
        """What the fit used: its data, how it read each spread, and its method."""
        return json.loads(self._tree.attrs["account"])

    @property
    def posterior(self) -> xr.Dataset:
        """The draws of every unknown, over `chain`, `draw` and the data's labels. Empty for a prior-only fit."""
        return self.group("posterior")

    @property
    def prior(self) -> xr.Dataset:
        return self.group("prior")

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each entry of each target and for each scalar unknown. `ess` is NaN where a row is exact."""
        return self.table().to_frame()

    def table(self, **wanted: Unpack[Wanted]) -> Table:
        """The summary, with any of `quantiles`, `hdi`, `above`, `below` and `ipcc`."""
        chosen = statistics(**wanted)
        rows = [row for entries in self.quantities for row in entries.rows(chosen)]
        return Table(self._tree.attrs["title"], ("quantity",), columns_for(chosen, rows), rows)

    def to_dict(self, **wanted: Unpack[Wanted]) -> dict[str, Any]:
        """What `fit --json` prints: the usual figures, and any that are wanted. One that is not finite is None."""
        chosen = usual_and(wanted)
        summary = by_key(row for entries in self.quantities for row in entries.rows(chosen))
        units = {key: each for entries in self.quantities for key, each in entries.units.items()}
        return plain({"summary": summary, "units": units, "diagnostics": self.diagnostics, "account": self.account})

    def save(self, path: str | os.PathLike) -> None:
        """Write netCDF. An earlier result is replaced only by a complete one, and other data never."""
        write_tree(self.datatree, path)

    @cached_property
    def quantities(self) -> list[Entries]:
        return [self._entries(str(name), array) for name, array in self._tree["summary"].data_vars.items()]

    def __repr__(self) -> str:
        return terminal_text(self.table(), self.warnings, self.account)

    def _repr_html_(self) -> str:
        return notebook_html(self.table(), self.warnings, self.account)

    def __reduce__(self) -> tuple:
        return Result, (self.datatree,)

    def _entries(self, name: str, summary: xr.DataArray) -> Entries:
        keys = np.array(entry_keys(summary, 1), object)
        # Cells that `keep` dropped from a grid are gaps in it.
        kept = summary.notnull().any("statistic").values.ravel()
        if "exact" in self._tree and name in self._tree["exact"].data_vars:
            marginal = Marginal(*self._tree["exact"].dataset[name].values.reshape(2, -1, len(keys))[..., kept])
        else:
            drawn = self._tree["posterior" if "posterior" in self._tree else "prior"].dataset[name].values
            marginal = Marginal(drawn.reshape(-1, len(keys))[:, kept])
        ess, about = summary.sel(statistic="ess").values.ravel()[kept], summary.attrs.get("long_name", "")
        heavy = set(self.diagnostics["heavy_tails"])
        is_target, is_time = bool(summary.attrs["is_target"]), "is_time_reached" in summary.attrs
        units = units_by_row(summary.attrs, keys[kept])
        return Entries(name, list(keys[kept]), marginal, ess, is_target, about, heavy, self.ok, is_time, units)


def entry_keys(summary: xr.DataArray, leading: int) -> list[str]:
    """The name of each entry of a quantity, whose own dimensions come after so many others."""
    labels = [summary[dim].values for dim in summary.dims[leading:]]
    texts = [[str(x) for x in (as_labels(each) if each.dtype.kind == "f" else each)] for each in labels]
    return row_keys(json.loads(summary.attrs["key"]), texts)


def plain(content: dict[str, Any]) -> dict[str, Any]:
    """As JSON can hold it, with None for a number that is not finite."""
    return json.loads(json.dumps(content), parse_constant=lambda _: None)
