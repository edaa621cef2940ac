"""Looks names up. A variable is identified by its stem and its dimensions."""

from __future__ import annotations

import difflib
from collections.abc import Hashable

from interp.errors import MOST_SHOWN, Problem, fault, suggest
from interp.model import names
from interp.model.expressions import Pick, Ref
from interp.model.functions import FUNCTIONS
from interp.model.indices import Indices
from interp.model.model import Variable
from interp.syntax import tree
from interp.wording import quoted


class Scope:
    def __init__(self, indices: Indices) -> None:
        self.indices = indices
        self.declared: dict[Hashable, Variable] = {}
        self.undefined: dict[Hashable, Variable] = {}
        self.advice: dict[str, str] = {name: f"it is a function: write `{name}(...)`" for name in FUNCTIONS}
        """What to suggest for a name if it proves to be undefined."""

    def identity(self, name: tree.Name) -> Hashable:
        stem, letters = names.split(name.spelling, self.indices)
        return names.canonical(stem), self.indices.dimensions(letters)

    def letters(self, name: tree.Name) -> tuple[str, ...]:
        if missing := names.forgotten_index(name.spelling, self.indices):
            raise fault(
                f"`{name.spelling}` looks subscripted, but `{missing}` is not a declared index",
                name.span,
                f"declare `index {missing} = ...`, or give the name another ending",
            )
        letters = names.split(name.spelling, self.indices)[1]
        self.indices.check_nesting(letters, name.span)
        self.indices.check_groups(letters, name.span)
        return letters

    def left_side(self, name: tree.Name) -> tuple[str, ...]:
        """The subscript of a name that a statement gives a value or a distribution."""
        if name.spelling in self.indices:
            raise fault(f"`{name.spelling}` is an index, so it cannot also be a variable", name.span, "rename one")
        if names.canonical(name.spelling) == "pi":
            raise fault("`pi` is the constant 3.14159..., so it cannot be a variable", name.span, "choose another name")
        letters = self.letters(name)
        if len(set(letters)) < len(letters):
            raise fault(
                f"the subscript of `{name.spelling}` repeats an index",
                name.span,
                "for pairs, declare two indices over the dimension: `index m, n = model`",
            )
        return letters

    def declare(self, statement: tree.Statement) -> None:
        name = statement.name
        is_data = isinstance(statement, tree.ReadData | tree.GiveData)
        letters = names.split(name.spelling, self.indices)[1]
        variable = Variable(name.spelling, letters, statement.span, statement.description, is_data=is_data)
        self.declared.setdefault(self.identity(name), variable)

    def variable(self, name: tree.Name) -> Variable:
        """The variable that a name reads. One that nothing defines is noted, and stood in for."""
        identity = self.identity(name)
        if identity in self.declared:
            return self.declared[identity]
        return self.undefined.setdefault(identity, Variable(name.spelling, self.letters(name), name.span))

    def reference(self, name: tree.Name) -> Ref:
        written: list[str | Pick] = list(letters := self.letters(name))
        for index, label in name.picks:
            if index.spelling not in written:
                left = [each for each in written if isinstance(each, str)]
                fix = f"it can be picked by {quoted(left, last='or')}" if left else ""
                raise fault(f"`{name.spelling}` has no index `{index.spelling}` to pick from", index.span, fix)
            pick = Pick(index.spelling, label.value, label.span)
            written = [pick if each == index.spelling else each for each in written]
        variable = self.variable(name)
        unused = list(range(len(letters)))
        at = []
        for own in variable.letters:
            dimension = self.indices[own].dimension
            place = next(place for place in unused if self.indices[letters[place]].dimension == dimension)
            unused.remove(place)
            at.append(written[place])
        return Ref(variable.name, tuple(at), span=name.span)

    def undefined_names(self) -> list[tuple[Problem, bool]]:
        """A problem for each name that nothing defines, and whether it looks like a slip of the pen."""
        known = [variable.name for variable in self.declared.values()]
        found = []
        for place, variable in enumerate(self.undefined.values()):
            # Comparing every pair of names would be slow, for advice that is never shown.
            known = known if place < MOST_SHOWN else []
            stem = self._stem(variable.name)
            slips = [name for name in known if _is_slip(stem, self._stem(name))]
            namesakes = [name for name in known if self._stem(name) == stem]
            fix = self.advice.get(variable.name) or suggest(variable.name, slips or namesakes or known)
            if namesakes and not fix:
                fix = f"the subscript is part of the name: the spec has {quoted(namesakes)}"
            fix = fix or f"define it (`{variable.name} = ...`), give it a prior (`~`), or read it (`data`)"
            found.append((Problem(f"`{variable.name}` is not defined", variable.span, fix), bool(slips)))
        return found

    def _stem(self, spelling: str) -> str:
        return names.canonical(names.split(spelling, self.indices)[0])


def _is_slip(stem: str, other: str) -> bool:
    if stem == other or min(len(stem), len(other)) < 3 or abs(len(stem) - len(other)) > 1:
        return False
    matcher = difflib.SequenceMatcher(None, stem.casefold(), other.casefold())
    return sum(block.size for block in matcher.get_matching_blocks()) >= max(len(stem), len(other)) - 1
