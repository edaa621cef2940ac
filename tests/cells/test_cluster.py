"""A real cluster of separate processes on the loopback interface. All data are synthetic."""

import os
import signal
import socket

import pytest
import xarray as xr
from cells.grids import RANDOM, WEIGHTED, grid
from gather import archive

import interp
from interp import workers
from interp.cells import chunks, run

distributed = pytest.importorskip("distributed")


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster, set_as_default=False) as client:
        yield client


def test_a_worker_killed_in_mid_run_changes_nothing(client, cli, tmp_path, monkeypatch):
    grid().to_netcdf("grid.nc")
    (tmp_path / "random.interp").write_text(RANDOM)
    here = interp.load("random.interp").fit_by("lat,lon", "grid.nc", draws=400).maps
    monkeypatch.setattr(chunks, "MOST_CELLS", 1)
    processes, killed = client.run(os.getpid), []

    def killing(*given, real=run.each_done):
        for done in real(*given):
            if not killed and (busy := [address for address, tasks in client.processing().items() if tasks]):
                killed.append(processes[busy[0]])
                os.kill(killed[0], signal.SIGKILL)
            yield done

    monkeypatch.setattr(run, "each_done", killing)
    options = "--by", "lat,lon", "--draws", 400, "--scheduler", client.scheduler.address, "-o", "cells.zarr"
    assert cli("fit", "random.interp", "--data", "grid.nc", *options).status == 0
    xr.testing.assert_equal(interp.open_result("cells.zarr").maps, here)
    client.wait_for_workers(2)
    assert killed and killed[0] not in client.run(os.getpid).values()


def test_verify_gives_the_same_cases(client, tmp_path):
    grid().to_netcdf(path := tmp_path / "grid.nc")
    observed = "data obs; obs ~ N(X, 0.3^2); analog obs = y_m; analog X = y_m"
    specs, select = [interp.parse(WEIGHTED), interp.parse(RANDOM + observed)], {"lat": 0, "lon": 90}
    here, there = (interp.verify(specs, path, select=select, scheduler=each) for each in (None, client))
    xr.testing.assert_equal(here.cases, there.cases)


def test_gather_gives_the_same_file(client, tmp_path, tmp_path_factory):
    folder = archive.save(tmp_path, *(archive.run(model=name) for name in ("A", "B", "C")))
    for _ in ("new", "replaced"):
        there = interp.gather(folder, tmp_path_factory.getbasetemp() / "gathered.zarr", scheduler=client)
        xr.testing.assert_equal(there, interp.gather(folder))


def test_a_fault_on_a_worker_is_the_usual_error(client):
    with pytest.raises(interp.InterpError, match="does not give a number"):
        interp.verify(interp.parse(WEIGHTED, set="w_m = -1"), grid(), select={"lat": 0, "lon": 0}, scheduler=client)


def test_no_scheduler_at_the_address(monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed, pytest.raises(interp.InterpError, match="cannot reach a Dask scheduler"):
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        interp.parse(WEIGHTED).fit_by("lat,lon", grid(), scheduler=address)
