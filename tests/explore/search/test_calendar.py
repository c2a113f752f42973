"""`search --no-repeat` and `--avoid`."""

import logging
from collections import Counter

import pytest

import bogglelab
from bogglelab import InputError
from tests import reference
from tests.support import config_of

pytestmark = pytest.mark.slow

GAME = {"rows": 3, "cols": 3, "dictionary": "us", "keep": "longest_length >= 6", "seed": 1}


def test_two_years_share_no_long_word_and_no_board(tmp_path):
    first = bogglelab.search(top=15, no_repeat=5, steps=500, **GAME)
    first.to_csv(file := tmp_path / "first.csv", index=False)
    second = bogglelab.search(top=15, no_repeat=5, avoid=file, steps=500, workers=1, **GAME)
    again = bogglelab.search(top=15, no_repeat=5, avoid=iter(first["board"]), steps=500, **GAME)
    assert second["board"].tolist() == again["board"].tolist()
    words = [word for word in config_of(dictionary="us").rules.words.words if 5 <= len(word) <= 10]
    boards, uses = [*first["board"], *second["board"]], Counter()
    for board in boards:
        letters = set(board.upper())
        uses.update(reference.find_words(board, [w for w in words if letters.issuperset(w)]))
    assert (len(set(boards)), max(uses.values())) == (30, 1)


def test_avoided_boards_count_for_unlikeness_alone():
    first = bogglelab.search(top=5, steps=100, **GAME)
    second = bogglelab.search(top=5, steps=100, avoid=first, **GAME)
    assert len(second) == 5
    assert set(first["board"]).isdisjoint(second["board"])


def test_an_order_that_cannot_be_filled_says_how_many_and_why(caplog):
    caplog.set_level(logging.INFO, "bogglelab")
    game = GAME | {"dictionary": {"cat", "dog"}, "keep": "word_count == 1"}
    assert len(bogglelab.search(top=5, no_repeat=3, steps=60, **game)) == 2
    assert "Found only 2 unlike boards of the 5" in caplog.text
    assert "repeated a word of 3 or more letters" in caplog.text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"no_repeat": 7}, "Give --keep too"),
        ({"avoid": []}, "Give --keep too"),
        ({"no_repeat": 0, "keep": "score > 1"}, "no_repeat"),
        ({"no_repeat": 5, "keep": "score > 1", "require": "house"}, "HOUSE, so it would repeat"),
    ],
)
def test_what_makes_no_calendar_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        bogglelab.search(steps=1, **options)
