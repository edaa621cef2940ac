"""Any file or object, as data or as a result, is read or gives an InterpError. All data here are synthetic."""

import contextlib
import json
import re
import shutil
import zipfile
from pathlib import Path

import netCDF4
import numpy as np
import openpyxl
import pandas as pd
import pytest
import xarray as xr
from bad_input.fuzzing import CHANCE, refusal_allowed
from generated.runs import examples
from hypothesis import given
from hypothesis import strategies as st

import interp

one_of = st.sampled_from

ROWS = [["model", "member", "year", "family", "y (K)"]]
ROWS += [[m, j, t, "F", f"{t % 7}.5"] for m, j in [("A", "r1"), ("A", "r2"), ("B", "r1")] for t in (2000, 2001)]
FRAME = pd.DataFrame(ROWS[1:], columns=[*ROWS[0][:-1], "y"]).astype({"y": float})
ARRAYS = xr.Dataset(
    {"y": (("model", "member", "time"), np.arange(8.0).reshape(2, 2, 2)), "family": ("model", ["F", "G"])},
    {"model": ["A", "B"], "member": ["r1", "r2"], "time": ("time", [9.0, 400], {"units": "days since 2000-01-01"})},
)
RUNS = "index m = model; index j = member in m; index t = year; data y_mjt; x_m = count(y_mjt, j, t); target x_m"
SPECS = one_of(
    [
        interp.parse(text)
        for text in (
            RUNS,
            RUNS + "; index f = family of m else m; a_f = count(m); b_m = y_mjt2_m + 1; y_mjt2_m = max(y_mjt, j, t)",
            RUNS + "; source a with year from mean(time)",
            RUNS + "; source a with y across year",
            RUNS + '; source a with model from family split "F", member != r2',
            "index m = model; data y_m from y[member=r1, year=2000]; target y_m",
            "index c = (model, member, year); data y_c; x = count(y_c, c); target x",
        )
    ]
)
CELLS = one_of(
    [
        *("", " ", "NA", "nan", "inf", "1e999", "-999", "1,5", "1.000", "1 000", "1e20", "0", "2000", "2000.5", "²"),
        *("Mean", "Total", "model", "y", "Y", "year", "(K)", "units", "Table 1", "Source: x", "#", "# units: K", "---"),
        *('"', '""', "\0", "\n", "\r", ",", ";", "\t", "|", "=A1", "2000-01", "01/02/2000", "r1_r2", "٣", "A/B"),
        *("quantity", "mean", "row of the table", "index", "y (1e400 K)", "y (K^0.5^9)", "y [/]"),
        *("9" * 5000, "a" + "9" * 5000),
    ]
)
CELLS |= st.text(max_size=4)


def check(spec, data):
    with refusal_allowed("check"):
        str(spec.check(data))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzzed")


@st.composite
def tables(draw):
    """The rows, with some cells changed, added or dropped."""
    chance = draw(CHANCE)
    rows = [list(map(str, row)) for row in ROWS[: chance.choice([7] * 9 + [3, 2, 1])]]
    for change in chance.choices("cccccadrR", k=chance.choice([1, 1, 2, 4])):
        row, column = rows[place := chance.randrange(len(rows))], chance.randrange(5)
        if change in "rR":
            rows.insert(place + (change == "R"), draw(st.lists(CELLS, max_size=6) | st.just(row[:])))
        else:
            row[column : column + (change != "a")] = [draw(CELLS)] * (change != "d")
    return rows


@st.composite
def damaged(draw, content):
    """Cut short, or with some bytes overwritten."""
    changed, chance = bytearray(content), draw(CHANCE)
    for place in chance.choices(range(len(content)), k=chance.randint(1, 3)):
        new = draw(st.binary(min_size=1, max_size=8))
        changed[place : place + len(new)] = new
    return bytes(chance.choice([changed] * 5 + [content[:place]]))


@examples(150, 5000)
@given(SPECS, tables(), one_of([",", ";", "\t", " ", "|", "aligned"]))
def test_mutated_text(folder, spec, rows, delimiter):
    lines = ["".join(x.ljust(9) for x in row) if delimiter == "aligned" else delimiter.join(row) for row in rows]
    (path := folder / "table.csv").write_text("\n".join(lines), "utf-8")
    check(spec, path)


