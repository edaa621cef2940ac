"""A spec with all that it includes, and `--set` as one more file that includes it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from interp.errors import Problems, Span, fault, suggest
from interp.resources import shipped_specs
from interp.syntax import tree
from interp.syntax.parse import parse

LARGEST_FILE = 1_000_000
DEEPEST_INCLUDE = 30


@dataclass(frozen=True, eq=False)
class SpecFile:
    name: str
    text: str
    title: str
    statements: tuple[tree.Statement, ...]
    includes: tuple[SpecFile, ...]
    is_setting: bool = False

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
    reader = _Reader()
    file = reader.read(_locate(str(spec), Path(), None), None)
    reader.problems.raise_any()
    return file


def load_text(text: str, name: str) -> SpecFile:
    reader = _Reader()
    file = reader.parse(name, text.removeprefix("\ufeff").replace("\r\n", "\n"), Path())
    reader.problems.raise_any()
    return file


def with_settings(file: SpecFile, settings: Sequence[str]) -> SpecFile:
    """Each setting overrides all that came before it."""
    problems = Problems()
    for text in settings:
        with problems.collecting():
            layer = load_text(text, "--set")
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
    def __init__(self) -> None:
        self.problems = Problems()
        self._done: dict[Path, SpecFile] = {}
        self._open: list[Path] = []

    def read(self, path: Path, span: Span | None) -> SpecFile:
        identity = path.resolve()
        if identity in self._open:
            raise fault(f"{path.name} includes itself", span)
        if len(self._open) > DEEPEST_INCLUDE:
            raise fault(f"includes are nested more than {DEEPEST_INCLUDE} deep", span)
        if identity not in self._done:
            text = _read_text(path, span)
            self._open.append(identity)
            name = path.name if path in shipped_specs().values() else str(path)
            self._done[identity] = self.parse(name, text, path.parent)
            self._open.pop()
        return self._done[identity]

    def parse(self, name: str, text: str, folder: Path) -> SpecFile:
        title, statements, includes = "", [], []
        if len(text) > LARGEST_FILE:
            self.problems.add(f"{name} is longer than a spec may be ({LARGEST_FILE:,} characters)")
            text = ""
        for position, statement in enumerate(parse(name, text, self.problems)):
            if isinstance(statement, tree.Statement):
                statements.append(statement)
            elif isinstance(statement, tree.Include):
                with self.problems.collecting():
                    path = _locate(statement.path, folder, statement.span, self._open[-1] if self._open else None)
                    includes.append(self.read(path, statement.span))
            elif position == 0:
                title = statement.text
            else:
                self.problems.add(
                    "a string alone is the title, and the title comes first",
                    statement.span,
                    "to describe a statement, put the string after it on the same line",
                )
        return SpecFile(name, text, title, tuple(statements), tuple(includes))


def _read_text(path: Path, span: Span | None) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return file.read(LARGEST_FILE + 1)
    except UnicodeDecodeError:
        raise fault(f"{path} is not UTF-8 text", span, "a spec is a text file: save it as UTF-8") from None
    except OSError as error:
        raise fault(f"cannot read {path}: {error.strerror}", span) from None
