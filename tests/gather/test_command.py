import json
import tracemalloc

import numpy as np
import pytest
import xarray as xr
from gather.archive import fixed, run, save

import interp
from interp.gathering import filling, reduce


@pytest.fixture
def archive(tmp_path):
    runs = [run(lambda y, *_, n=n: 280 + (1 + n) * (y - 2000), model=model) for n, model in enumerate("ABC")]
    credited = runs[0].assign_attrs(institution_id="Synthetic Centre", license="CC0", tracking_id="abc")
    return save(tmp_path / "archive", credited, *runs[1:], orog=fixed(runs[0], "orog", 0.0, "m"))


def test_the_result_is_credited_and_can_be_fitted(cli, archive):
    done = cli("gather", archive, "--baseline", "2000", "-o", "cmip.nc", "--json")
    assert json.loads(done.out)["variables"]["tas"] == {"sizes": {"model": 3, "member": 1, "year": 3}, "units": "K"}
    made = xr.load_dataset("cmip.nc")
    assert (made.credit, made.license) == ("A: Synthetic Centre", "CC0")
    assert made.input_files.splitlines() == ["file0.nc abc", "file1.nc", "file2.nc"]
    xr.testing.assert_identical(made, interp.gather(archive, baseline=2000))
    spec = interp.parse("""
        index m = model; index j = member in m; index t = year[2002]
        data T_mjt from tas
        warming = mean(mean(mean(T_mjt, t), j), m)
        target warming
    """)
    assert spec.fit("cmip.nc").table().to_frame()["mean"].item() == pytest.approx(4)


def test_only_an_earlier_result_is_replaced(cli, archive):
    before = (archive / "file0.nc").read_bytes()
    assert "was not written by gather" in cli("gather", archive, "-o", archive / "file0.nc").err
    assert (archive / "file0.nc").read_bytes() == before
    out = archive / "cmip.nc"
    assert [cli("gather", archive, "-o", out).status for _ in range(2)] == [0, 0]
    before, late = out.read_bytes(), run(model="D")
    late.tas[-1, 0, 0] = 1e20
    save(archive, late)
    names = sorted(archive.iterdir())
    assert cli("gather", archive, "-o", out).status == 2
    assert (out.read_bytes(), sorted(archive.iterdir())) == (before, names)


def test_unreadable_files_are_named_and_can_be_skipped(cli, archive):
    run(model="D").to_netcdf(archive / "classic.nc", format="NETCDF3_CLASSIC")
    for name, content in {
        "empty.nc": b"",
        "page.nc": b"<html>404</html>",
        "cut.nc": (archive / "file0.nc").read_bytes()[:5000],
        "classic.nc": (archive / "classic.nc").read_bytes()[:5000],
        "._file0.nc": b"left by macOS",
    }.items():
        (archive / name).write_bytes(content)
    (archive / "link.nc").symlink_to("nowhere")
    refused, skipped = cli("gather", archive, "-o", "x.nc"), cli("gather", archive, "-o", "x.nc", "--skip-bad")
    assert (refused.status, skipped.status) == (2, 0)
    assert "--skip-bad" in refused.err
    assert "._file0" not in refused.err
    made = xr.load_dataset("x.nc")
    for name in ("empty.nc", "page.nc", "cut.nc", "classic.nc", "link.nc"):
        assert all(name in text for text in (refused.err, skipped.err, made.left_out))
    assert made.model.values.tolist() == ["A", "B", "C"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--season winter", "not a season"),
        ("--years 2002..2000", "not a range of years"),
        ("--years 1900..1910", "no whole year in 1900-1910"),
        ("--average", "needs the years"),
        ("--region NEU", "srex:NEU"),
        ("--region ar6:NEU", "do not come with interp"),
        ("--region 30,60,0,40", "not a region"),
        ("--region 5S-5N,120W-170W", "the long way round"),
        ("--region 0-100N", "beyond the globe"),
        ("--region a=0-5N --region a=5N-9N", "two regions"),
        ("--grid 7", "divisor of 180"),
        ("--grid nan", "divisor of 180"),
        ("--units mm/day", "cannot be put in mm/day"),
        ("--select model=Z", "no file has the model `Z`"),
        ("--select colour=red", "cannot be selected by"),
        ("--variable pr", "no file has the variable `pr`"),
        ("--exclude nothing", "matches no file"),
        ("--pattern {model}.txt", "matches no file"),
        ("--pattern {modle}.nc", "did you mean `model`"),
        ("--workers 0", "at least 1"),
        ("absent.nc", "no file or folder absent.nc"),
        ("-o x.csv", "writes netCDF"),
    ],
)
def test_bad_calls(cli, archive, tmp_path, options, message):
    done = cli("gather", archive, "-o", "x.nc", *options.split())
    assert done.status == 2
    assert message in done.err
    assert list(tmp_path.iterdir()) == [archive]


def test_blocks_batches_and_workers_change_nothing(archive, monkeypatch):
    noise = run(lambda *_: np.random.default_rng(0).uniform(270, 290, (36, 6, 6)), model="D")
    noise.tas.encoding = {"zlib": True, "chunksizes": (7, 6, 6)}
    how = {"files": save(archive, noise), "season": "ANN,DJF", "grid": 45}
    expected = interp.gather(**how)
    xr.testing.assert_identical(interp.gather(**how, workers=2), expected)
    monkeypatch.setattr(reduce, "BLOCK_VALUES", 5 * 36)
    monkeypatch.setattr(filling, "_BATCH_RUNS", 1)
    xr.testing.assert_allclose(interp.gather(**how, out=archive / "out.nc"), expected)


def test_memory_does_not_grow_with_the_archive(tmp_path, monkeypatch):
    monkeypatch.setattr(filling, "_BATCH_VALUES", 100_000)

    def peak(runs):
        folder = save(tmp_path / str(runs), *(run(last=2019, model=f"M{n}") for n in range(runs)))
        tracemalloc.start()
        try:
            interp.gather(folder, folder / "out.nc", grid=2)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(1)
    assert peak(12) < 1.05 * peak(3)


def test_files_that_the_caller_holds_open(archive):
    with xr.open_dataset(archive / "file0.nc") as held:
        assert [interp.gather(archive).tas[0, 0, 0].item() for _ in range(2)] == pytest.approx([280, 280])
        assert held.tas.mean() == 281
