"""The figures of a weighting, against the same formulas in NumPy. All data are synthetic."""

import re
from types import SimpleNamespace

import numpy as np
import pytest
import xarray as xr
from drawn import has_line, part
from pytest import approx
from scipy import stats
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

import interp

# No name here is one that a shipped spec uses.
SCHEME = """
index a, b = model; index g = (lat, lon); index t = year; index e = [low, mid, high]; index l = [2, 3.5]
data lat_g; data F_ag from field; data seen_g from observed; data future_ag from change; data path_at from path
data outside_te from [low, mid, high]
cell_g = cos(lat_g*pi/180)
off_a = sqrt(mean((F_ag - seen_g)^2, g, weights=cell_g))
apart_ab = sqrt(mean((F_ag - F_bg)^2, g, weights=cell_g))
reach = 2
vote_a = exp(-(off_a/reach)^2)/(1 + sum(exp(-(apart_ab/1.5)^2), b, where=a != b))
end ~ Ensemble(path_at[t=2100], over=a, weights=vote_a)
course_t ~ Ensemble(path_at, over=a, weights=vote_a)
pattern_g ~ Ensemble(future_ag, over=a, weights=vote_a)
when_l ~ Ensemble(first(path_at >= l, t), over=a, weights=vote_a)
target end, course_t, pattern_g, when_l, outside_te
"""
AVERAGING = """
index m, b = [A, B, C, D]; data own_m = [2, 3, 4, 6]
share_m ~ Dirichlet(1, over=m); blend = sum(share_m*own_m, m)
link_mb = corr(share_m, share_b, draws); tie_m = -sum(link_mb, b)
target blend, tie_m
"""


def make_data(names):
    rng, size = np.random.default_rng(4), len(names)
    lat, lon, year = np.arange(-60, 61, 30), np.array([0, 10, 20, 340, 350]), np.arange(2020, 2101, 10)
    observed = 5 * rng.normal(size=(5, 5))
    field = observed + rng.normal(size=(size, 5, 5)) * rng.uniform(0.3, 2, (size, 1, 1))
    grid, rise = ("model", "lat", "lon"), (year - 2020) / 80
    arrays = {"field": (grid, field), "observed": (grid[1:], observed), "change": (grid, rng.normal(3, 1, field.shape))}
    arrays["path"] = ("model", "year"), 1 + np.outer(np.linspace(1.5, 4, size), rise)
    arrays |= {name: ("year", 1 + rate * rise) for name, rate in {"low": 1, "mid": 2, "high": 3}.items()}
    return xr.Dataset(arrays, {"model": names, "lat": lat, "lon": lon, "year": year})


@pytest.fixture(scope="module")
def scheme():
    data = make_data(list("ABCDEFG"))
    area = np.repeat(np.cos(np.radians(data["lat"].values)), 5)
    fields, seen = data["field"].values.reshape(7, -1), data["observed"].values.ravel()
    off = np.sqrt(np.average((fields - seen) ** 2, 1, area))
    apart = np.sqrt(np.average((fields[:, None] - fields) ** 2, 2, area))
    quality, uniqueness = np.exp(-((off / 2) ** 2)), 1 / np.exp(-((apart / 1.5) ** 2)).sum(axis=1)
    weights, spec = quality * uniqueness / (quality @ uniqueness), interp.parse(SCHEME)
    result = spec.fit(data)
    return SimpleNamespace(**locals())


@pytest.fixture(scope="module")
def averaging():
    return interp.parse(f"{AVERAGING}assess blend ~ Normal(3, 0.5, lower=2.5)").fit()


def by_label(rows, column):
    return rows.sort_values("label")[column].to_numpy()


