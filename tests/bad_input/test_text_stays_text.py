"""Nothing that a spec or its data say is ever run: it reaches a program only as a checked name or a quoted literal."""

import ast
import builtins
import functools
import keyword
import re

import pandas as pd
import pytest
from bad_input.fuzzing import check_program
from generated.runs import examples
from hypothesis import given
from hypothesis import strategies as st

import interp
from interp.compile.helpers import reserved_names

BREAKERS = [
    '"',
    "'",
    '"""',
    "'''",
    "\\",
    "\n",
    "\r",
    "\f",
    "\0",
    "\x1c",
    "#",
    "{",
    "}",
    "{0}",
    "%s",
    ")",
    "]",
    ",",
    ";",
]
TEXT = st.lists(st.sampled_from([*BREAKERS, "+canary()+", "canary()", "\\N{", "\\x"]) | st.text(max_size=2), max_size=5)
TEXT = TEXT.map(lambda pieces: "a" + "".join(pieces) + "z")


def skeleton(source):
    """The program without the contents of its strings, and with numbers for the names that hold a label."""
    module, numbers = ast.parse(source), {}
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            node.value = ""
        for field in ("id", "arg"):
            if re.fullmatch(r"k_(at|is)_\w*", name := getattr(node, field, None) or ""):
                setattr(node, field, str(numbers.setdefault(name, len(numbers))))
    return ast.dump(module)


def program(folder, title, description, label, unnamed_label, file):
    """Each text stands wherever its kind can."""
    title, description, label = (
        "".join(c for c in x if c not in "”\r\n\x85\u2028\u2029") for x in (title, description, label)
    )
    label = " ".join(label.replace("\0", " ").split())
    path = folder / "".join(c for c in file if c not in "/\0")
    path.write_text(
        f"“{title}”\nindex m = model; index k = [“{label}”, zz]\ndata y_m from “{label}” “{description}”\n"
        f"x_k ~ N(0, 1) “{description}”; c = sum(y_m, m) “{description}”\n"
        f"y_m ~ N(c + x_k[k=“{label}”] + sum(k == “{label}”, k), 1) “{description}”; target x_k, y_m",
        "utf-8",
    )
    return interp.load(path).compile(pd.DataFrame({"model": [unnamed_label, "zz"], label: [1.0, 2.0]}))


@functools.cache
def plain_skeleton(folder):
    return skeleton(program(folder, *["az"] * 5))


@examples(25, 400)
@given(st.tuples(*[TEXT] * 5))
def test_titles_descriptions_labels_and_file_names_change_only_strings(tmp_path_factory, texts):
    folder = tmp_path_factory.getbasetemp()
    assert skeleton(program(folder, *texts)) == plain_skeleton(folder)


@examples(40, 1000)
@given(TEXT.filter(lambda text: not set(text) & set("”\r\n\x85\u2028\u2029")))
def test_name_of_a_dimension_is_at_most_part_of_a_harmless_name(text):
    spec = f"index m = “{text}”; index j = “{text}s” in m\n"
    spec += "x_mj ~ N(0, 1); z_m = mean(x_mj, j) + m; data y_m; y_m ~ N(z_m, 1)"
    check_program(interp.parse(spec).compile())


def test_names_of_python_and_of_the_runtime_are_plain_variables():
    taken = {*keyword.kwlist, *keyword.softkwlist, *vars(builtins), *reserved_names(), "model", "prepare", "fit"}
    names = sorted(x for x in taken - {"and", "or", "not", "pi"} if x[0] != "_")
    text = "".join(f"data {name} = {place}*one; target {name}\n" for place, name in enumerate(names))
    spec = interp.parse(f"index k = [a]; data y_k = [1]; one = median(y_k, k)\n{text}")
    check_program(spec.compile())
    assert spec.fit(progress=False).summary["mean"].to_dict() == {name: place for place, name in enumerate(names)}


@pytest.mark.parametrize("line", ["x = eval(y)", "x = y.__class__", "import os", "len = 1", "x = y(1)"])
def test_the_check_of_programs_can_fail(line):
    check_program("def model(y):\n    x = jnp.exp(y)")
    with pytest.raises(AssertionError):
        check_program(f"def model(y):\n    {line}")
