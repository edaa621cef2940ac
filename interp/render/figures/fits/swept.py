"""The statement of a sweep that runs along the axis, and the series into which any others divide its fits."""

from __future__ import annotations

from interp.analysis.comparison import Comparison
from interp.model.listed import number_in
from interp.render.figures.chart import NotApplicable
from interp.render.figures.drawing.lettering import literal
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject


class Swept:
    def __init__(self, subject: Subject) -> None:
        self._subject = subject
        self._labels = subject.whole.labels if isinstance(subject.whole, Comparison) else {}
        tried: dict[str, list[str]] = {}
        for statement, value in (each for labels in self._labels.values() for each in labels.items()):
            tried[statement] = list(dict.fromkeys([*tried.get(statement, []), value]))
        if not tried:
            raise NotApplicable("it needs the result of one run with --sweep")
        numeric = [name for name, values in tried.items() if all(number_in(value) is not None for value in values)]
        self.statement = max(numeric or tried, key=lambda name: len(tried[name]))
        self.values, self.is_numeric = tried[self.statement], bool(numeric)

    def value(self, record: Record) -> str:
        """Empty for a spec that lacks the statement."""
        return self._labels[record.name].get(self.statement, "")

    def written(self, record: Record) -> str:
        """The part of the fit's name that sets the statement."""
        own, parts = self.value(record), record.name.split("; ")
        return next((x for x in parts if own and x.startswith(self.statement) and x.endswith(own)), "")

    def series(self, record: Record) -> str:
        return self._subject.series(record, "; ".join(x for x in record.name.split("; ") if x != self.written(record)))

    @property
    def axis(self) -> str:
        for record in self._subject.records:
            if quantity := record.quantity(self.statement):
                return self._subject.wording({record: quantity}).axis
        return literal(self.statement)
