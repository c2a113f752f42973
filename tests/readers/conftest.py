import pytest

from bogglelab.config.run_config import load_run_config


def scanned(file, **keys):
    """The source of a run of these boards. `keys` are those of [boards]."""
    return load_run_config({"boards": {"file": file, **keys}}).variants[0].source


@pytest.fixture
def saved(tmp_path):
    """Write text or bytes to a file, with line ends as given."""

    def save(content, name="input.txt"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
