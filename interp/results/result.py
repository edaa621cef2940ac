"""A Result: a view of one DataTree, whether it has just been fitted or read from a file."""

from __future__ import annotations

import json
import math
import os
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
import xarray as xr

from interp.compile.reported import row_keys
from interp.data.labels import as_labels
from interp.errors import fault
from interp.output import check_writable, replacing
from interp.render.text import account_text, printable, summary_text

FORMAT_VERSION = 1
_TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".json", ".interp", ".py", ".xlsx")


class Result:
    """A fit. `datatree` holds all of it, in the groups that ArviZ expects."""

    def __init__(self, datatree: xr.DataTree) -> None:
        self.datatree = datatree

    @property
    def ok(self) -> bool:
        """Whether the sampler passed its diagnostics. If not, the numbers must not be quoted."""
        return self.diagnostics["ok"]

    @property
    def diagnostics(self) -> dict[str, Any]:
        return json.loads(self.datatree.attrs["diagnostics"])

    @property
    def account(self) -> dict[str, list[str]]:
        """What the fit used: its data, how it read each spread, and its method."""
        return json.loads(self.datatree.attrs["account"])

    @property
    def posterior(self) -> xr.Dataset:
        """The draws of every unknown, over `chain`, `draw` and the data's labels."""
        return self.datatree["posterior"].to_dataset() if "posterior" in self.datatree else xr.Dataset()

    @property
    def summary(self) -> pd.DataFrame:
        """A row for each entry of each target and for each scalar unknown. `ess` is NaN where a row is exact."""
        return pd.DataFrame.from_dict(self._rows[0], orient="index", dtype=float)

    def to_dict(self) -> dict[str, Any]:
        """What `fit --json` prints. A figure that is not finite is None."""
        found = {"summary": self._rows[0], "diagnostics": self.diagnostics, "account": self.account}
        return json.loads(json.dumps(found), parse_constant=lambda _: None)

    def table(self) -> str:
        title, table = (
            printable(self.datatree.attrs["title"]),
            summary_text(*self._rows, self.diagnostics["heavy_tails"]),
        )
        return "\n\n".join(
            filter(None, [title, table, "" if self.ok else "NOT TRUSTWORTHY: do not quote these figures."])
        )

    def save(self, path: str | os.PathLike) -> None:
        """Write netCDF. An earlier result is replaced only by a complete one, and other data never."""
        with replacing(check_result_path(path)) as temporary:
            self.datatree.to_netcdf(temporary, engine="netcdf4")

    def __repr__(self) -> str:
        warnings = (printable(f"warning: {line}") for line in self.diagnostics["warnings"])
        return "\n\n".join([self.table(), account_text(self.account), *warnings])

    @cached_property
    def _rows(self) -> tuple[dict[str, dict[str, float | None]], dict[str, str]]:
        """The figures and the descriptions, by key."""
        rows, descriptions = {}, {}
        for array in self.datatree["summary"].data_vars.values():
            labels = [array[dim].values for dim in array.dims[1:]]
            texts = [[str(x) for x in (as_labels(each) if each.dtype.kind == "f" else each)] for each in labels]
            keys = row_keys(json.loads(array.attrs["key"]), texts)
            statistics = array["statistic"].values.tolist()
            for key, figures in zip(keys, array.values.reshape(len(array), -1).T.tolist(), strict=True):
                # Cells that `keep` dropped from a grid are gaps in it.
                if not all(map(math.isnan, figures)):
                    rows[key] = {
                        name: None if math.isnan(x) else x for name, x in zip(statistics, figures, strict=True)
                    }
            descriptions[keys[0]] = array.attrs.get("long_name", "")
        return rows, descriptions


def open_result(path: str | os.PathLike) -> Result:
    """Read, whole, a file that `Result.save` or `interp fit --out` wrote."""
    try:
        with xr.open_datatree(path, engine="netcdf4") as tree:
            version = tree.attrs.get("interp_format_version")
            if version is None:
                raise fault(f"{path} is not a result of interp")
            if version > FORMAT_VERSION:
                raise fault(f"{path} was written by a later interp, in format {version}", fix="upgrade interp")
            return Result(tree.load())
    except OSError as error:
        raise fault(f"cannot read {path}: {error.strerror or error}") from None


def check_result_path(path: str | os.PathLike) -> Path:
    target = check_writable(path)
    if Path(path).suffix.lower() in _TEXT_SUFFIXES:
        raise fault(f"a result is a netCDF file, so it cannot be called {path}", fix="end its name with `.nc`")
    try:
        with xr.open_dataset(target, engine="netcdf4", decode_cf=False) as existing:
            is_other_data = "interp_format_version" not in existing.attrs
    except OSError:
        is_other_data = False
    if is_other_data:
        raise fault(f"{path} holds data that are not a result of interp", fix="choose another name, or remove it")
    return target
