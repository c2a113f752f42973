import pytest

from tests.support import config_of


@pytest.fixture(scope="session")
def word_file(tmp_path_factory):
    """Write the words of `us` that use only some letters, so that solvers are quick to build."""

    words = config_of(dictionary="us").rules.words.words
    folder = tmp_path_factory.mktemp("words")

    def write(letters, longest=30):
        path = folder / f"{letters}-{longest}.txt"
        chosen = (word for word in words if set(word) <= set(letters) and len(word) <= longest)
        path.write_text("\n".join(chosen))
        return str(path)

    return write
