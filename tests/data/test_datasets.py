"""`interp datasets`, against a loopback server. No test may use the real address."""

import contextlib
import json
import re
import shlex
import socket
import time

import pandas as pd
import pytest
import xarray as xr
from mirror import published, serving

from interp.datasets import fetch
from interp.datasets.catalogue import DATASETS

FEEDBACKS = "cmip56_forcing_feedback_ecs.json"


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    """Unless a test starts a server, the address is a loopback port on which nothing listens."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("INTERP_MIRROR", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("INTERP_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield tmp_path / "cache"


@pytest.fixture
def server(cache, monkeypatch):
    with serving(monkeypatch) as state:
        yield state


@pytest.fixture
def mirror(server, shared):
    server.files = published(shared)
    return server


def test_the_list_gives_credit_and_needs_no_network(cli, server):
    listed = cli("datasets")
    assert listed.status == 0 and all(name in listed.out and x.credit in listed.out for name, x in DATASETS.items())
    (file,) = json.loads(cli("datasets", "--json").out)["ecs_cmip6"]["published"]
    assert re.fullmatch(rf"https://.*/[0-9a-f]{{40}}/data/feedbacks/{FEEDBACKS}", file["url"])
    assert not server.requests


def test_two_commands_give_the_posterior_of_ecs(cli, mirror):
    fit = ["fit", "correlated_random_effects", "--data", "ecs_cmip6.csv"]
    done = cli("datasets", "ecs_cmip6")
    assert "Zelinka" in done.out and shlex.join(fit) in done.out
    assert mirror.requests == [f"/data/feedbacks/{FEEDBACKS}"]
    # By quadrature, the mean is 3.730 and the sd 1.081.
    found = json.loads(cli(*fit, "--json").out)["summary"]["X"]
    assert (found["mean"], found["sd"]) == pytest.approx((3.730, 1.081), abs=0.09)


def test_each_dataset_agrees_with_its_independent_copy(cli, mirror, shared, tmp_path):
    assert cli("datasets", *DATASETS).status == 0
    for name in ("ecs_cmip5", "ecs_cmip6", "constraints_cmip5", "constraints_cmip6"):
        clean = pd.read_csv(shared / f"data/cmip/{name}.csv")
        made = pd.read_csv(f"{name}.csv", comment="#")[clean.columns]
        pd.testing.assert_frame_equal(made, clean, atol=5e-5, rtol=0)
    xr.testing.assert_allclose(xr.load_dataset("carbon.nc"), xr.load_dataset(shared / "data/cmip/carbon.nc"))
    observed = xr.load_dataset(shared / "data/cmip/gsat_observed.nc")
    xr.testing.assert_allclose(xr.load_dataset("hadcrut.nc")["HadCRUT"], observed["HadCRUT"], atol=1e-6)
    gistemp = pd.read_csv("gistemp.csv", comment="#", index_col="year")["GISTEMP"]
    assert (gistemp[1880], gistemp[2024]) == (-0.18, 1.28)
    for each in DATASETS.values():
        assert each.credit.encode() in (tmp_path / each.file).read_bytes()
        assert not each.spec or cli("check", each.spec, "--data", each.file).status == 0


def test_a_file_is_downloaded_once(cli, mirror):
    assert [cli("datasets", "ecs_cmip5", "ecs_cmip6", "carbon").status for _ in range(2)] == [0, 0]
    assert len(mirror.requests) == 3


def test_a_file_with_other_content_is_kept(cli, mirror, tmp_path):
    (tmp_path / "ecs_cmip6.csv").write_text("mine")
    assert "exists, with other content" in cli("datasets", "ecs_cmip6").err
    assert (tmp_path / "ecs_cmip6.csv").read_text() == "mine"


def test_offline_it_says_where_each_file_goes(cli, cache):
    start, done = time.perf_counter(), cli("datasets", "carbon")
    assert time.perf_counter() - start < 5 and done.status == 2 and "there is no connection" in done.err
    assert all(f"save it as {cache / file.name}" in done.err for file in DATASETS["carbon"].published)


def test_a_file_put_there_by_hand_is_checked_and_used(cli, cache, shared):
    cache.mkdir()
    (cache / FEEDBACKS).write_text("<html>")
    assert "there now is not the published one" in cli("datasets", "ecs_cmip6").err
    (cache / FEEDBACKS).write_bytes((shared / "data/published" / FEEDBACKS).read_bytes())
    assert cli("datasets", "ecs_cmip6").status == 0


@pytest.mark.parametrize(("files", "words"), [({}, "answers 404"), ({FEEDBACKS: b"{}"}, "SHA-256 differs")])
def test_a_wrong_answer_leaves_nothing_behind(cli, server, tmp_path, files, words):
    server.files = files
    done = cli("datasets", "ecs_cmip6")
    assert done.status == 2 and words in done.err
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_silent_server_is_given_up(cli, monkeypatch):
    monkeypatch.setattr(fetch, "SECONDS_OF_SILENCE", 0.1)
    with contextlib.closing(socket.create_server(("127.0.0.1", 0))) as silent:
        monkeypatch.setenv("INTERP_MIRROR", f"http://127.0.0.1:{silent.getsockname()[1]}")
        assert "does not answer" in cli("datasets", "ecs_cmip6").err


def test_slips_are_found_before_any_download(cli, server):
    assert "did you mean `ecs_cmip6`?" in cli("datasets", "carbon", "ecs_cmp6").err
    assert "there is no folder" in cli("datasets", "carbon", "-o", "nowhere").err
    assert not server.requests
