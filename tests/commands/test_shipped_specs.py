import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from synthetic import assert_follows, ensemble

import interp

BASES = ["fixed_effects", "random_effects", "correlated_random_effects", "indistinguishable", "process_bias"]
FRAGMENTS = ["with_observations", "with_constraints", "with_joint_constraints"]


@pytest.mark.parametrize("name", interp.specs())
def test_each_says_where_it_is_from_what_it_assumes_and_what_it_reads(name):
    spec = interp.load(name)
    assert spec.title and all(f"\n# {heading}:" in spec.text for heading in ("Source", "Assumes", "Data"))
    assert spec.check().to_dict()["complete"] != (name.startswith("with_") or name == "regional_base")


@pytest.mark.parametrize("base", BASES)
@pytest.mark.parametrize("fragments", [[each] for each in FRAGMENTS] + [FRAGMENTS[:2]])
def test_evidence_composes_with_every_base(base, fragments):
    outline = interp.parse("\n".join(f'include "{name}"' for name in (base, *fragments))).check().to_dict()
    assert outline["complete"] and "X" in outline["targets"]


def test_observed_records_count_once_each():
    rng = np.random.default_rng(0)
    records = pd.DataFrame({"realization": range(200), "year": 2000})
    records = records.assign(HadCRUT=rng.normal(0.4, 0.05, 200), GISTEMP=rng.normal(0.6, 0.1, 200))
    result = interp.parse('include "with_observations"; X ~ Normal(0, 1)').fit(records)
    precisions = 1 / records[["HadCRUT", "GISTEMP"]].var()
    total = precisions.sum() + 1 / 1.01
    mean = precisions @ records[["HadCRUT", "GISTEMP"]].mean() / total
    assert_follows(result.summary.loc["X_real"], stats.norm(mean, total**-0.5).cdf)


def test_the_indistinguishable_truth_is_the_next_model():
    table = ensemble(most=1)
    result = interp.load("indistinguishable", set=["s = 0.8", "sigma = 0.1"]).fit(table)
    precision = 12 / 0.65 + 1e-4
    exact = stats.norm(table["ECS"].sum() / 0.65 / precision, np.sqrt(1 / precision + 0.64))
    assert_follows(result.summary.loc["X"], exact.cdf)


def test_a_factor_for_each_model_matches_weighted_prior_draws():
    """Its funnel needs the uncentred coordinates."""
    rng, has, n = np.random.default_rng(0), np.arange(8) % 2, 2_000_000
    y = np.where(has, 0.7, 1) * rng.normal(1, 0.3, 8)
    table = pd.DataFrame({"model": list("ABCDEFGH"), "process": "nitrogen", "beta": y, "includes": has})
    result = interp.load("process_bias").fit(table)

    U, eta, rho = rng.lognormal(0, 0.5, n), rng.lognormal(0, 1, n), rng.beta(5, 5, n)
    s, s_eta = np.abs(rng.normal(0, [[1], [0.2]], (2, n)))
    centre, log_weights = rng.normal(U, s * rho**0.5), 0
    for value, included in zip(y, has, strict=True):
        factor = rng.normal(eta, s_eta) if included else 1
        log_weights += stats.norm.logpdf(value, factor * centre, np.sqrt(factor**2 * (1 - rho) * s**2 + 1e-4))
    weights = special.softmax(log_weights)
    row = result.summary.loc["X"].copy()
    row["ess"] = 1 / (1 / row["ess"] + weights @ weights)
    assert result.diagnostics["method"] == "importance" and row["ess"] > 2000
    assert_follows(row, lambda x: weights @ (eta * U < x))


@pytest.mark.parametrize(
    ("name", "files"),
    [
        ("student_t_variability", ["t2000.csv"]),
        ("ar1_variability", ["damip_gsat.nc"]),
        ("direct_observations", ["t2000.csv", "gsat_observed.nc"]),
        ("multiplicative_processes", ["carbon.nc"]),
        ("additive_processes", ["carbon.nc"]),
        ("process_runs", ["carbon.nc"]),
    ],
)
def test_those_that_the_paper_page_lacks_fit_real_data(name, files, shared):
    result = interp.load(name).fit([shared / "data" / "cmip" / file for file in files])
    assert result.ok and result.summary["ess"].iloc[0] >= 2000


@pytest.mark.parametrize("labels", ["[ZHA, BRI]", "[COX, LIP]", "[BRI]"])
def test_observed_values_never_pass_to_other_constraints(labels):
    with pytest.raises(interp.InterpError, match="`Y_obs_k` is listed in the order of labels that `k` no longer has"):
        interp.load("sequential_constraints", set=f"index k = {labels}")


def test_the_constraints_can_be_set_all_at_once():
    settings = ["index k = [COX]", "data Y_mk from [COX]", "data Y_obs_k = [0.1]", "data sigma_obs_k = [0.01]"]
    assert interp.load("sequential_constraints", set=settings).check().to_dict()["complete"]
