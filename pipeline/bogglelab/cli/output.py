"""Results on standard output, for people or as JSON, and notes on standard error."""

import json
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING, Annotated, Any

import typer

from bogglelab.errors import InputError
from bogglelab.spreadsheets import csv_lines

if TYPE_CHECKING:
    import pyarrow as pa

    from bogglelab.game.board import Board

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
CsvFlag = Annotated[bool, typer.Option("--csv", help="Print CSV, with a header.")]
JsonlFlag = Annotated[bool, typer.Option("--jsonl", help="Print one JSON value a line.")]

_WIDEST = 100
_LINES_AT_ONCE = 4096
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_FIGURE = re.compile(r"[-+−±<>≥≤]?\s?\d[\d,.]*(e[-+]?\d+)?%?|[-–—]?")


def note(text: str) -> None:
    """Print a line on standard error, and carry on if that is closed."""
    with suppress(OSError, ValueError):
        print(escape_control_characters(text), file=sys.stderr, flush=True)


def escape_control_characters(text: str) -> str:
    """Escape the control characters in users' text, so that a terminal does not obey them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def one_format(**flags: bool) -> None:
    """Refuse, say, --json with --jsonl. Call it as `one_format(json=..., jsonl=...)`."""
    chosen = [f"--{name}" for name, is_set in flags.items() if is_set]
    if len(chosen) > 1:
        raise InputError(f"{' and '.join(chosen)} do not go together. Choose one.")


def print_json(document: object, *, one_line: bool = False) -> None:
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


def print_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Stream CSV. Pass numbers as numbers: text that looks like a formula is escaped."""
    print_lines(csv_lines(chain([header], rows)))


def print_lines(lines: Iterable[str]) -> None:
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
    except BrokenPipeError:
        abandon_output()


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


def styled(text: str, **style: Any) -> str:
    """As `typer.style`, but only on a terminal, and not if the user has set NO_COLOR."""
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return typer.style(text, **style) if is_wanted and os.environ.get("TERM") != "dumb" else text


def output_width() -> int:
    return min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else 80


def grid(board: "Board", is_hex: bool) -> str:
    from bogglelab.render.grids import labels, text_rows

    rows = text_rows(board.shape, labels(board), is_hex=is_hex)
    return "\n".join(styled(row, bold=True) for row in rows)


def board_record(board: "Board") -> dict[str, Any]:
    return {"board": str(board)} | ({"bonuses": board.bonus_text} if board.bonuses else {})


def csv_rows(rows: "pa.Table") -> Iterator[tuple[object, ...]]:
    """A table's rows for `print_csv`, with spaces between the words of a list."""
    columns = (column.to_pylist() for column in rows.columns)
    for row in zip(*columns, strict=True):
        yield tuple(" ".join(cell) if isinstance(cell, list) else cell for cell in row)


def wrap_words(words: Iterable[str], label: str = "") -> str:
    """Words wrapped to the width of the output, in a block to the right of `label`."""
    return textwrap.fill(
        " ".join(words),
        max(output_width(), len(label) + 20),
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )


def text_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Aligned columns, with figures to the right. Empty `headers` leave out the first line."""
    cells = [[_cell(value) for value in row] for row in rows]
    lines = (
        [[escape_control_characters(header) for header in headers], *cells] if headers else cells
    )
    columns = list(zip_longest(*lines, fillvalue=""))
    padded = []
    for column in columns:
        is_figures = all(_FIGURE.fullmatch(cell) for cell in column[bool(headers) :])
        size = max(map(len, column))
        padded.append([cell.rjust(size) if is_figures else cell.ljust(size) for cell in column])
    text = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
    if headers:
        text[0] = styled(text[0], bold=True)
    return "\n".join(text)


def _cell(value: object) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else escape_control_characters(str(value)).replace("\n", "\\n")
