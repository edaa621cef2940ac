"""docs/language.md against the code that it describes."""

import re

import pytest
from pages import tables_in, text_of

import interp
from interp.model.distributions import FAMILIES
from interp.model.functions import ENSEMBLE, FUNCTIONS, OPERATORS, REDUCTIONS, TRANSFORMS
from interp.syntax.parse import parse
from interp.syntax.tree import Unparsed

PAGE = text_of("language.md")


def section(heading):
    return PAGE.split(f"\n## {heading}\n")[1].split("\n## ")[0]


def rows(heading):
    """For each table row that has code in its first cell: that code, and the other cells."""
    cells = [line.strip("|").split("|") for line in section(heading).splitlines() if line.startswith("| `")]
    return [(code, [cell.strip() for cell in rest]) for first, *rest in cells for code in re.findall("`(.*?)`", first)]


def calls(heading):
    return {code.split("(")[0]: (code, rest) for code, rest in rows(heading) if "(" in code}


def test_page_lists_every_distribution_and_no_other():
    assert calls("Distributions").keys() == {*FAMILIES, "N", ENSEMBLE.name}


@pytest.mark.parametrize("family", FAMILIES.values(), ids=FAMILIES)
def test_page_gives_the_arguments_of_a_distribution(family):
    signature, (_, aliases) = calls("Distributions")[family.name]
    arguments = [each.name + "=" * each.keyword_only for each in family.parameters] + ["over="] * (family.spans == 1)
    assert signature == f"{family.name}({', '.join(arguments)})"
    assert re.findall("`(.*?)`", aliases) == [alias for each in family.parameters for alias in each.aliases]


def test_page_lists_every_function_and_no_other():
    assert calls("Expressions").keys() == {*FUNCTIONS, *REDUCTIONS, *TRANSFORMS, "present", "pdf"}


def test_page_lists_every_operator():
    assert {code for code, _ in rows("Expressions")} >= OPERATORS.keys() - {"negate"}


def test_page_says_which_reductions_take_weights():
    weighted = {name for name, (_, cells) in calls("Expressions").items() if name in REDUCTIONS and cells[-1]}
    assert weighted == {name for name, reduction in REDUCTIONS.items() if reduction.weighted}


def source_statements():
    (table,) = (rows for rows in tables_in(text_of("data.md")) if "step" in rows[0])
    return [f"source kin with {step}" for row in table for step in row["step"].split("`, `")]


@pytest.mark.parametrize("statement", [code for code, _ in rows("Statements")] + source_statements())
def test_statement_parses(statement):
    assert {isinstance(each, Unparsed) for each in parse("spec", statement)} == {False}


@pytest.mark.parametrize(("law", "reading"), [(code, rest[0]) for code, rest in rows("Standard deviation or variance")])
def test_spread_reads_as_the_page_says(law, reading):
    text = f"s = 2; x ~ {law}"
    if reading == "an error":
        with pytest.raises(interp.InterpError, match="variance"):
            interp.parse(text)
    else:
        assert [each["read_as"] for each in interp.parse(text).check().to_dict()["spreads"]] == [reading]
