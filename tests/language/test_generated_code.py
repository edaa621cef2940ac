import ast
import subprocess
import sys

import pandas as pd
import pytest
from language.running import Compiled, values

import interp

AWKWARD_NAMES = (
    *("lambda", "λ", "None", "class", "import", "range", "len", "tuple", "dict", "µ", "ϕ", "jnp", "np", "dist"),
    *("numpyro", "model", "prepare", "filled", "quantile", "observe", "average", "DATA", "exp", "N", "from", "in"),
)


@pytest.mark.parametrize("name", AWKWARD_NAMES)
def test_variable_may_have_a_name_that_python_or_a_helper_has(name):
    text = f"index k = [a, b]; data y_k = [1, 3]; {name} = mean(y_k, k); z = median({name}*y_k, k); target z, {name}"
    assert values(text) == {"z": 4, name: 2}
    assert Compiled(text).value("z") == 4


def test_variable_may_have_the_name_of_a_layout_argument():
    program = Compiled("index k = [a, b]; data size_k = [5, 7]; x_k ~ N(0, 1); z_k = x_k + size_k")
    assert program.value("z_k", x_k=[1, 2]).tolist() == [6, 9]


def test_description_is_a_plain_comment_and_the_title_leads():
    source = interp.parse('"My title"\nX ~ Normal(0, 10) "each model\'s value"').compile()
    assert source.startswith('"""My title\n')
    assert '    X = numpyro.sample("X", dist.Normal(0.0, 10.0))  # each model\'s value\n' in source


@pytest.mark.parametrize("text", ['a """ b', "ends in \\", "\\N \\x {0} {x", "it's", "a\x0cb\x00c\x1cd", "long " * 60])
def test_text_of_the_spec_stays_text(text):
    def code(title, about):
        module = ast.parse(interp.parse(f"“{title}”\nX ~ N(0, 1) “{about}”; s = 2 “{about}”; target s").compile())
        return ast.get_docstring(module, clean=False), [ast.dump(node) for node in module.body[1:]]

    docstring, statements = code(text, text)
    assert statements == code("plain", "plain")[1]
    assert docstring.startswith(text.strip() if text.isprintable() else "a b c d")


@pytest.mark.parametrize("label", ['a """ b', "back\\slash\\", "{0}", "it's", "é nan"])
def test_labels_stay_text(label):
    table = pd.DataFrame({f"the {label}": [label, "other"], "y": [1.0, 2.0]})
    program = Compiled(
        f"index m = “the {label}”; data y_m; a_m = y_m[m=“{label}”] + (m == “{label}”); target a_m", table
    )
    found = dict(zip(program.names["LABELS"]["m"], program.value("a_m"), strict=True))
    assert found == {label: 2, "other": 1}


def test_observed_data_may_be_a_target():
    program = Compiled("data y = 3; X ~ N(0, 1); y ~ N(X, 1); target y")
    assert program.value(program.names["REPORTED"]["y"][0], X=0) == 3


@pytest.mark.parametrize("name", interp.specs())
def test_shipped_spec_compiles_to_code_that_needs_numpyro_alone(name):
    spec = interp.load(name)
    if not spec.check().to_dict()["complete"]:
        base = "bma" if "w_m" in spec.title else "kcc" if name == "regional_base" else "random_effects"
        spec = interp.parse(f'include "{base}"; include "{name}"')
    if name in ("bma_as_published", "bma_projections", "with_dependence_scores"):
        with pytest.raises(interp.InterpError, match="draws"):
            spec.compile()
        return
    nodes = list(ast.walk(ast.parse(spec.compile())))
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    assert {module.split(".")[0] for module in modules} <= {"collections", "typing", "jax", "numpy", "numpyro"}


def test_program_runs_where_interp_cannot_be_imported(tmp_path):
    (tmp_path / "model.py").write_text(interp.parse("X ~ Normal(3, 2); target X").compile())
    (tmp_path / "interp.py").write_text("raise ImportError")
    printed = subprocess.run([sys.executable, "model.py"], cwd=tmp_path, capture_output=True, text=True, check=True)
    name, mean, sd, *_ = printed.stdout.splitlines()[1].split()
    # Four standard errors of 10,000 independent draws.
    assert (name, float(mean), float(sd)) == ("X", pytest.approx(3, abs=0.08), pytest.approx(2, abs=0.06))


def test_check_without_data_imports_no_numerical_library(tmp_path):
    (tmp_path / "spec.interp").write_text(
        'include "random_effects"; replace X ~ LogNormal(q17=2.5, q83=4); replace s ~ Gamma(q05=0.2, q95=2)'
    )
    script = (
        "import sys; from interp.cli import main; status = main(['check', 'spec.interp'])\n"
        "print(status, sorted({'numpy', 'scipy', 'jax'} & sys.modules.keys()))"
    )
    printed = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert printed.stdout.splitlines()[-1] == "0 []"
