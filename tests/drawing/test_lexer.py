"""The Pygments lexer."""

import pytest
from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
from pygments.token import Comment, Error, Keyword, Name, Number, Operator, String, Text

import interp
from interp.render.lexer import InterpLexer


def test_pygments_finds_it():
    assert type(get_lexer_by_name("interp")) is type(get_lexer_for_filename("a.interp")) is InterpLexer


def test_every_character_of_the_shipped_specs_is_recognised():
    for name in interp.specs():
        tokens = list(InterpLexer().get_tokens(text := interp.load(name).text))
        assert "".join(piece for _, piece in tokens) == text
        assert not [piece for kind, piece in tokens if kind in (Error, Text)], name


@pytest.mark.parametrize(
    ("text", "piece", "kind"),
    [
        ("index f = family of m", "of", Keyword),
        ("data_m = order", "data_m", Name),
        ("data_m = order", "order", Name),
        ("a or b", "or", Operator.Word),
        ("x ~ HalfNormal(1)", "HalfNormal", Name.Class),
        ("mean(x, m)", "mean", Name.Builtin),
        ("mean = 1", "mean", Name),
        ("σ_m²", "σ_m", Name),
        ("year[1979..2060]", "1979", Number),
        ("[ACCESS-CM2, 1pctCO2]", "1pctCO2", String.Symbol),
        ('x = 1 "a # b" # c', '"a # b"', String),
        ('x = 1 "a # b" # c', "# c", Comment.Single),
    ],
)
def test_tokens(text, piece, kind):
    assert (kind, piece) in InterpLexer().get_tokens(text)
