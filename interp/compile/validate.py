"""The checks that need data: absent values that would reach a result, NaNs from arithmetic, impossible values."""

from __future__ import annotations

import dataclasses

import numpy as np

from interp.compile.absence import both, negation, renamed
from interp.compile.generate import generate
from interp.compile.known import Known
from interp.compile.sizes import check_sizes
from interp.errors import InterpError, NoValues, Problems, Rejection, Span, fault
from interp.model import expressions as ex
from interp.model.expressions import TRUE, Expr
from interp.model.functions import ENSEMBLE, REDUCTIONS
from interp.model.model import Evidence, Node, Requirement
from interp.model.supports import requirements, support_of
from interp.model.times_reached import times_reached
from interp.wording import listing


def compute_checked(known: Known, names: list[str] | frozenset[str]) -> None:
    """Evaluate these variables. What reads a faulty one is not checked, since its faults would follow."""
    problems, spoilt, model = Problems(), set[str](), known.model
    check_sizes(model, known.bound, (*model.keeps, *(model.variables[name] for name in model.upstream(names))))
    try:
        for name in known.compute(names):
            variable = model.variables[name]
            is_downstream = not spoilt.isdisjoint(variable.reads)
            spoilt.add(name)
            if not is_downstream:
                with problems.collecting():
                    if not variable.start:
                        # A NaN that arithmetic makes always reaches the value.
                        is_clean = name not in model.unknowns and not np.isnan(known[name]).any()
                        check_arithmetic(known, variable, is_clean)
                    if variable.law:
                        _check_parameters(known, variable, variable.law, TRUE)
                    spoilt.remove(name)
    except InterpError:
        if not problems.found:
            raise
    problems.raise_any()


def validate(known: Known) -> None:
    validate_values(known)
    problems = Problems()
    # Labels that only the unknowns' code reads, such as the times of an AR1, have not been looked at yet.
    for layout in () if known.model.gaps else generate(known.model).layouts.values():
        with problems.collecting():
            layout.value(known.bound)
    problems.raise_any()


def validate_values(known: Known) -> None:
    model, problems = known.model, Problems()
    check_sizes(model, known.bound, (*model.requirements, *model.evidence, *model.analogs))
    # A requirement goes first: it may be there to explain why the rest cannot be computed.
    for requirement in model.requirements:
        _check_requirement(known, requirement)
    compute_checked(known, list(model.variables))
    for evidence in model.evidence:
        with problems.collecting():
            _check_evidence(known, evidence)
    for target in model.targets:
        with problems.collecting():
            refuse_absent(known, target.value, TRUE, f"the target `{target.name}`", target.span)
            if target.value.variable not in times_reached(model):
                _refuse_infinite(known, target.value, f"the target `{target.name}`", target.span)
    problems.raise_any()


def _check_requirement(known: Known, requirement: Requirement) -> None:
    condition = requirement.condition
    compute_checked(known, condition.reads)
    check_arithmetic(known, requirement)
    refuse_absent(known, condition, TRUE, "this `require`", requirement.span)
    axes = known.axes_of(condition)
    if (failing := ~known.mask(condition, axes)).any():
        reason = requirement.description or "a requirement is not met"
        scalars = [name for name in sorted(condition.reads) if not known[name].ndim]
        found = listing(f"{name} = {float(known[name]):.4g}" for name in scalars)
        message = f"the spec rejects these data{known.bound.describe(axes, failing)}: {reason}"
        raise InterpError(Rejection(message, requirement.span, found and f"here, {found}"))


def check_arithmetic(known: Known, node: Node, has_no_nan: bool = False) -> None:
    for expr in node.expressions().values():
        for part in reversed(list(expr.walk())):
            if isinstance(part, ex.Reduce) and part.operands[1] != TRUE:
                _refuse_nan(known, part.operands[1], node)
                refuse_absent(known, part.operands[1], TRUE, "this `where=`", part.operands[1].span or part.span)
            if isinstance(part, ex.Reduce) and part.reduction is ENSEMBLE:
                _check_weights(known, part, node)
        for part in () if has_no_nan else expr.operands if isinstance(expr, ex.Law) else [expr]:
            _refuse_nan(known, part, node)


