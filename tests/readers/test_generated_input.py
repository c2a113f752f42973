"""Whatever a file holds, a reader gives a sound result or an InputError."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.codec import decode_board
from bogglelab.game.languages import LANGUAGES
from bogglelab.readers.board_items import parse_board
from bogglelab.readers.dice_files import parse_dice, read_dice
from bogglelab.readers.word_lists import FORMS, read_word_list
from tests.readers.reading import read_boards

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
ORDINARY = st.lists(st.sampled_from(["CATS", "tean", "AB/CD", "Quite"]), min_size=1).map("\n".join)
TEXTS = st.text() | FRAGMENTED | VALUES.map(json.dumps) | ORDINARY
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


def for_each_accepted(inputs, read, check):
    """Check what `read` makes of every input that it accepts. It must accept some, and not all."""
    accepted = []

    @settings(max_examples=300)
    @given(inputs)
    def attempt(arguments):
        try:
            result = read(*arguments)
        except InputError:
            accepted.append(False)
        else:
            accepted.append(True)
            check(result, *arguments)

    attempt()
    assert 10 <= accepted.count(True) < len(accepted)


def test_a_word_list_that_is_accepted_has_only_folded_words(path):
    def read(content, alphabet, form, proper_nouns, top):
        path.write_bytes(content)
        return read_word_list(path, alphabet, form=form, proper_nouns=proper_nouns, top=top).words

    def check(words, content, alphabet, *options):
        assert words == sorted(set(words))
        assert all(word.isalpha() and alphabet.fold(word) == word for word in words)

    forms = st.sampled_from([None, *FORMS])
    for_each_accepted(st.tuples(CONTENTS, ALPHABETS, forms, st.booleans(), SIDES), read, check)


def test_a_board_file_that_is_accepted_has_sound_boards_of_the_shape_asked_for(path):
    def read(content, alphabet, rows, cols):
        path.write_bytes(content)
        return list(read_boards(path, alphabet, rows=rows, cols=cols))

    def check(chunks, content, alphabet, rows, cols):
        for boards in chunks:
            assert boards.shape == (rows or boards.shape.rows, cols or boards.shape.cols)
            assert boards.codes.shape == (len(boards), boards.shape.cells)
            assert_sound(boards.tiles, alphabet)

    for_each_accepted(st.tuples(CONTENTS, ALPHABETS, SIDES, SIDES), read, check)


def test_a_typed_board_that_is_accepted_reads_back_from_its_stored_form():
    def read(text, alphabet, rows, cols):
        return parse_board(text, alphabet, rows=rows, cols=cols)

    def check(board, text, alphabet, *sides):
        assert_sound(board.tiles, alphabet)
        assert parse_board(str(board), alphabet, cols=board.shape.cols) == board
        assert decode_board(str(board)) == board

    for_each_accepted(st.tuples(TEXTS, ALPHABETS, SIDES, SIDES), read, check)


def assert_sound_dice(dice, given, alphabet):
    assert dice
    for die in dice:
        assert_sound(die, alphabet)


def test_a_dice_file_that_is_accepted_has_sound_faces(path):
    def read(content, alphabet):
        path.write_bytes(content)
        return read_dice(path, alphabet)

    for_each_accepted(st.tuples(CONTENTS, ALPHABETS), read, assert_sound_dice)


def test_listed_dice_that_are_accepted_have_sound_faces():
    items = st.lists(TEXTS | VALUES, min_size=1, max_size=3)
    for_each_accepted(st.tuples(items, ALPHABETS), parse_dice, assert_sound_dice)
