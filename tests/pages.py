"""The pages of the manual, and a reader who follows one. CONTRIBUTING.md says how an example is written."""

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

import interp
from interp.cli import commands, main

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = {path.name: path for path in [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(DOCS.glob("*.md"))]}

_BLOCK = re.compile(r"(?:^`([\w.]+)`:\n\n)?^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_NUMBER = re.compile(r"(?<![\w.])([-+]?\d(?:[\d,]*\d)?(?:\.\d+)?)")


@dataclass
class Block:
    file: str
    """The name under which the reader saves it, if any."""
    kind: str
    text: str
    after: str
    """The page from here to the next block."""
    outputs: list[str] = field(default_factory=list)
    """What each of its commands wrote to stdout, once it has run."""


def text_of(page):
    return PAGES[page].read_text("utf-8")


def blocks_of(page):
    parts = _BLOCK.split(text_of(page))
    return [Block(*parts[start : start + 4]) for start in range(1, len(parts), 4)]


def prose_of(page):
    return _BLOCK.sub("", text_of(page))


def tables_in(text):
    """Each as a list of rows, and each row as its cells by heading."""
    for table in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
        header, _, *rows = ([cell.strip(" `*") for cell in re.split(r"(?<!\\)\|", x)[1:-1]] for x in table.splitlines())
        yield [dict(zip(header, row, strict=True)) for row in rows]


def commands_in(script, variables):
    """Each command's words and its expected exit status. Of the shell, pages use `NAME='...'`, `&&` and `>` alone."""
    for line in script.replace("\\\n", " ").splitlines():
        if assignment := re.fullmatch(r"(\w+)='(.*)'", line):
            variables[assignment[1]] = assignment[2]
            continue
        status = re.search(r"#.*status (\d+)", line)
        quoted = re.sub(r'"\$(\w+)"', lambda name: shlex.quote(variables[name[1]]), line)
        for command in Template(quoted).safe_substitute(variables).split(" && "):
            if words := shlex.split(command, comments=True):
                yield words, int(status[1]) if status else 0


class Reader:
    """Works in the current folder, and in this process, since starting interp anew would take most of the time."""

    def __init__(self, adapt=lambda words: words):
        self.adapt, self.variables, self.names, self.printed = adapt, {}, {}, ""

    def follow(self, blocks):
        for block in blocks:
            if block.file:
                Path(block.file).write_text(block.text, "utf-8")
            else:
                self.ACTIONS[block.kind](self, block)

    def _run(self, block):
        self.printed = ""
        for words, expected in commands_in(block.text, self.variables):
            words, file = (words[:-2], words[-1]) if ">" in words else (words, None)
            status, out, err = _interp(self.adapt(words)[1:]) if words[0] == "interp" else _program(words)
            assert status == expected, f"{shlex.join(words)}\n{out}\n{err}"
            if file:
                Path(file).write_text(out, "utf-8")
            block.outputs.append(out)
            self.printed += err + out

    def _execute(self, block):
        with contextlib.redirect_stdout(io.StringIO()) as out:
            exec(block.text, self.names)
        self.printed = out.getvalue()

    def _execute_cells(self, block):
        from IPython.core.interactiveshell import InteractiveShell
        from traitlets.config import Config

        shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}), ipython_dir=".")
        try:
            for cell in ("%load_ext interp", block.text):
                shell.run_cell(cell).raise_error()
        finally:
            shell.cleanup()
            InteractiveShell.clear_instance()

    def _check(self, block):
        assert interp.parse(block.text).check().to_dict()["complete"], block.text

    def _compare(self, block):
        missing = lines_not_printed(block.text, self.printed)
        assert not missing, "\n".join(["the page shows", *missing, "but the output is", self.printed])

    ACTIONS = {"sh": _run, "python": _execute, "ipython": _execute_cells, "interp": _check, "text": _compare}  # noqa: RUF012


def _interp(arguments):
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        return main(arguments), out.getvalue(), err.getvalue()


def all_commands():
    """Click's, by name. They register when the first one is run."""
    _interp(["--version"])
    return commands.interp.commands


def _program(words):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(words, env=os.environ | {"PATH": path}, capture_output=True, encoding="utf-8")
    return done.returncode, done.stdout, done.stderr


def lines_not_printed(shown, printed):
    """The words must be the same, but for `...`, and the figures as near as those of two seeds."""
    missing, sd_ends = [], None
    for line in filter(str.strip, shown.splitlines()):
        if heading := re.search(r"  sd  ", line):
            sd_ends = heading.end() - 2
        sd = re.search(r"  (\d+\.\d+)$", line[:sd_ends]) if sd_ends else None
        if not any(_is_like(line, other, float(sd[1]) if sd else None) for other in printed.splitlines()):
            missing.append(line)
    return missing


def _is_like(shown, printed, sd):
    parts = _NUMBER.split(" ".join(shown.split()))
    pattern = _NUMBER.pattern.join(re.escape(words).replace(r"\.\.\.", ".*?") for words in parts[::2])
    if not (found := re.fullmatch(pattern, " ".join(printed.split()))):
        return False
    for quoted, figure in zip(parts[1::2], found.groups(), strict=True):
        first, second = (float(each.replace(",", "")) for each in (quoted, figure))
        # Between two runs of 3,000 effective draws, 4.5 standard errors of a 5% quantile are a quarter of the sd.
        allowed = 0.15 * abs(first) if sd is None else max(sd / 4, 0.05 * abs(first))
        if abs(first - second) > allowed + rounding(quoted):
            return False
    return True


def rounding(figure):
    return 0.5 * 10 ** -len(figure.partition(".")[2])
