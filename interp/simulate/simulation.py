"""One draw of a spec's data, under the names that the spec reads, so that it can be fitted as it is."""

from __future__ import annotations

import dataclasses
import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.validate import compute_checked
from interp.data.bind import bind
from interp.data.bound import Bound
from interp.data.fields import own_dimension
from interp.data.labelled import safe_name, unfolded
from interp.data.placing import stacking_order
from interp.data.prepare import prepared
from interp.data.sources import SYNTHETIC, Source, closing, open_sources
from interp.errors import InterpError, fault
from interp.infer.engine import infer
from interp.model import names
from interp.model.model import Model, Variable
from interp.output import check_replaceable, replacing
from interp.progress import silent
from interp.simulate.forward import forward_model, observed_names
from interp.simulate.table import long_table
from interp.simulate.template import Sizes, with_templates


@dataclass(frozen=True)
class Simulation:
    data: xr.Dataset
    """The simulated variables, with a copy of any data that they were conditioned on."""
    truth: xr.Dataset
    """The value that each unknown had."""
    notes: tuple[str, ...] = ()

    def to_csv(self) -> str:
        table = long_table(self.data).to_csv(index=False, lineterminator="\n")
        return f"# {SYNTHETIC}\n{table}"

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
        with replacing(check_replaceable(path, _is_synthetic, "is not synthetic data")) as temporary:
            if Path(path).suffix.lower() == ".csv":
                temporary.write_text(self.to_csv(), encoding="utf-8", newline="")
            else:
                self.data.to_netcdf(temporary, engine="netcdf4")
                self.truth.to_netcdf(temporary, mode="a", group="truth", engine="netcdf4")


def simulate(model: Model, sources: list[Source], sizes: Sizes, seed: int) -> Simulation:
    forward, simulated = forward_model(model), observed_names(model)
    with closing(sources):
        bound = bind(model, with_templates(model, simulated, prepared(model, sources), sizes))
    keeps = tuple(keep for keep in model.keeps if forward.is_known(keep.condition))
    kept = apply_keeps(dataclasses.replace(model, keeps=keeps), bound)
    given = {name: values for name, values in kept.arrays.items() if name not in simulated}
    known = Known(forward, dataclasses.replace(kept, arrays=given))
    compute_checked(known, list(forward.variables))
    drawn = {name: x[0, 0] for name, x in infer(known, "auto", 2, np.random.default_rng(seed), silent).values.items()}

    made, copied, truth = list[xr.DataArray](), list[tuple[str | None, xr.DataArray]](), list[xr.DataArray]()
    notes = []
    for name, variable in model.variables.items():
        if name not in drawn and not variable.origins:
            continue
        now = forward.variables[name]
        values = _with_dropped(drawn[name], forward.axes(now), kept, bound) if name in drawn else bound.arrays[name]
        values = values.transpose([forward.axes(now).index(x) for x in model.indices.axes(now.letters)])
        if name in bound.arrays:
            values = np.where(np.isnan(bound.arrays[name]), np.nan, values)
        axes = model.indices.axes(variable.letters)
        if variable.origins and name in simulated:
            made += (array for _, array in _as_read(variable, values, axes, bound))
        elif variable.origins:
            copied += _as_read(variable, values, axes, bound)
        elif name in simulated:
            called = names.split(name, model.indices)[0]
            made.append(_array(called, values, axes, bound))
            notes.append(f"to fit the simulated `{name}`, add `--set 'data {name} from {called}'`")
        else:
            truth.append(_array(name, values, axes, bound))

    # As `cmip.tas` and `obs.tas` cannot share a file, the one that is not simulated stays in its own.
    clashing = {source for source, array in copied if source and array.name in (each.name for each in made)}
    data = _merged([*made, *(array for source, array in copied if source not in clashing)])
    notes += _naming_notes(model, clashing)
    if any(each.is_assessment for each in model.evidence):
        notes.append("`assess` statements play no part in a simulation")
    attrs = {"source": SYNTHETIC, "title": model.title, "seed": seed}
    data = _with_groups(_with_every_label(data, bound), bound)
    return Simulation(data.assign_attrs(attrs), _merged(truth), tuple(notes))


def _with_dropped(values: np.ndarray, axes: tuple[str, ...], kept: Bound, bound: Bound) -> np.ndarray:
    """The labels that `keep` drops stay, without values, so that a fit finds them and drops the same."""
    whole = np.full(bound.shape(axes), np.nan)
    whole[np.ix_(*(bound.axes[letter].find(kept.axes[letter].codes) for letter in axes))] = values
    return whole


def _as_read(
    variable: Variable, values: np.ndarray, axes: tuple[str, ...], bound: Bound
) -> list[tuple[str | None, xr.DataArray]]:
    """The arrays that this variable is read from, each with the name of its source."""
    layers = [(variable.origins[0], values)]
    if variable.stacked:
        layers = [(variable.origins[k], values[..., i]) for i, k in enumerate(stacking_order(variable, bound))]
        axes = axes[:-1]
    return [(origin.source, _array(origin.variable, layer, axes, bound)) for origin, layer in layers]


def _naming_notes(model: Model, left_out: set[str]) -> list[str]:
    origins = [origin for variable in model.variables.values() for origin in variable.origins]
    origins += (index.grouping.origin for index in model.indices.values() if index.grouping)
    named = {origin.source for origin in origins if origin.source}
    options = [f"--data {name}={'ITS_OWN_FILE' if name in left_out else 'THIS_FILE'}" for name in sorted(named)]
    return [f"to fit these data, name the sources: `{' '.join(options)}`"] if named else []


def _with_every_label(data: xr.Dataset, bound: Bound) -> xr.Dataset:
    """With the labels that only unknowns run over too, since a fit takes those from the data."""
    wanted: dict[str, list] = defaultdict(list)
    for letter, axis in bound.axes.items():
        if len(axis) and not (bound.indices[letter].parent or bound.indices[letter].member):
            for part, name in enumerate(bound.indices[letter].names):
                wanted[name] += axis.labels(part)
    for name, labels in wanted.items():
        every = xr.Dataset(coords={name: list(dict.fromkeys(labels))})
        if name not in data.data_vars:
            data = xr.merge([data, every], join="outer", compat="no_conflicts")
    return data


def _with_groups(data: xr.Dataset, bound: Bound) -> xr.Dataset:
    """With each model's family, which is empty where the data gave it none."""
    for letter, membership in bound.memberships.items():
        group = bound.indices[letter]
        if group.noun in data.dims:
            data = data.rename({group.noun: own_dimension(group)})
        positions = np.where(np.isin(bound.members(letter).codes, membership.alone), -1, bound.groups(letter))
        array = _array(group.noun, positions, (bound.indices.groups[letter],), bound)
        array = xr.align(data, array, join="outer")[1].fillna(-1).astype(int)
        data = data.assign({array.name: array.copy(data=np.array([*bound.axes[letter].names(), ""])[array.values])})
    return data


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
    return source.is_synthetic
