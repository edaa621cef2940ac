"""Names and axes in generated code. Each piece knows the index of each axis, so nothing broadcasts by position."""

from __future__ import annotations

import builtins
import keyword
import re
import unicodedata
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from interp.compile import layout
from interp.compile.helpers import reserved_names
from interp.compile.layout import Layout
from interp.model.functions import ATOM
from interp.model.model import Model

Axes = tuple[str, ...]


@dataclass(frozen=True)
class Code:
    text: str
    axes: Axes = ()
    precedence: int = ATOM

    def within(self, precedence: int) -> str:
        return self.text if self.precedence >= precedence else f"({self.text})"

    def indexed(self, axis: int, index: str, new_axes: Axes) -> Code:
        axes = (*self.axes[:axis], *new_axes, *self.axes[axis + 1 :])
        return Code(f"{self.within(ATOM)}[{':, ' * axis}{index}]", axes)


class Aligner:
    def __init__(self, model: Model) -> None:
        self.model, self._indices = model, model.indices
        self.layouts: dict[str, Layout] = {}
        """By identifier: every layout argument that the emitted code uses."""
        self._identifiers: dict[Hashable, str] = {}
        self._block: str | None = None
        """The index of which the code at hand sees only a slice."""
        self._taken = reserved_names() | {*keyword.kwlist, *vars(builtins), "model", "prepare"}
        for name in model.variables:
            self.identifier(name, name)

    def identifier(self, key: Hashable, wanted: str = "") -> str:
        """The Python name of a variable, or of anything else that has been given one."""
        if key not in self._identifiers:
            # Python reads identifiers in this normal form, so that `ϕ` is `φ`.
            name = re.sub(r"[^A-Za-z0-9_Α-ΡΣ-Ωα-ω]", "_", unicodedata.normalize("NFKC", wanted))
            while name in self._taken:
                name += "_"
            self._taken.add(name)
            self._identifiers[key] = name
        return self._identifiers[key]

    def shape(self, axes: Axes) -> str:
        sizes = {letter: self._argument(layout.size(self._indices[letter])) for letter in axes}
        if self._block in sizes:
            sizes[self._block] = f"len(range({sizes[self._block]})[{self.identifier(slice, 'block')}])"
        return f"[{', '.join(sizes.values())}]"

    def _argument(self, argument: Layout) -> str:
        name = self.identifier(argument, argument.name)
        self.layouts.setdefault(name, argument)
        return name

    def _frame(self, letters: Iterable[str], codes: Iterable[Code]) -> Axes:
        """Axes for a result over these indices, in an operand's order if that saves a transpose."""
        axes = self._indices.axes(self._indices.ordered(letters))
        return next((code.axes for code in codes if sorted(code.axes) == sorted(axes)), axes)

    def _aligned(self, code: Code, frame: Axes) -> Code:
        for axis, letter in reversed(list(enumerate(code.axes))):
            parent = self._indices.parent(letter)
            if letter not in frame:
                member = next(each for each in frame if self._indices.parent(each) == letter)
                code = code.indexed(axis, self._argument(layout.parent_of(self._indices[member])), (member,))
            elif parent and parent in frame and parent not in code.axes:
                runs = self._argument(layout.runs_by_parent(self._indices[letter]))
                code = code.indexed(axis, runs, (parent, letter))
        while twice := [letter for letter in code.axes if code.axes.count(letter) > 1]:
            first, second = [axis for axis, letter in enumerate(code.axes) if letter == twice[0]][:2]
            rest = (letter for axis, letter in enumerate(code.axes) if axis not in (first, second))
            code = Code(f"jnp.diagonal({code.text}, axis1={first}, axis2={second})", (*rest, twice[0]))
        order = [code.axes.index(letter) for letter in frame if letter in code.axes]
        if order != sorted(order):
            code = Code(f"{code.within(ATOM)}{'.T' if len(order) == 2 else f'.transpose{tuple(order)}'}", code.axes)
        slots = re.sub(r"^(None, )*(None)?|(, :)+$", "", ", ".join(":" if x in code.axes else "None" for x in frame))
        return (
            Code(f"{code.within(ATOM)}[{slots}]", frame) if "None" in slots else Code(code.text, frame, code.precedence)
        )

    @contextmanager
    def _in_blocks_of(self, letter: str | None) -> Iterator[None]:
        outer, self._block = self._block, letter
        try:
            yield
        finally:
            self._block = outer

    def _one_block(self, code: Code) -> Code:
        if self._block not in code.axes:
            return code
        return code.indexed(code.axes.index(self._block), self.identifier(slice, "block"), (self._block,))
