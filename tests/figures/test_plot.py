"""`interp plot` as a user meets it."""

import io
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import pandas as pd
import pytest
from matplotlib.text import Text

import interp
from interp.render.figures.choose import KINDS


def svg_text(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def assert_tidy(figure):
    """No text leaves the page, or lies on other text."""
    drawn = []
    for text in figure.findobj(Text):
        text.draw = lambda renderer, text=text: drawn.append(text)
    figure.draw_without_rendering()
    boxes = [(x.get_text(), x.get_window_extent().padded(-1)) for x in set(drawn) if x.get_visible() and x.get_text()]
    assert len(boxes) > 5
    for place, (text, box) in enumerate(boxes):
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
        assert not [other for other, its in boxes[:place] if box.overlaps(its)], text


def test_the_csv_is_the_figures_numbers(cli, hierarchy):
    done = cli("plot", hierarchy.path, "-o", "figure.pdf", "--csv", "numbers.csv")
    assert done.status == 0 and done.out == "" and "Probability density of truth" in done.err
    written, drawn = pd.read_csv("numbers.csv"), interp.plot(hierarchy.path).numbers
    pd.testing.assert_frame_equal(written[["x", "y", "q50"]], drawn[["x", "y", "q50"]], rtol=1e-12)
    assert cli("plot", hierarchy.path, "--csv").out == Path("numbers.csv").read_text()


def test_files_are_vector_graphics_and_reproducible(hierarchy, tmp_path):
    for name in ("a.pdf", "b.pdf", "a.svg", "b.svg"):
        hierarchy.result.plot().save(tmp_path / name)
    pdf, svg = (tmp_path / "a.pdf").read_bytes(), (tmp_path / "a.svg").read_bytes()
    assert (pdf, svg) == ((tmp_path / "b.pdf").read_bytes(), (tmp_path / "b.svg").read_bytes())
    assert b"/Type3" not in pdf and b"/Subtype /Image" not in pdf and b"<image" not in svg


def test_units_and_labels(hierarchy, series, awkward):
    assert hierarchy.result.plot().axes[0].get_xlabel() == r"ECS: true value, $\mathrm{truth}$ (K)"
    assert hierarchy.result.plot(units="W m-2", label="Forcing").axes[0].get_xlabel() == "Forcing (W m⁻²)"
    assert series.plot().axes[0].get_ylabel().endswith("(°C)")
    with pytest.raises(interp.InterpError, match="different units"):
        interp.plot([hierarchy.result, awkward.result])


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--kind", "fan"], "the kinds that apply are `posterior`, `forest`, `prior` and `predictive`"),
        (["--kind", "constraint"], "states no relation"),
        (["--kind", "sensitivity"], "needs the result of `interp sensitivity`"),
        (["--kind", "forrest"], "did you mean `forest`?"),
        (["--var", "trut"], "did you mean `truth`?"),
        (["--var", "own_q[M99]"], "has no label `M99`"),
        (["--select", "year=2000"], "no dimension `year`"),
        (["--select", "model=M1"], "nothing that this figure shows runs over `model`"),
        (["--units", "TCR=K"], "have a `TCR`"),
        (["--width", "wide"], "there is no width"),
        (["--xlim", "3", "1"], "the lower first"),
        (["--name", "a", "--name", "b"], "one distinct name for each result"),
        (["-o", "figure.doc"], "must end in .pdf, .svg or .png"),
        (["--csv", "data.csv"], "is not the numbers of a figure"),
        (["data.csv"], "cannot read data.csv as a result"),
    ],
)
def test_bad_calls_write_nothing(cli, hierarchy, arguments, words):
    Path("data.csv").write_text("model,ECS\nA,1\n")
    done = cli("plot", hierarchy.path, "-o", "figure.pdf", *arguments)
    assert done.status == 2 and words in done.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"data.csv": "model,ECS\nA,1\n"}


def test_a_result_is_never_overwritten(cli, hierarchy):
    Path("result.pdf").write_bytes(before := hierarchy.path.read_bytes())
    assert cli("plot", "result.pdf", "-o", "result.pdf").status == 2
    assert Path("result.pdf").read_bytes() == before


