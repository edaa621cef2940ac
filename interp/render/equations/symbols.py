"""Names and numbers as a paper prints them: `sigma_obs_k` is a sigma with the subscript "obs, k"."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping

from interp.model import names
from interp.render.equations.formula import EQUALS, MINUS, TIMES, Atom, Formula, Scripted, listed, row

# The letters for which LaTeX has a command. The rest look Latin, so they are better spelt out.
_NAMED_IN_LATEX = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi chi psi "
    "omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)
LONGEST_SYMBOL = 16


def _greek(name: str) -> Atom:
    case = "SMALL" if name.islower() else "CAPITAL"
    letter = unicodedata.lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")
    return Atom("letter" if name.islower() else "word", {"ε": "ϵ", "φ": "ϕ"}.get(letter, letter), f"\\{name}")


GREEK = {name: _greek(name) for name in _NAMED_IN_LATEX.split()} | {"eps": Atom("letter", "ε", r"\varepsilon")}


class Symbols:
    """Distinct variables get distinct symbols."""

    def __init__(self, indices: Container[str], spellings: Iterable[str]) -> None:
        self._indices = indices
        self._stems = {names.canonical(names.split(spelling, indices)[0]) for spelling in spellings}

    def of(self, spelling: str, picks: Mapping[str, str] | None = None) -> Formula:
        stem, letters = names.split(spelling, self._indices)
        head, *tags = self._words(names.canonical(stem))
        picks = picks or {}
        subscript: list[Formula] = [GREEK.get(tag) or Atom("number" if tag.isdigit() else "word", tag) for tag in tags]
        if picks:
            subscript += (row(letter(x), EQUALS, label(picks[x])) if x in picks else letter(x) for x in letters)
        elif letters:
            subscript.append(row(*map(letter, letters)))
        return Scripted(_head(head), listed(subscript)) if subscript else _head(head)

    def _words(self, stem: str) -> list[str]:
        words = stem.split("_")
        # A phrase has no part that could serve as the symbol.
        if not all(words) or (len(words[0]) > 4 and words[0] not in GREEK and len(stem) > LONGEST_SYMBOL):
            return [stem]
        base = words[0].rstrip("0123456789")
        numbered = [base, words[0].removeprefix(base), *words[1:]]
        is_letter = len(base) == 1 or base in GREEK
        return numbered if is_letter and numbered[1] and "_".join(numbered) not in self._stems else words


def letter(text: str) -> Atom:
    return Atom("letter", text)


def label(text: str) -> Atom:
    return Atom("text", text)


def number(value: float) -> Formula:
    digits, _, exponent = repr(abs(float(value))).removesuffix(".0").partition("e")
    sign = [MINUS] * (value < 0)
    if not exponent:
        return row(*sign, Atom("number", digits))
    power = Scripted(Atom("number", "10"), above=number(int(exponent)))
    return row(*sign, power) if digits == "1" else row(*sign, Atom("number", digits), TIMES, power)


def _head(word: str) -> Formula:
    if word in GREEK:
        return GREEK[word]
    if len(word) == 1:
        return letter(word)
    # DeltaT, or dT
    if (found := re.fullmatch("([A-Za-z][a-z]+|d)([A-Z])", word)) and found[1] in (*GREEK, "d"):
        return row(_head(found[1]), letter(found[2]))
    return Atom("word", word)
