"""The one generator: a Model to the NumPyro functions that `fit` runs and `compile` prints."""

from __future__ import annotations

import functools
import textwrap
from dataclasses import dataclass

from interp.compile.emit import Emitter
from interp.compile.helpers import helpers_for, imports_for
from interp.compile.layout import Layout
from interp.compile.python_code import names_in
from interp.compile.quoting import comment_text, docstring_text, literal
from interp.model.afterwards import before_draws
from interp.model.expressions import FALSE
from interp.model.model import Evidence, Model, Variable

WIDTH = 110


@dataclass(frozen=True)
class Program:
    functions: str
    """`model`, and `prepare` if anything is computed from data alone."""
    model_arguments: tuple[str, ...]
    inputs: tuple[str, ...]
    """The arguments of `prepare` if there is one, else those of `model`."""
    variables: dict[str, str]
    """The variable that each identifier names."""
    layouts: dict[str, Layout]

    @property
    def has_prepare(self) -> bool:
        return self.functions.startswith("def prepare")

    def module(self, *more: str) -> str:
        """A complete module: imports, the functions, further code, and the helpers that they call."""
        body = [self.functions, *more]
        body[1:1] = helpers_for("\n".join(body))
        return "\n\n\n".join([imports_for("\n".join(body)), *body]) + "\n"


@functools.lru_cache(maxsize=64)
def generate(model: Model) -> Program:
    """Statements about the draws are no part of it."""
    model = before_draws(model)
    emitter = Emitter(model)
    variables = {emitter.identifier(name): name for name in model.variables}
    constants = {emitter.identifier(name) for name in model.constants}

    def signature(lines: list[str], exclude: set[str]) -> tuple[list[str], tuple[str, ...]]:
        """The lines, led by the constants that they use; and the other names that they use but do not define."""
        used = names_in("\n".join(lines))
        own = model.upstream(variables[name] for name in used & constants)
        needed = [name for name in (*variables, *emitter.layouts) if name in used - constants - exclude]
        leading = [line for name in own for line in definition(emitter, model.variables[name])]
        return [*leading, *[""] * bool(leading and lines[0]), *lines], tuple(needed)

    def described(names: tuple[str, ...]) -> list[str]:
        return [f"{name}: {_meaning(name, variables, emitter)}" for name in names]

    unknowns = {emitter.identifier(name) for name in model.unknowns}
    body, arguments = signature(_model_lines(emitter), unknowns)
    derived = [
        model.variables[name]
        for name in model.upstream(variables[name] for name in arguments if name in variables)
        if name not in model.constants and not model.variables[name].origins and model.variables[name].values is None
    ]
    functions = [_function("model", arguments, "The spec's unknowns and likelihoods.", described(arguments), body)]
    inputs = arguments
    if derived:
        lines = [line for variable in derived for line in definition(emitter, variable)]
        lines += _call("return dict", [f"{name}={name}" for name in arguments])
        body, inputs = signature(lines, {emitter.identifier(each.name) for each in derived})
        purpose = "The arguments of `model`: whatever the data alone decide."
        functions.insert(0, _function("prepare", inputs, purpose, described(inputs), body))
    return Program("\n\n\n".join(functions), arguments, inputs, variables, emitter.layouts)


def definition(emitter: Emitter, variable: Variable) -> list[str]:
    """The statements that compute a variable from known values."""
    model, name = emitter.model, emitter.identifier(variable.name)
    assert variable.definition
    cycle = [
        line
        for other in (model.cycle_through(variable.name) if variable.start else ())
        for line in definition(emitter, model.variables[other])
    ]
    if variable.estimated_with:
        return _estimate(emitter, variable, cycle)
    value = emitter.array(variable.definition, model.axes(variable))
    if not variable.start:
        return _commented([f"{name} = {value}"], variable)
    update = emitter.identifier(("update", name), f"update_{name}")
    return [
        "",
        f"def {update}({name}):",
        *_indented([*cycle, f"return {value}"]),
        "",
        *_commented(
            [f"{name} = fixed_point({update}, {emitter.array(variable.start, model.axes(variable))})"], variable
        ),
    ]


