"""Several Results side by side."""

from __future__ import annotations

import dataclasses
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Unpack

import numpy as np
import xarray as xr

from interp.analysis.variants import POOLED
from interp.errors import fault
from interp.results.files import FORMAT_VERSION, write_tree
from interp.results.marginal import mixture
from interp.results.result import Result, plain
from interp.results.rows import Entries, by_key, columns_for
from interp.results.showing import Showable
from interp.results.statistics import Wanted, statistics, usual_and
from interp.results.table import Column, Row, Table, notebook_html
from interp.text import account_text
from interp.units.factors import ratio_of
from interp.wording import listing, quoted

_SCORES = Column("score", ("score",), "score"), Column("to best", ("difference", "difference_se"), "score")
_GROUP = Column("data set", ("group",), "ess")


@dataclass(frozen=True, repr=False)
class Comparison(Showable):
    results: dict[str, Result]
    """By name: the spec's, then any swept statements."""
    labels: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each fit, the value of each swept statement."""
    scores: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The sum over models of the log density of each one's data given the rest, for fits with the same data."""
    notes: list[str] = field(default_factory=list)
    pool: bool = False
    targets_only: bool = True

    @property
    def ok(self) -> bool:
        return all(result.ok for result in self.results.values())

    @property
    def warnings(self) -> list[str]:
        return [f"{name}: {line}" for name, result in self.results.items() for line in result.warnings]

    @property
    def account(self) -> dict[str, list[str]]:
        """What the fits used. A line that does not hold for all of them names those for which it does."""
        holds: dict[str, dict[str, list[str]]] = {}
        for name, result in self.results.items():
            for heading, lines in result.account.items():
                for line in lines:
                    holds.setdefault(heading, {}).setdefault(line, []).append(name)
        return {
            heading: [
                x if len(names) == len(self.results) else f"{x} [{' | '.join(names)}]" for x, names in lines.items()
            ]
            for heading, lines in holds.items()
        }

    def table(self, **wanted: Unpack[Wanted]) -> Table:
        """Takes the options of `Result.table`."""
        chosen, rows = statistics(**wanted), dict[str, list[Row]]()
        for name, quantities in self._shown().items():
            scores = self._score_figures(name)
            for place, entries in enumerate(quantities):
                for row in entries.rows(chosen, name):
                    scored = dataclasses.replace(row, figures={**row.figures, **(scores if place == 0 else {})})
                    rows.setdefault(row.labels[0], []).append(scored)
        columns = [
            *columns_for(chosen, [row for same in rows.values() for row in same]),
            *(_SCORES if self.scores else ()),
        ]
        columns += [_GROUP] * (len({each["group"] for each in self.scores.values()}) > 1)
        return Table("", ("quantity", "fit"), columns, [row for same in rows.values() for row in _rounded_alike(same)])

    def to_dict(self, **wanted: Unpack[Wanted]) -> dict[str, Any]:
        """What `compare --json` prints."""
        fits = [
            {"name": name, "labels": self.labels.get(name, {}), **result.to_dict(**wanted)}
            for name, result in self.results.items()
        ]
        if not self.targets_only:
            return {"sweep": fits}
        found: dict[str, Any] = {"fits": fits, "scores": self.scores, "notes": self.remarks}
        if self.pool:
            rows = self._shown()[POOLED][0].rows(usual_and(wanted))
            found[POOLED] = {"summary": by_key(rows)}
        return plain(found)

    @property
    def remarks(self) -> list[str]:
        """How to read the table."""
        names = list(dict.fromkeys(each.name for each in compared_quantities(self.results).values()))
        found = [f"the specs share no target, so each shows its first: {quoted(names)}"] * (len(names) > 1)
        if self.scores:
            found += [
                "score: the log density of each model's data given the others', summed over the models",
                "higher is better, but a gap of less than two standard errors says little",
                "it shows how well a spec predicts another model, not the real world: a shared bias leaves no mark",
            ]
        return [*self.notes, *found] if self.targets_only else self.notes

    def save(self, path: str | os.PathLike) -> None:
        """One netCDF file, with the tree of each result in a group: `fit_1`, `fit_2`..."""
        about = {each.name: getattr(self, each.name) for each in dataclasses.fields(self)} | {
            "results": list(self.results)
        }
        attrs = {"interp_format_version": FORMAT_VERSION, "comparison": json.dumps(about)}
        trees = {f"fit_{place}": result.datatree.copy() for place, result in enumerate(self.results.values(), 1)}
        write_tree(xr.DataTree(xr.Dataset(attrs=attrs), trees), path)

    def __repr__(self) -> str:
        notes = {"notes": self.remarks, "warnings": self.warnings}
        return f"{self.table()}\n\n{account_text(notes)}".rstrip()

    def _repr_html_(self) -> str:
        return notebook_html(self.table(), self.warnings, {"notes": self.remarks})

    def _score_figures(self, name: str) -> dict[str, float]:
        return {key: self.scores[name][key] for x in (*_SCORES, _GROUP) for key in x.keys if name in self.scores}

    def _shown(self) -> dict[str, list[Entries]]:
        if not self.targets_only:
            return {name: result.quantities for name, result in self.results.items()}
        shown = compared_quantities(self.results)
        return {
            name: [x] for name, x in (shown | ({POOLED: _pooled(list(shown.values()))} if self.pool else {})).items()
        }


