"""The findings of `sensitivity`, as a table, in words and as JSON."""

from __future__ import annotations

import dataclasses
import math
import os
from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from interp.results.files import write_tree
from interp.results.marginal import Marginal
from interp.results.result import Result, plain
from interp.results.rows import Entries, by_key
from interp.results.showing import Showable
from interp.results.statistics import Statistic, Wanted, statistics, usual_and
from interp.results.table import ESS, Column, Row, Table, notebook_html
from interp.text import account_text, with_lines
from interp.wording import listing, rounded

if TYPE_CHECKING:
    from interp.analysis.priors import Learned

NOTABLE = 0.1
"""A shift in spreads, or a relative change of width; for a prior, per doubling of its power."""
MODELS_SHOWN = 5
MOVES = ("shift", "shift_error", "width_change")

_SHIFT = Column("shift", ("shift",), "signed"), Column("error", ("shift_error",), "probability")
_WIDTH = Column("width", ("width_change",), "percent")


@dataclass(frozen=True)
class Change:
    """The target with one prior raised to a power, or one model left out. Arrays run over its entries."""

    kind: str
    name: str
    power: float
    marginal: Marginal
    ess: np.ndarray
    shift: np.ndarray
    """Of the median, in half-widths of the 17-83% range."""
    shift_error: np.ndarray
    width_change: np.ndarray
    """Of the 5-95% range."""

    @property
    def label(self) -> str:
        return f"prior of {self.name} ^ {self.power:.3g}" if self.kind == "prior" else f"without {self.name}"

    @property
    def influence(self) -> np.ndarray:
        return np.nan_to_num(np.fmax(np.abs(self.shift), np.abs(self.width_change)))

    def moves(self, entry: int) -> dict[str, float | None]:
        found = {name: float(getattr(self, name)[entry]) for name in MOVES}
        return {name: value if math.isfinite(value) else None for name, value in found.items()}


