"""Hypothesis strategies for Cases.

A likelihood asks for expressions, and an expression asks for variables: one that exists, or a new one, which asks for
expressions in turn. The first choice in each list is the simplest, so a failure shrinks towards `y ~ Normal(X, 1)`.
"""

import dataclasses

import numpy as np
from generated import description as d
from generated import oracle
from generated.description import call
from hypothesis import assume, reject
from hypothesis import strategies as st

SHAPES = ["m", "mj", "mt", "mjt", "mk", "", "t", "mtk", "mjk", "ft", "mr", "tk", "nl", "i"]
POWERS = [0, -6, 6, -3, 3, -1, 1, -5, 5]


@st.composite
def worlds(draw):
    models = range(draw(st.sampled_from([2, 3, 4, 5, 1])))
    members = {m: draw(st.sampled_from([[0], [0, 1], [1, 2, 3], [2], [0, 1, 2, 3, 4]])) for m in models}
    years = draw(st.sampled_from([[2000, 2001], [2000, 2001, 2003], [1999, 2000, 2001, 2003, 2007], [2001]]))
    labels = {"model": list(models), "member": members, "year": years, "region": range(draw(st.integers(2, 3)))}
    groups = {name: {m: draw(st.integers(0, 2)) for m in models} for name in ("family", "institute")}
    return d.World(labels, tuple(years[-2:]), groups)


