"""A word list as a table, from text or from JSON: its column of words, and its counts."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers.json_values import json_values
from bogglelab.readers.tables import (
    ColumnChoice,
    Row,
    cell,
    columns,
    has_digit,
    most_pass,
    position_in,
)

WORD_HEADING = re.compile(
    r"(?i)words?|word[ _]?(list|form)|headword|terms?|lemma|entry|token|(\w+[ _])?names?"
    r"|mots?|wort|wörter|palabras?|kelime|слово|слова"
)
OTHER_HEADING = re.compile(
    r"(?i)definitions?|meaning|description|translation|count|freq(uency)?|rank|id|index|length"
    r"|pos|part.of.speech|type|category|tags?|notes?|remarks?|comments?|score|points|gender"
)
_NOT_COUNTS = re.compile(r"(?i)(.*[ _])?(id|index|len(gth)?|letters|year|score|points)")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['’·\u0300-\u036f-])*")


class ListOptions(NamedTuple):
    """A file's name, and what its user has said about reading it."""

    name: str
    form: str | None
    column: ColumnChoice | None
    by_frequency: bool


class ListEntries(NamedTuple):
    """A list's entries as they are written, and how they were found."""

    texts: Iterable[str]
    how: str
    doubt: str = ""  # what was left out though it could be words
    is_selective: bool = False  # whether a title, a heading or other columns were left out


def is_word(text: object) -> bool:
    """Whether `text` is meant as one word, usable or not."""
    return isinstance(text, str) and bool(_WORD.fullmatch(text.strip("\"'")))


def is_number(text: str) -> bool:
    """Say whether a cell is meant as a number, allowing for one letter as in "12k"."""
    return has_digit(text) and sum(map(str.isalpha, text)) <= 1


def columns_of(rows: Sequence[Row], test: Any) -> list[int]:
    """The columns in which most cells pass the test."""
    return [n for n, texts in enumerate(columns(rows)) if most_pass(texts, test)]


def in_table(
    header: Row, sample: Sequence[Row], rows: Iterable[Row], asked: ListOptions
) -> ListEntries:
    """Take the column that was asked for, or the one headed as words, or the first with words."""
    found, cells, doubt = columns_of(sample, is_word), columns(sample), ""
    named = [n for n, heading in enumerate(header) if WORD_HEADING.fullmatch(heading)]
    named.sort(key=lambda n: (n not in found, "name" in header[n].lower()))
    varied = [n for n in found if 2 * len(set(cells[n])) > len(cells[n])]  # tags repeat
    column = [*named, *(() if asked.form == "first-column" else varied), *found, 0][0]
    if asked.column:
        column = position_in(header or max(sample, key=len, default=()), asked.column, asked.name)
    for other in varied or found:
        if other != column and not OTHER_HEADING.fullmatch(cell(header, other)):
            doubt = f"column {other + 1} has words too, such as {excerpt(cells[other][-1])}"
    rows = _by_frequency(list(rows), header) if asked.by_frequency else rows
    below = f", below the header {excerpt(', '.join(header))}" if header else ""
    how = f"column {column + 1} of a table{below}"
    return ListEntries((cell(row, column) for row in rows), how, doubt, is_selective=True)


def _by_frequency(rows: list[Row], header: Row) -> list[Row]:
    """Sort by the column headed as counts or ranks, or else by numbers that are no ids."""
    numeric = columns_of(rows[:50], is_number)
    counts = [n for n in numeric if re.search("(?i)count|freq|zipf|occurr", cell(header, n))]
    ranks = [n for n in numeric if "rank" in cell(header, n).lower()]
    for column in counts + ranks + numeric:
        numbers = _numbers([cell(row, column) for row in rows])
        head = [number for number in numbers[:50] if number is not None]
        are_ids = all(number == head[0] + n <= n + 1 for n, number in enumerate(head))
        if column in counts + ranks or not (are_ids or _NOT_COUNTS.fullmatch(cell(header, column))):
            keys = [math.inf if n is None else n if column in ranks else -n for n in numbers]
            return [rows[n] for n in sorted(range(len(rows)), key=keys.__getitem__)]
    return rows


