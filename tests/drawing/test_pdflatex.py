"""The equations and the TikZ compile."""

import re
import shutil
import subprocess

import pytest

import interp
from interp.render.equations.symbols import GREEK

pytestmark = pytest.mark.skipif(
    not (shutil.which("pdflatex") and shutil.which("pdftotext")),
    reason="needs pdflatex with TikZ and booktabs, and pdftotext: see docs/diagrams.md",
)


@pytest.fixture
def printed(tmp_path):
    """The text of each page."""

    def run(source):
        (tmp_path / "a.tex").write_text(source, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "a.tex"]
        subprocess.run(command, cwd=tmp_path, capture_output=True)
        log = (tmp_path / "a.log").read_text(errors="replace")
        assert not re.findall(r"^(?:!|Missing character|Overfull \\hbox).*", log, re.MULTILINE)
        pages = subprocess.run(["pdftotext", "a.pdf", "-"], cwd=tmp_path, capture_output=True, text=True, check=True)
        return pages.stdout.split("\f")[:-1]

    return run


def paper(fragments):
    preamble = r"\documentclass{article}\usepackage[margin=1cm]{geometry}\usepackage{amsmath,array,booktabs,tikz}"
    return "\n\n".join([preamble, r"\begin{document}", *fragments, r"\end{document}"])


def test_every_shipped_spec_goes_into_a_paper(printed):
    specs = list(map(interp.load, interp.specs()))
    options = {"distributions": True, "legend": True, "mark_includes": True, "width": "two-column", "fragment": True}
    fragments = [*(str(x.latex(fragment=True)) for x in specs), *(x.draw(**options).to_tikz() for x in specs)]
    assert "".join(printed(paper(fragments))).count("Prior or value") >= len(specs)


def test_a_diagram_is_one_page(printed):
    assert len(printed(interp.load("joint_constraints").draw(width="one-column").to_tikz())) == 1


def test_every_greek_letter_and_long_sums_fit(printed):
    names = [name for name in GREEK if name != "pi"]
    spec = interp.parse("".join(f"{name} ~ N(0, 1)\n" for name in names) + "x = " + " + ".join(names * 2))
    assert "ω" in "".join(printed(str(spec.latex())))


def test_users_text_stays_text(printed):
    text = r"\relax{a}&#%|--<b>"
    spec = interp.parse(f'"{text}"\nindex k = ["{text}"]\nx_k ~ N(k == "{text}", 1) "{text}"')
    assert "".join(printed(str(spec.latex()))).count(text) == 5
    assert "".join(printed(spec.draw(distributions=True, descriptions=True).to_tikz())).count(text) == 2


def test_any_character_compiles(printed):
    characters = [chr(code) for code in range(0x20, 0x2300) if chr(code).isprintable() and chr(code) != '"']
    lines = (" ".join(characters[start : start + 200]) for start in range(0, len(characters), 200))
    spec = interp.parse("\n".join(f'x{number} = 1 "{line}"' for number, line in enumerate(lines)))
    assert "Description" in "".join(printed(str(spec.latex())))
