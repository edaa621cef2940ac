"""The way from a checked Model to a Result: bind, infer, summarise."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from interp.compile.known import Known
from interp.compile.reported import reported
from interp.errors import fault
from interp.model.model import Model
from interp.options import Options
from interp.progress import Progress, progress_bar, silent
from interp.results.exact import is_exact
from interp.results.quantity import Quantity, drawn_quantity, exact_quantity
from interp.results.result import Result
from interp.results.tree import build_tree, drawn_groups, model_values_group
from interp.syntax.files import SpecFile

if TYPE_CHECKING:
    from interp.infer.engine import Draws

MOST_NEEDLESS_VALUES = 2_000_000
"""An exact `Ensemble` whose draws would be more numbers than this has none."""


@dataclass(frozen=True)
class Fit:
    """A Result with all that led to it, which the analyses need."""

    file: SpecFile
    known: Known
    options: Options
    sampled: Draws | None
    """None if every reported figure is exact."""
    quantities: list[Quantity]
    shows_progress: bool

    def rng(self, purpose: str) -> np.random.Generator:
        """Each purpose has its own stream, so that asking for one thing never changes another."""
        return np.random.default_rng([self.options.seed, *purpose.encode()])

    @cached_property
    def result(self) -> Result:
        tree = build_tree(self.file, self.known, self.sampled, self.quantities, dataclasses.asdict(self.options))
        return Result(tree, self._later_groups)

    @cached_property
    def draws(self) -> Draws:
        return self.sampled or _draw(self.known, self.options, silent)

    @cached_property
    def prior(self) -> Draws:
        from interp.infer.engine import infer

        if self.options.prior_only or not (self.known.model.evidence or self.known.model.draw_keeps):
            return self.draws
        known = _without_needless(_before_evidence(self.known), self.options.draws)
        return infer(known, "auto", self.options.draws, self.rng("prior"), silent, strict=False)

    def _later_groups(self) -> dict[str, xr.Dataset]:
        with progress_bar(self.shows_progress) as show:
            show("drawing from the priors, and replicating the data", None)
            return self._drawn_groups() | model_values_group(self.known)

    def _drawn_groups(self) -> dict[str, xr.Dataset]:
        model, replicates = self.known.model, {}
        if not model.latents:
            return {}
        sources = {"prior": self.prior} | ({} if self.options.prior_only else {"posterior": self.draws})
        if model.likelihoods:
            from interp.infer.predictive import Replicator

            replicate = Replicator(self.known)
            replicates = {f"{x}_predictive": replicate(draws.values, self.rng(x + "!")) for x, draws in sources.items()}
        return drawn_groups(
            self.known, {x: draws for x, draws in sources.items() if x not in self._in_tree}, replicates
        )

    @property
    def _in_tree(self) -> list[str]:
        return ["prior" if self.options.prior_only else "posterior"] * bool(self.sampled)


def fit(file: SpecFile, known: Known, options: Options, progress: Progress) -> Fit:
    used = _before_evidence(known) if options.prior_only else known
    for target in set(known.model.targets) - set(used.model.targets):
        raise fault(f"`{target.name}` is what the data leave over, so a prior-only fit lacks it", target.span)
    exact = [exact_quantity(used, each) for each in reported(used)]
    if all(exact) and not (used.model.evidence or used.model.draw_keeps):
        return Fit(file, known, options, None, list(filter(None, exact)), progress is not silent)
    draws = _draw(known, options, progress)
    quantities = [own or drawn_quantity(used, draws, each) for own, each in zip(exact, reported(used), strict=True)]
    return Fit(file, known, options, draws, quantities, progress is not silent)


def without_evidence(model: Model) -> Model:
    """Likelihoods with their residuals, assessments and `keep draws` are gone; data still give the labels."""
    residuals = (name for name, variable in model.variables.items() if variable.is_residual)
    return model.without(residuals, evidence=(), draw_keeps=())


def _before_evidence(known: Known) -> Known:
    return known.of(without_evidence(known.model))


def _draw(known: Known, options: Options, progress: Progress) -> Draws:
    from interp.infer.engine import infer

    used = _without_needless(_before_evidence(known) if options.prior_only else known, options.draws)
    return infer(used, options.method, options.draws, np.random.default_rng(options.seed), progress)


def _without_needless(known: Known, draws: int) -> Known:
    model = known.model
    read = frozenset().union(*(node.reads for node in model.nodes if node not in (*model.targets, *model.analogs)))
    large = {name for name in model.unknowns - read if draws * known[name].size > MOST_NEEDLESS_VALUES}
    if not (needless := {name for name in large if is_exact(model, name)}):
        return known
    return known.of(model.without(needless, analogs=()))
