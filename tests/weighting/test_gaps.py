"""Synthetic ensembles in which models lack a scenario, a member's years, an experiment or a field."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from weighting.plain import rows
from weighting.test_climwip import fields
from weighting.test_sensitivity_weights import WARMING

import interp
from interp import InterpError

SAVED = pd.DataFrame({"model": list("ABC"), "w": [0.5, 0.3, 0.2]})


def test_a_model_with_only_the_history_of_a_scenario_has_not_missed_its_levels():
    data = WARMING.copy(deep=True)
    data["tas"].loc["A", "hot", 2015:] = np.nan
    summary = interp.parse('include "saved_weights"; include "with_warming_levels"').fit(data).summary
    assert [summary.loc[f"year_sl[hot,{level}]", "reached"] for level in (2, 4)] == pytest.approx([1, 0.4])


def test_the_assessed_range_is_not_shown_beside_another_baseline():
    index = pd.MultiIndex.from_product([["cool", "hot"], range(2015, 2100)], names=["scenario", "year"])
    assessed = pd.DataFrame({"p05": 1.0, "mean": 2.0, "p95": 3.0}, index).reset_index()
    text = 'include "saved_weights"; include "with_assessed_warming"'
    with pytest.raises(InterpError, match="another baseline"):
        interp.parse(text, set="index b = year[1995..2014]").fit([WARMING, assessed])
    result = interp.parse(text, set=["index b = year[1995..2014]", "baseline = 1995"]).fit([WARMING, assessed])
    assert result.summary.loc["AR6_sq[hot,mean]", "mean"] == pytest.approx(2)


def test_rea_passes_over_a_member_without_a_future_and_names_a_gap_in_the_record():
    rng, years = np.random.default_rng(0), np.arange(1979, 2061)
    tas = xr.DataArray(rng.normal(10, 1, (3, 2, 82)), {"model": list("ABC"), "member": ["r1", "r2"], "year": years})
    obs = pd.DataFrame({"year": years[:36], "tas": rng.normal(10, 1, 36)})

    def weights(gap, obs=obs):
        cmip = tas.where(~((tas.model == "B") & (tas.member == "r2") & gap)).to_dataset(name="tas")
        return rows(interp.load("rea").fit({"cmip": cmip, "obs": obs}), "w_m")

    np.testing.assert_allclose(weights(tas.year > 2014), weights(tas.year > 0))
    with pytest.raises(InterpError, match="observations lack a year"):
        weights(tas.year > 0, obs[1:])


def test_only_members_with_fields_share_a_weight():
    data = fields(3)
    for name in ("tas_anom", "psl_anom"):
        data[name] = data[name].expand_dims(member=["r1", "r2"])
    result = interp.load("climwip", set="target share_mj").fit(data)
    shares = [result.summary.loc[f"share_mj[{model},r1]", "mean"] for model in range(3)]
    np.testing.assert_allclose(shares, rows(result, "w_m") / 2)


@pytest.mark.parametrize("name", ["climwip", "climwip_zscores"])
def test_a_model_may_lack_its_value_but_not_a_field(name):
    data = fields(4)
    weights = rows(interp.load(name).fit(data), "w_m")
    data["warming"][0] = np.nan
    mean = interp.load(name).fit(data).summary.loc["X", "mean"]
    assert mean == pytest.approx(np.average(data["warming"][1:], weights=weights[1:]))
    data["psl_anom"][2] = np.nan
    with pytest.raises(InterpError, match=r"\[(psl_anom,2|2,.*psl_anom)"):
        interp.load(name).fit(data)


def test_an_experiment_of_one_model_does_not_stop_the_others():
    table = pd.DataFrame({"model": list("ABC"), "experiment": ["two", "two", "one"], "Y": [8.0, 16, 5]})
    spec = interp.parse('include "saved_weights"; include "with_experiments"; replace data Y_me from Y')
    assert rows(spec.fit([SAVED, table]), "Y_e") == pytest.approx([11])


@pytest.mark.parametrize(
    ("name", "labels"),
    [("weighted_value", {}), ("weighted_series", {"year": 2000}), ("weighted_map", {"lat": 0, "lon": 0})],
)
def test_the_effective_number_is_of_the_models_that_have_the_field(name, labels):
    field = pd.DataFrame({"model": list("BCD"), **labels, "tas" if labels else "ECS": [1.0, 2, 3]})
    assert rows(interp.load(name).fit([SAVED, field]), "N_effective") == pytest.approx(1 / (0.6**2 + 0.4**2))