@examples(60, 2000)
@given(SPECS, st.binary() | st.lists(CELLS).map(lambda cells: "".join(cells).encode()))
def test_any_bytes(folder, spec, content):
    (path := folder / "any").write_bytes(content)
    check(spec, path)


PLAIN = st.none() | st.booleans() | st.floats() | st.integers() | CELLS | one_of([10**400, "\ud800"])
KEYS = one_of([*FRAME.columns, "key1", "A"]) | CELLS
JSON = st.recursive(PLAIN, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3))


@examples(60, 2000)
@given(SPECS, JSON, KEYS, st.booleans())
def test_json(folder, spec, value, key, is_alone):
    first, *others = FRAME.to_dict("records")
    (path := folder / "table.json").write_text(json.dumps([value] if is_alone else [first | {key: value}, *others]))
    check(spec, path)


ODD = PLAIN | one_of(
    [b"\xff", 1j, (1, 2), [1], {"a": 1}, pd.NA, pd.NaT, pd.Timestamp(2000, 1, 1), np.ones(2), object()]
)
TYPES = ["f4", "i1", "u8", "?", "c16", "U3", "S3", "O", ">f8", "M8[s]", "m8[D]", "f2", "V8", "i4,i4"]


@examples(80, 2500)
@given(SPECS, st.data())
def test_pandas_objects(spec, data):
    frame, column = FRAME.copy(), data.draw(one_of(list(FRAME.columns)))
    match data.draw(one_of(["cell", "cell", "heading", "index", "type", "levels"])):
        case "cell":
            (cells := frame[column].to_numpy(object, copy=True))[data.draw(st.integers(0, 5))] = data.draw(ODD)
            frame[column] = pd.Series(cells, dtype=object)
        case "heading":
            frame = frame.rename(columns={column: data.draw(st.none() | st.integers() | CELLS | st.just((1, 2)))})
        case "index":
            frame = frame.set_index([column, "family"][: data.draw(st.integers(1, 2))], drop=data.draw(st.booleans()))
        case "type":
            kind = data.draw(one_of(["category", "Int64", "Float32", "string", "datetime64[ns, UTC]", "Sparse"]))
            frame[column] = pd.Series([1, 2, None, 4, 5, 6]).astype(kind)
        case "levels":
            frame = frame.pivot_table("y", "model", ["member", "year"])
    check(
        spec, data.draw(one_of([frame, frame, frame, frame.iloc[:0], frame.iloc[:, -1], {"a": frame}, [frame, FRAME]]))
    )


ATTRIBUTES = ["units", "calendar", "bounds", "_FillValue", "missing_value", "scale_factor", "add_offset", "_Unsigned"]
ATTRIBUTES += ["valid_range", "valid_min", "coordinates", "_Encoding", "dtype", "long_name", "references", "source"]
ATTRIBUTES += ["interp_format_version", "comparison", "repeated", "also called", "taken from the dates in"]
SETTINGS = one_of(["months since 2000", "days since x", "days since 99999999-1-1", "360_day", "time", "y", "true"])
SETTINGS |= CELLS.filter(lambda x: "\0" not in x) | one_of([0, 1.5, np.nan, 1e308, [1, 2], [1.0, 2.0, 3.0], ["a", "b"]])


@st.composite
def datasets(draw):
    dataset = ARRAYS.copy(deep=True)
    for _ in range(draw(st.integers(1, 2))):
        variable = dataset.variables[name := draw(one_of(list(dataset.variables)))]
        match draw(one_of(["attribute"] * 4 + ["type", "type", "values", "cut", "drop", "rename", "spread"])):
            case "attribute":
                draw(one_of([variable, variable, dataset])).attrs[draw(one_of(ATTRIBUTES))] = draw(SETTINGS)
            case "type":
                values = np.arange(variable.size).reshape(variable.shape).astype(draw(one_of(TYPES)))
                dataset = (
                    dataset.assign({name: (variable.dims, values, variable.attrs)})
                    if _can_hold(name, values)
                    else dataset
                )
            case "values":
                values = np.resize(draw(st.lists(st.floats(), min_size=1, max_size=2)), variable.shape)
                dataset = dataset.assign({name: (variable.dims, values, variable.attrs)})
            case "cut" if variable.ndim and variable.size:
                dataset = dataset.isel({variable.dims[0]: draw(one_of([0, [], [0], [0, 0]]))})
            case "drop":
                dataset = dataset.drop_vars(name)
            case "rename" if (new := draw(one_of(["Y", "MODEL", "year", "run", "row of the table"]))) not in {
                *dataset.variables,
                *dataset.dims,
            }:
                dataset = dataset.rename({name: new})
            case "spread" if name in dataset.data_vars and "z" not in dataset.dims:
                dataset[name] = dataset[name].expand_dims(z=2)
    return dataset


