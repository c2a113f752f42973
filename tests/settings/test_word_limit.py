import pytest

from bogglelab import InputError
from bogglelab.settings import words
from bogglelab.settings.config import load_settings


def test_the_limit_on_words_holds_for_a_union(monkeypatch):
    monkeypatch.setattr(words, "MAX_ENTRIES", 64_000)  # above either list, below the two
    with pytest.raises(InputError, match=r"together the lists have 6\d,\d+ words; the limit"):
        load_settings({"boards": {"count": 1}, "rules": {"dictionary": ["us", "uk"]}})