def test_known_weights_are_bars_of_their_shares(scheme):
    figure = scheme.result.plot("weights")
    assert by_label(part(figure, "weight"), "x") == approx(scheme.weights)
    assert [bar.get_width() for bar in figure.axes[0].patches] == approx(sorted(scheme.weights, reverse=True))
    assert [x.get_text() for x in figure.axes[0].get_yticklabels()] == [
        "ABCDEFG"[i] for i in np.argsort(-scheme.weights)
    ]
    assert figure.axes[0].texts[0].get_text() == f"Effective number: {1 / np.sum(scheme.weights**2):.1f} of 7"
    assert part(figure, "equal")["x"].item() == approx(1 / 7)


def test_a_selection_of_models_keeps_their_shares_of_the_whole(scheme):
    for var in ((), "vote_a"):
        figure = scheme.result.plot("weights", var=var, select={"model": ["A", "B"]})
        assert by_label(figure.numbers, "x") == approx(scheme.weights[:2])


@pytest.mark.parametrize(
    "statement",
    [
        "Z = mean(y_m, m, weights=v_m)",
        "Z = sum(v_m*y_m, m)/sum(v_m, m)",
        "p_m = v_m/sum(v_m, m); Z = sum(y_m*p_m, m)",
        "Y ~ Ensemble(y_m, over=m, weights=2*v_m); Z = Y",
        "Z_m = v_m/sum(v_m, m) + 0*y_m",
    ],
)
def test_weights_are_found_however_they_are_applied(statement):
    start = "index m = [A, B, C]; data y_m = [1, 2, 6]; data v_m = [1, 3, 4]"
    result = interp.parse(f"{start}; {statement}; target {'Z_m' if 'Z_m' in statement else 'Z'}").fit()
    assert by_label(part(result.plot("weights"), "weight"), "x") == approx([1 / 8, 3 / 8, 4 / 8])
    assert (result.plot().kind == "weights") == ("Z_m" in statement)


def test_a_sum_of_products_is_no_weighting():
    result = interp.parse("index m = [A, B]; data y_m = [1, 2]; data v_m = [1, 3]; Z = sum(y_m*v_m, m); target Z").fit()
    with pytest.raises(interp.InterpError, match="does not weight its models"):
        result.plot("weights")


def test_drawn_weights_are_boxes():
    figure = interp.parse(AVERAGING).fit().plot("weights")
    own = part(figure, "weight")
    for name, level in {"q05": 0.05, "q17": 0.17, "q50": 0.5, "q83": 0.83, "q95": 0.95}.items():
        assert own[name].to_numpy() == approx(stats.beta.ppf(level, 1, 3), abs=0.03)
    boxes = [(box.get_x(), box.get_x() + box.get_width()) for box in figure.axes[0].patches]
    assert np.array(boxes) == approx(own[["q17", "q83"]].to_numpy())


def test_quality_and_uniqueness(scheme):
    figure = scheme.result.plot("quality")
    expected = np.c_[scheme.uniqueness, scheme.quality]
    assert np.asarray(figure.axes[0].collections[0].get_offsets()) == approx(expected)
    assert figure.numbers["value"].to_numpy() == approx(scheme.weights)


def test_a_further_factor_of_a_models_own_is_quality(scheme):
    text = SCHEME.replace("vote_a = exp", "vote_a = first_a*path_at[t=2100]; first_a = exp")
    found = interp.parse(text).fit(scheme.data).plot("quality").numbers[["x", "y"]].to_numpy()
    assert found == approx(np.c_[scheme.uniqueness, scheme.quality * scheme.data["path"].values[:, -1]])


def test_scatter_numbers_each_point_and_names_it(scheme):
    figure = scheme.result.plot("scatter")
    ends, ax = scheme.data["path"].values[:, -1], figure.axes[0]
    assert ax.lines[0].get_xydata() == approx(np.c_[ends, scheme.weights])
    assert ax.get_title("right").replace("−", "-") == f"r = {np.corrcoef(ends, scheme.weights)[0, 1]:.2f}"
    assert [(x.get_text(), x.xy[0]) for x in ax.texts] == [(str(i + 1), approx(end)) for i, end in enumerate(ends)]
    assert [x.get_text() for x in figure.legends[0].texts] == [f"{i} {name}" for i, name in enumerate("ABCDEFG", 1)]


