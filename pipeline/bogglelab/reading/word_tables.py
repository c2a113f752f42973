"""The parts of a table that holds a word list: its header, its column of words, its total."""

import logging
import re
from collections.abc import Sequence

from bogglelab.reading.tables import cell, has_digit, has_letter, most
from bogglelab.reading.text import excerpt

Row = Sequence[str]

HEADING = re.compile(
    r"(?i)words?|word[ _]?(list|form)|headword|terms?|lemma|entry|token|(\w+[ _])?names?"
    r"|mots?|wort|wörter|palabras?|kelime|слово|слова"
)
_OTHER_HEADING = re.compile(
    r"(?i)definitions?|meaning|description|translation|count|freq(uency)?|rank|id|index|length"
    r"|pos|part.of.speech|type|category|tags?|notes?|remarks?|comments?|score|points|gender"
)
_NO_VALUE = re.compile(r"(?i)|-+|n/?a|nan|null|none|-?inf(inity)?|#.*")
_TOTAL = re.compile(r"(?i)totals?|sum")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['’\u0300-\u036f-])*")
_HEAD = 10  # a header is among this many first rows

log = logging.getLogger(__name__)


def is_word(text: str) -> bool:
    """Whether `text` is meant as one word, usable or not."""
    return bool(_WORD.fullmatch(text.strip("\"'")))


def is_heading(text: str) -> bool:
    return bool(HEADING.fullmatch(text) or _OTHER_HEADING.fullmatch(text))


def columns(rows: Sequence[Row]) -> list[list[str]]:
    """The leading columns, without the first row, which may be a header."""
    body = rows[1:] or rows
    width = min(50, max(map(len, body)))
    return [[cell(row, column) for row in body] for column in range(width)]


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    def is_number(text: str) -> bool:
        return has_digit(text) and sum(map(str.isalpha, text)) <= 1

    return [n for n, column in enumerate(columns(rows)) if most(column, is_number)]


def word_columns(rows: Sequence[Row]) -> list[int]:
    return [n for n, column in enumerate(columns(rows)) if most(column, is_word)]


def named_header(rows: Sequence[Row]) -> int | None:
    """The row that names the column of words, and at least one other column."""
    numeric = numeric_columns(rows)
    for position, row in enumerate(rows[:_HEAD]):
        names_another = any(map(_OTHER_HEADING.fullmatch, row)) or _heads_numbers(row, numeric)
        if names_another and any(map(HEADING.fullmatch, row)):
            return position
        if any(has_digit(cell(row, column)) for column in numeric) and len(row) > 1:
            break
    return None


def _heads_numbers(row: Row, numeric: Sequence[int]) -> bool:
    above = [cell(row, column) for column in numeric]
    labels = [text for text in above if has_letter(text) and not _NO_VALUE.fullmatch(text)]
    return bool(labels) and not any(re.search(r"\b\d", text) for text in above)


def header_rows(rows: Sequence[Row]) -> int:
    """How many rows of titles and headings stand above the data."""
    if (named := named_header(rows)) is not None:
        return named + 1
    numeric = numeric_columns(rows)
    has_capitals = any(row[0].istitle() for row in rows[len(rows) // 2 :])
    count = 0
    for position, row in enumerate(rows[: min(_HEAD, len(rows) - 1)]):
        is_lone = sum(map(bool, row)) == 1
        stands_out = row[0].istitle() and not has_capitals
        is_title = is_lone and (stands_out or (bool(numeric) and len(row) == 1))
        names_another = any(map(_OTHER_HEADING.fullmatch, row[1:])) and all(map(_is_label, row))
        if is_title or names_another or _heads_numbers(row, numeric):
            count = position + 1
        elif not is_lone:
            break
    return count


def _is_label(text: str) -> bool:
    return len(text.split()) <= 3 and not has_digit(text)


def choose_column(rows: Sequence[Row], header: Row, form: str | None, name: object) -> int:
    named = [n for n, heading in enumerate(header) if HEADING.fullmatch(heading)]
    found = word_columns(rows)
    if named:
        return next((n for n in named if n in found), named[0])
    if form == "first-column" or not found:
        return min(found, default=0)
    cells = columns(rows)
    # A column that repeats itself holds tags.
    varied = [n for n in found if 2 * len(set(cells[n])) > len(cells[n])] or found[:1]
    if len(varied) > 1 and form is None:
        log.warning(
            "%s: took the words from column %d, but column %d has words too, such as %s. To take "
            'those, head their column "word" and set dictionary_format to "table".',
            *(name, varied[0] + 1, varied[1] + 1, excerpt(cells[varied[1]][-1])),
        )
    return varied[0]


def total_row(rows: Sequence[Row], column: int) -> Row | None:
    """A last row that is called a total, and has the largest number."""
    if len(rows) < 3 or not _TOTAL.fullmatch(cell(rows[-1], column)):
        return None
    for numeric in numeric_columns(rows):
        digits = [re.sub(r"\D", "", cell(row, numeric).partition(".")[0]) for row in rows]
        *others, last = [(len(number), number) for number in digits]
        if last > max(others):
            return rows[-1]
    return None
