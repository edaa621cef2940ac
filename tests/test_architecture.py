"""Imports point one way, so that each part can be read knowing only those before it."""

import ast
from pathlib import Path

import interp

PACKAGE = Path(interp.__file__).parent
ORDER = (
    *("syntax", "model", "data", "compile", "units", "infer", "results", "simulate", "pipeline", "spec"),
    *("analysis", "cells", "verification", "calibration", "result_kinds", "gathering", "datasets"),
    *("render", "notebook", "cli", "__init__", "__main__"),
)
"""The other modules of the top folder are helpers, which come first."""
AGAINST_THE_ORDER = {
    ("data.bound", "units.record"),  # A binding carries its units.
}


def imports_of(path):
    """Those made on loading. One inside a function is how an object offers a later step, as `Result.plot` does."""
    for node in ast.parse(path.read_text("utf-8")).body:
        if isinstance(node, ast.ImportFrom) and node.module == "interp":
            yield from (each.name for each in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module.startswith("interp."):
            yield node.module.removeprefix("interp.")


def place(module):
    part = module.partition(".")[0]
    return -1 if part not in ORDER and not (PACKAGE / part).is_dir() else ORDER.index(part)


def test_no_part_imports_a_later_one():
    modules = {".".join(path.relative_to(PACKAGE).with_suffix("").parts): path for path in PACKAGE.rglob("*.py")}
    pairs = {(name, other) for name, path in modules.items() for other in imports_of(path)}
    assert {(name, other) for name, other in pairs if place(other) > place(name)} == AGAINST_THE_ORDER
