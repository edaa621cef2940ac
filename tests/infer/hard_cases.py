"""Posteriors that defeat samplers, each with its exact answer. All data but the eight schools' are synthetic.

`test_hard_posteriors.py` fits some of them once; `benchmarks/hard_posteriors.py` fits them all, with several seeds.
Numbers that differ between variants are written as data, so that the variants share their compiled code.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import xarray as xr
from infer.hard_answers import around, one_unknown, random_effects, student_effects, two_unknowns
from scipy import special, stats
from scipy.stats import cauchy, halfcauchy, halfnorm, norm
from synthetic import errors_in_quantiles


@dataclass(frozen=True)
class Case:
    equations: str
    data: dict
    """Numbers, or lists of them over the index m."""
    solve: Callable[[], dict] | None
    """None if no answer is right: the posterior is improper, or most of it is too near 0 for float64."""
    also_by_nuts: bool = False

    @property
    def spec(self):
        index = [f"index m = [1..{len(x)}]" for x in self.data.values() if np.ndim(x)][:1]
        data = [f"data {name} = {np.asarray(x, float).tolist()}" for name, x in self.data.items()]
        return "\n".join([*index, *data, self.equations])

    def in_cells(self, **easy):
        """A spec and its data for `fit --by cell`. The first cell has these other values, and the second the case's."""
        arrays = {
            name.removesuffix("_m"): (("cell", "model")[: 1 + np.ndim(x)], np.array([easy.get(name, x), x], float))
            for name, x in self.data.items()
        }
        data = xr.Dataset(arrays)
        lines = ["index m = model"] * ("model" in data.dims) + [f"data {name}" for name in self.data]
        return "\n".join([*lines, self.equations]), data.assign_coords(
            {x: 1 + np.arange(n) for x, n in data.sizes.items()}
        )

    @cached_property
    def answer(self):
        return self.solve()

    def worst_error(self, summary):
        """In standard errors, by the effective size that the summary claims."""
        if not self.solve:
            return np.inf
        return max(np.abs(errors_in_quantiles(summary[name], cdf)).max() for name, cdf in self.answer.items())


CASES = {}


def add(name, spec, solve, nuts=False, **data):
    CASES[name] = Case(spec, data, solve, nuts)


def add_one(name, spec, log_density, grid, nuts=False, **data):
    add(name, spec, partial(one_unknown, log_density, grid), nuts, **data)


def add_effects(name, y, noise=0.1, prior_sd=10, s=("HalfNormal(1)", halfnorm), rho=(5, 5), nuts=False):
    """Correlated random effects, with one value for each model."""
    is_fixed = np.isscalar(rho)
    spec = f"""X ~ Normal(0, prior_sd); s ~ {s[0]}; rho {f"= {rho}" if is_fixed else "~ Beta(alpha, beta)"}
        b_shared ~ N(0, rho*s^2); b_m ~ N(0, (1 - rho)*s^2); y_m ~ Normal(X + b_shared + b_m, noise_m); target X"""
    data = {"y_m": y, "noise_m": np.broadcast_to(noise, len(y)), "prior_sd": prior_sd}
    data |= {} if is_fixed else {"alpha": rho[0], "beta": rho[1]}
    add(name, spec, partial(random_effects, np.array(y), noise, prior_sd, s[1], rho), nuts, **data)


def scores(number):
    """Evenly spread like a sample of standard normals."""
    return norm.ppf((np.arange(number) + 0.5) / number)


MODELS = 3 + 0.8 * scores(12)
SCHOOLS, SCHOOL_ERRORS = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18])
"""Rubin (1981)."""


