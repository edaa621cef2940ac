import hashlib
import os

import pytest
from data.binding import MODELS, RUNS, SERIES, bound, refusal, values

SPELLINGS = {
    "plain": "model,ECS\nA,3.5\nB,-2\n",
    "Excel": "\ufeffmodel,ECS\r\nA,3.5\r\nB,-2\r\n",
    "old Mac": "model,ECS\rA,3.5\rB,-2",
    "semicolons": "model;ECS\nA;3,5\nB;-2\n",
    "separator hint": "sep=;\nmodel;ECS\nA;3,5\nB;-2\n",
    "tabs": "model\tECS\nA\t3.5\nB\t-2\n",
    "aligned": "  model   ECS\n  A       3.5 \n  B       -2\n",
    "padded": " model , ECS \n A , 3.5 \n B\u00a0, -2 \n",
    "quoted": '"model","note","ECS"\n"A","two\nlines, and a comma","3.5"\n"B","","-2"\n',
    "quoted decimal comma": 'model,ECS\nA,"3,5"\nB,-2\n',
    "title and note": "Table 1: sensitivity\n\nmodel,ECS\nA,3.5\n\nB,-2\nSource: made up\n",
    "padded title and note": "Table 1,,\n,,\nmodel,ECS,\nA,3.5,\nB,-2,\n,,\nSource: made up,,\n",
    "comments": "# made, up\nmodel,ECS\nA,3.5\n# C,9\nB,-2\n",
    "NumPy header": "# model,ECS\nA,3.5\nB,-2\n",
    "numbered rows": "#,model,ECS\n1,A,3.5\n2,B,-2\n",
    "pandas index": ",model,ECS\n0,A,3.5\n1,B,-2\n",
    "letter case": "MODEL,ecs\nA,3.5\nB,-2\n",
    "typeset numbers": "model,ECS\nA,+35E-1\nB,−2.\n",
    "junk in another column": "model,ECS,TCR\nA,3.5,ask\nB,-2,-999\n",
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_a_table_reads_the_same_however_it_is_saved(csv, text):
    assert values(MODELS, csv(text)) == {"A": 3.5, "B": -2}


@pytest.mark.parametrize("mark", ["", "NA", "n/a", "NaN", "#N/A", "-", "***", "null"])
def test_marks_of_absence(csv, mark):
    assert values(MODELS, csv(f"ECS,model\n3.5,A\n{mark},B\n")) == {"A": 3.5, "B": None}


def test_na_is_a_label(csv):
    spec = "index r = region; data y_r; target y_r"
    assert values(spec, csv("region,y\nNA,1\nEU,2\n")) == {"EU": 2, "NA": 1}


def test_row_names_without_a_heading_are_called_index(csv):
    path = csv(",ECS\nA,3.5\nB,2\n")
    assert "it has index" in refusal(MODELS, path)
    assert values(MODELS.replace("= model", "= index"), path) == {"A": 3.5, "B": 2}


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no table"),
        ("model,ECS\n", "a header but no rows"),
        ("1,3.5\n2,2.5\n", "add a first row that names the columns"),
        ("model;TCR;ECS\nA;1,5;980\nB;2;1.234\n", "may count thousands"),
        ("model,ECS\nA,3\nB,3,5\nC,2\n", "line 3 of"),
        ("model,ECS\nA,3\nB\nC,2\n", "has 1 cell, but its header names 2 columns"),
        ("model,ECS\nA,3\nB 2\nC,2\n", "line 3 of"),
        ('model,ECS,note\nA,3,x\nB,2,"oops\nC,4,y\n', "opens a quote that is never closed"),
        ("model,ECS\nA,3\n\nB,2.5*\n", "`2.5*` in `ECS`, at line 4"),
        ("model,ECS\nA,3\nB,2.5¹\n", "is not a number"),
        ("model,ECS\nA,3\nB,1_2\n", "`1_2` in `ECS`"),
        ('model,ECS\nA,3\nB,"1,234"\n', "without separators of thousands"),
        ("model;ECS\nA;3,5\nB;1.234\n", "with decimal points"),
        ("model,ECS\nA,3\nB,inf\n", "is infinite"),
        ("model,ECS\nA,3\nB,-999\nC,4\n", "looks like a fill value"),
        ("model,ECS\nA,3\n,2\n", "has a value but no `model` at line 3"),
        ("model,ECS,ECS\nA,3,4\n", "more than one column `ECS`"),
        ("model,ecs,Ecs\nA,3,4\n", "could be `ecs` or `Ecs`"),
        ("model,ECS\nA,3\nA,4\n", "2 values for model A (lines 2 and 3)"),
        ("model,ECS\nA,3\nA,3\n", "2 values for model A"),
        ("modle,ECS\nA,3\n", "did you mean `modle`?"),
        ("model,ECS\nMétéo,3\n".encode("cp1252"), "save a table as CSV, in UTF-8"),
        (b"PK\x03\x04rest of a workbook", "save the sheet as CSV"),
    ],
)
def test_a_doubtful_table_is_refused(csv, text, words):
    assert words in refusal(MODELS, csv(text))


