"""What can be asked of a diagram."""

from __future__ import annotations

from dataclasses import dataclass

from interp.errors import fault

POINTS_PER_CM = 72 / 2.54
COLUMNS = {"one-column": 8.3, "two-column": 17.0}
"""In centimetres. They fit the columns of AGU, AMS, Copernicus and Nature journals."""


@dataclass(frozen=True)
class DrawOptions:
    distributions: bool = False
    descriptions: bool = False
    hide_definitions: bool = False
    mark_includes: bool = False
    legend: bool = False
    greyscale: bool = False
    width: str | None = None
    fragment: bool = False

    def __post_init__(self) -> None:
        if self.width not in (None, *COLUMNS):
            raise fault(f"there is no width {self.width!r}", fix=f"choose {' or '.join(COLUMNS)}")

    @property
    def room(self) -> float:
        """The width to lay the diagram out in, in points."""
        return COLUMNS[self.width or "two-column"] * POINTS_PER_CM
