"""The result of a query, printed as it arrives."""

import json
import math
from decimal import Decimal
from itertools import islice
from typing import TYPE_CHECKING, Any

from bogglelab.cli.output import note, print_csv, print_records, text_table

if TYPE_CHECKING:
    from bogglelab.analysis.sql import ResultSet

_TABLE_ROWS = 1_000


def print_table(result: "ResultSet") -> None:
    """Print the first rows as a table. Aligning its columns needs them all in memory."""
    rows = list(islice(result.rows, _TABLE_ROWS + 1))
    # As text, since an id or a year should not get a thousands mark.
    cells = [["NULL" if value is None else str(_flat(value)) for value in row] for row in rows]
    print(text_table(result.names, cells[:_TABLE_ROWS]))
    if len(rows) > _TABLE_ROWS:
        note(f"These are the first {_TABLE_ROWS:,} rows. --csv and --jsonl print them all.")


def print_objects(result: "ResultSet", *, lines: bool) -> None:
    names = _distinct(result.names)
    rows = (map(_without_decimals, row) for row in result.rows)
    print_records((dict(zip(names, row, strict=True)) for row in rows), lines=lines)


def print_as_csv(result: "ResultSet") -> None:
    print_csv(result.names, (map(csv_cell, row) for row in result.rows))


def csv_cell(value: Any) -> Any:
    """A value as a CSV has it: a list or a table as JSON, and NaN as an empty cell."""
    return None if isinstance(value, float) and math.isnan(value) else _flat(value)


def _without_decimals(value: Any) -> Any:
    """Turn Decimals, which JSON would quote, into numbers. To DuckDB even 1.5 is one."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, dict):
        return {str(key): _without_decimals(part) for key, part in value.items()}
    return list(map(_without_decimals, value)) if isinstance(value, list | tuple) else value


def _flat(value: Any) -> Any:
    if isinstance(value, list | tuple | dict):
        return json.dumps(_without_decimals(value), ensure_ascii=False, default=str)
    return value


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
