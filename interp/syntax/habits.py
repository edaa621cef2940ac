"""What people bring from Python, Stan, BUGS and LaTeX, and how interp says the same."""

import re

# Some patterns take a time that grows with the square of the length.
_LONGEST_SEARCHED = 1000
_LOOPS = "a subscript makes a statement hold for every label: `b_m ~ Normal(0, s)`"

# A pattern in a statement that does not parse, what is wrong, and the fix. The first match is reported.
_HABITS = (
    (r'^"""|^\'\'\'', "there are no triple quotes", 'a title is one line in "..."; start other lines with `#`'),
    (r"//|/\*|^%", "`{}` does not start a comment", "a comment starts with `#`"),
    (r"^(for|while)\b(?=[\s(])", "there are no loops", _LOOPS),
    (r"^\w+(?: \w+)?\s*\{$|^\}$", "there are no blocks", "write the statements alone, in any order"),
    (r"^(import|from)(?= \w)", "there is nothing to import", 'functions are built in; for a spec, `include "base"`'),
    (
        r"^(real|int|vector|matrix|array|simplex)(?=\s*[<\[]|\s+\w)",
        "variables are not declared",
        "an unknown needs only its prior, `s ~ HalfNormal(1)`; read data with `data y_m`",
    ),
    (r"^target\s*\+=", "`target` names what to report", "to add evidence, write `assess X ~ Normal(3, 1)`"),
    (r"\)\s*(?P<at>[TI]\s*[\[(].*,.*)", "truncation goes inside the brackets", "as in `Normal(0, 1, lower=0)`"),
    (r"^[^=~∼]*(?P<at><-|:=)", "`{}` does not define a variable", "write `=`"),
    (r"^\w+\s*(?P<at>[-+*/]=)", "a variable is stated once, and never updated", "give the new value its own name"),
    (r"\b(np|jnp|numpy|math|pm|dist|stats)\.(?=\w+\()", "functions belong to no module", "drop `{}`"),
    (r"\bif\b(?=.*\b(?:else|then)\b)|\?(?=.*:)", "a choice is a function", "write `if(cond, a, b)`"),
    (r"[²³]_\w+|\^2_\w+", "the subscript comes before the power", "as in `sigma_m^2`"),
    (r"\d\s*%(?!\s*\w)", "there is no percent sign", "write 5% as `0.05`"),
    (r"^\w+\s*=\s*-?(?P<at>\d+,\d+)$", "a number holds no comma", "write `1000` or `0.5`"),
    (r"^\w+(\s*,\s*\w+)+(?=\s*[~∼=])", "a statement has one name on its left", "write one statement for each name"),
    (
        r"^\w+(\([\w\s]+\)|\s*(\^|\*\*)\s*\d|²|\s*[-+*/]\s*\w+)(?=\s*[~∼=])",
        "the left of a statement is a name, not an expression",
        "name the quantity and derive the rest: `v ~ InverseGamma(2, 1); s = sqrt(v)`",
    ),
)


def recognise(statement: str) -> tuple[str, str, tuple[int, int]] | None:
    """The fault, its fix and its place in the statement, if it shows a known habit."""
    if len(statement) > _LONGEST_SEARCHED:
        return None
    code = re.sub(r'(?<!")"[^"\n]+"|“[^”\n]*”|#.*', lambda text: " " * len(text.group()), statement).rstrip()
    for pattern, message, fix in _HABITS:
        if found := re.search(pattern, code):
            part = found.lastgroup or 0
            return message.format(found[part]), fix.format(found[part]), found.span(part)
    return None
