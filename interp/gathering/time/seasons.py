"""The months that one mean spans, and the year that it is given."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from interp.errors import fault

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
_INITIALS = "".join(month[0] for month in MONTHS) * 2


@dataclass(frozen=True)
class Season:
    name: str
    first: int
    """January is 0."""
    length: int

    @property
    def starts_the_year_before(self) -> bool:
        return self.first + self.length > 12

    def place(self, months: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For months counted from January of year 0: which are in the season, and the year of its last month."""
        years, offsets = np.divmod(months - self.first, 12)
        return offsets < self.length, years + self.starts_the_year_before


YEAR = Season("ANN", 0, 12)


def parse_season(text: str) -> Season:
    word = text.strip().upper()
    if word in ("ANN", "ANNUAL", "YEAR", _INITIALS[:12]):
        return YEAR
    for place, month in enumerate(MONTHS):
        if len(word) >= 3 and month.upper().startswith(word):
            return Season(month[:3], place, 1)
    if 2 <= len(word) <= 12 and word in _INITIALS:
        return Season(word, _INITIALS.index(word), len(word))
    raise fault(f"`{text}` is not a season", fix="write ANN, a month (Sep), or months' initials in order (DJF, JJAS)")
