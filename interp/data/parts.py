"""Which sheet of a workbook, or group of a file, a source stands for."""

from __future__ import annotations

from collections.abc import Collection

from interp.data.fitted import is_result, result_summary
from interp.data.sources import Source
from interp.errors import InterpError, Problem, fault, suggest
from interp.wording import quoted


def named_part(source: Source, noun: str, name: str) -> Source:
    if noun != source.part_noun or not source.parts:
        other = f"it has the {source.part_noun}s {quoted(source.parts)}" if source.parts else ""
        raise fault(f"{source.title} has no {noun}s", fix=other)
    wanted = name.strip(" /")
    found = [x for x in source.parts if x == wanted] or [x for x in source.parts if x.strip().lower() == wanted.lower()]
    if len(found) != 1:
        raise fault(f"{source.title} has no {noun} `{name}`", fix=suggest(name, source.parts, "it has"))
    return source.part(found[0])


def plain_part(source: Source, wanted: Collection[str]) -> Source:
    """The source itself if it has variables; else its one part that has any of the wanted ones."""
    if is_result(source):
        return result_summary(source)
    if source.dataset.data_vars or not source.parts:
        return source
    is_comparison = "comparison" in source.dataset.attrs
    names = [name for name in source.parts if not (is_comparison and "/" in name)]
    try:
        parts = {name: source.part(name) for name in names}
    except InterpError as error:
        raise InterpError(*error.problems, _choose(source, names, "has several")) from None
    parts = {name: result_summary(part) if is_result(part) else part for name, part in parts.items()}
    found = [name for name, part in parts.items() if any(part.find(each) is not None for each in wanted)]
    if len(found) > 1:
        raise InterpError(_choose(source, found, "has what the spec reads in several"))
    return parts[(found or names)[0]]


def _choose(source: Source, names: list[str], has: str) -> Problem:
    noun, name = source.part_noun, source.name or "NAME"
    fix = f"choose one: --set 'source {name} with {noun} \"{names[0]}\"'"
    fix += "\nto use several, give the file once for each, under different names: `--data NAME=FILE`"
    return Problem(f"{source.title} {has} {noun}s: {quoted(names, most=20)}", fix=fix)
