"""Boards in one column of a table: CSV, JSON records, Parquet or a DataFrame."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count, islice
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.reading import tables
from bogglelab.reading.asides import Line, is_capitalised, is_comment, is_furniture, models
from bogglelab.reading.board_parser import BoardParser
from bogglelab.reading.tables import CHUNK, Column, Row, batched, cell, has_letter
from bogglelab.reading.text import excerpt

HEADING = re.compile(r"(?i)(boards?|grid|letters|tiles|puzzle)([ _]?(string|str|text|letters))?")

log = logging.getLogger(__name__)


@dataclass
class Batch:
    """Boards as they were written, where they stand, and the table's other columns."""

    items: Any  # a list, or an Arrow array
    place: str  # with a number, it says where an item stands
    numbers: Sequence[int]
    others: dict[str, Any] = field(default_factory=dict)  # Arrow arrays
    bonuses: Any = None
    is_stored: bool = False  # a run wrote it
    is_typed: bool = True  # in CSV, everything is text

    def item(self, position: int) -> object:
        item = self.items[position]
        return item.as_py() if hasattr(item, "as_py") else item

    def error(self, position: int, reason: str, advice: str = "") -> InputError:
        what = f"cannot read {excerpt(self.item(position))}"
        return InputError(f"{self.place} {self.numbers[position]}: {what}: {reason}.{advice}")

    def with_columns(self, columns: Mapping[str, Any], bonuses: bool) -> "Batch":
        self.others = {name: _arrow(values) for name, values in columns.items()}
        for name in [name for name in columns if bonuses and _is_bonuses(name)]:
            self.bonuses = self.others.pop(name)
        return self


class Wanted(NamedTuple):
    """The columns to read: that of the boards, their bonuses, and those to carry along."""

    column: Column | None = None
    bonuses: bool = False
    carry: bool | tuple[str, ...] = ()

    def choose(
        self, header: Row, samples: Sequence[Sequence[Any]], parser: BoardParser, name: object
    ) -> tuple[int, dict[str, int]]:
        """The position of the boards, and of the other columns by name."""
        if self.column:
            board = tables.position_in(header, self.column, name)
        else:
            board = _board_column(header, samples, parser, name)
        others = [n for n, h in enumerate(header) if n != board and not h.startswith("__index")]
        bonuses = [n for n in others if _is_bonuses(header[n])]
        if bonuses and not self.bonuses and "bonuses" not in parser.noted:
            parser.noted.add("bonuses")
            log.warning("%s: the column of bonuses counts only with rules.letter_values.", name)
        if self.carry is not True:
            others = [tables.position_in(header, column, name) for column in self.carry or ()]
        names: dict[str, int] = {}
        for n in dict.fromkeys(others + bonuses * self.bonuses):
            is_new = header[n] and header[n] not in names
            names[header[n] if is_new else f"{header[n] or 'column'}_{n + 1}"] = n
        return board, names


def _is_bonuses(heading: str) -> bool:
    return tables.is_heading(heading, "bonuses")


def _board_column(
    header: Row, samples: Sequence[Sequence[Any]], parser: BoardParser, name: object
) -> int:
    """The one column that is headed as boards and holds them, or else does either."""
    sizes = [_usual_size(sample, parser) for sample in samples]
    plain = [n for n, size in enumerate(sizes) if size > 9 or 0 < size == max(sizes)]
    named = [n for n, heading in enumerate(header) if HEADING.fullmatch(heading.strip())]
    named = [n for n in named if any(has_letter(str(x)) for x in cell(samples, n))] or (
        [] if plain else named
    )
    found = (
        [n for n in named if tables.is_heading(header[n], "board")]
        or [n for n in named if n in plain]
        or named + plain
        or [n for n, sample in enumerate(samples) if any(has_letter(str(x)) for x in sample)]
    )
    if not found:
        raise InputError(f'{name} has no boards, under a heading such as "board" or elsewhere.')
    if len(found) != 1:
        columns = " or ".join(excerpt(cell(header, n) or n + 1, 30) for n in found[:20])
        raise InputError(
            f"{name}: the boards could be in column {columns}. Set boards.column to the heading "
            "or the number of theirs."
        )
    if not named and len(header) > 1:
        log.info("%s: took the boards from column %d; boards.column chooses.", name, found[0] + 1)
    return found[0]


