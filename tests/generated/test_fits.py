"""Whole fits: the answer does not depend on how a model is written down, nor on its units."""

import dataclasses
import itertools

import numpy as np
import pytest
from generated.features import note_features
from generated.runs import examples
from generated.strategies import POWERS, models, whole_latents
from generated.units import can_be_rescaled, rescaled
from generated.writing import Style, Written, styles
from hypothesis import assume, event, given, note
from hypothesis import strategies as st

import interp
from interp.compile.plan import plan_integration

MOST_SAMPLED = 6
"""With more, a fit may fall back to NUTS, which takes as long as ten others."""
LEVELS = np.array([0.05, 0.17, 0.5, 0.83, 0.95])
STANDARD_ERRORS = 5.5
"""One comparison in 26 million exceeds this by chance."""


@pytest.mark.slow
@examples(quick=2, long=30)
@given(models(scales=["one"]), styles(), st.lists(st.sampled_from(POWERS), min_size=1, max_size=4))
def test_fits_agree(variety, new_folder, case, style, powers):
    whole = whole_latents(case)
    case = dataclasses.replace(case, targets=tuple(dict.fromkeys([*case.targets, *whole])))
    plain = Written(case, Style())
    spec = interp.parse(plain.text)
    plan = plan_integration(spec._model)
    sampled = sum(len(table) for name, table in case.truth.items() if plain.name(name) in plan.sampled)
    assume(plan.integrated and 0 < sampled <= MOST_SAMPLED)
    with variety.unless_seen(case):
        note(plain.text)
        first = spec.fit(plain.data(new_folder()), progress=False)

        other_files = Written(case, dataclasses.replace(style, statements=0, labels=0, names=0, spare_year=False))
        again = spec.fit(other_files.data(new_folder()), progress=False)
        assert again.summary.equals(first.summary), "the files' format, order or padding changed the draws"

        factors = {name: 10.0**power for name, power in zip(can_be_rescaled(case), itertools.cycle(powers))}
        written = Written(rescaled(case, factors), style)
        note(written.text)
        note_features(written)
        second = interp.parse(written.text).fit(written.data(new_folder()), progress=False, seed=1)
        event(f"methods: {first.diagnostics['method']} and {second.diagnostics['method']}")
        assert first.ok == second.ok, first.warnings + second.warnings
        event("trusted" if first.ok else "not trusted")
        for name, key in ((x, each) for x in whole for each in case.truth[x] if first.ok):
            pair = draws_of(first, plain.row(name, key)), draws_of(second, written.row(name, key))
            check_quantiles(*pair, factors.get(name, 1))


def draws_of(result, row):
    (entries,) = (each for each in result.quantities if row in each.keys)
    place = entries.keys.index(row)
    return row, entries.marginal.values[:, place], entries.ess[place]


def check_quantiles(first, second, factor):
    (row, one, ess_one), (_, other, ess_other) = first, second
    quantiles = np.quantile(np.concatenate([one, other / factor]), LEVELS)
    shares = [np.mean(each[:, None] <= quantiles, axis=0) for each in (one, other / factor)]
    error = np.sqrt(LEVELS * (1 - LEVELS) * (1 / ess_one + 1 / ess_other))
    assert np.all(np.abs(shares[0] - shares[1]) < STANDARD_ERRORS * error), f"{row}: {shares}"
