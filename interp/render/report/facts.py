"""What the report says about one fit, apart from its answer and figures."""

from __future__ import annotations

import json
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter

from interp.render.diagram.diagram import Diagram
from interp.render.diagram.options import DrawOptions
from interp.render.equations.written import Written
from interp.render.figures.fits.quantity import PARENT
from interp.render.figures.fits.record import Record
from interp.render.figures.structure.counterparts import values_per_model
from interp.render.lexer import InterpLexer
from interp.render.report.comments import headed_comments
from interp.syntax.files import SpecFile
from interp.text import printable
from interp.wording import count

FORMATTER = HtmlFormatter(style="default", cssclass="spec")


def highlighted(text: str) -> Markup:
    return Markup(highlight(printable(text.expandtabs()), InterpLexer(), FORMATTER))


@dataclass(frozen=True)
class Facts:
    record: Record

    def stored(self, name: str) -> Any:
        """An attribute of the file that holds JSON."""
        return json.loads(self.record.result.attrs[name])

    @property
    def files(self) -> list[SpecFile]:
        return [each for each in self.record.spec._file.with_includes() if not each.is_setting]

    @property
    def listings(self) -> list[tuple[str, Markup]]:
        texts = [(PurePath(each.name).name, each.text) for each in self.files]
        texts += [("Set in addition", "\n".join(settings))] if (settings := self.stored("settings")) else []
        return [(name, highlighted(text)) for name, text in texts]

    @property
    def assumptions(self) -> list[str]:
        """Those of an included file may have been replaced."""
        return headed_comments(self.files[0].text, "Assumes")

    @property
    def citations(self) -> list[str]:
        of_specs = [source for each in self.files for source in headed_comments(each.text, "Sources?")]
        of_data = [f"{PurePath(name).name}: {text}" for name, text in self.stored("data_references").items() if text]
        return [*of_specs, *of_data]

    @property
    def diagram(self) -> str:
        spec, sizes = self.record.spec, self.stored("index_sizes") if self.record.sources else {}
        return Diagram(Written(spec._file, spec._model), DrawOptions(legend=True), sizes).to_svg()

    @property
    def equations(self) -> Markup:
        return Markup(self.record.spec.latex().to_html())

    @property
    def models(self) -> tuple[list[tuple[str, str]], list[str]]:
        """Those that have data, each with its number of runs if it has runs; and those that have none."""
        read = [name for name, variable in self.record.model.variables.items() if variable.origins]
        arrays = [array for name in read if (array := self.record.values(name)) is not None and PARENT in array.coords]
        runs = {run: model for x in arrays for run, model in zip(x["run"].values, x[PARENT].values, strict=True)}
        counts, owners = values_per_model(self.record, read), list(runs.values())
        used = [(str(x), count(owners.count(x), "run") * (len(runs) > len(set(owners)))) for x in counts if counts[x]]
        return used, [str(model) for model in counts if not counts[model]]
