"""A synthetic model and its data as plain records, with no spelling, order or file format.

Labels are whole numbers. A place is a dictionary from index letters to labels, and a table is a dictionary from
tuples of labels to numbers, in which an absent value has no entry.
"""

import itertools
from dataclasses import dataclass, field, fields, is_dataclass

DIMENSIONS = {
    **dict.fromkeys("mn", "model"),
    "j": "member",
    **dict.fromkeys("tur", "year"),
    **dict.fromkeys("kl", "region"),
    **dict.fromkeys("fg", "family"),
    "i": "institute",
}
"""`j` is nested in `m`, and `r` runs over some of the years."""
GROUPS = {"f": "m", "g": "n", "i": "m"}
PARTNERS = {"m": "n", "t": "u", "k": "l"}


class Unusable(Exception):
    """The description is no valid spec, or float64 cannot hold its data."""


@dataclass(frozen=True)
class World:
    labels: dict
    """By dimension, except that the members are by model."""
    window: tuple
    groups: dict
    """For `family` and `institute`, the group of each model."""

    def along(self, letter, place=None):
        if letter == "j":
            return self.labels["member"][place["m"]]
        if letter in GROUPS:
            return sorted({self.groups[DIMENSIONS[letter]][model] for model in self.labels["model"]})
        return [each for each in self.labels[DIMENSIONS[letter]] if letter != "r" or each in self.window]

    def places(self, letters, outer=None):
        places = [outer or {}]
        for letter in sorted(letters, key="j".__eq__):
            places = [place | {letter: label} for place in places for label in self.along(letter, place)]
        return places

    def keys(self, letters):
        return [tuple(place[letter] for letter in letters) for place in self.places(letters)]


@dataclass(frozen=True)
class Pick:
    label: int


@dataclass(frozen=True)
class Read:
    name: str
    at: tuple
    """For each index of the variable, the letter that reads it, or a Pick."""


@dataclass(frozen=True)
class Year:
    letter: str


@dataclass(frozen=True)
class Same:
    letter: str
    other: str | Pick


@dataclass(frozen=True)
class Call:
    """An operator or a function, of expressions and plain numbers."""

    function: str
    operands: tuple


def call(function, *operands):
    return Call(function, operands)


@dataclass(frozen=True)
class Reduce:
    function: str
    operands: tuple
    over: tuple
    where: object = None
    weights: object = None
    level: float | None = None


@dataclass(frozen=True)
class Rolling:
    value: object
    length: int


@dataclass(frozen=True)
class Law:
    family: str
    arguments: dict
    over: tuple = ()

    @property
    def is_gaussian(self):
        return self.family in ("Normal", "AR1", "MvNormal") and self.arguments.keys().isdisjoint(("lower", "upper"))


@dataclass(frozen=True)
class Data:
    letters: tuple
    table: dict = field(repr=False)


@dataclass(frozen=True)
class Latent:
    letters: tuple
    law: Law


@dataclass(frozen=True)
class Definition:
    letters: tuple
    value: object


@dataclass(frozen=True)
class Evidence:
    """`name ~ law`; with a `sign`, `name = offset + sign*noise` and `noise ~ law`."""

    name: str
    law: Law
    is_assessment: bool = False
    offset: object = None
    sign: int = 0

    @property
    def noise(self):
        return f"{self.name}eps"


@dataclass(frozen=True)
class Keep:
    letter: str
    condition: object


@dataclass(frozen=True)
class Case:
    world: World
    """Before any `keep`."""
    variables: dict
    """By name. Each reads only earlier ones."""
    evidence: tuple
    keeps: tuple
    targets: tuple
    truth: dict = field(default_factory=dict, repr=False)
    """The tables of the latents from which the data were drawn."""

    def of_kind(self, kind):
        return {name: each for name, each in self.variables.items() if isinstance(each, kind)}

    def parts(self, kind):
        return [each for each in walk((self.variables, self.evidence, self.keeps)) if isinstance(each, kind)]

    @property
    def letters(self):
        """Every index that must be declared."""
        used = set(itertools.chain(*(each.letters for each in self.variables.values())))
        used.update(*(each.at for each in self.parts(Read)), *(each.over for each in self.parts(Reduce | Law)))
        used.update(*((x.letter, x.other) for x in self.parts(Same)), (x.letter for x in self.parts(Year | Keep)))
        used.update(PARTNERS[law.over[0]] for law in self.parts(Law) if law.family == "MvNormal")
        used.update([GROUPS.get(letter, "m" if letter == "j" else None) for letter in used])
        used.update([first for first, second in PARTNERS.items() if second in used], "t" * ("r" in used))
        return [letter for letter in DIMENSIONS if letter in used]


def walk(part):
    """Each record within this one."""
    if is_dataclass(part):
        yield part
        part = [getattr(part, each.name) for each in fields(part) if each.repr]
    if isinstance(part, dict | tuple | list):
        for each in part.values() if isinstance(part, dict) else part:
            yield from walk(each)
