"""Counts, numbers and lists as they read in a sentence."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

NOT_TRUSTWORTHY = "NOT TRUSTWORTHY"
"""The mark on every table, figure and page of a fit that failed its checks."""


def count(number: int, noun: str) -> str:
    if number == 1:
        return f"1 {noun}"
    if re.search("[^aeiou]y$", noun):
        return f"{number:,} {noun[:-1]}ies"
    return f"{number:,} {noun}{'es' if noun.endswith(('s', 'x')) else 's'}"


def listing(items: Iterable[object], most: int = 8, last: str = "and") -> str:
    words = [str(item) for item in items]
    if len(words) > most:
        words = [*words[: most - 1], f"{len(words) - most + 1:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def quoted(names: Iterable[object], most: int = 8, last: str = "and") -> str:
    return listing((f"`{name}`" for name in names), most, last)


def told_apart(names: Sequence[str], reserved: Sequence[str] = ()) -> list[str]:
    """A name that is repeated or reserved is followed by its place: `spec (2)`."""
    repeats = Counter([*names, *reserved])
    return [name if repeats[name] == 1 else f"{name} ({place})" for place, name in enumerate(names, 1)]


def comma_separated(texts: Iterable[object]) -> list[str]:
    """The words of an option that may be repeated, or take several at once: `--by lat,lon`."""
    return [word.strip() for text in texts for word in str(text).split(",")]


def rounded(value: float, unit: float) -> str:
    """To the third digit of the unit."""
    decimals = _decimals(unit)
    if (decimals > 6 or abs(value) >= 1e9) and value and math.isfinite(value):
        digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(min(unit or math.inf, abs(value)))) + 2
        return f"{value:.{min(digits, 15)}e}"
    return f"{value:z.{decimals * (decimals <= 6)}f}"


@lru_cache(maxsize=1)
def _decimals(unit: float) -> int:
    """The figures in a row of a table share their unit."""
    return max(2 - math.floor(math.log10(unit)), 0) if 0 < unit < math.inf else 0
