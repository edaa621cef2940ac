"""Can the priors push a parameter out of its domain?

The check tries values that the priors allow, so it never refuses without an example. Whatever it cannot know,
such as data, takes a range of values, and the example must hold for all of them. The engine catches the rest.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator
from typing import Any

from interp.errors import Problems
from interp.model.distributions import POSITIVE, Domain
from interp.model.expressions import TRUE, Expr, Law, Reduce, Ref, apply, is_condition
from interp.model.laws import VARIANCE
from interp.model.model import Model, Variable
from interp.model.scalars import constant_value, evaluate
from interp.wording import listing, quoted

TRIALS = 48
WORLDS = 12
_MAGNITUDES = (2.0, 0.5, 1e-3, 30.0, 1e3)
_FRACTIONS = (0.5, 0.01, 0.99, 1e-6, 1 - 1e-6)


def requirements(law: Law) -> Iterator[tuple[str, Expr, Domain]]:
    """Each quantity of a law that must stay in a domain, with its name in words."""
    for parameter in law.family.parameters:
        value = law.arguments[parameter.name]
        if parameter.is_spread and law.spread:
            is_variance = law.spread.read_as == VARIANCE
            yield law.spread.read_as, value.operands[0] if is_variance else value, parameter.domain
        else:
            yield parameter.name, value, parameter.domain
    if "lower" in law.roles and "upper" in law.roles:
        width = apply("-", law.arguments["upper"], law.arguments["lower"], span=law.span)
        yield "distance from lower to upper", width, POSITIVE


def check_supports(model: Model, problems: Problems) -> None:
    for name, constant in model.constants.items():
        variable = model.variables[name]
        if math.isnan(constant) and not any(math.isnan(model.constants[other]) for other in variable.reads):
            fix = "look for the log or root of a negative, or 0/0"
            problems.add(f"the arithmetic of `{name}` does not give a number", variable.span, fix)
    trials = [[_Trial(model, world, number) for number in range(TRIALS)] for world in range(WORLDS)]
    for node in model.nodes:
        parts = node.parts()
        for part in parts:
            if isinstance(part, Reduce) and part.reduction.name == "quantile":
                _check_level(part.operands[3], model, problems)
        for law in (part for part in parts if isinstance(part, Law)):
            _check_truncation(law, model, problems)
            for words, value, domain in requirements(law):
                subject = f"the {words} of `{node.name}`"
                number = constant_value(value, model.constants)
                if value.span is law.span and domain is POSITIVE and number is not None and number <= 0:
                    problems.add(f"the bounds or quantiles of `{node.name}` are not in increasing order", law.span)
                elif number is not None and (domain.excludes(number) or math.isnan(number)):
                    problems.add(f"{subject} is {number:g}, but it must be {domain.words}", value.span or law.span)
                elif not model.is_known(value):
                    _check_reach(subject, value, domain, trials, problems)


def support_of(law: Law, value_of: Callable[[Expr], Any], larger: Any = max, smaller: Any = min) -> tuple[Any, Any]:
    """The ends of a law's support, as numbers or, with array functions, as arrays."""
    low, high = law.family.support
    if "lower" in law.roles:
        low = larger(low, value_of(law.arguments["lower"]))
    if "upper" in law.roles:
        high = smaller(high, value_of(law.arguments["upper"]))
    return low, high


def _check_level(level: Expr, model: Model, problems: Problems) -> None:
    number = constant_value(level, model.constants)
    if level.span and model.states(level.reads) and (number is None or not 0 <= number <= 1):
        problems.add("the `q` of a quantile is a constant from 0 to 1", level.span, "for 90%, write `q=0.9`")


def _check_truncation(law: Law, model: Model, problems: Problems) -> None:
    least, most = law.family.support
    lower, upper = (constant_value(law.arguments[r], model.constants) if r in law.roles else None for r in _BOUNDS)
    if (lower is not None and not lower < most) or (upper is not None and not upper > least):
        problems.add(f"this truncation leaves nothing of the `{law.family.name}`", law.span)


_BOUNDS = ("lower", "upper")


