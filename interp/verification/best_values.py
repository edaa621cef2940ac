"""Which swept value each criterion chooses. Every value is looked at, since coverage need not rise with a radius."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from interp.model.listed import number_in

WANTED_COVERAGE = 0.8
CRITERIA = {
    "coverage": "the smallest value whose 10-90% range covers 80% of the truths",
    "crps": "the best CRPS",
    "rmse_ratio": "the best RMSE",
}


def best_values(
    swept: dict[str, dict[str, str]], families: dict[str, str], scores: dict[str, dict], spoilt: set[str]
) -> list[dict[str, Any]]:
    """One for each spec. The first sweep is the setting; `coverage` has a choice for each combination of any others."""
    found = []
    for family in dict.fromkeys(families[name] for name in swept):
        names = [name for name in swept if families[name] == family and name not in spoilt]
        covering = defaultdict(list)
        for name in names:
            first, *others = swept[name].values()
            if (value := number_in(first)) is not None and scores[name]["coverage80"] >= WANTED_COVERAGE - 1e-9:
                covering[tuple(others)].append((value, name))
        chosen = {"coverage": [min(each)[1] for each in covering.values()]}
        for key in ("crps", "rmse_ratio"):
            scored = {name: scores[name][key] for name in names if math.isfinite(scores[name][key])}
            chosen[key] = sorted(scored, key=scored.__getitem__)[:1]
        found.append(
            {"spec": family} | {key: [{"name": x, "labels": swept[x]} for x in own] for key, own in chosen.items()}
        )
    return found


def best_value_lines(label: str, found: list[dict[str, Any]]) -> Iterator[str]:
    for each in found:
        for key, words in CRITERIA.items():
            where = ", ".join(filter(None, [label, each["spec"] * (len(found) > 1)]))
            choices = " | ".join(choice["name"] for choice in each[key]) or "none of those swept"
            yield f"{where}: " * bool(where) + f"{words}: {choices}"
