"""What the equations and the table of symbols say, in whatever format."""

from __future__ import annotations

from dataclasses import dataclass

from interp.model.indices import Index
from interp.model.listed import stepped_labels
from interp.render.equations import formula as f
from interp.render.equations.formula import Atom, Fenced, Formula, row
from interp.render.equations.symbols import label, letter
from interp.render.equations.written import Quantity, Role, Written
from interp.syntax import tree

MEMBER_OF = Atom("sign", "∈", r"\in")
LONGEST_DEFINITION = 30
"""In characters. A longer one is shown among the equations only."""


@dataclass(frozen=True)
class Line:
    left: Formula
    relation: Formula
    right: Formula
    remark: Formula | None = None


@dataclass(frozen=True)
class Entry:
    """A row of the table of symbols."""

    symbol: Formula
    role: str
    given: Formula | str
    """Its prior, its value, its definition or where it is read from."""
    description: str


def lines(written: Written) -> list[Line]:
    """In the author's order, with what is not part of the model itself at the end."""
    ordered = sorted(written.statements, key=lambda each: isinstance(each, tree.Keep | tree.Require | tree.Analog))
    found = (line_of(statement, written) for statement in ordered)
    return list(filter(None, found))


def line_of(statement: tree.Statement, written: Written) -> Line | None:
    of = written.notation.of
    left = of(statement.name)
    match statement:
        case tree.Estimate(value=value, bounds=bounds):
            within = row(MEMBER_OF, Fenced(f.listed(map(of, bounds)), "[]")) if bounds else None
            least = f.Scripted(Atom("word", "argmin"), left)
            return Line(left, f.EQUALS, row(least, Fenced(of(value))), within and row(left, within))
        case tree.Require():
            return Line(label("required"), Atom("sign", ":"), of(statement.condition))
        case tree.Define(value=value, start=start):
            remark = row(label("iterated from"), f.SPACE, of(start)) if start else None
            return Line(left, f.EQUALS, of(value), remark)
        case tree.GiveData(value=value) if written.read_by(statement):
            return Line(left, f.EQUALS, of(value))
        case tree.Distribute():
            return Line(left, f.DRAWN_FROM, of(statement.distribution))
        case tree.Assess():
            return Line(left, f.DRAWN_FROM, of(statement.distribution), label("assessed"))
        case tree.Analog():
            return Line(left, Atom("sign", "↔", r"\leftrightarrow"), of(statement.value), label("analog in a model"))
        case tree.Keep():
            kept = Fenced(row(left, Atom("sign", ":"), of(statement.condition)), "{}")
            return Line(left, MEMBER_OF, kept, label("kept"))
    return None


def entries(written: Written) -> list[Entry]:
    """Indices, then targets, then the other variables role by role."""
    found = [
        Entry(letter(name), "index", labels_of(index), written.index_descriptions.get(name) or _meaning(index))
        for name, index in written.model.indices.items()
    ]
    for each in sorted(written.quantities.values(), key=lambda x: (not x.is_target, list(Role).index(x.role))):
        role = "target" if each.is_target else each.role.value
        found.append(Entry(written.symbols.of(each.variable.name), role, _given(each, written), each.description))
    return found


def _given(quantity: Quantity, written: Written) -> Formula | str:
    match quantity.data or quantity.relation:
        case tree.ReadData():
            origins = (
                ".".join(filter(None, [x.source, x.variable])) + "".join(f" at {d} {at}" for d, at in x.slices)
                for x in quantity.variable.origins
            )
            return "from " + ", ".join(origins)
        case tree.Distribute(distribution=distribution):
            formula = written.notation.of(distribution)
            return formula if quantity.variable.law or quantity.data or f.length(formula) <= LONGEST_DEFINITION else ""
        case tree.Estimate():
            return "estimated"
        case tree.Define(value=value) | tree.GiveData(value=value) as statement:
            formula = written.notation.of(value)
            return formula if f.length(formula) <= LONGEST_DEFINITION or not written.read_by(statement) else ""
    return ""


def labels_of(index: Index) -> str:
    def text(item: tree.Text | tree.LabelRange) -> str:
        if isinstance(item, tree.Text):
            return item.value
        return ", ".join([*(stepped_labels(item)[:-1][:2] if item.step else [item.first.value]), "…", item.last.value])

    return ", ".join(map(text, index.listed))


def _meaning(index: Index) -> str:
    noun = " × ".join(index.names)
    above = index.parent or index.member
    return f"{noun} of each {above.noun}" if above else noun
