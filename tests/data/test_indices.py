"""Listed labels, ranges, picks, stacks and `--select`."""

import pandas as pd
import pytest
import xarray as xr
from data.binding import MODELS, SERIES, computed, refusal, values

YEARS = pd.DataFrame({"year": [2003, 2000, 2001, 2002, 2005], "tas": [3, 0, 1, 2, 5]})
WIDE = pd.DataFrame({"model": ["A", "B"], "BRI": [1, 2], "ZHA": [3, None], "J-D": [5, 6]})
REGIONS = pd.DataFrame({"model": ["A", "A", "B", "B"], "region": ["NEU", "MED"] * 2, "ECS": [1, 2, 3, 4]})


def years(listed):
    return SERIES.replace("= year", f"= year[{listed}]")


def stack(index, names):
    return f"index m = model; index k = {index}; data Y_mk from [{names}]; target Y_mk"


def test_ranges_include_both_ends_and_lists_keep_their_order():
    assert list(values(years("2005, 2001..2003"), YEARS).values()) == [5, 1, 2, 3]


def test_a_range_may_pass_the_last_cell_centre():
    latitudes = pd.DataFrame({"year": [62.5, 67.5, 72.5, 77.5, 82.5, 87.5], "tas": range(6)})
    assert values(years("80..90"), latitudes) == {"82.5": 4, "87.5": 5}


@pytest.mark.parametrize(
    ("listed", "words"),
    [
        ("1999..2002", "runs from 2000 to 2005"),
        ("2002..2005", "no year 2004"),
        ("2004", "no year `2004`"),
        ("2000..2002, 2001", "lists a label twice"),
    ],
)
def test_labels_that_the_data_lack(listed, words):
    assert words in refusal(years(listed), YEARS)


def test_a_range_needs_numbers():
    assert "a range needs numbers" in refusal(MODELS.replace("= model", "= model[1..2]"), REGIONS[::2])


def test_one_variable_at_other_indices_and_picks():
    spec = "index t = year; index r = year[2000..2002]; data T_t from tas; a = T_t[t=2005] - mean(T_r, r); "
    assert computed(spec + "b = max(t, t); target a, b", YEARS) == {"a": 4, "b": 2005}


def test_a_pick_that_the_data_lack():
    assert "2004" in refusal("index t = year; data T_t from tas; a = T_t[t=2004]; target a", YEARS)


def test_a_quoted_name():
    assert values(MODELS.replace("ECS", '"J-D"'), WIDE) == {"A": 5, "B": 6}


@pytest.mark.parametrize("index", ["[BRI, ZHA]", "[ZHA, BRI]", "constraint"])
def test_stacking_is_by_label(index):
    assert values(stack(index, "ZHA, BRI"), WIDE) == {"A,BRI": 1, "A,ZHA": 3, "B,BRI": 2, "B,ZHA": None}


def test_stacking_under_other_labels_is_in_order():
    assert values(stack("[z, a]", "ZHA, BRI"), WIDE) == {"A,z": 3, "A,a": 1, "B,z": None, "B,a": 2}


@pytest.mark.parametrize("index", ["[b, a]", "record"])
def test_stacking_one_name_from_several_sources(index):
    data = {"a": WIDE, "b": WIDE.assign(BRI=[7, 8])}
    assert values(stack(index, "a.BRI, b.BRI"), data) == {"A,a": 1, "A,b": 7, "B,a": 2, "B,b": 8}


def test_doubtful_stacks():
    assert "do not match the labels" in refusal(stack("[ZHA, other]", "BRI, ZHA"), WIDE)
    assert "stacks `BRI` twice" in refusal(stack("constraint", "BRI, BRI"), WIDE)


def test_a_listed_index_finds_the_column_with_its_labels():
    spec = "index m = model; index k = [NEU, MED]; data y_mk from ECS; target y_mk"
    assert values(spec, REGIONS) == {"A,NEU": 1, "A,MED": 2, "B,NEU": 3, "B,MED": 4}


def test_written_values_follow_the_listed_order():
    spec = "index t = year[2002, 2000]; data T_t from tas; data w_t = [10, 1]; a = sum(w_t*T_t, t); target a"
    assert computed(spec, YEARS) == {"a": 20}
    assert "has 3 values" in refusal(spec.replace("[10, 1]", "[10, 1, 2]"), YEARS)


@pytest.mark.parametrize("data", [REGIONS, REGIONS.set_index(["model", "region"]).to_xarray()], ids=["table", "array"])
def test_select(data):
    assert values(MODELS, data, region="MED") == values(MODELS, data, Region="med") == {"A": 2, "B": 4}
    assert values(MODELS, data, region="NEU", model=["B"]) == {"B": 3}
    assert "--select" in refusal(MODELS, data, region=["NEU", "MED"])


def test_select_numbers_as_text_or_not():
    assert values(SERIES, YEARS, year=["2001.0", 2005]) == {"2001": 1, "2005": 5}


def test_select_passes_over_a_source_without_the_dimension():
    spec = MODELS + "; data BRI_m; target BRI_m"
    assert values(spec, [REGIONS, WIDE], "BRI_m", region="NEU") == {"A": 1, "B": 2}


def test_select_counts_an_unlabelled_dimension_from_one():
    assert values(SERIES, xr.Dataset({"tas": ("year", [10.0, 20.0, 30.0])}), year=3) == {"3": 30}


@pytest.mark.parametrize(
    ("select", "words"),
    [
        ({"region": "NEV"}, "did you mean `NEU`?"),
        ({"region": ["NEU", "SAH"]}, "no region `SAH`"),
        ({"regoin": "NEU"}, "did you mean `region`?"),
        ({"region": "NEU,MED"}, "repeat --select"),
        ({"region": "1..2"}, "a range belongs in the spec"),
        ({"region": []}, "no label is given"),
        ({"region": None}, "no region `None`"),
    ],
)
def test_bad_selections(select, words):
    assert words in refusal(MODELS, REGIONS, **select)


def test_select_on_the_command_line(cli, csv, tmp_path):
    (tmp_path / "s.interp").write_text(MODELS)
    data = csv(REGIONS.to_csv(index=False))
    done = cli("check", "s.interp", "--data", data, "--select", "region=NEU", "--select", "model=B")
    assert done.status == 0
    assert "y_m: 1 value of ECS" in done.out
