"""Linear functions of independent standard normals, and their conditioning, in decimals of 80 digits."""

import decimal
import math
from decimal import Decimal

import numpy as np

PRECISION = decimal.Context(prec=80)
ZERO, ONE = Decimal(0), Decimal(1)


class Linear(dict):
    """The coefficient of each normal, by its number, and the constant under None."""

    def __add__(self, other):
        other = as_linear(other)
        return Linear({key: self.get(key, ZERO) + other.get(key, ZERO) for key in self | other})

    def __mul__(self, factor):
        assert not isinstance(factor, Linear), "two latents that multiply each other are both integrated out"
        return Linear({key: each * factor for key, each in self.items()})

    def __truediv__(self, divisor):
        return self * (ONE / divisor)

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def as_linear(value):
    return value if isinstance(value, Linear) else Linear({None: value})


def matrix_of(values, normals):
    """A row for each value: its coefficients, and then its constant."""
    rows = [[as_linear(each).get(key, ZERO) for key in (*range(normals), None)] for each in values]
    return np.array(rows, object).reshape(len(rows), normals + 1)


def cholesky(matrix):
    rest, factor = matrix.copy(), np.full(matrix.shape, ZERO)
    for k in range(len(matrix)):
        factor[k:, k] = rest[k:, k] / rest[k, k].sqrt()
        rest[k:, k:] -= np.outer(factor[k:, k], factor[k:, k])
    return factor


def forward_substituted(lower, right):
    solved = []
    for row, value in zip(lower, right, strict=True):
        solved.append((value - sum((done * x for x, done in zip(row, solved, strict=False)), ZERO)) / row[len(solved)])
    return solved


def conditioned(residuals, wanted, normals, rounding):
    """Given that the residuals are standard normals too: the log of the mean of `exp(-|residuals|^2 / 2)`, and the
    mean and the covariance of what is wanted. With so many digits, the normal equations lose nothing that matters.
    """
    stacked = np.vstack([matrix_of(residuals, normals), np.eye(normals, normals + 1, dtype=int).astype(object) * ONE])
    # An orthogonal factorisation is exact for columns that are each off by a rounding of their length.
    lengths = np.array([sum(column * column, ZERO).sqrt() for column in stacked.T])
    stacked = stacked + rounding.errors(stacked.shape) * lengths
    products = stacked.T @ stacked if len(stacked) else np.array([[ZERO]])
    factor = cholesky(products[:-1, :-1])
    shift = np.array(forward_substituted(factor, products[:-1, -1]), object)
    log_integral = -(products[-1, -1] - sum(shift * shift, ZERO)) / 2 - math.prod(np.diag(factor), start=ONE).ln()
    if not wanted:
        return log_integral, np.zeros(0), np.zeros((0, 0))
    read = rounding(matrix_of(wanted, normals))
    spread = rounding(np.array(forward_substituted(factor, read[:, :-1].T)))
    mean = rounding(read[:, -1] - shift @ spread)
    spread = spread.astype(float)
    return log_integral, mean.astype(float), spread.T @ spread