@dataclass(frozen=True, repr=False)
class Sensitivity(Showable):
    result: Result
    """The fit as the spec states it."""
    target: Entries
    changes: list[Change]
    _learned: list[Learned]
    _ends: dict[str, list[list[float]]]
    _priors: dict[str, str]
    _notes: list[str]

    @property
    def ok(self) -> bool:
        return self.result.ok

    @property
    def uninformed(self) -> list[str]:
        """The parameters whose posterior is much like their prior."""
        return [each.key for each in self._learned if not each.is_informed]

    @property
    def findings(self) -> dict[str, list[str]]:
        found = {"priors": self._on_priors(), "data": self._on_learning(), "models": self._on_models()}
        return with_lines(found | {"notes": self._notes})

    def changes_to(self, kind: str) -> list[Change]:
        """Those to a `prior`, the weaker before the stronger; or those that leave out a `model`."""
        return [each for each in self.changes if each.kind == kind]

    def table(self, models: int | None = None, **wanted: Unpack[Wanted]) -> Table:
        """With only so many of the most influential `models`, if given, and the options of `Result.table`."""
        chosen = statistics(**(wanted or {"quantiles": (0.05, 0.5, 0.95)}))
        changes = [*self.changes_to("prior"), *self._by_influence()[:models]]
        stated = self.target.rows(chosen, "as stated")
        rows = [stated, *(self._rows(each, chosen) for each in changes)]
        ordered = [dataclasses.replace(row, unit=same[0].unit) for same in zip(*rows, strict=True) for row in same]
        return Table("", ("quantity", "change"), [*(each.column for each in chosen), ESS, *_SHIFT, _WIDTH], ordered)

    def to_dict(self, **wanted: Unpack[Wanted]) -> dict[str, Any]:
        """What `sensitivity --json` prints."""
        chosen, priors = usual_and(wanted), defaultdict(list)

        def summary(change: Change) -> dict[str, Any]:
            return {"summary": by_key(self._rows(change, chosen))}

        for each in self.changes_to("prior"):
            priors[each.name].append({"power": each.power, **summary(each)})
        parameters = {
            x.key: {"informed": x.is_informed, "width_ratio": x.width_ratio, "shift": x.shift} for x in self._learned
        }
        found = {"target": self.target.name, "priors": priors, "parameters": parameters, "uninformed": self.uninformed}
        found |= {"models": {each.name: summary(each) for each in self._by_influence()}, "findings": self.findings}
        return plain(self.result.to_dict(**wanted) | found)

    def save(self, path: str | os.PathLike) -> None:
        """The file of the fit as stated, with one more group."""
        from interp.analysis.sensitivity_file import sensitivity_tree

        write_tree(sensitivity_tree(self), path)

    def _repr_html_(self) -> str:
        return notebook_html(self.table(MODELS_SHOWN), self.result.warnings, self.findings)

    def __repr__(self) -> str:
        return f"{self.table(MODELS_SHOWN)}\n\n{account_text(self.findings)}"

    def _rows(self, change: Change, chosen: list[Statistic]) -> list[Row]:
        entries = dataclasses.replace(self.target, marginal=change.marginal, ess=change.ess, description="")
        return [
            dataclasses.replace(row, figures={**row.figures, **change.moves(entry)})
            for entry, row in enumerate(entries.rows(chosen, change.label))
        ]

    def _by_influence(self) -> list[Change]:
        def size(change: Change) -> tuple[float, float]:
            """The mean decides for a target, such as a yes or no, whose quantiles never move."""
            return change.influence.max(), np.nan_to_num(np.abs(change.marginal.mean() - mean)).max()

        with np.errstate(all="ignore"):
            mean = self.target.marginal.mean()
            return sorted(self.changes_to("model"), key=size, reverse=True)

    def _on_priors(self) -> list[str]:
        scaled, lines, slight = self.changes_to("prior"), [], []
        for weaker, stronger in zip(scaled[::2], scaled[1::2], strict=True):
            doublings = math.log2(stronger.power / weaker.power)
            shift, width = (
                np.nan_to_num(getattr(stronger, x) - getattr(weaker, x)) / doublings for x in ("shift", "width_change")
            )
            noise = 3 * (stronger.shift_error + weaker.shift_error) / doublings
            size = np.maximum(np.abs(shift), np.abs(width))
            if (notable := size > np.maximum(noise, NOTABLE)).any():
                at = int(np.argmax(size * notable))
                lines.append(
                    f"{self.target.keys[at]} rests on `{weaker.name} ~ {self._priors[weaker.name]}`: each doubling of "
                    f"its power shifts the median by {shift[at]:+z.2f} spreads, and the width by {width[at]:+z.0%}"
                )
            else:
                slight.append(weaker.name)
        return [
            *lines,
            *[f"no clear effect from the strength of the prior of {listing(slight, 30, 'or')}"] * bool(slight),
        ]

    def _on_learning(self) -> list[str]:
        lines, informed, unit = [], [], self.target.rows(statistics())[0].unit
        for name in dict.fromkeys(each.name for each in self._learned):
            entries = [each for each in self._learned if each.name == name]
            same = [each for each in entries if not each.is_informed]
            if same:
                who = name if len(same) == len(entries) else listing((each.key for each in same), 4)
                ratio = np.median([each.width_ratio for each in same])
                lines.append(f"these data do not inform {who}: the posterior is {ratio:.0%} as wide as the prior")
            else:
                informed.append(name)
            if name in self._ends:
                low, high = (" to ".join(rounded(x, unit) for x in ends) for ends in self._ends[name])
                lines.append(
                    f"  {self.target.keys[0]} is {low} (5-95%) in the lowest fifth of {name}, {high} in the highest"
                )
        return [*lines, *[f"these data inform {listing(informed, 30)}"] * bool(informed)]

    def _on_models(self) -> list[str]:
        if not (changes := self._by_influence()):
            return []
        most, done = changes[0], f"each of {len(changes)} models was left out in turn"
        at = int(most.influence.argmax())
        if not most.influence[at]:
            return [f"{done}; {self._on_the_mean(most)}"]
        # The largest of many errors is itself several standard errors.
        if not most.influence[at] > max(2, np.sqrt(2 * np.log(len(changes)))) * most.shift_error[at]:
            return [f"{done}; none clearly moves the quantiles of {self.target.name}"]
        shift, width = np.nan_to_num([most.shift[at], most.width_change[at]])
        return [
            f"{done}; {most.name} matters most",
            f"  without it, the median of {self.target.keys[at]} shifts by {shift:+z.2f} spreads, "
            f"and the width by {width:+z.0%}",
        ]

    def _on_the_mean(self, change: Change) -> str:
        """For a target without a spread to measure shifts in."""
        before, after = self.target.marginal.mean(), change.marginal.mean()
        if not np.isfinite(before).all():
            return f"{self.target.name} is not always reached, so it has no mean or spread to rank them by"
        gaps = np.nan_to_num(np.abs(after - before))
        at = int(gaps.argmax())
        noise = self.target.marginal.sd() * np.sqrt(np.nansum([1 / self.target.ess, 1 / change.ess], axis=0))
        if gaps[at] <= 2 * noise[at]:
            return f"none clearly moves {self.target.name}"
        start, end = (rounded(x[at], gaps[at] * 10) for x in (before, after))
        return f"{change.name} matters most: without it, the mean of {self.target.keys[at]} goes from {start} to {end}"
