"""Boards in one column of a table, be it CSV, JSON records, Parquet or a DataFrame."""

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from typing import Any

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers import comments, tables
from bogglelab.readers.board_parser import BoardParser
from bogglelab.readers.comments import Line
from bogglelab.readers.dataframes import COLUMNS_OF_OUR_ROWS
from bogglelab.readers.tables import Row, batched, cell, has_digit, has_letter

# Some rows of a table: their numbers, and what gives their cells in a column.
Rows = tuple[Sequence[int], Callable[[int], Any]]


_HEADING = re.compile(r"(?i)(boards?|grid|letters|tiles|puzzle)([ _]?(string|str|text|letters))?")
_ASIDE = re.compile(rf"(?!\d)\s*+(# .*|{comments.GAP.pattern}|{tables.DECORATION.pattern})\s*")
_SPREADSHEET_ERROR = re.compile(r"#(N/A|[A-Z/0]+[!?])")

log = logging.getLogger(__name__)


@dataclass
class RawBoards:
    """Boards as they were written, where they stand, and the other columns of their table."""

    items: Any  # a list, or an Arrow array
    place: str  # with a number, it says where an item stands
    numbers: Sequence[int]
    others: Mapping[str, Callable[[], Any]] = field(default_factory=dict)
    is_stored: bool = False  # bogglelab wrote it, so the strict codec comes before any guess
    is_text: bool = False  # so its columns have no types

    def item(self, position: int) -> object:
        return _listed(self.items[position : position + 1])[0]

    def error(self, position: int, reason: str, advice: str = "") -> InputError:
        what = f"cannot read {excerpt(self.item(position))}"
        return InputError(f"{self.place} {self.numbers[position]}: {what}: {reason}.{advice}")

    @property
    def bonus_heading(self) -> str | None:
        return next((name for name in self.others if tables.is_heading(name, "bonuses")), None)


def in_table(
    header: Row,
    parts: Iterable[Rows],
    name: object,
    place: str,
    parser: BoardParser,
    *,
    is_stored: bool = False,
    is_text: bool = False,
) -> Iterator[RawBoards]:
    """Find a table's column of boards, and yield it part by part with the other columns."""
    is_stored = is_stored or COLUMNS_OF_OUR_ROWS.issubset(header)
    board = tables.position_in(header, parser.column, name) if parser.column else None
    # A column with no heading of its own is known by its number.
    keys = [h if h and h not in header[:n] else f"column_{n + 1}" for n, h in enumerate(header)]
    for numbers, cells in parts:
        if board is None:
            samples = [_listed(cells(n)[:9]) for n in range(len(header))]
            board = _board_column(header, samples, parser, name)
        others = {key: partial(cells, n) for n, key in enumerate(keys) if n != board}
        yield RawBoards(cells(board), place, numbers, others, is_stored, is_text)


def numbered(parts: Iterable[Sequence[Any]], start: int) -> Iterator[Rows]:
    """Number the rows of a table that comes in parts, each a list of columns."""
    for columns in parts:
        yield range(start, start := start + len(columns[0])), columns.__getitem__


def _listed(cells: Any) -> Sequence[Any]:
    """Return cells as a list, decoding the bytes in which old Parquet files hold text."""
    if not hasattr(cells, "to_pylist"):
        return list(cells)
    return [x.decode(errors="replace") if isinstance(x, bytes) else x for x in cells.to_pylist()]


def _board_column(header: Row, samples: Sequence[Any], parser: BoardParser, name: object) -> int:
    """Choose the column of boards by its heading and its contents. Refuse if several fit."""
    sizes = [_usual_size(sample, parser) for sample in samples]
    plain = [n for n, size in enumerate(sizes) if size > 9 or 0 < size == max(sizes)]
    named = [n for n, heading in enumerate(header) if _HEADING.fullmatch(heading.strip())]
    named = [n for n in named if not (plain and all(str(x).isdigit() for x in cell(samples, n)))]
    exact = [n for n in named if tables.is_heading(header[n], "board")]
    found = exact or [n for n in named if n in plain] or named + plain or range(len(header))
    if len(found) != 1:
        columns = " or ".join(excerpt(cell(header, n) or n + 1, 30) for n in found[:20])
        raise InputError(f"{name}: the boards could be in column {columns}. Set boards.column.")
    if not named and len(header) > 1:
        log.info("%s: took the boards from column %d; boards.column chooses.", name, found[0] + 1)
    return found[0]


