import pytest

import bogglelab
from tests.runner.runs import WORDS


@pytest.fixture(scope="session")
def word_list(tmp_path_factory):
    path = tmp_path_factory.mktemp("inputs") / "few.txt"
    path.write_text("\n".join(WORDS))
    return path


@pytest.fixture(scope="session")
def small_run(word_list, tmp_path_factory):
    """A run of 500 boards, whose config has the metric `dud`."""
    config = {"boards": {"count": 500, "seed": 1}, "metrics": {"dud": "word_count < 2"}}
    out = tmp_path_factory.mktemp("runs") / "small"
    return bogglelab.run(config, out=out, dictionary=word_list, workers=1, progress=False)
