"""One board, from one line of text or from nested lists."""

import logging
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from bogglelab.game.alphabet import BLOCKED, Alphabet
from bogglelab.game.arrays import distinct, look_up
from bogglelab.game.board import MAX_CELLS, MAX_TILES, Board, Boards, Shape, tile_set
from bogglelab.readers import tile_text
from bogglelab.readers.tables import BLANK_LINE, ColumnChoice
from bogglelab.readers.tile_text import HOLES, Reading, are_tiles, pieces, readings

RejectedRow = tuple[int, str, str]  # the line, the text and the reason
Grid = list[Reading]  # rows of tiles, as they were written

LONGEST_TEXT = 20 * MAX_CELLS  # room for the largest board with quotes and separators
TOO_MANY_CELLS = f"the limit for a board is {MAX_CELLS:,} cells"

_NO_HOLE = '"{}" is not a letter, and does not stand as a hole does. Write a hole as "#"'

log = logging.getLogger(__name__)


@lru_cache(maxsize=4096)
def _tile(alphabet: Alphabet, text: str) -> str:
    return BLOCKED if text in HOLES else alphabet.tile(text)


@dataclass(frozen=True)
class BoardParser:
    """Splits a user's text into tiles. It raises ValueError, and the caller adds the place."""

    alphabet: Alphabet
    rows: int | None = None
    cols: int | None = None
    column: ColumnChoice | None = None  # where a table has its boards
    bonuses: bool = False  # whether a table's column of bonuses counts
    carry: bool | tuple[str, ...] = ()  # which of a table's other columns are wanted
    skips: bool = False  # whether bad rows are skipped, and listed with every other lost line
    noted: set[str] = field(default_factory=set, compare=False)
    left_out: list[RejectedRow] = field(default_factory=list, compare=False)

    def grid(self, item: object) -> Grid:
        if isinstance(item, Board):
            return list(map(list, item.rows()))
        grid = self._from_text(item) if isinstance(item, str) else self._from_lists(item)
        if len(grid) * len(grid[0]) > MAX_CELLS:
            raise ValueError(f"it is {len(grid)}×{len(grid[0])}, and {TOO_MANY_CELLS}")
        if len({_tile(self.alphabet, text) for text in set().union(*grid)}) > MAX_TILES:
            raise ValueError(f"the limit is {MAX_TILES} distinct tiles")
        for column in zip(*grid, strict=True):
            if HOLES.issuperset(column):  # bullets, full stops, or a gap between two grids
                raise ValueError(_NO_HOLE.format(column[0]))
        return grid

    def shape(self, item: object) -> Shape | None:
        """Return the item's shape, or None if it is not a board."""
        try:
            grid = self.grid(item)
        except ValueError:
            return None
        return Shape(len(grid), len(grid[0]))

    def fits(self, shape: Shape) -> bool:
        """Say whether a shape has the rows and columns that were asked for, if any were."""
        return self.rows in (None, shape.rows) and self.cols in (None, shape.cols)

    def boards(self, shape: Shape, written: Sequence[str], cells: NDArray[np.integer]) -> Boards:
        """Encode boards whose `cells[board, cell]` are positions in `written`."""
        used = set(distinct(cells, len(written)))
        written = [text if position in used else "" for position, text in enumerate(written)]
        names = [text and _tile(self.alphabet, text) for text in written]
        found = tile_set(filter(None, names))
        codes = np.array([found.index(name) if name else 0 for name in names], np.uint8)
        boards = Boards(shape, found, look_up(codes, cells))
        if HOLES.intersection(written):
            marked = np.flatnonzero(np.isin(written, [*HOLES]).take(cells).any(1))
            self.note("Read gaps or marks as holes, as in %s.", *boards.take(marked[:1]))
        if self.alphabet.q_is_qu and {"q", "Q"}.intersection(written) and "U" in found:
            is_q = np.isin(written, ["q", "Q"]).take(cells)
            is_u = np.pad((boards.codes == found.index("U")).reshape(-1, *shape), 1)[1:-1]
            places = np.nonzero(is_q.reshape(-1, *shape))
            near_u = sliding_window_view(is_u, (3, 3), (1, 2))[places].any((1, 2))
            for board in boards.take(places[0][near_u][:1]):
                self.note("A lone Q beside a U in %s is Qu, unless q_is_qu = false.", board)
        return boards

    def note(self, message: str, example: object) -> None:
        """Warn, but only the first time."""
        if message not in self.noted:
            self.noted.add(message)
            log.warning(message, example)

    def leave_out(self, number: int, text: str) -> None:
        """Record a line that is taken for a title or a comment, if a run is to list those."""
        if self.skips and not BLANK_LINE.fullmatch(text := text.strip()):
            self.left_out.append((number, text, "it is a title, a comment or a label"))

    def _from_text(self, text: str) -> Grid:
        if len(text) > LONGEST_TEXT:
            raise ValueError(f"it is too long: {TOO_MANY_CELLS}")
        if re.search(r"\.(csv|tsv|txt|jsonl?|parquet|toml|gz)$", text):
            raise ValueError("it looks like the name of a file")
        lines = re.sub(r"/\s*$", "", text).split("/")
        rows = list(
            map(pieces, tile_text.with_holes(lines) if re.search(r"[\s,;|]", text) else lines)
        )
        if "/" not in text:
            return self._from_pieces(rows[0])
        self._check_signs(piece for row in rows for piece in row)
        if not all(len(row) == 1 for row in rows):
            return self._rectangle(
                [[[r, tile_text.signs(*r)] if len(r) == 1 else [r] for r in rows]]
            )

        return self._rectangle(readings([run for [run] in rows]))

    def _from_lists(self, item: object) -> Grid:
        parts = _listed(item)
        texts = [part for part in parts if isinstance(part, str)]
        if len(texts) == len(parts) > 1 and min(map(len, texts)) > 2 and " " in "".join(texts):
            parts = list(tile_text.with_holes(texts))  # rows, in which a space may be a hole
        if all(isinstance(part, str) or part is None for part in parts):
            return self._from_pieces(_strings(parts))
        return self._rectangle([[[_strings(_listed(row))] for row in parts]])

    def _from_pieces(self, parts: list[str]) -> Grid:
        if not parts:
            raise ValueError("it is empty")
        self._check_signs(parts)
        if len(parts) == 1:
            for mark in HOLES.intersection(parts[0]):
                if len(set(map(len, parts[0].split(mark)))) == 1:  # as in "cats-dogs"
                    raise ValueError(_NO_HOLE.format(mark))
            return self._folded([reading for way in readings(parts) for reading in way[0]])
        if are_tiles(parts) or (self.rows and self.cols and self.rows * self.cols == len(parts)):
            return self._folded([parts])
        return self._rectangle(readings(parts))

    def _check_signs(self, parts: Iterable[str]) -> None:
        """Refuse a stray sign first, since it explains a wrong shape better than the shape does."""
        for sign in tile_text.signs("".join(part for part in parts if not part.isalpha())):
            _tile(self.alphabet, sign)

    def _folded(self, choices: list[Reading]) -> Grid:
        """Fold the first run of tiles that can be folded into rows."""
        for run in choices:
            count = len(run)
            cols = self.cols or (count // self.rows if self.rows else math.isqrt(count))
            rows = self.rows or (count // cols if self.cols else cols)
            if rows * cols == count:
                return [run[start : start + cols] for start in range(0, count, cols)]
        if (count := len(choices[0])) > MAX_CELLS:
            raise ValueError(f"it has {count:,} tiles, and {TOO_MANY_CELLS}")
        if self.rows or self.cols:
            raise ValueError(f"its {count} tiles do not fit {self._asked}")
        advice = 'Put "/" between rows, or set rows and cols'
        raise ValueError(f"its {count} tiles do not make a square. {advice}")

    def _rectangle(self, ways: list[list[list[Reading]]]) -> Grid:
        """The first way of reading the rows that gives them all one width."""
        shapes = []
        for way in ways:
            for width in map(len, way[0]):
                grid = [next((r for r in choices if len(r) == width), []) for choices in way]
                if all(grid) and self.fits(Shape(len(grid), width)):
                    return grid
                if all(grid):
                    shapes.append(Shape(len(grid), width))
        if shapes:
            raise ValueError(f"it is {shapes[0]}, which does not fit {self._asked}")
        raise ValueError(_raggedness([list(map(len, choices)) for choices in ways[0]]))

    @property
    def _asked(self) -> str:
        given = {"rows": self.rows, "cols": self.cols}
        return " and ".join(f"{key} = {value}" for key, value in given.items() if value)


def _raggedness(options: list[list[int]]) -> str:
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
    is_list = isinstance(item, Iterable) and not isinstance(item, bytes | Mapping | set)
    if not is_list or getattr(item, "ndim", 1) == 0:
        raise ValueError("it is empty" if item is None else "a board is text, or a list of rows")
    return list(item)  # type: ignore[call-overload, no-any-return]


def _strings(parts: list[object]) -> list[str]:
    if not all(isinstance(part, str) or part is None for part in parts):
        raise ValueError("every tile must be text")
    return [str(part or "").strip() or "_" for part in parts]
