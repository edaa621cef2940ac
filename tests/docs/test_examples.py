"""Every fenced block of every page is run, as a reader would in an empty folder, or is listed here with the reason."""

import re
import runpy
from pathlib import Path

import mirror
import numpy as np
import pytest
import xarray as xr
from gather.archive import run, save
from pages import (
    PAGES,
    ROOT,
    Reader,
    all_commands,
    blocks_of,
    commands_in,
    lines_not_printed,
    prose_of,
    tables_in,
    text_of,
)

from docs import quoted

NOT_RUN = {
    ("README.md", "python3 -m venv"): ".ci/run runs these lines",
    ("CONTRIBUTING.md", "python3 -m venv"): "it installs, and runs these tests; .ci/run does the same",
    ("cells.md", "dask scheduler"): "it starts servers; tests/cells uses --scheduler on a cluster of its own",
    ("checks.md", "python -m pytest"): "the long forms of tests whose short forms run here",
    ("checks.md", "python benchmarks/"): "benchmarks take many minutes",
    ("inference.md", "text -> syntax tree"): "a diagram",
    ("inference.md", "[J r]"): "an equation",
    ("speed.md", "micromamba create"): "it installs the benchmark's peers",
    ("speed.md", "python benchmarks/"): "benchmarks take many minutes",
}

# For the worked studies on real data: how a command is changed, and how the tables are checked.
STUDIES = {
    "paper.md": (quoted.with_json, quoted.check_ranges),
    "league.md": (quoted.for_one_region, quoted.check_first_region),
    "weighting.md": (list, quoted.check_saved_results),
    "hot_models.md": (list, quoted.check_saved_results),
    "greenland.md": (list, quoted.check_saved_results),
}
SLOW = {*STUDIES, "calibrate.md", "choosing.md", "figures.md", "gallery.md"}


def is_listed(page, block):
    return any(page == name and block.text.startswith(start) for name, start in NOT_RUN)


def examples(page):
    return [block for block in blocks_of(page) if not is_listed(page, block)]


@pytest.mark.parametrize("page", PAGES)
def test_every_block_is_run_or_listed(page):
    fences = re.findall(r"^[ >]*(?:```|~~~)", text_of(page), re.MULTILINE)
    assert len(fences) == 2 * len(blocks_of(page)), "a fence is indented, or is not of three backticks"
    assert not [x.text for x in examples(page) if not x.file and x.kind not in Reader.ACTIONS], "add it to NOT_RUN"
    used = "\n".join(x.text for x in examples(page))
    assert not [x.file for x in examples(page) if x.file and x.file not in used], "no example reads this file"


@pytest.mark.parametrize(("page", "start"), NOT_RUN)
def test_what_is_not_run_has_valid_commands(page, start):
    blocks = [block for block in blocks_of(page) if block.text.startswith(start)]
    assert blocks
    for words, _ in (each for block in blocks for each in commands_in(block.text, {})):
        if words[0] == "interp":
            all_commands()[words[1]].make_context(words[1], words[2:])
        assert not [x for x in words if x.startswith(("benchmarks/", "tests/")) and not (ROOT / x).exists()]


def save_an_archive():
    def warming(year, *_):
        return 280 + (year > 2014) * 3

    save(Path("cmip6"), run(warming, 1850, 2014), run(warming, 2015, 2100, experiment="ssp585"))
    series = run().mean(["lat", "lon"]).drop_attrs(deep=False)
    save(Path("series"), **{"tas.Amon.A.historical.r1i1p1f1.global": series})


@pytest.mark.parametrize(
    "page", [pytest.param(page, marks=[pytest.mark.slow] * (page in SLOW)) for page in PAGES if examples(page)]
)
def test_a_reader_can_follow_the_page(page, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks, (adapt, check_tables) = examples(page), STUDIES.get(page, (list, None))
    if page in STUDIES:
        for file in (request.getfixturevalue("shared") / "data").glob("*/*"):
            if f"`{file.name}`" in prose_of(page):
                Path(file.name).symlink_to(file)
    if page == "gather.md":
        save_an_archive()

    with mirror.serving(monkeypatch) as server:
        if any(re.search(r"interp datasets \w|fetch_dataset", block.text) for block in blocks):
            server.files = mirror.published(request.getfixturevalue("shared"))
        (reader := Reader(adapt)).follow(blocks)

    if check_tables:
        check_tables(blocks)
    if page == "gather.md":
        np.testing.assert_allclose(xr.load_dataset("maps.nc").tas, np.full((1, 1, 36, 72), 3))
        xr.testing.assert_identical(reader.names["gsat"], xr.load_dataset("gsat.nc"))
    images = re.findall(r"\]\(gallery/(.*?)\)", prose_of(page))
    assert not [name for name in images if not Path(name).exists()]


@pytest.mark.parametrize(
    ("printed", "is_like"),
    [
        ("X  3.55  0.81  3130  real", True),
        ("X  3.95  0.81  3130  real", False),
        ("X  3.55  0.81  2000  real", False),
        ("X  3.55  0.81  3130  fake", False),
        ("X  3.55  0.81  real", False),
    ],
)
def test_shown_output_may_differ_by_monte_carlo_error_alone(printed, is_like):
    heading = "   mean    sd   ess\n"
    shown = f"{heading}X  3.52  0.80  3137  real\nk is ... for 20 models"
    assert (not lines_not_printed(shown, f"{heading}{printed}\nk is -0.3 for 20 models")) == is_like


@pytest.mark.slow
def test_the_candidates_of_the_league_are_those_of_the_script(shared):
    script = runpy.run_path(str(ROOT / "benchmarks" / "constraint_candidates.py"))
    (table,) = (rows for rows in tables_in(text_of("league.md")) if "candidate" in rows[0])
    skills = {row["candidate"]: float(row["from 1951"]) for row in table}
    assert list(skills) == list(script["CANDIDATES"])
    cases, names = script["read"](shared / "data" / "regional" / "cmip5_tas_europe.nc")
    for name in ("regression on both", max(skills, key=skills.get)):
        skill, _ = script["score"](script["CANDIDATES"][name], cases, 1951, np.array(names))
        assert skill == pytest.approx(skills[name], abs=0.0005)
