"""Boards from text."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import Board, Boards, Shape


def split_tiles(text: str, alphabet: Alphabet) -> tuple[str, ...]:
    try:
        return tuple(
            map(alphabet.tile, list(text) if text.islower() else re.findall(".[a-z]*", text))
        )
    except ValueError as error:
        raise InputError(f'In "{text}", {error}.') from error


def parse_board(
    text: str, alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Board:
    grid = [split_tiles(row, alphabet) for row in text.replace("/", " ").split()]
    tiles = tuple(tile for row in grid for tile in row)
    side = math.isqrt(len(tiles))
    shape = Shape(len(grid), len(grid[0])) if "/" in text or grid[1:] else Shape(side, side)
    if shape.cells != len(tiles) or not tiles:
        raise InputError(f'"{text}" is not a rectangle of tiles.')
    return Board(shape, tiles)


def parse_boards(
    items: Iterable[Any], alphabet: Alphabet, *, rows: int | None = None, cols: int | None = None
) -> Iterator[Boards]:
    boards = (parse_board(str(item), alphabet, rows=rows, cols=cols) for item in items)
    for _, alike in groupby(boards, lambda board: board.shape):
        while chunk := list(islice(alike, 65536)):
            yield Boards.of(chunk)
