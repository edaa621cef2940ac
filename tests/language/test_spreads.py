import re

import pytest
from language.running import errors, values

import interp

GIVEN = (
    "index k = [a, b]; data y_k = [1, 2]; target y_k; s ~ HalfNormal(1); rho ~ Beta(2, 2); n = 4; v = s^2; w = v/n\n"
)


@pytest.mark.parametrize(
    ("law", "read_as"),
    [
        *(
            (f"N(0, {variance})", "variance")
            for variance in (
                *("1", "s^2", "s²", "s**2", "s*s", "0.1^2", "rho*s^2", "(1 - rho)*s^2", "s^2 + rho^2/n", "(s/n)^2"),
                *("var(y_k, k)", "v", "w", "rho*(v + w)", "var=s", "var=0.1"),
            )
        ),
        *((f"Normal(0, {sd})", "standard deviation") for sd in ("1", "0.1", "s", "sqrt(v)", "s/n^2", "sd=s^2")),
        ("N(0, sd=0.1)", "standard deviation"),
        ("Normal(0, var=v)", "variance"),
        ("HalfNormal(var=v)", "variance"),
        ("Cauchy(0, s)", "scale"),
    ],
)
def test_spread_is_read_as(law, read_as):
    spreads = interp.parse(f"{GIVEN}x ~ {law}").check().to_dict()["spreads"]
    assert [each["read_as"] for each in spreads if each["of"] == "x"] == [read_as]


@pytest.mark.parametrize(
    "law",
    [
        *(f"N(0, {each})" for each in ("0.1", "s", "n", "s^2 + 0.1", "s/n^2", "s^3", "sqrt(v)", "sd(y_k, k)")),
        *(f"Normal(0, {each})" for each in ("s^2", "(s^2)", "v", "w", "s*s", "var(y_k, k)")),
        *("HalfNormal(s^2)", "LogNormal(0, v)", "Cauchy(0, v)", "HalfCauchy(v)", "Laplace(0, v)", "StudentT(3, 0, v)"),
        *("SkewNormal(0, v, 2)", "Normal(0, v, lower=0)", "AR1(0, v, 0.5, over=k)"),
    ],
)
def test_doubtful_spread_is_refused_with_two_rewrites_that_work(law):
    with pytest.raises(interp.InterpError) as caught:
        interp.parse(f"{GIVEN}x_k ~ {law}")
    (problem,) = caught.value.problems
    rewrites = re.findall("write `(.*)`", problem.fix)
    assert len(set(rewrites)) == 2
    for rewrite in rewrites:
        assert interp.parse(f"{GIVEN}x_k ~ {rewrite}").check().to_dict()["complete"]


def test_spread_inside_pdf_is_checked():
    assert "looks like a variance" in errors(f"{GIVEN}p = pdf(1, Normal(0, v))")[0]


@pytest.mark.parametrize(
    "text",
    [
        "a ~ Normal(1, 1); x ~ HalfNormal(a)",
        "a ~ Uniform(0, 2); x ~ N(0, (1 - a)*2^2)",
        "a ~ HalfNormal(1); b = 1 - a; x ~ Gamma(b, rate=1)",
        "a ~ HalfNormal(1); b ~ HalfNormal(1); x ~ N(0, a^2 - b^2)",
        "a ~ LogNormal(0, 1); x ~ Normal(0, log(a))",
        "index t = [1..3]; a ~ Normal(0, 0.1); x_t ~ AR1(0, 1, a, over=t)",
        "a ~ Normal(0, 1); x ~ Uniform(0, a)",
    ],
)
def test_prior_that_lets_a_parameter_leave_its_range_is_refused(text):
    (message,) = errors(text)
    assert "but the prior of `a`" in message


@pytest.mark.parametrize(
    "text",
    [
        "a ~ Normal(1, 1, lower=0); x ~ HalfNormal(a)",
        "a ~ Normal(0, 1); x ~ Normal(0, exp(a))",
        "a ~ Normal(0, 1); x ~ N(0, a^2)",
        "a ~ Beta(1, 1); x ~ N(0, (1 - a)*2^2)",
        "a ~ Normal(0, 1); x ~ Normal(0, if(a > 0, a, 1))",
        "a ~ Normal(0, 1); x ~ Uniform(a, a + 1)",
        "data y; a ~ Beta(1, 1); x ~ Normal(0, y - a)",
        "index t = [1..3]; a ~ Uniform(-1, 1); x_t ~ AR1(0, 1, a, over=t)",
    ],
)
def test_prior_that_may_keep_a_parameter_in_range_is_accepted(text):
    assert interp.parse(text).check().to_dict()["complete"]


def test_unknown_with_zero_spread_is_its_mean():
    text = "rho = 0.5; s ~ HalfNormal(1); b ~ N(3, rho*s^2)"
    assert interp.parse(text).check().to_dict()["variables"]["b"]["role"] == "unknown"
    assert values(interp.parse(text, set=["rho = 0", "s = 1", "target b"])) == {"b": 3}
