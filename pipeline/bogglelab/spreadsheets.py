"""CSV in which users' text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable, Iterator
from types import SimpleNamespace

_FORMULA = re.compile(r"[\t\r]|(?!-[0-9]+(\.[0-9]+)?\Z)\s*[-=+@－＝＋＠]")


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    """Each row as a line of CSV, without its line ending. None is an empty cell."""
    # The default ending, \r\n, makes every version of Python quote both of its characters.
    writer = csv.writer(SimpleNamespace(write=lambda line: line.removesuffix("\r\n")))
    return (writer.writerow(map(as_cell, row)) for row in rows)


def as_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would take for a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
