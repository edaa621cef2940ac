"""The parameters of a distribution that is given by two quantiles, as in `LogNormal(q17=2.5, q83=4)`."""

import math
import re
from collections.abc import Callable
from functools import cache, partial
from statistics import NormalDist

from interp.errors import Span, fault
from interp.model.distributions import Family
from interp.model.expressions import Constant, Deferred, Expr, apply
from interp.model.scalars import constant_value
from interp.syntax import tree

QUANTILE_KEYWORD = re.compile(r"q\d+")

# At location 0 and scale 1 (of the log, for a LogNormal). `check` is to run without importing SciPy.
_STANDARD_QUANTILE: dict[str, Callable[[float], float]] = {
    "Normal": NormalDist().inv_cdf,
    "LogNormal": NormalDist().inv_cdf,
    "Cauchy": lambda p: math.tan(math.pi * (p - 0.5)),
    "Laplace": lambda p: math.log(2 * p) if p < 0.5 else -math.log(2 - 2 * p),
    "Uniform": lambda p: p,
}


def from_quantiles(family: Family, given: dict[str, Expr], call: tree.Call) -> tuple[Expr, ...]:
    if len(family.parameters) != 2 or not family.quantile:
        raise fault(f"two quantiles fix two parameters, so they cannot give a `{family.name}`", call.span)
    levels = {_probability(word, call): value for word, value in given.items() if QUANTILE_KEYWORD.fullmatch(word)}
    if len(levels) != 2 or len(given) != 2 or call.arguments:
        raise fault("give two different quantiles and nothing else", call.span, f"as in `{family.name}(q05=2, q95=5)`")
    (p, low), (q, high) = sorted(levels.items())
    a, b = constant_value(low, {}), constant_value(high, {})
    if a is not None and b is not None and not family.support[0] < a < b < family.support[1]:
        raise fault(f"these quantiles must increase, and lie where a `{family.name}` has its values", call.span)

    if family.name not in _STANDARD_QUANTILE:
        if a is None or b is None:
            raise fault(f"the quantiles of a `{family.name}` must be written as numbers", call.span)
        return tuple(Deferred(partial(_parameter, family, (p, a), (q, b), call.span, place)) for place in (0, 1))

    standard = [_STANDARD_QUANTILE[family.name](level) for level in (p, q)]
    if family.name == "LogNormal":
        low, high = apply("log", low), apply("log", high)
    scale = apply("/", apply("-", high, low), Constant(standard[1] - standard[0]), span=call.span)
    location = apply("-", low, apply("*", Constant(standard[0]), scale), span=call.span)
    return (location, apply("+", location, scale, span=call.span) if family.name == "Uniform" else scale)


def _probability(word: str, call: tree.Call) -> float:
    digits = word[1:]
    if len(digits) > 3 or int(digits) == 0 or (len(digits) == 3 and digits.endswith("0")):
        raise fault(f"`{word}` is not a quantile", call.span, "write `q05` for 5%, or `q975` for 97.5%")
    return int(digits) / (1000 if len(digits) == 3 else 100)


@cache
def _parameter(family: Family, low: tuple[float, float], high: tuple[float, float], span: Span, place: int) -> float:
    try:
        return _shapes(family, low, high)[place]
    except ValueError:
        raise fault(f"no `{family.name}` can be found with these quantiles", span) from None


def _shapes(family: Family, low: tuple[float, float], high: tuple[float, float]) -> tuple[float, float]:
    from scipy import special
    from scipy.optimize import brentq

    def quantile(level: float, *parameters: float) -> float:
        assert family.quantile
        return float(family.quantile(special, level, *parameters))

    def root(miss: Callable[[float], float], least: float, most: float) -> float:
        return math.exp(brentq(lambda x: miss(math.exp(x)), math.log(least), math.log(most), xtol=1e-13))

    (p, a), (q, b) = low, high
    if family.name == "Beta":

        def beta_for(alpha: float) -> float:
            return root(lambda beta: quantile(p, alpha, beta) - a, 1e-12, 1e14)

        alpha = root(lambda alpha: quantile(q, alpha, beta_for(alpha)) - b, 0.05, 1e7)
        return alpha, beta_for(alpha)
    shape = root(lambda shape: quantile(p, shape, 1) / quantile(q, shape, 1) - a / b, 0.02, 1e12)
    stretch = a / quantile(p, shape, 1)
    return shape, 1 / stretch if family.name == "Gamma" else stretch