def _size_if_plain(item: object, parser: BoardParser) -> int:
    """Rate how plainly an item is a board: by its cells, or 0 if it may be just a word.

    Any four-letter word is a 2×2 board, so a small board must show its rows.
    """
    cells = shape.cells if (shape := parser.shape(item)) else 0
    has_rows = not isinstance(item, str) or "/" in item
    if has_rows:
        return cells + 9 if cells >= 4 else 0  # so that it outranks nine bare letters
    return cells if cells >= 9 else 0


def _usual_size(sample: Sequence[Any], parser: BoardParser) -> int:
    sizes = sorted(_size_if_plain(item, parser) for item in sample[-9:])
    return sizes[len(sizes) // 2] if sizes else 0


def in_lines(
    head: list[Line], rest: Iterator[Line], name: object, parser: BoardParser
) -> Iterator[RawBoards] | None:
    """Read lines as a table, or return None if they have no heading and only boards."""
    content = [(n, t) for n, t in head if has_letter(t) and not _ASIDE.fullmatch(t)][:30]
    if not content or not (found := _find_table([text for _, text in content], parser)):
        return None
    start, delimiter = found
    rows = [tables.cells(text, delimiter) for _, text in content]
    header = rows[start - 1] if start else []
    header += [""] * (len(rows[-1]) - len(header))
    number, heading = content[start - 1] if start else (0, "")
    if start and not (parser.column or any(map(_HEADING.fullmatch, header))):
        log.info("%s, line %d: skipped %s as a header.", name, number, excerpt(heading))
    samples = tables.columns(rows[start:])
    column = parser.column or 1 + _board_column(header, samples, parser, name)
    board = tables.position_in(header, column, name)
    examples = comments.sample_data_lines(cell(samples, board))

    lost: list[Line] = []

    def is_row(line: Line) -> bool:
        if not (text := line[1]).startswith(("#", "//")):
            return text != heading and not _ASIDE.fullmatch(text)
        row = tables.cells(text, delimiter)
        written = cell(row, board)
        if text[0] == "#" and not comments.is_comment(f"#{written[1:]}", examples):
            return True
        if len(row) != len(header) or text.lstrip("#/")[:1].isspace():
            return False
        if _SPREADSHEET_ERROR.match(text) or (board and parser.shape(written)):
            return True  # the mark is part of the first cell
        lost.append(line)
        return False

    def batches() -> Iterator[RawBoards]:
        body = (line for line in chain(head, rest) if line[0] > number and is_row(line))
        parts, place = map(part, batched(body)), f"{name}, line"
        yield from in_table(
            header, parts, name, place, replace(parser, column=column), is_text=True
        )
        comments.note_comments(lost, name)

    def part(lines: list[Line]) -> Rows:
        rows = tables.rows([text for _, text in lines], delimiter)
        return [n for n, _ in lines], lambda n: [r[n].strip() if n < len(r) else "" for r in rows]

    return batches()


def _find_table(texts: list[str], parser: BoardParser) -> tuple[int, str] | None:
    """How many lines of titles and headings stand above the rows, and the rows' delimiter."""
    if isinstance(column := parser.column, str):
        found = tables.find_header(texts, lambda text: tables.is_heading(text, column))
        return (found[0] + 1, found[1]) if found else (1, max(",;\t|", key=texts[0].count))
    if found := tables.find_header(texts, _HEADING.fullmatch):
        two_rows = (tables.cells(text, found[1]) for text in texts[found[0] :][:2])
        if any(len(text) != 4 for text in chain(*two_rows)):  # "grid,rolp,muge,cats" is a board
            return found[0] + 1, found[1]
    for delimiter in tables.DELIMITERS + ": ":
        rows = [tables.cells(text, delimiter) for text in texts]
        body = rows[len(rows) // 2 :]
        sizes = [_usual_size(cells, parser) for cells in tables.columns(body)]
        board = column - 1 if column else sizes.index(max(sizes))
        typical = max(body[:9], key=lambda row: _size_if_plain(cell(row, board), parser))
        lettered = sum(map(has_letter, typical))
        start = next(n for n, row in enumerate(rows) if not _is_header(row, typical, board))
        is_one_board = sizes.count(max(sizes)) == lettered and "/" not in texts[-1] and not start
        has_others = (lettered > 1 or start) and not is_one_board
        if len(typical) > 1 and (column or (max(sizes) and has_others)):
            return start, delimiter
    return None


def _is_header(row: Row, typical: Row, column: int) -> bool:
    """Whether a line above a table holds words where the board goes, and not a faulty board."""
    text, board = cell(row, column), cell(typical, column)
    numbered = [has_digit(cell(row, n)) for n, other in enumerate(typical) if has_digit(other)]
    if "/" in text or len(text) == len(board) or (text and any(numbered)):
        return False
    return bool(numbered) or comments.is_capitalised(text) or 4 * len(text) < 3 * len(board)
