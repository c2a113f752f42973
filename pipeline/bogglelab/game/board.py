"""One board, and many boards of one shape as an array."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError

MAX_CELLS = 10_000
MAX_TILES = 255

# A cell's bonus is a position in each of these: none, double or triple letter, and word.
BONUS_SIGNS = ".dtDT"
LETTER_FACTORS = (1, 2, 3, 1, 1)
WORD_FACTORS = (1, 1, 1, 2, 3)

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

    def written(self, cells: Sequence[str]) -> str:
        """Something for each cell, in stored form: a slash between rows, or after a lone row."""
        starts = range(0, self.cells, self.cols)
        text = "/".join("".join(cells[start : start + self.cols]) for start in starts)
        return text + "/" if self.rows == 1 else text


def parse_bonuses(text: str, shape: Shape) -> tuple[int, ...]:
    """The code of each cell's bonus, from rows such as "..d./T.../...D/.t..". A `#` has none."""
    rows = text.replace("…", "...").replace("#", ".").replace("/", " ").split()
    signs = "".join(rows)
    if stranger := next((sign for sign in signs if sign not in BONUS_SIGNS), None):
        raise InputError(
            f"{stranger!r} is no bonus. Write . for none, d and t to double and triple a letter, "
            "and D and T for the word."
        )
    if (
        len(signs) != shape.cells
        or len(rows[0]) not in (1, shape.cols, shape.cells)
        or len({*map(len, rows)}) > 1
    ):
        raise InputError(
            f'the bonuses "{text[:60]}" do not fit a {shape} board. Give a sign for each cell, '
            "with / between rows."
        )
    return tuple(map(BONUS_SIGNS.index, signs))


@dataclass(frozen=True)
class Board:
    shape: Shape
    tiles: tuple[str, ...]  # row by row
    bonuses: tuple[int, ...] | None = None

    def rows(self) -> list[tuple[str, ...]]:
        cols = self.shape.cols
        return [self.tiles[start : start + cols] for start in range(0, len(self.tiles), cols)]

    @property
    def bonus_text(self) -> str | None:
        """Such as "..d./T.../...D/.t.."."""
        return self.shape.written([BONUS_SIGNS[b] for b in self.bonuses]) if self.bonuses else None

    def __str__(self) -> str:
        return self.shape.written(self.tiles)


@dataclass(frozen=True, eq=False)
class Boards:
    """`codes[n, cell]` is the position in `tiles` of that cell's tile on board n."""

    shape: Shape
    tiles: TileSet
    codes: NDArray[np.uint8]
    bonuses: NDArray[np.uint8] | None = None  # [n, cell]

    @classmethod
    def of(cls, boards: Sequence[Board]) -> "Boards":
        """Encode one or more boards of one shape."""
        tiles = tile_set(tile for board in boards for tile in board.tiles)
        code_of = {tile: code for code, tile in enumerate(tiles)}
        codes = [[code_of[tile] for tile in board.tiles] for board in boards]
        shape, bonuses = boards[0].shape, None
        if any(board.bonuses for board in boards):
            bonuses = np.array([b.bonuses or (0,) * shape.cells for b in boards], np.uint8)
        return cls(shape, tiles, np.array(codes, np.uint8), bonuses)

    def __len__(self) -> int:
        return len(self.codes)

    def __iter__(self) -> Iterator[Board]:
        for n, codes in enumerate(self.codes):
            bonuses = None if self.bonuses is None else tuple(self.bonuses[n].tolist())
            yield Board(self.shape, tuple(self.tiles[code] for code in codes.tolist()), bonuses)

    def take(self, which: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Boards":
        bonuses = None if self.bonuses is None else self.bonuses[which]
        return Boards(self.shape, self.tiles, self.codes[which], bonuses)

    def recoded(self, tiles: TileSet) -> "Boards":
        """The same boards over `tiles`, which must hold all of ours."""
        if tiles == self.tiles:
            return self
        new_codes = np.array([tiles.index(tile) for tile in self.tiles], np.uint8)
        return replace(self, tiles=tiles, codes=new_codes[self.codes])
