import random
from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Shape
from bogglelab.readers.board_items import parse_board, parse_boards
from bogglelab.readers.tables import CHUNK

ENGLISH = Alphabet()
PLAIN_Q = Alphabet(q_is_qu=False)
BOARD = "CATS/QuIEN/ROLP/MUGE"


def texts(items, alphabet=ENGLISH, **shape):
    return [str(board) for chunk in parse_boards(items, alphabet, **shape) for board in chunk]


@pytest.mark.parametrize(
    "text",
    [
        BOARD,
        "CATS/QIEN/ROLP/MUGE/",
        "CATS/QUIEN/ROLP/MUGE",
        "cats/quien/rolp/muge",
        "cats/Quien/rolp/muge",
        "Cats Quien Rolp Muge",
        "Cats/Qien/Rolp/Muge",
        "Catsqienrolpmuge",
        "CATSQuIENROLPMUGE",
        "CATSQUIENROLPMUGE",
        "  cats | qien | rolp | muge ",
        "c a t s qu i e n r o l p m u g e",
        "C,A,T,S / QU,I,E,N / R,O,L,P / M,U,G,E",
        "cats\nqien\nrolp\nmuge\n",
        "4 4\r\nC A T S\r\nQu I E N\r\nR O L P\r\nM U G E",
        '["cats", "qien", "rolp", "muge"]',
        "[['c','a','t','s'], ['qu','i','e','n'], ['r','o','l','p'], ['m','u','g','e']]",
        "çàts/qie\u0301n/rolp/muge",
    ],
)
def test_ways_of_typing_a_board_agree(text):
    assert str(parse_board(text, ENGLISH)) == BOARD
    assert texts([text] * 60) == texts(pa.array([text] * 60)) == [BOARD] * 60


@pytest.mark.parametrize(
    ("text", "shape", "expected"),
    [
        ("quitabcdefghijkl", {}, "QuUIT/ABCD/EFGH/IJKL"),
        ("quitsabcdefghijkl", {}, "QuITS/ABCD/EFGH/IJKL"),
        ("perslatesind", {"rows": 3}, "PERS/LATE/SIND"),
        ("perslatesind", {"cols": 3}, "PER/SLA/TES/IND"),
        ("quit", {"rows": 1, "cols": 3}, "QuIT/"),
        ("th er in an", {"rows": 2, "cols": 2}, "ThEr/InAn"),
        ("Th Er In An", {}, "ThEr/InAn"),
        ("Ing/Ers", {"cols": 1}, "Ing/Ers"),
        ("Ing/Ers", {}, "ING/ERS"),
        ("abcdefghi\njklmnoprs", {}, "ABCDEFGHI/JKLMNOPRS"),
        ("#at\nc#t\n###", {}, "#AT/C#T/###"),
    ],
)
def test_the_shape_decides_what_the_letters_leave_open(text, shape, expected):
    assert str(parse_board(text, ENGLISH, **shape)) == expected