def _check_reach(subject: str, value: Expr, domain: Domain, trials: list[list[_Trial]], problems: Problems) -> None:
    model = trials[0][0].model
    examples = []
    for world in trials:
        examples.append(next((trial for trial in world if trial.breaks(value, domain)), None))
        if not examples[-1]:
            return
    fixed = [f"{name} = {model.constants[name]:g}" for name in model.upstream(value.reads) if name in model.constants]
    if fixed and all(trial.breaks(value, domain) for trial in trials[0]):
        problems.add(f"{subject} must be {domain.words}, which it is not with {listing(fixed)}", value.span)
        return
    example = examples[0]
    assert example
    latents = [latent for latent in _latents_in(value, model) if latent.name in example.values]
    unbounded = [latent for latent in latents if latent.law and latent.law.family.support[0] < 0] or latents
    culprits = quoted(each.name for each in unbounded)
    values = listing(f"{latent.name} = {example.values[latent.name]:g}" for latent in latents)
    problems.add(
        f"{subject} must be {domain.words}, but the prior of {culprits} allows otherwise",
        value.span,
        f"it fails at {values}\nuse a prior with the right range, such as `HalfNormal` for a spread and `Beta` "
        "for a fraction, or truncate with `lower=` and `upper=`",
        *((f"the prior of `{latent.name}`", latent.span) for latent in unbounded[:3]),
    )


def _latents_in(value: Expr, model: Model) -> list[Variable]:
    """The latents that a value reads, directly or through definitions."""
    names = set(value.reads)
    for name, variable in reversed(model.variables.items()):
        if name in names and variable.definition:
            names |= variable.definition.reads
    return [model.variables[name] for name in model.latents if name in names]


class _Trial:
    """One value for each unknown, the same at all of its labels. `world` sets whatever cannot be known."""

    def __init__(self, model: Model, world: int, number: int) -> None:
        self.model, self._world, self._number = model, world, number
        self.values: dict[str, float] = {}

    def breaks(self, value: Expr, domain: Domain) -> bool:
        waiting = list(value.reads & self.model.unknowns)
        # Depth first, without recursion: a chain of definitions may be long.
        begun = set[str]()
        while waiting:
            if (name := waiting[-1]) not in self.values and name not in begun:
                begun.add(name)
                waiting += (x for x in self.model.graph.pred[name] if x in self.model.unknowns and x not in begun)
            elif waiting.pop() not in self.values:
                try:
                    self.values[name] = self._value_of(self.model.variables[name])
                except ValueError:
                    self.values[name] = math.nan
        try:
            result = self._evaluate(value)
        except ValueError:
            return True
        # Not the ends: underflow reaches them.
        return result < domain.low or result > domain.high

    def _evaluate(self, expr: Expr) -> float:
        return evaluate(expr, self._leaf)

    def _value_of(self, variable: Variable) -> float:
        if not variable.law:
            return self._evaluate(variable.definition) if variable.definition else math.nan
        if variable.law.over and not variable.law.family.gaussian:
            return _FRACTIONS[self._world % len(_FRACTIONS)]
        low, high = support_of(variable.law, self._evaluate)
        if not low < high:
            return math.nan
        chance = random.Random(f"{variable.name} {self._number}")
        # The first trials use round values, which make the clearest example.
        choices = 2 if self._number < TRIALS // 3 else len(_MAGNITUDES)
        if math.isfinite(high - low):
            return low + (high - low) * chance.choice(_FRACTIONS[:choices])
        step = chance.choice(_MAGNITUDES[:choices])
        return (
            low + step if math.isfinite(low) else high - step if math.isfinite(high) else chance.choice((-1, 1)) * step
        )

    def _leaf(self, expr: Expr) -> float:
        if isinstance(expr, Ref) and expr.variable in self.model.constants:
            return self.model.constants[expr.variable]
        if isinstance(expr, Ref) and expr.variable in self.values:
            return self.values[expr.variable]
        if isinstance(expr, Reduce) and expr.reduction.of_equal_values and expr.operands[1:3] == (TRUE, TRUE):
            return expr.reduction.of_equal_values(self._evaluate(expr.operands[0]), (2, 1, 1e6)[self._world % 3])
        chance = random.Random(f"{sorted(expr.reads)} {sorted(expr.free)} {self._world}")
        if is_condition(expr):
            return chance.choice((0.0, 1.0))
        return (1.0, 1e9, 1e-9)[self._world] if self._world < 3 else chance.choice((-1e9, -1.0, 1e-9, 1.0, 1e9))
