"""`report`: one HTML page that needs no other file, no script and no network."""

from __future__ import annotations

import base64
import os
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from typing import Any

import jinja2
from markupsafe import Markup

from interp.analysis.comparison import Comparison
from interp.analysis.sensitivity_report import MODELS_SHOWN, Sensitivity
from interp.output import replacing
from interp.render.figures.canvas import checked_format
from interp.render.figures.choose import applicable, drawn
from interp.render.figures.fits.record import Record
from interp.render.figures.fits.subject import Subject
from interp.render.figures.frame import ByName
from interp.render.figures.kinds import KINDS
from interp.render.figures.opening import Item, opened
from interp.render.figures.summarised import Kinds, summarised
from interp.render.report.answer import answer
from interp.render.report.facts import FORMATTER, Facts
from interp.results.table import WARNING_COLOUR
from interp.text import printable, with_lines
from interp.wording import NOT_TRUSTWORTHY

ENDINGS = ("html", "htm")
_PIXELS_PER_INCH = 125
"""Larger than in print, since a screen is farther away."""


@dataclass(frozen=True, repr=False)
class Report:
    html: str

    def save(self, path: str | os.PathLike) -> None:
        checked_format(path, ENDINGS)
        with replacing(path) as temporary:
            temporary.write_text(self.html, encoding="utf-8")

    def _repr_html_(self) -> str:
        """In a frame, so that its styles stay out of the notebook."""
        return f'<iframe sandbox srcdoc="{escape(self.html)}" style="width: 100%; height: 45em; border: 0"></iframe>'


def report(result: Item, *, units: ByName = None, label: ByName = None, title: str = "") -> Report:
    """The page about any result, or its file. The options are those of `plot`."""
    results = opened([result])
    if other := summarised(results, (), None, units, label):
        return _of_summary(*other, title)
    subject = Subject(results, units=units, label=label)
    found, records = subject.whole, subject.records
    assert found
    if isinstance(found, Sensitivity):
        tables, notes = {"": found.result.table(), "Sensitivity": found.table(MODELS_SHOWN)}, found.findings
    else:
        tables, notes = {"": found.table()}, {"notes": found.remarks} if isinstance(found, Comparison) else {}
    fits, titles = [Facts(record) for record in records], {record.model.title for record in records}
    page = _template("page.html").render(
        title=title or (titles.pop() if len(titles) == 1 else "") or _plain_title(records),
        fits=fits,
        specs=[group[0] for group in _alike(fits, lambda fit: [each.text for each in fit.files])],
        same_data=_alike(fits, lambda fit: fit.record.result.account.get("data")),
        answers={record.name: _answers(subject, record) for record in records},
        warnings=(found.result if isinstance(found, Sensitivity) else found).warnings,
        tables={heading: (len(table.rows), Markup(table.to_html())) for heading, table in tables.items()},
        notes=with_lines(notes),
        figures=[drawn(own.frame, kind, chart) for own, kind, chart in applicable(subject, KINDS)],
        citations=list(dict.fromkeys(citation for fit in fits for citation in fit.citations)),
    )
    return Report(page)


def _of_summary(subject: Any, kinds: Kinds, title: str) -> Report:
    from interp.render.report.summary import contents

    parts = contents(subject.found) | ({"title": title} if title else {})
    figures = [drawn(subject.frame, kind, chart) for _, kind, chart in applicable(subject, kinds)]
    return Report(_template("summary.html").render(**parts, notes=subject.frame.notes, figures=figures))


def _plain_title(records: list[Record]) -> str:
    return f"A comparison of {len(records)} fits" if len(records) > 1 else f"A fit of {records[0].name}"


def _answers(subject: Subject, record: Record) -> list[str]:
    """Of one fit, every target; of several, the one that is compared."""
    shown = record.targets if record.targets and len(subject.records) == 1 else [subject.quantities[0][record]]
    return [paragraph for quantity in shown for paragraph in answer(subject, record, quantity)]


def _alike(fits: list[Facts], aspect: Callable[[Facts], object]) -> list[list[Facts]]:
    """The fits of a sweep share their spec and their data, which need to be shown only once."""
    groups: dict[str, list[Facts]] = {}
    for fit in fits:
        groups.setdefault(repr(aspect(fit)), []).append(fit)
    return list(groups.values())


def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("interp.render.report", "."),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["image"] = lambda svg: f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"
    environment.filters["with_code"] = _with_code
    environment.globals |= {"untrusted": NOT_TRUSTWORTHY, "red": WARNING_COLOUR, "pixels_per_inch": _PIXELS_PER_INCH}
    environment.globals["spec_style"] = Markup("\n".join(FORMATTER.get_token_style_defs(".spec")))
    return environment.get_template(name)


def _with_code(message: str) -> Markup:
    """Messages put names between backticks."""
    parts = printable(message).split("`")
    if len(parts) % 2 == 0:
        return Markup.escape(printable(message))
    return Markup().join(Markup("<code>{}</code>").format(x) if place % 2 else x for place, x in enumerate(parts))
