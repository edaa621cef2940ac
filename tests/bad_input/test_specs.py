"""Any text, as a spec or as an option, gives a result or an InterpError. All data here are synthetic."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
from bad_input.fuzzing import CHANCE, put_through, refusal_allowed
from generated.runs import examples
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.lark import from_lark

import interp
from interp.analysis.variants import swept
from interp.model.distributions import FAMILIES
from interp.model.functions import FUNCTIONS, REDUCTIONS
from interp.resources import shipped_specs
from interp.syntax.parser import parser

ROWS = itertools.product("ABC", ("r1", "r2"), range(2000, 2005))
TABLE = pd.DataFrame(ROWS, columns=["model", "member", "year"]).assign(y=np.cos(np.arange(30)))
TABLE = TABLE.assign(ECS=TABLE.y.where(TABLE.index % 7 > 0), family=TABLE.model.replace("B", "A"))[:-5]
TABLE = TABLE.assign(a=TABLE.model.map({"A": 1.0, "B": -2.5}), T=TABLE.year / 1000)

PRELUDE = """
index m, n = model; index j = member in m; index t = year; index k, l = [1..2]; index f = family of m
data y_mjt; data a_m; data T_t; data g_mjt from ECS; data c_k = [0, 2]; S_kl = 1 + (k == l)
X ~ N(0, 1); s ~ HalfNormal(1); b_m ~ N(0, s^2); u_f ~ N(0, 1)
used = sum(y_mjt, m, j, t) + count(a_m, m) + count(g_mjt, m, j, t) + sum(T_t, t) + sum(c_k, k)
"""
VALUES = ["X", "s", "b_m", "b_n", "u_f", "a_m", "a_n", "T_t", "c_k", "S_kl", "y_mjt", "g_mjt", "t", "k", "pi"]
PICKED = ["a_m[m=A]", "T_t[t=2001]", "y_mjt[j=r2]", "S_kl[k=1]", "S_kk", "(m == n)", '(m != "B")', "present(f)"]
NUMBERS = ["0", "1", "2", "0.5", "3", "1e308", "1e-320", "99", "1e20", "(-1)"]
LETTERS = [*"mnjtklf", "draws"]
PYTHONS = ["lambda", "None", "len", "range", "dict", "jnp", "np", "model", "filled", "block", "size_m", "eval", "exec"]
CALLED = [*FUNCTIONS, *REDUCTIONS, *FAMILIES, "N", "Ensemble", "rolling", "smooth", "inverse", "pdf", "present"]
KEYWORDS = ["over", "where", "weights", "q", "sd", "var", "lower", "upper", "cov", "df", "rate", "q05", "q95"]
WORDS = [*VALUES, *LETTERS, *PYTHONS, *CALLED, *KEYWORDS, *TABLE.columns]
WORDS = [word for word in WORDS if word.isidentifier()]
SIGNS = [*'+-*/^~=<>()[],;.#"\n²', "..", "==", " and ", " or ", " not ", " from ", " in ", " of ", " by ", "replace "]

one_of = st.sampled_from


LAWS = [
    *("Normal($E, sd=$E)", "N($E, $E^2)", "HalfNormal($E)", "LogNormal($E, $N)", "StudentT($N, $E, $N)"),
    *("Gamma($E, rate=$E)", "Beta($N, $E)", "Uniform($E, $E)", "Normal($E, 1, lower=$E)", "Exponential(scale=$E)"),
    *("Cauchy(q05=$E, q95=$N)", "Gamma(q05=$N, q95=$N)", "Beta(q05=$N, q95=0.9)", "SkewNormal($E, $N, $E)"),
    *("Dirichlet($E, over=$I)", "MvNormal($E, cov=S_kl*$E, over=k)", "AR1($E, $N, 0.5, over=$I)", "LKJ($E)"),
    *("Ensemble($E*a_m, over=m)", "Ensemble(b_m, over=m, weights=$E)"),
]
OPERATIONS = [f"($E {sign} $E)" for sign in ["+", "-", "*", "/", "^", "<", "==", "and", "or"]] + ["(not $E)", "(-$E)"]
CALLS = [f"{name}({', '.join(['$E'] * x.arity)})" for name, x in FUNCTIONS.items()] + [
    *("present($K)", "mean(a_m, m, where=$E)", "median(a_m, m, weights=$E)", "count($I)", "count(j, where=$E)"),
    *("rolling($E*T_t, t, $N)", "smooth($E*T_t, t, df=$N)", "inverse($K*S_kl, k, l)", "pdf($E, $D)"),
]
REDUCED = [
    f"{name}({'$E, ' * x.paired}$E*{over}{', q=0.3' * (name == 'quantile')})"
    for name, x in REDUCTIONS.items()
    for over in ("a_m, m", "T_t, t", "y_mjt, j", "S_kl, k, l", "$E, $I")
]
STATEMENTS = [
    *["z_mnjtkl = $E; target z_mnjtkl", "z_mnjtkl = $K; target z_mnjtkl", "z_mnjtkl ~ $D"] * 3,
    *("z_ft = $E", "y_mjt ~ $D", "a_m ~ $D", "c_k ~ $D", "g_mjt = e_mjt + $E; e_mjt ~ $D", "assess b_m ~ $D"),
    *("keep $I where $K", "require $K", "analog X = b_m + $E", "solve z_mjtkl = cos(z_mjtkl)/2 + $K from $K"),
    *("estimate z from $N minimizing (z - $K)^2", "estimate z_m between $N and 9 minimizing (z_m - $K)^2"),
]


def filled_in(pattern, chance, depth=0, is_known=False):
    """With an expression for `$E`, one of data for `$K`, an index for `$I`, a number for `$N`, and a law for `$D`."""

    def choice(found):
        on_data = is_known or found[1] == "K"
        kinds = [VALUES[5 * on_data :], VALUES[5 * on_data :], PICKED, NUMBERS]
        kinds += [OPERATIONS, OPERATIONS, CALLS, REDUCED] * max(2 - depth, 0)
        pool = {"I": LETTERS, "N": NUMBERS, "D": LAWS}.get(found[1]) or chance.choice(kinds)
        return filled_in(chance.choice(pool), chance, depth + 1, on_data)

    return re.sub(r"\$(\w)", choice, pattern)


STATEMENT = CHANCE.map(lambda chance: filled_in(chance.choice(STATEMENTS), chance))
SOURCE_STEPS = [
    *("model from family", "year from mean(year)", "year from T", 'member from member split "r"', "run from y"),
    *('(model, member) from member split "r"', "year in [2001..2003]", "year not in [2000..2004 by 2]", "model != A"),
    *("v across w", "v across year [y..T]", "v across k [ECS, y]", 'sheet "a"', 'group "a"', "month from year"),
]
FROM_GRAMMAR = from_lark(
    parser(),
    explicit={
        "NAME": one_of(WORDS).map(" {} ".format),
        "NUMBER": one_of(NUMBERS[:-1]).map(" {} ".format),
        "LABEL": one_of(["A", "1", "2001", "r1", "1e400", "-0", "nan", "a.y"]).map(" {} ".format),
        "STRING": st.text(max_size=5).map(lambda text: f'"{text}"'),
    },
)
SHIPPED = [re.sub(r"#.*", "", path.read_text("utf-8")) for path in shipped_specs().values()]
PIECE = one_of([*WORDS, *NUMBERS, *SIGNS]) | st.text(max_size=3)


@st.composite
def mutated(draw, texts):
    """With a few of its tokens dropped, doubled, or changed for others."""
    chance = draw(CHANCE)
    tokens = re.findall(r'\s*(?:"[^"\n]*"|[\w.]+|\S)', chance.choice(texts))
    for place in chance.choices(range(len(tokens)), k=chance.choice([1, 1, 2, 3])):
        alike = [x for x in tokens if x[-1:].isalnum() == tokens[place][-1:].isalnum()]
        tokens[place] = chance.choice(chance.choice([alike, alike, [draw(PIECE)], ["", tokens[place] * 2]]))
    return "".join(tokens)


@examples(150, 4000)
@given(STATEMENT)
def test_statements_of_the_right_form(statement):
    put_through(lambda: interp.parse(PRELUDE + statement), TABLE)


def test_data_that_put_a_pdf_out_of_range_are_refused():
    with pytest.raises(interp.InterpError, match="`pdf` outside its range"):
        interp.parse(PRELUDE + "z_t = pdf(1, HalfNormal(T_t - 9))").check(TABLE)


def deeply_nested(chance):
    pattern = chance.choice([x for x in chance.choice([OPERATIONS, CALLS, REDUCED]) if "$E" in x])
    hole = chance.choice([found.start() for found in re.finditer(r"\$E", pattern)])
    before, after = (filled_in(x, chance, depth=2) for x in (pattern[:hole], pattern[hole + 2 :]))
    depth = chance.choice([38, 57, 116])
    return f"z_mnjtkl = {before * depth}{chance.choice(['X', 'a_m'])}{after * depth}; target z_mnjtkl"


@examples(4, 60)
@given(CHANCE.map(deeply_nested))
def test_deep_nesting(statement):
    put_through(lambda: interp.parse(PRELUDE + statement), TABLE)


@examples(40, 1000)
@given(st.lists(one_of(SOURCE_STEPS), min_size=1, max_size=3))
def test_steps_of_a_source(steps):
    spec = f"source a with {', '.join(steps)}; index m = model; index t = year; index j = member in m"
    with refusal_allowed("check"):
        str(interp.parse(f"{spec}; data y_mjt; target y_mjt").check(TABLE))


@examples(60, 2000)
@given(FROM_GRAMMAR)
def test_text_from_the_grammar(statement):
    put_through(lambda: interp.parse(PRELUDE + statement), TABLE)


@examples(100, 2500)
@given(mutated(SHIPPED))
def test_mutations_of_the_shipped_specs(text):
    put_through(lambda: interp.parse(text))


@examples(150, 5000)
@given(st.binary() | st.lists(PIECE | st.text()).map(lambda x: "".join(x).encode("utf-8", "surrogatepass")))
def test_any_bytes(tmp_path_factory, content):
    (path := tmp_path_factory.getbasetemp() / "any.interp").write_bytes(content)
    put_through(lambda: interp.load(path))
    put_through(lambda: interp.parse(content.decode("utf-8", "surrogateescape")))


OPTIONS = ["rho = 0, 0.5", "s = 0.1..2 by 0.5", "X ~ Normal(0, 1), N(3, 1)", 'keep m where m != "A"', "target X"]
ANY_TEXT = st.text(st.characters(), max_size=12)


@examples(100, 2500)
@given(mutated([*OPTIONS, "data y_mj from y[year=2000]", "index m = model[A, B]", 'include "a"']) | ANY_TEXT)
def test_set_and_sweep(text):
    put_through(lambda: interp.load("correlated_random_effects", set=text), TABLE[TABLE.year == 2001])
    with refusal_allowed("sweep"):
        swept(interp.load("correlated_random_effects"), text)
    with refusal_allowed("name"):
        interp.load(text)


LABELS = one_of(["A", "r1", "2000", "2e3", "1e400", "nan", "2000..2001", ""]) | ANY_TEXT | st.floats() | st.integers()


@examples(60, 1500)
@given(st.dictionaries(one_of(list(TABLE.columns)) | ANY_TEXT, LABELS | st.lists(LABELS, max_size=2), max_size=2))
def test_select(select):
    with refusal_allowed("check"):
        str(interp.parse("index m = model; data a_m; target a_m").check(TABLE, select=select))
