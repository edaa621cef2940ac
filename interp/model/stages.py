"""What may depend on what. Some statements act on the data before the fit, and some on the draws after it."""

from __future__ import annotations

from interp.errors import Problems
from interp.model.expressions import Along, Expr, Pick, Present, Reduce, Ref
from interp.model.model import Model, Variable, reduces_draws
from interp.model.scalars import constant_value
from interp.wording import quoted


def check_stages(model: Model, problems: Problems) -> None:
    _check_data_only(model, problems)
    _check_draws(model, problems)
    for variable in model.variables.values():
        if variable.estimated_with:
            _check_estimate(model, variable, problems)
    for part in (part for node in model.nodes for part in node.parts()):
        if isinstance(part, Along) and part.transform.setting:
            _check_setting(model, part, problems)


def _check_data_only(model: Model, problems: Problems) -> None:
    def require(expr: Expr | None, rule: str, fix: str = "") -> None:
        if expr and not model.is_known(expr):
            read = sorted(expr.reads & model.unknowns)
            unknowns = quoted([name for name in read if not model.variables[name].start] or read)
            problems.add(f"{rule}, but this depends on the unknown {unknowns}", expr.span, fix)

    for variable in model.variables.values():
        if variable.is_data:
            require(variable.definition, "data is computed from other data only", "drop `data` to define an unknown")
        for expr in variable.expressions().values() if variable.start else ():
            require(expr, f"`{'estimate' if variable.estimated_with else 'solve'}` works on data only")
    for keep in model.keeps:
        require(keep.condition, "`keep` uses data only")
    for each in model.requirements:
        require(each.condition, "`require` uses data only")
    for part in (part for node in model.nodes for part in node.parts()):
        if isinstance(part, Present):
            require(part, "only data is present or absent", "to count labels, write `count(m)`")
        elif (isinstance(part, Along) and len(part.over) == 2) or _reduces(part, "logdet"):
            require(part, "matrix functions work on data only", "for an unknown covariance, use `MvNormal`")


def _check_draws(model: Model, problems: Problems) -> None:
    over_draws = [part for node in model.nodes for part in node.parts() if reduces_draws(part)]
    for expr in (*over_draws, *(keep.condition for keep in model.draw_keeps)):
        if model.is_known(expr) and model.states(model.upstream(expr.reads)):
            problems.add("this is the same in all `draws`, since it depends on no unknown", expr.span)
    for node in (*(model.variables[name] for name in model.latents), *model.evidence):
        if node.reads & model.after_draws or any(map(reduces_draws, node.parts())):
            problems.add(
                f"the distribution of `{node.name}` depends on `draws`, which exist only once the fit is done",
                node.span,
                "only definitions, `Ensemble`, `keep draws` and targets can use them",
            )


def _check_estimate(model: Model, variable: Variable, problems: Problems) -> None:
    """An objective over indices is one problem for each label, so no label's may read another's."""
    objective = variable.definition
    assert objective
    cycle = {*variable.estimated_with, *model.cycle_through(variable.name)}
    between = [model.variables[name] for name in model.cycle_through(variable.name)]
    if variable.name not in objective.reads.union(*(each.reads for each in between)):
        problems.add(f"what is minimised does not depend on `{variable.name}`", variable.span)
    batch = model.indices.axes(model.indices.ordered(objective.free))
    if model.axes(variable)[: len(batch)] != batch:
        fix = f"start its subscript with `{''.join(model.indices.ordered(objective.free))}`"
        problems.add(f"`{variable.name}` must have the indices of what is minimised first", variable.span, fix)
    for part in (part for each in (variable, *between) for part in each.parts() if part.reads & cycle):
        mixed = set(part.over) if isinstance(part, Reduce | Along) else set()
        if isinstance(part, Ref):
            pairs = zip(model.variables[part.variable].letters, part.at, strict=True)
            mixed = {own for own, at in pairs if isinstance(at, Pick) or at != own}
        if crossed := sorted(mixed & objective.free):
            fix = f"to estimate them all together, minimise the sum over `{crossed[0]}`"
            problems.add(f"each label of `{crossed[0]}` is estimated alone, but this reads the others", part.span, fix)


def _check_setting(model: Model, along: Along, problems: Problems) -> None:
    setting = along.operands[1]
    number = constant_value(setting, model.constants)
    if along.transform.name == "rolling":
        rule, is_valid = "a whole number of at least 1", number is not None and number >= 1 and number.is_integer()
    else:
        rule, is_valid = "a number of at least 2, which is a straight line", number is not None and number >= 2
    if setting.span and model.states(setting.reads) and not is_valid:
        problems.add(f"the `{along.transform.setting}` of `{along.transform.name}` is a constant: {rule}", setting.span)


def _reduces(expr: Expr, name: str) -> bool:
    return isinstance(expr, Reduce) and expr.reduction.name == name
