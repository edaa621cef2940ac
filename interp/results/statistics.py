"""Which figures a summary has, and what they are called."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import TYPE_CHECKING, TypedDict, Unpack

from interp.errors import fault, suggest
from interp.results.table import Column

if TYPE_CHECKING:
    import numpy as np

    from interp.results.marginal import Marginal

USUAL_QUANTILES = (0.05, 0.17, 0.5, 0.83, 0.95)
IPCC_RANGES = {"likely": (0.17, 0.83), "very likely": (0.05, 0.95)}


class Wanted(TypedDict, total=False):
    quantiles: float | Sequence[float]
    """Probabilities, in place of the usual ones."""
    hdi: float | Sequence[float]
    """The shortest interval that holds this probability."""
    above: float | Sequence[float]
    """The probability that a target exceeds this value."""
    below: float | Sequence[float]
    ipcc: bool
    """The median, with the likely (17-83%) and very likely (5-95%) ranges."""


@dataclass(frozen=True)
class Statistic:
    column: Column
    of: Callable[[Marginal], Iterable[np.ndarray]]
    """One array for each of the column's keys."""


def statistics(**wanted: Unpack[Wanted]) -> list[Statistic]:
    for name in wanted.keys() - Wanted.__optional_keys__:
        raise fault(f"there is no statistic `{name}`", fix=suggest(name, Wanted.__optional_keys__, "there are"))
    ranges = IPCC_RANGES if wanted.get("ipcc") else {}
    levels = _probabilities("quantiles", wanted.get("quantiles", ())) or ((0.5,) if ranges else USUAL_QUANTILES)
    return [
        Statistic(Column("mean", ("mean",)), lambda x: [x.mean()]),
        Statistic(Column("sd", ("sd",)), lambda x: [x.sd()]),
        *(_quantiles(f"{100 * level:g}%", (f"q{100 * level:02g}",), [level]) for level in levels),
        *(_quantiles(name, _ends(name.replace(" ", "_")), ends) for name, ends in ranges.items()),
        *map(_shortest, _probabilities("hdi", wanted.get("hdi", ()))),
        *(_chance(">", value) for value in _numbers("above", wanted.get("above", ()))),
        *(_chance("<", value) for value in _numbers("below", wanted.get("below", ()))),
    ]


def usual_and(wanted: Wanted) -> list[Statistic]:
    """For JSON and files, in which the usual figures are never replaced."""
    return list({each.column.keys: each for each in (*statistics(), *statistics(**wanted))}.values())


def _quantiles(heading: str, keys: tuple[str, ...], levels: Sequence[float]) -> Statistic:
    return Statistic(Column(heading, keys), lambda x: x.quantiles(levels))


def _shortest(probability: float) -> Statistic:
    column = Column(f"{100 * probability:g}% HDI", _ends(f"hdi{100 * probability:g}"))
    return Statistic(column, lambda x: x.shortest_interval(probability))


def _chance(sign: str, value: float) -> Statistic:
    name = f"P({sign}{value:.15g})"
    return Statistic(
        Column(name, (name,), "probability"), lambda x: [x.above(value) if sign == ">" else x.below(value)]
    )


def _ends(name: str) -> tuple[str, str]:
    return f"{name}_low", f"{name}_high"


def _numbers(name: str, given: float | Iterable[float]) -> list[float]:
    values = list(given) if isinstance(given, Iterable) else [given]
    if not all(isinstance(value, Real) and math.isfinite(value) for value in values):
        raise fault(f"`{name}` takes finite numbers, not {given!r}")
    return sorted(set(map(float, values)))


def _probabilities(name: str, given: float | Iterable[float]) -> list[float]:
    values = _numbers(name, given)
    for value in values:
        if not 0 < value < 1:
            fix = f"for {value:g}%, write {value / 100:g}" if 0 < value < 100 else ""
            raise fault(f"`{name}` takes probabilities between 0 and 1, not {value:g}", fix=fix)
    return values
