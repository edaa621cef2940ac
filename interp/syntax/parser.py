"""The Lark parser of the grammar. Building it takes a tenth of a second, so it is kept in the cache."""

import functools
import io

import lark

from interp import cache
from interp.resources import GRAMMAR

_OPTIONS = {"parser": "lalr", "propagate_positions": True}


@functools.cache
def parser() -> lark.Lark:
    grammar = GRAMMAR.read_text(encoding="utf-8")
    key = cache.key_of(grammar, _OPTIONS, lark.__version__)
    if saved := cache.read(key):
        return lark.Lark.load(io.BytesIO(saved))
    built = lark.Lark(grammar, **_OPTIONS)
    built.save(file := io.BytesIO())
    cache.write(key, file.getvalue())
    return built
