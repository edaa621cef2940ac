"""Times `interp gather` on synthetic archives of growing size, beside plain xarray: python benchmarks/gather.py.

A run is 100 years of compressed monthly fields of 96 by 192 cells, in two files. Processor time is in brackets, and
memory is the peak of the largest process.
"""

import contextlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RUNS = (4, 16, 64)
MAKE = """
import numpy as np, xarray as xr
for first in (1900, 1950):
    time = xr.date_range(f"{first}-01-01", periods=600, freq="MS", calendar="noleap").shift(14, "D")
    lat, lon = np.linspace(-89.0625, 89.0625, 96), np.arange(192) * 1.875
    noise = np.random.default_rng(first).normal(size=(600, 96, 192))
    tas = (250 + 50 * np.cos(np.radians(lat))[:, None] + noise).astype("f4")
    data = xr.Dataset({"tas": (("time", "lat", "lon"), tas, {"units": "K"})}, {"time": time, "lat": lat, "lon": lon})
    data.to_netcdf(f"{first}", encoding={"tas": {"zlib": True, "complevel": 1, "chunksizes": (1, 96, 192)}})
"""
XARRAY = """
import glob, numpy as np, xarray as xr
means = []
for run in sorted({name.rpartition("_")[0] for name in glob.glob("archive/*.nc")}):
    tas = xr.open_mfdataset(f"{run}_*.nc", chunks={"time": 120}).tas
    series, days = tas.weighted(np.cos(np.radians(tas.lat))).mean(["lat", "lon"]).load(), tas.time.dt.days_in_month
    means.append((series * days).groupby("time.year").sum() / days.groupby("time.year").sum())
xr.concat(means, "run").to_netcdf("plain.nc")
"""
AGREE = """
import xarray as xr
assert abs(xr.load_dataset("out.nc").tas.values[:, 0] - xr.load_dataarray("plain.nc").values).max() < 1e-4
"""
GATHER = ["-m", "interp", "gather", "archive"]
CASES = {
    "`gather`": [*GATHER, "-o", "out.nc"],
    "`--workers 1`": [*GATHER, "-o", "out.nc", "--workers", "1"],
    "`--grid 2.5`": [*GATHER, "-o", "fields.nc", "--grid", "2.5"],
    "`open_mfdataset`": ["-c", XARRAY],
}


def measure(*arguments):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return (
        f"{time.perf_counter() - start:.1f} s ({usage.ru_utime + usage.ru_stime:.1f}), {usage.ru_maxrss / 1024:.0f} MB"
    )


def main():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        measure("-c", MAKE)
        Path("archive").mkdir()
        print(f"| archive | {' | '.join(CASES)} |\n|{'---|' * (len(CASES) + 1)}")
        for runs in RUNS:
            for run in range(runs):
                for first in ("1900", "1950"):
                    shutil.copy(first, f"archive/tas_Amon_M{run}_historical_r1i1p1f1_{first}.nc")
            size = sum(path.stat().st_size for path in Path("archive").iterdir()) / 1e9
            cells = " | ".join(measure(*case) for case in CASES.values())
            print(f"| {runs} runs, {size:.1f} GB | {cells} |", flush=True)
            measure("-c", AGREE)


if __name__ == "__main__":
    main()