def funnels():
    schools = partial(add, y_m=SCHOOLS, noise_m=SCHOOL_ERRORS)
    exact = partial(random_effects, SCHOOLS, SCHOOL_ERRORS)
    priors, rest = "X ~ Normal(0, 5); s ~ HalfCauchy(5)\n", "; y_m ~ Normal(X_m, noise_m)"
    usual = partial(exact, 5, halfcauchy(0, 5))
    schools("eight schools", f"{priors}X_m ~ Normal(X, s){rest}", usual, True)
    schools("eight schools, uncentred", f"{priors}z_m ~ Normal(0, 1); X_m = X + s*z_m{rest}", usual, True)
    wide = f"X ~ Normal(0, 1000); s ~ Uniform(0, 1000); X_m ~ Normal(X, s){rest}"
    schools("eight schools, wide uniform spread", wide, partial(exact, 1000, stats.uniform(0, 1000)), True)
    grids = np.linspace(-15, 25, 201), np.geomspace(1e-4, 200, 301)
    heavy = partial(student_effects, SCHOOLS, SCHOOL_ERRORS, 4, norm(0, 5), halfcauchy(0, 5), *grids)
    schools("eight schools, Student-t effects", f"{priors}X_m ~ StudentT(4, X, s){rest}", heavy, True)

    y = 10 * scores(9)
    add_one(
        "Neal's funnel, weak data",
        "X ~ Normal(0, 3); z_m ~ Normal(0, exp(X/2)); y_m ~ Normal(z_m, 10)",
        lambda x: norm.logpdf(x, 0, 3) + norm.logpdf(y, 0, np.sqrt(np.exp(x[:, None]) + 100)).sum(axis=1),
        np.linspace(-20, 20, 4001),
        True,
        y_m=y,
    )
    near_zero = np.linspace(-1e-3, 1e-3, 3), np.geomspace(1e-4, 200, 601)
    add(
        "Neal's funnel, Student-t",
        "s ~ LogNormal(0, 1.5); z_m ~ StudentT(4, 0, s); y_m ~ Normal(z_m, 10)",
        lambda: {"s": student_effects(y, 10, 4, norm(), stats.lognorm(1.5), *near_zero)["s"]},
        y_m=y,
    )
    values, noise = np.tile(0.08 * scores(7), 2), np.repeat([0.05, 100], 7)
    grids = np.linspace(-0.3, 0.3, 201), np.geomspace(1e-6, 1, 301)
    add(
        "funnel, half the effects without data",
        "X ~ Normal(0, 1); s ~ HalfNormal(0.2); X_m ~ StudentT(30, X, s); y_m ~ Normal(X_m, noise_m)",
        partial(student_effects, values, noise, 30, norm, halfnorm(0, 0.2), *grids),
        y_m=values,
        noise_m=noise,
    )


def modes():
    def square(name, mean, sd, y, noise, nuts=False):
        add_one(
            f"two modes, {name}",
            "X ~ Normal(centre, spread); y ~ Normal(X^2, noise)",
            lambda x: norm.logpdf(x, mean, sd) + norm.logpdf(y, x**2, noise),
            around((y**0.5, noise / y**0.5), (-(y**0.5), noise / y**0.5)),
            nuts,
            **{"centre": mean, "spread": sd, "y": y, "noise": noise},
        )

    square("equal", 0, 2, 4, 0.2, True)
    square("unequal", 0.5, 1, 4, 0.2, True)
    square("narrow", 0.5, 1, 4, 1e-6, True)
    square("both far out in the prior", 0.02, 1, 900, 0.05, True)

    def heavy(name, prior, law, y, df, noise, nuts=False):
        add_one(
            f"two modes, {name}",
            f"X ~ {prior}; y ~ StudentT(df, X, noise)",
            lambda x: law.logpdf(x) + stats.t.logpdf(y, df, x, noise),
            around((0, 1), (y, noise)),
            nuts,
            **{"y": y, "df": df, "noise": noise},
        )

    for y in (30, 1000, 1e5):
        heavy(f"Cauchy prior and datum {y:g} apart", "Cauchy(0, 1)", cauchy, y, 1, 1, y == 1000)
    heavy("Student-t prior and datum", "StudentT(4, 0, 1)", stats.t(4), 100, 4, 1, True)
    heavy("normal prior and sharp Cauchy datum", "Normal(0, 1)", norm, 6, 1, 1e-6, True)
    add(
        "two modes, far apart in two unknowns",
        "X ~ StudentT(4, 0, 1); W ~ StudentT(30, X, 0.1); y ~ StudentT(4, W, 1)",
        lambda: one_unknown(
            lambda x: (
                stats.t.logpdf(x, 4)
                + special.logsumexp(stats.t.logpdf(100, 4, x[:, None] + stats.t.ppf(norm.cdf(scores(99)), 30) / 10), 1)
            ),
            np.linspace(-50, 150, 10001),
        ),
        y=100,
    )
    for distance in (13, 14):
        y = distance + 0.2 * scores(12)
        add_effects(f"two modes, a bias or a wide spread ({distance})", y, 0.1, 1, ("HalfCauchy(1)", halfcauchy()), 0)

    line = np.linspace(-7, 7, 2801)
    add(
        "two modes, the signs of a product",
        "a ~ Normal(0.5, 1); b ~ StudentT(30, 0.2, 1); y ~ StudentT(30, a*b, 0.1)",
        partial(
            two_unknowns,
            lambda a, b: norm.logpdf(a, 0.5) + stats.t.logpdf(b, 30, 0.2) + stats.t.logpdf(4, 30, a * b, 0.1),
            a=line,
            b=line,
        ),
        True,
        y=4,
    )
    add(
        "two modes, the signs of a tight product",
        "a ~ Normal(centre, 2); b ~ Normal(centre, 2); y ~ Laplace(a*b, 0.2); z ~ Normal(a - b, 0.1)",
        partial(
            two_unknowns,
            lambda a, b: -((a - 0.5) ** 2 + (b - 0.5) ** 2) / 8 - abs(25 - a * b) / 0.2 + norm.logpdf(a, b, 0.1),
            a=line,
            b=line,
        ),
        y=25,
        z=0,
        centre=0.5,
    )
    y = 2 * scores(10)
    add_one(
        "two modes, the sign of a factor",
        "X ~ Normal(0.5, 1); z_m ~ Normal(0, 1); y_m ~ Normal(X*z_m, 0.3)",
        lambda x: norm.logpdf(x, 0.5) + norm.logpdf(y, 0, np.hypot(x[:, None], 0.3)).sum(axis=1),
        line,
        True,
        y_m=y,
    )

    def periodic(name, sd, noise, nuts=False):
        add_one(
            f"many modes, {name}",
            "X ~ Normal(0.3, spread); y ~ Normal(sin(X), noise)",
            lambda x: norm.logpdf(x, 0.3, sd) + norm.logpdf(0.5, np.sin(x), noise),
            np.arange(-6 * sd, 6 * sd, noise / 5),
            nuts,
            **{"y": 0.5, "spread": sd, "noise": noise},
        )

    periodic("about 8", 3, 0.001, True)
    periodic("about 20", 8, 0.001)
    periodic("hundreds", 100, 0.01)

    def each_square(name, number, mean, nuts=False):
        grid = around((2, 0.05), (-2, 0.05))
        log_density = lambda x: norm.logpdf(x, mean) + norm.logpdf(4, x**2, 0.2)  # noqa: E731
        spec = "X_m ~ Normal(centre, 1); y_m ~ Normal(X_m^2, 0.2); target X_m"
        add(name, spec, lambda: for_each(number, one_unknown(log_density, grid)), nuts, y_m=[4] * number, centre=mean)

    each_square("many modes, 3 unknowns with two each", 3, 0.5, True)
    each_square("many modes, 10 unknowns with a small second one", 10, 0.8)
    each_square("200 unknowns, each with two modes", 200, 0.5)