class Builder:
    """A `scope` is the index letters that an expression may use, and a `scale` is about how large it should be."""

    def __init__(self, draw, latents, scales):
        self._draw, self._latents = draw, latents
        self.whole = self.world = draw(worlds())
        self.rng = np.random.default_rng(draw(st.integers(0, 99)))
        self.is_mixed = self.choose(*scales) == "mixed"
        self.is_linear = latents and self.choose(True, False)
        """Whether to prefer what can be integrated out."""
        self.unit = 10.0 ** self.choose(*POWERS)
        self.variables, self._kinds, self._spare = {}, {}, self.choose(4, 7, 10)

    def choose(self, *options):
        return self._draw(st.sampled_from(options))

    def rarely(self, odds=4):
        return self.choose(*[False] * (odds - 1), True)

    def scaled(self, scale):
        return 10.0 ** self.choose(*POWERS) if self.is_mixed and self.rarely(2) else scale

    def _branch(self, plain, compound):
        """One of these ways to go on. The compound ones are rationed, which bounds the size of a case."""
        way = self.choose(*plain, *(compound if self._spare > 0 else ()))
        self._spare -= way in compound
        return way

    # Variables

    def add(self, stem, variable, kind=None, scale=1.0):
        name = f"{stem}{len(self.variables)}"
        self.variables[name], self._kinds[name] = variable, (kind, scale)
        return d.Read(name, variable.letters)

    def letters_within(self, scope, needed=(), is_data=False):
        letters = [*needed]
        groups = [group for group, member in d.GROUPS.items() if member in scope and group not in scope]
        for letter in [*scope, *groups]:
            if letter not in letters and self.rarely(2 if letter in scope else 5):
                more = [*letters, *"m" * (letter == "j" and "m" not in letters), letter]
                letters = more if self._can_have(more, is_data) else letters
        return tuple(self._draw(st.permutations(letters)))

    def _can_have(self, letters, is_data):
        if any(d.GROUPS.get(letter) in letters for letter in letters) or len(self.world.keys(letters)) > 30:
            return False
        sources = [d.DIMENSIONS[d.GROUPS.get(letter, letter)] for letter in letters]
        return not is_data or len(set(sources)) == len(sources)

    def table(self, letters, value, gaps=False):
        keys = self.whole.keys(letters)
        pattern = self.choose("none", "entries", "labels") if gaps and letters else "none"
        lost = set()
        if pattern == "entries":
            lost = {key for key in keys if self.rng.random() < 0.25}
        if pattern == "labels":
            axis = self.choose(*range(len(letters)))
            lost = {key for key in keys if key[axis] == keys[-1][axis]}
        return {key: oracle.as_written(value()) for key in keys if key not in lost or len(lost) == len(keys)}

    def data(self, scope, scale, is_positive=False, needed=(), gaps=False):
        letters = self.letters_within(scope, needed, is_data=True)
        draw = (lambda: self.rng.uniform(0.5, 2)) if is_positive else self.rng.normal
        table = self.table(letters, lambda: scale * draw(), gaps)
        return self.add("x", d.Data(letters, table), "positive" if is_positive else "real", scale)

    def latent(self, scope, scale, is_positive=False, needed=()):
        if not self._latents:
            return self.data(scope, scale, is_positive, needed, gaps=self.rarely())
        letters = self.letters_within(scope, needed)
        law = self.positive_law(letters, scale) if is_positive else self.real_law(letters, scale)
        return self.add(
            "s" if is_positive else "a", d.Latent(letters, law), "positive" if is_positive else "real", scale
        )

    def existing(self, scope, scale, kind):
        """An earlier variable, read at any indices of its dimensions or at picked labels."""
        if not (names := [name for name, (own, _) in self._kinds.items() if own in (kind, "positive")]):
            return self.latent(scope, scale, kind == "positive")
        name = self.choose(*reversed(names))
        letters, own_scale = self.variables[name].letters, self._kinds[name][1]
        usable = [*scope, *(group for group, member in d.GROUPS.items() if member in scope)]
        at = []
        for own in letters:
            alike = [x for x in usable if d.DIMENSIONS[x] == d.DIMENSIONS[own] and (own != "r" or x == "r")]
            if "j" in letters and own in "mj":
                if "m" not in scope:
                    return self.latent(scope, scale, kind == "positive")
                at.append(own if own in scope else d.Pick(self.choose(*self.world.keys("jm"))[0]))
            elif alike and not self.rarely(6):
                at.append(self.choose(*alike))
            else:
                at.append(d.Pick(self.choose(*self.world.along(own))))
        if any(d.GROUPS.get(each) in at for each in at):
            return self.latent(scope, scale, kind == "positive")
        read = d.Read(name, tuple(at))
        return read if own_scale == scale else call("*", oracle.as_written(scale / own_scale), read)

    def definition(self, scope, scale):
        letters = self.letters_within(scope)
        return self.add("d", d.Definition(letters, self.real(letters, scale)), "real", scale)

    # Expressions

    def number(self, scale):
        return oracle.as_written(scale * self.choose(1, 0.5, 2.5))

    def real(self, scope, scale):
        def part():
            return self.real(scope, self.scaled(scale))

        ways = ["sum", "sum", "product", "reduction", "definition", "if", "slope", "ratio", "anomaly"]
        ways += ["sum", "sum"] if self.is_linear else ["nonlinear"]
        ways += ["rolling"] * ("t" in scope) + ["reduction"]
        match self._branch(["latent", "latent", "existing", "data"], ways):
            case "latent":
                return self.latent(scope, scale)
            case "existing":
                return self.existing(scope, scale, "real")
            case "data":
                return self.data(scope, scale, gaps=True)
            case "sum":
                return call(self.choose("+", "-"), part(), part())
            case "product":
                return call("*", part(), self.latent(scope, 1.0))
            case "ratio":
                return call("/", part(), self.positive(scope, 1.0))
            case "slope":
                years = [call("-", d.Year(each), 2002) for each in scope if d.DIMENSIONS[each] == "year"]
                return call("*", part(), self.choose(*years) if years else self.data(scope, 1.0))
            case "definition":
                return self.definition(scope, scale)
            case "if":
                if self.rarely(3):
                    gappy = self.data(scope, scale, gaps=True)
                    return call("if", call("present", gappy), gappy, part())
                return call("if", self.condition(scope), part(), part())
            case "nonlinear":
                function = self.choose("abs", "maximum", "minimum", "negate")
                return call(function, part(), *([part()] if "imum" in function else []))
            case "rolling":
                return d.Rolling(self.latent(scope, scale, needed=("t",)), self.choose(2, 3))
            case "anomaly" if over := [x for x in scope if x in "jtk" or (x == "m" and "j" not in scope)]:
                letter = self.choose(*over)
                read = self.latent(scope, scale, needed=("m", "j") if letter == "j" else (letter,))
                return call("-", read, d.Reduce("mean", (read,), (letter,)))
        return self.reduction(scope, scale)

    def positive(self, scope, scale):
        plain = ["number", "latent", "existing", "data"]
        match self._branch(plain, ["product", "root", "exp", "reduction"]):
            case "number":
                return self.number(scale)
            case "latent":
                return self.latent(scope, scale, True)
            case "existing":
                return self.existing(scope, scale, "positive")
            case "data":
                return self.data(scope, scale, True, gaps=self.rarely())
            case "product":
                return call(self.choose("*", "/"), self.positive(scope, scale), self.positive(scope, 1.0))
            case "root":
                squares = (call("^", self.positive(scope, self.scaled(scale)), 2) for _ in range(2))
                return call("sqrt", call("+", *squares))
            case "exp" if self._latents:
                letters = self.letters_within(scope)
                exponent = self.add("a", d.Latent(letters, d.Law("Normal", {"mean": 0, "sd": 0.5})), "real")
                return call("*", self.number(scale), call("exp", exponent))
        over, inner = self.reduced_indices(scope)
        return d.Reduce("mean", (self.data(inner, scale, True, needed=self._with_parent(over)),), over)

    def fraction(self, scope):
        if not self._latents or self.rarely(2):
            return self.choose(0.5, 0.1, 0.95)
        beta = {"alpha": 2, "beta": 3} | self.choose({}, {}, {"lower": 0.2}, {"lower": 0, "upper": 0.9})
        family = self.choose(("Beta", beta), ("Uniform", {"lower": 0.1, "upper": 0.9}))
        return self.add("p", d.Latent(self.letters_within(scope), d.Law(*family)), "positive")

    def condition(self, scope):
        """It reads complete data, or labels."""
        usable = [*scope, *(group for group, member in d.GROUPS.items() if member in scope)]
        pairs = [pair for pair in ("mn", "tu", "kl", "fg") if set(pair) <= set(usable)]
        way = self.choose("data", "label", "pair", "pair", "not", "both")
        if way == "pair" and pairs:
            same = d.Same(*self.choose(*pairs))
            return call("not", same) if self.rarely(2) else same
        if way == "label" and (letters := [each for each in usable if each != "j"]):
            letter = self.choose(*letters)
            return call("not", d.Same(letter, d.Pick(self.choose(*self.world.along(letter)))))
        test = call(">", self.data(scope, 1.0), -0.7)
        if way == "both":
            return call(self.choose("or", "and"), test, call("<", self.data(scope, 1.0), 0.7))
        return call("not", test) if way == "not" else test

    def reduced_indices(self, scope):
        """What a reduction runs over, and the scope inside it."""
        options = [("m",), ("t",), ("n",), ("k",), ("f",), ("r",), ("u",), ("m", "j"), ("m", "t"), ("i",)]
        over = self.choose(*[("j",)] * 3 * ("m" in scope), *[("m",)] * 3 * ("f" in scope), *options)
        hidden = {*over, *"j" * ("m" in over), *"mj" * (over[0] in d.GROUPS)}
        return over, (*(each for each in scope if each not in hidden), *over)

    def _with_parent(self, over):
        return ("m", "j") if over == ("j",) else over

    def reduction(self, scope, scale):
        over, inner = self.reduced_indices(scope)
        needed = self._with_parent(over)
        linear, others = ["mean", "sum"] * 3, ["max", "min", "median", "quantile", "sd", "cov", "count"]
        function = self.choose(
            *linear, *others * (not self.is_linear), *["trend"] * (over in [("t",), ("u",), ("r",)]) * 3
        )
        if not self._latents and self.rarely(3):
            function = self.choose("var", "corr", "prod")
        where = None
        if function == "count" and self.rarely(2):
            return call("*", scale, d.Reduce("count", (), over))
        if function == "count" or self.rarely():
            value = self.data(inner, scale, needed=needed, gaps=True)
            where = call("present", value) if self.rarely(2) else None
        else:
            value = self.latent(inner, 1.0 if function == "prod" else scale, needed=needed)
        if function == "sum" and not where and self.rarely(2) and self._can_have(inner, is_data=True):
            return d.Reduce("sum", (call("*", value, self.data((), 1.0, needed=inner, gaps=self.rarely())),), over)
        if not where and self.rarely(3):
            where = self.condition(inner)
        if function == "count":
            return call("*", scale, d.Reduce("count", (value,), over, where))
        if self.rarely(3):
            value = call("*", value, self.data(inner, 1.0)) if self.rarely(2) else value
            value = call("+", value, self.real(inner, scale)) if self.rarely(2) else value
        second = (self.data(inner, 1.0, needed=needed),) if function in ("cov", "corr") else ()
        weights = None
        if function not in ("max", "min", "median", "prod") and self.rarely(3):
            weights = self.weights(inner, over)
        level = self.choose(0.3, 0.83) if function == "quantile" else None
        return d.Reduce(function, (value, *second), over, where, weights, level)

    def weights(self, scope, over):
        if self._latents and over in [("k",), ("t",), ("f",)] and self.rarely(2):
            return self.add("w", d.Latent(over, d.Law("Dirichlet", {"alpha": 2.5}, over)), "positive")
        if self._latents and self.rarely(3):
            return self.add("w", d.Latent(over[:1] if over != ("j",) else (), self.positive_law((), 1.0)), "positive")
        return self.data(scope, 1.0, True, needed=self._with_parent(over))

    # Distributions

    def real_law(self, letters, scale, mean=None):
        """The scale is that of its spread."""
        if mean is None:
            mean = self.real(letters, self.scaled(scale)) if self._branch([0, 0], [1]) else self.choose(0, scale)
        spannable = [x for x in letters if x in "tk" or (x == "m" and "j" not in letters)]
        family = self.choose(
            *["Normal"] * 6,
            *["AR1"] * 3 * ("t" in letters),
            *["MvNormal"] * 2 * bool(spannable),
            *["other"] * 2 * (not self.is_linear),
        )
        if family == "AR1":
            phi = -0.6 if self.rarely() else self.fraction([each for each in letters if each != "t"])
            return d.Law("AR1", {"mean": mean, "sd": self.positive(letters, scale), "phi": phi}, ("t",))
        if family == "MvNormal" and d.PARTNERS[over := self.choose(*spannable)] not in letters:
            return d.Law("MvNormal", {"mean": mean, "cov": self.covariance(letters, over, scale)}, (over,))
        spread = self.positive(letters, scale)
        if family != "other":
            return d.Law(
                "Normal", {"mean": mean} | ({"var": call("^", spread, 2)} if self.rarely() else {"sd": spread})
            )
        family, shape = self.choose(
            ("Normal", {}), ("StudentT", {"df": 4}), ("Laplace", {}), ("Cauchy", {}), ("SkewNormal", {"shape": -2})
        )
        arguments = {"mean": mean, "sd": spread} if family == "Normal" else {"loc": mean, "scale": spread} | shape
        if family == "Normal" or self.rarely(2):
            ends = self.choose({"lower": -1}, {"upper": 0.5}, {"lower": -2, "upper": 1}, {"lower": 5}, {"upper": -4})
            is_relative = self.is_mixed or self.rarely(2)
            arguments |= {
                x: call("+", mean, call("*", z, spread)) if is_relative else z * scale for x, z in ends.items()
            }
        return d.Law(family, arguments)

    def covariance(self, letters, over, scale):
        other, outer = d.PARTNERS[over], [each for each in letters if each != over]
        share = self.fraction(outer)
        kernel = call("+", share, d.Same(over, other))
        if over == "t" and self.rarely(2):
            kernel = call("exp", call("*", call("negate", call("abs", call("-", d.Year("t"), d.Year("u")))), share))
        if over == "m" and self.rarely(2):
            kernel = call("+", call("*", share, d.Same("f", "g")), d.Same("m", "n"))
        if self.rarely(2):
            return call("*", call("^", self.positive(outer, scale), 2), kernel)
        own = self.data(outer, scale, True, (over,)) if self.rarely(2) else self.latent((), scale, True, (over,))
        return call("*", call("*", own, kernel), d.Read(own.name, tuple(other if x == over else x for x in own.at)))

    def positive_law(self, letters, scale):
        spread = self.positive(letters, scale) if self._branch([0, 0], [1]) else self.number(scale)
        family, arguments = self.choose(
            ("HalfNormal", {"sd": spread}),
            ("LogNormal", {"mu": call("log", spread), "sigma": 0.4}),
            ("Normal", {"mean": spread, "sd": spread, "lower": 0}),
            ("Gamma", {"shape": 3, "scale": spread}),
            ("Exponential", {"scale": spread}),
            ("HalfCauchy", {"scale": spread}),
            ("InverseGamma", {"shape": 3, "scale": spread}),
            ("Uniform", {"lower": 0, "upper": spread}),
        )
        if "lower" not in arguments and self.rarely():
            ends = self.choose(
                {"upper": 2}, {"lower": 0.5}, {"lower": 0, "upper": 1}, {"lower": 0.25, "upper": 3}, {"lower": 8}
            )
            arguments |= {end: times and call("*", times, spread) for end, times in ends.items()}
        return d.Law(family, arguments)

    # Statements

    def keep(self):
        letter = self.choose("m", "t", "j", "f", "k")
        letters = self._with_parent((letter,))
        if letter == "f":
            return d.Keep("f", call(">", d.Reduce("count", (), ("m",)), 1))
        return d.Keep(letter, call(">", self.data((), 1.0, needed=letters), -0.7))

    def likelihood(self):
        letters = tuple(self._draw(st.permutations(self.choose(*SHAPES))))
        scale, form = self.scaled(self.unit), self.choose("plain", "plain", "plain", "equation", "equation", "positive")
        if form == "positive":
            law, rest = self.positive_law(letters, scale), {}
            if self.rarely(2):
                rest = {"offset": self._without_noise(letters, self.real(letters, scale)), "sign": self.choose(1, -1)}
        else:
            mean = self.real(letters, self.scaled(self.unit))
            for _ in range(self.choose(0, 1, 1, 2)):
                mean = call("+", mean, self.real(letters, self.scaled(self.unit)))
            law, rest = self.real_law(letters, scale, mean if form == "plain" else self.choose(0, scale)), {}
            if form == "equation":
                rest = {"offset": self._without_noise(letters, mean), "sign": self.choose(1, -1)}
        name = self.add("y", d.Data(letters, self.table(letters, lambda: scale, gaps=True))).name
        return d.Evidence(name, law, **rest)

    def _without_noise(self, letters, value):
        """A term that could be taken for the noise goes into a definition."""
        reads = [each for each in d.walk(value) if isinstance(each, d.Read) and set(each.at) == set(letters)]
        return self.add("d", d.Definition(letters, value)) if reads else value

    def assessment(self):
        letters = tuple(self.choose("", "m", "t", "mn", "f"))
        value = self.real(letters, self.unit)
        if not any(isinstance(self.variables[x.name], d.Latent) for x in d.walk(value) if isinstance(x, d.Read)):
            value = call("+", value, self.latent(letters, self.unit))
        name = self.add("d", d.Definition(letters, value)).name
        location, spread = self.data(letters[:1], self.unit), self.number(self.scaled(self.unit))
        law = self.choose(("Normal", {"mean": location, "sd": spread}), ("Laplace", {"loc": location, "scale": spread}))
        return d.Evidence(name, d.Law(*law), is_assessment=True)

    def prediction(self):
        """No evidence bears on it."""
        candidates = [x for x, each in self.variables.items() if isinstance(each, d.Latent) and each.law.is_gaussian]
        name = self.choose(None, *candidates)
        letters = self.variables[name].letters if name else ()
        mean = d.Read(name, letters) if name else 0
        return self.add("new", d.Latent(letters, d.Law("Normal", {"mean": mean, "sd": self.unit})))

    def keeps(self):
        keeps = tuple(self.keep() for _ in range(self.choose(0, 0, 0, 1, 2)))
        self.world = oracle.kept_world(d.Case(self.whole, self.variables, (), keeps, ()))
        assume(all(self.world.keys(letters) for letters in ("mj", "r", "k")))
        return keeps


