"""One board, many boards of one shape as an array, and a batch of boards with their ids."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

MAX_CELLS = 10_000
MAX_TILES = 255

# A cell's bonus is a position in each of these: none, double or triple letter, and word.
BONUS_SIGNS = ".dtDT"
LETTER_FACTORS = (1, 2, 3, 1, 1)
WORD_FACTORS = (1, 1, 1, 2, 3)

# Distinct tiles in code-point order. A tile's code is its position.
TileSet = tuple[str, ...]


def tile_set(tiles: Iterable[str]) -> TileSet:
    """Return the distinct tiles in order. Refuse more than a byte can number."""
    distinct = tuple(sorted(set(tiles)))
    if len(distinct) > MAX_TILES:
        raise InputError(f"There are {len(distinct):,} distinct tiles; the limit is {MAX_TILES}.")
    return distinct


class Shape(NamedTuple):
    """The numbers of rows and columns of a board."""

    rows: int
    cols: int

    @property
    def cells(self) -> int:
        return self.rows * self.cols

    def __str__(self) -> str:
        return f"{self.rows}×{self.cols}"

    def written(self, cells: Sequence[str]) -> str:
        """Join a text for each cell into rows, with a slash between rows or after a lone row."""
        starts = range(0, self.cells, self.cols)
        text = "/".join("".join(cells[start : start + self.cols]) for start in starts)
        return text + "/" if self.rows == 1 else text


def parse_bonuses(text: str, shape: Shape) -> tuple[int, ...]:
    """Parse rows such as "..d./T.../...D/.t.." into a code for each cell. A `#` has none."""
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


def format_bonuses(codes: Sequence[int], shape: Shape) -> str:
    """Write each cell's bonus in the form that `parse_bonuses` reads."""
    return shape.written([BONUS_SIGNS[code] for code in codes])


@dataclass(frozen=True)
class Board:
    """One board: its tiles row by row, and a code for each cell's bonus if it has any."""

    shape: Shape
    tiles: tuple[str, ...]  # row by row
    bonuses: tuple[int, ...] | None = None

    def rows(self) -> list[tuple[str, ...]]:
        cols = self.shape.cols
        return [self.tiles[start : start + cols] for start in range(0, len(self.tiles), cols)]

    @property
    def bonus_text(self) -> str | None:
        """The bonuses as rows of signs, such as "..d./T.../...D/.t..", or None without any."""
        return format_bonuses(self.bonuses, self.shape) if self.bonuses else None

    def to_json(self) -> dict[str, object]:
        """Return its `board`, and its `bonuses` if it has any."""
        if self.bonuses:
            return {"board": str(self), "bonuses": self.bonus_text}
        return {"board": str(self)}

    def __str__(self) -> str:
        return self.shape.written(self.tiles)


@dataclass(frozen=True, eq=False)
class Boards:
    """Boards of one shape. `codes[n, cell]` is the position in `tiles` of a tile of board n."""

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

    @classmethod
    def concatenated(cls, parts: Sequence["Boards"]) -> "Boards":
        """Join boards of one shape, whatever tiles each part has."""
        tiles = tile_set(tile for part in parts for tile in part.tiles)
        codes = np.concatenate([part.recoded(tiles).codes for part in parts])
        bonuses = [part.bonuses for part in parts if part.bonuses is not None]
        return cls(parts[0].shape, tiles, codes, np.concatenate(bonuses) if bonuses else None)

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
        """Return the same boards, coded by `tiles`, which must include all of theirs."""
        if tiles == self.tiles:
            return self
        new_codes = np.array([tiles.index(tile) for tile in self.tiles], np.uint8)
        return replace(self, tiles=tiles, codes=new_codes[self.codes])


class BoardBatch(NamedTuple):
    """Boards with their ids, and any columns that came with them from a file."""

    ids: NDArray[np.int64]
    boards: Boards
    carried: "pa.Table | None" = None

    @classmethod
    def numbered(cls, boards: Boards, first_id: int = 0) -> "BoardBatch":
        """Give the boards consecutive ids."""
        return cls(np.arange(first_id, first_id + len(boards)), boards)

    @classmethod
    def concatenated(cls, batches: Sequence["BoardBatch"]) -> "BoardBatch":
        """Join batches of one shape."""
        if len(batches) == 1:
            return batches[0]
        carried = None
        if batches[0].carried is not None:
            import pyarrow as pa

            carried = pa.concat_tables(batch.carried for batch in batches)
        ids = np.concatenate([batch.ids for batch in batches])
        return cls(ids, Boards.concatenated([batch.boards for batch in batches]), carried)

    def take(self, which: slice | NDArray[np.integer]) -> "BoardBatch":
        """Select some of the boards by position."""
        carried = self.carried
        if carried is not None:
            from bogglelab.game.arrow_arrays import to_arrow

            carried = carried[which] if isinstance(which, slice) else carried.take(to_arrow(which))
        return BoardBatch(self.ids[which], self.boards.take(which), carried)

    def split(self, size: int) -> Iterator["BoardBatch"]:
        """Cut it into batches of at most `size` boards."""
        for start in range(0, len(self.ids), size):
            yield self.take(slice(start, start + size))


def path_names(path: Iterable[tuple[int, int]]) -> str:
    """Name cells by their rows and columns, as in "r0c0 r0c1"."""
    return " ".join(f"r{row}c{col}" for row, col in path)
