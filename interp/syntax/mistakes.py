"""What the parser stumbled on, said in the writer's terms."""

import dataclasses
import difflib
import re
import unicodedata

import lark

from interp.errors import Problem, Span
from interp.wording import listing

FORMS = {
    "index": "index m = model",
    "data": "data y_m from ECS",
    "assess": "assess X ~ Normal(3, 1)",
    "keep": "keep m where y_m < 5",
    "solve": "solve x = cos(x) from 1",
    "target": "target X, s",
    "analog": "analog y = y_m",
    "include": 'include "base.interp"',
    "replace": "replace rho = 0.5",
}

_EXPECTED = {
    "NAME": "a name",
    "NUMBER": "a number",
    "LABEL": "a label",
    "PLUS": "an operator",
    "EQUAL": "`=`",
    "_TILDE": "`~`",
    "COMMA": "`,`",
    "RPAR": "`)`",
    "RSQB": "`]`",
    "_FROM": "`from`",
    "_WHERE": "`where`",
}

_FOREIGN = {
    "'": 'text takes double quotes: "..."',
    '"': "close the text with a quote on the same line",
    "“": "close the text with a quote on the same line",
    "%": "a comment starts with `#`",
    "{": "subscripts need no braces: `y_mj`",
    "\\": "write a Greek letter as `sigma` or `σ`; to continue a line, end it with an operator",
    "&": "write `and`",
    "|": "write `or`, or `abs(x)`",
    "!": "write `not`, or `!=`",
    "±": "state an uncertainty with a distribution: `x ~ Normal(3, 1)`",
    "√": "write `sqrt(x)`",
}


def explain(error: lark.UnexpectedInput, statement: Span) -> Problem:
    text = statement.source[statement.start : statement.end]
    token = getattr(error, "token", None)
    ended = token is not None and token.type == "$END"
    start = len(text) if ended else error.pos_in_stream or 0
    piece = re.match(r"[\w.]+|\S|", text[start:])
    found = piece.group() if piece else ""
    span = dataclasses.replace(statement, start=statement.start + start, end=statement.start + start + len(found))
    before = text[:start].rstrip()
    first = re.split(r"\W", text, maxsplit=1)[0]
    accepted = error.interactive_parser.accepts() if hasattr(error, "interactive_parser") else set()

    if not before and found in "+-−–":
        return Problem(
            f"a statement cannot start with `{found}`", span, "to continue a line, put the operator at its end"
        )
    if before in FORMS and found in ("=", "~"):
        return Problem(f"`{before}` starts a statement, so it cannot be a name", statement, "choose another name")
    if found in _FOREIGN:
        return Problem(f"`{found}` has no meaning here", span, _FOREIGN[found])
    if found and not found.isprintable():
        return Problem(f"an invisible character ({unicodedata.name(found[0], repr(found))})", span, "delete it")
    if before == first and first not in FORMS and (near := difflib.get_close_matches(first.lower(), FORMS, n=1)):
        word = dataclasses.replace(statement, end=statement.start + len(first))
        return Problem(f"no statement starts with `{first}`", word, f"did you mean `{near[0]}`?")

    wanted = [words for kind, words in _EXPECTED.items() if kind in accepted]
    if "$END" in accepted:
        wanted.append("the end of the statement")
    expected = f"; expected {listing(wanted, last='or')}" if wanted else ""
    message = f"the statement ends too early{expected}" if ended else f"unexpected `{found}`{expected}"
    return Problem(message, span, _fix(first, before, found, accepted))


def _fix(first: str, before: str, found: str, accepted: set[str]) -> str:
    if "\n" in before and found in ("=", "~"):
        return "an operator or open bracket on an earlier line continues the statement to here"
    if (before.endswith("[") and accepted == {"NAME"}) or (found in ("[", "]", ",") and "EQUAL" in accepted):
        return "indices are subscripts, as in `b_m`; brackets pick one label, as in `b_m[m=CESM2]`"
    if found == "[" and "NUMBER" in accepted:
        return "only `data` takes a list: `data Y_k = [1, 2]`"
    if found == "=" and "COMPARE" in accepted:
        return "write `==` to compare; put `;` or a new line between statements"
    if "TIMES" in accepted and (found[:1].isalnum() or found == "(") and first != "solve":
        return "write `*` to multiply; put `;` or a new line between statements"
    if first == "data" and "from" in before.split():
        return 'quote a name that holds other characters: `from "J-D"`'
    if "RSQB" in accepted and "TIMES" not in accepted:
        return "put commas between labels, and quotes around a label that holds spaces"
    if first in FORMS:
        return f"the form is `{FORMS[first]}`"
    return "a definition is `x = a + b`; a prior is `x ~ Normal(0, 1)`" if "_TILDE" in accepted else ""
