"""Standard deviation or variance: a spread must visibly be what its place takes."""

import re
from collections.abc import Iterator

from interp.errors import Problems
from interp.model.expressions import ONE, Constant, Expr, Faulty, Law, Reduce, Ref, Spread, applies, signed_terms
from interp.model.laws import STANDARD_DEVIATION, VARIANCE
from interp.model.model import Model, Node


def spreads_in(model: Model) -> Iterator[tuple[Node, Law, Spread]]:
    for node in model.nodes:
        for part in node.parts():
            if isinstance(part, Law) and part.spread:
                yield node, part, part.spread


def check_spreads(model: Model, undefined: set[str], problems: Problems) -> None:
    variances: set[str] = set()
    ones: set[str] = set()
    for name, variable in model.variables.items():
        if variable.estimated_with:
            continue
        if variable.definition and _is_variance(variable.definition, variances):
            variances.add(name)
        if variable.definition and _is_one(variable.definition, ones):
            ones.add(name)

    for _, law, spread in spreads_in(model):
        written = spread.written
        if spread.stated or _is_one(written, ones) or not written.span or Faulty() in written.walk():
            continue
        text, visible = written.span.text, _is_variance(written, variances)
        if spread.read_as == VARIANCE and not visible and undefined.isdisjoint(model.upstream(written.reads)):
            problems.add(
                f"`{text}` could be a standard deviation or a variance: papers write `N(a, b)` both ways",
                written.span,
                f"if it is the standard deviation, write `{_respelt(law, spread, f'sd={text}')}`\n"
                f"if it is the variance, write `{_respelt(law, spread, f'var={text}')}`",
            )
        elif spread.read_as != VARIANCE and visible:
            role = next(each.name for each in law.family.parameters if each.is_spread)
            as_variance = f"var={text}" if spread.read_as == STANDARD_DEVIATION else f"sqrt({text})"
            wanted = spread.read_as if spread.read_as == STANDARD_DEVIATION else "scale, like a standard deviation"
            problems.add(
                f"`{text}` looks like a variance, but `{law.family.name}` takes a {wanted}",
                written.span,
                f"if it is the variance, write `{_respelt(law, spread, as_variance)}`\n"
                f"if it is the {spread.read_as}, write `{_respelt(law, spread, f'{role}={text}')}`",
            )


def _respelt(law: Law, spread: Spread, argument: str) -> str:
    whole, part = law.span, spread.written.span
    assert whole and part
    before, after = whole.source[whole.start : part.start], whole.source[part.end : whole.end]
    while before.count("(") - before.count(")") > 1:
        before, after = before.rpartition("(")[0], after.partition(")")[2]
    # No argument without a name may follow one with a name.
    last = law.family.parameters[-1]
    if "=" in argument and not last.is_spread:
        after = re.sub(r"^\s*,\s*(?=\S)(?!\w+\s*=(?!=))", f", {last.name}=", after)
    return " ".join((before + argument + after).split())


def _is_one(expr: Expr, ones: set[str]) -> bool:
    return expr == ONE or (isinstance(expr, Ref) and expr.variable in ones)


def _is_variance(expr: Expr, variances: set[str]) -> bool:
    """Whether every additive term has a square or a `var(...)` as a factor of its numerator."""
    return all(_has_square(_numerator(term), variances) for _, term in signed_terms(expr))


def _has_square(factors: list[Expr], variances: set[str]) -> bool:
    named = [factor for factor in factors if factor != ONE]
    return len(set(named)) < len(named) or any(_is_square(factor, variances) for factor in factors)


def _is_square(factor: Expr, variances: set[str]) -> bool:
    if isinstance(factor, Ref):
        return factor.variable in variances
    if isinstance(factor, Reduce):
        averages = factor.reduction.of_equal_values is not None
        return factor.reduction.name == "var" or (averages and _is_variance(factor.operands[0], variances))
    if applies(factor, "if", "minimum", "maximum"):
        return all(_is_variance(branch, variances) for branch in factor.operands[-2:])
    if applies(factor, "+", "-", "negate"):
        return _is_variance(factor, variances)
    return applies(factor, "^") and factor.operands[1] == Constant(2)


def _numerator(term: Expr) -> list[Expr]:
    if applies(term, "*"):
        return _numerator(term.operands[0]) + _numerator(term.operands[1])
    return _numerator(term.operands[0]) if applies(term, "/") else [term]
