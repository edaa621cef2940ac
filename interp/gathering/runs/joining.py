"""Scenarios after their historical runs. Each scenario holds those years too, so a baseline can be taken in any."""

from __future__ import annotations

from statistics import median_high

from interp.data.labels import likeness
from interp.gathering.findings import Findings
from interp.gathering.request import Request
from interp.gathering.runs.experiments import ancestors
from interp.gathering.runs.runs import Key, Piece, Runs, first_month


def join_experiments(runs: Runs, request: Request) -> Runs:
    selected = set(map(likeness, request.select.get("experiment", ())))
    shown = {key.experiment for key in runs if not selected or likeness(key.experiment) in selected}
    roots = {past[-1] for x in shown if (past := ancestors(x))}
    joined = {key: _with_past(key, runs) for key in runs if key.experiment in shown - roots}
    starts = {x: median_high(first_month(pieces) for key, pieces in runs.items() if key.experiment == x) for x in shown}
    for key in (key for key in runs if key.experiment in roots & shown):
        for scenario in sorted(x for x in shown if ancestors(x)[-1:] == [key.experiment]):
            # A few historical runs go on past the January in which most scenarios start.
            end = -(-starts[scenario] // 12) * 12
            joined.setdefault(key._replace(experiment=scenario), [piece.before(end) for piece in runs[key]])
    return joined


def _with_past(key: Key, runs: Runs) -> list[Piece]:
    pieces = runs[key]
    for experiment in ancestors(key.experiment):
        members = (key.member, pieces[0].header.identity.parent_member)
        parents = (key._replace(experiment=experiment, member=member) for member in members)
        start = first_month(pieces)
        pieces = [piece.before(start) for piece in next((runs[x] for x in parents if x in runs), [])] + pieces
    return pieces


def account_for_joins(runs: Runs, findings: Findings) -> Runs:
    """If the years that are asked for all lie before the scenarios, the runs are historical ones again."""
    scenarios = {key: pieces for key, pieces in runs.items() if ancestors(key.experiment)}
    held = {key: {likeness(x.header.identity.experiment) for x in pieces} for key, pieces in scenarios.items()}
    roots = {key: ancestors(key.experiment)[-1] for key in scenarios}
    if all(held[key] == {likeness(roots[key])} for key in scenarios):
        return {key._replace(experiment=roots.get(key, key.experiment)): pieces for key, pieces in runs.items()}
    with_past = [key for key in scenarios if likeness(roots[key]) in held[key]]
    used = [(key, piece) for key in scenarios for piece in runs[key]]
    findings.note("joined", sorted(f"{x.experiment} after {roots[x]}" for x in with_past if len(held[x]) > 1))
    findings.note("earlier experiments are cut off where the scenario starts", (key for key, x in used if x.until))
    borrowed = (f"{key} after {x.header.identity.member}" for key, x in used if x.header.identity.member != key.member)
    findings.note("joined to the member that the file names as its parent", borrowed)
    findings.note("with historical years only", (key for key in with_past if len(held[key]) == 1))
    findings.note("with no historical years", (key for key in scenarios if with_past and key not in with_past))
    return runs
