from pathlib import Path

import pytest
from language.running import errors, values

import interp


@pytest.fixture
def write(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(**files):
        for name, text in files.items():
            Path(f"{name}.interp").write_text(text, encoding="utf-8")

    write(base='"Base"\nindex k = [a, b]; data y_k = [1, 2]; rho = 2; x = rho*sum(y_k, k); target x')
    return write


@pytest.mark.parametrize(
    ("statement", "x"),
    [("rho = 5", 15), ("ρ = 5", 15), ("data y_k = [3, 4]", 14), ("x = max(y_k, k)", 2), ("solve rho = 4 from 0", 12)],
)
def test_replace_and_set_override(write, statement, x):
    assert values(f'include "base"; replace {statement}') == values(interp.load("base", set=statement)) == {"x": x}


def test_prior_replaces_definition(write):
    outline = interp.load("base", set="rho ~ Beta(1, 1)").check().to_dict()
    assert outline["variables"]["rho"]["role"] == "unknown"


def test_later_setting_wins(write):
    assert values(interp.parse('include "base"; replace rho = 3', set=["rho = 4", "rho = 5"])) == {"x": 15}


def test_set_adds_keep_and_target(write):
    assert values(interp.load("base", set=["keep k where y_k > 1", "target rho"])) == {"rho": 2, "x": 4}


def test_including_file_gives_the_title_and_the_first_target(write):
    assert interp.parse('include "base"').title == "Base"
    spec = interp.parse('"Mine"\ninclude "base"; z = 1; target z')
    assert (spec.title, spec.check().to_dict()["targets"]) == ("Mine", ["z", "x"])


def test_include_looks_beside_the_file_before_the_library(write):
    Path("folder").mkdir()
    write(**{"folder/random_effects": "X = 7; target X", "folder/mine": 'include "random_effects"'})
    assert values(interp.load("folder/mine")) == {"X": 7}
    assert interp.parse('include "random_effects"').title == interp.specs()["random_effects"]


def test_file_included_by_two_routes_counts_once(write):
    write(left='include "base"; replace rho = 3', right='include "base"; z = x + 1; target z')
    assert values('include "left"; include "right"') == {"x": 9, "z": 10}


def test_fragment_is_checked_but_not_fitted(write):
    write(part="z = 2*x; target z")
    assert interp.load("part").check().to_dict()["gaps"] == ["`x` is not defined"]
    with pytest.raises(interp.InterpError, match="`x` is not defined"):
        interp.load("part").fit()
    assert values('include "part"; include "base"') == {"z": 12, "x": 6}


@pytest.mark.parametrize(
    "declaration",
    ["index m = model", "index m, n = Model", 'index m = "model"', "index m = model; index j = member in m"],
)
def test_fragment_may_declare_the_index_of_a_shipped_spec(write, declaration):
    write(part=f"{declaration}; top = max(X_m, m); target top")
    outline = interp.parse('include "random_effects"; include "part"').check().to_dict()
    assert (outline["complete"], outline["targets"]) == (True, ["X", "top"])


def test_shared_index_is_replaced_in_both_files(write):
    write(one="index i = [1..3]; a = sum(i, i); target a", two="index i = [1 .. 3]; b = max(i, i); target b")
    both = 'include "one"; include "two"'
    assert values(both) == {"a": 6, "b": 3}
    assert values(f"{both}; replace index i = [1..4]") == {"a": 10, "b": 4}
    assert values(interp.parse(both, set="index i = [1..4]")) == {"a": 10, "b": 4}


@pytest.mark.parametrize(
    ("one", "two", "name"),
    [
        ("index k = model", "index k = source", "index k"),
        ("index k = model", "index k = model[A]", "index k"),
        ("index k = [a, b]", "index k = [b, a]", "index k"),
        ("index m = model; index k = run", "index m = model; index k = run in m", "index k"),
        ("index k = model; index k = model", "index k = model", "index k"),
        ('include "two"; index k = model', "index k = model", "index k"),
        ("s = 1", "s = 1", "s"),
        ("data y = 1", "data y = 1", "data y"),
    ],
)
def test_all_else_stated_twice_is_an_error(write, one, two, name):
    write(one=one, two=two)
    assert errors('include "one"; include "two"') == [f"`{name}` is stated twice"]
