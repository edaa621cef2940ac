"""Draws truths and data from a spec, fits each data set in full, and ranks the truths among the draws."""

from __future__ import annotations

import dataclasses
import json
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import xarray as xr

from interp.calibration.calibration import Calibration
from interp.calibration.ranks import FIT_TO_DATA, candidates, quantities, rank_among
from interp.calibration.stand_ins import StandIns, also_computed_with
from interp.compile.known import Known
from interp.errors import InterpError
from interp.infer.engine import stored_names
from interp.infer.refit import Refitter
from interp.infer.simulator import Simulator
from interp.options import Options
from interp.progress import Progress
from interp.results.account import data_lines
from interp.results.outcomes import FAILED, FITTED, UNTRUSTED
from interp.results.provenance import provenance
from interp.syntax.files import SpecFile
from interp.wording import count, listing, quoted
from interp.workers import each_done

TRUTHS_TO_FIND_FIXED = 100
_METHODS = {"importance": "by importance sampling", "nuts": "by NUTS", "exact": "exactly"}


@dataclass(frozen=True)
class Outcome:
    method: str
    ranks: list[float] = field(default_factory=list)
    """Empty unless the fit passed its diagnostics."""
    doubt: str = ""
    error: InterpError | None = None


class Trial:
    """One simulation depends on the seed and its number, and on no other."""

    def __init__(self, known: Known, options: Options) -> None:
        self._stand_ins, self._seed = StandIns(known), options.seed
        own = self._stand_ins.known
        stored_names(own, options.draws)  # Refuses too many draws, as `fit` does.
        names = list(dict.fromkeys([*(each.variable for each in candidates(own)), *own.model.latents]))
        self._simulator = Simulator(
            own, {*names, *({x.value.variable for x in own.model.evidence} & own.model.unknowns)}
        )
        self._refit = Refitter(names, options.method, options.draws)
        rng = np.random.default_rng(0)
        self.quantities = quantities(own, [self._simulator.draw(rng)[0] for _ in range(TRUTHS_TO_FIND_FIXED)])

    def __call__(self, number: int) -> Outcome:
        for_truth, for_fit, for_ranks = np.random.default_rng([self._seed, number]).spawn(3)
        truth, drawn = self._simulator.draw(for_truth)
        try:
            known = self._stand_ins.filled(truth, drawn)
            fit = self._refit(known, for_fit, None)
        except InterpError as error:
            return Outcome("", doubt=error.problems[0].message, error=error)
        if fit.doubt:
            return Outcome(fit.method, doubt=fit.doubt)
        ranks = [x.rank(truth[x.variable], fit.values[x.variable], for_ranks) for x in self.quantities]
        both = {name: np.concatenate([truth[name][None], fit.values[name]]) for name in known.model.latents}
        scores = self._simulator.log_likelihoods(known, both)
        return Outcome(fit.method, [*ranks, rank_among(scores[0], scores[1:], for_ranks)])


def calibrate(file: SpecFile, known: Known, options: Options, simulations: int, show: Progress) -> Calibration:
    show("compiling", None)
    trial, done = Trial(known, options), dict[int, Outcome]()
    for number, outcome in each_done(trial, ((number, (number,)) for number in range(simulations)), None):
        done[number] = outcome
        show("simulating and fitting", len(done) / simulations)
    outcomes = [done[number] for number in range(simulations)]
    if all(each.error for each in outcomes) and (error := outcomes[0].error):
        raise error
    names = [*(each.name for each in trial.quantities), FIT_TO_DATA]
    simulated = xr.Dataset(
        {
            "rank": (("simulation", "quantity"), [each.ranks or [np.nan] * len(names) for each in outcomes]),
            "entries": ("quantity", [*(len(each.entries) for each in trial.quantities), 1]),
            "method": ("simulation", [each.method for each in outcomes]),
            "outcome": ("simulation", [FAILED if x.error else UNTRUSTED if x.doubt else FITTED for x in outcomes]),
            "reason": ("simulation", [each.doubt for each in outcomes]),
        },
        {"quantity": names},
    )
    attrs = provenance(file, known, dataclasses.asdict(options) | {"simulations": simulations})
    return Calibration(simulated.assign_attrs(attrs, calibration=json.dumps({"account": _account(known, outcomes)})))


def _account(known: Known, outcomes: list[Outcome]) -> dict[str, list[str]]:
    model, methods = known.model, Counter(each.method for each in outcomes if each.method)
    lines = [f"{count(len(outcomes), 'simulation')} of {listing(each.name for each in model.evidence)}"]
    if kept := also_computed_with(model):
        lines.append(f"whatever else is computed from {quoted(kept)} stays as the given data make it")
    if residuals := [each.name for each in model.targets if model.variables[each.value.variable].is_residual]:
        lines.append(f"not ranked, since the other unknowns decide them: {listing(residuals)}")
    if model.uses_draws:
        lines.append("statements about `draws` come after the fit, and are not checked")
    lines.append("fitted " + listing(f"{number:,} {_METHODS[name]}" for name, number in methods.most_common()))
    return {"data": data_lines(known), "method": lines}
