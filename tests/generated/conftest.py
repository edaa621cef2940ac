import pytest
from generated.runs import Variety


@pytest.fixture(scope="session")
def new_folder(tmp_path_factory):
    """Hypothesis runs many examples in one test, and each needs a folder."""
    return lambda: tmp_path_factory.mktemp("example")


@pytest.fixture
def variety():
    return Variety()
