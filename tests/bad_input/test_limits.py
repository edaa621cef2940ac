"""Input beyond a limit is refused by that limit, with little memory; input just within it works. All is synthetic."""

import importlib
import io
import json
import re
import string
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
import zarr
from bad_input.processes import finished, start

import interp
from interp import limits
from interp.data.formats import arrays, contents, files, workbook

MODELS = "index m = model; data y_m; X ~ N(0, 1)\n"
TABLE = pd.DataFrame({"model": list("ABC"), "y": [1.0, 2.0, 3.0]})
INTRICATE = "passes the limit on the code of one statement"


def lines(pattern, number):
    return "".join(pattern.format(i=i, next=i + 1) + "\n" for i in range(number))


def nested(pattern, depth, innermost):
    for _ in range(depth):
        innermost = pattern.replace("@", innermost)
    return innermost


def balanced(depth):
    return nested("(@ + @)", depth, "X")


# The text of each, and what its refusal says.
LARGE_SPECS = {
    "long": ("#" * 1_000_001, "limit of 1,000,000 characters"),
    "long with its includes": ('include "half"\n' + "#" * 600_000, "limit of 1,000,000 characters"),
    "many statements": (lines("x{next} = x{i}", 2001), "limit of 2,000 statements"),
    "many open brackets": ("x = (1\n" * 5000, "limit of 2,000 statements"),
    "many targets": ("x = 1; target " + "x, " * 2000 + "x", "limit of 2,000 statements"),
    "many operators": ("x = " + "1 + " * 25_000 + "1", "limit of 50,000 symbols"),
    "many includes": ('include "one"\n' * 201, "limit of 200 includes"),
    "deep includes": ('include "f0"', "nested more than 30 deep"),
    "deep": ("x = " + "-" * 120 + "1", "more than 120 operations deep"),
    "long name": ("x" * 101 + " = 1", "101 characters; the limit is 100"),
    "long quantile": (f"x ~ Normal(q{'1' * 5000}=1, q95=2)", "5,001 characters; the limit is 100"),
    "huge number": ("x = 1e999", "too large to compute with"),
    "huge range": ("index k = [1..1e15]; x_k ~ N(0, 1)", "at most 1,000,000"),
    "tiny step": ("index k = [0..1 by 1e-320]; x_k ~ N(0, 1)", "at most 1,000,000"),
    "many ranges": ("index k = [1..900000, 1000001..1900000]", "1,800,000 labels; the limit is 1,000,000"),
    "many indices": (
        "".join(f"index {x} = [1, 2]\n" for x in string.ascii_lowercase) + f"X_{string.ascii_lowercase} ~ N(0, 1)",
        "26 dimensions; the limit is 16",
    ),
    "doubling comparisons": ("X ~ N(0, 1); x = " + nested("(0 < @ < 2)", 40, "X"), "limit of 50,000 symbols"),
    "doubling quantiles": ("X ~ N(0, 1); x = " + nested("pdf(1, Normal(q05=@, q95=9))", 30, "X"), INTRICATE),
    "a sum that flattens": (f"X ~ N(0, 1); data y = 1; e ~ N(0, 1); y = e + {balanced(10)}", INTRICATE),
    "doubling members": (
        "index m = model; index j = member in m; data c0_mj\n"
        + lines("data a{i}_mj; data b{i}_mj; c{next}_mj = if(1 > 0, c{i}_mj, a{i}_mj + b{i}_mj)", 40),
        INTRICATE,
    ),
}
LARGE_ARRAYS = {
    "variable": ("index a, b = [1..20000]; x_ab = a*b; target x_ab", "400,000,000 values; the limit is 200,000,000"),
    "product on the way": (
        "index a, b, c = [1..2000]; x = sum(a*b*c, a, b, c); target x",
        "8,000,000,000 values; the limit is 1,000,000,000",
    ),
    "product of unknowns": (
        "index a, b = [1..32000]; x_a ~ N(0, 1); z = sum(x_a*x_b, a, b); target z",
        "1,024,000,000 values; the limit is 1,000,000,000",
    ),
    "product in a keep": (
        "index a, b = [1..32000]; keep a where sum(a*b, b) > 0; x_a ~ N(0, 1)",
        "1,024,000,000 values; the limit is 1,000,000,000",
    ),
    "product in slices": (
        "index a, b, c = [1..3000]; x_ab = sum(a*b*c, c); target x_ab",
        "27,000,000,000 terms; the limit is 20,000,000,000",
    ),
    "many variables": (
        "index a, b = [1..14000]; target x0_ab\n" + lines("x{i}_ab = a*b", 6),
        "1,176,000,000 values in all; the limit is 1,000,000,000",
    ),
    "doubling conditions": (f"index k = [1, 2]; x_k = {nested('if(@ > 1, 1, k)', 30, 'k')}; target x_k", INTRICATE),
    "doubling powers": (f"index k = [1, 2]; x_k = {nested('(@)^k', 50, 'k')}; target x_k", INTRICATE),
    "smooth": ("index t = [1..5001]; x_t = smooth(t, t, df=5); target x_t", "5,001 labels; the limit is 5,000"),
    "rolling": (
        "index t = [1..20000]; index k = [1..200]; x_kt = rolling(k*t, t, 10000); target x_kt",
        "40,000,000,000 terms; the limit is 20,000,000,000",
    ),
    "estimate": (
        "index t = [1..1001]; estimate a_t minimizing sum((a_t - t)^2, t); target a_t",
        "1,001 numbers together; the limit is 1,000",
    ),
}


