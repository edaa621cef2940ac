"""A spec with all that it includes, and `--set` as one more file that includes it."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interp.errors import InterpError, Problem, Problems, Span, fault, suggest
from interp.limits import DEEPEST_INCLUDE, MOST_CHARACTERS
from interp.resources import shipped_specs
from interp.syntax import tree
from interp.syntax.parse import parse
from interp.syntax.size import Size, TooLarge
from interp.text import printable
from interp.wording import listing

# Without such a statement, the other statements still read as they were meant. Not so without an index or include.
_SELF_CONTAINED = re.compile(r"(replace\s+)?(\w+\s*[=~∼]|(data|target|keep|assess|solve|require|analog|source)\s)")


@dataclass(frozen=True, eq=False)
class SpecFile:
    name: str
    text: str
    title: str
    statements: tuple[tree.Statement, ...]
    includes: tuple[SpecFile, ...]
    mistakes: tuple[Problem, ...] = ()
    """Of the statements that could not be parsed. They are reported together with the faults of the rest."""
    is_setting: bool = False
    size: Size = dataclasses.field(default_factory=Size, repr=False)
    """Of the whole spec that this file was read for."""

    def with_includes(self) -> list[SpecFile]:
        """This file, then each file that it includes, directly or not, once."""
        found: dict[SpecFile, None] = {}
        waiting = [self]
        while waiting:
            if (file := waiting.pop()) not in found:
                found[file] = None
                waiting += reversed(file.includes)
        return list(found)


def load_file(spec: str | Path) -> SpecFile:
    """The file at this path, else the shipped spec of this name."""
    reader = _Reader(Size())
    return reader.finish(reader.read(_locate(str(spec), Path(), None), None))


def title_of(path: Path) -> str:
    """That of a shipped spec, whose first line it is."""
    return load_text(_read_text(path, None).partition("\n")[0], path.name).title


def load_text(text: str, name: str, size: Size | None = None) -> SpecFile:
    """`size` is that of what has been read before."""
    reader = _Reader(size or Size())
    return reader.finish(reader.parse(name, re.sub("\r\n?", "\n", text.removeprefix("\ufeff")), Path()))


def with_settings(file: SpecFile, settings: Sequence[str]) -> SpecFile:
    """Each setting overrides all that came before it."""
    problems = Problems()
    for text in settings:
        (size := dataclasses.replace(file.size)).add_include(None)
        with problems.collecting():
            layer = load_text(text, "--set", size)
            if layer.mistakes:
                raise InterpError(*layer.mistakes)
            if layer.includes or not (layer.statements or layer.title):
                raise fault(f"--set takes a statement to put in the spec, not {text!r}", fix="try --set 'rho = 0.5'")
            file = dataclasses.replace(layer, includes=(file,), is_setting=True)
    problems.raise_any()
    return file


def _locate(name: str, folder: Path, span: Span | None, includer: Path | None = None) -> Path:
    shipped = shipped_specs()
    stem = name.removesuffix(".interp")
    for path in (folder / name, folder / f"{stem}.interp", shipped.get(stem)):
        try:
            # A user's `random_effects.interp` may include the shipped spec of the same name.
            if path and path.is_file() and not (stem in shipped and path.resolve() == includer):
                return path
        except OSError as error:
            raise fault(f"cannot look for the spec: {error.strerror}", span) from None
    nearby = [str(Path(name).parent / path.name) for path in (folder / name).parent.glob("*.interp")]
    raise fault(
        f"`{name}` is neither a spec file nor a shipped spec", span, suggest(name, [*nearby, *shipped], "there are")
    )


class _Reader:
    def __init__(self, size: Size) -> None:
        self.problems, self._size = Problems(), size
        self._done: dict[Path, SpecFile] = {}
        self._open: list[Path] = []

    def finish(self, root: SpecFile) -> SpecFile:
        if self.problems.found:
            self.problems.found += (mistake for file in root.with_includes() for mistake in file.mistakes)
        self.problems.raise_any()
        return root

    def read(self, path: Path, span: Span | None) -> SpecFile:
        identity = path.resolve()
        if identity in self._open:
            through = [each.name for each in self._open[self._open.index(identity) + 1 :]]
            raise fault(f"{path.name} includes itself" + f", through {listing(through)}" * bool(through), span)
        if len(self._open) > DEEPEST_INCLUDE:
            raise fault(f"includes are nested more than {DEEPEST_INCLUDE} deep", span)
        if identity not in self._done:
            text = _read_text(path, span)
            self._open.append(identity)
            name = path.name if path in shipped_specs().values() else printable(str(path))
            self._done[identity] = self.parse(name, text, path.parent)
            self._open.pop()
        return self._done[identity]

    def parse(self, name: str, text: str, folder: Path) -> SpecFile:
        title, statements, includes, mistakes = "", [], [], []
        self._size.add_text(text)
        if broken := re.search("[\ud800-\udfff]", text):
            raise fault(f"{name} is not UTF-8 text", Span(name, text, *broken.span()))
        # Editors show these as line ends, so what follows one must not pass for part of a comment.
        text = re.sub("[\x85\u2028\u2029]", "\n", text)
        for position, statement in enumerate(parse(name, text, self._size)):
            if isinstance(statement, tree.Statement):
                statements.append(statement)
            elif isinstance(statement, tree.Include):
                includes += self._included(statement, folder)
            elif isinstance(statement, tree.Unparsed):
                mistakes.append(statement.problem)
                if not _SELF_CONTAINED.match(statement.span.text):
                    self.problems.found.append(statement.problem)
            elif position == 0:
                title = statement.text
            else:
                self.problems.add(
                    "a string alone is the title, and the title comes first",
                    statement.span,
                    "to describe a statement, put the string after it on the same line",
                )
        return SpecFile(name, text, title, tuple(statements), tuple(includes), tuple(mistakes), size=self._size)

    def _included(self, include: tree.Include, folder: Path) -> list[SpecFile]:
        self._size.add_include(include.span)
        try:
            path = _locate(include.path, folder, include.span, self._open[-1] if self._open else None)
            return [self.read(path, include.span)]
        except InterpError as error:
            if isinstance(error.problems[0], TooLarge):
                raise
            self.problems.found += error.problems
            return []


def _read_text(path: Path, span: Span | None) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(MOST_CHARACTERS + 1)
    except UnicodeDecodeError:
        fix = "a spec is a text file: save it as UTF-8" + "\nthe spec comes first, and data go after --data" * (
            not span
        )
        raise fault(f"{path} is not UTF-8 text", span, fix) from None
    except OSError as error:
        raise fault(f"cannot read {path}: {error.strerror}", span) from None
