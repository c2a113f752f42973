"""One board, from one line of text or from nested lists."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import MAX_CELLS, MAX_TILES, Board, Shape
from bogglelab.reading.tiles import Reading, are_tiles, by_capitals, pieces, readings

LONGEST_TEXT = 20 * MAX_CELLS  # room for the largest board with quotes and separators
TOO_MANY_CELLS = f"the limit for a board is {MAX_CELLS:,} cells"

_tile = lru_cache(maxsize=4096)(Alphabet.tile)


@dataclass(frozen=True)
class BoardParser:
    """Failures are ValueErrors that give the reason; callers add the place."""

    alphabet: Alphabet
    rows: int | None = None
    cols: int | None = None
    stored: bool = False  # a run wrote the text, so "Ing/Ers" is two tiles and not six

    def parse(self, item: object) -> Board:
        if isinstance(item, Board):
            return item
        if isinstance(item, str):
            return self._board(self._from_text(item))
        return self._board(self._from_lists(item))

    def try_parse(self, item: object) -> Board | None:
        try:
            return self.parse(item)
        except ValueError:
            return None

    def allows(self, rows: int, cols: int) -> bool:
        return self.rows in (None, rows) and self.cols in (None, cols)

    def _board(self, grid: Sequence[Reading]) -> Board:
        shape = Shape(len(grid), len(grid[0]))
        if shape.cells > MAX_CELLS:
            raise ValueError(f"it is {shape}, and {TOO_MANY_CELLS}")
        names = {text: _tile(self.alphabet, text) for text in set().union(*grid)}
        if len(set(names.values())) > MAX_TILES:
            raise ValueError(f"the limit is {MAX_TILES} distinct tiles")
        return Board(shape, tuple(names[text] for row in grid for text in row))

    def _from_text(self, text: str) -> list[Reading]:
        if len(text) > LONGEST_TEXT:
            raise ValueError(f"it is too long: {TOO_MANY_CELLS}")
        if "/" not in text:
            return self._from_pieces(pieces(text))
        rows = [pieces(row) for row in text.strip().removesuffix("/").split("/")]
        self._check_signs(piece for row in rows for piece in row)
        if self.stored and all(len(row) == 1 for row in rows):
            return self._rectangle([[[by_capitals(row[0])] for row in rows]])
        if all(len(row) == 1 for row in rows):
            return self._rectangle(readings([row[0] for row in rows]))
        return self._rectangle([[[r, list(r[0])] if len(r) == 1 else [r] for r in rows]])

    def _from_lists(self, item: object) -> list[Reading]:
        parts = _listed(item)
        if all(isinstance(part, str) for part in parts):
            return self._from_pieces(_strings(parts))
        return self._rectangle([[[_strings(_listed(row))] for row in parts]])

    def _from_pieces(self, parts: list[str]) -> list[Reading]:
        if not parts:
            raise ValueError("it is empty")
        self._check_signs(parts)
        if len(parts) == 1:
            return self._folded([tiles for way in readings(parts) for tiles in way[0]])
        if are_tiles(parts) or (self.rows and self.cols and self.rows * self.cols == len(parts)):
            return self._folded([parts])
        return self._rectangle(readings(parts))

    def _check_signs(self, parts: Iterable[str]) -> None:
        """A stray sign explains a wrong shape better than the shape does."""
        for part in parts:
            if not part.isalpha():
                for sign in part:
                    _tile(self.alphabet, sign)

    def _folded(self, choices: list[Reading]) -> list[Reading]:
        """Fold the first run of tiles that can be folded into rows."""
        for tiles in choices:
            count = len(tiles)
            cols = self.cols or (count // self.rows if self.rows else math.isqrt(count))
            rows = self.rows or (count // cols if self.cols else cols)
            if rows * cols == count:
                return [tiles[start : start + cols] for start in range(0, count, cols)]
        count = len(choices[0])
        if count > MAX_CELLS:
            raise ValueError(f"it has {count:,} tiles, and {TOO_MANY_CELLS}")
        if self.rows or self.cols:
            raise ValueError(f"its {count} tiles do not fit {self._asked}")
        raise ValueError(
            f'its {count} tiles do not make a square. Put "/" between rows, or set rows and cols'
        )

    def _rectangle(self, ways: list[list[list[Reading]]]) -> list[Reading]:
        """The first way of reading the rows that gives them all one width."""
        shapes = []
        for way in ways:
            for width in map(len, way[0]):
                grid = [next((r for r in choices if len(r) == width), []) for choices in way]
                if all(grid) and self.allows(len(grid), width):
                    return grid
                if all(grid):
                    shapes.append(Shape(len(grid), width))
        if shapes:
            raise ValueError(f"it is {shapes[0]}, which does not fit {self._asked}")
        raise ValueError(_raggedness(ways[0]))

    @property
    def _asked(self) -> str:
        given = {"rows": self.rows, "cols": self.cols}
        return " and ".join(f"{key} = {value}" for key, value in given.items() if value)


def _raggedness(way: list[list[Reading]]) -> str:
    options = [[len(reading) for reading in choices] for choices in way]
    if [0] in options:
        return f"row {options.index([0]) + 1} is empty"
    usual = max(dict.fromkeys(o[-1] for o in options), key=lambda n: sum(n in o for o in options))
    odd = next(row for row, option in enumerate(options) if usual not in option)
    even = next(row for row, option in enumerate(options) if usual in option)
    return (
        f"rows must be equally long, but row {odd + 1} has {options[odd][0]} tiles "
        f"and row {even + 1} has {usual}"
    )


def _listed(item: object) -> list[object]:
    if isinstance(item, bytes | Mapping | set) or not isinstance(item, Iterable):
        raise ValueError("a board is text, or a list of rows")
    try:
        return list(item)
    except TypeError as error:  # an array of no dimensions
        raise ValueError("a board is text, or a list of rows") from error


def _strings(parts: list[object]) -> list[str]:
    if not all(isinstance(part, str) and part.strip() for part in parts):
        raise ValueError("every tile must be text, and none empty")
    return [str(part).strip() for part in parts]
