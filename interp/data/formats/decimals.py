"""Decimal commas, and numbers in which a comma or a point may separate thousands."""

from __future__ import annotations

import re

import numpy as np

DECIMAL_POINT = re.compile(r"[-+−]?\d*\.\d+([eE][-+]?\d+)?")
DECIMAL_COMMA = re.compile(r"[-+−–]?\d*,\d+([eE][-+−]?\d+)?")
_THOUSANDS = re.compile(r"[-+−–]?[1-9]\d{0,2},\d{3}")
_THOUSANDS_WITH_POINT = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")


def shows_decimal_commas(cells: list[str], delimiter: str | None) -> bool:
    """Even in `1,234`: if semicolons or other numbers show it, and no number has a decimal point."""
    with_commas = filter(DECIMAL_COMMA.fullmatch, cells)
    is_shown = delimiter != "," and not all(map(_THOUSANDS.fullmatch, with_commas))
    return (delimiter == ";" or is_shown) and not any(map(DECIMAL_POINT.fullmatch, cells))


def with_decimal_points(column: np.ndarray, commas_are_decimal: bool) -> np.ndarray:
    """Decimal commas become points where they cannot be separators of thousands. Faulty cells stay, to be named."""
    with_commas = {cell for cell in column if "," in cell}
    numbers = set(filter(DECIMAL_COMMA.fullmatch, with_commas))
    if not numbers or any(re.fullmatch(r"[-+−\d,.]+", cell) for cell in with_commas - numbers):
        return column
    may_be_thousands = not commas_are_decimal and all(map(_THOUSANDS.fullmatch, numbers))
    if may_be_thousands or any(map(DECIMAL_POINT.fullmatch, column)):
        return column
    return np.array([cell.replace(",", ".") if cell in numbers else cell for cell in column], object)


def points_may_group(column: np.ndarray) -> bool:
    with_points = [cell for cell in column if "." in cell]
    return bool(with_points) and all(map(_THOUSANDS_WITH_POINT.fullmatch, with_points))