def check_refused(folder, cases):
    """Each command exits 2 with its words, in a process that could not hold what they ask for."""
    script = (
        "import contextlib, io, json, pathlib, interp.cli\n"
        "def each(main=interp.cli.main):\n"
        "    found = []\n"
        "    for arguments in json.loads(pathlib.Path('commands.json').read_text()):\n"
        "        with contextlib.redirect_stderr(errors := io.StringIO()):\n"
        "            found.append((main(arguments), errors.getvalue()))\n"
        "    pathlib.Path('found.json').write_text(json.dumps(found))\n"
        "    return 0\n"
        "interp.cli.main = each"
    )
    (folder / "commands.json").write_text(json.dumps([arguments for arguments, _ in cases]))
    assert finished(start(folder=folder, before=script, limits={"DATA": 1_400_000_000})) == (0, "")
    found = json.loads((folder / "found.json").read_text())
    for (arguments, words), (status, errors) in zip(cases, found, strict=True):
        assert status == 2 and words in errors, (arguments[:6], errors[:1000])


def written(folder, specs):
    for name, (text, _) in specs.items():
        (folder / f"{name}.interp").write_text(text)
    return [(name, words) for name, (_, words) in specs.items()]


def test_large_specs_are_refused(tmp_path):
    (tmp_path / "half.interp").write_text("#" * 600_000)
    (tmp_path / "one.interp").write_text("x = 1")
    for place in range(32):
        (tmp_path / f"f{place}.interp").write_text(f'include "f{place + 1}"')
    cases = [(["check", name], words) for name, words in written(tmp_path, LARGE_SPECS)]
    commands = ("fit", "compile", "draw", "latex", "simulate", "compare", "sensitivity", "verify", "calibrate")
    cases += [([command, "many statements"], "limit of 2,000 statements") for command in commands]
    cases += [(["check", "one", *["--set", "x = 2"] * 201], "limit of 200 includes and settings")]
    check_refused(tmp_path, cases)


def test_large_arrays_and_options_are_refused(tmp_path):
    TABLE.to_csv(tmp_path / "table.csv")
    cases = [(["fit", name], words) for name, words in written(tmp_path, LARGE_ARRAYS)]
    (tmp_path / "product.interp").write_text(
        MODELS + "index a, b, c = [1..2000]; y_m ~ N(X + sum(a*b*c, a, b, c), 1); analog X = y_m; target X"
    )
    commands = ("check", "fit", "compile", "draw", "simulate", "sensitivity", "verify", "calibrate")
    words = "8,000,000,000 values; the limit is 1,000,000,000"
    cases += [([command, "product", "--data", "table.csv"], words) for command in commands]
    (tmp_path / "wide.interp").write_text("index k = [1..1000]; x_k ~ N(0, 1); s = 1")
    cases += [
        (["compare", "product", "product", "--data", "table.csv"], words),
        (["fit", "wide", "--draws", "1000001"], "from 20 to 1,000,000"),
        (["fit", "wide", "--draws", "1000000"], "the limit is 500,000,000"),
        (["fit", "wide", "--seed", "1" + "0" * 30], "seed must be a whole number"),
        (["fit", "wide", "--sweep", "s = 1..501"], "501 fits; the limit is 500"),
        (["fit", "wide", "--sweep", "s = 0..1 by 1e-9"], "at most 1,000,000"),
        (["simulate", "random_effects", "--size", "model=1000001"], "between 1 and 1,000,000"),
        (["simulate", "random_effects", "--size", "model=20000", "--size", "member=20000"], "200,000,000 values"),
    ]
    check_refused(tmp_path, cases)


