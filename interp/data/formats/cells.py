"""What the text of a cell says."""

import re

import numpy as np

from interp.data.labels import text_of

_ABSENT = re.compile(r"|na|n/a|#n/a|n\.[ad]\.|nan|null|none|<na>|nat|[-–—−]+|\*{2,}")
_NUMBER = re.compile(r"[-+−–]?(\d++[.,]?\d*|[.,]\d+)([eE][-+−]?\d+)?")
_FIGURE = (
    r"means?|averages?|av[ge]|median|total|sum|mm[me]|min(imum)?|max(imum)?|lowest|highest|range|spread|variance|count"
    r"|s\W?[de]|(st(and(ard)?|d)?)\W*(dev(iation)?|err(or)?)|std|sigma|σ|percentile|quartile|quantile|iqr|trend"
    r"|uncertainty|interval|\d[\d.]* ?%(\W*ci)?|(number|no)\W+of"
)
_QUALIFIER = (
    r"multi|inter|ens(emble)?|models?|members?|runs|gcms?|cmip[\d/]*|ar\d|all|overall|grand|(un)?weighted|arithmetic"
    r"|sample|values?|of|over|across|and|the|lower|upper|very|likely|confidence|one|two|\d[\d.]*(st|nd|rd|th)?(?=[^\d.])"
)
_WORD = re.compile(rf"({_FIGURE})|{_QUALIFIER}", re.IGNORECASE)
_REMARK = re.compile(r"(?<=\S) *(\(.*\)|\[.*\])$")
_WHOLE_ENSEMBLE = re.compile(r"multi\W?model|ensemble|all models", re.IGNORECASE)
_MINUS = str.maketrans("−–‐‑", "----")


def is_absent(cell: object) -> bool:
    return bool(_ABSENT.fullmatch(text_of(cell).casefold()))


def is_numeric(cell: str) -> bool:
    """With a decimal point or a decimal comma."""
    return bool(_NUMBER.fullmatch(cell))


def names_a_statistic(label: object) -> bool:
    """A figure, with nothing but words that qualify it. `CESM2 mean` may be all that a table has of that model."""
    if len(whole := str(label)) >= 60 or whole.startswith("="):
        return False
    return bool(_WHOLE_ENSEMBLE.fullmatch(whole)) or any(
        not any(map(str.isalnum, _WORD.sub("", text))) and any(word[1] for word in _WORD.finditer(text))
        for text in {whole, _REMARK.sub("", whole)}
    )


def number_in_cell(cell: object) -> float | None:
    """NaN if it is absent, and None if it is something else."""
    text = text_of(cell).casefold()
    if is_absent(text):
        return np.nan
    if text in ("true", "false"):
        return float(text == "true")
    try:
        return None if "_" in text else float(text.translate(_MINUS))
    except ValueError:
        return None