def _can_hold(name, values):
    """pandas has no index of some types."""
    return name in ("y", "family") or (values.dtype.str[1:] not in ("f2", "V8") and values.dtype.byteorder != ">")


@examples(120, 4000)
@given(SPECS, datasets())
def test_xarray_objects(spec, dataset):
    check(spec, dataset)


@examples(40, 1500)
@given(SPECS, one_of([*ARRAYS.variables, ""]), one_of(ATTRIBUTES[:3] + ATTRIBUTES[4:]), SETTINGS)
def test_attributes_of_netcdf(folder, spec, owner, name, value):
    ARRAYS.to_netcdf(path := folder / "attributes.nc")
    with netCDF4.Dataset(path, "a") as file:
        (file[owner] if owner else file).setncattr(name, value)
    check(spec, path)


@pytest.fixture(scope="module")
def sound(folder):
    """A small file or store of each format, as data and as a result."""
    ARRAYS.to_netcdf(folder / "4.nc", encoding={"y": {"zlib": True}})
    ARRAYS.to_netcdf(folder / "3.nc", format="NETCDF3_CLASSIC")
    FRAME.to_excel(folder / "table.xlsx", index=False)
    for version in (2, 3):
        ARRAYS.to_zarr(folder / f"{version}.zarr", zarr_format=version, consolidated=False)
    result = interp.parse(RUNS).fit(FRAME, progress=False)
    result.save(folder / "result.nc")
    result.save(folder / "result.zarr")
    return folder


def damaged_copy(data, original):
    """In a store or a workbook, one of the files is damaged or lost."""
    copy = original.with_name(f"damaged{original.suffix}")
    if original.is_dir():
        shutil.rmtree(copy, ignore_errors=True)
        inner = data.draw(one_of(sorted(x for x in shutil.copytree(original, copy).rglob("*") if x.is_file())))
        inner.write_bytes(data.draw(changed(inner.read_bytes()))) if data.draw(st.integers(0, 3)) else inner.unlink()
    elif zipfile.is_zipfile(original) and data.draw(st.integers(0, 3)):
        with zipfile.ZipFile(original) as old, zipfile.ZipFile(copy, "w") as new:
            chosen = data.draw(one_of(old.namelist() + ["xl/worksheets/sheet1.xml"] * 9))
            for name in old.namelist():
                new.writestr(name, data.draw(changed(old.read(name))) if name == chosen else old.read(name))
    else:
        copy.write_bytes(data.draw(damaged(original.read_bytes())))
    return copy


@st.composite
def changed(draw, content):
    """Damaged or, so that XML and JSON still parse, with another number or word in the place of one."""
    if not (words := list(re.finditer(rb"\w+", content))) or not draw(st.integers(0, 3)):
        return draw(damaged(content))
    word, new = (
        draw(one_of(words)),
        draw(one_of([b"0", b"-1", b"99", b"null", b"x"]) | one_of(words).map(lambda x: x[0])),
    )
    return content[: word.start()] + new + content[word.end() :]


@examples(100, 3000)
@given(SPECS, one_of(["4.nc", "3.nc", "table.xlsx", "2.zarr", "3.zarr"]), st.data())
def test_damaged_files(sound, spec, name, data):
    check(spec, damaged_copy(data, sound / name))


@examples(20, 600)
@given(SPECS, tables(), one_of(["A1:A3", "A1:E1", "E2:E9", "G9:H12"]))
def test_mutated_workbooks(folder, spec, rows, merged):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([openpyxl.cell.cell.ILLEGAL_CHARACTERS_RE.sub("", cell) for cell in row])
    book.active.merge_cells(merged)
    book.save(path := folder / "mutated.xlsx")
    check(spec, path)


@examples(50, 1500)
@given(one_of(["result.nc", "result.zarr"]), st.data())
def test_damaged_result_is_refused_or_gives_the_same_figures(sound, name, data):
    path = damaged_copy(data, sound / name)
    with refusal_allowed("result"):
        figures = interp.open_result(path).to_dict()["summary"]
        assert {key: each["mean"] for key, each in figures.items()} == {"x_m[A]": 4, "x_m[B]": 2}
    check(interp.parse("index m = model; data x_m; target x_m"), path)


