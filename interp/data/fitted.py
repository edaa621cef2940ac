"""The summary of one fit as data for another: a result file, or the table of `--format csv`."""

from __future__ import annotations

import dataclasses
import json
import re

import numpy as np
import pandas as pd
import xarray as xr

from interp.data.formats.arrays import reading
from interp.data.formats.contents import ALSO_CALLED, ROW, table_dataset
from interp.data.sources import Source, folded
from interp.errors import InterpError, fault
from interp.model.indices import Index
from interp.model.model import Model
from interp.wording import NOT_TRUSTWORTHY, count, quoted

FITTED = "is the summary of a fit"
STATISTIC = "statistic"
_KEY = re.compile(r"([^\[\]]+)(?:\[(.*)\])?")
_FIGURE = re.compile(r"mean|sd|ess|q[\d.]+")


def is_result(source: Source) -> bool:
    return "interp_format_version" in source.dataset.attrs and "summary" in source.parts


def result_summary(source: Source) -> Source:
    if (trusted := str(source.dataset.attrs.get("trustworthy", "yes"))) != "yes":
        raise _untrusted(source, f" ({trusted.removeprefix('no: ')})")
    summary = source.part("summary").dataset
    for name, array in summary.data_vars.items():
        array.attrs |= {FITTED: True, ALSO_CALLED: _stem(str(name)) if array.ndim > 1 else name}
    with reading(f"{source.title} as a result"):
        sources, options = (json.loads(source.dataset.attrs[name]) for name in ("data_sources", "options"))
        notes = [f"{source.title} is a fit of synthetic data"] * any(each["synthetic"] for each in sources)
        notes += [f"{source.title} is a fit of the priors alone"] * bool(options.get("prior_only"))
    return dataclasses.replace(source, dataset=summary, parts={}, notes=tuple(notes))


def with_quantities(source: Source, model: Model) -> Source:
    """If the spec reads a row of a printed summary by its name, each quantity becomes a column."""
    figures = [name for name in source.names if _FIGURE.fullmatch(name)]
    if not (source.is_table and "quantity" in source.names and figures):
        return source
    keys = [_KEY.fullmatch(str(key)) for key in source.dataset["quantity"].values]
    names, entries = (np.array([key and key[part] for key in keys], object) for part in (1, 2))
    quantities = {name: _stem(name) if entry else name for name, entry in zip(names, entries, strict=True) if name}
    columns: dict[str, np.ndarray] = {}
    is_read = np.zeros(len(keys), bool)
    for variable in model.variables.values():
        indices = [model.indices[x] for x in (variable.letters[:-1] if variable.stacked else variable.letters)]
        for origin in variable.origins:
            if origin.source in (None, source.name) and origin.variable not in source.names:
                for name in (x for x, stem in quantities.items() if folded(origin.variable) in map(folded, (x, stem))):
                    is_read |= (rows := names == name)
                    for dimension, labels in _labels(source, name, entries[rows], indices).items():
                        columns.setdefault(dimension, np.full(len(keys), "", object))[rows] = labels
    if not is_read.any():
        return source
    if "caution" in source.names and any(NOT_TRUSTWORTHY in str(x) for x in source.dataset["caution"].values[is_read]):
        raise _untrusted(source, "")
    # A comparison or a sweep has further columns of labels before the figures.
    columns |= {x: source.dataset[x].values for x in source.names[: source.names.index(figures[0])] if x != "quantity"}
    layers = [
        pd.DataFrame(
            columns | {x: np.where(names == x, source.dataset[figure].values, "") for x in quantities},
            source.dataset[ROW].values,
            dtype=object,
        ).assign(**{STATISTIC: figure})
        for figure in figures
    ]
    dataset = table_dataset(pd.concat(layers))
    for name, stem in quantities.items():
        dataset[name].attrs |= {FITTED: True, ALSO_CALLED: stem}
    return dataclasses.replace(source, dataset=dataset)


def with_one_statistic(source: Source, array: xr.DataArray, indices: list[Index]) -> tuple[Source, list[str]]:
    """A summary gives its means, unless another statistic has been chosen; and a note that says which."""
    labels = source.find(STATISTIC) if FITTED in array.attrs else None
    if labels is None or any(STATISTIC in map(folded, index.names) for index in indices):
        return source, []
    offered = list(dict.fromkeys(labels.values))
    if len(offered) > 1 and "mean" not in offered:
        fix = f"choose one, as in `--select {STATISTIC}={offered[0]}`"
        raise fault(f"{source.title} has no mean of `{array.name}`, but {quoted(offered)}", fix=fix)
    chosen = "mean" if "mean" in offered else offered[0]
    note = f"`{array.name}` is its {chosen} in the fit of {source.title}; its uncertainty is not carried over"
    return source.cut(labels, labels.values == chosen), [note]


def _labels(source: Source, name: str, entries: np.ndarray, indices: list[Index]) -> dict[str, list[str]]:
    """What stands in the brackets, by dimension. The table names none, so the letters of the indices decide."""
    letters, own = name.rpartition("_")[2] if entries[0] else "", {index.letter: index for index in indices}
    if not letters or (not own and len(entries) == 1):
        return {}
    if sorted(letters) == sorted(own):
        indices = [own[letter] for letter in letters]
    elif len(letters) > 1 or len(own) != 1:
        message = f"`{name}` in {source.title} runs over {quoted(letters)}, and the table does not say what they are"
        raise fault(message, fix="read it with the same letters, or from the result file (`interp fit --out`)")
    # A run is written as its model and its member.
    indices = [
        x for index in indices if not any(index is y.parent for y in indices) for x in (index.parent, index) if x
    ]
    dimensions: list[str] = []
    for index in indices:
        dimensions += [f"{x}_{index.letter}" if x in dimensions else x for x in index.names or (index.letter,)]
    rows = [entry.split(",") if len(dimensions) > 1 else [entry] for entry in entries]
    if wrong := [row for row in rows if len(row) != len(dimensions)]:
        message = f"`{name}[{','.join(wrong[0])}]` in {source.title} does not have {count(len(dimensions), 'label')}"
        raise fault(message, fix="read it from the result file (`interp fit --out`)")
    return {dimension: [row[place] for row in rows] for place, dimension in enumerate(dimensions)}


def _stem(name: str) -> str:
    return name.rpartition("_")[0] or name


def _untrusted(source: Source, reason: str) -> InterpError:
    return fault(f"{source.title} is from a fit that cannot be trusted{reason}", fix="mend that fit, and run it again")
