"""Which experiment continues which. Names decide, as the files' own `parent_experiment_id` is often wrong."""

import re
from collections.abc import Iterable

_PARENTS = {
    r"ssp534-over|G6solar|G6sulfur": "ssp585",
    r"ssp245-(GHG|aer|nat|stratO3)": r"hist-\1",
    r"ssp245-cov.*": "ssp245",
    r"ssp585-bgc": "hist-bgc",
    r"ssp\d{3}|ssp370-lowNTCF|rcp\d\d|historicalExt|hist-ext": "historical",
    r"esm-ssp\d{3}": "esm-hist",
    r"esmrcp\d\d": "esmHistorical",
}


def ancestors(experiment: str) -> list[str]:
    """The nearest first."""
    for pattern, parent in _PARENTS.items():
        if found := re.fullmatch(pattern, experiment, re.IGNORECASE):
            return [found.expand(parent), *ancestors(found.expand(parent))]
    return []


def with_ancestors(experiments: Iterable[str]) -> list[str]:
    return [each for experiment in experiments for each in (experiment, *ancestors(experiment))]
