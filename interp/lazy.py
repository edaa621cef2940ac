"""A module that is imported when it is first used."""

import importlib
from typing import Any


class Lazy:
    """Unlike `importlib.util.LazyLoader`, it leaves the parent package unimported, and is safe among threads."""

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        return getattr(importlib.import_module(self._module), name)
