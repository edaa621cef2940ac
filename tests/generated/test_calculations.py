"""What the data alone decide is reported exactly, under the right labels, however it is written down."""

import numpy as np
import pytest
from generated import description as d
from generated import oracle
from generated.agreement import Expected
from generated.features import note_features
from generated.runs import examples
from generated.strategies import calculations
from generated.writing import Written, styles
from hypothesis import event, given, note, reject
from hypothesis import strategies as st

import interp


@examples(quick=45, long=1000)
@given(calculations(), styles())
def test_a_summary_has_the_oracles_values(variety, new_folder, case, style):
    with variety.unless_seen(case):
        written, name = Written(case, style), case.targets[0]
        try:
            expected = Expected(lambda rounding: oracle.calculated(case, name, rounding))
        except d.Unusable:
            reject()
        note(written.text)
        note_features(written)
        spec, data = interp.parse(written.text), written.data(new_folder())
        if np.isnan(list(expected.exact.values())).any():
            event("an absent target, which is refused")
            with pytest.raises(interp.InterpError, match="absent"):
                spec.fit(data, progress=False)
            return
        means = spec.fit(data, progress=False).summary["mean"]
        rows = [written.row(name, key) for key in expected.exact]
        assert {row for row in means.index if row.split("[")[0] == written.name(name)} == set(rows)
        expected.check(name, means[rows].to_numpy(), lambda table: list(table.values()))


@examples(quick=10, long=200)
@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), min_size=1).filter(lambda x: any(w for _, w in x)))
def test_an_ensembles_summary_has_the_languages_quantiles(pairs):
    """They are separate code: one goes into generated programs, and the other finds many levels in one sort."""
    values, weights = (list(each) for each in zip(*pairs, strict=True))
    levels = {"q05": 0.05, "q17": 0.17, "q50": 0.5, "q83": 0.83, "q95": 0.95}
    lines = [f"{name} = quantile(x_m, m, q={level}, weights=w_m); target {name}" for name, level in levels.items()]
    head = f"index m = [1..{len(pairs)}]; data x_m = {values}; data w_m = {weights}"
    spec = interp.parse("\n".join([head, "X ~ Ensemble(x_m, over=m, weights=w_m); target X", *lines]))
    rows = spec.fit(progress=False).to_dict()["summary"]
    assert [rows["X"][name] for name in levels] == pytest.approx([rows[name]["mean"] for name in levels], abs=1e-12)
