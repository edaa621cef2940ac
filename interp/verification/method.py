"""A spec as `verify` runs it, and the work that its cases, or the values of a sweep, can share."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from interp.model.model import Model, Node
from interp.options import Options
from interp.results.exact import is_exact
from interp.verification.roles import Roles, only_keeps

if TYPE_CHECKING:
    from interp.infer.refit import Refitter


class Method:
    """Whatever it compiles serves every truth and every label of `--by`."""

    def __init__(self, roles: Roles, model: Model, options: Options) -> None:
        self.roles, self.model, self._options = roles, model, options
        self.name = roles.target.value.variable
        self.judge = only_keeps(model, [keep for keep in model.keeps if keep.name in roles.model_letters])
        """Decides which models `keep` leaves."""
        self.uninformed = model.variables.keys() - roles.informed(model)
        """The variables that are the same whatever is observed."""
        mixed = model.downstream(
            name
            for name, variable in model.variables.items()
            if roles.mixes_models(variable) or any(x.mentions & model.indices.groups.keys() for x in variable.parts())
        )
        self.model_by_model = [name for name in model.variables if name in self.uninformed - mixed - model.unknowns]
        """Those of them that are also the same whichever other models there are."""

    def in_common(self, other: Method) -> frozenset[str] | None:
        """The variables that are the same in two values of a sweep; None unless they share data, truths and `keep`."""
        mine, theirs = self.roles.written, other.roles.written
        changed = mine.downstream(
            x for x, y in mine.variables.items() if x not in theirs.variables or _said(y) != _said(theirs.variables[x])
        )
        fixed = {name for name, x in self.roles.readable.variables.items() if x.origins or x.values}
        fixed = fixed.union(*(node.reads for node in (*mine.keeps, *self.roles.analog_model.requirements)))
        is_alike = _frame(mine) == _frame(theirs) and self.model.variables.keys() == other.model.variables.keys()
        is_alike &= self.can_blank == other.can_blank and changed.isdisjoint(fixed)
        return frozenset(self.model.variables.keys() - changed - mine.unknowns) if is_alike else None

    @cached_property
    def can_blank(self) -> bool:
        """Whether a model with no data is as good as gone. Then runs can leave without any shape changing."""
        model, letters = self.model, self.roles.model_letters
        of_models = [each for each in model.evidence if letters & {*each.letters}]
        return (
            any(map(model.indices.parent, model.letters_in_use & letters))
            and not (is_exact(model, self.name) or self.judge.keeps or model.requirements)
            and not any(map(self.roles.mixes_models, model.nodes))
            and all(model.variables[each.value.variable].origins for each in of_models)
        )

    @cached_property
    def refit(self) -> Refitter:
        from interp.infer.refit import Refitter

        return Refitter([self.name], self._options.method, self._options.draws)


def _said(node: Node) -> tuple:
    """All of a statement but its place in the file."""
    return node.name, node.letters, node.expressions(), getattr(node, "origins", ()), getattr(node, "values", ())


def _frame(model: Model) -> tuple:
    """All but its variables and evidence."""
    indices = {letter: index.extent for letter, index in model.indices.items()}
    return indices, model.sources, [_said(node) for node in (*model.keeps, *model.analogs, *model.targets)]
