"""The options of a fit, checked."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from interp.errors import fault

Method = Literal["auto", "nuts"]
METHODS = ("auto", "nuts")
DRAWS = 4000
VERIFY_DRAWS = 1000
"""For each truth of `verify` and `calibrate`, which average over them, and with them over the Monte Carlo error."""
SIMULATIONS, FEWEST_SIMULATIONS, MOST_SIMULATIONS = 200, 20, 10_000
FEWEST_DRAWS, MOST_DRAWS = 20, 1_000_000
LARGEST_SEED = 2**63 - 1
EQUAL_WEIGHTS, OWN_PRIOR = "equal", "prior"
"""The baselines of `verify` that are not specs."""


@dataclass(frozen=True)
class Options:
    select: dict[str, Any]
    draws: int
    seed: int
    method: Method
    prior_only: bool


def checked_options(select: Mapping | None, draws: int, seed: int, method: Method, prior_only: bool = False) -> Options:
    """Draws are rounded up to fill four chains."""
    if method not in METHODS:
        raise fault(f"there is no method `{method}`", fix="the methods are `auto` and `nuts`")
    draws = whole_number("draws", draws, FEWEST_DRAWS, MOST_DRAWS)
    return Options(
        dict(select or {}), -(-draws // 4) * 4, whole_number("seed", seed, 0, LARGEST_SEED), method, prior_only
    )


def whole_number(name: str, value: int, least: int, most: int) -> int:
    if not hasattr(value, "__index__") or not least <= value <= most:
        raise fault(f"{name} must be a whole number from {least} to {most:,}, not {value!r}")
    return operator.index(value)
