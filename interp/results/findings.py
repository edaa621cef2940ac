"""What a result file says of its fit: the diagnostics, the warnings, and the account of what was used."""

from __future__ import annotations

import json
from typing import TYPE_CHECKING

import numpy as np

from interp.compile.known import Known
from interp.compile.plan import Plan
from interp.infer.sample import Sample
from interp.results import account
from interp.results.ensembles import ensemble_lines, few_models
from interp.results.quantity import Quantity
from interp.results.suitability import targets_cut_off, unsuitable_scales
from interp.text import with_lines
from interp.wording import quoted

if TYPE_CHECKING:
    from interp.infer.engine import Draws


def findings(known: Known, draws: Draws | None, quantities: list[Quantity], prior_only: bool) -> dict[str, str]:
    """As attributes of the file."""
    model, sample = known.model, draws.sample if draws else Sample("exact", np.zeros((0, 0, 0)))
    plan = draws.plan if draws else Plan((), (), ())
    heavy = _with_heavy_tails(known, quantities)
    warnings = [f"this fit cannot be trusted: {sample.doubt}"] if sample.doubt else []
    if draws and not prior_only:
        warnings += [*targets_cut_off(known), *unsuitable_scales(known, draws)]
    warnings += [*known.bound.units.warnings, *few_models(known, quantities)]
    if heavy:
        warnings.append(f"heavy tails make the mean and sd of {quoted(heavy)} a poor guide: quote the quantiles")
    diagnostics = {
        "ok": not sample.doubt,
        "method": sample.method,
        **sample.diagnostics,
        "integrated": plan.integrated,
        "sampled": plan.sampled,
        "fallback": (draws and draws.fallback) or None,
        "heavy_tails": heavy,
        "warnings": warnings,
    }
    method = ["priors only: no likelihood or assessment was used"] if prior_only else account.method_lines(model, draws)
    lines = {
        "data": account.data_lines(known),
        "ensembles": ensemble_lines(known, quantities),
        "spreads": account.spread_lines(model),
        "method": method,
    }
    return {
        "title": f"{model.title} Priors only.".strip() if prior_only else model.title,
        "trustworthy": f"no: {sample.doubt}" if sample.doubt else "yes",
        "diagnostics": json.dumps(diagnostics),
        "account": json.dumps(with_lines(lines)),
    }


def _with_heavy_tails(known: Known, quantities: list[Quantity]) -> list[str]:
    return [
        key
        for each in quantities
        if each.heavy_tails.any()
        for key, flagged in zip(each.of.entries(known), each.heavy_tails.ravel(), strict=True)
        if flagged
    ]
