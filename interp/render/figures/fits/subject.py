"""What a figure is of: one or several fits, the quantities asked for, and what to call them."""

from __future__ import annotations

import copy
import re
from collections.abc import Hashable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

from interp.analysis.comparison import Comparison, compared_quantities
from interp.analysis.sensitivity_report import Sensitivity
from interp.data.labels import Label
from interp.errors import fault, suggest
from interp.model import names
from interp.model.times_reached import times_reached
from interp.render.figures.chart import MOST_PANELS, NotApplicable
from interp.render.figures.drawing.lettering import typeset_units
from interp.render.figures.fits.axis_units import AxisUnits
from interp.render.figures.fits.naming import Wording, of_several, with_symbol
from interp.render.figures.fits.quantity import Quantity
from interp.render.figures.fits.record import Record
from interp.render.figures.frame import (
    SYNTHETIC,
    ByName,
    Frame,
    Limits,
    Selection,
    dimension_named,
    one_or_more,
    texts_by_name,
)
from interp.render.figures.structure.counterparts import model_values
from interp.render.figures.structure.yes_or_no import is_yes_or_no
from interp.results.result import Result
from interp.results.showing import Showable
from interp.wording import NOT_TRUSTWORTHY, listing, quoted

Found: TypeAlias = Result | Comparison | Sensitivity


