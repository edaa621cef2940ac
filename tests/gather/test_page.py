import re
import shlex

import numpy as np
import xarray as xr
from gather.archive import run, save
from pages import DOCS


def test_the_examples_run(cli, tmp_path):
    def warming(year, *_):
        return 280 + (year > 2014) * 3

    save(tmp_path / "cmip6", run(warming, 1850, 2014), run(warming, 2015, 2100, experiment="ssp585"))
    series = run().mean(["lat", "lon"]).drop_attrs(deep=False)
    save(tmp_path / "series", **{"tas.Amon.A.historical.r1i1p1f1.global": series})
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", (DOCS / "gather.md").read_text("utf-8"), re.DOTALL))
    assert [cli(*shlex.split(line)[1:]).status for line in blocks["sh"].splitlines()] == [0] * 4
    np.testing.assert_allclose(xr.load_dataset("maps.nc").tas, np.full((1, 1, 36, 72), 3))
    exec(blocks["python"], names := {})
    xr.testing.assert_identical(names["gsat"], xr.load_dataset("gsat.nc"))
