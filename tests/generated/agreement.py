"""How near is near enough: the oracle is run exactly, and then with errors of float64's size in every step."""

import numpy as np
from generated.oracle import Rounding

MARGIN = 100
"""For sums of many roundings, special functions that are good to a few, and three trials that all came out small."""


class Expected:
    def __init__(self, compute):
        """`compute` takes a Rounding."""
        self.exact, *self._rounded = (compute(Rounding(seed)) for seed in (None, 1, 2, 3))

    def check(self, what, found, read=lambda answer: answer, unit=1.0):
        """Returns the tolerance. Arrays are compared by their largest error, in units of `unit`."""
        exact = np.asarray(read(self.exact))

        def distance(values):
            with np.errstate(invalid="ignore"):
                return np.max(np.where(values == exact, 0, np.abs(values - exact) / unit), initial=0)

        last_digit = np.max(np.spacing(np.abs(np.nan_to_num(exact, posinf=0, neginf=0))) / unit, initial=0)
        tolerance = MARGIN * max(last_digit, *(distance(np.asarray(read(each))) for each in self._rounded))
        assert distance(np.asarray(found)) <= tolerance, f"{what} is {found}, and should be {exact} ± {tolerance:.1g}"
        return tolerance
