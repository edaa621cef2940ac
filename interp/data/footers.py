"""Labels such as `Average`, which stand among the models, members or years of a source and are none of them."""

from __future__ import annotations

import re

import numpy as np

from interp.data.entries import Entries, Tag
from interp.data.formats.cells import is_absent, names_a_statistic
from interp.data.numbers import parse_numbers
from interp.model.indices import Index
from interp.wording import quoted

_MODELS = re.compile(r".*model.*|.*gcm|rcm|esm|ism|source_id|simulation|run", re.IGNORECASE)
_NO_MODELS = re.compile(r"method|metric|measure|statistic|month", re.IGNORECASE)
"""What else the index `m` may run over."""
_TIMES = ("year", "month", "time", "date")
_DATE = re.compile(r"\d{4}-[-\d :T]+")
"""These come by the thousand, and need no closer look."""
_DOUBTFUL = re.compile(r"(?<![a-z])(mean|average|median|obs|observ\w+|reanalysis)(?![a-z])|^(%|//)", re.IGNORECASE)


def without_footers(entries: Entries, tag: Tag, dimension: str, index: Index) -> Tag:
    """Only among models and times. Elsewhere, `Total` or `95%` may well be meant as a label."""
    is_plain_m = index.letter == "m" and not index.listed and not _NO_MODELS.fullmatch(dimension)
    is_model = _MODELS.fullmatch(dimension) or (is_plain_m and not all(map(names_a_statistic, tag.labels)))
    if not (is_model or dimension.casefold() in _TIMES):
        return tag
    texts = {
        code: label for code, label in enumerate(tag.labels) if isinstance(label, str) and not _DATE.fullmatch(label)
    }
    statistics = [code for code, label in texts.items() if names_a_statistic(label)]
    _leave_out(entries, tag, np.isin(tag.codes, statistics), "models" if is_model else f"{dimension.casefold()}s")
    if doubtful := [x for code, x in texts.items() if is_model and _DOUBTFUL.search(x) and code not in statistics]:
        fix = f"`{dimension} not in [...]` in a `source` statement leaves labels out"
        entries.notes.append(f"taken as models in {entries.source.title}: {quoted(doubtful)}; {fix}")
    if not (gone := {*statistics, *(code for code, label in texts.items() if is_absent(label))}):
        return tag
    entries.tags[-1] = tag.with_only([code for code in range(len(tag.labels)) if code not in gone])
    return entries.tags[-1]


def leave_out_means_of_members(entries: Entries, member: Tag, model: Tag) -> None:
    """A model that has nothing but its `mean` keeps that."""
    if not (statistics := [code for code, label in enumerate(member.labels) if names_a_statistic(label)]):
        return
    is_statistic, models = np.isin(member.codes, statistics), np.broadcast_to(model.codes, entries.array.shape)
    with_runs = models[~is_statistic & ~np.isnan(parse_numbers(entries.array)[0])]
    _leave_out(entries, member, is_statistic & np.isin(models, with_runs), "members")


def _leave_out(entries: Entries, tag: Tag, unwanted: np.ndarray, nouns: str) -> None:
    if unwanted.any() and (unwanted := unwanted & entries.used).any():
        entries.used = entries.used & ~unwanted
        names = quoted(tag.labels[code] for code in np.unique(np.broadcast_to(tag.codes, unwanted.shape)[unwanted]))
        entries.notes.append(f"left out of {entries.source.title}, as statistics and not {nouns}: {names}")
