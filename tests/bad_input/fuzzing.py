"""What the fuzzers accept: a result, or an InterpError that can be printed."""

import ast
import builtins
import contextlib
import functools
import warnings

from hypothesis import event
from hypothesis import strategies as st

import interp
from interp.compile.helpers import definitions, reserved_names

CHANCE = st.randoms(use_true_random=True)
"""For even choices. Those of Hypothesis stay near the examples that it has tried, which are mostly refused early."""


@contextlib.contextmanager
def refusal_allowed(stage):
    """Any other exception fails the test, and so does a refusal that cannot be printed."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
        event(f"{stage}: done")
    except interp.InterpError as error:
        assert str(error).startswith("error: ")
        event(f"{stage}: refused")


def put_through(make_spec, data=None):
    """Every step that needs no sampler."""
    spec = None
    with refusal_allowed("parse"):
        spec = make_spec()
    if spec:
        for stage, step in {
            "check": lambda: (str(outline := spec.check()), outline.to_dict()),
            "latex": lambda: str(spec.latex()),
            "draw": lambda: spec.draw(distributions=True, descriptions=True).to_dot(),
            "compile": lambda: check_program(spec.compile(data)),
        }.items():
            with refusal_allowed(stage):
                step()


def check_program(source):
    """Whatever a spec calls its variables, they are never called, and hide nothing that the program needs."""
    compile(source, "<program>", "exec")
    for function in ast.parse(source).body:
        if isinstance(function, ast.FunctionDef) and function.name in ("model", "prepare"):
            nodes = list(ast.walk(function))
            steps = {x.name for x in nodes if isinstance(x, ast.FunctionDef)}
            own = {x.arg for x in nodes if isinstance(x, ast.arg)}
            own |= {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
            assert own.isdisjoint({*_provided(), *vars(builtins), *steps})
            assert {x.id for x in nodes if isinstance(x, ast.Name)} <= own | steps | _provided()
            assert {x.func.id for x in nodes if isinstance(x, ast.Call) and isinstance(x.func, ast.Name)} <= _provided()
            assert not any(x.attr.startswith("_") for x in nodes if isinstance(x, ast.Attribute))
            assert not any(isinstance(x, ast.Import | ast.ImportFrom | ast.JoinedStr) for x in nodes)


@functools.cache
def _provided():
    return {*definitions(), *reserved_names(), "dict", "len", "range"}
