import pytest
from support.study import blobs

from metaselect.cli.main import main


@pytest.fixture
def table():
    return blobs(0, rows=120, spread=0.5)


@pytest.fixture
def file(table, tmp_path):
    table.to_csv(tmp_path / "data.csv", index=False)
    return tmp_path / "data.csv"


@pytest.fixture
def command(capsys):
    """Runs `metaselect`, and gives its exit status, output and messages."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run