def test_scatter_of_unknowns_and_of_statements_about_the_draws(averaging):
    figure = averaging.plot("scatter", var=["own_m", "share_m", "tie_m"])
    draws = averaging.posterior["share_m"].values.reshape(-1, 4)
    last = part(figure, "model", panel="tie_m against share_m")
    assert len(figure.axes) == 3
    assert last[["x", "y"]].to_numpy() == approx(np.c_[draws.mean(axis=0), -np.corrcoef(draws.T).sum(axis=0)])
    cells = averaging.plot("distances", var="link_mb").numbers
    assert cells["value"].to_numpy() == approx(np.corrcoef(draws.T).ravel())
    assert "tie_m [A] is " in averaging.report().html


def test_distances_with_the_observations_last(scheme):
    figure = scheme.result.plot("distances")
    ax = figure.axes[0]
    order = ["ABCDEFG".index(x.get_text()) for x in ax.get_xticklabels()]
    assert np.asarray(ax.collections[0].get_array()) == approx(scheme.apart[np.ix_(order, order)], abs=1e-6)
    assert np.asarray(ax.collections[1].get_array())[0] == approx(scheme.off[order])
    assert ax.collections[0].get_clim() == ax.collections[1].get_clim()
    assert ["ABCDEFG"[i] for i in order] == list(part(scheme.result.plot("dendrogram"), "model")["label"])


def test_a_distance_by_another_formula_is_not_set_beside_the_matrix(scheme):
    result = scheme.spec.set("off_a = mean(abs(F_ag - seen_g), g, weights=cell_g)").fit(scheme.data)
    assert set(result.plot("distances").numbers["element"]) == {"cell"}


def test_dendrogram(scheme):
    figure = scheme.result.plot("dendrogram")
    heights = part(figure, "link").groupby("series")["x"].max()
    assert sorted(heights) == approx(hierarchy.average(squareform(scheme.apart))[:, 2])
    first = part(figure, "link", series=heights.idxmin())
    nearest = np.unravel_index(np.argmin(scheme.apart + 99 * np.eye(7)), (7, 7))
    assert set(part(figure, "model").set_index("y").loc[first["y"], "label"]) == {"ABCDEFG"[i] for i in nearest}
    assert part(figure, "radius")["x"].item() == 1.5


def test_taylor(scheme):
    figure = scheme.result.plot("taylor")
    own, covariance = figure.numbers, np.cov(scheme.fields, scheme.seen, aweights=scheme.area, bias=True)
    sd = np.sqrt(covariance.diagonal())
    assert own["sd"].to_numpy() == approx(sd[:7] / sd[7])
    assert own["value"].to_numpy() == approx(covariance[7, :7] / sd[:7] / sd[7])
    errors = np.sqrt(np.cov(scheme.fields - scheme.seen, aweights=scheme.area, bias=True).diagonal())
    assert np.hypot(own["x"] - 1, own["y"]).to_numpy() == approx(errors / sd[7])
    assert has_line(figure.axes[0], own["x"], own["y"])


def test_taylor_keeps_to_the_compared_years_and_a_bias_has_none():
    rng = np.random.default_rng(0)
    own, seen = rng.normal(size=(3, 9)), rng.normal(size=9)
    data = xr.Dataset(
        {"T": (("model", "year"), own), "O": ("year", seen)}, {"model": list("ABC"), "year": range(1, 10)}
    )
    text = "index m = model; index t = year; index r = year[3..7]; data T_mt; data O_t; d_m = mean({}, r); target d_m"
    found = interp.parse(text.format("(T_mr - O_r)^2")).fit(data).plot("taylor").numbers["value"]
    assert found.to_numpy() == approx(np.corrcoef(own[:, 2:7], seen[2:7])[3, :3])
    with pytest.raises(interp.InterpError, match="no field is compared"):
        interp.parse(text.format("T_mr - O_r")).fit(data).plot("taylor")


