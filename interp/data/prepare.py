"""What is done to the sources before anything is read from them: `source` statements, and then `--select`."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable

import numpy as np

from interp.data.formats.cells import is_absent
from interp.data.labels import as_labels, read_labels
from interp.data.selection import selected
from interp.data.sources import Source
from interp.errors import InterpError, fault, suggest
from interp.model.model import Model
from interp.syntax import tree
from interp.wording import listing


def prepared(model: Model, sources: list[Source]) -> list[Source]:
    """Preparing them a second time changes nothing."""
    if not sources or (select := sources[0].to_select) is None:
        return sources
    for statement in model.sources:
        if meant := _meant_by(statement, sources):
            changed = dataclasses.replace(meant, name=statement.name.spelling)
            for step in statement.steps:
                changed = _relabelled(changed, step, statement)
            sources = [changed if source is meant else source for source in sources]
    for dimension, labels in select.items():
        wanted = [labels] if isinstance(labels, str) or not isinstance(labels, Iterable) else labels
        sources = selected(sources, dimension, [label for each in wanted for label in as_labels([each])])
    return [dataclasses.replace(source, to_select=None) for source in sources]


def _meant_by(statement: tree.DescribeSource, sources: list[Source]) -> Source | None:
    """The source of this name, else the one without a name that has the column which the statement starts with."""
    name = statement.name.spelling
    found = [source for source in sources if source.name == name]
    if not found and statement.steps:
        column = statement.steps[0].column
        unnamed = [source for source in sources if not source.name]
        found = [source for source in unnamed if source.find(column.value) is not None]
        if len(found) > 1:
            message = f"`{column.value}` is in more than one source: {listing(source.title for source in found)}"
            raise fault(message, column.span, f"name the one that is meant: `--data {name}=FILE`")
        # A simulation is written as the spec reads it.
        if not found and not any(source.is_synthetic for source in sources):
            raise _no_column(column, statement, unnamed)
    return found[0] if found else None


def _relabelled(source: Source, step: tree.Relabel, statement: tree.DescribeSource) -> Source:
    """The column takes the dimension's name, and the place of whatever had it."""
    column, former = source.find(step.column.value), source.find(step.dimension)
    if column is None:
        raise _no_column(step.column, statement, [source])
    if column.ndim != 1 or (former is not None and former.dims != column.dims):
        message = f"`{column.name}` in {source.title} does not have one entry for each `{step.dimension}`"
        raise fault(message, step.column.span)
    (dim,), labels = column.dims, column.values
    dataset = source.dataset.drop_vars([x.name for x in (column, former) if x is not None], errors="ignore")
    if step.separator:
        codes, lists = read_labels(column)
        items = [[x for x in str(each).split(step.separator) if not is_absent(x)] for each in (*lists, "")]
        rows = np.repeat(np.arange(len(codes)), [len(items[code]) for code in codes])
        dataset = dataset.isel({dim: rows}, missing_dims="ignore")
        labels = np.array([item for code in codes for item in items[code]], object)
    if column.name == dim and dim != step.dimension:
        dataset, dim = dataset.rename_dims({dim: step.dimension}) if dim in dataset.dims else dataset, step.dimension
    return dataclasses.replace(source, dataset=dataset.assign_coords({step.dimension: (dim, labels, column.attrs)}))


def _no_column(column: tree.Text, statement: tree.DescribeSource, searched: list[Source]) -> InterpError:
    name, dimension = statement.name.spelling, statement.steps[0].dimension
    hints = [
        suggest(column.value, (each for source in searched for each in source.names)),
        f"give the table that has it: `--data {name}=FILE`",
        f"for a table that has a plain `{dimension}` column: --set 'source {name}'",
    ]
    places = listing((source.title for source in searched), last="or") or f"a source named `{name}`"
    return fault(f"there is no `{column.value}` in {places}", column.span, "\n".join(filter(None, hints)))