def read_comparison(tree: xr.DataTree) -> Comparison:
    about = json.loads(tree.attrs["comparison"])
    results = {name: Result(tree.children[f"fit_{place}"].copy()) for place, name in enumerate(about["results"], 1)}
    return Comparison(**about | {"results": results})


def compared_quantities(results: Mapping[str, Result]) -> dict[str, Entries]:
    """The first target that every fit has; failing that, the first of each."""
    offered = {name: {x.name: x for x in result.quantities if x.is_target} for name, result in results.items()}
    common = next((x for own in offered.values() for x in own if all(x in other for other in offered.values())), None)
    return {name: offered[name][common] if common else result.quantities[0] for name, result in results.items()}


def _pooled(parts: list[Entries]) -> Entries:
    first = parts[0]
    if any([key.partition("[")[2] for key in x.keys] != [key.partition("[")[2] for key in first.keys] for x in parts):
        raise fault("these targets have different labels, so they cannot be pooled", fix="choose one: --set 'target X'")
    units = []
    for place, key in enumerate(first.keys):
        stated = list(dict.fromkeys(filter(None, (each.units.get(each.keys[place]) for each in parts))))
        if any(not ratio_of(stated[0], x).is_one for x in stated[1:]):
            raise fault(f"`{key}` is in {listing(stated)}, so it cannot be pooled", fix="give the data in one unit")
        units.append(stated[0] if stated else "")
    noise = np.nansum([1 / each.ess for each in parts], axis=0)
    ess = len(parts) ** 2 / np.where(noise > 0, noise, np.nan)
    name = " or ".join(dict.fromkeys(each.name for each in parts))
    keys = [" or ".join(dict.fromkeys(same)) for same in zip(*(each.keys for each in parts), strict=True)]
    heavy = [key for place, key in enumerate(keys) if any(x.keys[place] in x.heavy_tails for x in parts)]
    marginal = mixture([each.marginal for each in parts])
    return Entries(
        name,
        keys,
        marginal,
        ess,
        True,
        "",
        heavy,
        all(each.trusted for each in parts),
        first.is_time_reached,
        dict(zip(keys, units, strict=True)),
    )


def _rounded_alike(rows: list[Row]) -> list[Row]:
    """So that the decimal points line up, unless the widths are far apart."""
    units = [row.unit for row in rows]
    return [dataclasses.replace(row, unit=min(x for x in units if x >= row.unit / 30)) for row in rows]
