"""What `interp compile` writes: the generated functions, the data, and a main that fits them."""

from __future__ import annotations

import re
import textwrap

import numpy as np

from interp.compile.generate import WIDTH, Program, generate, site_of
from interp.compile.known import Known
from interp.compile.plan import plan_as_written
from interp.compile.quoting import docstring_text, literal
from interp.compile.reported import reported
from interp.errors import fault
from interp.model.model import Model

_WITHOUT_DATA = '''"""{title}A NumPyro model, written by interp from a spec. It does not need interp.

Call `numpyro.enable_x64()`, then `fit(...)` with the arguments that `{entry}` lists.
Compiled with `--data`, this file would hold the data and run by itself.
"""'''
_WITH_DATA = (
    '''"""{title}A NumPyro model with its data, written by interp from a spec. Run it with Python alone.\n"""'''
)


def write_script(model: Model, known: Known | None) -> str:
    for late in (*model.draw_keeps, *(x for name, x in model.variables.items() if name in model.after_draws))[:1]:
        fix = "compile a spec without the statements over `draws`, and apply them to its samples"
        raise fault("this acts on the draws of a finished fit, so it is no part of a NumPyro model", late.span, fix)
    program = generate(model)
    sampler = "sample_posterior" if plan_as_written(model).sampled else "sample_prior"
    data = "prepare(**data)" if program.has_prepare else "data"
    fit = f"def fit(**data):\n    return {sampler}(model, {data})"
    title = f"{docstring_text(model.title)}\n\n" if model.title else ""
    if not known:
        header = _WITHOUT_DATA.format(title=title, entry="prepare" if program.has_prepare else "model")
        return f"{header}\n\n{program.module(fit)}"
    main = [
        'if __name__ == "__main__":',
        "    numpyro.set_host_device_count(4)",
        "    numpyro.enable_x64()",
        "    print_summary(fit(**DATA), REPORTED)",
    ]
    return f"{_WITH_DATA.format(title=title)}\n\n{program.module(fit, _tables(program, known), chr(10).join(main))}"


def argument_values(program: Program, names: tuple[str, ...], known: Known) -> dict[str, np.ndarray | int]:
    return {
        name: program.layouts[name].value(known.bound) if name in program.layouts else known[program.variables[name]]
        for name in names
    }


def _tables(program: Program, known: Known) -> str:
    values = argument_values(program, program.inputs, known)
    data = [f"{literal(name)}: {_numbers(value)}," for name, value in values.items()]
    rows = [
        f"{literal(key)}: ({literal(site_of(known.model, each.variable))}, {position}),"
        for each in reported(known)
        for key, position in each.entries(known).items()
    ]
    labels = [
        f"{literal(letter)}: {_wrapped([literal(name) for name in axis.names()])},"
        for letter, axis in known.bound.axes.items()
        if len(axis.parts) == 1 or (known.model.indices.parent(letter) and axis.parts)
    ]
    tables = (
        ("The data, joined by label, after any `keep`.", "DATA", data),
        ("What each position along an index stands for.", "LABELS", labels),
        ("The rows of the summary: a site and a position in it.", "REPORTED", rows),
    )
    return "\n\n".join(
        f"# {remark}\n{name} = {{\n{textwrap.indent(chr(10).join(lines), '    ')}\n}}" for remark, name, lines in tables
    )


def _numbers(value: np.ndarray | int) -> str:
    if isinstance(value, int):
        return repr(value)
    numbers = [re.sub("nan|inf", r"np.\g<0>", repr(number)) for number in value.ravel().tolist()]
    if not value.ndim:
        return f"np.array({numbers[0]})"
    return f"np.array({_wrapped(numbers)})" + (f".reshape{value.shape}" if value.ndim > 1 else "")


def _wrapped(items: list[str]) -> str:
    lines = [""]
    for item in items:
        if lines[-1] and len(lines[-1]) + len(item) > WIDTH - 10:
            lines.append("")
        lines[-1] += f"{item}, "
    if len(lines) == 1:
        return f"[{lines[0][:-2]}]"
    return "[\n" + "".join(f"    {line.rstrip()}\n" for line in lines) + "]"
