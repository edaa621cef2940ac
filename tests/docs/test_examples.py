"""Follows pages from the top in an empty folder: files are saved, commands run, and what is shown must appear."""

import re
import subprocess
import sys

import pytest
from pages import DOCS, ROOT, run_shell

import interp
from interp.cli.commands import interp as commands

BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def wording(text):
    """Without the figures, whose last digits vary between machines."""
    return {" ".join(re.sub(r"-?\d[\d.,]*", "#", line).split()) for line in text.splitlines()}


@pytest.mark.parametrize("page", ["tutorial.md", "specs.md", "data.md", "verify.md", "cells.md"])
def test_a_reader_can_follow_the_page(page, tmp_path):
    printed, program = "", ""
    for name, kind, text in BLOCK.findall((DOCS / page).read_text("utf-8")):
        if name:
            (tmp_path / name).write_text(text, "utf-8")
        elif kind == "sh":
            printed = run_shell(f"exec 2>&1\n{text}", tmp_path)
        elif kind == "text":
            assert wording(text) <= wording(printed), printed
        elif kind == "python":
            program += text
    assert printed
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`.*?`", "", page.read_text("utf-8"), flags=re.DOTALL)
    assert not [x for x in re.findall(r"\]\(([\w./-]+)(?:#.*?)?\)", prose) if not (page.parent / x).exists()]


def test_every_command_and_shipped_spec_is_in_the_docs():
    assert not [x for x in commands.commands if f"`{x} " not in (DOCS / "commands.md").read_text("utf-8")]
    assert not [x for x in interp.specs() if f"`{x}`" not in (DOCS / "specs.md").read_text("utf-8")]
