"""What a binding knows of units."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

At = tuple[tuple[str, str], ...]
"""Some of a variable's letters, each with a label. Empty for the whole variable."""
Part = tuple[str, At]
"""A variable, or the part of it that has units of its own: `Y_mk` at one `k`."""


@dataclass(frozen=True)
class Reading:
    """One variable or column of a source, as it was read."""

    variable: str
    layer: str | None
    """Its label, if it is stacked."""
    name: str
    source: str
    units: str
    low: float
    high: float
    is_difference: bool = False
    """Whether the source calls it an anomaly, a change or the like."""

    def __str__(self) -> str:
        return f"`{self.name}` in {self.source}"


@dataclass(frozen=True)
class Units:
    variables: Mapping[str, Mapping[At, str]] = field(default_factory=dict)
    """After any conversion. Empty text stands for units that are not known."""
    readings: tuple[Reading, ...] = ()
    conversions: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    def of(self, name: str, labels: Mapping[str, str] | None = None) -> str:
        """Empty unless all the entries with these labels, by letter of the variable's own subscript, agree."""
        parts = self.variables.get(name, {}).items()
        found = {units for at, units in parts if all((labels or {}).get(x, label) == label for x, label in at)}
        return found.pop() if len(found) == 1 else ""


@dataclass(frozen=True)
class Conversion:
    """`value*factor + shift` is in `units`."""

    part: Part
    units: str
    factor: float = 1.0
    shift: float = 0.0
    assumes: str = ""

    def __str__(self) -> str:
        if self.shift:
            return f"{'adding' if self.shift > 0 else 'subtracting'} {abs(self.shift):g}"
        how = f"multiplying by {self.factor:.10g}" if self.factor >= 1 else f"dividing by {1 / self.factor:.10g}"
        return f"{how}, {self.assumes}" if self.assumes else how