def _estimate(emitter: Emitter, variable: Variable, cycle: list[str]) -> list[str]:
    """The first of the names that are estimated together computes them all."""
    model, objective = emitter.model, variable.definition
    sought = [each for name, each in model.variables.items() if name in variable.estimated_with]
    if variable is not sought[0]:
        return []
    assert objective
    names = ", ".join(emitter.identifier(each.name) for each in sought)
    function = emitter.identifier(("objective", names), f"objective_{emitter.identifier(variable.name)}")
    value = emitter.array(objective, model.indices.axes(model.indices.ordered(objective.free)))
    given = (
        ", ".join(emitter.array(x, model.axes(each)) for x in (each.start, each.lower, each.upper) if x)
        for each in sought
    )
    call = _call(f"[{names}] = minimiser", [function, *(f"[{each}]" for each in given)])
    return ["", f"def {function}({names}):", *_indented([*cycle, f"return {value}"]), "", *_commented(call, variable)]


def site_of(model: Model, name: str) -> str:
    """The site that records a variable's value. The name of observed data is taken by its likelihood."""
    return f"value of {name}" if any(evidence.name == name for evidence in model.evidence) else name


def _model_lines(emitter: Emitter) -> list[str]:
    model = emitter.model
    unknowns = [variable for name, variable in model.variables.items() if name in model.unknowns]
    needed = model.behind_evidence
    known_targets = dict.fromkeys(t.value.variable for t in model.targets if t.value.variable not in model.unknowns)
    paragraphs = [
        [line for each in unknowns if each.name in needed for line in _unknown(emitter, each)],
        [line for evidence in model.evidence for line in _evidence(emitter, evidence)],
        [line for each in unknowns if each.name not in needed for line in _unknown(emitter, each)],
        [
            f"numpyro.deterministic({literal(site_of(model, name))}, {emitter.identifier(name)})"
            for name in known_targets
        ],
    ]
    return [line for paragraph in paragraphs if paragraph for line in ("", *paragraph)][1:] or ["pass"]


def _unknown(emitter: Emitter, variable: Variable) -> list[str]:
    axes = emitter.model.axes(variable)
    if variable.law:
        primitive, value = "sample", emitter.distribution(variable.law, axes)
    else:
        assert variable.definition
        primitive, value = "deterministic", emitter.array(variable.definition, axes)
    head = f"{emitter.identifier(variable.name)} = numpyro.{primitive}"
    return _commented(_call(head, [literal(variable.name), value]), variable)


def _evidence(emitter: Emitter, evidence: Evidence) -> list[str]:
    axes, law = emitter.model.axes(evidence), evidence.law
    name, value = literal(evidence.name), emitter.array(evidence.value, axes)
    may_be_absent = not evidence.is_assessment and emitter.absence.absent(evidence.value) != FALSE
    if may_be_absent and not law.over:
        return _commented(_call("observe", [name, emitter.law(law, axes), value]), evidence)
    if may_be_absent and law.family.gaussian:
        arguments = [name, emitter.law(law, axes, observed=value), f"obs=jnp.nan_to_num({value})"]
    else:
        # NumPyro would compare a plain number with unknown bounds in NumPy, which cannot be compiled.
        observed = f"jnp.asarray({value})" if law.is_bounded else value
        arguments = [name, emitter.law(law, axes), f"obs={observed}"]
    return _commented(_call("numpyro.sample", arguments), evidence)


def _meaning(name: str, variables: dict[str, str], emitter: Emitter) -> str:
    if name in emitter.layouts:
        return emitter.layouts[name].meaning
    variable, indices = emitter.model.variables[variables[name]], emitter.model.indices
    axes = ["run" if indices.parent(x) else indices[x].noun for x in emitter.model.axes(variable)]
    shape = f"an array over {', '.join(axes)}" if axes else "a number"
    return f"{shape}; NaN where absent" if variable.origins else shape


def _function(name: str, arguments: tuple[str, ...], purpose: str, notes: list[str], body: list[str]) -> str:
    head = _call(f"def {name}", list(arguments))
    escaped = [docstring_text(note) for note in notes]
    docstring = [f'"""{purpose}', "", *escaped, '"""'] if notes else [f'"""{purpose}"""']
    return "\n".join([*head[:-1], f"{head[-1]}:", *_indented([*docstring, *body])])


def _call(head: str, arguments: list[str]) -> list[str]:
    line = f"{head}({', '.join(arguments)})"
    return [line] if len(line) <= WIDTH else [f"{head}(", *_indented([f"{each}," for each in arguments]), ")"]


def _indented(lines: list[str]) -> list[str]:
    return [textwrap.indent(line, "    ") for line in lines]


def _commented(lines: list[str], node: Variable | Evidence) -> list[str]:
    """The description goes beside the statement if it fits, else above it."""
    text = comment_text(node.description)
    if text and len(lines) == 1 and len(beside := f"{lines[0]}  # {text}") <= WIDTH:
        return [beside]
    return [*(f"# {line}" for line in textwrap.wrap(text, WIDTH - 2)), *lines]
