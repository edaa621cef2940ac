"""A Calibration: every simulation's ranks, and the verdict on them. docs/calibrate.md describes the file."""

from __future__ import annotations

import dataclasses
import json
import os
from functools import cached_property
from pathlib import PurePath
from typing import Any

import numpy as np
import xarray as xr

from interp.calibration import uniformity
from interp.calibration.ranks import FIT_TO_DATA
from interp.results.files import write_tree
from interp.results.outcomes import FAILED, FITTED, UNTRUSTED
from interp.results.result import plain
from interp.results.showing import Showable
from interp.results.table import Column, Row, Table, notebook_html
from interp.text import account_text
from interp.wording import count, quoted

FALSE_ALARMS = 0.01
"""The most often that a right engine fails, over all the quantities of a spec together."""
_COLUMNS = (
    Column("in 17-83%", ("coverage66",), "probability"),
    Column("in 5-95%", ("coverage90",), "probability"),
    Column("mean rank", ("mean_rank",), "probability"),
    Column("p", ("p",), "probability"),
)
_BARS = "▁▂▃▄▅▆▇█"


class Calibration(Showable):
    """`simulations` holds `rank` over `simulation` and `quantity`; it is NaN where a fit was not clean."""

    def __init__(self, simulations: xr.Dataset) -> None:
        self.simulations, self._about = simulations, json.loads(simulations.attrs["calibration"])

    @cached_property
    def ranks(self) -> dict[str, np.ndarray]:
        """By quantity, the share of the draws below the truth in each simulation whose fit passed its diagnostics."""
        clean = self.simulations["rank"].values[self.simulations["outcome"].values == FITTED]
        return dict(zip(map(str, self.simulations["quantity"].values), clean.T, strict=True))

    @property
    def threshold(self) -> float:
        """A quantity fails if its `p` is below this."""
        return FALSE_ALARMS / len(self.ranks)

    @property
    def failing(self) -> list[str]:
        return [name for name, figures in self._figures.items() if figures and figures["p"] < self.threshold]

    @property
    def ok(self) -> bool:
        """Whether no quantity fails, and at least half of the fits could be checked."""
        return not self.failing and self._has_enough

    @property
    def account(self) -> dict[str, list[str]]:
        return self._about["account"]

    @property
    def warnings(self) -> list[str]:
        endings = {UNTRUSTED: "failed their diagnostics", FAILED: "ended in an error"}
        outcomes, reasons, found = self.simulations["outcome"].values, self.simulations["reason"].values, []
        for outcome, ending in endings.items():
            if (marked := outcomes == outcome).any():
                found.append(
                    f"{marked.sum():,} of {len(marked):,} fits {ending}, as `fit` would have told you, and are not "
                    f"ranked. The first: {reasons[marked][0]}"
                )
        if not self._has_enough:
            found.append("too few fits were clean to judge: narrow the priors to data that could really occur")
        if self.failing:
            found.append(
                f"the ranks of {quoted(self.failing)} are not uniform, although the fits passed their diagnostics. "
                f"Chance does this in {FALSE_ALARMS:.0%} of runs at most, so try another --seed. If it stays, do not "
                "quote this spec's fits: compare them with `--method nuts`, and report it as a bug in interp"
            )
        return found

    @property
    def remarks(self) -> list[str]:
        verdict = f"calibrated: the ranks of {count(self._ranked, 'simulation')} are uniform, as far as they can tell"
        return [
            *[verdict] * self.ok,
            "a right posterior holds the truth in its ranges 0.66 and 0.90 of the time, and the mean rank is 0.5",
            f"a quantity fails if p is below {self.threshold:.2g}",
            "this checks the computation, not whether the spec suits the real world",
        ]

    def table(self) -> Table:
        entries = dict(zip(self.ranks, self.simulations["entries"].values, strict=True))
        rows = []
        for name, figures in self._figures.items():
            is_failing = name in self.failing
            words = [_fault(name, self.ranks[name])] if is_failing else []
            words += [f"one of {entries[name]:,} entries each time"] * bool(entries[name] > 1)
            rows.append(Row((name,), figures, 1, "; ".join(words), trusted=not is_failing))
        name = PurePath(self.simulations.attrs["spec_name"]).stem.strip("<>")
        return Table(f"Calibration of {name}", ("quantity",), _COLUMNS, rows)

    def overview(self) -> Table:
        """The table, with a small histogram of each quantity's ranks."""
        table = self.table()
        rows = [dataclasses.replace(x, labels=(*x.labels, _histogram(self.ranks[x.labels[0]]))) for x in table.rows]
        return dataclasses.replace(table, label_names=("quantity", "ranks"), rows=rows)

    def to_dict(self) -> dict[str, Any]:
        """What `calibrate --json` prints."""
        quantities = {
            name: figures | {"ok": name not in self.failing, "rank_histogram": tenths(self.ranks[name]).tolist()}
            for name, figures in self._figures.items()
        }
        outcomes = self.simulations["outcome"].values
        numbers = {"simulations": len(outcomes), "ranked": self._ranked}
        numbers |= {x: int(np.sum(outcomes == x)) for x in (UNTRUSTED, FAILED)}
        diagnostics = {"ok": self.ok, **numbers, "threshold": self.threshold, "warnings": self.warnings}
        return plain({"quantities": quantities, "diagnostics": diagnostics, "account": self.account})

    def save(self, path: str | os.PathLike) -> None:
        write_tree(xr.DataTree(self.simulations), path)

    def __repr__(self) -> str:
        notes = {"notes": self.remarks, "warnings": self.warnings}
        return f"{self.overview()}\n\n{account_text(notes)}"

    def _repr_html_(self) -> str:
        return notebook_html(self.overview(), self.warnings, {"notes": self.remarks})

    @property
    def _ranked(self) -> int:
        return len(self.ranks[FIT_TO_DATA])

    @property
    def _has_enough(self) -> bool:
        return 2 * self._ranked >= self.simulations.sizes["simulation"]

    @cached_property
    def _figures(self) -> dict[str, dict[str, float]]:
        return {name: _figures(ranks) if len(ranks) else {} for name, ranks in self.ranks.items()}


def tenths(ranks: np.ndarray) -> np.ndarray:
    return np.histogram(ranks, 10, (0, 1))[0]


def _figures(ranks: np.ndarray) -> dict[str, float]:
    return {
        "coverage66": float(np.mean(abs(ranks - 0.5) < 0.33)),
        "coverage90": float(np.mean(abs(ranks - 0.5) < 0.45)),
        "mean_rank": float(ranks.mean()),
        "p": uniformity.p_value(ranks),
    }


def _fault(name: str, ranks: np.ndarray) -> str:
    """The plainest way in which the ranks are uneven: their mean, or their distance from the middle."""
    shift, spread = ranks.mean() - 0.5, np.mean(abs(2 * ranks - 1)) - 0.5
    if max(abs(shift), abs(spread)) < 3 / np.sqrt(12 * len(ranks)):
        return "the posterior has the wrong shape"
    if abs(shift) < abs(spread):
        return f"the posterior is too {'narrow' if spread > 0 else 'wide'}"
    if name == FIT_TO_DATA:
        return f"the draws follow the data too {'loosely' if shift > 0 else 'closely'}"
    return f"the posterior is too {'low' if shift > 0 else 'high'}"


def _histogram(ranks: np.ndarray) -> str:
    """An even share is half the height."""
    heights = tenths(ranks) * 10 / max(len(ranks), 1) * len(_BARS) / 2
    return "".join(_BARS[int(np.clip(round(height) - 1, 0, len(_BARS) - 1))] for height in heights)
