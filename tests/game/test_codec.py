import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.board import Board, Boards, Shape
from bogglelab.game.codec import decode_board, decode_boards
from bogglelab.generate.board_text import board_strings

TILES = ["A", "Q", "Qu", "Ing", "Ers", "Ñ", "Й", "#", "?", "(I|S)", "(Qu|Z)"]


@st.composite
def same_shaped_boards(draw):
    shape = Shape(draw(st.integers(1, 4)), draw(st.integers(1, 4)))
    cells = st.tuples(*[st.sampled_from(TILES)] * shape.cells)
    return [Board(shape, tiles) for tiles in draw(st.lists(cells, min_size=1, max_size=5))]


@given(same_shaped_boards())
def test_boards_come_back_as_they_were_stored(boards):
    texts = board_strings(Boards.of(boards))
    assert texts.to_pylist() == list(map(str, boards))
    assert list(map(decode_board, texts.to_pylist())) == boards
    assert list(decode_boards(texts)) == list(decode_boards(texts.to_pylist())) == boards


@pytest.mark.parametrize(
    ("text", "shape", "tiles"),
    [
        ("Ing/Ers", (2, 1), ("Ing", "Ers")),
        ("CAT/", (1, 3), ("C", "A", "T")),
        ("Q(I|S)/#?", (2, 2), ("Q", "(I|S)", "#", "?")),
    ],
)
def test_the_stored_form_has_one_reading(text, shape, tiles):
    assert decode_board(text) == Board(Shape(*shape), tiles)


@pytest.mark.parametrize(
    "text", ["", "CAT", "ca/ts", "CA/T", "CA/TS/", "C A/T S", "C4/TS", "A(/)B"]
)
def test_any_other_text_is_refused(text):
    with pytest.raises(ValueError, match=r"stored form|shape"):
        decode_board(text)
    with pytest.raises(ValueError, match=r"stored form|shape"):
        decode_boards(pa.array(["CA/TS", text]))