def _numbers(texts: list[str]) -> list[Any]:
    """None for a text with no number. In 1.000 the dot groups digits, if it can in every text."""
    if all(re.fullmatch(r"[1-9]\d{0,2}([.,'\s]\d{3})*|\d*|\D*", text) for text in texts):
        texts = [re.sub(r"\D", "", text) for text in texts]
    plain = (text.lower().replace(",", "" if "." in text else ".") for text in texts)
    found = (re.search(r"-?\d*\.?\d+(e[-+]?\d+)?", text) for text in plain)
    return [number and float(number[0]) for number in found]


def in_json(text: str, asked: ListOptions) -> ListEntries:
    """Find the entries of JSON: its strings, or a column of its records, pairs or keys."""
    items = list(json_values([text], asked.name))
    if len(items) == 1 and isinstance(items[0], dict) and text.rfind("}") > text.rfind("]"):
        items, asked = _in_object(items[0], asked)
    are_words = most_pass(items[:99], lambda item: all(map(is_word, _listed(item) or [0])))
    if asked.form == "words" or (are_words and not (asked.form or asked.column)):
        items = [part for item in items for part in _listed(item) or [item]]
    if not most_pass(items[:99], lambda item: isinstance(item, list | dict)):
        return ListEntries(map(_as_text, items), "JSON")
    header = list(dict.fromkeys(k for item in items[:99] if isinstance(item, dict) for k in item))
    values = (map(i.get, header) if isinstance(i, dict) else _listed(i) or [i] for i in items)
    rows = [tuple(map(_as_text, row)) for row in values]
    return in_table(header, rows[:500], rows, asked)


def _as_text(value: object) -> str:
    """Return a JSON value as text. None and NaN get brackets, so as not to pass for words."""
    return str(value) if isinstance(value, str) or is_number(str(value)) else f"<{value}>"


def _in_object(document: dict[str, Any], asked: ListOptions) -> tuple[list[Any], ListOptions]:
    """Find the words of one JSON object: its keys, or else the lists under them."""
    lists = {key: items for key, value in document.items() if (items := _listed(value))}
    if asked.column in lists:
        return lists[str(asked.column)], asked._replace(column=None)
    if asked.column:
        return [i for i in chain(*lists.values()) if isinstance(i, dict)] or [document], asked
    wordy = {key: items for key, items in lists.items() if most_pass(items[:99], _is_entry)}
    is_named = len(document) < 20 and any(map(WORD_HEADING.fullmatch, wordy))
    is_one = len(wordy) == 1 and len(document) < 20 and (len(lists) == 1 or is_named)
    keys_are_words = most_pass(list(document), lambda key: len(key) > 1 and is_word(key))
    if asked.form != "first-column":
        if is_one or (wordy and (asked.form == "words" or not keys_are_words)):
            return [*chain(*wordy.values())], asked
        if 2 * len(wordy) > len(document) or is_named:
            raise InputError(
                f"{asked.name}: the words could be the keys, such as {excerpt(min(wordy))}, or the "
                'lists under them. Set dictionary_format to "first-column" for the keys or "words" '
                "for the lists, or dictionary_column to the key of one list."
            )
    counts = [value if isinstance(value, int | float) else "" for value in document.values()]
    return _listed(document) or list(map(list, zip(document, counts, strict=True))), asked


def _listed(value: object) -> list[Any]:
    """A list, or a column as pandas writes it: an object whose keys are row numbers."""
    if isinstance(value, dict) and all(key.isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else []


def _is_entry(item: object) -> bool:
    return any(map(WORD_HEADING.fullmatch, item)) if isinstance(item, dict) else is_word(item)
