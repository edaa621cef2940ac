"""Result files that earlier releases wrote, from synthetic data, each beside the table that its release printed."""

import io
from pathlib import Path

import pandas as pd
import pytest
import xarray as xr

import interp
from interp.results.files import FORMAT_VERSION
from interp.results.showing import Showable

FILES = sorted(Path(__file__).parent.glob("format_*/*.nc"))
EACH_FILE = pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")


def test_the_present_format_has_a_file_of_every_kind():
    stored = {type(interp.open_result(path)) for path in FILES if path.parent.name == f"format_{FORMAT_VERSION}"}
    assert stored == {each for name in interp.__all__ if _is_result(each := getattr(interp, name))}


def _is_result(each):
    return isinstance(each, type) and issubclass(each, Showable)


@EACH_FILE
def test_it_opens_whole(path, tmp_path):
    """Saved again, it has every group, variable and attribute that it had."""
    interp.open_result(path).save(tmp_path / "again.nc")
    then, now = (xr.load_datatree(each) for each in (path, tmp_path / "again.nc"))
    now.attrs = {name: value for name, value in now.attrs.items() if name in then.attrs}
    xr.testing.assert_identical(now, then)


def test_a_tree_that_xarray_read_can_be_saved_again(tmp_path):
    interp.open_result(Path(__file__).parent / "format_1" / "exact.nc").save(tmp_path / "first.nc")
    interp.Result(xr.load_datatree(tmp_path / "first.nc")).save(tmp_path / "second.nc")
    assert interp.open_result(tmp_path / "second.nc").to_dict() == interp.open_result(tmp_path / "first.nc").to_dict()


@EACH_FILE
def test_it_still_opens_plots_and_reports(path, cli, tmp_path):
    then, now = (
        pd.read_csv(path.with_suffix(".csv")),
        pd.read_csv(io.StringIO(cli("summary", path, "--format", "csv").out)),
    )
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-12)
    assert cli("plot", path, "-o", "figure.svg").status == cli("report", path, "-o", "report.html").status == 0
    assert "data:image/" in (tmp_path / "report.html").read_text("utf-8")