def _check_weights(known: Known, pick: ex.Reduce, node: Node) -> None:
    _, where, weights, _ = pick.operands
    if weights != ex.ONE and known.model.is_known(where) and known.model.is_known(weights):
        ones = ex.Ones(known.model.indices.with_parent(pick.over[0]))
        average = dataclasses.replace(pick, reduction=REDUCTIONS["mean"], operands=(ones, where, weights))
        _refuse_nan(known, average, node)


def refuse_absent(known: Known, expr: Expr, relevant: Expr, what: str, span: Span | None) -> None:
    flagged = both(relevant, known.absence.absent(expr))
    axes = known.axes_of(flagged)
    if not (reached := known.mask(flagged, axes)).any():
        return
    model, bound = known.model, known.bound
    gappy = [model.variables[name] for name in model.upstream(expr.reads) if name in bound.arrays]
    gappy = [variable for variable in gappy if np.isnan(known[variable.name]).any()]
    behind = [*expr.walk(), *(part for name in model.upstream(expr.reads) for part in model.variables[name].parts())]
    if not gappy and any(isinstance(part, ex.Along) and part.transform.name == "rolling" for part in behind):
        message = (
            f"{what} is absent{bound.describe(axes, reached)}: `rolling` has no value where its window is not whole"
        )
        raise fault(message, span, "read it at an index that leaves out the ends, or use `where=present(...)`")
    if not gappy:
        message = f"{what} is absent{bound.describe(axes, reached)}: a reduction has nothing to reduce"
        raise fault(message, span, "loosen its `where=`, or drop those labels with `keep`")
    causes = [f"`{x.name}` is absent{bound.describe(model.axes(x), np.isnan(known[x.name]))}" for x in gappy[:3]]
    first = gappy[0]
    fix = "give it a value"
    if first.letters:
        letter, *others = first.letters
        test = f"all(present({first.name}), {', '.join(others)})" if others else f"present({first.name})"
        if others and model.indices.parent(others[0]):
            letter, test = others[0], f"present({first.name})" if len(others) == 1 else "..."
        fix = f"drop those labels with `keep {letter} where {test}`, or leave them out of a reduction with `where=`"
    if ex.is_condition(expr):
        fix = f"test for it first: `present({first.name}) and ...`"
    message = f"an absent value reaches {what}{bound.describe(axes, reached)}: {'; '.join(causes)}"
    raise InterpError(NoValues(message, span, fix))


def _refuse_infinite(known: Known, expr: Expr, what: str, span: Span | None) -> None:
    if not known.model.is_known(expr):
        return
    axes = known.axes_of(expr)
    if (infinite := np.isinf(known.array(expr, axes))).any():
        fix = "look for a division by 0, the log of 0, or an overflow"
        raise fault(f"{what} is infinite{known.bound.describe(axes, infinite)}", span, fix)


def _refuse_nan(known: Known, expr: Expr, node: Node) -> None:
    def made(part: Expr) -> tuple[tuple[str, ...], np.ndarray]:
        undefined = known.absence.undefined(part)
        axes = known.axes_of(undefined)
        if not (found := known.mask(undefined, axes)).any():
            return axes, found
        flagged = both(undefined, negation(known.absence.absent(part)))
        return known.axes_of(flagged), known.mask(flagged, known.axes_of(flagged))

    axes, found = made(expr)
    if found.any():
        while inner := [part for part in expr.operands if not isinstance(part, ex.Law) and made(part)[1].any()]:
            expr = inner[0]
        raise fault(
            f"the arithmetic of `{node.name}` does not give a number{known.bound.describe(axes, found)}",
            expr.span or node.span,
            "a spread or trend needs two values, and weights must be positive in sum and never negative"
            if isinstance(expr, ex.Reduce) and expr.reduction.name != "logdet"
            else "the matrix is singular, or for `logdet` no covariance; one from few samples needs shrinking"
            if isinstance(expr, ex.Reduce | ex.Along)
            else "look for the log or root of a negative, or 0/0; guard it with `if(...)`, or use `keep`",
        )


