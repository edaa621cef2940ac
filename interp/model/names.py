"""How a name reads: its stem, and the indices in its subscript."""

import functools
import unicodedata
from collections.abc import Container


@functools.cache
def canonical(spelling: str) -> str:
    """The name with Greek letters spelt out, so that `ρ` is `rho`."""
    return "".join(_spelt_out(letter) for letter in unicodedata.normalize("NFKC", spelling))


def split(spelling: str, indices: Container[str]) -> tuple[str, tuple[str, ...]]:
    """The stem as spelt and the subscript's letters, which are none if the suffix is not a subscript."""
    stem, _, suffix = spelling.rpartition("_")
    if stem and suffix and all(letter in indices for letter in suffix):
        return stem, tuple(suffix)
    return spelling, ()


def forgotten_index(spelling: str, indices: Container[str]) -> str | None:
    """The `k` of `T_mk` where only `m` is declared."""
    stem, _, suffix = spelling.rpartition("_")
    missing = [letter for letter in suffix if letter not in indices]
    return missing[0] if stem and len(suffix) == 2 and suffix.isalpha() and len(missing) == 1 else None


def _spelt_out(letter: str) -> str:
    words = unicodedata.name(letter, "").split()
    if words[:1] != ["GREEK"]:
        return letter
    word = words[-1].replace("LAMDA", "LAMBDA")
    return word.capitalize() if letter.isupper() else word.lower()
