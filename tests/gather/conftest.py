import pytest
from gather.archive import save

import interp


@pytest.fixture
def gathered(tmp_path_factory):
    """Saves datasets in a new folder, and gathers it."""
    return lambda *datasets, **how: interp.gather(save(tmp_path_factory.mktemp("archive"), *datasets), **how)