def for_each(number, answer):
    """The first and last of identical unknowns."""
    return {f"X_m[{label}]": answer["X"] for label in (1, number)}


def tails():
    for lower in (8, 40):
        add_one(
            f"far tail, prior cut at {lower} sd",
            "X ~ Normal(0, 1, lower=edge); y ~ Normal(X, 5)",
            lambda x: norm.logpdf(x) + norm.logpdf(3, x, 5),
            lower + np.linspace(0, 3, 30001),
            lower == 40,
            y=3,
            edge=lower,
        )
    add_one(
        "far tail, likelihood cut at 30 sd",
        "X ~ Normal(0, 1); y ~ Normal(X, 1, lower=30)",
        lambda x: norm.logpdf(x) + norm.logpdf(30.5, x) - norm.logsf(30, x),
        around((0, 1))[10000:-10000],
        y=30.5,
    )
    add_one(
        "far tail, no mean",
        "X ~ HalfCauchy(1); y ~ Normal(1/(1 + X), 1)",
        lambda x: halfcauchy.logpdf(x) + norm.logpdf(0, 1 / (1 + x)),
        np.geomspace(1e-9, 1e9, 20001),
        True,
        y=0,
    )
    add_one(
        "far tail, a ratio whose divisor may be 0",
        "X ~ Normal(0, 1000); a ~ Normal(0.3, 0.1); y ~ Normal(a*X, 0.1); target X",
        lambda x: norm.logpdf(x, 0, 1000) + norm.logpdf(1, 0.3 * x, 0.1 * np.hypot(x, 1)),
        around((3, 1)),
        True,
        y=1,
    )
    add_one(
        "far tail, a plateau under a vague prior",
        "X ~ Normal(0, 1e4); y ~ Normal(exp(-X^2), 0.22)",
        lambda x: norm.logpdf(x, 0, 1e4) + norm.logpdf(1, np.exp(-(x**2)), 0.22),
        around((0, 1)),
        True,
        y=1,
    )


