"""Colours specs wherever Pygments is used. Its language name is `interp`."""

import re

from pygments.lexer import RegexLexer, bygroups, words
from pygments.token import Comment, Keyword, Name, Number, Operator, Punctuation, String, Text, Whitespace

from interp.model.distributions import FAMILIES
from interp.model.functions import ENSEMBLE, FUNCTIONS, OPERATORS, REDUCTIONS, TRANSFORMS
from interp.resources import GRAMMAR

# The grammar's terminals are the one statement of what a name, a number and a keyword are.
_TERMINALS = dict(re.findall(r"^_?([A-Z]+)(?:\.\d)?: /(.+)/$", GRAMMAR.read_text(encoding="utf-8"), re.MULTILINE))
_KEYWORDS = {name.lower(): pattern for name, pattern in _TERMINALS.items() if r"\b" in pattern}
_SIGNS = "|".join(_TERMINALS[name] for name in ("COMPARE", "POWER", "TILDE", "MINUS", "TIMES", "SUPERSCRIPT"))
_CALLED = r"(?=\s*\()"
_ANYWHERE = [
    (r"\s+", Whitespace),
    (r"#.*", Comment.Single),
    (_TERMINALS["STRING"], String),
    (r"\[", Punctuation, "labels"),
    (r"\.\.|[(),;]|\.(?![0-9])", Punctuation),
]


class InterpLexer(RegexLexer):
    name = "interp"
    aliases = ["interp"]  # noqa: RUF012
    filenames = ["*.interp"]  # noqa: RUF012

    tokens = {  # noqa: RUF012
        "root": [
            *_ANYWHERE,
            ("|".join(_KEYWORDS[word] for word in OPERATORS if word in _KEYWORDS), Operator.Word),
            (words([*FAMILIES, "N", ENSEMBLE.name], suffix=_CALLED), Name.Class),
            (words([*FUNCTIONS, *REDUCTIONS, *TRANSFORMS, "present", "pdf"], suffix=_CALLED), Name.Builtin),
            ("|".join(_KEYWORDS.values()), Keyword),
            (r"pi\b", Name.Constant),
            (_TERMINALS["NAME"], Name),
            (_TERMINALS["NUMBER"], Number),
            (f"{_SIGNS}|[+/=]", Operator),
            (r".", Text),
        ],
        "labels": [
            *_ANYWHERE,
            (r"\]", Punctuation, "#pop"),
            (r"([A-Za-z]\w*)(\s*)(=)", bygroups(Name, Whitespace, Operator)),
            (r"[-−]?[0-9]+(\.[0-9]+)?(?=[\s,\]]|\.\.)", Number),
            (_TERMINALS["LABEL"], String.Symbol),
            (r".", Text),
        ],
    }
