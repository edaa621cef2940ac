"""The distributions that are not Gaussian, from SciPy. A log density is a list of terms, to show what may cancel."""

import math
from decimal import Decimal

from generated.description import Unusable
from scipy import stats

FAMILIES = {
    "Normal": (stats.norm, ()),
    "StudentT": (stats.t, ("df",)),
    "Cauchy": (stats.cauchy, ()),
    "Laplace": (stats.laplace_asymmetric, (1,)),
    "SkewNormal": (stats.skewnorm, ("shape",)),
    "HalfNormal": (stats.halfnorm, ()),
    "HalfCauchy": (stats.halfcauchy, ()),
    "Exponential": (stats.expon, ()),
    "Gamma": (stats.gamma, ("shape",)),
    "InverseGamma": (stats.invgamma, ("shape",)),
    "LogNormal": (stats.lognorm, ("sigma",)),
    "Beta": (stats.beta, ("alpha", "beta")),
    "Uniform": (stats.uniform, ()),
}
"""Each with the arguments that are neither its location nor its scale. The plain `laplace.logpdf` underflows."""
INFINITY = Decimal("inf")


class Scalar:
    """SciPy is given standardised values, so that it loses nothing to a large location."""

    def __init__(self, family, given):
        self._standard, shapes = FAMILIES[family]
        self._shapes = [float(given.get(each, each)) for each in shapes]
        self._location = given.get("mean", given.get("loc", 0))
        self.scale = given["var"].sqrt() if "var" in given else given.get("sd", given.get("scale", Decimal(1)))
        if family == "LogNormal":
            self.scale = given["mu"].exp()
        if family == "Uniform":
            self._location, self.scale = given["lower"], given["upper"] - given["lower"]
        low, high = (self._location + self.scale * Decimal(float(x)) for x in self._standard.support(*self._shapes))
        self._low, self._high = max(low, given.get("lower", low)), min(high, given.get("upper", high))
        self._inverse, self._tails = self._standard.ppf, [0, 1]
        if (self._low, self._high) != (low, high):
            ends = [self._standardised(self._low), self._standardised(self._high)]
            self._tails = self._standard.cdf(ends, *self._shapes)
            if self._tails[0] > 0.5:
                self._inverse, self._tails = self._standard.isf, self._standard.sf(ends, *self._shapes)

    def _standardised(self, value):
        return float((value - self._location) / self.scale)

    def draw(self, rng):
        if not (self._low < self._high and abs(self._tails[1] - self._tails[0]) > 1e-80):
            raise Unusable("the bounds leave next to nothing")
        level = self._tails[0] + rng.uniform(0.02, 0.98) * (self._tails[1] - self._tails[0])
        value = self._location + self.scale * Decimal(float(self._inverse(level, *self._shapes)))
        if not min(value - self._low, self._high - value) > abs(value) / 10**13:
            raise Unusable("float64 cannot tell the value from its bound")
        return [float(value)]

    def log_density(self, values):
        if not self._low <= values[0] <= self._high:
            return [-math.inf]
        own = self._standard.logpdf(self._standardised(values[0]), *self._shapes)
        return [float(own), -math.log(self.scale), -math.log(abs(self._tails[1] - self._tails[0]))]

    def log_stretch(self, values):
        """Of `exp` for one bound, and of the logistic function for two."""
        gaps = [each for each in (values[0] - self._low, self._high - values[0]) if each != INFINITY]
        return [*(math.log(x) if x > 0 else math.nan for x in gaps), *([-math.log(sum(gaps))] if gaps[1:] else [])]


class Dirichlet:
    def __init__(self, alpha, size):
        self._alpha, self._size = float(alpha), size

    def draw(self, rng):
        return rng.dirichlet([self._alpha] * self._size)

    def log_density(self, values):
        powers = [(self._alpha - 1) * math.log(each) for each in values]
        return [math.lgamma(self._alpha * self._size), -self._size * math.lgamma(self._alpha), *powers]

    def log_stretch(self, values):
        return [math.log(each) for each in values]
