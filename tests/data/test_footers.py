"""Statistics and notes are no data, and data are neither. All numbers are synthetic."""

import time

import pytest
from data.binding import MODELS, RUNS, SERIES, bound, refusal, values

from interp.data.formats.cells import names_a_statistic


@pytest.mark.parametrize(
    "label",
    [
        "Ens. mean", "ensmean", "multi_model_mean", "Multi-model", "1 s.d.", "Std. deviation", "5–95% range", "90% CI",
        "83rd percentile", "Number of models", "Weighted mean", "Mean of 27 models", "AR6 mean", "Mean [K]",
    ],
)  # fmt: skip
def test_statistics_are_no_models_wherever_they_stand(csv, label):
    path = csv(f"model,ECS\nA,3\n{label},9\nB,4\n")
    assert values(MODELS, path) == {"A": 3, "B": 4}
    assert f"`{label}`" in bound(MODELS, path).notes[0]


def test_a_long_label_is_judged_quickly():
    start = time.process_time()
    assert not any(names_a_statistic(word * (57 // len(word)) + "x") for word in ("1%", "1% ", "se", "s d ", "1"))
    assert time.process_time() - start < 1


def test_a_label_that_may_be_a_model_is_kept_and_named(csv):
    path = csv("model,ECS\nAlpha mean,3\nObservations,4\nMIROC6,5\n")
    assert len(values(MODELS, path)) == 3
    assert "`Alpha mean` and `Observations`;" in bound(MODELS, path).notes[0]


@pytest.mark.parametrize("name", ["simulation", "ism", "centre"])
def test_models_may_go_by_other_names(csv, name):
    assert values(MODELS.replace("= model", f"= {name}"), csv(f"{name},ECS\nA,3\nAverage,3\n")) == {"A": 3}


def test_labels_that_the_spec_lists_are_meant(csv):
    spec = "index m = part[land, Total]; data y_m; target y_m"
    assert values(spec, csv("part,y\nland,1\nTotal,3\n")) == {"land": 1, "Total": 3}


def test_the_mean_of_a_models_members_is_no_member_unless_it_is_all_there_is(csv):
    path = csv("model,member,ECS\nA,r1,3\nA,r2,4\nA,mean,3.5\nB,mean,5\n")
    assert values(RUNS, path) == {"A,r1": 3, "A,r2": 4, "B,mean": 5}
    wide = csv("model,r1,r2,Mean\nA,3,4,3.5\n")
    assert values(f"source s with ECS across member; {RUNS}", wide) == {"A,r1": 3, "A,r2": 4}


@pytest.mark.parametrize(
    "text", ["year,tas\n2000,1\nMean,9\n2001,2\n", "tas,year\n1,2000\n2,2001\n9,2000-2001 mean\n9,Trend\n"]
)
def test_statistics_are_no_years(csv, text):
    assert values(SERIES, csv(text)) == values(SERIES.replace("year", "year[2000..2001]"), csv(text))
    assert bound(SERIES, csv(text)).axes["t"].parts[0].values == [2000, 2001]


@pytest.mark.parametrize(
    "footer", ["Mean,,9", "Mean,-,9", "Mean,2 models,9", "Source: Doe, Roe et al., 2020", "Notes:\n* made up"]
)
def test_a_footer_may_start_in_another_column(csv, footer):
    assert values(MODELS, csv(f"centre,model,ECS\nX,A,3\nY,B,4\n{footer}\n")) == {"A": 3, "B": 4}


@pytest.mark.parametrize("note", ["Source: Doe et al., 2020", "Values are from Doe et al., 2020", "Last updated,2020"])
def test_the_year_of_a_citation_is_no_value(csv, note):
    assert values(MODELS, csv(f"model,ECS\nA,3\nB,4\n{note}\n")) == {"A": 3, "B": 4}


def test_a_long_name_is_no_note(csv):
    assert values(MODELS, csv("model,ECS\nA,3\nB with a slab ocean,4\n")) == {"A": 3, "B with a slab ocean": 4}


@pytest.mark.parametrize("mark", ["-", "NA"])
def test_a_mark_of_absence_is_no_model(csv, mark):
    assert "has a value but no `model` at line 3" in refusal(MODELS, csv(f"model,ECS\nA,3\n{mark},4\n"))
