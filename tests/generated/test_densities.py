"""However a model is written down, the engine gives the densities and the conditional that the oracle gives."""

import dataclasses

import numpy as np
import pytest
from generated import chosen, oracle
from generated import description as d
from generated.agreement import Expected
from generated.engine import Use, engine_at_the_truth
from generated.features import note_features, note_tolerance
from generated.runs import examples
from generated.strategies import models
from generated.writing import Style, Written, styles
from hypothesis import event, given, note
from hypothesis import strategies as st

SWITCHES = ("padded", "uncentred", "with_gradient")


@pytest.mark.slow
@examples(quick=32, long=500)
@given(models(), styles(), st.builds(Use, left_out=st.sampled_from([None, None, 0, 1]), **dict.fromkeys(SWITCHES, ...)))
def test_a_generated_model(variety, new_folder, case, style, use):
    with variety.unless_seen(case):
        written = Written(case, style)
        note(written.text)
        note_features(written)
        found = engine_at_the_truth(written, written.data(new_folder()), use)
        for name in (*(x for x in SWITCHES if getattr(use, x)), *(x for x, names in found.plan.items() if names)):
            event(name)
        if (rest := without_observations_of(case, use.left_out)) != case:
            event("a model is left out")
        for what, tolerance in check_integrated(rest, found).items():
            note_tolerance(what, tolerance)
        check_as_written(rest, found)


@pytest.mark.parametrize("number", range(chosen.NUMBER))
def test_a_chosen_model(tmp_path, number):
    written, use = Written(chosen.chosen(number), Style()), Use(left_out=1 if number == 6 else None)
    found = engine_at_the_truth(written, written.data(tmp_path), use)
    assert "X" in found.plan["integrated"]
    case = without_observations_of(written.case, use.left_out)
    assert max(check_integrated(case, found).values()) < 1e-9
    check_as_written(case, found)


def check_integrated(case, found):
    expected = Expected(lambda rounding: oracle.answer(case, found.drawn, found.entries, found.uncentred, rounding))
    sd = np.sqrt(np.diag(expected.exact.cov))
    tolerances = {
        "the log likelihood": expected.check("the integral", found.log_likelihood, lambda x: x.log_likelihood),
        "the means, in sds,": expected.check("the mean", found.mean, lambda x: x.mean, sd),
    }
    expected.check("the covariance", found.cov, lambda x: x.cov, np.outer(sd, sd))
    if found.has_more.isdisjoint(sampled := found.plan["sampled"]):
        expected.check(
            "the prior", found.log_prior, lambda x: sum(x.log_priors[n] + x.log_stretches[n] for n in sampled)
        )
    return tolerances


def check_as_written(case, found):
    """The generated program, which NUTS and `interp compile` use, at one draw of all the latents."""
    expected = Expected(lambda rounding: oracle.answer(case, found.drawn, rounding=rounding))
    expected.check("the likelihood as written", found.as_written[None], lambda x: x.log_likelihood)
    assert not found.without_gradient or np.isinf(found.as_written[None]), "NUTS would meet a NaN"
    for name, table in found.drawn.items():
        keys = list(expected.exact.tables[name])
        assert set(keys) == set(table) or name not in case.variables, f"`{name}` is absent at other labels"
        if name not in case.truth:
            expected.check(name, [table[key] for key in keys], lambda x, n=name, k=keys: [*map(x.tables[n].get, k)])
        elif name not in found.has_more:
            expected.check(f"the prior of {name}", found.as_written[name], lambda x, name=name: x.log_priors[name])


def without_observations_of(case, model):
    variables = dict(case.variables)
    for each in case.evidence:
        data = variables[each.name]
        if isinstance(data, d.Data) and "m" in data.letters:
            table = {key: value for key, value in data.table.items() if key[data.letters.index("m")] != model}
            variables[each.name] = d.Data(data.letters, table)
    return dataclasses.replace(case, variables=variables)
