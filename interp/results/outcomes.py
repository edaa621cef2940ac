"""How one of many fits ended: that of a cell of `fit --by`, or of a case of `verify`. Files hold these words."""

from interp.errors import InterpError, Rejection

FITTED, FORECAST = "fitted", "forecast"
"""A sound fit of a cell, and of a case."""
EMPTY = "empty"
"""A cell without data."""
REJECTED = "rejected"
"""By a `require` of the spec."""
FAILED = "failed"
UNTRUSTED = "untrustworthy"
"""It has figures, but failed its diagnostics."""


def outcome_of(error: InterpError) -> str:
    return REJECTED if isinstance(error.problems[0], Rejection) else FAILED
