"""Every distribution, declared once for the checker, the generator, the engine and the docs."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Domain:
    """The values that a parameter may take."""

    low: float
    high: float
    words: str

    def excludes(self, value: Any) -> Any:
        """Whether a number, or each entry of an array, is outside. The ends are outside; NaN is not."""
        return (value <= self.low) | (value >= self.high)


REAL = Domain(-math.inf, math.inf, "finite")
POSITIVE = Domain(0, math.inf, "positive")
CORRELATION = Domain(-1, 1, "between -1 and 1")


@dataclass(frozen=True)
class Parameter:
    name: str
    domain: Domain = REAL
    aliases: tuple[str, ...] = ()
    is_spread: bool = False
    """Whether a variance could be written here by mistake."""
    keyword_only: bool = False


@dataclass(frozen=True)
class Family:
    name: str
    parameters: tuple[Parameter, ...]
    code: str
    """Python, with `{mean}` and so on for the parameters."""
    support: tuple[float, float] = (-math.inf, math.inf)
    location: str | None = None
    """The parameter that only shifts the distribution."""
    symmetric: bool = False
    gaussian: bool = False
    spans: int = 0
    """How many indices one draw spans."""
    quantile: Callable[..., Any] | None = None
    """Takes `scipy.special`, a probability and the parameters, so that importing this table stays quick."""


_MEAN = Parameter("mean", aliases=("mu", "loc"))
_SD = Parameter("sd", POSITIVE, ("sigma", "scale"), is_spread=True)
_LOC = Parameter("loc", aliases=("mu",))
_SCALE = Parameter("scale", POSITIVE, ("sigma",), is_spread=True)
_SHAPE = Parameter("shape", POSITIVE)
_RATE = Parameter("rate", POSITIVE, keyword_only=True)
_HALF_LINE = (0, math.inf)


def _symmetric(name: str, parameters: tuple[Parameter, ...], code: str, **rest: Any) -> Family:
    location = next(each.name for each in parameters if each in (_MEAN, _LOC))
    return Family(name, parameters, code, location=location, symmetric=True, **rest)


FAMILIES = {
    family.name: family
    for family in (
        _symmetric(
            "Normal",
            (_MEAN, _SD),
            "dist.Normal({mean}, {sd})",
            gaussian=True,
            quantile=lambda f, p, mean, sd: mean + sd * f.ndtri(p),
        ),
        Family(
            "HalfNormal",
            (_SD,),
            "dist.HalfNormal({sd})",
            _HALF_LINE,
            quantile=lambda f, p, sd: sd * math.sqrt(2) * f.erfinv(p),
        ),
        Family(
            "LogNormal",
            (Parameter("mu"), Parameter("sigma", POSITIVE, is_spread=True)),
            "dist.LogNormal({mu}, {sigma})",
            _HALF_LINE,
            quantile=lambda f, p, mu, sigma: math.e ** (mu + sigma * f.ndtri(p)),
        ),
        _symmetric(
            "StudentT",
            (Parameter("df", POSITIVE, ("nu",)), _LOC, _SCALE),
            "dist.StudentT({df}, {loc}, {scale})",
            quantile=lambda f, p, df, loc, scale: loc + scale * f.stdtrit(df, p),
        ),
        _symmetric(
            "Cauchy",
            (_LOC, _SCALE),
            "dist.Cauchy({loc}, {scale})",
            quantile=lambda f, p, loc, scale: loc + scale * f.tandg(180 * (p - 0.5)),
        ),
        Family(
            "HalfCauchy",
            (_SCALE,),
            "dist.HalfCauchy({scale})",
            _HALF_LINE,
            quantile=lambda f, p, scale: scale * f.tandg(90 * p),
        ),
        _symmetric(
            "Laplace",
            (_LOC, _SCALE),
            "dist.Laplace({loc}, {scale})",
            quantile=lambda f, p, loc, scale: loc - scale * (2 * (p > 0.5) - 1) * f.log1p(-abs(2 * p - 1)),
        ),
        Family(
            "Exponential",
            (_RATE,),
            "dist.Exponential({rate})",
            _HALF_LINE,
            quantile=lambda f, p, rate: -f.log1p(-p) / rate,
        ),
        Family(
            "Gamma",
            (_SHAPE, _RATE),
            "dist.Gamma({shape}, {rate})",
            _HALF_LINE,
            quantile=lambda f, p, shape, rate: f.gammaincinv(shape, p) / rate,
        ),
        Family(
            "InverseGamma",
            (_SHAPE, Parameter("scale", POSITIVE, is_spread=True)),
            "dist.InverseGamma({shape}, {scale})",
            _HALF_LINE,
            quantile=lambda f, p, shape, scale: scale / f.gammainccinv(shape, p),
        ),
        Family(
            "Beta",
            (Parameter("alpha", POSITIVE, ("a",)), Parameter("beta", POSITIVE, ("b",))),
            "dist.Beta({alpha}, {beta})",
            (0, 1),
            quantile=lambda f, p, alpha, beta: f.betaincinv(alpha, beta, p),
        ),
        Family(
            "Uniform",
            (Parameter("lower"), Parameter("upper")),
            "dist.Uniform({lower}, {upper})",
            quantile=lambda f, p, lower, upper: lower + p * (upper - lower),
        ),
        Family(
            "SkewNormal",
            (_LOC, _SCALE, Parameter("shape", aliases=("alpha", "skew"))),
            "SkewNormal({loc}, {scale}, {shape})",
            location="loc",
        ),
        Family("Dirichlet", (Parameter("alpha", POSITIVE),), "dist.Dirichlet({alpha})", (0, 1), spans=1),
        _symmetric(
            "MvNormal",
            (_MEAN, Parameter("cov", keyword_only=True)),
            "MvNormal({mean}, {cov}{observed})",
            gaussian=True,
            spans=1,
        ),
        Family("LKJ", (Parameter("eta", POSITIVE),), "dist.LKJ({size}, {eta})", (-1, 1), spans=2),
        _symmetric(
            "AR1",
            (_MEAN, _SD, Parameter("phi", CORRELATION)),
            "AR1({mean}, {sd}, {phi}, {times}{observed})",
            gaussian=True,
            spans=1,
        ),
    )
}