def _size_if_plain(item: object, parser: BoardParser) -> int:
    """Any four-letter word is a 2×2 board, so a board this small must show its rows."""
    cells = shape.cells if (shape := parser.shape(item)) else 0
    has_rows = not isinstance(item, str) or "/" in item
    return cells + 9 * has_rows if cells >= (4 if has_rows else 9) else 0


def _usual_size(sample: Sequence[Any], parser: BoardParser) -> int:
    sizes = sorted(_size_if_plain(item, parser) for item in sample[-9:])
    return sizes[len(sizes) // 2] if sizes else 0


def in_lines(
    head: list[Line], rest: Iterator[Line], name: object, parser: BoardParser, wanted: Wanted
) -> Iterator[Batch] | None:
    """None unless the lines are a table, which has a heading or other text beside its boards."""
    content = [line for line in head if has_letter(line[1]) and not is_furniture(line[1].strip())]
    content = [line for line in content if not line[1].lstrip().startswith("# ")][:30]
    found = _find_table([text for _, text in content], parser, wanted.column) if content else None
    if not found:
        return None
    start, delimiter = found
    rows = [tables.cells(text, delimiter) for _, text in content]
    header = rows[start - 1] if start else [""] * max(map(len, rows))
    column, others = wanted.choose(header, tables.columns(rows[start:]), parser, name)
    number, heading = content[start - 1] if start else (0, "")
    if start and not (wanted.column or HEADING.fullmatch(cell(header, column))):
        log.info("%s, line %d: skipped %s as a header.", name, number, excerpt(heading))
    examples = models([cell(row, column) for row in rows[start:]])

    def is_aside(line: str, board: str) -> bool:
        if line.startswith("#"):
            return is_comment(board if board[:1] == "#" else f"#{board[1:]}", examples)
        return "/" not in board and bool(tables.BLANK.fullmatch(line) or is_furniture(line))

    def batch(lines: list[Line]) -> Batch:
        rows = tables.rows([text for _, text in lines], delimiter)
        items = [row[column].strip() if column < len(row) else "" for row in rows]
        kept = [
            n
            for n, (_, line) in enumerate(lines)
            if (len(items[n]) > 8 and line[0].isalnum()) or not is_aside(line.strip(), items[n])
        ]
        found = Batch([items[n] for n in kept], f"{name}, line", [lines[n][0] for n in kept])
        found.is_typed = False
        texts = {key: [cell(rows[n], c).strip() or None for n in kept] for key, c in others.items()}
        return found.with_columns(texts, wanted.bonuses)

    body = (line for line in chain(head, rest) if line[0] > number and line[1] != heading)
    return map(batch, batched(body))


def _find_table(
    texts: list[str], parser: BoardParser, column: Column | None
) -> tuple[int, str] | None:
    """How many lines of titles and headings stand above the rows, and the rows' delimiter."""
    if isinstance(column, str):
        found = tables.find_header(texts, lambda text: tables.is_heading(text, column))
        alone = (n for n, text in enumerate(texts) if tables.is_heading(text.strip('",;'), column))
        position, delimiter = found or (next(alone, 0), max("\t,;|", key=texts[0].count))
        return position + 1, delimiter
    if found := tables.find_header(texts, HEADING.fullmatch):
        header, *below = (tables.cells(text, found[1]) for text in texts[found[0] :][:2])
        if not all(len(text) == 4 for row in [header, *below] for text in row):  # "grid,rolp,…"
            return found[0] + 1, found[1]
    for delimiter in tables.DELIMITERS + ": ":
        rows = [tables.cells(text, delimiter) for text in texts]
        body = rows[len(rows) // 2 :]
        sizes = [_usual_size(cells, parser) for cells in tables.columns(body)]
        board = int(column) - 1 if column else sizes.index(max(sizes))
        typical = max(body[:9], key=lambda row: _size_if_plain(cell(row, board), parser))
        lettered = sum(map(has_letter, typical))
        start = next(n for n, row in enumerate(rows) if not _is_header(row, typical, board))
        is_one_board = sizes.count(max(sizes)) == lettered and "/" not in texts[-1] and not start
        is_headed = start and delimiter in tables.DELIMITERS and cell(rows[start - 1], 1)
        has_others = (lettered > 1 or is_headed) and not is_one_board
        if len(typical) > 1 and (column or (max(sizes) and has_others)):
            return start, delimiter
    return None


def _is_header(row: Row, typical: Row, column: int) -> bool:
    """Whether a line above a table holds words where the board goes, and not a faulty board."""
    text, board = cell(row, column), cell(typical, column)
    numbered = [
        tables.has_digit(cell(row, n)) for n, t in enumerate(typical) if tables.has_digit(t)
    ]
    if "/" in text or len(text) == len(board) or (text and any(numbered)):
        return False
    return bool(numbered) or is_capitalised(text) or 4 * len(text) < 3 * len(board)


def in_records(
    records: Iterator[Any], name: object, parser: BoardParser, wanted: Wanted
) -> Iterator[Batch]:
    head = list(islice(records, 100))
    header = list(dict.fromkeys(key for record in head for key in record))
    samples = [[record.get(key) or "" for record in head] for key in header]
    column, others = wanted.choose(header, samples, parser, name)
    for numbered in batched(enumerate(chain(head, records), 1)):
        some = [record for _, record in numbered]
        items = [record.get(header[column]) for record in some]
        values = {key: [record.get(header[n]) for record in some] for key, n in others.items()}
        yield Batch(items, f"{name}, item", [n for n, _ in numbered]).with_columns(
            values, wanted.bonuses
        )


def in_frame(frame: Any, parser: BoardParser, wanted: Wanted) -> Iterator[Batch]:
    header = list(map(str, frame.columns))
    samples = [frame.iloc[:9, n].tolist() for n in range(len(header))]
    column, others = wanted.choose(header, samples, parser, "The DataFrame")
    columns = {key: frame.iloc[:, n] for key, n in others.items()}
    return in_memory(frame.iloc[:, column], columns, wanted.bonuses)


def in_memory(items: Any, others: Mapping[str, Any], bonuses: bool = True) -> Iterator[Batch]:
    """Arrow arrays and pandas' strings are sliced. Anything else is read once, in order."""
    if hasattr(items, "iloc") and str(items.dtype) in ("str", "string", "string[pyarrow]"):
        items = _arrow(items)
    chunks: Iterable[Any]
    if hasattr(items, "to_pylist"):
        chunks = (_arrow(items[start : start + CHUNK]) for start in range(0, len(items), CHUNK))
    else:
        chunks = batched(items.tolist() if hasattr(items, "tolist") else items)
    columns = {name: _arrow(values) for name, values in others.items()}
    for start, chunk in zip(count(0, CHUNK), chunks):
        batch = Batch(chunk, "The board at position", range(start, start + len(chunk)))
        yield batch.with_columns({k: v[start : start + CHUNK] for k, v in columns.items()}, bonuses)


def _arrow(values: Any) -> Any:
    """Values as one Arrow array: of their own type if they share one, and otherwise as text."""
    import pyarrow as pa

    try:
        if not isinstance(values, pa.Array | pa.ChunkedArray):
            values = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError):
        values = pa.array([None if value is None else str(value) for value in values])
    return values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
