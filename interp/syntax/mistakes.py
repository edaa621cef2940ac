"""What the parser stumbled on, said in the writer's terms."""

import dataclasses
import difflib
import re
import unicodedata

import lark

from interp.errors import Problem, Span
from interp.syntax.habits import recognise
from interp.wording import listing

FORMS = {
    "index": "index m = model",
    "data": "data y_m from ECS",
    "assess": "assess X ~ Normal(3, 1)",
    "keep": "keep m where y_m < 5",
    "solve": "solve x = cos(x) from 1",
    "estimate": "estimate a from 0, b between 0 and 1 minimizing sum((y_t - a - b*x_t)^2, t)",
    "require": 'require beta > 0 "why it must be"',
    "target": "target X, s",
    "analog": "analog y = y_m",
    "source": 'source table with model from "names" split ","',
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

_IN_THE_GRAMMAR = re.compile("[Α-ωµϑϕϱϵ−–×·⋅∗∼≤≥≠⁻⁰¹²³⁴-⁹“]")

_FOREIGN = {
    "'": 'text takes double quotes: "..."',
    "‘": 'text takes double quotes: "..."',
    "∆": "write the Greek letter `Δ`, or `Delta`",
    "÷": "write `/`",
    "—": "write `-`",
    "∑": "write `sum(x_m, m)`",
    "∞": "leave a bound out, and it is infinite",
    "@": "write a matrix product as a sum: `sum(A_kl*x_l, l)`",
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

    if habit := recognise(text):
        message, fix, (begin, end) = habit
        return Problem(
            message, dataclasses.replace(span, start=statement.start + begin, end=statement.start + end), fix
        )
    if not before and found in "+-−–*×·/^,~=":
        return Problem(
            f"a statement cannot start with `{found}`", span, "to continue a line, put the operator at its end"
        )
    if before in FORMS and found in ("=", "~"):
        return Problem(f"`{before}` starts a statement, so it cannot be a name", statement, "choose another name")
    if found in ('"', "“") and token is None:
        return Problem("this text is never closed", span, "close it with a matching quote on the same line")
    if found in _FOREIGN:
        return Problem(f"`{found}` has no meaning here", span, _FOREIGN[found])
    if found and not found.isprintable():
        return Problem(f"an invisible character ({unicodedata.name(found[0], repr(found))})", span, "delete it")
    if not found[:1].isascii() and not _IN_THE_GRAMMAR.match(found):
        return _unknown_character(found[0], dataclasses.replace(span, end=span.start + 1))
    if (
        before == first
        and found != "("
        and first not in FORMS
        and (near := difflib.get_close_matches(first.lower(), FORMS, n=1))
    ):
        word = dataclasses.replace(statement, end=statement.start + len(first))
        return Problem(f"no statement starts with `{first}`", word, f"did you mean `{near[0]}`?")

    # Where a value can start, `+` is accepted only as its sign.
    wanted = [
        words for kind, words in _EXPECTED.items() if kind in accepted - ({"PLUS"} if "NUMBER" in accepted else set())
    ]
    if "$END" in accepted:
        wanted.append("the end of the statement")
    expected = f"; expected {listing(wanted, last='or')}" if wanted else ""
    message = f"the statement ends too early{expected}" if ended else f"unexpected `{found}`{expected}"
    return Problem(message, span, _fix(first, before, found, accepted))


def _unknown_character(character: str, span: Span) -> Problem:
    plain = unicodedata.normalize("NFKC", character)
    fix = "names are made of Latin and Greek letters, digits and `_`" if character.isalpha() else ""
    if "SUBSCRIPT" in unicodedata.name(character, ""):
        fix = f"write `_{plain}`"
    elif plain != character and len(plain) == 1:
        fix = f"write the plain `{plain}`"
    return Problem(f"`{character}` has no meaning here", span, fix)


def _source_fix(before: str, found: str) -> str:
    step = re.split(r"\bwith\b|,(?![^(\[]*[)\]])", before[-1000:])[-1].strip()
    if step == before:
        return f"the form is `{FORMS['source']}`"
    if found == "=":
        return f"write `{step} from COLUMN` to rename a column, or `{step} == LABEL` to choose rows"
    if step in ("sheet", "group") and found:
        return f'quote its name: `{step} "{found}"`'
    if step.startswith("("):
        return 'the form is `(model, member) from run split "_"`'
    if re.search(r"[=\[]|\bfrom \w", step):
        return "put commas between steps, and quotes around a name or label that holds other characters"
    return 'the steps are like `model from name`, `project == CMIP6`, `tas across year` and `sheet "Table 2"`'


def _fix(first: str, before: str, found: str, accepted: set[str]) -> str:
    if found in (")", "]") and "$END" in accepted:
        return "no bracket is open here"
    if found == "," and "$END" in accepted and first not in FORMS:
        return "put `;` or a new line between statements"
    if first == "source" and before != first:
        return _source_fix(before, found)
    if "\n" in before and found in ("=", "~"):
        return "an operator or open bracket on an earlier line continues the statement to here"
    if (before.endswith("[") and accepted == {"NAME"}) or (found in ("[", "]", ",") and "EQUAL" in accepted):
        return "indices are subscripts, as in `b_m`; brackets pick one label, as in `b_m[m=CESM2]`"
    if found == "[" and "NUMBER" in accepted:
        return "only `data` takes a list: `data Y_k = [1, 2]`"
    if found == "=" and "COMPARE" in accepted:
        return "write `==` to compare; put `;` or a new line between statements"
    if "TIMES" in accepted and (found[:1].isalnum() or found == "(") and first not in ("solve", "estimate"):
        return "write `*` to multiply; put `;` or a new line between statements"
    if first == "data" and "from" in before.split():
        return 'quote a name that holds other characters: `from "J-D"`'
    if "RSQB" in accepted and "TIMES" not in accepted:
        return "put commas between labels, and quotes around a label that holds spaces"
    if first == "index" and "of" in before.split():
        return "the form is `index f = family of m`, or `index f = family of m else m`"
    if first in FORMS:
        return f"the form is `{FORMS[first]}`"
    return "a definition is `x = a + b`; a prior is `x ~ Normal(0, 1)`" if "_TILDE" in accepted else ""
