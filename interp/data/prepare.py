"""What is done to the sources before anything is read from them: `source` statements, and then `--select`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from interp.data import steps, wide
from interp.data.fitted import with_quantities
from interp.data.labels import as_labels
from interp.data.parts import named_part, plain_part
from interp.data.selection import selected
from interp.data.sources import Source, folded
from interp.data.years import with_calendar
from interp.errors import InterpError, Span, fault, suggest
from interp.model.model import Model
from interp.syntax import tree
from interp.wording import listing


def prepared(model: Model, sources: list[Source], by: Iterable[str] = ()) -> list[Source]:
    """Preparing them a second time changes nothing. `by` names further dimensions that will be wanted."""
    if not sources or (select := sources[0].to_select) is None:
        return sources
    statements: dict[str | None, tree.DescribeSource] = {}
    for statement in model.sources:
        if meant := _meant_by(statement, sources, model):
            statements[name := statement.name.spelling] = statement
            sources = [dataclasses.replace(source, name=name) if source is meant else source for source in sources]
    dimensions = {folded(name) for index in model.indices.values() for name in index.names} | set(
        map(folded, [*select, *by])
    )
    sources = [_described(source, statements.get(source.name), model, dimensions) for source in sources]
    for dimension, labels in select.items():
        wanted = [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else labels
        sources = selected(sources, dimension, [label for each in wanted for label in as_labels([each])])
    return [dataclasses.replace(source, to_select=None) for source in sources]


@contextmanager
def placed_at(span: Span) -> Iterator[None]:
    """The readers know nothing of the spec, so their faults come without a place in it."""
    try:
        yield
    except InterpError as error:
        placed = (dataclasses.replace(problem, span=problem.span or span) for problem in error.problems)
        raise InterpError(*placed) from None


def _described(source: Source, statement: tree.DescribeSource | None, model: Model, dimensions: set[str]) -> Source:
    remaining = list(statement.steps) if statement else []
    if remaining and isinstance(part := remaining[0], tree.ChoosePart):
        with placed_at(remaining.pop(0).span):
            source = named_part(source, part.noun, part.name)
    columns = [column.value for step in remaining if (column := _column_of(step))]
    origins = [origin for variable in model.variables.values() for origin in variable.origins]
    origins += [index.grouping.origin for index in model.indices.values() if index.grouping]
    origins = [origin for origin in origins if origin.source in (None, source.name)]
    read = [origin.variable for origin in origins]
    dimensions = dimensions | {folded(name) for origin in origins for name, _ in origin.slices}
    mentioned = dimensions | set(map(folded, columns))
    source = with_quantities(plain_part(source, [*read, *columns]), model)
    for step in remaining:
        with placed_at(step.span):
            source = _after(step, source, mentioned)
    return with_calendar(source, dimensions)


def _after(step: tree.Step, source: Source, labels: set[str]) -> Source:
    if isinstance(step, tree.Across):
        return wide.stacked(source, step, labels)
    assert not isinstance(step, tree.ChoosePart)
    source = with_calendar(source, {folded(step.column.value)})
    if (column := source.find(step.column.value)) is None:
        raise _no_column(step, source.name, [source])
    match step:
        case tree.Relabel():
            return steps.relabelled(source, column, step)
        case tree.AnnualMean():
            return steps.with_annual_means(source, column)
        case tree.TakeApart():
            return steps.taken_apart(source, column, step)
        case tree.ChooseRows():
            return steps.chosen_rows(source, column, step)


def _meant_by(statement: tree.DescribeSource, sources: list[Source], model: Model) -> Source | None:
    """The source of this name, else the one without a name that the statement's first step suits."""
    name = statement.name.spelling
    found = [source for source in sources if source.name == name]
    if not found and statement.steps:
        step, unnamed = statement.steps[0], [source for source in sources if not source.name]
        column, found = _column_of(step), [source for source in unnamed if _suits(step, with_quantities(source, model))]
        if len(found) > 1:
            what = f"`{column.value}` is in" if column else "this could apply to"
            message = f"{what} more than one source: {listing(source.title for source in found)}"
            raise fault(message, (column or step).span, f"name the one that is meant: `--data {name}=FILE`")
        # A simulation is written as the spec reads it.
        if not found and not any(source.is_synthetic for source in sources):
            if column or len(unnamed) != 1:
                raise _no_column(step, name, unnamed)
            # The step itself will say what is wrong.
            found = unnamed
    return found[0] if found else None


def _suits(step: tree.Step, source: Source) -> bool:
    if isinstance(step, tree.ChoosePart):
        return step.noun == source.part_noun and step.name.lower() in map(str.lower, source.parts)
    parts = [source] if source.dataset.data_vars else [source, *map(source.part, source.parts)]
    if isinstance(step, tree.Across):
        return any(wide.suits(step, part) for part in parts)
    column = step.column.value
    return any(with_calendar(part, {folded(column)}).find(column) is not None for part in parts)


def _column_of(step: tree.Step) -> tree.Text | None:
    return None if isinstance(step, tree.Across | tree.ChoosePart) else step.column


def _no_column(step: tree.Step, name: str | None, searched: list[Source]) -> InterpError:
    if not (column := _column_of(step)):
        return fault(f"no source is named `{name}`", step.span, f"name the one that is meant: `--data {name}=FILE`")
    hints = [
        suggest(column.value, (each for source in searched for each in source.names)),
        f"give the table that has it: `--data {name}=FILE`",
    ]
    if isinstance(step, tree.Relabel):
        hints.append(f"for a table that has a plain `{step.dimension}` column: --set 'source {name}'")
    places = listing((source.title for source in searched), last="or") or f"a source named `{name}`"
    return fault(f"there is no `{column.value}` in {places}", column.span, "\n".join(filter(None, hints)))
