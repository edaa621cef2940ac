"""One draw of a spec's data, under the names that the spec reads, so that it can be fitted as it is."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import compute_checked
from interp.data.bind import bind, stacking_order
from interp.data.bound import Bound
from interp.data.labelled import safe_name, unfolded
from interp.data.sources import SYNTHETIC, Source, open_sources
from interp.errors import InterpError, fault
from interp.infer.engine import infer
from interp.model import names
from interp.model.model import Model
from interp.output import check_writable, replacing
from interp.progress import silent
from interp.simulate.forward import forward_model, observed_names
from interp.simulate.template import Sizes, with_templates


@dataclass(frozen=True)
class Simulation:
    data: xr.Dataset
    """The simulated variables, with a copy of any data that they were conditioned on."""
    truth: xr.Dataset
    """The value that each unknown had."""
    notes: tuple[str, ...] = ()

    def to_csv(self) -> str:
        data = self.data if self.data.dims else self.data.expand_dims(row=[1])
        return f"# {SYNTHETIC}\n{data.to_dataframe().dropna(how='all').to_csv(index=bool(self.data.dims))}"

    def to_dict(self) -> dict[str, Any]:
        """What `simulate --json` prints. An absent value is None."""

        def plain(dataset: xr.Dataset) -> dict[str, Any]:
            return {
                str(name): {
                    "dims": array.dims,
                    "values": array.astype(object).where(array.notnull(), None).values.tolist(),
                }
                for name, array in dataset.variables.items()
            }

        return {"source": SYNTHETIC, "data": plain(self.data), "truth": plain(self.truth)}

    def save(self, path: str | os.PathLike) -> None:
        """As CSV if the name ends so, else as netCDF, with the truth in a group. Only synthetic data are replaced."""
        target = check_writable(path)
        if target.exists() and target.stat().st_size and not _is_synthetic(target):
            raise fault(f"{path} exists, and is not synthetic data", fix="choose another name, or remove it")
        with replacing(target) as temporary:
            if Path(path).suffix.lower() == ".csv":
                temporary.write_text(self.to_csv(), encoding="utf-8", newline="")
            else:
                self.data.to_netcdf(temporary, engine="netcdf4")
                self.truth.to_netcdf(temporary, mode="a", group="truth", engine="netcdf4")


def simulate(model: Model, sources: list[Source], sizes: Sizes, seed: int) -> Simulation:
    forward, simulated = forward_model(model), observed_names(model)
    bound = bind(model, with_templates(model, simulated, sources, sizes))
    keeps = tuple(keep for keep in model.keeps if forward.is_known(keep.condition))
    bound = apply_keeps(dataclasses.replace(model, keeps=keeps), bound)
    given = {name: values for name, values in bound.arrays.items() if name not in simulated}
    known = Known(forward, dataclasses.replace(bound, arrays=given))
    compute_checked(known, list(forward.variables))
    drawn = {name: x[0, 0] for name, x in infer(known, "auto", 2, np.random.default_rng(seed), silent).values.items()}

    data, truth, notes = list[xr.DataArray](), list[xr.DataArray](), list[str]()
    for name, variable in model.variables.items():
        if name not in drawn and not variable.origins:
            continue
        now = forward.variables[name]
        values = drawn[name] if name in drawn else bound.arrays[name]
        values = values.transpose([forward.axes(now).index(x) for x in model.indices.axes(now.letters)])
        axes = model.indices.axes(variable.letters)
        if name in bound.arrays:
            values = np.where(np.isnan(bound.arrays[name]), np.nan, values)
        if variable.stacked:
            layers = enumerate(stacking_order(variable, bound))
            data += (_array(variable.origins[k].variable, values[..., i], axes[:-1], bound) for i, k in layers)
        elif variable.origins or name in simulated:
            called = variable.origins[0].variable if variable.origins else names.split(name, model.indices)[0]
            data.append(_array(called, values, axes, bound))
            if not variable.origins:
                notes.append(f"to fit the simulated `{name}`, add `--set 'data {name} from {called}'`")
        else:
            truth.append(_array(name, values, axes, bound))
    if any(each.is_assessment for each in model.evidence):
        notes.append("`assess` statements play no part in a simulation")
    attrs = {"source": SYNTHETIC, "title": model.title, "seed": seed}
    return Simulation(_merged(data).assign_attrs(attrs), _merged(truth), tuple(notes))


def _array(name: str, values: np.ndarray, axes: tuple[str, ...], bound: Bound) -> xr.DataArray:
    array = xr.DataArray(values, dims=[f" {letter}" for letter in axes])
    for letter in axes:
        index = bound.indices[letter]
        dims = (index.parent.noun, index.noun) if index.parent else index.names or (letter,)
        array = unfolded(array, bound, letter, tuple(f"{x}_{letter}" if x in array.dims else x for x in dims))
    return array.rename(safe_name(name))


def _merged(arrays: list[xr.DataArray]) -> xr.Dataset:
    # A coordinate that the spec reads as data is there already.
    arrays = [array for array in arrays if array.name not in array.dims]
    try:
        return xr.merge(arrays, join="outer", compat="no_conflicts")
    except ValueError:
        called = [str(array.name) for array in arrays]
        name = max(called, key=called.count)
        fix = "read one of them under another name: `--set 'data y from NAME'`"
        raise fault(f"two of the variables would be called `{name}` in one file", fix=fix) from None


def _is_synthetic(path: Path) -> bool:
    try:
        (source,) = open_sources(path)
    except InterpError:
        return False
    with source.dataset:
        return source.is_synthetic
