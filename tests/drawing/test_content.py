"""What a diagram shows."""

import re

import pytest

import interp
from interp.render.equations.linear import plain

SPEC = """
index m = [A, B, C]
data y_m = [1, 2, 3]; data size_m = [1, 1, 2]
X ~ Normal(0, 10)   "real-world value"
sigma = 0.1
scale_m = sigma*size_m
b_m ~ N(0, scale_m^2)
half_m = b_m/2; X_m = X + half_m
y_m = X_m + eps_m; eps_m ~ N(0, sigma^2)
twice = 2*X
assess twice ~ Normal(3, 1)
target X, twice
"""


def nodes(spec, **options):
    return {node.name: node for node, _ in spec.draw(**options).layout.nodes}


def arrows(spec, **options):
    return {" > ".join(edge) for edge in spec.draw(**options).layout.arrows}


def test_each_kind_of_node_has_its_own_look():
    looks = {name: node.look for name, node in nodes(interp.parse(SPEC)).items()}
    kinds = {"b_m": "latent", "y_m": "observed", "X_m": "deterministic", "size_m": "data", "sigma": "fixed"}
    kinds |= {"X": "latent target", "twice": "deterministic target"}
    assert {name: looks[name].name for name in kinds} == kinds
    assert len({(x.is_round, x.fill, x.ink, x.weight) for x in map(looks.get, kinds)}) == len(kinds)


def test_arrows_follow_the_equations_as_written():
    assert arrows(interp.parse(SPEC)) == {
        *("sigma > scale_m", "size_m > scale_m", "scale_m > b_m", "b_m > half_m", "half_m > X_m", "X > X_m"),
        *("X_m > y_m", "eps_m > y_m", "sigma > eps_m", "X > twice", "twice > assessment 1"),
    }


def test_hiding_definitions_keeps_every_path_and_the_targets():
    assert arrows(interp.parse(SPEC), hide_definitions=True) == {
        *("sigma > b_m", "size_m > b_m", "b_m > y_m", "X > y_m"),
        *("eps_m > y_m", "sigma > eps_m", "X > twice", "twice > assessment 1"),
    }


def test_a_fixed_point_is_a_cycle_and_an_ensemble_is_random():
    spec = interp.parse("""
        index m = [A, B]; data y_m = [1, 2]
        w_m = 1/(1 + (y_m - c)^2); solve c = mean(y_m, m, weights=w_m) from 0
        X ~ Ensemble(y_m, over=m, weights=w_m)""")
    assert arrows(spec) == {"y_m > w_m", "c > w_m", "w_m > c", "y_m > c", "y_m > X", "w_m > X"}
    assert nodes(spec)["X"].look.name == "latent"
    assert arrows(spec, hide_definitions=True) == {"y_m > X"}


def test_distributions_and_descriptions_show_only_when_asked_for():
    def notes(**options):
        return list(map(plain, nodes(interp.parse(SPEC), **options)["X"].notes))

    assert notes() == []
    assert notes(distributions=True) == ["∼ N(0, 10^2)"]
    assert notes(descriptions=True) == ["real-world value"]


def test_included_files_are_set_apart_but_replacements_and_settings_are_not():
    spec = interp.load("student_t_variability", set="s = 1")
    marked = {name for name, node in nodes(spec, mark_includes=True).items() if "included" in node.look.name}
    assert marked == {"X", "sigma_m", "X_m", "b_m", "y_mj"}
    assert "from random_effects.interp" in spec.draw(mark_includes=True).to_svg()


def test_data_give_the_sizes_of_plates(tmp_path):
    (path := tmp_path / "runs.csv").write_text("model,member,ECS\nA,r1,3\nA,r2,3.1\nB,r1,4\nC,r1,9\n")
    layout = interp.load("random_effects", set='keep m where m != "C"').draw(path).layout
    assert [plain(text) for text, _ in layout.labels] == ["model m (2)", "member j (3 in all)"]


@pytest.mark.parametrize("greyscale", [True, False])
def test_greyscale_has_no_colour(greyscale):
    svg = interp.load("student_t_variability").draw(greyscale=greyscale, mark_includes=True, legend=True).to_svg()
    colours = re.findall(r'(?:fill|stroke)="#(..)(..)(..)"', svg)
    assert all(red == green == blue for red, green, blue in colours) == greyscale
