"""A saved result, as the kind of object that wrote it. Each kind leaves an attribute of its name on the file."""

from __future__ import annotations

import os

import interp as api
from interp.results.files import read_tree


def open_result(
    path: str | os.PathLike,
) -> api.Result | api.Comparison | api.Sensitivity | api.Verification | api.Cells | api.Calibration:
    """Read, whole, a file that `save` or `--out` wrote."""
    tree = read_tree(path)
    if "by" in tree.attrs:
        return api.Cells(tree)
    if "calibration" in tree.attrs:
        return api.Calibration(tree.to_dataset())
    if "verification" in tree.attrs:
        return api.Verification(tree.to_dataset())
    if "sensitivity" in tree.attrs:
        from interp.analysis.sensitivity_file import read_sensitivity

        return read_sensitivity(tree)
    if "comparison" in tree.attrs:
        from interp.analysis.comparison import read_comparison

        return read_comparison(tree)
    return api.Result(tree)
