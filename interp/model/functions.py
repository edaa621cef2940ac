"""Every operator, function and reduction, declared once for the checker, the generator and the docs."""

import math
import operator
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Function:
    name: str
    arity: int
    scalar: Callable[..., float]
    """The function on plain numbers. It raises ValueError outside its domain."""
    code: str
    """Python, with `{0}` and so on for the operands."""
    precedence: int | None = None
    """How tightly an operator binds in Python; None for a call."""
    conditions: tuple[int, ...] = ()
    """The operands that are read as true or false."""
    is_condition: bool = False


@dataclass(frozen=True)
class Reduction:
    name: str
    helper: str
    """The function in `compile/runtime/arrays.py`."""
    plain: str = ""
    """The function to use instead when nothing is weighted or left out."""
    weighted: bool = False
    linear: bool = False
    of_equal_values: Callable[[float, float], float] | None = None
    """The result for a value repeated so many times."""
    paired: bool = False
    """Whether it takes two values."""
    indices: int = 0
    """How many indices it must be given, if that is fixed."""
    by_labels: bool = False
    """Whether it uses the numeric labels of its index."""


@dataclass(frozen=True)
class Transform:
    """A function along indices that keeps them. Its helper in `compile/runtime/` has the same name."""

    name: str
    usage: str
    indices: int = 1
    setting: str = ""
    """The keyword of the constant that it takes."""


def _divide(a: float, b: float) -> float:
    return a / b if b else math.copysign(math.inf, a) if a else math.nan


def _power(base: float, exponent: float) -> float:
    return math.inf if base == 0 and exponent < 0 else math.pow(base, exponent)


def _log(x: float) -> float:
    return math.log(x) if x else -math.inf


def _unchanged(value: float, _: float) -> float:
    return value


def _comparison(symbol: str, scalar: Callable[..., float]) -> Function:
    return Function(symbol, 2, scalar, f"{{0}} {symbol} {{1}}", COMPARISON, is_condition=True)


COMPARISON, OR, AND, SUM, PRODUCT, SIGN, POWER, ATOM = range(8)

OPERATORS = {
    function.name: function
    for function in (
        Function("+", 2, operator.add, "{0} + {1}", SUM),
        Function("-", 2, operator.sub, "{0} - {1}", SUM),
        Function("*", 2, operator.mul, "{0} * {1}", PRODUCT),
        Function("/", 2, _divide, "{0} / {1}", PRODUCT),
        Function("^", 2, _power, "{0}**{1}", POWER),
        Function("negate", 1, operator.neg, "-{0}", SIGN),
        _comparison("<", operator.lt),
        _comparison("<=", operator.le),
        _comparison(">", operator.gt),
        _comparison(">=", operator.ge),
        _comparison("==", operator.eq),
        _comparison("!=", operator.ne),
        Function("and", 2, lambda a, b: bool(a and b), "{0} & {1}", AND, (0, 1), is_condition=True),
        Function("or", 2, lambda a, b: bool(a or b), "{0} | {1}", OR, (0, 1), is_condition=True),
        Function("not", 1, operator.not_, "~{0}", SIGN, (0,), is_condition=True),
    )
}

FUNCTIONS = {
    function.name: function
    for function in (
        Function("exp", 1, math.exp, "jnp.exp({0})"),
        Function("log", 1, _log, "jnp.log({0})"),
        Function("sqrt", 1, math.sqrt, "jnp.sqrt({0})"),
        Function("abs", 1, abs, "jnp.abs({0})"),
        Function("cos", 1, math.cos, "jnp.cos({0})"),
        Function("sin", 1, math.sin, "jnp.sin({0})"),
        Function("minimum", 2, min, "jnp.minimum({0}, {1})"),
        Function("maximum", 2, max, "jnp.maximum({0}, {1})"),
        Function("if", 3, lambda test, a, b: a if test else b, "jnp.where({0}, {1}, {2})", conditions=(0,)),
    )
}

REDUCTIONS = {
    reduction.name: reduction
    for reduction in (
        Reduction("sum", "total", "jnp.sum", weighted=True, linear=True, of_equal_values=operator.mul),
        Reduction("mean", "average", "jnp.mean", weighted=True, linear=True, of_equal_values=_unchanged),
        Reduction("prod", "product", "jnp.prod"),
        Reduction("min", "smallest", "jnp.min", of_equal_values=_unchanged),
        Reduction("max", "largest", "jnp.max", of_equal_values=_unchanged),
        Reduction("all", "smallest", "jnp.min"),
        Reduction("any", "largest", "jnp.max"),
        Reduction("count", "tally", "jnp.sum"),
        Reduction("median", "quantile", weighted=True, of_equal_values=_unchanged),
        Reduction("quantile", "quantile", weighted=True, of_equal_values=_unchanged),
        Reduction("var", "variance", weighted=True),
        Reduction("sd", "deviation", weighted=True),
        Reduction("cov", "covariance", weighted=True, paired=True),
        Reduction("corr", "correlation", weighted=True, paired=True),
        Reduction("trend", "trend", weighted=True, linear=True, indices=1, by_labels=True),
        Reduction("first", "earliest", indices=1, by_labels=True),
        Reduction("logdet", "log_determinant", indices=2),
    )
}

TRANSFORMS = {
    transform.name: transform
    for transform in (
        Transform("rolling", "rolling(x_t, t, 20)", setting="n"),
        Transform("smooth", "smooth(x_t, t, df=6)", setting="df"),
        Transform("inverse", "inverse(S_kl, k, l)", indices=2),
    )
}

ENSEMBLE = Reduction("Ensemble", "ensemble_pick", weighted=True, of_equal_values=_unchanged)
