"""Tables of families, and `source` statements. The data are synthetic, apart from those of the `shared` fixture."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from data.binding import computed, refusal
from scipy import stats

import interp

SIZES = "index m = model; index f = family of m; data y_m from ECS; n_f = count(y_m, m); target n_f\n"
ECS = pd.DataFrame({"model": ["A-1", "B", "C"], "ECS": [1.0, 2.0, 4.0]})
EXPECTED = {"n_f[elm]": 1, "n_f[oak]": 2}
LACKS_B = "model,family\nA-1,oak\nC,oak\nZ,ash\n"
ALIASES = 'Model,Family,names\nB,ash,\nfirst,oak,"A-1, C,Y"\nsecond,elm,B\nthird,ash,Z\n'
SPLIT = 'source kin with model from names split ","\n'


@pytest.mark.parametrize(
    "table",
    [
        "model,family\nA-1,oak\nB,elm\nC,oak\n",
        "Family;Model\noak;c\nelm;b\noak;a.1\n",
        "model,family\nZ,ash\nA-1,oak\nB,elm\nC,oak\nZ,fir\n,yew\n",
        "model,member,family\nA-1,r1,oak\nA-1,r2,oak\nB,r1,elm\nB,r2,NA\nC,r1,oak\n",
        "model,family\nA-1,oak\nA1,ash\nB,elm\nC,oak\n",
    ],
    ids=["plain", "respelled", "other models", "repeats", "look-alikes"],
)
def test_table(csv, table):
    assert computed(SIZES, [ECS, csv(table)]) == EXPECTED


@pytest.mark.parametrize("as_coordinate", [False, True])
def test_netcdf(netcdf, as_coordinate):
    dataset = ECS.assign(family=["oak", "elm", "oak"]).set_index("model").to_xarray()
    assert computed(SIZES, netcdf(dataset.set_coords("family") if as_coordinate else dataset)) == EXPECTED


def test_runs_of_a_flat_axis_are_grouped_by_model():
    flat = xr.Dataset({"y": ("run", [1.0, 5.0, 2.0])}, {"run": [1, 2, 3], "model": ("run", ["A", "B", "A"])})
    spec = "index r = run; index m = model of r; data y_r; a_m = mean(y_r, r); target a_m"
    assert computed(spec, flat) == {"a_m[A]": 1.5, "a_m[B]": 5}


def test_cells_are_grouped_by_a_mask():
    grid = xr.Dataset({"y": (("lat", "lon"), [[1.0, 2], [4, 8]]), "region": (("lon", "lat"), [[1, 2], [np.nan, 1]])})
    spec = "index c = (lat, lon); index r = region of c; keep c where present(r); data y_c; a_r = sum(y_c, c)"
    assert computed(spec + "; target a_r", grid.assign_coords(lat=[0, 5], lon=[0, 5])) == {"a_r[1]": 9, "a_r[2]": 4}


def test_models_that_only_the_table_lists_are_not_mentioned(csv):
    account = str(interp.parse(SIZES).check([ECS, csv("model,family\na1,oak\nB,elm\nC,oak\nZed,Yew\n")]))
    assert "3 models (m), 2 family groups (f)" in account
    assert "oak (2) and elm (1)" in account
    assert "a1 = A-1" in account
    # The listing of each source, which comes first, shows all that it has.
    assert "Zed" not in (used := account[account.index("3 models (m)") :])
    assert "Yew" not in used


def test_values_by_family_are_joined_to_the_groups(csv):
    data = [ECS, csv("model,family\nA-1,oak\nB,elm\nC,oak\n"), csv("family,age\nOak,30\nfir,1\nElm,7\n")]
    found = computed(SIZES + "data age_f; age_m = age_f; target age_m", data)
    assert found == EXPECTED | {"age_m[A-1]": 30, "age_m[B]": 7, "age_m[C]": 30}


def test_two_tables_give_two_groupings(csv):
    data = {"runs": ECS, "one": csv("model,family\nA-1,x\nB,x\nC,y\n"), "two": csv("model,family\nA-1,x\nB,y\nC,y\n")}
    spec = "index m = model; data y_m from ECS; index f = one.family of m; index g = two.family of m\n"
    found = computed(spec + "a_f = sum(y_m, m); a_g = sum(y_m, m); target a_f, a_g", data)
    assert found == {"a_f[x]": 3, "a_f[y]": 4, "a_g[x]": 1, "a_g[y]": 6}


@pytest.mark.parametrize(
    "keep",
    [
        "present(f)",
        'm != "B"',
        "present(f) and n_f > 1",
        "n_f > 1; keep m where present(f)",
    ],
)
def test_a_model_without_a_family_can_be_left_out(csv, keep):
    assert computed(f"{SIZES}keep m where {keep}", [ECS, csv(LACKS_B)]) == {"n_f[oak]": 2}
    assert "`keep` dropped 1 model: B" in str(interp.parse(f"{SIZES}keep m where {keep}").check([ECS, csv(LACKS_B)]))


@pytest.mark.parametrize("keep", ['f == "oak"', 'f != "oak"', "n_f < 2", "y_m < 3"])
def test_no_other_keep_hides_a_model_without_a_family(csv, keep):
    assert "has no entry for 1 model: B" in refusal(f"{SIZES}keep m where {keep}", [ECS, csv(LACKS_B)])


def test_a_model_with_two_families_can_be_left_out(csv):
    data = [ECS, csv(LACKS_B + "B,elm\nB,oak\n")]
    assert computed(SIZES + 'keep m where m != "B"', data) == {"n_f[oak]": 2}
    assert "more than one group" in refusal(SIZES + "keep m where present(f)", data)


@pytest.mark.parametrize("family", ["B", "7"])
def test_a_model_alone_joins_no_family_of_its_name(csv, family):
    data = [ECS, csv(f"model,family\nA-1,{family}\nC,{family}\n")]
    spec = SIZES.replace("of m", "of m else m")
    assert computed(spec, data) == {f"n_f[{family}]": 2, "n_f[B alone]": 1}
    assert "1 model with no family, each a group alone: B" in str(interp.parse(spec).check(data))


def test_a_grouping_that_nothing_uses_needs_no_data():
    assert computed("index m = model; index f = family of m; data ECS_m; a = sum(ECS_m, m); target a", ECS) == {"a": 7}


def test_a_list_of_aliases_is_split(csv):
    assert computed(SPLIT + SIZES, [ECS, csv(ALIASES)]) == EXPECTED
    assert computed(SPLIT + SIZES, {"runs": ECS, "kin": pd.read_csv(csv(ALIASES))}) == EXPECTED


def test_select_sees_the_labels_that_a_source_statement_makes(csv):
    assert computed(SPLIT + SIZES, [ECS, csv(ALIASES)], model=["C", "B"]) == {"n_f[elm]": 1, "n_f[oak]": 1}


@pytest.mark.parametrize("layout", ["table", "dimension", "variable"])
def test_labels_are_taken_from_another_name(layout):
    table = ECS.rename(columns={"model": "source_id"})
    data = {
        "table": table,
        "dimension": table.set_index("source_id").to_xarray(),
        "variable": table.rename_axis("model").to_xarray(),
    }[layout]
    spec = "source runs with model from source_id; index m = model; data y_m from runs.ECS; target y_m"
    assert computed(spec, data) == {"y_m[A-1]": 1, "y_m[B]": 2, "y_m[C]": 4}


def test_set_replaces_or_adds_a_source_statement(csv):
    for text, setting, table in [
        (SPLIT + SIZES, "source kin", "model,family\nA-1,oak\nB,elm\nC,oak\n"),
        (SPLIT + SIZES, 'source kin with model from old split "/"', "old,family,names\nA-1/C,oak,B\nB,elm,C\n"),
        (SIZES, SPLIT, ALIASES),
    ]:
        assert "oak (2) and elm (1)" in str(interp.parse(text, set=setting).check([ECS, csv(table)]))


@pytest.mark.parametrize("suffix", ["csv", "nc"])
def test_a_simulation_has_families_and_can_be_read_again(tmp_path, suffix):
    spec = interp.parse("""include "genealogy"; replace kappa = 1; replace sigma = 1e-6
        data z_f; z_f ~ Normal(b_f, 1e-6)""")
    made = spec.simulate(sizes={"model": 7, "family": 3})
    effect = made.truth["b_f"].sel(family=made.data["family"].values.astype(int)).values
    shared = (made.truth["X"] + made.truth["b_shared"]).item()
    np.testing.assert_allclose(made.data["ECS"].mean("member"), shared + effect, atol=1e-5)
    made.save(path := tmp_path / f"synthetic.{suffix}")
    account = str(spec.check(path))
    assert "1 (3), 2 (2) and 3 (2)" in account
    assert "z_f: 3 values" in account


@pytest.mark.parametrize(
    ("setting", "said"),
    [("keep m where present(f)", "`keep` dropped 1 model: B"), ("index f = family of m else m", "alone: B")],
)
@pytest.mark.parametrize("suffix", ["csv", "nc"])
def test_a_simulation_copies_the_families_that_it_is_given(csv, tmp_path, setting, said, suffix):
    spec = interp.load("genealogy", set=["source genealogy", setting])
    made = spec.simulate([csv(LACKS_B), ECS])
    assert made.data["family"].to_series().to_dict() == {"A-1": "oak", "B": "", "C": "oak"}
    made.save(path := tmp_path / f"synthetic.{suffix}")
    assert said in str(spec.check(path))


def real_families(shared, column):
    table = pd.read_csv(shared / "data/genealogy/models.csv").dropna(subset=column)
    return {name: family for names, family in table[[column, "Family"]].values for name in names.split(",")}


def test_the_genealogy_of_cmip6_against_quadrature(shared):
    files = [shared / "data/cmip/ecs_cmip6.csv", shared / "data/genealogy/models.csv"]
    result = interp.load("genealogy").fit(files, progress=False)
    assert result.ok
    assert result.diagnostics["method"] == "importance"

    runs = pd.read_csv(files[0])
    families = {name.casefold(): family for name, family in real_families(shared, "CMIP6 names").items()}
    model = runs["model"].to_numpy()
    family = np.array([families[name.casefold()] for name in model])
    y, own, kin = runs["ECS"].to_numpy(), np.equal.outer(model, model), np.equal.outer(family, family)
    midpoints = (np.arange(16) + 0.5) / 16
    cells = []
    for s, rho, kappa in np.stack(np.meshgrid(0.7 + 3.5 * midpoints, midpoints, midpoints), -1).reshape(-1, 3):
        covariance = 100 + s**2 * (rho + (1 - rho) * (kappa * kin + (1 - kappa) * own)) + 0.01 * np.eye(len(y))
        weights, ones = np.linalg.solve(covariance, np.column_stack([y, np.ones(len(y))])).T
        mean, variance = 100 * weights.sum(), 100 - 100**2 * ones.sum()
        log_density = -(y @ weights + np.linalg.slogdet(covariance)[1] + s**2) / 2
        cells.append([log_density, s, rho, kappa, mean, variance])
    log_density, s, rho, kappa, mean, variance = np.transpose(cells)
    mass = np.exp(log_density - log_density.max()) * stats.beta(5, 5).pdf(rho) * stats.beta(2, 2).pdf(kappa)
    for name, values in {"X": mean, "s": s, "rho": rho, "kappa": kappa}.items():
        row = result.summary.loc[name]
        assert abs(row["mean"] - np.average(values, weights=mass)) < 4.5 * row["sd"] / np.sqrt(row["ess"])
    row, sd = result.summary.loc["X"], np.sqrt(np.average(variance, weights=mass) + np.cov(mean, aweights=mass, ddof=0))
    assert row["sd"] == pytest.approx(sd, rel=4.5 / np.sqrt(row["ess"]))


@pytest.mark.parametrize("column", ["institute", "country"])
def test_one_vote_for_each_group_gives_the_published_sensitivity(shared, column):
    """Kuma et al. share a group's vote among its rows of their table, and a row's among its variants."""
    spec = f"""source kin with row from Model, model from "CMIP6 names" split ","
        index m = model; index r = row of m; index f = {column} of m; data ECS_m; keep m where present(ECS_m)
        variants_r = count(m); rows_f = sum(1/variants_r, m)
        X ~ Ensemble(ECS_m, over=m, weights=1/(variants_r*rows_f)); target X"""
    files = {"ar6": shared / "data/global/ar6_ecs_tcr_cmip6.csv", "kin": shared / "data/genealogy/models.csv"}
    found = interp.parse(spec).fit(files, progress=False).summary.loc["X"]
    published = pd.read_csv(shared / "data/genealogy/model_stats_ar6_cmip6.csv", index_col="Type").loc[column]
    assert [found["mean"], found["sd"]] == pytest.approx([published["ECS mean"], published["ECS std"]])


def test_the_genealogy_of_cmip5(shared):
    files = [shared / "data/cmip/ecs_cmip5.csv", shared / "data/genealogy/models.csv"]
    spec = interp.load("genealogy", set='source genealogy with model from "CMIP5 names" split ","')
    assert "29 models (m), 29 runs (j), 10 family groups (f)" in str(spec.check(files))


def test_the_genealogy_takes_constraints(shared):
    files = [shared / "data" / x for x in ("cmip/ecs_cmip6.csv", "cmip/constraints_cmip6.csv", "genealogy/models.csv")]
    spec = interp.parse('include "genealogy"; include "with_constraints"')
    outline = spec.check(
        {"runs": files[0], "genealogy": files[2], "more": pd.read_csv(files[1])[["model", "BRI", "ZHA"]]}
    )
    assert {"X", "b_f", "b_m"} <= set(outline.to_dict()["integrated"])
