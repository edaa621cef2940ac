"""Counts and lists as they read in a sentence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence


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
