import pytest
from language.running import errors, values

import interp
from interp.syntax import tree
from interp.syntax.parse import parse


def shown(node):
    match node:
        case tree.Number():
            return f"{node.value:g}"
        case tree.Text():
            return repr(node.value)
        case tree.LabelRange():
            return f"{node.first.value}..{node.last.value}"
        case tree.Name():
            return node.spelling + "".join(f"[{index.spelling}:{label.value}]" for index, label in node.picks)
        case tree.Operation():
            return f"({' '.join([node.operator, *map(shown, node.operands)])})"
    keywords = [f"{name.spelling}={shown(value)}" for name, value in node.keywords]
    return f"{node.function.spelling}<{' '.join([*map(shown, node.arguments), *keywords])}>"


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("a + b*c", "(+ a (* b c))"),
        ("a - b - c", "(- (- a b) c)"),
        ("a/b*c", "(* (/ a b) c)"),
        ("-a^2", "(negate (^ a 2))"),
        ("a^b^c", "(^ a (^ b c))"),
        ("a**-b", "(^ a (negate b))"),
        ("+a", "a"),
        ("−a² × b · c", "(* (* (negate (^ a 2)) b) c)"),
        ("10⁻³", "(^ 10 -3)"),
        ("σ_m²", "(^ σ_m 2)"),
        ("1. + .5 + 1E−3", "(+ (+ 1 0.5) 0.001)"),
        ("a or b and not c", "(or a (and b (not c)))"),
        ("not a < b", "(not (< a b))"),
        ("a ≤ b ≠ c", "(and (<= a b) (!= b c))"),
        ("a<-1", "(< a (negate 1))"),
        ("order or android", "(or order android)"),
        ("note + in_m + fromage", "(+ (+ note in_m) fromage)"),
        ('m != "CESM2; # x"', "(!= m 'CESM2; # x')"),
        ("T_mt[m=ACCESS-ESM1.5, t=2000]", "T_mt[m:ACCESS-ESM1.5][t:2000]"),
        ("sum(K_mn, n, where=m != n,)", "sum<K_mn n where=(!= m n)>"),
        ("if(a == 1, b, c)", "if<(== a 1) b c>"),
    ],
)
def test_expression(written, read):
    (statement,) = parse("spec", f"x = {written}")
    assert shown(statement.value) == read


@pytest.mark.parametrize(
    ("written", "kind", "name"),
    [
        ("x = 1", tree.Define, "x"),
        ("x ∼ N(0, 1)", tree.Distribute, "x"),
        ("data y", tree.ReadData, "y"),
        ("data y = 1", tree.GiveData, "y"),
        ("data_m = 1", tree.Define, "data_m"),
        ("indexed ~ N(0, 1)", tree.Distribute, "indexed"),
        ("targets = 1", tree.Define, "targets"),
        ("assess x ~ N(0, 1)", tree.Assess, "x"),
        ("keep m where y_m < 1", tree.Keep, "m"),
        ("solve x = cos(x) from 1", tree.Define, "x"),
        ("target x", tree.Target, "x"),
        ("analog y = y_m", tree.Analog, "y"),
        ("replace data y from z", tree.ReadData, "y"),
    ],
)
def test_statement(written, kind, name):
    (statement,) = parse("spec", f'{written} "about it"')
    assert (type(statement), statement.name.spelling, statement.description) == (kind, name, "about it")
    assert statement.replaces == written.startswith("replace")


@pytest.mark.parametrize(
    ("domain", "dimensions", "labels", "parent"),
    [
        ("model", ("model",), "", None),
        ("member in m", ("member",), "", "m"),
        ("year[1979..2060]", ("year",), "1979..2060", None),
        ("lat[-30.5..30.5, 60]", ("lat",), "-30.5..30.5 '60'", None),
        ('[ACCESS-CM2, 1pctCO2, "a b",]', (), "'ACCESS-CM2' '1pctCO2' 'a b'", None),
        ("(lat, lon)", ("lat", "lon"), "", None),
        ('"Model name"', ("Model name",), "", None),
    ],
)
def test_index(domain, dimensions, labels, parent):
    (index,) = parse("spec", f"index k = {domain}")
    assert index.dimensions == dimensions
    assert " ".join(map(shown, index.labels)) == labels
    assert (index.parent and index.parent.spelling) == parent


@pytest.mark.parametrize(
    ("written", "origins"),
    [
        ("ECS", [(None, "ECS")]),
        ("obs.tas", [("obs", "tas")]),
        ('"J-D"', [(None, "J-D")]),
        ('obs."a.b"', [("obs", "a.b")]),
        ('[BRI, obs.ZHA, "a.b"]', [(None, "BRI"), ("obs", "ZHA"), (None, "a.b")]),
    ],
)
def test_origin(written, origins):
    (data,) = parse("spec", f"data y_k from {written}")
    assert [(each.source, each.variable) for each in data.origins] == origins


LAYOUTS = {
    "semicolons": "a = 1; b = a + 2;; target b;",
    "any order": "target b\nb = a + 2\na = 1",
    "CRLF and BOM": '\ufeff"title"\r\na = 1\r\nb = a + 2\r\ntarget b\r\n',
    "CR": "a = 1 # one\rb = a + 2\rtarget b",
    "line separator": "a = 1 # one\u2028b = a + 2\ntarget b",
    "tabs and hard spaces": "\ta\u00a0=\t1\n  b = a\u2009+ 2\ntarget b",
    "trailing operator": "a = 1\nb = a + # more\n\n  2\ntarget b",
    "open bracket": "a = 1\nb = (a\n + 2\n)\ntarget b",
    "punctuation in text": 'a = 1 “one; (#”\nb = a + 2 "it\'s ] ~" # "\ntarget b',
    "Greek": "ρ = 1; µ = 2; b = rho + μ; target b",
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_layout_carries_no_meaning(text, tmp_path):
    (tmp_path / "spec.interp").write_bytes(text.encode())
    assert values(text) == values(interp.load(tmp_path / "spec.interp")) == {"b": 3}


def test_file_that_is_not_utf8(tmp_path):
    (tmp_path / "spec.interp").write_text("ρ = 1", encoding="utf-16")
    with pytest.raises(interp.InterpError, match="not UTF-8"):
        interp.load(tmp_path / "spec.interp")


def test_long_chain_of_definitions():
    chain = "".join(f"x{i + 1} = x{i} + 1\n" for i in reversed(range(1200)))
    assert values(f"{chain}x0 = 0; target x1200") == {"x1200": 1200}


def test_long_sum_works_up_to_a_stated_limit():
    assert values(f"a = {' + '.join(['1'] * 110)}; target a") == {"a": 110}
    assert errors(f"a = {' + '.join(['1'] * 2000)}") == ["this statement is more than 120 operations deep"]


def test_broken_index_does_not_make_other_statements_look_wrong():
    assert len(errors("index m = model[\ndata y_m; X ~ Normal(mean(y_m, m), 1)")) == 1
