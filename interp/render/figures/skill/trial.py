"""What a figure of a verification is of: some of its methods, labels of `--by`, truths and entries."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from interp.errors import fault
from interp.render.figures.chart import QUANTILES, NotApplicable
from interp.render.figures.drawing import marks
from interp.render.figures.drawing.lettering import capitalised, in_units, literal, typeset_units
from interp.render.figures.frame import SYNTHETIC, ByName, Frame, Selection, chosen_labels, text_for
from interp.results.outcomes import FAILED, REJECTED
from interp.results.statistics import USUAL_QUANTILES
from interp.verification.best_values import CRITERIA
from interp.verification.scoreboard import OVERALL
from interp.verification.verification import Verification
from interp.wording import NOT_TRUSTWORTHY, count


class Trial:
    def __init__(
        self, found: Verification, var: Sequence[str], select: Selection, units: ByName, label: ByName
    ) -> None:
        self.found, self.asked, cases, about = found, var, found.cases, found.about
        self.target: str = about["target"]
        self.entries = _entries_of(cases)
        by = {dim: [labels[dim] for labels in about["by"]] for dim in about["by"][0]}
        own = {"method": found.methods, "truth": cases["truth"].values.tolist(), "entry": self.entries}
        self.select = chosen_labels(select, own | by)
        self._is_kept = [all(x[dim] in self.select.get(dim, by[dim]) for dim in by) for x in about["by"]]
        if not any(self._is_kept):
            raise fault("no case has all these labels", fix="change --select")
        self.units = typeset_units(text_for(units, self.target) or cases["value"].attrs.get("units", ""))
        self.plain = text_for(label, self.target) or about["description"] or self.target

    @property
    def frame(self) -> Frame:
        sources, outcomes = json.loads(self.found.cases.attrs["data_sources"]), self.found.cases["outcome"]
        replaced = int(outcomes.isin([REJECTED, FAILED]).sum())
        notes = [SYNTHETIC] * any(each["synthetic"] for each in sources)
        if replaced:
            notes.append(f"The baseline stands in for {count(replaced, 'forecast')} that a spec could not make")
        return Frame([NOT_TRUSTWORTHY] * (not self.found.ok), notes)

    @property
    def axis(self) -> str:
        return self.with_units(self.plain if self.plain == self.target else capitalised(self.plain))

    def with_units(self, text: str) -> str:
        return literal(text) + in_units(self.units)

    @property
    def at_entry(self) -> str:
        """What follows the target's name, if entries were selected."""
        return "".join(f" [{each}]" for each in self.select.get("entry", []))

    @cached_property
    def parts(self) -> dict[str, dict[str, Any]]:
        """The scores for each chosen label of `--by`, and if all are chosen, for their mean."""
        found = self.found.to_dict()
        every = zip(self.found.cases["by"].values, found.get("by", [found]), self._is_kept, strict=True)
        parts = {str(name): part for name, part, is_kept in every if is_kept}
        return parts | ({OVERALL: found["overall"]} if found.get("overall") and all(self._is_kept) else {})

    @property
    def labels(self) -> list[str]:
        return [label for label in self.parts if label != OVERALL]

    @property
    def references(self) -> dict[str, str]:
        return self.found.about["references"]

    def is_reference(self, method: str) -> bool:
        return method in self.references.values()

    def methods(self, best_of_sweep: bool = False) -> list[str]:
        """Those selected, else all that are no baseline; of a sweep, possibly only the values that it chooses."""
        if "method" in self.select:
            return list(map(str, self.select["method"]))
        every = [name for name in self.found.methods if not self.is_reference(name)]
        best = list(self.parts.values())[-1].get("calibration", []) if best_of_sweep else []
        chosen = {x["name"] for each in best for criterion in CRITERIA for x in each[criterion]}
        return [name for name in every if name in chosen] or every

    def with_references(self, methods: list[str]) -> list[str]:
        return list(dict.fromkeys(x for name in methods for x in (self.references[name], name)))

    def styles(self, methods: Sequence[str]) -> dict[str, dict[str, Any]]:
        """A method's own baseline has its colour, paler; one that several share is grey."""
        styles = marks.line_styles(name for name in methods if not self.is_reference(name))
        for name in filter(self.is_reference, methods):
            users = [x for x in styles if self.references[x] == name and x != name]
            is_own = len(users) == 1 and len(set(self.references.values())) > 1
            colour = marks.paler(styles[users[0]]["color"]) if is_own else marks.GREY
            styles[name] = {"color": colour, "linestyle": marks.DASHED}
        return {name: styles[name] for name in methods}

    def cases(self, label: str, methods: list[str]) -> xr.Dataset:
        """These methods' forecasts of the truths and entries that are selected, at one label of `--by`."""
        cases = self.found.cases_at(label).sel(spec=methods)
        cases = cases.assign_coords(entry=_entries_of(cases))
        for dim, noun in (("truth", "a truth"), ("entry", "an entry")):
            if dim in self.select:
                cases = cases.sel({dim: [each for each in self.select[dim] if each in cases[dim]]})
            if not cases.sizes[dim]:
                raise NotApplicable(f"none of these is {noun} in {label}")
        if np.isinf(cases["quantile"]).any():
            raise NotApplicable("some of the forecasts reach to infinity")
        return cases

    def refuse(self, *options: str) -> None:
        """Scores are over all truths and entries, and only `scores` has a choice of what to show."""
        for option in options:
            if option in self.select or (option == "var" and self.asked):
                raise NotApplicable(f"it takes no {'--var' if option == 'var' else f'--select {option}'}")


def ranges_of(cases: xr.Dataset) -> dict[str, np.ndarray]:
    levels = cases["quantile"].sel(level=list(USUAL_QUANTILES), method="nearest").transpose("level", ...)
    return dict(zip(QUANTILES, levels.values, strict=True))


def score_columns(figures: dict[str, Any], key: str) -> dict[str, float]:
    found = np.array([figures["intervals"][key][0], figures[key], figures["intervals"][key][1]], float)
    return dict(zip(("low", "value", "high"), found, strict=True))


def _entries_of(cases: xr.Dataset) -> list[str]:
    """Their labels alone: `2050` for `T_t[2050]`."""
    return [str(key).partition("[")[2].removesuffix("]") for key in cases["entry"].values]