def ridges():
    for noise in (0.1, 0.02):
        add(
            f"ridge of a product, {noise} wide",
            "a ~ HalfNormal(1); b ~ HalfNormal(1); y ~ Normal(a*b, noise)",
            partial(
                two_unknowns,
                lambda a, b, noise=noise: -(a**2 + b**2) / 2 + norm.logpdf(4, a * b, noise),
                a=np.geomspace(0.5, 8, 2001),
                b=np.geomspace(0.5, 8, 2001),
            ),
            y=4,
            noise=noise,
        )
    add_effects("ridge of s and rho, 150 models", 3 + scores(150), s=("HalfCauchy(1)", halfcauchy), rho=(1, 1))


def conflicts():
    for far in (10, 100, 1000):
        name = f"conflict of {far} sd"
        add_effects(f"{name}, integrated", 10 * far + MODELS)
        add_one(
            f"{name}, sampled",
            "X ~ Normal(0, 1); y ~ Normal(abs(X + 5), 0.5)",
            lambda x, far=far: norm.logpdf(x) + norm.logpdf(far + 5, abs(x + 5), 0.5),
            around((0.8 * far, 1)),
            far == 1000,
            y=far + 5,
        )
        add_effects(f"{name}, in a spread", far * scores(12), rho=0)


def correlations():
    add_effects("rho fixed at 0", MODELS, rho=0, nuts=True)
    add_effects("rho fixed at 1", 3 + 0.1 * scores(12), rho=1, nuts=True)
    add_effects("rho piled at 0", 3 + 6 * scores(40), rho=(1, 1))
    add_effects("rho piled at 1", 3 + 1e-3 * scores(40), 1e-4, s=("LogNormal(0, 0.2)", stats.lognorm(0.2)), rho=(1, 1))
    for shape in (0.5, 0.2, 0.05):
        add_effects(f"rho ~ Beta({shape}, {shape})", 3 + 0.12 * scores(12), rho=(shape, shape), nuts=shape == 0.5)


def little_data():
    add_effects("one model", [3.2], nuts=True)
    add_effects("one model, vague priors", [3.2], prior_sd=1e4, s=("HalfCauchy(100)", halfcauchy(0, 100)))
    add_effects("two models, vague priors", [3.2, 2.1], prior_sd=1e4, s=("HalfCauchy(100)", halfcauchy(0, 100)))
    add_effects("identical values", [3.0] * 12, nuts=True)
    add_effects("identical values, tiny noise", [3.0] * 12, 1e-9, rho=0)
    bare = "X ~ Normal(0, 10); s ~ HalfNormal(1); y_m ~ Normal(X, s)"
    for name, y in {"12 of 3.1": [3.1] * 12, "12 of 0": [0] * 12, "2": [3.1] * 2, "3": [3.1] * 3}.items():
        add(f"identical values, no noise, {name}", bare, None, len(y) == 12 and y[0] > 0, y_m=y)
    y = 3 + 1e-9 * scores(12)
    add("nearly identical values", bare, partial(random_effects, y, 0, 10, halfnorm(), 0), y_m=y)
    robust = "X ~ Normal(0, 10); s ~ HalfNormal(1); y_m ~ StudentT(2, X, s)"
    add("identical values, all but two", robust, None, y_m=[3.1] * 10 + [2, 4])
    add("identical values, 4 of 5, Cauchy", robust.replace("(2,", "(1,"), None, y_m=[3.1] * 4 + [2])
    add(
        "identical values, on a line",
        "a ~ Normal(0, 5); b ~ Normal(0, 5); s ~ HalfNormal(1); y_m ~ Normal(a + b*m, s)",
        None,
        y_m=0.3 + 0.1 * np.arange(1, 7),
    )


def many_unknowns():
    add(
        "200 unknowns, independent",
        "X_m ~ Gamma(0.7, rate=1); y_m ~ Exponential(rate=X_m); target X_m",
        lambda: for_each(200, {"X": stats.gamma(1.7, scale=1 / 3).cdf}),
        y_m=[2] * 200,
    )
    for name, noise, spread, X, s in [
        ("precise data", 0.3, 1, np.linspace(2.5, 3.5, 61), np.linspace(0.5, 1.4, 61)),
        ("weak data", 1, 1, np.linspace(2.5, 3.5, 61), np.linspace(1e-3, 0.8, 81)),
    ]:
        y = 3 + spread * scores(200)
        add(
            f"200 unknowns, hierarchical, {name}",
            "X ~ Normal(0, 10); s ~ HalfNormal(1); X_m ~ StudentT(4, X, s); y_m ~ Normal(X_m, noise)",
            partial(student_effects, y, noise, 4, norm(0, 10), halfnorm(), X, s),
            y_m=y,
            noise=noise,
        )
    add(
        "200 unknowns, one with a far second mode",
        "X_m ~ StudentT(4, 0, 1); y_m ~ StudentT(4, X_m, 1); target X_m",
        lambda: one_unknown(
            lambda x: stats.t.logpdf(x, 4) + stats.t.logpdf(300, 4, x), around((0, 1), (300, 1)), "X_m[200]"
        ),
        y_m=[0] * 199 + [300],
    )


