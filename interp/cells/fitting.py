"""The work on one chunk: each cell is fitted alone, so one that fails loses no other."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from interp.cells.chunks import Chunk
from interp.cells.together import batches, can_go_together, marginals
from interp.compile.keep import apply_keeps
from interp.compile.known import Known
from interp.compile.reported import Reported, reported
from interp.compile.validate import validate_values
from interp.data.bound import Bound
from interp.data.realign import moved
from interp.errors import InterpError, NoValues
from interp.model.build import build_model
from interp.model.times_reached import times_reached
from interp.options import Options
from interp.pipeline import without_evidence
from interp.results.exact import exact_marginal, is_exact
from interp.results.marginal import Marginal
from interp.results.outcomes import EMPTY, FITTED, UNTRUSTED, outcome_of
from interp.results.rows import figures_of
from interp.results.statistics import Wanted, usual_and
from interp.syntax.files import SpecFile

if TYPE_CHECKING:
    from interp.infer.refit import Refit, Refitter, Start


@dataclass(frozen=True)
class Job:
    """What every chunk of one run has in common. `key` is a digest of it, and of the data."""

    key: str
    file: SpecFile
    options: Options
    wanted: Wanted
    keeps_draws: bool


@dataclass(frozen=True)
class Cell:
    outcome: str
    method: str = ""
    reason: str = ""
    figures: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)
    """By quantity: (statistic, its axes in the chunk)."""
    draws: dict[str, np.ndarray] = dataclasses.field(default_factory=dict)
    error: InterpError | None = None
    start: Start | None = None


_fitters: dict[str, Fitter] = {}
_lock = threading.Lock()


def fit_chunk(job: Job, chunk: Chunk, start: Start | None) -> list[Cell]:
    """The task that a worker runs."""
    fitter, shared = fitter_for(job), dict[str, np.ndarray]()
    done = fitter.together(chunk)
    cells = (done.get(cell) or fitter.fit(chunk, cell, start, shared) for cell in range(len(chunk.cells)))
    return [dataclasses.replace(cell, start=None) if cell.start else cell for cell in cells]


def fitter_for(job: Job) -> Fitter:
    """A worker compiles once for all the chunks of a run, and remembers only its last few runs."""
    with _lock:
        if job.key not in _fitters:
            for old in list(_fitters)[:-3]:
                del _fitters[old]
            _fitters[job.key] = Fitter(job)
        return _fitters[job.key]


class Fitter:
    def __init__(self, job: Job) -> None:
        self._job, self._statistics = job, usual_and(job.wanted)
        self.model = build_model(job.file)
        self._fitted_model = without_evidence(self.model) if job.options.prior_only else self.model
        self.keys = [*dict.fromkeys(key for each in self._statistics for key in each.column.keys), "ess"]
        self.keys += ["reached"] * any(x.value.variable in times_reached(self.model) for x in self.model.targets)
        self._refitter: Refitter | None = None

    def reported(self, bound: Bound) -> list[Reported]:
        return reported(Known(self._fitted_model, bound))

    def is_drawn(self, quantity: Reported) -> bool:
        return not is_exact(self._fitted_model, quantity.variable)

    def together(self, chunk: Chunk) -> dict[int, Cell]:
        """The cells that can be done at once. If one of them is at fault, its batch is left to be done one by one."""
        done = {}
        for cells in batches(self.model, chunk) if can_go_together(self.model) else ():
            with contextlib.suppress(InterpError):
                found = {name: self._figures(x, np.nan) for name, x in marginals(self.model, chunk, cells).items()}
                for place, cell in enumerate(cells):
                    done[cell] = Cell(FITTED, "exact", figures={name: x[:, place] for name, x in found.items()})
        return done

    def fit(self, chunk: Chunk, cell: int, start: Start | None, shared: dict[str, np.ndarray]) -> Cell:
        """`shared` gathers what is the same in all the chunk's cells."""
        if all(gaps := chunk.gaps(cell)):
            return Cell(EMPTY)
        rng = np.random.default_rng([self._job.options.seed, *repr(chunk.cells[cell]).encode()])
        whole = Bound(self.model.indices, chunk.axes, chunk.arrays(cell), memberships=chunk.memberships)
        try:
            kept = apply_keeps(
                self.model, whole.without(self.model, chunk.dropped(self.model, cell)) if chunk.lacking else whole
            )
            is_whole = all(len(kept.axes[letter]) == len(axis) for letter, axis in whole.axes.items())
            validate_values(known := Known(self.model, kept, shared if is_whole else {}))
            if is_whole and not shared:
                shared |= {
                    name: known[name] for name in self.model.variables.keys() - self.model.downstream(chunk.varying)
                }
            return self._summarised(known.of(self._fitted_model), whole, rng, start)
        except InterpError as error:
            first = error.problems[0]
            outcome = EMPTY if any(gaps) and isinstance(first, NoValues) else outcome_of(error)
            return Cell(outcome, reason=first.message, error=error)

    def _summarised(self, known: Known, whole: Bound, rng: np.random.Generator, start: Start | None) -> Cell:
        quantities, options = reported(known), self._job.options
        drawn = [x for x in quantities if self.is_drawn(x)]
        refit = self._refit([x.variable for x in drawn])(known, rng, start) if drawn else None
        figures, draws = {}, {}
        found = self._of_draws(refit, drawn) if refit else {}
        kept = _resampled(refit, options.draws) if refit and self._job.keeps_draws else None
        for each in quantities:
            axes = [[bound.axes[letter] for letter in each.axes] for bound in (known.bound, whole)]
            if exact := exact_marginal(known, each.variable):
                found[each.name] = self._figures(exact.rearranged(each.take), np.nan)
            elif refit and kept is not None:
                draws[each.name] = moved(each.take(refit.values[each.variable])[kept], *axes)
            figures[each.name] = moved(found[each.name], *axes)
        if not refit:
            return Cell(FITTED, "exact", figures=figures)
        return Cell(UNTRUSTED if refit.doubt else FITTED, refit.method, refit.doubt, figures, draws, start=refit.start)

    def _of_draws(self, refit: Refit, quantities: list[Reported]) -> dict[str, np.ndarray]:
        """All at once, since most of the cost is in the calls."""
        values = [each.take(refit.values[each.variable]) for each in quantities]
        side_by_side = np.concatenate([x.reshape(len(x), -1) for x in values], axis=1)
        together = self._figures(Marginal(side_by_side).reweighted(refit.weights), refit.ess)
        parts = np.split(together, np.cumsum([each[0].size for each in values])[:-1], axis=1)
        return {
            quantity.name: figures.reshape(len(figures), *drawn.shape[1:])
            for quantity, figures, drawn in zip(quantities, parts, values, strict=True)
        }

    def _figures(self, marginal: Marginal, ess: float) -> np.ndarray:
        found = figures_of(marginal, self._statistics) | {"ess": np.array(ess)}
        found |= {"reached": marginal.reached()} if "reached" in self.keys else {}
        return np.stack(np.broadcast_arrays(*(found[key] for key in self.keys)))

    def _refit(self, names: list[str]) -> Refitter:
        from interp.infer.refit import Refitter

        with _lock:
            self._refitter = self._refitter or Refitter(names, self._job.options.method, self._job.options.draws)
        return self._refitter


def _resampled(refit: Refit, number: int) -> np.ndarray:
    """The same for every quantity of a cell, so that their draws stay joint."""
    size = len(next(iter(refit.values.values())))
    upto = np.cumsum(np.ones(size) if refit.weights is None else refit.weights)
    chosen = np.searchsorted(upto, (np.arange(number) + 0.5) / number * upto[-1])
    return np.random.default_rng(0).permutation(chosen)