def declaring(path, sizes, coordinate=False, kind="f8", **attrs):
    """A small file that declares `y` over these dimensions, and holds none of its values."""
    if path.suffix == ".zarr":
        group = zarr.open_group(path, mode="w", zarr_format=2, attributes=attrs)
        for name, own in {"y": sizes, **{x: {x: size} for x, size in sizes.items() if coordinate}}.items():
            dims = {"_ARRAY_DIMENSIONS": list(own)}
            group.create_array(name, shape=tuple(own.values()), dtype="f8", attributes=dims)
        zarr.consolidate_metadata(path)
        return path.name
    with netCDF4.Dataset(path, "w") as file:
        file.setncatts(attrs)
        for name, size in sizes.items():
            file.createDimension(name, size)
            if coordinate:
                file.createVariable(name, "f8", [name], chunksizes=[1000])
        file.createVariable("y", kind, list(sizes), chunksizes=[10] * len(sizes))
    return path.name


def workbook_with(path, change):
    """A small workbook, with a change to the XML of its sheet."""
    TABLE.to_excel(plain := io.BytesIO(), index=False)
    with zipfile.ZipFile(plain) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name).decode()) if "sheet1" in name else old.read(name))
    return path.name


def test_large_data_are_refused(tmp_path):
    (tmp_path / "models.interp").write_text("index m = model; data y_m; target y_m")
    (tmp_path / "grid.interp").write_text("index c = (lat, lon); data y_c; target y_c")
    (tmp_path / "again.interp").write_text("index c = (lat, lon)\n" + lines("data y{i}_c from y; target y{i}_c", 6))
    (tmp_path / "pairs.interp").write_text("index a = lat; index b = lon; data y_ab; target y_ab")
    pd.DataFrame({"lat": range(15_000), "lon": range(15_000), "y": 1.5}).to_csv(tmp_path / "diagonal.csv", index=False)
    (tmp_path / "keys.json").write_text(json.dumps([{f"y{i}": 1} for i in range(15_000)]))
    (tmp_path / "wide.csv").write_text(f"{'a,' * 100_000}y\n{'1,' * 100_000}1\n")
    (tmp_path / "padded.txt").write_text("model  y\n" + lines("A{i}  1", 20_000) + "B" * 60_000 + "  2")
    with (tmp_path / "sparse.csv").open("wb") as file:
        file.truncate(10**10)
    merged = '</sheetData><mergeCells><mergeCell ref="C1:XFD1048576"/></mergeCells>'
    cells = (
        f'<row r="{i}"><c r="{openpyxl.utils.get_column_letter(i)}{i}"><v>1</v></c></row>' for i in range(5, 16_000)
    )
    cases = [
        ("pairs", "diagonal.csv", "225,000,000 values; the limit is 200,000,000"),
        ("grid", "diagonal.csv", "225,000,000 labels; the limit is 200,000,000"),
        ("models", "keys.json", "225,000,000 cells; the limit is 200,000,000"),
        ("models", "wide.csv", "100,001 columns; the limit is 100,000"),
        ("models", "padded.txt", "characters; the limit is 1,000,000,000"),
        ("models", "sparse.csv", "limit of 1,000,000,000 bytes"),
        ("models", "/dev/zero", "limit of 1,000,000,000 bytes"),
        ("models", declaring(tmp_path / "text.nc", {"a": 10**5, "b": 10**5}, kind=str), "the limit is 200,000,000"),
        ("models", workbook_with(tmp_path / "merged.xlsx", lambda x: x.replace("</sheetData>", merged)), "merged"),
        (
            "models",
            workbook_with(
                tmp_path / "cells.xlsx", lambda x: x.replace("</sheetData>", f"{''.join(cells)}</sheetData>")
            ),
            "cells; the limit is 200,000,000",
        ),
    ]
    results = [(["summary", "/dev/zero"], "it is not a netCDF file")]
    for end in ("nc", "zarr"):
        cases += [
            ("grid", declaring(tmp_path / f"a.{end}", {"lat": 10**6, "lon": 10**6}), "the limit is 200,000,000"),
            ("again", declaring(tmp_path / f"b.{end}", {"lat": 14_000, "lon": 14_000}), "the limit is 1,000,000,000"),
            ("models", declaring(tmp_path / f"c.{end}", {"model": 10**8}), "labels; the limit is 5,000,000"),
            ("models", declaring(tmp_path / f"d.{end}", {"model": 10**10}, True), "labels; the limit is 5,000,000"),
        ]
        name = declaring(tmp_path / f"e.{end}", {"model": 10**10}, True, interp_format_version=1)
        results += [([command, name], "values; the limit is 1,000,000,000") for command in ("summary", "report")]
    check_refused(tmp_path, [(["check", spec, "--data", data], words) for spec, data, words in cases] + results)


