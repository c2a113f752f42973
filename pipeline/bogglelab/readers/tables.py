"""What the lines of spreadsheets, exports and pasted text have in common."""

import csv
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple, TypeVar

from bogglelab.errors import InputError
from bogglelab.messages import excerpt

Item = TypeVar("Item")
Row = Sequence[str]
ColumnChoice = str | int  # a heading, or a position from 1

CHUNK = 65_536  # rows that are handled together
DELIMITERS = "\t;|,"
_CELLS_AT_ONCE = 400_000
LONGEST_CELL = 1 << 24
csv.field_size_limit(max(csv.field_size_limit(), LONGEST_CELL))

# A code fence, Excel's `sep=;`, a `//` comment, or a border drawn round cells.
DECORATION = re.compile(r'```.*|"?(?i:sep)=.?"?|//.*|(?!\w)(?=.*[+|─-╿])(?=.*[-=─═━])[-=+|:\s─-╿]+')
# An empty row of a spreadsheet, or a rule across the page.
BLANK_LINE = re.compile(r'[\s,;|"\x1a]*|[-=*_~]{3,}')

# The bar of the tile (I|S) divides no cells.
_SPLITTERS = {"|": re.compile(r"\|(?![\w|]{1,40}\))").split, " ": re.compile(r":?\s+").split}
_DIGIT = re.compile(r"\d")


class Record(NamedTuple):
    """One row of a table in text. It may take several lines."""

    line: int  # the number of the first
    text: str
    cells: list[str]
    has_stray_quote: bool = False


def records(
    lines: Iterable[str], delimiter: str, first_line: int = 1, *, is_padded: bool = False
) -> Iterator[Record]:
    """Read lines as CSV. `is_padded` says that spaces round a cell are no part of it.

    A quote that does not close its cell properly is plain text, so that it swallows no other row.
    """
    fresh, unread, taken = iter(lines), deque[str](), list[str]()

    def feed() -> Iterator[str]:
        while unread:
            taken.append(unread.popleft())
            yield taken[-1]
        for line in fresh:
            taken.append(line)
            yield line

    while True:
        try:
            for row in csv.reader(
                feed(), delimiter=delimiter, skipinitialspace=is_padded, strict=True
            ):
                text = "".join(taken)
                yield Record(first_line, text, _unpadded(row, text) if is_padded else row)
                first_line += len(taken)
                taken.clear()
            return
        except csv.Error:
            text = taken[0]
            is_aligned = text.count('"') % 2 == 0 and re.search(rf'" +([{delimiter}]|$)', text)
            row = cells(text, delimiter) if is_aligned else text.rstrip("\r\n").split(delimiter)
            yield Record(first_line, text, row, has_stray_quote=not is_aligned)
            first_line += 1
            unread.extendleft(reversed(taken[1:]))
            taken.clear()


def _unpadded(row: list[str], text: str) -> list[str]:
    return [each if f'{each}"' in text else each.rstrip() for each in row]


def cells(line: str, delimiter: str) -> list[str]:
    """Split one line into its cells, without the spaces round them."""
    if '"' in line and delimiter in DELIMITERS + ":=":
        parts = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        parts = _SPLITTERS[delimiter](line) if delimiter in _SPLITTERS else line.split(delimiter)
    return list(map(str.strip, parts))


def cell(row: Sequence[Any], column: int) -> Any:
    """Return a row's cell, or empty text if the row is too short."""
    return row[column] if column < len(row) else ""


def columns(rows: Sequence[Row]) -> list[Row]:
    """Transpose rows into columns, of which the first hundred are kept."""
    return list(islice(zip_longest(*rows, fillvalue=""), 100))


def is_heading(text: str, column: ColumnChoice | None) -> bool:
    """Say whether a cell is the heading that the user named, in any case."""
    return text.strip().lower() == str(column).strip().lower()


def position_in(header: Row, column: ColumnChoice, name: object) -> int:
    """Where a column that the user named is, from 0. Case counts only where it decides."""
    if isinstance(column, int) and column <= len(header):
        return column - 1
    found = [n for n, heading in enumerate(header) if is_heading(heading, column)]
    if not found:
        known = ", ".join(excerpt(heading, 30) for heading in header[:20])
        raise InputError(f"{name} has no column {excerpt(column)}. Its columns are: {known}.")
    return min(found, key=lambda n: header[n] != column)


def find_header(lines: Sequence[str], test: Callable[[str], object]) -> tuple[int, str] | None:
    """The position and delimiter of a line near the top that has a heading which passes `test`."""
    for position, line in enumerate(lines[:10]):
        for delimiter in DELIMITERS:
            row = cells(line, delimiter)
            if sum(map(bool, row)) > 1 and not any(map(str.isdigit, row)) and any(map(test, row)):
                return position, delimiter
    return None


def has_digit(text: str) -> bool:
    """Say whether a text holds a digit."""
    return bool(_DIGIT.search(text))


def has_letter(text: str) -> bool:
    """Say whether a text holds a letter."""
    return any(map(str.isalpha, text))


def most_pass(items: Sequence[Item], test: Callable[[Item], object]) -> bool:
    """Say whether more than half of the items pass a test."""
    return 2 * sum(bool(test(item)) for item in items) > len(items)


def batched(items: Iterable[Item], size: int = CHUNK) -> Iterator[list[Item]]:
    """Cut items into lists of `size`, of which the last may be shorter."""
    remaining = iter(items)
    return iter(lambda: list(islice(remaining, size)), [])


def rows_at_once(width: int) -> int:
    """Return how many rows of a table to hold at once, so that a wide one takes no more memory."""
    return max(min(CHUNK, _CELLS_AT_ONCE // max(width, 1)), 100)
