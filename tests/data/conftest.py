import pytest
from support.openml_server import OpenMLServer

from metaselect.data.spec import OpenMLSettings


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes as a file, and gives its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def server():
    with OpenMLServer() as running:
        yield running


@pytest.fixture
def settings(server, tmp_path, monkeypatch):
    monkeypatch.setattr("metaselect.data.sources.openml.client.ATTEMPTS", 1)  # Each retry waits.
    return OpenMLSettings(server=server.url, cache=tmp_path / "cache")
