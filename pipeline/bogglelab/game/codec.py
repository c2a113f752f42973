"""The stored form of a board, such as `CATS/QuIEN/ROLP/MUGE`, and its strict decoder.

A slash ends each row but the last, and also a lone row. A tile is a capital and any small letters,
a `#`, a `?`, or a choice such as `(I|S)`. Nothing here guesses: that is for `readers`, and only for
text that a user wrote. `str(board)` encodes one board, and `generate.board_text` many at once.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import continues_tile
from bogglelab.game.arrays import CodePoints, distinct, encoding_of, look_up, ranges, to_code_points
from bogglelab.game.board import Board, Boards, Shape, tile_set
from bogglelab.messages import excerpt

if TYPE_CHECKING:
    import pyarrow as pa

_SIGN = re.compile(r"\([^()]*\)|.", re.DOTALL)
_TILE = re.compile(r"[#?]|[^\W\d_]{1,4}|\([^\W\d_]{1,4}(\|[^\W\d_]{1,4})+\)")


class WrittenTiles(NamedTuple):
    """Boards of one shape, split into tiles that have not been checked yet."""

    shape: Shape
    texts: list[str]  # may include some that no cell uses
    cells: NDArray[np.integer]  # [board, cell]: a position in `texts`


def split_row(row: str) -> list[str]:
    """Split one row into its tiles. Small letters continue the tile of a capital before them."""
    tiles: list[str] = []
    for sign in _SIGN.findall(row):
        follows_capital = (
            bool(tiles) and tiles[-1][0].isalpha() and not continues_tile(tiles[-1][0])
        )
        if follows_capital and continues_tile(sign[0]):
            tiles[-1] += sign
        else:
            tiles.append(sign)
    return tiles


def decode_board(text: str) -> Board:
    """Decode one board. Raise ValueError unless the text is exactly what `str(board)` gives."""
    rows = [split_row(row) for row in text.removesuffix("/").split("/")]
    board = Board(Shape(len(rows), len(rows[0])), tuple(chain.from_iterable(rows)))
    if not board.tiles or len(board.tiles) != board.shape.cells or str(board) != text:
        raise ValueError("its rows are not in stored form")
    _check_tiles(set(board.tiles))
    return board


def decode_boards(texts: "Sequence[str] | pa.Array") -> Boards:
    """Decode one or more boards of one shape. Raise ValueError unless all are in stored form."""
    text, offsets = join_texts(texts)
    shape, written, cells = split_boards(text, offsets, decode_board(text[: offsets[1]]).shape)
    used = distinct(cells, len(written))
    tiles = tile_set(written[position] for position in used)
    _check_tiles(tiles)
    codes = np.zeros(len(written), np.uint8)
    codes[used] = [tiles.index(written[position]) for position in used]
    return Boards(shape, tiles, look_up(codes, cells))


def join_texts(texts: "Sequence[object] | pa.Array") -> tuple[str, NDArray[np.int64]]:
    """Return the texts as one, and where each starts. An item that is not text counts as empty."""
    if isinstance(texts, Sequence):
        strings = [text if isinstance(text, str) else "" for text in texts]
        return "".join(strings), np.cumsum([0, *map(len, strings)])

    import pyarrow.compute as pc

    texts = texts.cast("large_string")
    if texts.null_count:
        texts = texts.fill_null("")
    offsets = np.frombuffer(texts.buffers()[1], np.int64, len(texts) + 1, 8 * texts.offset)
    text = str(texts.buffers()[2][offsets[0] : offsets[-1]], "utf-8")
    if text.isascii():
        return text, offsets - offsets[0]
    return text, np.append(0, np.cumsum(pc.utf8_length(texts)))


def split_boards(
    text: str, offsets: NDArray[np.int64], shape: Shape, *, has_slashes: bool = True
) -> WrittenTiles:
    """Split many joined boards into tiles with array operations.

    Raise ValueError unless each has that shape, with slashes between its rows or else with none.
    """
    signs = to_code_points(text)
    continues = np.array([continues_tile(chr(code)) for code in range(int(signs.max()) + 1)])
    is_inner = look_up(continues, signs)  # whether a sign is inside a tile, and not its first
    if "(" in text:
        depth = np.cumsum((signs == ord("(")).view(np.int8) - (signs == ord(")")))
        is_inner[1:] |= depth[:-1] > 0
    template = shape.written("." * shape.cells) if has_slashes else "." * shape.cells
    inner = np.flatnonzero(is_inner)
    lengths = np.diff(offsets - np.searchsorted(inner, offsets))
    if (lengths != len(template)).any() or is_inner[offsets[:-1]].any():
        raise ValueError("the boards differ in shape")

    firsts = np.flatnonzero(np.diff(inner, prepend=-2) > 1)  # of each long tile, in `inner`
    starts, sizes = inner[firsts] - 1, np.diff(firsts, append=len(inner)) + 1
    numbers, texts = number_long_tiles(signs, starts, sizes)
    cells = signs[~is_inner].astype(np.min_scalar_type(len(texts)), copy=False)
    cells[starts - firsts] = numbers
    cells = cells.reshape(-1, len(template))
    is_cell = to_code_points(template) == ord(".")
    if (cells[:, ~is_cell] != ord("/")).any():
        raise ValueError("the boards differ in shape")
    return WrittenTiles(shape, texts, cells.compress(is_cell, 1))


def number_long_tiles(
    signs: CodePoints, starts: NDArray[np.integer], lengths: NDArray[np.int64]
) -> tuple[NDArray[np.integer], list[str]]:
    """Number the tiles of several signs, above every code point. Also return each number's text."""
    singles = list(map(chr, range(int(signs.max()) + 1)))
    offsets = np.append(0, np.cumsum(lengths))
    numbers, texts = number_texts(signs[ranges(starts, lengths)], offsets)
    return len(singles) + numbers, singles + texts


def number_texts(
    signs: CodePoints, offsets: NDArray[np.int64]
) -> tuple[NDArray[np.int32], list[str]]:
    """Cut the signs into texts at the offsets. Return each one's number, and each number's text."""
    import pyarrow as pa  # slow to import, and one board does not need it

    buffers = [None, pa.py_buffer(offsets * signs.itemsize), pa.py_buffer(signs)]
    coded = pa.Array.from_buffers(pa.large_binary(), len(offsets) - 1, buffers).dictionary_encode()
    texts = [text.decode(encoding_of(signs)) for text in coded.dictionary.to_pylist()]
    return np.frombuffer(coded.indices.buffers()[1], np.int32, len(coded)), texts


def _check_tiles(tiles: Iterable[str]) -> None:
    for tile in tiles:
        if not _TILE.fullmatch(tile) or continues_tile(tile[0]):
            raise ValueError(f"{excerpt(tile)} is not a tile in stored form")
