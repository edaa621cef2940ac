"""Aligned text, headings with units, and footers. All numbers are synthetic."""

import pandas as pd
import pytest
from data.binding import MODELS, SERIES, bound, refusal, values

from interp.data.formats.cells import names_a_statistic
from interp.data.sources import open_sources

TCR = MODELS.replace("ECS", "TCR")
SPELLINGS = {
    "rules and a preamble": "-----\nMade up\nVersion 2.2\n-----\nmodel   ECS\n=====\nA       3.5\nB        -2\n-----\n",
    "a title of two words": "Table 1\nmodel   ECS\nA       3.5\nB       -2\n",
    "single spaces": "model ECS\nA 3.5\nB -2\n",
    "a header that is not aligned": "model ECS\nA            3.5\nB            -2\n",
    "numbers that run together": "model   TCR ECS\nA       1.0 3.5\nB       2.0 -2\n",
    "a short gap": "model    ECS\nA        3.5\nB -2\n",
    "uneven tabs": "model\t\tECS\nA\t3.5\nB\t\t\t-2\n",
    "aligned decimal commas": "model   ECS\nA       3,5\nB       -2,0\n",
    "quotes": '"model" "ECS"\n"A" 3.5\n"B" -2\n',
    "aligned note": "model   ECS\nA       3.5\nB       -2\nSource: all made up\n",
    "NumPy": "# model ECS\nA 3.5\nB -2.0\n",
    "Markdown": "| model | ECS |\n|:--|---:|\n| A | 3.5 |\n| B | -2 |\n",
    "fenced": "```csv\nmodel,ECS\nA,3.5\nB,-2\n```\n",
    "units in the heading": "Model,ECS (K)\nA,3.5\nB,-2\n",
    "aligned units": "Model   ECS [K]   TCR [K]\nA           3.5       1.0\nB            -2       2.0\n",
    "a row of units": "model,ECS\n,K\nA,3.5\nB,-2\n",
    "settings above": "Version,2.2\nmodel,TCR,ECS\nA,1,3.5\nB,2,-2\n",
    "two files joined": "model,ECS\nA,3.5\nmodel,ECS\nB,-2\n",
    "en dash": "model,ECS\nA,3.5\nB,–2\n",
    "a short footer": "model member ECS\nA r1 3.5\nB r1 -2\nAverage 0.75\nStd. dev. of models 3.9\n",
    "a footer among row numbers": ",model,ECS\n1,A,3.5\n2,B,-2\nMean,,0.75\n",
    "a caption with commas": "Table 1. ECS, by model\nmodel,ECS\nA,3.5\nB,-2\n",
    "more settings than rows": "Author,Doe\n" * 5 + "model,ECS,TCR,F\nA,3.5,1,1\nB,-2,1,1\n",
    "commas all round": "Table 1. ECS, by model\nmodel;ECS\nA;3,5\nB;-2,0\nSource: Doe et al., 2020\n",
    "R's write.table": '"model" "ECS"\n"1" "A" 3.5\n"2" "B" -2\n',
    "printed with row numbers": "  model  TCR  ECS\n0     A       3.5\n1     B       -2\n",
    "aligned row of units": "model   ECS\n        (K)\nA       3.5\nB       -2\n",
    "short Markdown rules": "| model | ECS |\n|-|--|\n| A | 3.5 |\n| B | -2 |\n",
    "a commented header and a rule": "# model  ECS\n# -----\nA   3.5\nB   -2.0\n",
    "a cell with a line like a comment": 'model,note,ECS\nA,"see\n# 4",3.5\nB,"no",-2\n',
    "two of Excel's files joined": "\ufeffmodel,ECS\nA,3.5\n\ufeffmodel,ECS\nB,-2\n",
    "decimal commas that another column shows": "model\tECS\tTCR\nA\t3,500\t1,5\nB\t-2,000\t1,2\n",
    "list of JSON records": '[{"model": "A", "ECS": 3.5}, {"ECS": -2, "model": "B"}]',
    "JSON columns": '{"model": ["A", "B"], "ECS": [3.5, -2]}',
    "JSON with a title": '{"title": "made up", "rows": [{"model": "A", "ECS": "3.5"}, {"model": "B", "ECS": -2}]}',
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_table_reads_the_same_however_it_is_laid_out(csv, text):
    assert values(MODELS, csv(text)) == {"A": 3.5, "B": -2}


def test_aligned_cells_may_be_empty_or_hold_spaces(csv):
    path = csv("model      ECS    TCR\nAlpha      3.5    1.5\nBeta 2            2.5\nGamma X    2.0\n")
    assert values(MODELS, path) == {"Alpha": 3.5, "Beta 2": None, "Gamma X": 2}
    assert values(TCR, path) == {"Alpha": 1.5, "Beta 2": 2.5, "Gamma X": None}


def test_a_table_that_pandas_printed(csv):
    frame = pd.DataFrame({"model": ["Alpha 1", "Beta", "Gamma"], "TCR": [1.25, -2.25, 3], "ECS": [None, -2.5, 4.25]})
    path = csv(frame.to_string(index=False, na_rep=""))
    assert values(MODELS, path) == {"Alpha 1": None, "Beta": -2.5, "Gamma": 4.25}


def test_a_gap_that_nothing_places_is_refused(csv):
    assert "line 3 of" in refusal(MODELS, csv("model ECS TCR\nA 3.5 1.5\nB 2.5\nC 3 2\n"))


def test_a_number_that_may_belong_to_a_name_is_refused(csv):
    assert "`B 2` in" in refusal(MODELS, csv("model    ECS\nA        3.5\nB 2\n"))


def test_a_number_that_is_adrift_beside_a_name_is_refused(csv):
    assert "`Longname 2` in" in refusal(TCR, csv("model     TCR   ECS\nA         1.0   3.1\nLongname 2      4.2\n"))


@pytest.mark.parametrize(
    "text",
    ["model ECS\nA 3.1\nB 2.5*\n", "model   ECS\nA       2.5*\nB       3.1\n", "model;ECS\nA;3,1\nB;2,5*\n"],
)
def test_a_faulty_cell_at_either_end_is_the_one_that_is_named(csv, text):
    assert "5*` in `ECS`" in refusal(MODELS, csv(text))


def test_two_tables_one_after_the_other_lose_no_rows(csv):
    assert values(MODELS, csv("model  ECS\nA      3.5\nmodel        ECS\nB            -2\n")) == {"A": 3.5, "B": -2}


def test_empty_cells_between_tabs_stay_in_place(csv):
    assert values(TCR, csv("model\tECS\tTCR\nA\t\t1.5\nB\t3\t\nC\t\t2\n")) == {"A": 1.5, "B": None, "C": 2}


@pytest.mark.parametrize("text", ["model,ECS (K)\nA,3\n", "model,ECS\nunits,[K]\nA,3\n", "#Units: K\nmodel,ECS\nA,3\n"])
def test_units_are_kept(csv, text):
    assert open_sources(csv(text))[0].find("ECS").attrs["units"] == "K"


@pytest.mark.parametrize("inside", ["Gregory", "850 hPa", "2m", "mean", "Kuma", "4xCO2"])
def test_other_brackets_are_no_units(csv, inside):
    assert "units" not in open_sources(csv(f"model,ECS ({inside})\nA,3\n"))[0].find("ECS").attrs


def test_a_name_without_its_brackets_is_only_a_second_choice(csv):
    assert values(MODELS, [csv("model,ECS (old)\nA,9\n"), csv("model,ECS\nA,3\n")]) == {"A": 3}
    assert "could be `ECS (old)` or `ECS (new)`" in refusal(MODELS, csv("model,ECS (old),ECS (new)\nA,9,3\n"))


@pytest.mark.parametrize(
    "label", ["Average", "1-sigma", "CMIP6 mean", "Mean (n=5)", "Mean ± SD", "St. dev.", "95%", "mean of models", "MME"]
)
def test_footers_are_no_models(csv, label):
    assert values(MODELS.replace("= model", "= GCM"), csv(f"GCM,ECS\nA,3\n{label},3\n")) == {"A": 3}


@pytest.mark.parametrize("label", ["MIROC6", "SAM0", "CAM-SE", "MAX-1", "Mean-field", "ST", "Model 2", "CMIP6"])
def test_models_are_no_footers(label):
    assert not names_a_statistic(label)


def test_a_footer_does_not_turn_years_into_text(csv):
    path = csv("year,tas\n2000,1\n2001,2\nMean,1.5\n")
    assert values(SERIES.replace("year", "year[2000..2001]"), path) == {"2000": 1, "2001": 2}
    assert "as statistics: `Mean`" in bound(SERIES, path).notes[0]


def test_a_statistic_is_a_label_where_it_is_no_model(csv):
    spec = "index s = statistic; data y_s; target y_s"
    assert values(spec, csv("statistic,y\n5%,1\nmean,2\n")) == {"5%": 1, "mean": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('[{"model": "A", "ECS": 3}, {"model": "B", "ECS": "ask"}]', "`ask` in `ECS`, at record 2"),
        ('[{"model": "A", "ECS": 3, "ECS": 4}]', "has the key `ECS` twice"),
        ('{"model": ["A", "B"], "ECS": [3]}', "differ in length"),
        ('{"model": ["A", "B"], "ECS": [3', "as JSON"),
        ("[]", "holds no table"),
        (b"\x1f\x8b\x08\x00", "unpack it"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx"),
    ],
)
def test_doubtful_files_are_refused(csv, text, words):
    assert words in refusal(MODELS, csv(text))


@pytest.mark.parametrize("gap", [",", " ", "       "])
def test_a_closing_version_is_no_row(csv, gap):
    rows = "model,ECS\nA,3.5\nB,2.5\n".replace(",", "," if gap == "," else "       ")
    assert values(MODELS, csv(f"{rows}Version{gap}2.2\n")) == {"A": 3.5, "B": 2.5}
