"""Simulated data as one long table."""

from __future__ import annotations

from collections import defaultdict

import pandas as pd
import xarray as xr


def long_table(data: xr.Dataset) -> pd.DataFrame:
    """A block of rows for each set of dimensions: their product could be vast, and would invent runs."""
    blocks = defaultdict(list)
    for name, array in data.data_vars.items():
        blocks[frozenset(array.dims)].append(name)
    tables = []
    for dims, names in blocks.items():
        block = data[names] if dims else data[names].expand_dims(" row")
        table = block.to_dataframe(data[names[0]].dims or None).dropna(how="all")
        tables.append(table.reset_index(drop=not dims).astype(dict.fromkeys(dims, object)))
    for dim in data.dims:
        # A label without any value is still a label.
        written = {label for table in tables if dim in table for label in table[dim].unique()}
        if bare := [label for label in data[dim].values.tolist() if label not in written]:
            tables.append(pd.DataFrame({dim: bare}, dtype=object))
    return pd.concat(tables, ignore_index=True)[[*data.dims, *data.data_vars]]