def test_radius(scheme):
    figure = scheme.spec.sweep(["reach = 4, 1, 2"], scheme.data).plot("radius")
    ends = scheme.data["path"].values[:, -1]
    for reach in (1, 2, 4):
        raw = np.exp(-((scheme.off / reach) ** 2)) * scheme.uniqueness
        weights, answer = raw / raw.sum(), part(figure, "line", panel="end", x=reach)
        assert by_label(part(figure, "weight", x=reach), "y") == approx(weights)
        assert part(figure, "line", panel="effective number", x=reach)["y"].item() == approx(1 / np.sum(weights**2))
        assert answer[["y", "sd"]].values[0] == approx(
            [weights @ ends, np.sqrt(np.cov(ends, aweights=weights, bias=True))]
        )
    assert part(figure, "equal", panel="end")[["y", "sd"]].values[0] == approx([ends.mean(), ends.std()])
    assert has_line(figure.axes[2], [1, 2, 4], part(figure, "line", panel="end")["y"])


def test_fan_has_equal_weights_and_the_assessed_range(scheme):
    figure = scheme.result.plot("fan")
    equal, assessed = part(figure, "equal"), part(figure, "assessed")
    assert equal["q17"].to_numpy() == approx(np.quantile(scheme.data["path"], 0.17, axis=0, method="hazen"))
    assert (
        approx(scheme.data[["low", "mid", "high"]].to_dataarray().values)
        == assessed[["low", "value", "high"]].to_numpy().T
    )
    assert has_line(figure.axes[0], equal["x"], equal["q50"])
    assert has_line(figure.axes[0], assessed["x"], assessed["high"])
    assert "range is that of outcomes" in figure.caption


def test_beside_names_a_range_and_refuses_what_is_none(scheme):
    named = scheme.result.plot("ranges", var="course_t[2100]", beside=["outside_te[2100,low]", "outside_te[2100,mid]"])
    assert part(named, "assessed")[["low", "high"]].values[0] == approx([2, 3])
    with pytest.raises(interp.InterpError, match="is no range over"):
        scheme.result.plot("fan", var="course_t", beside="off_a")
    with pytest.raises(interp.InterpError, match="no place for --beside"):
        scheme.result.plot("weights", beside="outside_te")


def test_map_is_put_together_across_the_meridian(scheme):
    figure = scheme.result.plot(var="pattern_g")
    change = scheme.data["change"].values[..., [3, 4, 0, 1, 2]]
    weighted, meshes = np.average(change, 0, scheme.weights), [ax.collections[0] for ax in figure.panel_axes]
    assert figure.kind == "map"
    assert np.asarray(meshes[0].get_array()) == approx(weighted)
    assert np.asarray(meshes[1].get_array()) == approx(weighted - change.mean(axis=0))
    assert meshes[0].get_coordinates()[0, :, 0].tolist() == [-25, -15, -5, 5, 15, 25]
    assert sum(meshes[1].get_clim()) == 0


def test_map_leaves_dropped_cells_empty(scheme):
    result = scheme.spec.set("keep g where lat_g != 0").fit(scheme.data)
    mesh = result.plot("map", xlim=(-10, 10)).axes[0].collections[0]
    assert mesh.get_coordinates()[:, 0, 1].tolist() == [-75, -45, -15, 15, 45, 75]
    assert mesh.get_array().mask.all(axis=1).tolist() == [False, False, True, False, False]


def test_assessed(averaging):
    figure, law = averaging.plot(), stats.truncnorm(-1, np.inf, 3, 0.5)
    curve, ranges = part(figure, "density", series="Assessed"), part(figure, "interval").set_index("series")
    prior = np.random.default_rng(0).dirichlet(np.ones(4), 200_000) @ [2, 3, 4, 6]
    posterior = np.quantile(prior, [0.17, 0.83], weights=law.pdf(prior), method="inverted_cdf")
    assert figure.kind == "assessed"
    assert curve["y"].to_numpy() == approx(law.pdf(curve["x"]), abs=1e-4)
    assert ranges.loc["Assessed", ["q05", "q95"]].tolist() == approx(law.ppf([0.05, 0.95]), abs=1e-4)
    assert ranges.loc["Prior", ["q17", "q83"]].tolist() == approx(np.quantile(prior, [0.17, 0.83]), abs=0.05)
    assert ranges.loc["Posterior", ["q17", "q83"]].tolist() == approx(posterior, abs=0.04)
    assert has_line(figure.axes[0], curve["x"], curve["y"])


