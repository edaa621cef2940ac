"""A Sensitivity as a DataTree, and back. docs/results.md describes the format."""

from __future__ import annotations

import dataclasses
import json

import numpy as np
import xarray as xr

from interp.analysis.priors import Learned
from interp.analysis.sensitivity_report import MOVES, Change, Sensitivity
from interp.results.marginal import Marginal
from interp.results.result import Result


def sensitivity_tree(found: Sensitivity) -> xr.DataTree:
    """The first case is the fit as stated; each other is one change."""
    target, changes = found.target, found.changes
    marginals = [target.marginal, *(each.marginal for each in changes)]
    shape = len(marginals), max(len(each.values) for each in marginals), len(target.keys)
    values, weights = np.full(shape, np.nan), np.full(shape, np.nan)
    for case, each in enumerate(marginals):
        values[case, : len(each.values)] = each.values
        weights[case, : len(each.values)] = np.nan if each.weights is None else each.weights
    figures = {name: [np.zeros(shape[2]), *(getattr(each, name) for each in changes)] for name in MOVES}
    figures["ess"] = [target.ess, *(each.ess for each in changes)]
    group = xr.Dataset(
        {
            "value": (("case", "sample", "entry"), values),
            "weight": (("case", "sample", "entry"), weights),
            "samples": ("case", [len(each.values) for each in marginals]),
            **{name: (("case", "entry"), np.array(rows, float)) for name, rows in figures.items()},
        },
        {"case": ["as stated", *(each.label for each in changes)], "entry": target.keys},
    )
    about = {
        "changes": [[each.kind, each.name, each.power] for each in changes],
        "learned": [dataclasses.asdict(each) for each in found._learned],
        "ends": found._ends,
        "priors": found._priors,
        "notes": found._notes,
    }
    tree = found.result.datatree.copy()
    tree["sensitivity"] = xr.DataTree(group)
    tree.attrs = {**tree.attrs, "sensitivity": json.dumps(about)}
    return tree


def read_sensitivity(tree: xr.DataTree) -> Sensitivity:
    group, about = tree["sensitivity"].to_dataset(), json.loads(tree.attrs.pop("sensitivity"))
    result = Result(tree.drop_nodes("sensitivity"))
    stated, *others = (group.isel(case=case) for case in range(group.sizes["case"]))
    keys = group["entry"].values.tolist()
    target = dataclasses.replace(
        result.quantities[0], keys=keys, marginal=_marginal(stated, False), ess=stated["ess"].values, is_target=True
    )
    changes = [
        Change(
            kind,
            name,
            power,
            _marginal(case, target.marginal.weights is None),
            *(case[figure].values for figure in ("ess", *MOVES)),
        )
        for (kind, name, power), case in zip(about["changes"], others, strict=True)
    ]
    learned = [Learned(**each) for each in about["learned"]]
    return Sensitivity(result, target, changes, learned, about["ends"], about["priors"], about["notes"])


def _marginal(case: xr.Dataset, of_draws: bool) -> Marginal:
    values, weights = (case[name].values[: int(case["samples"])] for name in ("value", "weight"))
    return Marginal(values, None if np.isnan(weights).all() else weights, of_draws)