def _check_evidence(known: Known, evidence: Evidence) -> None:
    law, value, axes = evidence.law, evidence.value, known.model.axes(evidence)
    check_arithmetic(known, evidence)
    _refuse_infinite(known, value, f"`{evidence.name}`", evidence.span)
    present: Expr = TRUE
    if evidence.is_assessment or (law.over and not law.family.gaussian):
        refuse_absent(known, value, TRUE, f"`{evidence.name}`", evidence.span)
    elif np.isnan(known.array(value, axes)).all():
        message = f"every value of `{evidence.name}` is absent"
        raise InterpError(NoValues(message, evidence.span, "check the name and any --select"))
    else:
        present = ex.Present(operands=(value,))
    for role, argument in law.arguments.items():
        relevant = present
        if role == "cov" and law.partner and present != TRUE:
            relevant = both(present, ex.Present(operands=(renamed(value, law.over[0], law.partner),)))
        refuse_absent(known, argument, relevant, f"the {role} of `{evidence.name}`", evidence.span)
    _check_parameters(known, evidence, law, present)
    if known.model.is_known(value) and "offset" not in law.roles:
        _check_support(known, evidence)


def _check_parameters(known: Known, node: Node, law: ex.Law, relevant: Expr) -> None:
    for words, value, domain in requirements(law):
        if known.model.is_known(value) and words != "cov":
            axes = known.axes_of(value, relevant)
            numbers = known.array(value, axes)
            wrong = domain.excludes(numbers) & known.mask(relevant, axes)
            if law.is_gaussian and domain.low == 0 and not isinstance(node, Evidence):
                wrong = wrong & (numbers != 0)
            if wrong.any():
                raise fault(
                    f"the {words} of `{node.name}` must be {domain.words}, but it is "
                    f"{numbers[wrong].flat[0]:g}{known.bound.describe(axes, wrong)}",
                    value.span or law.span,
                )
    if "cov" in law.roles and known.model.is_known(cov := law.arguments["cov"]):
        pair = (law.over[0], law.partner or "")
        matrix = known.array(cov, known.model.indices.axes(known.model.indices.ordered(cov.free), pair))
        scale = np.sqrt(np.abs(np.diagonal(matrix, axis1=-2, axis2=-1)))
        if (np.abs(matrix - np.swapaxes(matrix, -1, -2)) > 1e-5 * scale[..., None] * scale[..., None, :]).any():
            raise fault(f"the covariance of `{node.name}` is not symmetric", cov.span)
        if not _is_positive_definite(matrix) and not _is_positive_definite(_used_part(known, node, law, relevant)):
            fix = f"one from too few samples is singular: add a small variance where `{pair[0]} == {pair[1]}`"
            raise fault(f"the covariance of `{node.name}` is not positive definite", cov.span, fix)


def _used_part(known: Known, node: Node, law: ex.Law, present: Expr) -> np.ndarray:
    """The covariance, with the rows and columns of absent entries taken from the identity."""
    axes = known.model.axes(node)
    matrix, used = known.array(law.arguments["cov"], (*axes, law.partner or "")), known.mask(present, axes)
    return np.where(used[..., None] & used[..., None, :], matrix, np.eye(used.shape[-1]))


def _is_positive_definite(matrices: np.ndarray) -> bool:
    """Absent entries are reported where they reach a result, so a matrix that holds any passes here."""
    try:
        np.linalg.cholesky(matrices[~np.isnan(matrices).any((-2, -1))])
    except np.linalg.LinAlgError:
        return False
    return True


def _check_support(known: Known, evidence: Evidence) -> None:
    axes, law = known.model.axes(evidence), evidence.law
    if not all(known.model.is_known(law.arguments[role]) for role in ("lower", "upper") if role in law.roles):
        return
    values = known.array(evidence.value, axes)
    low, high = support_of(law, lambda bound: known.array(bound, axes), np.maximum, np.minimum)
    outside = (values < low) | (values > high)
    if law.family.name in ("LogNormal", "InverseGamma"):
        outside |= values == 0
    if law.family.name == "Dirichlet" and (wrong := np.abs(values.sum(-1) - 1) > 1e-6).any():
        raise fault(
            f"a `Dirichlet` adds up to 1 over `{law.over[0]}`, but `{evidence.name}` adds up to "
            f"{values.sum(-1)[wrong].flat[0]:g}{known.bound.describe(axes[:-1], wrong)}",
            law.span,
            "divide the data by their sum",
        )
    if outside.any():
        raise fault(
            f"`{evidence.name}` is {values[outside].flat[0]:g}{known.bound.describe(axes, outside)}, "
            f"which this `{law.family.name}` can never give",
            law.span,
            "choose a distribution that allows these values, or drop them with `keep`",
        )
