"""What `check` reports about a spec that has no errors."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from interp.compile.plan import plan_integration
from interp.model.model import Model, Variable
from interp.model.spreads import spreads_in
from interp.results import account
from interp.text import account_text, aligned, printable
from interp.wording import listing

if TYPE_CHECKING:
    from interp.compile.known import Known


@dataclass(frozen=True)
class Outline:
    """Print it, or take `to_dict()`."""

    _model: Model
    _known: Known | None

    def to_dict(self) -> dict[str, Any]:
        model, plan = self._model, plan_integration(self._model, self._sizes)
        return {
            "ok": True,
            "title": model.title,
            "complete": not model.gaps,
            "gaps": [gap.message for gap in model.gaps],
            "variables": {
                variable.name: {"role": self._role(variable), "shape": self._shape(variable)}
                | ({"units": units} if (units := self._units(variable)) else {})
                for variable in self._variables
            },
            "spreads": [
                {"of": node.name, "written": spread.written.span.text, "read_as": spread.read_as}
                for node, _, spread in spreads_in(model)
                if spread.written.span
            ],
            "integrated": list(plan.integrated),
            "sampled": list(plan.sampled),
            "targets": [target.name for target in model.targets],
            "sources": self._sources,
            "conversions": list(self._known.bound.units.conversions) if self._known else [],
            "warnings": self._warnings,
        }

    def __str__(self) -> str:
        model, table, has_units = self._model, [], any(map(self._units, self._variables))
        for variable in self._variables:
            shape = (f"{noun} ({size})" if size else noun for noun, size in self._shape(variable))
            units = [self._units(variable)] * has_units
            table.append([variable.name, self._role(variable), " × ".join(shape), *units, variable.description])
        notes = {
            "sources": self._source_lines(),
            "data": account.data_lines(self._known) if self._known else [],
            "spreads": account.spread_lines(model),
            "method": account.plan_lines(model, plan_integration(model, self._sizes)),
            "targets": [", ".join(target.span.text for target in model.targets)] * bool(model.targets),
            "warnings": self._warnings,
            "fragment": [f"{gap.message} ({gap.span})" for gap in model.gaps],
        }
        verdict = "No errors, but this is a fragment: it cannot be fitted by itself." if model.gaps else "No errors."
        parts = printable(model.title), aligned(table), account_text(notes), verdict
        return "\n\n".join(filter(None, parts))

    __repr__ = __str__

    @property
    def _variables(self) -> list[Variable]:
        return [variable for variable in self._model.variables.values() if not variable.is_hidden]

    @property
    def _sizes(self) -> dict[str, int]:
        return account.counts(self._known) if self._known else {}

    @property
    def _warnings(self) -> list[str]:
        return list(self._known.bound.units.warnings) if self._known else []

    @cached_property
    def _sources(self) -> list[dict[str, Any]]:
        if not self._known:
            return []
        from interp.units.inventory import inventory

        return inventory(self._model, self._known.bound)

    def _source_lines(self) -> list[str]:
        if not self._sources:
            return []
        from interp.units.inventory import inventory_lines

        return [line for x in self._sources for line in (x["source"], *(f"  {each}" for each in inventory_lines(x)))]

    def _units(self, variable: Variable) -> str:
        """Those of each layer, if they differ."""
        parts = self._known.bound.units.variables.get(variable.name, {}) if self._known else {}
        if len(set(parts.values())) < 2:
            return next(iter(parts.values()), "")
        return listing((f"{x} [{','.join(label for _, label in at)}]" for at, x in parts.items() if x), most=4)

    def _shape(self, variable: Variable) -> list[tuple[str, int | None]]:
        indices, sizes = self._model.indices, self._sizes
        return [("run" if indices.parent(x) else indices[x].noun, sizes.get(x)) for x in indices.axes(variable.letters)]

    def _role(self, variable: Variable) -> str:
        model = self._model
        if variable.is_data:
            is_observed = any(each.value.variable == variable.name for each in model.likelihoods)
            return "observed" if is_observed else "data"
        if variable.law:
            return "unknown"
        if not variable.definition:
            return "undefined"
        return "residual" if variable.is_residual else "derived" if variable.name in model.unknowns else "known"
