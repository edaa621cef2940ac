"""What a Case means, worked out label by label from docs/language.md. It shares no code with interp."""

import dataclasses
import decimal
import functools
import itertools
import math
import operator
from decimal import Decimal

import numpy as np
from generated import description as d
from generated.families import Dirichlet, Scalar
from generated.linear import ONE, PRECISION, ZERO, Linear, cholesky, conditioned, forward_substituted

FUNCTIONS = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "negate": operator.neg,
    "^": Decimal.__pow__,
    "exp": Decimal.exp,
    "log": Decimal.ln,
    "sqrt": Decimal.sqrt,
    "abs": abs,
    "minimum": min,
    "maximum": max,
}
CONDITIONS = {">": operator.gt, "<": operator.lt, "not": operator.not_}


class Rounding:
    """Without a seed, none. With one, each result is off by a random part in 2^52, as float64 would make it."""

    def __init__(self, seed=None):
        self._is_exact = seed is None
        self._errors = itertools.cycle([] if seed is None else _errors(seed))

    def errors(self, shape):
        return ZERO if self._is_exact else np.fromiter(self._errors, object, math.prod(shape)).reshape(shape)

    def __call__(self, value):
        if self._is_exact or value is None:
            return value
        if isinstance(value, Linear):
            return Linear({key: self(each) for key, each in value.items()})
        return value + value * (self.errors(value.shape) if isinstance(value, np.ndarray) else next(self._errors))


@functools.cache
def _errors(seed):
    return [Decimal(each) for each in np.random.default_rng(seed).normal(0, 2.0**-52, 9973)]


