"""Ways to look into a figure."""

import numpy as np


def part(figure, element, **columns):
    found = figure.numbers[figure.numbers["element"] == element]
    for column, value in columns.items():
        found = found[found[column] == value]
    assert len(found)
    return found


def has_line(ax, x, y):
    return any(np.array_equal(line.get_xydata(), np.c_[x, y]) for line in ax.lines)
