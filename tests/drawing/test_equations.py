"""How statements are typeset."""

import pytest

import interp

CONTEXT = "index m, n = model; index t = year; a ~ N(0, 1); s ~ HalfNormal(1); w_m ~ HalfNormal(1)\n"


def last_equation(text):
    aligned = str(interp.parse(CONTEXT + text).latex()).split("\n\\end{align}")[0]
    return aligned.splitlines()[-1].strip()


@pytest.mark.parametrize(
    ("name", "symbol"),
    [
        ("rho", r"\rho"),
        ("σ_obs_mt", r"\sigma_{\mathrm{obs}, m t}"),
        ("s_eta", r"s_{\eta}"),
        ("ΔT_m", r"\Delta T_{m}"),
        ("beta0", r"\beta_{0}"),
        ("x_1 = 2; x1", r"\mathrm{x1}"),
        ("ECS_m", r"\mathrm{ECS}_{m}"),
        ("D_q", r"D_{\mathrm{q}}"),
        ("x_", r"\mathrm{x\_}"),
    ],
)
def test_symbols(name, symbol):
    assert last_equation(f"{name} = 1") == f"{symbol} &= 1"


@pytest.mark.parametrize(
    ("written", "typeset"),
    [
        ("Normal(a, s)", r"\mathcal{N}(a, s^{2})"),
        ("N(a, s^2)", r"\mathcal{N}(a, s^{2})"),
        ("N(a, sd=2*s)", r"\mathcal{N}(a, (2 \, s)^{2})"),
        ("Normal(σ=0.1, mu=a, lower=0)", r"\mathcal{N}(a, 0.1^{2}, \mathrm{lower} = 0)"),
        ("Normal(a, var=s)", r"\mathcal{N}(a, s)"),
        ("Normal(a, sqrt(s))", r"\mathcal{N}(a, s)"),
        ("Normal(0, 1)", r"\mathcal{N}(0, 1)"),
        ("Normal(q17=2, q83=4)", r"\mathcal{N}(q_{17} = 2, q_{83} = 4)"),
        ("Gamma(2, scale=3e-7)", r"\mathrm{Gamma}(2, \mathrm{scale} = 3 \times 10^{- 7})"),
        ("Ensemble(w_m, over=m)", r"\mathrm{Ensemble}_{m}(w_{m})"),
    ],
)
def test_distributions(written, typeset):
    assert last_equation(f"x ~ {written}") == rf"x &\sim {typeset}"


@pytest.mark.parametrize(
    ("written", "typeset"),
    [
        ("w_m[m=CESM2]^2", r"w_{m = \text{CESM2}}^{2}"),
        ("a*2*pi", r"a \cdot 2 \, \pi"),
        ("2*(1/s)", r"2 \cdot \frac{1}{s}"),
        ("1e-7^a", r"(10^{- 7})^{a}"),
        ("sum(a + w_m, m, weights=w_m)", r"\sum_{m} w_{m} \, (a + w_{m})"),
        ("sum(w_n, m, n, where=m != n)", r"\sum_{m, n \, : \, m \neq n} w_{n}"),
        (
            "mean(w_m, m, weights=w_m)/count(m)",
            r"\frac{\mathrm{mean}_{m}(w_{m}, \mathrm{weights} = w_{m})}{\mathrm{count}(m)}",
        ),
        ("s*(a > 0)", r"s \, [a > 0]"),
        ("not (a > 0 or s < 1)", r"\text{not} \; (a > 0 \; \text{or} \; s < 1)"),
        (
            "if(a > 0, 1, if(s > 1, 2, 3))",
            r"\begin{cases} {1} & \text{if} \; a > 0 \\ {2} & \text{if} \; s > 1 \\ {3} & \text{otherwise} \end{cases}",
        ),
    ],
)
def test_expressions(written, typeset):
    assert last_equation(f"x = {written}") == f"x &= {typeset}"


def test_a_likelihood_equation_is_not_rearranged():
    assert last_equation("data y_m; e_m ~ N(0, 1); y_m = a - e_m") == "y_{m} &= a - e_{m}"


def test_only_the_statement_that_stands_is_shown():
    latex = str(interp.load("student_t_variability", set="s = 0.25").latex())
    assert r"\varepsilon_{m j} &\sim \mathrm{StudentT}(\nu, 0, \sigma_{m})" in latex
    assert latex.count(r"\varepsilon_{m j} &\sim") == 1
    assert "s &= 0.25" in latex and r" s &\sim" not in latex


def test_the_table_has_symbols_priors_and_descriptions():
    latex = str(interp.load("genealogy").latex())
    assert r"$\rho$ & unknown & $\mathrm{Beta}(5, 5)$ & fraction of the bias shared by all \\" in latex
    assert r"$y_{m j}$ & observed & from ECS &" in latex
    assert r"$f$ & index &  & family of each model \\" in latex
