"""`index f = family of m`, against pandas and against dense covariances. All data here are synthetic."""

import io

import jax
import numpy as np
import pandas as pd
import pytest
from language.running import Compiled, errors, values
from scipy import stats

import interp
from interp.compile.plan import plan_integration
from interp.infer.executable import Executable
from interp.infer.posterior import Posterior

TABLE = pd.read_csv(
    io.StringIO("""model,family,institute,size,x
A,oak,north,1,2.0
B,elm,north,2,3.5
C,oak,south,1,2.6
D,ash,south,2,5.0
E,elm,south,4,3.1
F,oak,north,4,1.1
""")
)
BY_MODEL = TABLE.set_index("model")
X, FAMILY, INSTITUTE = BY_MODEL["x"], BY_MODEL["family"], BY_MODEL["institute"]
HEAD = "index m, n = model; index f = family of m; index g = family of n; index i = institute of m; data x_m\n"


def keyed(name, expected):
    if not isinstance(expected, pd.Series):
        return {name: expected}
    return {f"{name}[{','.join(key) if isinstance(key, tuple) else key}]": x for key, x in expected.items()}


def same(labels):
    return np.equal.outer(labels.to_numpy(), labels.to_numpy())


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("r_f = count(m)", X.groupby(FAMILY).size()),
        ("r_f = mean(x_m, m)", X.groupby(FAMILY).mean()),
        ("r_f = median(x_m, m)", X.groupby(FAMILY).median()),
        ("r_f = max(x_m, m, where=x_m != 2.6)", X.drop("C").groupby(FAMILY).max()),
        ("r_f = mean(x_m, m, weights=x_m)", (X**2).groupby(FAMILY).sum() / X.groupby(FAMILY).sum()),
        ("r_f = mean(x_m, m) - mean(x_n, n)", X.groupby(FAMILY).mean() - X.mean()),
        ("r_f = sum((x_m - mean(x_m, m))^2, m)", X.groupby(FAMILY).var(ddof=0) * X.groupby(FAMILY).size()),
        ("r_m = 1/n_f; n_f = count(m)", 1 / X.groupby(FAMILY).transform("size")),
        ("r_m = x_m - mean(x_m, m)", X - X.mean()),
        ("r_m = a_f - max(a_f, f); a_f = min(x_m, m)", X.groupby(FAMILY).transform("min") - 5),
        ("r_n = a_g; a_f = sum(x_m, m)", X.groupby(FAMILY).transform("sum")),
        ("r_m = sum(x_n, n, where=f == g)", X.groupby(FAMILY).transform("sum")),
        ('r_m = x_m*(f == "oak")', X * (FAMILY == "oak")),
        ("r_m = n_fi; n_fi = count(m)", X.groupby([FAMILY, INSTITUTE]).transform("size")),
        ("r_fi = count(m)", pd.crosstab(FAMILY, INSTITUTE).stack()),
        ("r_i = mean(n_f, m); n_f = count(m)", X.groupby(FAMILY).transform("size").groupby(INSTITUTE).mean()),
        ("r = mean(mean(x_m, m), f)", X.groupby(FAMILY).mean().mean()),
        ("r = mean(x_m, m, weights=1/n_f); n_f = count(m)", X.groupby(FAMILY).mean().mean()),
        ("r = a_f[f=elm] + count(f); a_f = sum(x_m, m)", 9.6),
        ("r_m = 10*k; index k = size of m", 10 * BY_MODEL["size"]),
        ("r_k = sum(x_m, m); index k = size of m", X.groupby(BY_MODEL["size"]).sum()),
        ('r_f = count(m); keep m where m != "D" and m != "A"', X.drop(["A", "D"]).groupby(FAMILY).size()),
        ("r_m = x_m; keep f where count(m) > 1", X.drop("D")),
        ('r_i = count(m); keep m where f != "oak"', X[FAMILY != "oak"].groupby(INSTITUTE).size()),
        ("r_i = count(m); keep f where mean(x_m, m) > 4", pd.Series({"south": 1})),
    ],
)
def test_value(statements, expected):
    name = statements.split()[0]
    found = values(f"{HEAD}{statements}; used = sum(x_m, m); target {name}", TABLE)
    assert found == pytest.approx(keyed(name, expected))


