import textwrap

import pytest

from bogglelab.config.run_config import load_run_config


@pytest.fixture
def load(tmp_path):
    """Load TOML from `study.toml`, beside a tiny `words.txt`."""
    (tmp_path / "words.txt").write_text("at\ncat\ncats\nquiet\n")

    def load(text, overrides=None):
        path = tmp_path / "study.toml"
        path.write_text(textwrap.dedent(text), encoding="utf-8")
        return load_run_config(path, overrides)

    return load


@pytest.fixture
def variant(load):
    """The one variant of a config of ten boards with these dotted lines."""

    def variant(*lines, overrides=None):
        [only] = load("\n".join(["boards.count = 10", *lines]), overrides).variants
        return only

    return variant
