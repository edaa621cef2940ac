"""All numbers are synthetic."""

import datetime
import re
import zipfile

import openpyxl
import pytest
from data.binding import MODELS, RUNS, SERIES, bound, refusal, values

TABLE = [["model", "ECS"], ["A", 3.5], ["B", -2]]


@pytest.fixture
def workbook(tmp_path):
    def write(change=None, **sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if change:
            change(sheet)
        book.save(path := tmp_path / "book.xlsx")
        return path

    return write


def test_a_heading_over_two_columns_is_not_given_to_the_first(workbook):
    rows = [["model", "ECS"], [None, "low", "high"], ["A", 3, 4], ["B", 4, 5]]
    assert "second row of headings" in refusal(MODELS, workbook(only=rows))


@pytest.mark.parametrize(
    "rows",
    [
        TABLE,
        [["Table 1: sensitivity"], [], *([None, None, *row] for row in TABLE), [], [None, None, "Source: made up"]],
        [[" Model ", "ecs"], ["A ", "3,5"], ["B", "−2"], ["Average", "0,75"]],
        [["model", "ECS"], ["A", 3.5, None, "check this"], ["B", -2]],
        [["model", "ECS"], ["A", 3.5, None, "Mean", 0.75], ["B", -2, None, "SD", 3.9]],
    ],
    ids=["plain", "title and margins", "typed as text", "a remark beside", "sums beside"],
)
def test_a_sheet_reads_as_the_clean_table(workbook, rows):
    assert values(MODELS, workbook(data=rows)) == {"A": 3.5, "B": -2}


def test_a_style_in_the_last_cell_costs_nothing(workbook):
    def style(sheet):
        sheet["XFD1048576"].number_format = "0.0"

    assert values(MODELS, workbook(style, data=TABLE)) == {"A": 3.5, "B": -2}


def test_a_merged_name_belongs_to_each_row(workbook):
    rows = [["model", "member", "ECS"], ["A", "r1", 3], [None, "r2", 4], ["B", "r1", 2]]
    assert values(RUNS, workbook(lambda x: x.merge_cells("A2:A3"), data=rows)) == {"A,r1": 3, "A,r2": 4, "B,r1": 2}


def test_formulas_give_their_saved_values(workbook, tmp_path):
    """openpyxl saves none, so they are put in as Excel writes them."""
    saved = {b"B3": b'<c r="B3"><f>B2*2</f><v>7</v></c>', b"B4": b'<c r="B4" t="str"><f>""</f><v></v></c>'}
    path = workbook(data=[*TABLE, ["C", 0]])
    with zipfile.ZipFile(path) as old, zipfile.ZipFile(tmp_path / "computed.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, re.sub(rb'<c r="(B[34])".*?</c>', lambda cell: saved[cell[1]], old.read(name)))
    assert values(MODELS, tmp_path / "computed.xlsx") == {"A": 3.5, "B": 7, "C": None}


def test_dates_give_years(workbook):
    rows = [["date", "tas"], [datetime.datetime(2000, 7, 1), 1], [datetime.date(2001, 7, 1), 2]]
    assert values(SERIES, workbook(data=rows)) == {"2000": 1, "2001": 2}


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("#DIV/0!", "`#DIV/0!` in `ECS`, at row 4"),
        ("=B2*2", "formula without a value"),
        (datetime.date(2020, 5, 3), "2020-05-03"),
    ],
)
def test_a_cell_that_is_no_number_is_named(workbook, cell, words):
    assert words in refusal(MODELS, workbook(data=[*TABLE, ["C", cell]]))


def test_the_one_sheet_with_the_variable_is_read(workbook):
    path = workbook(about=[["Made up"], ["for a test"]], data=TABLE, other=[["model", "TCR"], ["A", 1]])
    assert values(MODELS, path) == {"A": 3.5, "B": -2}
    assert bound(MODELS, path).sources[0].title == f"{path} (sheet data)"


def test_of_several_sheets_one_is_chosen(workbook):
    path = workbook(CMIP5=TABLE, CMIP6=[["model", "ECS"], ["C", 5]])
    assert "several sheets: `CMIP5` and `CMIP6`" in refusal(MODELS, path)
    assert values(MODELS + '; source book with sheet "cmip6"', path) == {"C": 5}
    assert "did you mean `CMIP6`?" in refusal(MODELS + '; source book with sheet "CMIP 6"', path)
    both = 'source a with sheet "CMIP5"; source b with sheet "CMIP6"; index m = model; data y_m from b.ECS; target y_m'
    assert values(both, {"a": path, "b": path}) == {"C": 5}


def test_only_a_workbook_has_sheets(csv):
    assert "has no sheets" in refusal(MODELS + '; source book with sheet "1"', csv("model,ECS\nA,3\n"))


def test_an_empty_or_damaged_workbook_is_refused(workbook):
    path = workbook(data=[])
    assert "holds no table" in refusal(MODELS, path)
    path.write_bytes(workbook(data=TABLE).read_bytes()[:-100])
    assert "damaged" in refusal(MODELS, path)
