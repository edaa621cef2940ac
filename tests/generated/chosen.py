"""Cases that hold every kind of term in every kind of Gaussian likelihood, so that no run has to chance on them."""

import functools

import numpy as np
from generated import description as d
from generated import oracle
from generated.description import call
from generated.strategies import labelled

YEARS = [2000, 2001, 2002, 2004, 2005]


def read(spelling):
    name, _, letters = spelling.partition("_")
    return d.Read(name, tuple(letters))


def normal(letters, mean, sd):
    return d.Latent(tuple(letters), d.Law("Normal", {"mean": mean, "sd": sd}))


X, s, r, g, x = map(read, ["X", "s", "rho", "g_m", "x_m"])
DECAY = call("exp", call("negate", call("abs", call("-", d.Year("t"), d.Year("u")))))
COMMON = {
    "x": d.Data(("m",), {(0,): -0.5, (1,): 0.3, (2,): 1.2}),
    "s": d.Latent((), d.Law("HalfNormal", {"sd": 1})),
    "rho": d.Latent((), d.Law("Beta", {"alpha": 2, "beta": 2})),
    "g": d.Latent(("m",), d.Law("LogNormal", {"mu": 0, "sigma": 0.3})),
    "X": normal("", 1, 3),
}
TERMS = [
    (read("a"), {"a": d.Latent((), d.Law("Normal", {"mean": 0, "var": call("*", r, call("^", s, 2))}))}),
    (read("b_m"), {"b": normal("m", 0, s)}),
    (call("*", r, read("c_m")), {"c0": normal("", X, 2), "c": normal("m", call("*", read("c0"), x), g)}),
    (call("*", read("d"), x), {"d": normal("", 0.5, 1)}),
    (call("*", read("e_m"), call("-", d.Year("t"), 2002)), {"e": normal("m", 0, 0.3)}),
    (read("ff_t"), {"ff": d.Latent(("t",), d.Law("AR1", {"mean": 0, "sd": s, "phi": r}, ("t",)))}),
    (read("h_mt"), {"h": normal("mt", 0, r)}),
    (read("kk_mj"), {"kk": normal("mj", 0, g)}),
    (call("-", read("ll_m"), d.Reduce("mean", (read("ll_m"),), ("m",))), {"ll": normal("m", 0, 1)}),
    (read("o_mt"), {"o": d.Latent(("m", "t"), d.Law("MvNormal", {"mean": 0, "cov": call("*", s, DECAY)}, ("t",)))}),
    (call("*", read("p"), read("q_m")), {"p": normal("", 1, 1), "q": normal("m", 0, 1)}),
    (call("if", call(">", x, 0), read("v"), read("w_m")), {"v": normal("", 0, 1), "w": normal("m", read("v"), 1)}),
    (call("+", d.Read("z", (d.Pick(1),)), call("exp", read("zz"))), {"z": normal("m", 0, 1), "zz": normal("", 0, 0.5)}),
    (
        d.Reduce("sum", (call("*", read("aa_n"), read("x_n")),), ("n",), where=call("not", d.Same("m", "n"))),
        {"aa": normal("m", 0, 1)},
    ),
    (read("bb_f"), {"bb": normal("f", 0, s)}),
    (call("+", read("cc_i"), read("dd_f")), {"cc": normal("i", 0, 1), "dd": normal("f", 0, 1)}),
]
LIKELIHOODS = [
    lambda mean: d.Evidence("y", d.Law("Normal", {"mean": mean, "sd": g})),
    lambda mean: d.Evidence("y", d.Law("Normal", {"mean": 0, "var": call("+", s, g)}), offset=mean, sign=1),
    lambda mean: d.Evidence("y", d.Law("AR1", {"mean": mean, "sd": g, "phi": r}, ("t",))),
    lambda mean: d.Evidence(
        "y", d.Law("MvNormal", {"mean": mean, "cov": call("*", g, call("+", r, d.Same("t", "u")))}, ("t",))
    ),
]
EXTRAS = [
    ({}, []),
    ({"seen": d.Data((), {(): 2})}, [d.Evidence("seen", d.Law("Normal", {"mean": call("*", 2, X), "sd": s}))]),
    ({"twice": d.Definition((), call("*", 2, X))}, [d.Evidence("twice", d.Law("Normal", {"mean": 3, "sd": 1}), True)]),
]
NUMBER = 8


def chosen(number):
    """Each term is in two of them. With five members, series that have the same gaps are pooled."""
    terms = [TERMS[each % len(TERMS)] for each in (number, number + 8, 2 * number + 1, 2 * number + 6)]
    members = dict.fromkeys(range(3), range(5 if number >= 4 else 2))
    groups = {"family": {0: 0, 1: 1, 2: 0}, "institute": {0: 0, 1: 1, 2: 1}}
    world = d.World({"model": [0, 1, 2], "member": members, "year": YEARS}, (), groups)
    gaps = [(1, 0, 2002), (1, 1, 2002), (2, 1, 2000), *((0, 1, year) for year in YEARS)]
    observed = {"y": d.Data(("m", "j", "t"), {key: 0.0 for key in world.keys("mjt") if key not in gaps})}
    mean = functools.reduce(functools.partial(call, "+"), [term for term, _ in terms], call("+", X, call("*", 0, x)))
    more, evidence = EXTRAS[number % 3]
    variables = COMMON | {name: each for _, own in terms for name, each in own.items()} | observed | more
    case = d.Case(world, variables, (LIKELIHOODS[number % 4](mean), *evidence), (), ())
    return labelled(oracle.with_simulated_data(case, np.random.default_rng(number)))
