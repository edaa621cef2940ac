import itertools

import pytest


@pytest.fixture
def csv(tmp_path):
    """Writes text, exactly as given, to a new file."""
    numbers = itertools.count(1)

    def write(text):
        path = tmp_path / f"table{next(numbers)}.csv"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return path

    return write


@pytest.fixture
def netcdf(tmp_path):
    numbers = itertools.count(1)

    def write(dataset, **options):
        path = tmp_path / f"arrays{next(numbers)}.nc"
        dataset.to_netcdf(path, engine="netcdf4", **options)
        return path

    return write
