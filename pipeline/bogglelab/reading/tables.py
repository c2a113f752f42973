"""What the lines of spreadsheets, exports and pasted text have in common."""

import csv
import re
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

DELIMITERS = "\t;|,"

# A code fence, Excel's `sep=;`, a `//` comment, or a border drawn round cells.
DECORATION = re.compile(r'```.*|"?sep=.?"?|//.*|(?=.*[+|─-╿])(?=.*[-=─═━])[-=+|:\s─-╿]+')
# An empty row of a spreadsheet, or a rule across the page.
BLANK = re.compile(r'[\s,;"\x1a]*|[-=*_~]{3,}')

_CELL_OVER_LINES = re.compile(
    r'(?<![^\n,;\t])"(?:[^"\n]|"")*+(?:\n(?:[^"\n]|"")*+){1,20}+"(?![^\n,;\t])'
)
_DIGIT = re.compile(r"\d")


def unwrap_cells(text: str) -> str:
    """Put each quoted cell on one line, so that a line is a row."""
    if '"' not in text:
        return text
    return _CELL_OVER_LINES.sub(lambda cell: cell[0].replace("\n", " "), text)


def cells(line: str, delimiter: str) -> list[str]:
    if '"' in line and len(delimiter) == 1 and len(line) < csv.field_size_limit():
        parts = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    else:
        parts = line.split(delimiter)
    return [part.strip() for part in parts]


def cell(row: Sequence[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def named_column(lines: Sequence[str], name: re.Pattern[str]) -> tuple[int, str, int] | None:
    """The line, delimiter and column of a heading that matches `name`, near the top."""
    for position, line in enumerate(lines[:10]):
        for delimiter in DELIMITERS:
            row = cells(line, delimiter)
            if sum(map(bool, row)) < 2 or any(map(str.isdigit, row)):
                continue
            for column, heading in enumerate(row):
                if name.fullmatch(heading):
                    return position, delimiter, column
    return None


def has_digit(text: str) -> bool:
    return bool(_DIGIT.search(text))


def has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def most(items: Sequence[Item], test: Callable[[Item], object]) -> bool:
    return 2 * sum(bool(test(item)) for item in items) > len(items)
