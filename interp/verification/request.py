"""A call of `verify` in a form that can be sent to a worker."""

from __future__ import annotations

import dataclasses
import functools
from dataclasses import dataclass, field

from interp.data import sources as opening
from interp.options import Options
from interp.syntax.files import SpecFile


@dataclass(frozen=True)
class Request:
    """Copies are equal by their `key`, so that a worker compiles once for all its parts."""

    key: str
    specs: dict[str, SpecFile] = field(compare=False)
    families: dict[str, str] = field(compare=False)
    swept: dict[str, dict[str, str]] = field(compare=False)
    baseline: SpecFile | str = field(compare=False)
    relatives: str | None = field(compare=False)
    subsets: list[str] = field(compare=False)
    by: list[str] = field(compare=False)
    data: opening.Data = field(compare=False)
    pseudo: opening.Data = field(compare=False)
    options: Options = field(compare=False)


@functools.lru_cache(maxsize=1)
def sources_of(request: Request) -> tuple[list[opening.Source], list[opening.Source]]:
    select = request.options.select
    sources = opening.open_sources(request.data, select)
    pseudo = [] if request.pseudo is None else opening.open_sources(request.pseudo, select)
    titles = {source.title for source in sources}
    return sources, [
        dataclasses.replace(x, title=f"{x.title}, as --pseudo") if x.title in titles else x for x in pseudo
    ]
