"""Prints results on standard output, as text, JSON or CSV, and notes on standard error."""

import errno
import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from itertools import chain, islice
from typing import Any, Literal, Protocol, runtime_checkable

from bogglelab.messages import escape_control_characters
from bogglelab.spreadsheets import csv_lines

Format = Literal["text", "json", "jsonl", "csv", "plain"]


NO, OUT_OF_TIME = 1, 3  # exit codes

_LINES_AT_ONCE = 4096


class HasJson(Protocol):
    """A command's result. An iterator is printed as an array, a value at a time."""

    def to_json(self) -> object: ...


@runtime_checkable
class HasRows(Protocol):
    """A result that is a table. One that may have no rows also has `columns`."""

    def rows(self) -> Iterable[Mapping[str, object]]: ...


def show(result: HasJson, form: Format, text: Callable[[], str | Iterable[str]]) -> None:
    """Print a result in the chosen format. `text` gives it for people, whole or in paragraphs."""
    if form == "csv":
        assert isinstance(result, HasRows)
        _print_rows(result)
    elif form in ("json", "jsonl"):
        document = result.to_json()
        if isinstance(document, Iterator) or (form == "jsonl" and isinstance(document, list)):
            print_records(document, lines=form == "jsonl")
        elif isinstance(document, dict) and any(isinstance(v, Iterator) for v in document.values()):
            write_stream(_json_object(document))
        else:
            print_json(document, one_line=form == "jsonl")
    elif isinstance(rendered := text(), str):
        print(rendered, flush=True)
    else:
        print_blocks(rendered)


def show_lines(result: HasJson, form: Format, lines: Callable[[], Iterable[str]]) -> None:
    """As `show`, for a result that people get as a list with one item a line."""
    if form in ("text", "plain"):
        print_lines(lines())
    else:
        show(result, form, lines)


def _print_rows(result: HasRows) -> None:
    rows = iter(result.rows())
    first = list(islice(rows, 1))
    header = list(first[0]) if first else getattr(result, "columns", [])
    print_csv(header, (row.values() for row in chain(first, rows)))


def note(text: str) -> None:
    """Print a line on standard error, and carry on if that is closed."""
    with suppress(OSError, ValueError):
        print(escape_control_characters(text), file=sys.stderr, flush=True)


def resuming_advice(*, overwrite: bool) -> str:
    """Say how to go on with a job that has stopped."""
    ending = ", without --overwrite." if overwrite else "."
    return f"What is finished is safe. To resume, run the same command again{ending}"


def print_json(document: object, *, one_line: bool = False) -> None:
    """Print one JSON document, indented on a terminal unless it must be `one_line`."""
    print(_encode(document, indent=2 if sys.stdout.isatty() and not one_line else None))


def print_records(records: Iterable[object], *, lines: bool) -> None:
    """Stream a JSON array, or with `lines` one value a line."""
    encoded = map(_encode, records)
    write_stream((f"{text}\n" for text in encoded) if lines else _json_array(encoded))


def _json_array(items: Iterable[str]) -> Iterator[str]:
    """The text of an array, from the texts of its items."""
    opening = "[\n"
    for item in items:
        yield opening + item
        opening = ",\n"
    yield "[]\n" if opening == "[\n" else "\n]\n"


def _json_object(document: Mapping[str, object]) -> Iterator[str]:
    """The text of an object, on one line. A value that is an iterator is streamed as an array."""
    for number, (key, value) in enumerate(document.items()):
        yield f"{', ' if number else '{'}{_encode(key)}: "
        if isinstance(value, Iterator):
            yield "["
            yield from (f"{', ' if n else ''}{_encode(item)}" for n, item in enumerate(value))
            yield "]"
        else:
            yield _encode(value)
    yield "}\n"


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream CSV. A list or a table in a cell becomes JSON, and NaN an empty cell."""
    print_lines(csv_lines(chain([header], (map(_csv_cell, row) for row in rows))))


def _csv_cell(value: object) -> object:
    return None if isinstance(value, float) and math.isnan(value) else nested_as_json(value)


def print_lines(lines: Iterable[str]) -> None:
    """Stream lines."""
    remaining = iter(lines)
    batches = iter(lambda: list(islice(remaining, _LINES_AT_ONCE)), [])
    write_stream("\n".join(batch) + "\n" for batch in batches)


def print_blocks(blocks: Iterable[str]) -> None:
    """Stream paragraphs, with a blank line between them."""
    ended = (block and block + "\n" for block in blocks)
    write_stream("\n" + block if number else block for number, block in enumerate(ended))


def write_stream(pieces: Iterable[str]) -> None:
    """Write a listing of any length, and stop quietly when its reader, such as `head`, leaves."""
    try:
        sys.stdout.writelines(pieces)
        sys.stdout.flush()
    except OSError as error:
        if not is_closed_pipe(error):
            raise
        abandon_output()


def is_closed_pipe(error: Exception) -> bool:
    """Whether an error says that the reader of our output has left."""
    if sys.platform == "win32" and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None  # a bad name for a file gives EINVAL too
    return isinstance(error, BrokenPipeError)


def abandon_output() -> None:
    """Discard what is still buffered, or Python complains as it fails to write it at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _encode(value: object, indent: int | None = None) -> str:
    options: dict[str, Any] = {"indent": indent, "ensure_ascii": False, "default": _plain}
    try:
        return json.dumps(value, allow_nan=False, **options)
    except ValueError:  # JSON has no NaN or infinity
        finite = json.loads(json.dumps(value, **options), parse_constant=lambda _: None)
        return json.dumps(finite, **options)


def _plain(value: Any) -> object:
    return value.tolist() if hasattr(value, "tolist") else str(value)


def nested_as_json(value: Any) -> Any:
    """Write a list or a table as JSON, for a cell. Other values stay as they are."""
    if isinstance(value, list | tuple | dict):
        return json.dumps(without_decimals(value), ensure_ascii=False, default=str)
    return value


def without_decimals(value: Any) -> Any:
    """Turn Decimals, which JSON would quote, into numbers. To DuckDB even 1.5 is one."""
    if isinstance(value, Decimal):
        return int(value) if value.as_tuple().exponent == 0 else float(value)
    if isinstance(value, dict):
        return {str(key): without_decimals(part) for key, part in value.items()}
    return list(map(without_decimals, value)) if isinstance(value, list | tuple) else value