@pytest.mark.parametrize(
    ("text", "shape", "message"),
    [
        ("", {}, "empty"),
        ("CATS/QuIE/ROLP/MUGE", {}, "row 2 has 3 tiles and row 1 has 4"),
        ("CATS//ROLP", {}, "row 2 is empty"),
        ("CA1S/QIEN", {}, '"1" is not a letter'),
        ("cats-qien-rolp-muge", {}, '"-" is not a letter'),
        ("perslatesind", {}, "12 tiles do not make a square.*rows and cols"),
        ("cats q ien rolp", {}, "equally long"),
        ("a,b,,c,d", {}, "5 tiles"),
        ("games.csv", {}, "name of a file"),
        (BOARD, {"rows": 5}, "4×4, which does not fit rows = 5"),
        ("AThing/BC", {}, "at most 4 letters"),
        ("CA/TS\nDO/GS", {}, "several boards"),
        ("A" * 101**2, {}, "10,000 cells"),
        ("A" * 10**6, {}, "10,000 cells"),
        ("".join(map(chr, range(0x4E00, 0x4F00))), {}, "255 distinct tiles"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_boards_are_refused_with_the_reason(text, shape, message):
    with pytest.raises(InputError, match=message):
        parse_board(text, ENGLISH, **shape)


def test_the_largest_board_is_accepted():
    assert parse_board("a" * 10_000, ENGLISH).shape == (100, 100)


@st.composite
def boards_of_one_shape(draw, tiles):
    shape = Shape(draw(st.integers(1, 4)), draw(st.integers(1, 4)))
    cells = st.tuples(*[st.sampled_from(tiles)] * shape.cells)
    return [Board(shape, board) for board in draw(st.lists(cells, min_size=1, max_size=5))]


@pytest.mark.parametrize(
    ("alphabet", "tiles"),
    [
        (ENGLISH, ["A", "U", "Qu", "Th", "Ing", "Tion", "#", "?", "(I|S)", "(Qu|Th)"]),
        (PLAIN_Q, ["Q", "U", "Qu", "I"]),
        (Alphabet("es"), ["Ñ", "N", "Ll", "Ño", "#"]),
        (Alphabet("tr"), ["I", "İ", "Kı", "Ki", "Ş"]),
        (Alphabet("ru"), ["Й", "И", "Ст", "#"]),
    ],
)
@given(data=st.data())
def test_stored_boards_come_back_exactly(alphabet, tiles, data):
    boards = data.draw(boards_of_one_shape(tiles))
    stored, shape = [str(board) for board in boards], boards[0].shape
    hint = {"cols": 1} if shape.cols == 1 else {}  # "Ing/" is otherwise merely Capitalised
    assert [parse_board(text, alphabet, **hint) for text in stored] == boards
    assert texts(stored * 60, alphabet, **hint) == stored * 60


@pytest.mark.parametrize(
    "signs", ["AQUaqu#/", "ABC/Qu", "abqu ,/", "ЙйAb_?/", ["A", "b", "(I|s)", "/", "(", " "]]
)
def test_boards_read_together_are_what_they_are_alone(signs):
    rng, alone = random.Random(str(signs)), {}
    texts_tried = {"".join(rng.choices(signs, k=rng.randint(1, 7))) for _ in range(1500)}
    for text in sorted(texts_tried):
        with suppress(InputError):
            alone[text] = str(parse_board(text, PLAIN_Q))
    assert len(alone) > 100
    assert texts(list(alone), PLAIN_Q) == list(alone.values())
    square = next(text for text, board in alone.items() if len(board) == 5 and board[2] == "/")
    for text in rng.sample(sorted(texts_tried), 80):
        if text in alone:
            assert texts([square] * 60 + [text], PLAIN_Q)[-1] == alone[text]
        else:
            with pytest.raises(InputError, match="position 60"):
                texts([square] * 60 + [text], PLAIN_Q)


def test_a_plain_q_before_a_u_stays_two_tiles():
    text = "CATS/QUIE/ROLP/MUGE"
    assert parse_board(text, PLAIN_Q).tiles[4:6] == ("Q", "U")
    assert texts([text], PLAIN_Q) == [text]
    assert texts([text]) == ["CATS/QuUIE/ROLP/MUGE"]


@pytest.mark.parametrize(
    "container",
    [
        list,
        iter,
        np.array,
        pa.array,
        lambda x: pa.chunked_array([x[:1], x[1:]]),
        pd.Series,
        pd.Index,
        lambda x: pd.Series(x, index=[9, 5, 7], dtype="category"),
    ],
)
def test_any_container_keeps_its_order_across_shapes(container):
    assert texts(container([BOARD, "ca ts", BOARD])) == [BOARD, "CA/TS", BOARD]


def test_nested_lists_are_tiles_as_given():
    grid = [["th", "a"], ["q", "#"]]
    assert (
        texts([grid, np.array(grid), ["ca", "ts"], list("cats")]) == ["ThA/Qu#"] * 2 + ["CA/TS"] * 2
    )


def test_chunks_are_bounded():
    assert [len(chunk) for chunk in parse_boards([BOARD] * (CHUNK + 1), ENGLISH)] == [CHUNK, 1]


@pytest.mark.parametrize("bad", [None, float("nan"), 7, b"CA/TS", "CA/T", [], [[]], [["a"], [1]]])
def test_a_bad_item_is_named_by_its_position(bad):
    with pytest.raises(InputError, match="position 2"):
        texts(["CA/TS", "DO/GS", bad])


@pytest.mark.parametrize("container", [list, pa.array])
def test_many_lists_are_read_as_one_is(container):
    grid = [["th", "a", ""], ["q", "#", "E"]]
    assert texts(container([grid] * 60)) == ["ThA#/Qu#E"] * 60
    assert texts(container([["cat", "quit"]] * 60)) == ["CAT/QuIT"] * 60
    with pytest.raises(InputError, match="position 0"):
        texts(container([["CA/TS", "DO/GS"]] * 60))
