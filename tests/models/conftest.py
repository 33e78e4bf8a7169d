import pytest
from support.study import blobs


@pytest.fixture
def table():
    return blobs(0, rows=120, spread=0.5)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model"


@pytest.fixture
def file(table, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"