def test_members_are_pooled_within_a_family():
    runs = pd.DataFrame({"model": list("AAABCDDEF"), "y": np.arange(9.0) ** 2})
    spec = """index m = model; index j = member in m; index f = family of m; data y_mj
        pooled_f = mean(y_mj, m, j); even_f = mean(mean(y_mj, j), m); runs_f = count(m, j)
        top_m = max(y_mj - pooled_f, j); target pooled_f, even_f, runs_f, top_m"""
    by_family, by_model = runs["y"].groupby(runs["model"].map(FAMILY)), runs.groupby("model")["y"]
    expected = keyed("pooled_f", by_family.mean()) | keyed("even_f", by_model.mean().groupby(FAMILY).mean())
    expected |= keyed("runs_f", by_family.size()) | keyed("top_m", by_model.max() - FAMILY.map(by_family.mean()))
    assert values(spec, [runs, TABLE]) == pytest.approx(expected)


def test_an_absent_value_spoils_its_own_family_only():
    table = TABLE.assign(x=TABLE["x"].where(TABLE["model"] != "B"))
    spec = HEAD + "a_f = mean(x_m, m); r_m = a_f; target "
    assert values(spec + "a_f[f=oak]", table) == pytest.approx({"a_f[oak]": 1.9})
    assert "target `r_m` for [B] and [E]:" in errors(spec + "r_m", table)[0]


def test_an_ensemble_for_each_family():
    found = values(HEAD + "Z_f ~ Ensemble(x_m, over=m); target Z_f", TABLE)
    assert found == pytest.approx(keyed("Z_f", X.groupby(FAMILY).mean()))


def test_a_variance_is_recognised_through_a_group():
    assert "variance" in errors(HEAD + "v_f = count(m)^2; x_m ~ Normal(0, v_f)")[0]


def test_compiled_code_reads_each_models_family():
    program = Compiled(HEAD + "a_f ~ N(0, 1); n_f = count(m); x_m ~ Normal(a_f, 1/n_f); target a_f", TABLE)
    assert program.names["LABELS"]["f"] == ["ash", "elm", "oak"]
    expected = stats.norm(FAMILY.map({"ash": 5, "elm": 3, "oak": 2}), 1 / X.groupby(FAMILY).transform("size"))
    np.testing.assert_allclose(program.log_density("x_m", a_f=[5, 3, 2]), expected.logpdf(X))


LATENTS = """Z ~ Normal(1, 2); a_f ~ Normal(0, 0.7); b_m ~ Normal(0, 0.4); c_i ~ Normal(0, 0.9)
d_fi ~ Normal(0, 0.5); e_m ~ Normal(a_f, 0.4); n_f = count(m); target Z, a_f\n"""
KIN = same(FAMILY)
ALONE = np.eye(len(TABLE))
IN_FAMILY = pd.get_dummies(FAMILY).to_numpy(float)


def integral(spec):
    """The log evidence of a spec that leaves nothing to sample, and the width of each level of its blocks."""
    known = spec._bind(TABLE, None)
    with jax.enable_x64(True):
        posterior = Posterior(Executable(known), plan_integration(known.model))
        log_evidence = float(jax.jit(posterior.log_density)(posterior.inputs, np.zeros(0)))
    return pytest.approx(log_evidence, abs=1e-9), [level.width for level in posterior.inputs.blocks.levels]