class Subject:
    def __init__(
        self,
        results: Mapping[str, Showable],
        var: str | Sequence[str] = (),
        select: Selection = None,
        units: ByName = None,
        label: ByName = None,
        beside: str | Sequence[str] = (),
        xlim: Limits = None,
        ylim: Limits = None,
    ) -> None:
        self.xlim, self.ylim = xlim, ylim
        self.found = found = {name: each for name, each in results.items() if isinstance(each, Found)}
        self.whole = next(iter(found.values())) if len(found) == 1 else None
        """The Result, Comparison or Sensitivity, if only one was given."""
        self.records = [Record(result, name) for name, result in _fits(found).items()]
        self.asked = [var] if isinstance(var, str) else list(var)
        self.beside = [beside] if isinstance(beside, str) else list(beside)
        self._select = {self._dimension(dim): _one_or_list(labels) for dim, labels in (select or {}).items()}
        self.unused_selection = set(self._select)
        self._as_given = units, label
        self._name_all()

    def about(self, name: str, renamed: bool) -> Subject:
        """The same fits with another quantity shown. If `renamed`, a text without a name goes to that one."""
        other = copy.copy(self)
        other.asked = [name]
        vars(other).pop("quantities", None)
        if renamed:
            other._name_all()
        return other

    @property
    def frame(self) -> Frame:
        """Whatever a reader must know about the fits."""
        records = self.records

        def marked(mark: str, names: list[str]) -> list[str]:
            return [mark if len(names) == len(records) else f"{mark} ({listing(names)})"] * bool(names)

        notes = marked("Priors only", [x.name for x in records if x.is_prior_only])
        notes += marked(SYNTHETIC, [x.name for x in records if any(source["synthetic"] for source in x.sources)])
        is_time = any(x.variable in times_reached(fit.model) for fit, x in self.pairs)
        return Frame(marked(NOT_TRUSTWORTHY, [x.name for x in records if not x.result.ok]), notes, is_time)

    @property
    def record(self) -> Record:
        """For the kinds that show one fit."""
        if len(self.records) > 1:
            raise NotApplicable(f"it shows one fit, and here are {len(self.records)}")
        return self.records[0]

    @cached_property
    def quantities(self) -> list[dict[Record, Quantity]]:
        """Each quantity that was asked for, else the first target, in each fit."""
        if self.asked:
            return [{record: self.find(record, name) for record in self.records} for name in self.asked]
        first = compared_quantities({record.name: record.result for record in self.records})
        return [{record: self.selected(record.reported[first[record.name].name]) for record in self.records}]

    @property
    def pairs(self) -> list[tuple[Record, Quantity]]:
        """Each of them with its fit."""
        return [pair for fits in self.quantities for pair in fits.items()]

    @property
    def shown(self) -> list[Quantity]:
        """Each of them, for the kinds that show one fit."""
        return [fits[self.record] for fits in self.quantities]

    @property
    def asked_variables(self) -> set[str]:
        """Empty unless any was named."""
        return {each.variable for each in self.shown} if self.asked else set()

    @property
    def is_mixed(self) -> bool:
        """Whether the fits have no target in common, so that each shows its own."""
        return not self.asked and _differ(self.quantities[0])

    def series(self, record: Record, name: str | None = None) -> str:
        """The fit's name, or this one, with its target if the fits differ in that."""
        parts = [record.name if name is None else name, self.quantities[0][record].spelling * self.is_mixed]
        return ": ".join(filter(None, parts))

    def selected(self, quantity: Quantity) -> Quantity:
        self.unused_selection -= set(quantity.dims)
        return quantity.at(self._select)

    def panels(self, along: Hashable = None, most: int = MOST_PANELS) -> dict[str, dict[Record, Quantity]]:
        """The entries of the quantities, by key: single numbers, or series `along` a dimension."""
        panels: dict[str, dict[Record, Quantity]] = {}
        for fits in self.quantities:
            # Fits may spell the compared quantity differently, so entries are paired by their labels.
            paired: dict[str, dict[Record, Quantity]] = {}
            for record, quantity in fits.items():
                if is_yes_or_no(record.model, quantity.variable):
                    raise NotApplicable(f"`{quantity.key}` is a yes or no; `posterior` shows its probability by itself")
                if (size := quantity.size // quantity.values.sizes.get(along, 1)) > most:
                    dims = quoted(dim for dim in quantity.dims if dim != along)
                    raise NotApplicable(f"`{quantity.key}` would need {size:,} panels; --select labels of {dims}")
                for entry in quantity.entries(along):
                    paired.setdefault(entry.labels, {})[record] = entry
            panels |= {" or ".join(dict.fromkeys(x.key for x in own.values())): own for own in paired.values()}
        if not panels:
            raise NotApplicable("the quantity is absent at these labels")
        return panels

    def units(self, record: Record, name: str, labels: Mapping[Hashable, Label] | None = None) -> str:
        return typeset_units(self._units[record].of(name, labels))

    def given_label(self, *keys: str) -> str:
        return next((self._labels[key] for key in keys if key in self._labels), "")

    def wording(self, fits: Mapping[Record, Quantity], with_labels: bool = True, of_models: bool = False) -> Wording:
        """With units if the fits that know them agree, and the data's name for it if all do."""
        record, quantity = next(iter(fits.items()))
        units = {self.units(each, own.variable, own.picked) for each, own in fits.items()} - {""}
        if len(units) > 1:
            message = f"the fits have `{quantity.key}` in different units: {quoted(sorted(units))}"
            raise fault(message, fix="if these are one unit, name it with --units")
        unit, at = "".join(units), f" [{quantity.labels}]" * bool(with_labels and quantity.picked)
        if _differ(fits):
            return of_several({each.name: self.wording({each: fits[each]}, with_labels) for each in fits}, at, unit)
        sources = {(found := model_values(each, own.variable)) and found.source for each, own in fits.items()}
        source = (sources.pop() or "") if len(sources) == 1 else ""
        if quantity.picked and (of_entry := self.given_label(quantity.key)):
            return Wording.in_words(of_entry, unit)
        if words := self.given_label(quantity.spelling, source) or (source if of_models else ""):
            return Wording.in_words(words + at, unit)
        return with_symbol(record, quantity, source, at, unit)

    def _name_all(self) -> None:
        self._given_units, self._labels = map(self._by_name, self._as_given)
        self._units = {record: AxisUnits(record, self._given_units) for record in self.records}

    def find(self, record: Record, wanted: str) -> Quantity:
        """By name, or by a key of the summary such as `eta_p[nitrogen]`."""
        offered = [*record.reported, *(name for name, x in record.model.variables.items() if not x.is_hidden)]
        spelt = {names.canonical(name): name for name in offered}
        spelt |= {names.canonical(each.key): name for name, each in record.reported.items()}
        name, labels = names.canonical(wanted), []
        if name not in spelt and (keyed := re.fullmatch(r"(\w+)\[(.+)\]", wanted)):
            name, labels = names.canonical(keyed[1]), [label.strip() for label in keyed[2].split(",")]
        whose = f"`{record.name}`" if len(self.records) > 1 else "the result"
        if name not in spelt or not (quantity := record.quantity(spelt[name])):
            others = (each for each in offered if each != spelt.get(name))
            raise fault(f"{whose} has no `{wanted}`", fix=suggest(wanted, others, "it has"))
        labels = [",".join(labels)] if labels and len(quantity.dims) == 1 else labels
        if labels and len(labels) != len(quantity.dims):
            raise fault(f"`{wanted}` needs one label for each of its dimensions: {quoted(quantity.dims) or 'none'}")
        return self.selected(quantity.at(dict(zip(quantity.dims, labels, strict=False))))

    def _dimension(self, wanted: str) -> Hashable:
        dims = (dim for each in self.records for letter in each.model.indices for dim in each.dims(letter))
        return dimension_named(wanted, dims)

    def _by_name(self, given: ByName) -> dict[str, str]:
        texts = texts_by_name(given)
        variables = [variable for record in self.records for variable in record.model.variables.values()]
        offered = [*(x.name for x in variables), *(origin.variable for x in variables for origin in x.origins)]
        offered += [each.spelling for record in self.records for each in record.reported.values()]
        for name in texts.keys() - {"", *offered}:
            raise fault(f"neither the spec nor its data have a `{name}`", fix=suggest(name, offered, "they have"))
        if "" not in texts:
            return texts
        shown = (name for each in self.quantities[0].values() for name in (each.spelling, each.variable))
        return dict.fromkeys(shown, texts.pop("")) | texts


def _differ(fits: Mapping[Record, Quantity]) -> bool:
    return len({names.canonical(each.spelling) for each in fits.values()}) > 1


def _fits(found: Mapping[str, Found]) -> dict[str, Result]:
    fits: dict[str, Result] = {}
    for name, each in found.items():
        if isinstance(each, Comparison):
            fits |= {f"{name}: " * (len(found) > 1) + own: result for own, result in each.results.items()}
        else:
            fits[name] = each.result if isinstance(each, Sensitivity) else each
    return fits


def _one_or_list(labels: Label | Sequence[Label]) -> Label | list[Label]:
    return each[0] if len(each := one_or_more(labels)) == 1 else list(dict.fromkeys(each))