def test_each_changed_number_of_a_result_is_noticed(sound):
    shutil.copy(sound / "result.nc", path := sound / "changed.nc")
    with netCDF4.Dataset(path, "a") as file:
        file["summary/x_m"][0, 0] += 1e-12
    for read in (interp.open_result, interp.parse("index m = model; data x_m; target x_m").check):
        with pytest.raises(interp.InterpError, match=r"is damaged.* in `/summary/x_m`"):
            read(path)
    with netCDF4.Dataset(path, "a") as file:
        file.delncattr("inventory")
    assert interp.open_result(path).ok


def test_character_that_netcdf_drops_is_no_damage(folder):
    interp.parse('"a\0b"\nx = 1; target x').fit(progress=False).save(folder / "title.nc")
    assert interp.open_result(folder / "title.nc").ok


@pytest.mark.parametrize("name", ["anne\N{COMBINING ACUTE ACCENT}e", "年" * 90])
def test_dimension_whose_name_netcdf_would_change_is_saved(folder, name):
    spec = interp.parse(f'index t = "{name}"; data y_t; target y_t')
    spec.fit(pd.DataFrame({name: [1], "y": [2.5]}), progress=False).save(folder / "name.nc")
    assert interp.open_result(folder / "name.nc").summary["mean"].tolist() == [2.5]


def test_result_to_which_another_program_has_added_is_not_damaged(sound):
    tree = xr.load_datatree(sound / "result.nc")
    tree["log_likelihood"], tree.attrs["history"] = xr.Dataset({"y": 1.0}), "added a group"
    tree.to_netcdf(sound / "added.nc")
    assert interp.open_result(sound / "added.nc").summary["mean"].tolist() == [4, 2]


@examples(15, 400)
@given(st.tuples(*[CELLS] * 4), one_of(["saved.nc", "saved.zarr"]))
def test_result_with_any_labels_title_and_units_opens_again(folder, texts, name):
    label, dimension, title, units = texts
    frame, result = pd.DataFrame({f"a{dimension}": [label, "B"], f"y (K{units})": [1.0, -0.0]}), None
    with refusal_allowed("fit"):
        spec = interp.parse(f'"{title}"\nindex m = "a{dimension}"; data y_m "{title}"; target y_m')
        (fitted := spec.fit(frame, progress=False)).save(folder / name)
        result = fitted
    if result:
        assert interp.open_result(folder / name).to_dict() == result.to_dict()


@pytest.mark.parametrize("name", ["~$table.xlsx", "x" * 5000, "", "/", "loop", "t.csv/x", "caf\udce9.nc", "a\nb", "[*"])
def test_any_path(cli, name):
    Path("loop").symlink_to("loop")
    Path("t.csv").write_text("model,y\nA,1\n")
    Path("caf\udce9.interp").write_text("index m = model; data y_m; target y_m")
    fit = ("fit", "caf\udce9", "--data", "t.csv", "-o")
    assert cli(*fit, "result.nc").status == 0
    for arguments in [("check", name), ("summary", name), ("check", "caf\udce9", "--data", f"a={name}")]:
        assert cli(*arguments).status == 2
    assert cli(*fit, name).status in (0, 2)


@pytest.mark.filterwarnings("ignore:Duplicate dimension names")
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda: FRAME.assign(y=[[1], *FRAME.y[1:]]), "`[1]` in `y`"),
        (lambda: FRAME.assign(year=[{}, *FRAME.year[1:]], y=[{}] * 6), "is not a number"),
        (lambda: ARRAYS.assign(y=xr.Variable(("model", "model"), np.eye(2))), "one dimension twice"),
        (lambda: ARRAYS.assign(y=ARRAYS.y.assign_attrs(valid_min=[1, 2])), ""),
        (lambda: ARRAYS.assign_coords(time=ARRAYS.time.assign_attrs(bounds=["a", "b"])), ""),
    ],
)
def test_what_long_runs_have_found(change, words):
    with pytest.raises(interp.InterpError, match=re.escape(words)) if words else contextlib.nullcontext():
        assert interp.parse(RUNS).fit(change(), progress=False).summary["mean"].tolist() == [4, 4]