@pytest.mark.parametrize(
    ("terms", "loading", "rest", "widths"),
    [
        ("a_f", IN_FAMILY, 0, [1, 1]),
        ("a_f + b_m", IN_FAMILY, 0.16 * ALONE, [1, 1, 1]),
        ("e_m", IN_FAMILY, 0.16 * ALONE, [1, 1, 1]),
        ("a_f + b_m + c_i", IN_FAMILY, 0.16 * ALONE + 0.81 * same(INSTITUTE), [1, 1, 3]),
        ("a_f + d_fi", IN_FAMILY, 0.25 * KIN * same(INSTITUTE), [1, 1, 1]),
        ("a_f - mean(a_f, f) + b_m", IN_FAMILY - 1 / 3, 0.16 * ALONE, [1, 4]),
        ("a_f/n_f + b_m", IN_FAMILY / IN_FAMILY.sum(0), 0.16 * ALONE, [1, 1, 1]),
        ("a_f + k_f; k_f = sum(b_m, m)", IN_FAMILY, 0.16 * KIN * KIN.sum(0), [1, 7]),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_family_effects_are_integrated_out_exactly(terms, loading, rest, widths):
    spec = interp.parse(f"{HEAD}{LATENTS}x_m ~ Normal(mu_m, 0.3); mu_m = Z + {terms}")
    result = spec.fit(TABLE, progress=False)
    covariance = 4 + 0.49 * loading @ loading.T + rest + 0.09 * ALONE
    assert result.diagnostics["method"] == "exact"
    assert integral(spec) == (stats.multivariate_normal(np.ones(6), covariance).logpdf(X), widths)

    across = np.vstack([np.full(6, 4.0), 0.49 * loading.T])
    gain = across @ np.linalg.inv(covariance)
    mean, sd = [1, 0, 0, 0] + gain @ (X - 1), np.sqrt([4, 0.49, 0.49, 0.49] - np.diag(gain @ across.T))
    rows = result.summary.loc[["Z", "a_f[ash]", "a_f[elm]", "a_f[oak]"]]
    # 4.5 standard errors of 4,000 independent draws.
    np.testing.assert_array_less(abs(rows["mean"] - mean), 4.5 * sd / np.sqrt(4000))
    np.testing.assert_allclose(rows["sd"], sd, rtol=4.5 / np.sqrt(8000))


def test_evidence_on_families_beside_evidence_on_models():
    spec = HEAD + LATENTS + "data z_f = max(x_m, m); z_f ~ Normal(Z + a_f, 0.2); x_m ~ Normal(Z + a_f + b_m, 0.3)\n"
    loading, seen = np.vstack([np.eye(3), IN_FAMILY]), [*X.groupby(FAMILY).max(), *X]
    covariance = 4 + 0.49 * loading @ loading.T + np.diag([0.04] * 3 + [0.25] * 6)
    assert integral(interp.parse(spec)) == (stats.multivariate_normal(np.ones(9), covariance).logpdf(seen), [1, 1, 1])


def test_evidence_on_pairs_of_models_couples_the_families():
    spec = HEAD + LATENTS + "data D_mn = x_m - x_n; D_mn ~ Normal(a_f - a_g, 2)"
    loading = (IN_FAMILY[:, None] - IN_FAMILY).reshape(36, 3)
    law = stats.multivariate_normal(np.zeros(36), 0.49 * loading @ loading.T + 4 * np.eye(36))
    assert integral(interp.parse(spec)) == (law.logpdf(np.subtract.outer(X.to_numpy(), X.to_numpy()).ravel()), [3])


def test_a_covariance_can_compare_families():
    spec = HEAD + "x_m ~ MvNormal(3, cov=(f == g) + (m == n), over=m); Z ~ N(0, 1)"
    expected = stats.multivariate_normal(np.full(6, 3), KIN + ALONE).logpdf(X)
    assert Compiled(spec, TABLE).log_density("x_m", Z=0) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("likelihood", "covariance"),
    [
        ("a_f ~ Normal(0, 0.2); x_m ~ Normal(Z + a_f, 0.1)", lambda kin: 0.04 * kin + 0.01 * np.eye(len(kin))),
        ("n_f = count(m); x_m ~ Normal(Z, 0.1*n_f)", lambda kin: np.diag(0.01 * kin.sum(0) ** 2)),
    ],
    ids=["family effects", "family sizes"],
)
def test_leaving_a_model_out_is_fitting_without_it(likelihood, covariance):
    def posterior_mean(models):
        weights = np.linalg.inv(covariance(same(FAMILY[models]))).sum(0)
        return weights @ X[models] / (weights.sum() + 1 / 100)

    found = interp.parse(f"{HEAD}Z ~ Normal(0, 10); {likelihood}; target Z").sensitivity(TABLE, progress=False)
    for model in X.index:
        row = found.to_dict()["models"][model]["summary"]["Z"]
        assert abs(row["mean"] - posterior_mean(X.index.drop(model))) < 4.5 * row["sd"] / np.sqrt(row["ess"])
