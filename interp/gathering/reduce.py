"""One file's fields to sums by season and year, and the sums of a run's files to its means."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from interp.errors import InterpError, fault
from interp.gathering.files.header import Header
from interp.gathering.files.reading import BLOCK_VALUES, blocks, undeclared_fill
from interp.gathering.files.units import KELVIN_RANGE, LARGEST_ANOMALY
from interp.gathering.findings import Refusal
from interp.gathering.request import Request
from interp.gathering.runs.runs import Piece
from interp.gathering.space.weights import GridSource, Weights, weights_of
from interp.gathering.time.periods import WHOLE, required_years

LEAST_OF_A_CELL = 0.5 - 1e-9


@dataclass(frozen=True)
class Job:
    piece: Piece
    source: GridSource
    units: str


@dataclass
class Sums:
    """By season and year, and then by region or cell. A season may go on in the next file."""

    first_year: int
    days: np.ndarray
    months: np.ndarray
    total: np.ndarray
    least_area: np.ndarray
    """That had values, in any step."""
    most_area: np.ndarray
    share: float = 1
    """Of the regions' area, that had values in the fullest step."""

    @staticmethod
    def empty(years: range, seasons: int, places: int) -> Sums:
        shape = (seasons, len(years))
        days, months, total = np.zeros(shape), np.zeros(shape), np.zeros((*shape, places))
        return Sums(years.start, days, months, total, np.full(total.shape, np.inf, np.float32), np.zeros(places))

    @property
    def years(self) -> range:
        return range(self.first_year, self.first_year + self.days.shape[1])

    def add(self, other: Sums) -> None:
        at = np.s_[:, other.years.start - self.first_year : other.years.stop - self.first_year]
        self.days[at] += other.days
        self.months[at] += other.months
        self.total[at] += other.total
        np.minimum(self.least_area[at], other.least_area, out=self.least_area[at])
        np.maximum(self.most_area, other.most_area, out=self.most_area)


def sum_file(job: Job, request: Request) -> Sums | Refusal:
    try:
        return _sums(job, request)
    except InterpError as error:
        return Refusal.of(job.piece.header.file, error)


def _sums(job: Job, request: Request) -> Sums:
    header, weights = job.piece.header, weights_of(job.source)
    steps = job.piece.steps[request.uses(header.timeline.months[job.piece.steps])]
    timeline = header.timeline[steps]
    days, months = timeline.lengths()
    placed = [season.place(timeline.months) for season in request.seasons]
    years = range(min(int(x.min()) for _, x in placed), max(int(x.max()) for _, x in placed) + 1)
    sums = Sums.empty(years, len(placed), weights.matrix.shape[1])
    scale, offset = header.conversion(job.units) or (1, 0)
    start, most = 0, max(1, BLOCK_VALUES // max(weights.matrix.shape))
    for block in blocks(header.file.path, header.layout, steps, most, request.missing, weights.rows):
        means, areas = _over_space(block, weights, header)
        means, part = means * scale + offset, slice(start, start := start + len(block))
        np.maximum(sums.most_area, areas.max(axis=0), out=sums.most_area)
        for season, (inside, year) in enumerate(placed):
            taken = np.flatnonzero(inside[part])
            if not taken.size:
                continue
            taken = taken[np.argsort(year[part][taken], kind="stable")]
            distinct, firsts = np.unique(year[part][taken], return_index=True)
            at = season, distinct - years.start
            sums.days[at] += np.add.reduceat(days[part][taken], firsts)
            sums.months[at] += np.add.reduceat(months[part][taken], firsts)
            sums.total[at] += np.add.reduceat(means[taken] * days[part][taken, None], firsts)
            sums.least_area[at] = np.minimum(sums.least_area[at], np.minimum.reduceat(areas[taken], firsts))
    if not request.grid:
        whole = np.maximum(np.ravel(weights.matrix.sum(axis=0)), 1e-300)
        sums.share = float(sums.most_area.sum() / whole.sum())
    return sums


def _over_space(block: np.ndarray, weights: Weights, header: Header) -> tuple[np.ndarray, np.ndarray]:
    """For each step and place: the mean of the cells that have values, and their area."""
    is_absolute = header.units == "K" and header.typical > KELVIN_RANGE[0]
    if is_absolute and (low := np.fmin.reduce(block, axis=None)) <= 0:
        raise undeclared_fill(low)
    totals, present = _weighed(block, weights), np.ones((1, block.shape[1]), bool)
    if np.isnan(totals).any():
        present = ~np.isnan(block)
        totals = _weighed(np.where(present, block, 0), weights)
        # A mask of land or sea is the same in every step.
        present = present[:1] if (present == present[0]).all() else present
    areas = _weighed(present, weights)
    with np.errstate(invalid="ignore", divide="ignore"):
        means = totals / areas
    if is_absolute and (means < LARGEST_ANOMALY).any():
        raise fault(
            f"the values fall from {header.typical:.0f} K to {np.nanmin(means):.3g}", fix="put all its steps in K"
        )
    return means, np.broadcast_to(areas, totals.shape)


def _weighed(block: np.ndarray, weights: Weights) -> np.ndarray:
    if isinstance(weights.matrix, np.ndarray):
        # Unlike `@`, this makes no copy in double precision, and starts no threads to compete with the workers.
        return np.einsum("sc,cp->sp", block, weights.matrix)
    # SciPy transposes its operand, which is twice as fast in pieces that fit the processor's cache.
    return np.concatenate([part @ weights.matrix for part in np.split(block, range(8, len(block), 8))])


def run_means(pieces: list[Piece], parts: list[Sums], years: np.ndarray, request: Request) -> tuple[np.ndarray, bool]:
    """By season, year and place; and whether missing values made any absent."""
    spans = [part.years for part in parts] + [range(years[0], years[-1] + 1), *(x for _, x in request.needs_every())]
    every = range(min(x.start for x in spans), max(x.stop for x in spans))
    sums = Sums.empty(every, len(request.seasons), parts[0].most_area.size)
    for part in parts:
        sums.add(part)
    is_whole = (sums.months >= np.array([[season.length] for season in request.seasons]) * WHOLE)[..., None]
    least = np.maximum(request.coverage * WHOLE * sums.most_area, LEAST_OF_A_CELL if request.grid else 1e-30)
    is_covered = sums.least_area >= least.astype(np.float32)
    means = sums.total
    means /= np.where(is_whole, sums.days[..., None], np.nan)
    means[~is_covered] = np.nan

    def mean_over(period: range) -> np.ndarray:
        needed = (required_years(pieces, season, period) for season in request.seasons)
        return np.array(
            [
                [x[at.start - every.start : at.stop - every.start].mean(axis=0)]
                for x, at in zip(means, needed, strict=True)
            ]
        )

    if request.baseline:
        means -= mean_over(request.baseline)
    has_holes = bool((is_whole & ~is_covered & (sums.most_area >= least)).any())
    return mean_over(request.years) if request.average and request.years else means[:, years - every.start], has_holes
