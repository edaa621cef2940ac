"""Typeset expressions are read back by a separate parser: they keep their value, and no bracket can be spared."""

import itertools
import operator
import re
from fractions import Fraction

import lark
from hypothesis import given, settings
from hypothesis import strategies as st

import interp

# How a reader of papers takes a formula. Two signs never meet, and a product sign reaches to the end of its term.
READER = lark.Lark(
    r"""
    ?start: term | "-" term -> negate | start "+" term -> add | start "-" term -> sub
    ?term: factor | factor ("\\," | "\\cdot") term -> mul | "\\prod_{m}" term -> prod
    ?factor: atom | atom "^{" start "}" -> power | "\\frac{" start "}{" start "}" -> divide
    ?atom: "x_{" /\d+/ ", m}" -> leaf | "(" start ")"
    %ignore " "
    """,
    parser="earley",
)

# Powers and products over an index are arbitrary functions, so that no two readings agree by an identity of theirs.
MEANINGS = {
    "add": ("({} + {})", operator.add),
    "sub": ("({} - {})", operator.sub),
    "mul": ("({} * {})", operator.mul),
    "divide": ("({} / {})", operator.truediv),
    "power": ("({} ^ {})", lambda x, y: x * x + 3 * x * y + 7),
    "negate": ("(-{})", operator.neg),
    "prod": ("prod({}, m, where=mask_m)", lambda x: x * x + x + 11),
}
TREES = st.recursive(
    st.just(()),
    lambda inner: (
        st.tuples(st.sampled_from(["add", "sub", "mul", "divide", "power"]), inner, inner)
        | st.tuples(st.sampled_from(["negate", "prod"]), inner)
    ),
    max_leaves=8,
)


def leaf_value(number):
    return Fraction(pow(7, 20 + int(number), 1_000_003), 1009)


def written(tree, numbers):
    """Fully bracketed text, and its value."""
    if not tree:
        return f"x{(number := next(numbers))}_m", leaf_value(number)
    form, meaning = MEANINGS[tree[0]]
    texts, values = zip(*(written(branch, numbers) for branch in tree[1:]), strict=True)
    return form.format(*texts), meaning(*values)


def value_of(node):
    return leaf_value(*node.children) if node.data == "leaf" else MEANINGS[node.data][1](*map(value_of, node.children))


def read(latex):
    try:
        return value_of(READER.parse(latex))
    except lark.UnexpectedInput:
        return None


def without_each_pair_of_brackets(latex):
    opened = []
    for place, character in enumerate(latex):
        if character == "(":
            opened.append(place)
        elif character == ")":
            start = opened.pop()
            yield latex[:start] + latex[start + 1 : place] + latex[place + 1 :]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(TREES)
def test_brackets_are_sufficient_and_necessary(tree):
    text, value = written(tree, itertools.count())
    priors = "".join(f"{name} ~ N(0, 1)\n" for name in ["mask_m", *re.findall(r"x\d+_m", text)])
    document = str(interp.parse(f"index m = model\n{priors}y_m = {text}").latex())
    latex = re.search(r"y_\{m\} &= (.*?)\n\\end\{align\}", document, re.DOTALL)[1]
    latex = re.sub(r"\\left|\\right| \\, : \\, \\mathrm\{mask\}_\{m\}|\\notag \\\\\s+&\\quad \{\}", "", latex)
    assert read(latex) == value
    assert all(read(fewer) != value for fewer in without_each_pair_of_brackets(latex))
