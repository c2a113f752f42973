"""One board, and many boards of one shape as an array."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError

MAX_CELLS = 10_000
MAX_TILES = 255

# Distinct tiles in code-point order. A tile's code is its position.
TileSet = tuple[str, ...]


def tile_set(tiles: Iterable[str]) -> TileSet:
    distinct = tuple(sorted(set(tiles)))
    if len(distinct) > MAX_TILES:
        raise InputError(f"There are {len(distinct):,} distinct tiles; the limit is {MAX_TILES}.")
    return distinct


class Shape(NamedTuple):
    rows: int
    cols: int

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    def __str__(self) -> str:
        return f"{self.rows}×{self.cols}"


@dataclass(frozen=True)
class Board:
    shape: Shape
    tiles: tuple[str, ...]  # row by row

    def rows(self) -> list[tuple[str, ...]]:
        cols = self.shape.cols
        return [self.tiles[start : start + cols] for start in range(0, len(self.tiles), cols)]

    def __str__(self) -> str:
        text = "/".join("".join(row) for row in self.rows())
        return text + "/" if self.shape.rows == 1 else text


@dataclass(frozen=True, eq=False)
class Boards:
    """`codes[n, cell]` is the position in `tiles` of that cell's tile on board n."""

    shape: Shape
    tiles: TileSet
    codes: NDArray[np.uint8]

    @classmethod
    def of(cls, boards: Sequence[Board]) -> "Boards":
        """Encode one or more boards of one shape."""
        tiles = tile_set(tile for board in boards for tile in board.tiles)
        code_of = {tile: code for code, tile in enumerate(tiles)}
        codes = [[code_of[tile] for tile in board.tiles] for board in boards]
        return cls(boards[0].shape, tiles, np.array(codes, np.uint8))

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Board]:
        for codes in self.codes:
            yield Board(self.shape, tuple(self.tiles[code] for code in codes.tolist()))

    def take(self, which: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Boards":
        return Boards(self.shape, self.tiles, self.codes[which])

    def recoded(self, tiles: TileSet) -> "Boards":
        """The same boards over `tiles`, which must hold all of ours."""
        if tiles == self.tiles:
            return self
        new_codes = np.array([tiles.index(tile) for tile in self.tiles], np.uint8)
        return Boards(self.shape, tiles, new_codes[self.codes])
