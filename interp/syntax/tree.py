"""The syntax tree: a spec as it was written, before any name is looked up."""

from __future__ import annotations

from dataclasses import dataclass

from interp.errors import Problem, Span


@dataclass(frozen=True)
class Node:
    span: Span


@dataclass(frozen=True)
class Number(Node):
    value: float


@dataclass(frozen=True)
class Text(Node):
    """A quoted string, a label, or a name in the data."""

    value: str


@dataclass(frozen=True)
class Name(Node):
    """`T_mt`, or `T_mt[t=2000]` with picks."""

    spelling: str
    picks: tuple[tuple[Name, Text], ...] = ()


@dataclass(frozen=True)
class Operation(Node):
    operator: str
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Call(Node):
    function: Name
    arguments: tuple[Expression, ...]
    keywords: tuple[tuple[Name, Expression], ...]


@dataclass(frozen=True)
class Values(Node):
    """`[1, 2]`, or a list of such lists."""

    items: tuple[Expression | Values, ...]


@dataclass(frozen=True)
class LabelRange(Node):
    first: Text
    last: Text
    step: Text | None = None


@dataclass(frozen=True)
class Origin(Node):
    """`ECS`, `obs.tas` or `tas[region=world]`, after `from`."""

    source: str | None
    variable: str
    slices: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Grouping(Node):
    """`family of m`, or `family of m else m`."""

    origin: Origin
    member: Name
    otherwise: Name | None


@dataclass(frozen=True)
class Relabel(Node):
    """`model from "CMIP6 names" split ","`."""

    dimension: str
    column: Text
    separator: str | None


@dataclass(frozen=True)
class AnnualMean(Node):
    """`year from mean(time)`."""

    column: Text


@dataclass(frozen=True)
class TakeApart(Node):
    """`(model, member) from run split "_"`."""

    dimensions: tuple[str, ...]
    column: Text
    separator: str


@dataclass(frozen=True)
class ChooseRows(Node):
    """`project == CMIP6`, or `year not in [1991..1993]`."""

    column: Text
    labels: tuple[Text | LabelRange, ...]
    negated: bool


@dataclass(frozen=True)
class Across(Node):
    """`tas across month [Jan..Dec]`."""

    variable: str
    dimension: str
    columns: tuple[Text | LabelRange, ...]


@dataclass(frozen=True)
class ChoosePart(Node):
    """`sheet "Table 2"`, or `group "posterior"`."""

    noun: str
    name: str


Step = Relabel | AnnualMean | TakeApart | ChooseRows | Across | ChoosePart
Expression = Number | Text | Name | Operation | Call


@dataclass(frozen=True, kw_only=True)
class Statement(Node):
    """A statement about `name`. One that lists several indices or targets becomes one statement for each."""

    name: Name
    description: str = ""
    replaces: bool = False


@dataclass(frozen=True)
class DeclareIndex(Statement):
    dimensions: tuple[str, ...]
    labels: tuple[Text | LabelRange, ...]
    parent: Name | None
    first_letter: str
    grouping: Grouping | None = None


@dataclass(frozen=True)
class DescribeSource(Statement):
    """`source name with ...`: what to do to a source before anything is read from it."""

    steps: tuple[Step, ...]


@dataclass(frozen=True)
class ReadData(Statement):
    origins: tuple[Origin, ...]
    stacked: bool = False


@dataclass(frozen=True)
class GiveData(Statement):
    value: Expression | Values


@dataclass(frozen=True)
class Define(Statement):
    """`x = value`, or with `start`, `solve x = value from start`."""

    value: Expression
    start: Expression | None = None


@dataclass(frozen=True)
class Estimate(Define):
    """One name of `estimate a, b minimizing value`."""

    bounds: tuple[Expression, ...] = ()


@dataclass(frozen=True)
class Require(Statement):
    condition: Expression


@dataclass(frozen=True)
class Distribute(Statement):
    distribution: Expression


@dataclass(frozen=True)
class Assess(Statement):
    distribution: Expression


@dataclass(frozen=True)
class Keep(Statement):
    condition: Expression


@dataclass(frozen=True)
class Target(Statement):
    pass


@dataclass(frozen=True)
class Analog(Statement):
    value: Expression


@dataclass(frozen=True)
class Title(Node):
    text: str


@dataclass(frozen=True)
class Include(Node):
    path: str


@dataclass(frozen=True)
class Unparsed(Node):
    """A statement with a mistake in its syntax."""

    problem: Problem


def children(node: Node) -> tuple[Node, ...]:
    """The expressions and variable names directly inside a node."""
    match node:
        case Operation(operands=inner) | Values(items=inner):
            return inner
        case Call():
            return (*node.arguments, *(value for _, value in node.keywords))
        case Define():
            return (node.name, node.value, *filter(None, [node.start]), *getattr(node, "bounds", ()))
        case Require():
            return (node.name, node.condition)
        case GiveData(value=value) | Analog(value=value):
            return (node.name, value)
        case Distribute(distribution=value) | Assess(distribution=value) | Keep(condition=value):
            return (node.name, value)
        case ReadData() | Target():
            return (node.name,)
    return ()


def names_in(node: Node) -> list[Name]:
    return [node] if isinstance(node, Name) else [name for child in children(node) for name in names_in(child)]