def test_points_are_decimal_unless_the_table_casts_doubt(csv):
    assert values(MODELS, csv("model;ECS\nA;1.234\n")) == {"A": 1.234}
    assert values(MODELS, csv("model;TCR;ECS\nA;1,5;1.234\nB;2;2.5\n")) == {"A": 1.234, "B": 2.5}
    assert values(MODELS, csv("model;ECS;carbon\nA;3,5;1.234\n")) == {"A": 3.5}


@pytest.mark.parametrize("last", ["B 2.5", "B 2.5,"])
def test_a_last_row_taken_for_a_footnote_is_reported(csv, last):
    path = csv(f"model,ECS\nA,3\nC,4\n{last}\n")
    assert bound(MODELS, path).notes == (f"passed over at the end of {path}, as notes: `B 2.5`",)


@pytest.mark.parametrize(
    "dates",
    [
        ("2000/2/1", "2000/1/15"),
        ("01/02/2000", "15/01/2000"),
        ("2/1/2000", "1/15/2000"),
        ("01.02.2000", "15.01.2000"),
        ("1 Feb 2000", "15 Jan 2000"),
    ],
)
def test_dates_read_the_same_however_they_are_written(csv, dates):
    found = values(SERIES, csv("year,tas\n{},2\n{},1\n".format(*dates)))
    assert list(found.items()) == [("2000-01-15", 1), ("2000-02-01", 2)]


def test_dates_that_read_two_ways_are_refused_only_where_they_are_used(csv):
    path = csv("model,year,tas,ECS\nA,01/01/2000,1,3\nB,01/02/2000,2,4\n")
    assert f"`01/02/2000` in `year` of {path} may have the day or the month first" in refusal(SERIES, path)
    assert values(MODELS, path) == {"A": 3, "B": 4}


def test_nines_among_similar_values_are_values(csv):
    assert values(MODELS, csv("model,ECS\nA,-60\nB,-99\nC,-140\n"))["B"] == -99


def test_rows_of_statistics_are_left_out_with_a_note(csv):
    path = csv("model,ECS\nA,3\nB,4\nMulti-model mean,3.5\nStd. dev.,± 0.7\n")
    assert values(RUNS, path) == {"A,1": 3, "B,1": 4}
    assert "`Multi-model mean` and `Std. dev.`" in bound(RUNS, path).notes[0]


def test_a_missing_file_and_a_folder(csv, tmp_path):
    assert f"did you mean `{csv('')}`?" in refusal(MODELS, tmp_path / "tabel1.csv")
    assert "is a folder" in refusal(MODELS, tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no /dev/fd")
def test_a_pipe_is_read_whole():
    text, (reading, writing) = b"model,ECS\nA,3\n", os.pipe()
    os.write(writing, text)
    os.close(writing)
    found = bound(MODELS, f"/dev/fd/{reading}")
    os.close(reading)
    assert found.arrays["y_m"].tolist() == [3]
    assert found.sources[0].checksum == hashlib.sha256(text).hexdigest()
