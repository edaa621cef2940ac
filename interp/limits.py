"""How large a spec and its data may be: far above real use, and below what would hang or exhaust a computer.

docs/limits.md lists them, with the limits of single commands, which stand beside their code.
"""

from interp.errors import InterpError, Span, fault

# Of a spec together with its includes and settings.
MOST_CHARACTERS = 1_000_000
MOST_STATEMENTS = 2_000
MOST_SYMBOLS = 50_000
MOST_INCLUDES = 200
DEEPEST_INCLUDE = 30
MOST_LISTED_LABELS = 1_000_000

# Of one statement.
LONGEST_NAME = 100
MOST_DIMENSIONS = 16
DEEPEST_EXPRESSION = 120

# Of what one statement becomes once interp has written it out. Nested conditions can double it at each level.
DEEPEST_EXPANSION = 160
LARGEST_EXPANSION = 50_000
LONGEST_CODE = 200_000

# Of arrays.
LARGEST_ARRAY = 200_000_000
MOST_VALUES = 1_000_000_000
MOST_TERMS = 20_000_000_000
MOST_LABELS = 5_000_000
LONGEST_SMOOTHED = 5_000
MOST_ESTIMATED = 1_000

# Of text, JSON and workbooks, which are read whole.
LARGEST_TABLE_FILE = 1_000_000_000
MOST_CELLS = 200_000_000
MOST_COLUMNS = 100_000
MOST_MERGED = 2_000_000


def check_limit(what: str, amount: int, limit: int, span: Span | None = None, fix: str = "") -> None:
    """`what` has `{}` in the place of the amount, at its end or before its last words."""
    if amount > limit:
        before, _, after = what.rpartition("{}")
        raise fault(f"{before}{amount:,}{after}; the limit is {limit:,}", span, fix)


def too_intricate(span: Span | None) -> InterpError:
    message = "this is too intricate: written out in full, it passes the limit on the code of one statement"
    return fault(message, span, "give names to parts of it")
