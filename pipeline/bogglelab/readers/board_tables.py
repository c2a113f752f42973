"""Boards in one column of a table, be it CSV, JSON records, Parquet or a DataFrame."""

import logging
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers import tables
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.dataframes import COLUMNS_OF_OUR_ROWS
from bogglelab.readers.tables import Row, cell

BOARD_HEADING = re.compile(
    r"(?i)(boards?|grid|letters|tiles|puzzle)([ _]?(string|str|text|letters))?"
)

log = logging.getLogger(__name__)


@dataclass
class RawBoards:
    """Boards as they were written, where they stand, and the other columns of their table."""

    items: Any  # a list, or an Arrow array
    place: str  # with a number, it says where an item stands
    numbers: Sequence[int]
    others: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    is_stored: bool = False  # bogglelab wrote it, so the strict codec comes before any guess
    untyped: Collection[str] = ()  # the other columns that are text for want of a type
    has_decimal_commas: bool = False
    # By position, the text and the fault of each row that is broken, whatever its board.
    broken: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    heading: str = "board"  # of the column of boards

    def item(self, position: int) -> object:
        if position in self.broken:
            return self.broken[position][0]
        return listed(self.items[position : position + 1])[0]

    def error(self, position: int, reason: str, advice: str = "") -> InputError:
        what = f"cannot read {excerpt(self.item(position))}"
        return InputError(f"{self.place} {self.numbers[position]}: {what}: {reason}.{advice}")

    @property
    def bonus_heading(self) -> str | None:
        return next((name for name in self.others if tables.is_heading(name, "bonuses")), None)


def table_part(
    header: Row, board: int, cells: Callable[[int], Any], place: str, numbers: Sequence[int]
) -> RawBoards:
    """Gather some rows of a table. `cells` gives a column by its position."""
    # A column with no heading of its own is known by its number.
    keys = [h if h and h not in header[:n] else f"column_{n + 1}" for n, h in enumerate(header)]
    others = {key: partial(cells, n) for n, key in enumerate(keys) if n != board}
    return RawBoards(
        cells(board),
        place,
        numbers,
        others,
        COLUMNS_OF_OUR_ROWS.issubset(header),
        heading=keys[board],
    )


def listed(cells: Any) -> Sequence[Any]:
    """Return cells as a list, decoding the bytes in which old Parquet files hold text."""
    if not hasattr(cells, "to_pylist"):
        return list(cells)
    return [x.decode(errors="replace") if isinstance(x, bytes) else x for x in cells.to_pylist()]


def board_column(
    header: Row, cells: Callable[[int], Any], parser: BoardParser, name: object
) -> int:
    """Find the column of boards: the one asked for, or else by its heading and its contents."""
    if parser.column:
        return tables.position_in(header, parser.column, name)
    exact = [n for n, heading in enumerate(header) if tables.is_heading(heading, "board")]
    if len(exact) == 1 and not all(str(x).isdigit() for x in listed(cells(exact[0])[:9])):
        return exact[0]
    samples = [listed(cells(n)[:30]) for n in range(len(header))]
    sizes = [usual_size(sample, parser) for sample in samples]
    plain = [n for n, size in enumerate(sizes) if size > 9 or 0 < size == max(sizes)]
    named = [n for n, heading in enumerate(header) if BOARD_HEADING.fullmatch(heading.strip())]
    named = [n for n in named if not (plain and all(str(x).isdigit() for x in samples[n]))]
    found = [n for n in named if n in plain] or named + plain or range(len(header))
    if len(found) != 1:
        columns = " or ".join(excerpt(cell(header, n) or n + 1, 30) for n in found[:20])
        raise InputError(f"{name}: the boards could be in column {columns}. Set boards.column.")
    if not named and len(header) > 1:
        log.info("%s: took the boards from column %d; boards.column chooses.", name, found[0] + 1)
    return found[0]


def size_if_plain(item: object, parser: BoardParser) -> int:
    """Rate how plainly an item is a board: by its cells, or 0 if it may be just a word.

    Any four-letter word is a 2×2 board, so a small board must show its rows.
    """
    cells = shape.cells if (shape := parser.shape(item)) else 0
    has_rows = not isinstance(item, str) or "/" in item
    if has_rows:
        return cells + 9 if cells >= 4 else 0  # so that it outranks nine bare letters
    return cells if cells >= 9 else 0


def usual_size(sample: Sequence[Any], parser: BoardParser) -> int:
    """Rate a column as `size_if_plain` rates an item, by the median of some of its cells."""
    sizes = sorted(size_if_plain(item, parser) for item in sample[-9:])
    return sizes[len(sizes) // 2] if sizes else 0
