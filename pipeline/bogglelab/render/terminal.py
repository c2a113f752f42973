"""Tables, grids and paragraphs for a terminal."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest

from bogglelab.messages import escape_control_characters

_WIDEST = 100
_FIGURE = re.compile(r"[-+−±<>≥≤]?\s?\d[\d,.]*(e[-+]?\d+)?%?|[-–—]?")


def bold(text: str) -> str:
    """Make text bold, but only on a terminal, and not if the user has set NO_COLOR."""
    is_wanted = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    return f"\x1b[1m{text}\x1b[0m" if is_wanted and os.environ.get("TERM") != "dumb" else text


def paragraphs(blocks: Iterable[str]) -> str:
    """Join the blocks that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, blocks))


def output_width() -> int:
    """Return how many characters a line of output may have."""
    return min(shutil.get_terminal_size().columns, _WIDEST) if sys.stdout.isatty() else 80


def wrap_words(words: Iterable[str], label: str = "") -> str:
    """Wrap words to the width of the output, in a block to the right of `label`."""
    return textwrap.fill(
        " ".join(words),
        max(output_width(), len(label) + 20),
        initial_indent=label,
        subsequent_indent=" " * len(label),
        break_long_words=False,
        break_on_hyphens=False,
    )


def text_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Align columns, with figures to the right. Empty `headers` leave out the first line."""
    cells = [[_cell(value) for value in row] for row in rows]
    lines = (
        [[escape_control_characters(header) for header in headers], *cells] if headers else cells
    )
    columns = list(zip_longest(*lines, fillvalue=""))
    padded = []
    for column in columns:
        body = column[1:] if headers else column
        is_figures = all(_FIGURE.fullmatch(cell) for cell in body)
        size = max(map(len, column))
        padded.append([cell.rjust(size) if is_figures else cell.ljust(size) for cell in column])
    text = ["  ".join(line).rstrip() for line in zip(*padded, strict=True)]
    if headers:
        text[0] = bold(text[0])
    return "\n".join(text)


def _cell(value: object) -> str:
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else escape_control_characters(str(value)).replace("\n", "\\n")


def records_table(records: Sequence[Mapping[str, object]]) -> str:
    """Lay out one or more records that have the same keys, as a table headed by those keys."""
    return text_table(list(records[0]), (list(record.values()) for record in records))