WITHIN = {
    "characters": "x = 1; target x\n".ljust(limits.MOST_CHARACTERS, "#"),
    "statements": "x0 = 0; target x1998\n" + lines("x{next} = x{i} + 1/1998", limits.MOST_STATEMENTS - 2),
    "symbols": "target x\nx = " + nested("(@)", limits.MOST_SYMBOLS // 2 - 3, "1"),
    "depth": "index m = model; data y_m; target x; x = mean(" + " + ".join(["y_m/232"] * 116) + ", m)",
    "name": f"{'Ω' * limits.LONGEST_NAME} = 1; target {'Ω' * limits.LONGEST_NAME}",
    "dimensions": "".join(f"index {x} = [1]\n" for x in "abcdefghijklmnop")
    + "y_abcdefghijklmnop = 1; target x; x = sum(y_abcdefghijklmnop, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p)",
    "keeps": "index m = model; data y_m; target x; x = mean(y_m, m)/2\n" + lines("keep m where y_m < {i} + 9", 200),
    "branches": "index m = model; data y_m; target x; x = mean(" + nested("if(y_m > 9, 0, @)", 70, "y_m/2") + ", m)",
}


@pytest.mark.parametrize("name", WITHIN)
def test_spec_just_within_a_limit_gives_its_answer(name):
    result = interp.parse(WITHIN[name]).fit(TABLE, progress=False)
    assert result.summary["mean"].iloc[0] == pytest.approx(1)


def test_includes_just_within_the_limits_are_each_read_once(tmp_path):
    """Read as a tree, these would be 6^30 files."""
    for place in range(limits.DEEPEST_INCLUDE):
        (tmp_path / f"f{place}.interp").write_text(f'include "f{place + 1}"\n' * 6 + f"x{place} = x{place + 1} + 1")
    (tmp_path / f"f{limits.DEEPEST_INCLUDE}.interp").write_text(f"x{limits.DEEPEST_INCLUDE} = 0")
    spec = interp.load(tmp_path / "f0.interp", set=["target x0"] * (limits.MOST_INCLUDES - 180))
    assert spec.fit(progress=False).summary["mean"].tolist() == [30]


@pytest.mark.parametrize(
    ("module", "limit", "amount", "suffix"),
    [
        (arrays, "LARGEST_ARRAY", 3, ".nc"),
        (arrays, "MOST_LABELS", 3, ".nc"),
        (contents, "MOST_CELLS", 6, ".csv"),
        (contents, "MOST_COLUMNS", 2, ".xlsx"),
        (files, "LARGEST_TABLE_FILE", 26, ".csv"),
        (workbook, "MOST_MERGED", 4, ".xlsx"),
    ],
)
def test_data_exactly_at_a_lowered_limit_are_read(module, limit, amount, suffix, tmp_path, monkeypatch):
    """At their real values, these limits take gigabytes to reach."""
    merged = '</sheetData><mergeCells><mergeCell ref="D1:E2"/></mergeCells>'
    workbook_with(tmp_path / "data.xlsx", lambda x: x.replace("</sheetData>", merged))
    TABLE.to_csv(tmp_path / "data.csv", index=False)
    TABLE.set_index("model").to_xarray().to_netcdf(tmp_path / "data.nc")
    spec = interp.parse("index m = model; data y_m; target y_m")
    monkeypatch.setattr(module, limit, amount)
    assert spec.fit(tmp_path / f"data{suffix}", progress=False).summary["mean"].tolist() == [1, 2, 3]
    monkeypatch.setattr(module, limit, amount - 1)
    with pytest.raises(interp.InterpError, match=rf"limit (is|of) {amount - 1}\b"):
        spec.check(tmp_path / f"data{suffix}")


def test_real_sizes_are_far_within_the_limits():
    """Fifty models on a grid of one degree; and a thousand models in pairs, with more terms than an array holds."""
    ones = np.ones((50, 180, 360), np.float32)
    grid = xr.Dataset({"y": (("model", "lat", "lon"), ones)})
    spec = interp.parse("index m = model; index c = (lat, lon); data y_mc; x = sum(y_mc, m, c); require x == 3240000")
    assert spec.check(grid).to_dict()["ok"]
    spec = interp.parse(
        "index m, n = model; index c = cell; data y_mc; D_mn = sum(y_mc*y_nc, c); require min(D_mn, m, n) == 201"
    )
    assert spec.check(xr.Dataset({"y": (("model", "cell"), np.ones((1000, 201)))})).to_dict()["ok"]


def test_plan_for_hundreds_of_rival_unknowns_integrates_out_every_other_one():
    chain = lines("x{next} ~ N(0, 1); data y{i} = 1; y{i} ~ N(x{i}*x{next}, 1)", 299)
    integrated = interp.parse(f"x0 ~ N(0, 1)\n{chain}").check().to_dict()["integrated"]
    assert integrated in ([f"x{i}" for i in range(first, 300, 2)] for first in (0, 1))


def test_many_errors_are_counted_and_the_first_are_shown():
    with pytest.raises(interp.InterpError) as caught:
        interp.parse(lines("x{i} = f(1)", 300))
    assert str(caught.value).count("error: ") == 50
    assert str(caught.value).endswith("300 errors: the first 50 are shown")


ELSEWHERE = {
    "`--draws`": "options.MOST_DRAWS",
    "`--simulations`": "options.MOST_SIMULATIONS",
    "draws times": "infer.engine.MOST_VALUES",
    "`--keep-draws`": "cells.run.MOST_DRAWS_KEPT",
    "`--sweep`": "analysis.sweep.MOST_FITS",
    "`verify --by`": "data.by.MOST_COMBINATIONS",
    "`--size`": "simulate.template.LARGEST_SIZE",
    "one run": "gathering.gather.MOST_IN_A_RUN",
    "without `out`": "gathering.gather.MOST_IN_MEMORY",
}
OWN = {
    "characters, with": "MOST_CHARACTERS",
    "statements, with": "MOST_STATEMENTS",
    "symbols": "MOST_SYMBOLS",
    "`include` statements": "MOST_INCLUDES",
    "depth of includes": "DEEPEST_INCLUDE",
    "labels listed": "MOST_LISTED_LABELS",
    "in a name": "LONGEST_NAME",
    "dimensions": "MOST_DIMENSIONS",
    "depth of operations": "DEEPEST_EXPRESSION",
    "depth, written out": "DEEPEST_EXPANSION",
    "parts, written out": "LARGEST_EXPANSION",
    "of its code": "LONGEST_CODE",
    "one array": "LARGEST_ARRAY",
    "all variables together": "MOST_VALUES",
    "terms": "MOST_TERMS",
    "labels of one": "MOST_LABELS",
    "`smooth`": "LONGEST_SMOOTHED",
    "`estimate`": "MOST_ESTIMATED",
    "bytes": "LARGEST_TABLE_FILE",
    "rows times": "MOST_CELLS",
    "| columns": "MOST_COLUMNS",
    "merged": "MOST_MERGED",
}


def test_page_states_the_limits_of_the_code():
    page = (Path(__file__).parents[2] / "docs/limits.md").read_text()
    rows = {row: int(number.replace(",", "")) for row, number in re.findall(r"(?m)^(\|.*)\| ([\d,]+) \|$", page)}
    assert set(OWN.values()) == {name for name in vars(limits) if name.isupper()}
    assert len(rows) == len(OWN) + len(ELSEWHERE)
    for words, place in ({x: f"limits.{name}" for x, name in OWN.items()} | ELSEWHERE).items():
        module, _, name = place.rpartition(".")
        stated = [number for row, number in rows.items() if words in row]
        assert stated == [getattr(importlib.import_module(f"interp.{module}"), name)], words
