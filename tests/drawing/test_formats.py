"""The commands, and the files that they write."""

import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pygraphviz
import pytest

import interp
from interp.render.diagram.typeset import PREAMBLE, Caption, compiler
from interp.render.equations.legible import legible
from interp.render.equations.symbols import GREEK, label

STARTS = {"svg": b"<svg", "pdf": b"%PDF", "png": b"\x89PNG", "dot": b"// Random", "tex": b"% Written by interp"}
AWKWARD = ["</svg><b>&amp;", r"\N \G \ #x $y$ %", "]) #panic() //", "a_b^c {~} 中文"]


def awkward_spec(text):
    return interp.parse(f"“{text}”\nindex k = [“{text}”]\nx_k ~ N(k == “{text}”, 1) “{text}”")


def svg_texts(svg):
    return [
        "".join(each.itertext())
        for each in ElementTree.fromstring(svg).iter()
        if each.tag.endswith(("}text", "}title"))
    ]


@pytest.mark.parametrize("suffix", STARTS)
def test_the_ending_chooses_the_format(cli, tmp_path, suffix):
    ran = cli("draw", "random_effects", "-o", f"model.{suffix}")
    assert (ran.status, ran.out, ran.err) == (0, "", "")
    assert (tmp_path / f"model.{suffix}").read_bytes().startswith(STARTS[suffix])


def test_without_a_file_the_commands_print(cli):
    spec = interp.load("fixed_effects", set="sigma = 2")
    for command, key, expected in (("draw", "svg", spec.draw().to_svg()), ("latex", "latex", str(spec.latex()))):
        assert cli(command, "fixed_effects", "--set", "sigma = 2").out == expected
        assert json.loads(cli(command, "fixed_effects", "--set", "sigma = 2", "--json").out) == {key: expected}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("draw random_effects -o model.jpg", "end the name in one of .svg .pdf .png .dot .tex"),
        ("draw random_effects -o nowhere/model.svg", "there is no folder nowhere"),
        ("draw random_effects --width wide -o model.svg", "choose one-column or two-column"),
        ("latex random_effects -o model.pdf", "end the name in .tex"),
    ],
)
def test_a_bad_call_is_explained_and_writes_nothing(cli, tmp_path, arguments, message):
    ran = cli(*arguments.split())
    assert ran.status == 2 and message in ran.err
    assert not list(tmp_path.iterdir())


def test_a_spec_without_variables_cannot_be_drawn():
    with pytest.raises(interp.InterpError, match="nothing to draw"):
        interp.parse("index m = model").draw()


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_svg(text):
    found = svg_texts(awkward_spec(text).draw(distributions=True, descriptions=True).to_svg())
    assert text in found and f"x_k: {text}" in found and f"k ∈ {{{text}}}" in found


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_dot(text):
    graph = pygraphviz.AGraph(string=awkward_spec(text).draw(distributions=True, descriptions=True).to_dot())
    assert graph.nodes() == ["x_k"]
    assert text in svg_texts(graph.draw(format="svg", prog="dot"))


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text_in_html(text):
    page = ElementTree.fromstring(f"<page>{awkward_spec(text)._repr_html_()}</page>")
    assert {"strong", "td", "mtext"} <= {each.tag for each in page.iter() if each.text == text}


def test_dot_has_every_arrow_and_puts_each_node_in_its_plates():
    diagram = interp.load("joint_constraints").draw()
    graph = pygraphviz.AGraph(string=diagram.to_dot())
    assert set(graph.edges()) == set(diagram.layout.arrows)

    def depth(cluster, name):
        return sum(1 + depth(inner, name) for inner in cluster.subgraphs() if inner.has_node(name))

    assert all(depth(graph, node.name) == len(node.letters) for node, _ in diagram.layout.nodes)


def test_the_fonts_have_every_character_that_is_let_through():
    every = label(legible("".join(map(chr, range(0x3000)))))
    source = PREAMBLE + "".join(f"#{Caption(each, ())}\n" for each in (every, *GREEK.values()))
    # Under this standard, Typst refuses to print a missing glyph.
    assert compiler(source).compile(format="pdf", pdf_standards=["a-2b"], timestamp=0)


def test_characters_beyond_the_fonts_are_reported():
    spec = interp.parse('x ~ N(0, 1) "CO₂ in °C, Wałęsa, 中"')
    assert legible("CO₂ in °C, Wałęsa, 中") == "CO₂ in °C, Wałesa, ?"
    assert spec.draw().warnings == []
    expected = ["these characters cannot be typeset, and show as ?: 中"]
    assert spec.draw(descriptions=True).warnings == spec.latex().warnings == expected


def run_alone(script, folder, hash_seed=0):
    """With no program on the path, so without Graphviz or LaTeX."""
    environment = os.environ | {"PATH": "", "PYTHONHASHSEED": str(hash_seed)}
    script = f"import sys; from interp.cli import main\n{script}\nprint(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], cwd=folder, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return set(ran.stdout.split())


def test_every_run_writes_the_same_bytes_without_heavy_libraries(tmp_path):
    script = f"""
for suffix in {list(STARTS)}: assert not main(["draw", "process_bias", "-o", "a." + suffix])
assert not main(["latex", "process_bias", "-o", "b.tex"])"""
    written = []
    for seed in (1, 2):
        assert not run_alone(script, tmp_path, seed) & {"jax", "numpy", "matplotlib"}
        written.append({path.name: path.read_bytes() for path in tmp_path.iterdir()})
    assert written[0] == written[1]


def test_check_loads_nothing_for_drawing(tmp_path):
    loaded = run_alone('assert not main(["check", "random_effects"])', tmp_path)
    assert not loaded & {"typst", "kiwisolver", "pylatexenc", "interp.render.diagram", "interp.render.equations"}
