import pytest

from bogglelab import InputError
from bogglelab.config import word_keys
from bogglelab.config.run_config import load_run_config


def test_the_limit_on_words_holds_for_a_union(monkeypatch):
    monkeypatch.setattr(word_keys, "MAX_ENTRIES", 64_000)  # above either list, below the two
    with pytest.raises(InputError, match=r"together the lists have 6\d,\d+ words; the limit"):
        load_run_config({"boards": {"count": 1}, "rules": {"dictionary": ["us", "uk"]}})
