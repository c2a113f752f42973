"""Whatever a file holds, a reader gives a sound result or an InputError."""

import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import LANGUAGES
from bogglelab.readers.board_files import read_boards
from bogglelab.readers.board_items import parse_board
from bogglelab.readers.dice_files import parse_dice, read_dice
from bogglelab.readers.word_lists import FORMS, read_word_list

FRAGMENTS = [
    *"aAqQuUßİıéЙ#/,;:|?()_.·\t\n\n\n\r  \"'[]{}-=04\0\xa0\u0301\ufeff\x1c",
    *["cats", "CATS", "Cats", "Qu", "CA/TS", "a b c d", "abcdefghi", "\n\n", "2 2\n", "---"],
    *["word", "count", "total", "board", "grid", "faces", "Die 1", "Game 2", " # note", "sep=,"],
]
KEYS = st.sampled_from(["word", "words", "board", "boards", "dice", "faces", "1", "cat", ""])
FRAGMENTED = st.lists(st.sampled_from(FRAGMENTS), max_size=30).map("".join)
VALUES = st.recursive(
    st.none() | st.integers() | st.sampled_from(FRAGMENTS) | FRAGMENTED,
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
TEXTS = st.text() | FRAGMENTED | VALUES.map(json.dumps)
STARTS = st.sampled_from([b"", b"\x1f\x8b", b"\xff\xfe", b"\xff\xfe\0\0", b"PAR1\x15", b"\xfd7zXZ"])
CONTENTS = TEXTS.map(str.encode) | st.builds(bytes.__add__, STARTS, st.binary())
ALPHABETS = st.builds(Alphabet, st.sampled_from(list(LANGUAGES)), q_is_qu=st.booleans())
SIDES = st.none() | st.integers(1, 4)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("generated") / "input"


def assert_sound(tiles, alphabet):
    assert tiles
    assert [alphabet.tile(tile) for tile in tiles] == list(tiles)


@given(CONTENTS, ALPHABETS, st.sampled_from([None, *FORMS]), st.booleans(), SIDES)
def test_word_lists(path, content, alphabet, form, proper_nouns, top):
    path.write_bytes(content)
    with suppress(InputError):
        words = read_word_list(path, alphabet, form=form, proper_nouns=proper_nouns, top=top).words
        assert words == sorted(set(words))
        assert all(word.isalpha() and alphabet.fold(word) == word for word in words)


@given(CONTENTS, ALPHABETS, SIDES, SIDES)
def test_board_files(path, content, alphabet, rows, cols):
    path.write_bytes(content)
    with suppress(InputError):
        for boards in read_boards(path, alphabet, rows=rows, cols=cols):
            assert boards.shape == (rows or boards.shape.rows, cols or boards.shape.cols)
            assert boards.codes.shape == (len(boards), boards.shape.cells)
            assert_sound(boards.tiles, alphabet)


@given(TEXTS, ALPHABETS, SIDES, SIDES)
def test_typed_boards(text, alphabet, rows, cols):
    with suppress(InputError):
        board = parse_board(text, alphabet, rows=rows, cols=cols)
        assert_sound(board.tiles, alphabet)
        assert parse_board(str(board), alphabet, cols=board.shape.cols) == board


@given(CONTENTS, ALPHABETS)
def test_dice_files(path, content, alphabet):
    path.write_bytes(content)
    with suppress(InputError):
        for die in read_dice(path, alphabet):
            assert_sound(die, alphabet)


@given(st.lists(TEXTS | VALUES, max_size=3), ALPHABETS)
def test_listed_dice(items, alphabet):
    with suppress(InputError):
        for die in parse_dice(items, alphabet):
            assert_sound(die, alphabet)
