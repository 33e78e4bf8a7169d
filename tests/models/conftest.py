import pytest
from support.study import blobs


@pytest.fixture
def table():
    return blobs(0, rows=120, spread=0.5)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"
