"""Reading generated Python back, from any thread."""

import ast
import threading

_ONE_AT_A_TIME = threading.Lock()
"""Python 3.11's `ast.parse` raises a SystemError if garbage collection lets another thread into it."""


def parsed(code: str) -> ast.Module:
    with _ONE_AT_A_TIME:
        return ast.parse(code)


def names_in(code: str) -> set[str]:
    return {node.id for node in ast.walk(parsed(code)) if isinstance(node, ast.Name)}
