"""What the text of a cell says."""

import re

import numpy as np

from interp.data.labels import text_of

_ABSENT = re.compile(r"|na|n/a|#n/a|n\.a\.|nan|null|none|<na>|nat|[-–—−]+|\*{2,}")
_NUMBER = re.compile(r"[-+−–]?(\d+[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?")
_GROUP = r"(multi\W?model|ensemble|models?|cmip\d?|all|mme|inter\W?model)"
_FIGURE = (
    r"(mean|average|avg|median|total|sum|mmm|mme|min(imum)?|max(imum)?|range|spread|variance|count|s\W?d|s\W?e"
    r"|std?\W*(dev)?(?<!st)|standard (deviation|error)|([12]\W*)?(sigma|σ)|[\d.]+ ?%|[\d.]+(th)? percentile)"
)
_STATISTIC = re.compile(rf"[^\w=]*({_GROUP}[\W_]*)*{_FIGURE}([\W_]+(of\W+)?({_FIGURE}|{_GROUP}))*\W*(\(.*\))?", re.I)


def is_absent(cell: object) -> bool:
    return bool(_ABSENT.fullmatch(text_of(cell).casefold()))


def is_numeric(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return bool(_NUMBER.fullmatch(cell))


def names_a_statistic(label: object) -> bool:
    return len(text := str(label)) < 60 and bool(_STATISTIC.fullmatch(text))


def number_in_cell(cell: object) -> float | None:
    """NaN if it is absent, and None if it is something else."""
    text = text_of(cell).casefold()
    if is_absent(text):
        return np.nan
    if text in ("true", "false"):
        return float(text == "true")
    try:
        return None if "_" in text else float(text.replace("−", "-").replace("–", "-"))
    except ValueError:
        return None
