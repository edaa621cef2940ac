"""The way from a checked Model to a Result: bind, infer, summarise."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.errors import fault
from interp.infer.engine import Draws, infer
from interp.infer.predictive import Replicator, without_evidence
from interp.options import Options
from interp.progress import Progress, progress_bar, silent
from interp.results.result import Result
from interp.results.summary import Quantity, drawn_quantity, exact_quantity
from interp.results.tree import build_tree, model_values_group, predictive_groups
from interp.syntax.files import SpecFile


@dataclass(frozen=True)
class Fit:
    """A Result with all that led to it, which the analyses need."""

    file: SpecFile
    known: Known
    options: Options
    draws: Draws
    quantities: list[Quantity]
    shows_progress: bool

    def rng(self, purpose: str) -> np.random.Generator:
        """Each purpose has its own stream, so that asking for one thing never changes another."""
        return np.random.default_rng([self.options.seed, *purpose.encode()])

    @cached_property
    def result(self) -> Result:
        tree = build_tree(self.file, self.known, self.draws, self.quantities, dataclasses.asdict(self.options))
        return Result(tree, self._later_groups)

    @cached_property
    def prior(self) -> Draws:
        if self.options.prior_only or not self.known.model.evidence:
            return self.draws
        return infer(without_evidence(self.known), "auto", self.options.draws, self.rng("prior"), silent, strict=False)

    def _later_groups(self) -> dict[str, xr.Dataset]:
        with progress_bar(self.shows_progress) as show:
            show("drawing from the priors, and replicating the data", None)
            return self._predictive_groups() | model_values_group(self.known)

    def _predictive_groups(self) -> dict[str, xr.Dataset]:
        model, replicates = self.known.model, {}
        if not model.latents:
            return {}
        if model.likelihoods:
            replicate = Replicator(self.known)
            sources = {"prior": self.prior} | ({} if self.options.prior_only else {"posterior": self.draws})
            replicates = {f"{x}_predictive": replicate(draws.values, self.rng(x + "!")) for x, draws in sources.items()}
        return predictive_groups(self.known, None if self.options.prior_only else self.prior, replicates)


def fit(file: SpecFile, known: Known, options: Options, progress: Progress) -> Fit:
    used = without_evidence(known) if options.prior_only else known
    for target in set(known.model.targets) - set(used.model.targets):
        raise fault(f"`{target.name}` is what the data leave over, so a prior-only fit lacks it", target.span)
    draws = infer(used, options.method, options.draws, np.random.default_rng(options.seed), progress)
    quantities = [exact_quantity(used, each) or drawn_quantity(used, draws, each) for each in reported(used)]
    return Fit(file, known, options, draws, quantities, progress is not silent)