def walls():
    line = np.linspace(-8, 8, 160001)
    add_one(
        "wall, a step in the mean",
        "X ~ Normal(0, 1); y ~ Normal(if(X > 1, X + 1, X), 0.5)",
        lambda x: norm.logpdf(x) + norm.logpdf(1.5, x + (x > 1), 0.5),
        line,
        True,
        y=1.5,
    )
    add_one(
        "wall, a gap between two parts",
        "X ~ Normal(0.3, 1); y ~ Normal(if(abs(X) > 1.5, 1, 0), 0.01)",
        lambda x: norm.logpdf(x, 0.3) + norm.logpdf(1, abs(x) > 1.5, 0.01),
        line,
        True,
        y=1,
    )
    add_one(
        "wall, a window far out in the prior",
        "X ~ Normal(0, 1); y ~ Normal(if(X > 4.5, 1, 0), 0.1)",
        lambda x: norm.logpdf(x) + norm.logpdf(1, x > 4.5, 0.1),
        line,
        True,
        y=1,
    )
    y = np.linspace(0.3, 3, 10)
    add_one(
        "wall, the top of a uniform",
        "X ~ HalfNormal(5); y_m ~ Uniform(0, X)",
        lambda x: halfnorm.logpdf(x, 0, 5) - 10 * np.log(x),
        np.linspace(3, 30, 27001),
        True,
        y_m=y,
    )
    add_one(
        "wall, both ends of a uniform",
        "X ~ Normal(0, 5); y_m ~ Uniform(X - 1.4, X + 1.4)",
        partial(norm.logpdf, scale=5),
        np.linspace(1.6, 1.7, 101),
        y_m=y,
    )


def scales():
    for unit in (1e-6, 1e6):
        s = f"HalfNormal({unit})", halfnorm(0, unit)
        add_effects(f"scale {unit:g}", unit * MODELS, unit / 10, 10 * unit, s, nuts=True)
    add_effects("scale 1e-06, priors of scale 1", 1e-6 * MODELS, 1e-7)
    add_effects("vague priors", MODELS, prior_sd=1e8, s=("Uniform(0, 1e6)", stats.uniform(0, 1e6)))
    gamma = "Gamma(0.001, rate=0.001)", stats.gamma(0.001, scale=1000)
    add_effects("vague gamma prior", MODELS, s=gamma, rho=0, nuts=True)
    add(
        "vague gamma prior, weak data",
        f"X ~ Normal(0, 5); s ~ {gamma[0]}; X_m ~ Normal(X, s); y_m ~ Normal(X_m, noise_m)",
        None,
        y_m=SCHOOLS,
        noise_m=SCHOOL_ERRORS,
    )


for kind in (funnels, modes, tails, ridges, conflicts, correlations, little_data, many_unknowns, walls, scales):
    kind()

EASY_FIRST = {
    "two modes, unequal": {"centre": 3},
    "two modes, narrow": {"centre": 3},
    "two modes, both far out in the prior": {"centre": 1},
    "two modes, Student-t prior and datum": {"y": 0},
    "two modes, normal prior and sharp Cauchy datum": {"y": 0, "noise": 1},
    "two modes, far apart in two unknowns": {"y": 0},
    "two modes, a bias or a wide spread (14)": {"y_m": 0.2 * scores(12)},
    "two modes, the signs of a product": {"y": 0.1},
    "two modes, the signs of a tight product": {"centre": 3},
    "many modes, about 8": {"spread": 0.1},
    "many modes, 3 unknowns with two each": {"centre": 3},
    "many modes, hundreds": {"spread": 0.1},
    "far tail, a plateau under a vague prior": {"y": 2},
    "conflict of 1000 sd, sampled": {"y": 5},
    "conflict of 100 sd, integrated": {"y_m": MODELS},
    "identical values, no noise, 12 of 3.1": {"y_m": MODELS},
    "identical values, no noise, 2": {"y_m": [3, 3.5]},
}
"""Data that make a case easy. A later fit under `--by` or `verify` starts from such a first one."""
