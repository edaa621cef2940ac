"""The scores as a table."""

from __future__ import annotations

import math
from typing import Any

from interp.results.outcomes import FAILED, REJECTED, UNTRUSTED
from interp.results.table import Column, Row, Table
from interp.verification.scoreboard import OVERALL, subset_scores

_COLUMNS = (
    Column("n", ("n",), "ess"),
    Column("RMSE", ("rmse",)),
    Column("spread/error", ("spread_error",), "ratio"),
    Column("CRPS", ("crps",)),
    Column("CRPSS", ("crpss",), "ratio"),
    Column("its 95% range", ("crpss_low", "crpss_high"), "ratio"),
    Column("in 5-95%", ("coverage90",), "ratio"),
    Column("in 10-90%", ("coverage80",), "ratio"),
    Column("<1%", ("below_q01",), "ratio"),
    Column(">99%", ("above_q99",), "ratio"),
    Column("corr", ("correlation",), "ratio"),
)
_RANK = Column("mean rank", ("crps_rank",), "ratio")


def league_table(target: str, units: str, parts: dict[str, dict[str, Any]]) -> Table:
    groups = {}
    for label, part in parts.items():
        groups[label] = part["scores"]
        groups |= subset_scores(label, part)
    is_grouped = list(groups) != [""]
    rows = [
        Row(
            (*[label or "all"] * is_grouped, name),
            _flat(figures),
            _unit(scores),
            _left_out(figures),
            trusted=not figures.get(UNTRUSTED),
        )
        for label, scores in groups.items()
        for name, figures in scores.items()
    ]
    columns = [*_COLUMNS, *[_RANK] * (OVERALL in parts)]
    shown = {key for column in columns for key in column.keys}
    further = [Column(key, (key,)) for key in dict.fromkeys(x for row in rows for x in row.figures) if key not in shown]
    return Table(
        f"Skill in forecasting {target}" + f" ({units})" * bool(units),
        (*["cases"] * is_grouped, "method"),
        columns,
        rows,
        further,
    )


def _flat(figures: dict[str, Any]) -> dict[str, float]:
    flat = {key: value for key, value in figures.items() if isinstance(value, int | float)}
    for key, (low, high) in figures["intervals"].items():
        flat |= {f"{key}_low": low, f"{key}_high": high}
    return flat | {key: len(figures[key]) for key in (REJECTED, FAILED) if key in figures}


def _left_out(figures: dict[str, Any]) -> str:
    return ", ".join(f"{len(figures[key])} {key}" for key in (REJECTED, FAILED) if figures.get(key))


def _unit(scores: dict[str, dict]) -> float:
    return min((x["crps"] for x in scores.values() if 0 < x["crps"] < math.inf), default=1)
