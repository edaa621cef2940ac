"""Result files that earlier releases wrote, from synthetic data, each beside the table that its release printed."""

import io
from pathlib import Path

import pandas as pd
import pytest

FILES = sorted(Path(__file__).parent.glob("format_*/*.nc"))


def test_there_are_some():
    assert len(FILES) >= 4


@pytest.mark.parametrize("path", FILES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_it_still_opens_plots_and_reports(path, cli, tmp_path):
    then, now = (
        pd.read_csv(path.with_suffix(".csv")),
        pd.read_csv(io.StringIO(cli("summary", path, "--format", "csv").out)),
    )
    pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-12)
    assert cli("plot", path, "-o", "figure.svg").status == cli("report", path, "-o", "report.html").status == 0
    assert "data:image/" in (tmp_path / "report.html").read_text("utf-8")
