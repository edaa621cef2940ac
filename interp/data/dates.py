"""Dates among labels, as spreadsheets rewrite them, in the one spelling that joins and sorts."""

import contextlib
import re
from datetime import datetime

_MIDNIGHT = re.compile(r"(?<=\d)[ T]00:00:00(\.0*)?$")
_DATE = re.compile(r"\d{1,2}[-/. ](\d{1,2}|[A-Za-z]{3})[-/. ]\d{4}|\d{4}[-/.]\d{1,2}[-/.]\d{1,2}")
_ORDERS = ("%Y-%m-%d", "%d-%m-%Y", "%m-%d-%Y", "%d-%b-%Y")


def with_iso_dates(texts: list[str]) -> list[str]:
    """As `2000-01-31`, if all the texts are dates that can be read in only one way."""
    texts = [_MIDNIGHT.sub("", text) for text in texts]
    readings = _readings(texts)
    return list(readings.pop()) if len(readings) == 1 else texts


def ambiguous_date(texts: list[str]) -> str | None:
    """An example, if all the texts are dates and none shows whether the day or the month comes first."""
    readings = zip(texts, *_readings(texts), strict=True)
    return next((text for text, *dates in readings if len(set(dates)) > 1), None)


def _readings(texts: list[str]) -> set[tuple[str, ...]]:
    readings: set[tuple[str, ...]] = set()
    if all(map(_DATE.fullmatch, texts)):
        dashed = [re.sub(r"[/. ]", "-", text) for text in texts]
        for order in _ORDERS:
            with contextlib.suppress(ValueError):
                readings.add(tuple(datetime.strptime(text, order).date().isoformat() for text in dashed))
    return readings
