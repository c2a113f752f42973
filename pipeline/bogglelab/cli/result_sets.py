"""The result of a query, printed as it arrives."""

import csv
import io
import json
from collections.abc import Iterator
from decimal import Decimal
from itertools import islice
from typing import Any

import pyarrow as pa

from bogglelab.analysis.querying import ResultSet
from bogglelab.cli.output import note, print_records, table, write_stream

_TABLE_ROWS = 1_000


def print_table(result: ResultSet) -> None:
    """Columns are aligned over all the rows shown, so there is a limit to those."""
    rows = list(islice(_rows(result), _TABLE_ROWS + 1))
    # As text, since an id or a year should not get a thousands mark.
    cells = [["NULL" if value is None else str(_flat(value)) for value in row] for row in rows]
    print(table(result.names, cells[:_TABLE_ROWS]))
    if len(rows) > _TABLE_ROWS:
        note(f"These are the first {_TABLE_ROWS:,} rows. --csv and --jsonl print them all.")


def print_objects(result: ResultSet, *, lines: bool) -> None:
    names = _distinct(result.names)
    print_records((dict(zip(names, row, strict=True)) for row in _rows(result)), lines=lines)


def print_csv(result: ResultSet) -> None:
    def pieces() -> Iterator[str]:
        yield _csv([result.names])
        for batch in result.batches:
            yield _csv([map(_flat, row) for row in _batch_rows(batch)])

    write_stream(pieces())


def _csv(rows: list[Any]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _rows(result: ResultSet) -> Iterator[tuple[Any, ...]]:
    for batch in result.batches:
        yield from _batch_rows(batch)


def _batch_rows(batch: pa.RecordBatch) -> Iterator[tuple[Any, ...]]:
    return zip(*map(_values, batch.columns), strict=True)


def _values(column: pa.Array) -> list[Any]:
    values: list[Any] = column.to_pylist()
    is_plain = pa.types.is_primitive(column.type) or pa.types.is_string(column.type)
    return values if is_plain else list(map(_without_decimals, values))


def _without_decimals(value: Any) -> Any:
    """DuckDB hands over even a sum of integers as a Decimal, which JSON would quote."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, dict):
        return {key: _without_decimals(part) for key, part in value.items()}
    return list(map(_without_decimals, value)) if isinstance(value, list | tuple) else value


def _flat(value: Any) -> Any:
    is_nested = isinstance(value, list | dict)
    return json.dumps(value, ensure_ascii=False, default=str) if is_nested else value


def _distinct(names: list[str]) -> list[str]:
    """A join may repeat a name, and an object would keep only one of the two."""
    distinct: list[str] = []
    for name in names:
        candidate, copy = name, 0
        while candidate in distinct or (copy and candidate in names):
            copy += 1
            candidate = f"{name}_{copy}"
        distinct.append(candidate)
    return distinct
