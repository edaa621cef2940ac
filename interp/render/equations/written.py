"""A spec as its author wrote it. The Model will not do: it has solved the likelihoods and converted the spreads."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from interp.errors import Problems
from interp.model.model import Model, Variable
from interp.model.overrides import placed_statements, standing
from interp.model.scope import Scope
from interp.render.equations.notation import Notation
from interp.render.equations.symbols import Symbols
from interp.syntax import tree
from interp.syntax.files import SpecFile

_DATA = tree.ReadData | tree.GiveData
_RELATION = tree.Define | tree.Distribute


class Role(StrEnum):
    LATENT = "unknown"
    OBSERVED = "observed"
    DETERMINISTIC = "derived"
    DATA = "data"
    FIXED = "fixed"
    UNDEFINED = "undefined"


@dataclass(frozen=True)
class Quantity:
    """A variable, with the statements about it."""

    variable: Variable
    data: tree.ReadData | tree.GiveData | None
    relation: tree.Define | tree.Distribute | None
    role: Role
    is_target: bool
    description: str
    included_from: str
    """The name of its file, unless that is the spec's own."""


class Written:
    def __init__(self, file: SpecFile, model: Model) -> None:
        self.model = model
        self._scope = Scope(model.indices)
        self._own_files = {each.name for each in file.with_includes() if each.is_setting}
        self._own_files.add(next(each.name for each in file.with_includes() if not each.is_setting))
        placed = placed_statements(file)
        self.index_descriptions = {
            each.name.spelling: each.description
            for _, each in reversed(placed)
            if isinstance(each, tree.DeclareIndex) and each.description
        }
        kinds = _DATA | _RELATION | tree.Assess | tree.Keep | tree.Require | tree.Target | tree.Analog
        self.statements: list[tree.Statement] = standing(
            [each for each in placed if isinstance(each[1], kinds)], self._scope.identity, Problems()
        )
        shown = [variable for variable in model.variables.values() if not variable.is_hidden]
        self._names = {self._scope.identity(tree.Name(each.span, each.name)): each.name for each in shown}
        self.symbols = Symbols(model.indices, self._names.values())
        self.notation = Notation(model.indices, self.symbols)
        about: dict[str | None, list[tree.Statement]] = {}
        for statement in self.statements:
            about.setdefault(self.name_of(statement.name), []).append(statement)
        self.quantities = {each.name: self._quantity(each, about.get(each.name, [])) for each in shown}

    def name_of(self, name: tree.Name) -> str | None:
        """That of the variable which this name reads; none for an index or `pi`."""
        return self._names.get(self._scope.identity(name))

    def read_by(self, statement: tree.Statement | None) -> list[str]:
        """The variables on its right."""
        found = map(self.name_of, tree.names_in(statement)[1:] if statement else [])
        return list(dict.fromkeys(filter(None, found)))

    def included_from(self, statement: tree.Statement) -> str:
        return "" if statement.span.file in self._own_files else Path(statement.span.file).name

    def _quantity(self, variable: Variable, statements: list[tree.Statement]) -> Quantity:
        data = next((each for each in statements if isinstance(each, _DATA)), None)
        relation = next((each for each in statements if isinstance(each, _RELATION)), None)
        targets = [each for each in statements if isinstance(each, tree.Target)]
        if data:
            role = Role.OBSERVED if relation else Role.DATA
        elif isinstance(relation, tree.Define):
            role = Role.DETERMINISTIC if self.read_by(relation) else Role.FIXED
        else:
            role = Role.LATENT if relation else Role.UNDEFINED
        description = next((x.description for x in (data, relation, *targets) if x and x.description), "")
        home = relation or data
        included_from = self.included_from(home) if home else ""
        return Quantity(variable, data, relation, role, bool(targets), description, included_from)