class Evaluation:
    """The tables of a Case's variables. A value is a Decimal, a Linear, or None where it is absent."""

    def __init__(self, case, world, rounding=None):
        self.case, self.world, self.rounded = case, world, rounding or Rounding()
        self.tables = {
            name: decimals({key: each.table[key] for key in world.keys(each.letters) if key in each.table})
            for name, each in case.of_kind(d.Data).items()
        }

    def define(self, name):
        variable = self.case.variables[name]
        values = (self.value(variable.value, place) for place in self.world.places(variable.letters))
        self.tables[name] = dict(zip(self.world.keys(variable.letters), values, strict=True))

    def value(self, expr, place):
        match expr:
            case int() | float():
                return Decimal(expr)
            case d.Read():
                return self.tables[expr.name].get(tuple(self._label(each, place) for each in expr.at))
            case d.Year():
                return Decimal(place[expr.letter])
            case d.Same():
                return Decimal(self._label(expr.letter, place) == self._label(expr.other, place))
            case d.Reduce():
                return self._reduced(expr, place)
            case d.Rolling():
                return self._rolled(expr, place)
        first = self.value(expr.operands[0], place)
        if expr.function == "present":
            return Decimal(first is not None)
        if first is None:
            return None
        if expr.function in ("if", "and", "or"):
            assert not isinstance(first, Linear), "a latent in a condition is integrated out"
            branches = {"if": expr.operands[1:], "and": (expr.operands[1], 0), "or": (1, expr.operands[1])}
            return self.value(branches[expr.function][not first], place)
        operands = [first, *(self.value(each, place) for each in expr.operands[1:])]
        if any(each is None for each in operands):
            return None
        if expr.function in CONDITIONS:
            return Decimal(CONDITIONS[expr.function](*operands))
        if expr.function in "+-":
            # A sum may be taken in any order, so its error goes with the size of its terms.
            return FUNCTIONS[expr.function](*map(self.rounded, operands))
        return self.rounded(FUNCTIONS[expr.function](*operands))

    def _label(self, at, place):
        if isinstance(at, d.Pick):
            return at.label
        return place[at] if at in place else self.world.groups[d.DIMENSIONS[at]][place[d.GROUPS[at]]]

    def _rolled(self, expr, place):
        years = self.world.along("t")
        step = min(np.diff(years), default=1)
        window = [place["t"] + step * (each - (expr.length - 1) // 2) for each in range(expr.length)]
        values = [self.value(expr.value, place | {"t": year}) if year in years else None for year in window]
        return None if None in values else sum(map(self.rounded, values)) / expr.length

    def _reduced(self, expr, outer):
        within = [group for group, member in d.GROUPS.items() if group in outer and member in expr.over]
        places = [
            place
            for place in self.world.places(expr.over, outer)
            if all(self.world.groups[d.DIMENSIONS[x]][place[d.GROUPS[x]]] == outer[x] for x in within)
            and not ("j" in expr.over and expr.operands and self._lacks_member(expr.operands[0], place))
            and (expr.where is None or self.value(expr.where, place))
        ]
        columns = [[self.value(each, place) for place in places] for each in expr.operands]
        if expr.function == "count":
            return Decimal(sum(each is not None for each in columns[0]) if columns else len(places))
        if expr.function == "trend":
            columns.append([Decimal(place[expr.over[0]]) for place in places])
        weights = [self.rounded(self.value(expr.weights or 1, place)) for place in places]
        if not places or any(each is None for each in itertools.chain(weights, *columns)):
            return None
        if expr.function in ("median", "quantile"):
            return self.rounded(_quantile(columns[0], expr.weights and weights, Decimal(expr.level or 0.5)))
        return self._summary(expr.function, weights, *([self.rounded(x) for x in each] for each in columns))

    def _summary(self, function, weights, x, y=None):
        def total(values):
            return sum((self.rounded(value * weight) for value, weight in zip(values, weights, strict=True)), ZERO)

        def product_moment(a, b):
            if len(a) < 2:
                raise d.Unusable("a spread of one value")
            mean_a, mean_b = total(a) / sum(weights), total(b) / sum(weights)
            divisor = sum(weights) - sum(self.rounded(each**2) for each in weights) / sum(weights)
            return total([(p - mean_a) * (q - mean_b) for p, q in zip(a, b, strict=True)]) / divisor

        return {
            "sum": lambda: total(x),
            "mean": lambda: total(x) / sum(weights),
            "prod": lambda: math.prod(x),
            "min": lambda: min(x),
            "max": lambda: max(x),
            "var": lambda: product_moment(x, x),
            "sd": lambda: product_moment(x, x).sqrt(),
            "cov": lambda: product_moment(x, y),
            "corr": lambda: product_moment(x, y) / (product_moment(x, x) * product_moment(y, y)).sqrt(),
            "trend": lambda: product_moment(x, y) / product_moment(y, y),
        }[function]()

    def _lacks_member(self, expr, place):
        """Whether the value needs data that have nothing at all for this run."""
        if isinstance(expr, d.Read) and "j" in expr.at:
            variable = self.case.variables[expr.name]
            if isinstance(variable, d.Data):
                m, j = map(variable.letters.index, "mj")
                return not any((key[m], key[j]) == (place["m"], place["j"]) for key in self.tables[expr.name])
            return isinstance(variable, d.Definition) and self._lacks_member(variable.value, place)
        if isinstance(expr, d.Call) and expr.function == "if":
            return all(self._lacks_member(each, place) for each in expr.operands[1:])
        if isinstance(expr, d.Rolling):
            return self._lacks_member(expr.value, place)
        is_per_run = isinstance(expr, d.Call) or (isinstance(expr, d.Reduce) and "j" not in expr.over)
        return is_per_run and any(self._lacks_member(each, place) for each in expr.operands)

    def draws(self, letters, law, wanted=None):
        """For each independent draw of a law, its keys and its places. Of a series, only the `wanted` entries."""
        for outer in self.world.places([each for each in letters if each not in law.over]):
            keyed = {tuple(x[each] for each in letters): x for x in self.world.places(law.over, outer)}
            if keyed := {key: place for key, place in keyed.items() if wanted is None or key in wanted}:
                yield list(keyed), list(keyed.values())

    def arguments(self, law, place):
        found = {role: self.rounded(self.value(each, place)) for role, each in law.arguments.items() if role != "cov"}
        return None if any(each is None for each in found.values()) else found

    def other(self, law, places):
        """A distribution that is not Gaussian; None if a parameter is absent."""
        given = self.arguments(law, places[0])
        return given and (Dirichlet(given["alpha"], len(places)) if law.over else Scalar(law.family, given))

    def gaussian(self, law, places):
        """The means and the Cholesky factor of the covariance; None if a parameter is absent."""
        given = [self.arguments(law, place) for place in places]
        if None in given:
            return None
        if law.family == "Normal":
            spread = given[0]["var"].sqrt() if "var" in law.arguments else given[0]["sd"]
            return [given[0]["mean"]], np.array([[spread]])
        (letter,) = law.over
        cov = np.full((len(places), len(places)), ZERO)
        for (a, first), (b, second) in itertools.combinations_with_replacement(enumerate(places), 2):
            if law.family == "AR1":
                entry = given[a]["sd"] * given[b]["sd"] * given[a]["phi"] ** abs(first[letter] - second[letter])
            elif (entry := self.value(law.arguments["cov"], first | {d.PARTNERS[letter]: second[letter]})) is None:
                return None
            cov[a, b] = cov[b, a] = self.rounded(entry)
        return [each["mean"] for each in given], cholesky(cov)


def _quantile(values, weights, level):
    if weights is None:
        values = sorted(values)
        stands = [Decimal(rank) / max(len(values) - 1, 1) for rank in range(len(values))]
    else:
        pairs, values = list(zip(values, weights, strict=True)), sorted(set(values))
        stands = [sum(w * ((x < own) + (x <= own)) for x, w in pairs) / 2 / sum(weights) for own in values]
    for (low, start), (high, stop) in itertools.pairwise(zip(values, stands, strict=True)):
        if start <= level <= stop:
            return low + (high - low) * (level - start) / (stop - start)
    return values[0] if level < stands[0] else values[-1]


def precisely(function):
    @functools.wraps(function)
    def wrapped(*arguments, **options):
        try:
            with decimal.localcontext(PRECISION):
                return function(*arguments, **options)
        except decimal.DecimalException as error:
            raise d.Unusable("arithmetic with no answer") from error

    return wrapped


def decimals(table):
    return {key: Decimal(value) for key, value in table.items()}


@precisely
def kept_world(case):
    whole, labels = Evaluation(case, case.world), dict(case.world.labels)
    for keep in case.keeps:
        letters = "mj" if keep.letter == "j" else keep.letter
        for place in case.world.places(letters):
            if whole.value(keep.condition, place):
                continue
            if keep.letter == "j":
                members = [each for each in labels["member"][place["m"]] if each != place["j"]]
                labels["member"] = labels["member"] | {place["m"]: members}
            elif keep.letter in d.GROUPS:
                group = case.world.groups[d.DIMENSIONS[keep.letter]]
                labels["model"] = [each for each in labels["model"] if group[each] != place[keep.letter]]
            else:
                dimension = d.DIMENSIONS[keep.letter]
                labels[dimension] = [each for each in labels[dimension] if each != place[keep.letter]]
    return dataclasses.replace(case.world, labels=labels)


@precisely
def with_simulated_data(case, rng):
    """Latents drawn from their priors, and observations drawn wherever their distribution is not absent."""
    evaluation, truth, variables = Evaluation(case, kept_world(case)), {}, dict(case.variables)

    def drawn(letters, law, wanted=None):
        table = {}
        for keys, places in evaluation.draws(letters, law, wanted):
            if law.is_gaussian:
                if found := evaluation.gaussian(law, places):
                    values = found[0] + found[1] @ [Decimal(each) for each in rng.normal(size=len(keys))]
                    table.update(zip(keys, map(float, values), strict=True))
            elif found := evaluation.other(law, places):
                table.update(zip(keys, found.draw(rng), strict=True))
        if not all(abs(each) < 1e19 for each in table.values()):
            raise d.Unusable("too far into a tail")
        return table

    for name, variable in case.variables.items():
        if isinstance(variable, d.Latent):
            truth[name] = drawn(variable.letters, variable.law)
            evaluation.tables[name] = decimals(truth[name])
        elif isinstance(variable, d.Definition):
            evaluation.define(name)
    for each in case.evidence:
        letters, law, kept = case.variables[each.name].letters, each.law, evaluation.world.keys
        if each.is_assessment:
            if any(evaluation.tables[each.name].get(key) is None for key in kept(letters)):
                raise d.Unusable("an assessment of what is absent")
            continue
        places = dict(zip(kept(letters), evaluation.world.places(letters), strict=True))
        offsets = {key: evaluation.value(each.offset or 0, place) for key, place in places.items()}
        usable = {key for key in variables[each.name].table.keys() & places.keys() if offsets[key] is not None}
        noise = drawn(letters, law, {key for key in usable if evaluation.arguments(law, places[key])})
        if not noise:
            raise d.Unusable("no observation is left")
        table = {key: value for key, value in variables[each.name].table.items() if key not in places}
        table |= {key: as_written(offsets[key] + (each.sign or 1) * Decimal(x)) for key, x in noise.items()}
        variables[each.name] = d.Data(letters, table)
    return dataclasses.replace(case, variables=variables, truth=truth)


@precisely
def calculated(case, name, rounding):
    """The table of a definition on data alone."""
    evaluation = Evaluation(case, kept_world(case), rounding)
    for each in case.of_kind(d.Definition):
        evaluation.define(each)
    return {key: np.nan if value is None else float(value) for key, value in evaluation.tables[name].items()}


def as_written(number):
    """With 15 digits, which every file format holds."""
    return float(f"{number:.14e}")


@dataclasses.dataclass
class Answer:
    log_priors: dict
    """Of each latent that is not integrated out."""
    log_stretches: dict
    """Of each of those, the log Jacobian of its map from the whole line; if it is `uncentred`, from a standard form."""
    log_likelihood: float
    tables: dict
    """The definitions and the residuals that depend on nothing that is integrated out."""
    mean: np.ndarray
    cov: np.ndarray


@precisely
def answer(case, values, integrated=(), uncentred=(), rounding=None):
    """With the latents at these values, except the `integrated` entries, which are pairs of a name and a key."""
    rounding = rounding or Rounding()
    evaluation, normals, names = Evaluation(case, kept_world(case), rounding), 0, {name for name, _ in integrated}
    tables, log_priors, log_stretches = evaluation.tables, {}, {}

    def log_density(letters, law, table, is_uncentred=False):
        """Standard normal residuals, the terms of the log density apart from their squares, and the stretches."""
        residuals, terms, stretches = [], [], []
        for keys, places in evaluation.draws(letters, law, table):
            own = [rounding(table[key]) for key in keys]
            if law.is_gaussian:
                mean, factor = evaluation.gaussian(law, places)
                residuals += map(rounding, forward_substituted(factor, map(operator.sub, own, mean)))
                terms += [-math.log(math.sqrt(2 * math.pi) * float(each)) for each in np.diag(factor)]
                stretches += [math.log(each) for each in np.diag(factor) if is_uncentred]
            else:
                distribution = evaluation.other(law, places)
                terms += distribution.log_density(own)
                stretches += [math.log(distribution.scale)] if is_uncentred else distribution.log_stretch(own)
        return residuals, terms, stretches

    def total(terms):
        # A log is off by a rounding of its argument, as well as by one of its own size.
        if not all(map(math.isfinite, terms)):
            return sum(map(float, terms))
        return float(sum((rounding(Decimal(each) + 1) + rounding(-ONE) for each in terms), ZERO))

    for name, variable in case.variables.items():
        if isinstance(variable, d.Definition):
            evaluation.define(name)
        elif name in names:
            tables[name] = {}
            for keys, places in evaluation.draws(variable.letters, variable.law):
                if found := evaluation.gaussian(variable.law, places):
                    for key, mean, row in zip(keys, *found, strict=True):
                        tables[name][key] = rounding(Linear(enumerate(row, normals)) + mean)
                    normals += len(keys)
        elif isinstance(variable, d.Latent):
            tables[name] = decimals({key: values[name][key] for key in case.truth[name]})
            residuals, terms, stretches = log_density(variable.letters, variable.law, tables[name], name in uncentred)
            log_priors[name] = total([*terms, *(each * each / -2 for each in residuals)])
            log_stretches[name] = total(stretches)

    residuals, terms = [], []
    for each in case.evidence:
        letters = case.variables[each.name].letters
        keyed = zip(evaluation.world.keys(letters), evaluation.world.places(letters), strict=True)
        table = {key: (tables[each.name][key], place) for key, place in keyed if key in tables[each.name]}
        table = {
            key: (rounding(value) - rounding(evaluation.value(each.offset, place))) * each.sign if each.sign else value
            for key, (value, place) in table.items()
        }
        if each.sign:
            tables[each.noise] = table
        own = log_density(letters, each.law, table)
        residuals, terms = residuals + own[0], terms + own[1]
    log_integral, mean, cov = conditioned(residuals, [tables[name][key] for name, key in integrated], normals, rounding)
    numbers = {
        name: {key: float(value) for key, value in table.items() if isinstance(value, Decimal)}
        for name, table in tables.items()
    }
    return Answer(log_priors, log_stretches, total([*terms, log_integral]), numbers, mean, cov)