def test_an_untrustworthy_fit_is_marked(cli, untrusted, hierarchy):
    assert cli("plot", untrusted, "-o", "figure.svg", "--csv", "numbers.csv").status == 3
    assert any("NOT TRUSTWORTHY" in text for text in svg_text(Path("figure.svg").read_text("utf-8")))
    assert set(pd.read_csv("numbers.csv")["caution"]) == {"NOT TRUSTWORTHY"}
    assert interp.plot([hierarchy.path, untrusted]).caption.startswith("NOT TRUSTWORTHY (untrusted).")


def test_a_prior_only_fit_is_marked_and_has_no_made_up_models(hierarchy):
    figure = hierarchy.spec.fit(prior_only=True).plot()
    assert [text.get_text() for text in figure.texts] == ["Priors only"]
    assert set(figure.numbers["element"]) == {"density", "interval"}


@pytest.mark.filterwarnings("error:Glyph")
def test_users_text_stays_text(awkward):
    figure = awkward.result.plot("forest", title=awkward.text, width="two-column")
    shown = svg_text(figure.to_svg())
    assert {awkward.text, *awkward.models[:-1], "[U+6A21][U+578B]", "v ($US <b>)"} <= set(shown)
    assert {"'=1+A1", *awkward.models[1:]} <= set(pd.read_csv(io.StringIO(figure.to_csv()))["label"])
    assert {"_a $x$", "b"} <= set(svg_text(interp.plot({"_a $x$": awkward.result, "b": awkward.result}).to_svg()))


def test_matplotlibs_settings_are_neither_used_nor_changed(hierarchy):
    plain = hierarchy.result.plot().to_svg()
    with matplotlib.rc_context({"font.size": 30, "axes.grid": True}):
        before = matplotlib.rcParams.copy()
        assert hierarchy.result.plot().to_svg() == plain
        assert matplotlib.rcParams.copy() == before


def test_only_what_is_needed_is_imported(hierarchy, tmp_path):
    program = f"""
import sys
from interp.cli import main
main(["check", "random_effects"])
assert not {{"matplotlib", "jinja2", "xarray"}} & set(sys.modules)
assert main(["plot", {str(hierarchy.path)!r}, "-o", "figure.png"]) == 0
assert not {{"jax", "matplotlib.pyplot"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True, capture_output=True)


def test_the_help_names_every_kind(cli):
    assert not [kind for kind in KINDS if kind not in cli("plot", "--help").out]


@pytest.mark.parametrize("width", ["one-column", "two-column"])
def test_no_text_overlaps_or_is_cut_off(hierarchy, constraint, series, sensitivity, width):
    title = "A title that is long enough to need a second line in one column of a journal"
    for found, kinds in (
        (hierarchy.result, ["posterior", "forest"]),
        (constraint.result, ["constraint", "prior", "predictive"]),
        (series, ["fan"]),
        (sensitivity, ["sensitivity", "influence"]),
    ):
        for kind in kinds:
            assert_tidy(figure := found.plot(kind, width=width, title=title))
            assert figure.get_figwidth() * 2.54 == pytest.approx(8.3 if width == "one-column" else 17)


def test_real_constraints_with_correlated_scatter(shared):
    data = {"runs": shared / "data/cmip/ecs_cmip6.csv", "constraints": shared / "data/cmip/constraints_cmip6.csv"}
    result = interp.load(shared / "acceptance/specs/joint_constraints.interp").fit(data, draws=1000)
    numbers = (figure := result.plot()).numbers
    observed = numbers[numbers["element"] == "observed"]
    assert observed[["panel", "y", "sd"]].values.tolist() == [
        ["Y_mk[BRI]", -0.96, 0.1338],
        ["Y_mk[ZHA]", -1.28, 0.1867],
    ]
    band = numbers[(numbers["element"] == "scatter") & (numbers["panel"] == "Y_mk[ZHA]")]
    scatter = float(result.posterior["tau_k"].sel(k="ZHA").mean())
    assert (band["q95"] - band["q05"]).min() == pytest.approx(2 * 1.645 * scatter, rel=0.08)
    assert_tidy(figure)
    assert_tidy(result.plot("forest"))