def whole_latents(case):
    """Those that are absent nowhere, and so can be targets."""
    world = oracle.kept_world(case)
    return [name for name, table in case.truth.items() if len(table) == len(world.keys(case.variables[name].letters))]


def labelled(case):
    """With complete data over each dimension whose labels no other data show, as a target so that they are used."""
    variables, targets, dimensions = dict(case.variables), list(case.targets), {*map(d.DIMENSIONS.get, case.letters)}
    for letters in (("m", "j"), ("m",), ("t",), ("k",)):
        wanted, shown = [d.DIMENSIONS[each] for each in letters], set()
        for each in variables.values():
            own = [d.DIMENSIONS[letter] for letter in each.letters]
            if isinstance(each, d.Data) and set(wanted) <= set(own):
                shown |= {tuple(key[own.index(x)] for x in wanted) for key in each.table}
        if wanted[-1] in dimensions and shown != set(case.world.keys(letters)):
            name = f"all{len(variables)}"
            variables[name] = d.Data(letters, dict.fromkeys(case.world.keys(letters), 1.0))
            targets.append(name)
    return dataclasses.replace(case, variables=variables, targets=tuple(targets))


@st.composite
def models(draw, scales=("one", "mixed")):
    """Latents, likelihoods, and data that are drawn from them."""
    builder = Builder(draw, True, scales)
    keeps, evidence = builder.keeps(), [builder.likelihood()]
    evidence += [builder.likelihood()] if builder.rarely(3) else []
    evidence += [builder.assessment()] if builder.rarely(5) else []
    if builder.rarely(3):
        builder.prediction()
    case = d.Case(builder.whole, builder.variables, tuple(evidence), keeps, ())
    assume(case.of_kind(d.Latent))
    try:
        case = oracle.with_simulated_data(case, builder.rng)
    except d.Unusable:
        reject()
    whole = whole_latents(case)
    # The first target decides which of two factors is integrated out.
    return labelled(dataclasses.replace(case, targets=(builder.choose(*whole),) if whole and builder.rarely(2) else ()))


@st.composite
def calculations(draw):
    """One target, which is computed from data alone."""
    builder = Builder(draw, False, ("one", "mixed"))
    keeps, letters = builder.keeps(), tuple(builder.choose(*SHAPES, "mn", "f", "fi", "tu"))
    value = builder.reduction(letters, builder.unit)
    if builder.rarely(2):
        value = call("+", value, builder.real(letters, builder.unit))
    target = builder.add("d", d.Definition(letters, value))
    return labelled(d.Case(builder.whole, builder.variables, (), keeps, (target.name,)))
