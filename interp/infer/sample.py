"""What every method returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from interp.infer.proposal import Proposal


@dataclass(frozen=True)
class Sample:
    method: str
    points: np.ndarray
    """(chain, draw, coordinate), equally weighted."""
    ess: float | None = None
    """The effective sample size of any quantity, unless the draws form chains, where each has its own."""
    diagnostics: dict[str, Any] = field(default_factory=dict)
    doubt: str = ""
    """Why the sample cannot be trusted, if it cannot."""
    statistics: dict[str, np.ndarray] = field(default_factory=dict)
    """(chain, draw) arrays for ArviZ's `sample_stats`."""
    weighted: tuple[np.ndarray, np.ndarray] | None = None
    """Some points as they were proposed, with their importance weights."""
    proposal: Proposal | None = None
    """The adapted proposal, from which a fit to similar data can start. None if there are several modes."""

    @property
    def flat(self) -> np.ndarray:
        return np.concatenate(self.points)
