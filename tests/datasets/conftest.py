import pytest


@pytest.fixture
def copy(tmp_path, monkeypatch, empty_cache):
    """Writes made-up files into an empty data folder, and returns the path of each."""
    home = tmp_path / "data"
    monkeypatch.setenv("GIBENCH_DATA", str(home))

    def write(name, content=""):
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
