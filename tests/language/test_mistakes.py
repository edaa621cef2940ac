"""Bad specs and their exact messages, from the transcripts in `mistakes/`.

A case is `=== name`, the text of spec.interp, further files as `--- name`, a `$ interp ...` line, and what it prints.
To rewrite what is printed, run this file with Python; then read the diff.
"""

import contextlib
import io
import re
import shlex
import tempfile
from pathlib import Path

import pytest

from interp.cli import main

TRANSCRIPTS = sorted((Path(__file__).parent / "mistakes").glob("*.txt"))
CASE = re.compile(
    r"^=== (?P<name>[^\n]*)\n(?P<files>.*?)^\$ interp (?P<call>[^\n]*)\n(?P<said>.*?)(?=^=== |\Z)", re.M | re.S
)


def run(case):
    parts = ["spec.interp", *re.split(r"^--- (.*)\n", case["files"], flags=re.M)]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            Path(name).write_text(text, encoding="utf-8")
        with contextlib.redirect_stderr(io.StringIO()) as said:
            return main(shlex.split(case["call"])), said.getvalue() + "\n"


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=f"{path.stem}: {case['name']}")
        for path in TRANSCRIPTS
        for case in CASE.finditer(path.read_text(encoding="utf-8"))
    ],
)
def test_mistake(case):
    status, said = run(case)
    assert said.rstrip("\n") == case["said"].rstrip("\n")
    assert status == 2


if __name__ == "__main__":
    for path in TRANSCRIPTS:
        cases = CASE.finditer(path.read_text(encoding="utf-8"))
        text = "".join(case.string[case.start() : case.start("said")] + run(case)[1] for case in cases)
        path.write_text(text.rstrip("\n") + "\n", encoding="utf-8")
