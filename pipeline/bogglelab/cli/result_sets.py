"""The result of a query, printed as it arrives."""

from itertools import islice
from typing import TYPE_CHECKING

from bogglelab.cli.output import nested_as_json, note, print_records, without_decimals
from bogglelab.render.terminal import text_table

if TYPE_CHECKING:
    from bogglelab.analysis.sql import ResultSet

_TABLE_ROWS = 1_000


def print_table(result: "ResultSet") -> None:
    """Print the first rows as a table. Aligning its columns needs them all in memory."""
    rows = list(islice(result.rows, _TABLE_ROWS + 1))
    # As text, since an id or a year should not get a thousands mark.
    cells = [
        ["NULL" if value is None else str(nested_as_json(value)) for value in row] for row in rows
    ]
    print(text_table(result.names, cells[:_TABLE_ROWS]))
    if len(rows) > _TABLE_ROWS:
        note(f"These are the first {_TABLE_ROWS:,} rows. --csv and --jsonl print them all.")


def print_objects(result: "ResultSet", *, lines: bool) -> None:
    """Stream the rows as JSON objects: in an array, or with `lines` one a line."""
    names = _distinct(result.names)
    rows = (map(without_decimals, row) for row in result.rows)
    print_records((dict(zip(names, row, strict=True)) for row in rows), lines=lines)


def _distinct(names: list[str]) -> list[str]:
    """Number the names that a join repeats, as a JSON object would keep only one of each."""
    distinct: list[str] = []
    for name in names:
        candidate, copy = name, 0
        while candidate in distinct or (copy and candidate in names):
            copy += 1
            candidate = f"{name}_{copy}"
        distinct.append(candidate)
    return distinct
