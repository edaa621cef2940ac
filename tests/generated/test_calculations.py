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

import interp


@examples(quick=60, long=1000)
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