def test_kept_draws_are_not_called_a_posterior():
    figure = interp.parse(f"{AVERAGING}keep draws where pdf(blend, Normal(3, 0.5)) > 0.4").fit().plot()
    ranges = part(figure, "interval").set_index("series")
    assert list(ranges.index) == ["Prior", "Assessed", "Kept draws"]
    assert ranges.loc["Kept draws", "q95"] < 3.6 < ranges.loc["Prior", "q50"]


def test_ranges_of_a_pool(tmp_path):
    specs = [tmp_path / "a.interp", tmp_path / "b.interp"]
    for path, centre in zip(specs, (0, 10), strict=True):
        path.write_text(f"Z ~ Normal({centre}, 1); target Z")
    figure = interp.compare(specs, pool=True).plot("ranges")
    assert list(figure.numbers["series"]) == ["a", "b", "Pooled"]
    assert figure.numbers["q17"].to_numpy() == approx(stats.norm.ppf([0.17, 0.17, 0.34], [0, 10, 0]), abs=0.1)


def test_reached(scheme):
    figure, paths = scheme.result.plot(var="when_l"), scheme.data["path"]
    assert figure.kind == "reached"
    for element, weights in (("probability", scheme.weights), ("equal", np.full(7, 1 / 7))):
        curve = part(figure, element, series="l = 3.5")
        assert curve["y"].to_numpy()[1:] == approx(weights @ (paths.sel(year=curve["x"].to_numpy()[1:]) >= 3.5).values)
        assert (curve["y"].iloc[0], curve["x"].iloc[-1]) == (0, 2100)


@pytest.mark.parametrize("kind", ["forest", "ranges", "scatter"])
def test_what_is_not_reached_has_a_place_on_the_axis(scheme, kind):
    figure = scheme.result.plot(kind, var="when_l[3.5]")
    ax = figure.axes[0]
    assert np.isinf(figure.numbers.select_dtypes(float)).any(axis=None)
    assert ax.get_xticklabels()[-1].get_text() == "not\nreached"
    assert 2100 < ax.get_xticks()[-1] < ax.get_xlim()[1]
    assert all(np.isfinite(line.get_xydata()).all() for line in ax.lines)
    assert ax.get_xticks()[-1] in np.concatenate([line.get_xdata() for line in ax.lines] + ends_of_bars(ax))


def ends_of_bars(ax):
    return [segment[:, 0] for each in ax.collections for segment in each.get_segments()]


def test_the_report_has_each_kind_and_says_what_is_not_reached(scheme):
    page = scheme.result.report().html
    captions = " ".join(re.findall("<figcaption>(.*)</figcaption>", page))
    for words in (
        "share of the weight",
        "uniqueness",
        "for each pair",
        "clustered",
        "Taylor",
        "In each cell",
        "by year",
    ):
        assert words in captions
    chance = scheme.weights @ (scheme.data["path"].values[:, -1] >= 3.5)
    assert f"when_l [3.5] is reached with a probability of {chance:.0%}." in page
    assert not re.search(r"\b(inf|nan)\b", re.sub("<img[^>]*>", "", page.partition('id="spec"')[0]))


def test_a_target_needs_no_draws(scheme):
    tree = scheme.result.datatree.drop_nodes(["posterior", "prior"])
    for kind, var in (("map", ()), ("fan", ()), ("forest", "course_t[2100]"), ("posterior", ())):
        assert interp.Result(tree).plot(kind, var=var).numbers.equals(scheme.result.plot(kind, var=var).numbers)
