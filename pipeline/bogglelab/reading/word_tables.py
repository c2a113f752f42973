"""A word list as a table: its header, its column of words, and its counts."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice

from bogglelab.errors import InputError
from bogglelab.reading import tables
from bogglelab.reading.json_values import json_values
from bogglelab.reading.tables import Column, Row, cell, columns, has_digit, has_letter, most
from bogglelab.reading.text import excerpt

WORD_HEADING = re.compile(
    r"(?i)words?|word[ _]?(list|form)|headword|terms?|lemma|entry|token|(\w+[ _])?names?"
    r"|mots?|wort|wörter|palabras?|kelime|слово|слова"
)
OTHER_HEADING = re.compile(
    r"(?i)definitions?|meaning|description|translation|count|freq(uency)?|rank|id|index|length"
    r"|pos|part.of.speech|type|category|tags?|notes?|remarks?|comments?|score|points|gender"
)
_COUNT_HEADING = re.compile(r"(?i).*(count|freq|zipf|occurr).*")
_NOT_COUNT_HEADING = re.compile(r"(?i)(.*[ _])?(id|index|len(gth)?|letters|year|score|points)")
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}([.,'\s]\d{3})*|\d*")
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['’·\u0300-\u036f-])*")


@dataclass
class Entries:
    """A list's entries as they are written, and how they were found."""

    texts: Iterable[str]
    how: str
    counts: list[str] = field(default_factory=list)  # filled as `texts` is read, if asked for
    are_ranks: bool = False
    doubt: str = ""  # what was left out though it could be words

    def most_frequent(self, texts: list[str], top: int) -> list[str]:
        if all(map(_GROUPED_DIGITS.fullmatch, filter(has_digit, self.counts))):
            numbers = [_number(re.sub(r"\D", "", text)) for text in self.counts]
        else:
            numbers = [_number(text) for text in self.counts]
        sign = 1 if self.are_ranks else -1
        known = sorted((sign * n, place) for place, n in enumerate(numbers) if n is not None)
        unknown = (place for place, number in enumerate(numbers) if number is None)
        order = chain((place for _, place in known), unknown) if known else range(len(texts))
        return [texts[place] for place in islice(order, top)]


def _number(text: str) -> float | None:
    text = text.replace(",", "" if "." in text else ".")
    found = re.search(r"-?\d*\.?\d+(e[-+]?\d+)?", text, re.IGNORECASE)
    return float(found[0]) if found else None


def is_word(text: str) -> bool:
    """Whether `text` is meant as one word, usable or not."""
    return bool(_WORD.fullmatch(text.strip("\"'")))


def numeric_columns(rows: Sequence[Row]) -> list[int]:
    def is_number(text: str) -> bool:
        return has_digit(text) and sum(map(str.isalpha, text)) <= 1

    return [n for n, texts in enumerate(columns(rows)) if most(texts, is_number)]


def word_columns(rows: Sequence[Row]) -> list[int]:
    return [n for n, texts in enumerate(columns(rows)) if most(texts, is_word)]


@dataclass(frozen=True)
class WordTable:
    header: Row  # empty if there is none
    sample: Sequence[Row]  # from below the header

    def entries(self, rows: Iterable[Row], column: int | None, *, counted: bool) -> Entries:
        """Read one column. With None, it is the one headed as words, or the first with words."""
        doubt = ""
        if column is None:
            column, doubt = self._guess()
        how = f"column {column + 1} of a table"
        how += f", below the header {excerpt(', '.join(self.header))}" if self.header else ""
        counts, are_ranks = self._count_column() if counted else (None, False)

        def texts() -> Iterator[str]:
            for row in rows:
                if counts is not None and cell(row, column):
                    found.counts.append(cell(row, counts))
                yield cell(row, column)

        found = Entries(texts(), how, are_ranks=are_ranks, doubt=doubt)
        return found

    def _guess(self) -> tuple[int, str]:
        found, cells = word_columns(self.sample), columns(self.sample)
        named = [n for n, heading in enumerate(self.header) if WORD_HEADING.fullmatch(heading)]
        named.sort(key=lambda n: (n not in found, "name" in self.header[n].lower()))
        varied = [n for n in found if 2 * len(set(cells[n])) > len(cells[n])]  # tags repeat
        column = [*named, *varied, *found, 0][0]
        for other in varied or found:
            heading = cell(self.header, other)
            is_gloss = bool(named and OTHER_HEADING.match(heading))
            if other != column and not is_gloss:
                example = excerpt(next(filter(is_word, reversed(cells[other]))))
                return column, f"column {other + 1} has words too, such as {example}"
        return column, ""

    def _count_column(self) -> tuple[int | None, bool]:
        """The column that says how frequent a word is, and whether it does so by rank."""
        cells = columns(self.sample)
        headings = {n: cell(self.header, n) for n in numeric_columns(self.sample)}
        named = [n for n, heading in headings.items() if _COUNT_HEADING.fullmatch(heading)]
        ranks = [n for n, heading in headings.items() if "rank" in heading.lower()]
        others = [
            n
            for n, heading in headings.items()
            if not _NOT_COUNT_HEADING.fullmatch(heading) and not _are_line_numbers(cells[n])
        ]
        column = next(iter(named + ranks + others), None)
        return column, column in ranks


def _are_line_numbers(texts: Sequence[str]) -> bool:
    numbers = [re.sub(r"\D", "", text) for text in texts[:50]]
    return any(numbers == [str(start + n) for n in range(len(numbers))] for start in (0, 1))


def in_json(
    text: str, name: object, form: str | None, column: Column | None, *, counted: bool
) -> Entries:
    """Strings are entries. Records, pairs, and the keys of one object make a table."""
    items = list(json_values([text], name))
    if len(items) == 1 and isinstance(items[0], Mapping) and text.rfind("}") > text.rfind("]"):
        items = _in_object(items[0], name, form, column)
    is_flat = form == "words" or (form is None and column is None and most(items[:99], _are_words))
    if is_flat:
        items = [part for item in items for part in (item if isinstance(item, list) else [item])]
    if not most(items[:99], lambda item: isinstance(item, list | Mapping)):
        return Entries((_as_text(item) for item in items), "JSON")
    header = list(dict.fromkeys(k for item in items[:99] if isinstance(item, dict) for k in item))

    def row(item: object) -> Row:
        values = map(item.get, header) if isinstance(item, dict) else _listed(item) or [item]
        return list(map(_as_text, values))

    table = WordTable(header, list(map(row, items[:500])))
    position = tables.position_in(header or table.sample[0], column, name) if column else None
    found = table.entries(map(row, items), position, counted=counted)
    found.how = f"JSON, {found.how}"
    return found


def _as_text(value: object) -> str:
    """In brackets, None and NaN are counted as skipped, and do not pass for words."""
    return f"<{value}>" if not isinstance(value, str) and has_letter(str(value)) else str(value)


def _are_words(item: object) -> bool:
    return isinstance(item, list) and all(isinstance(p, str) and is_word(p) for p in item)


def _in_object(
    document: Mapping[str, object], name: object, form: str | None, column: Column | None
) -> list[object]:
    """The words of one object are its keys, or else the lists under them."""
    keys: list[object] = [
        {"word": key, "count": value if isinstance(value, int | float) else ""}
        for key, value in document.items()
    ]
    lists = {key: items for key, value in document.items() if (items := _listed(value))}
    if column is not None:
        chosen = [items for items in lists.values() if isinstance(items[0], Mapping)]
        if isinstance(column, str) and column in lists:
            return [i if isinstance(i, str) else {column: _headword(i)} for i in lists[column]]
        return [*chain(*chosen)] or [document]
    if form == "first-column":
        return keys
    if not lists and all(map(str.isdigit, document)):
        return list(document.values())
    wordy = {key: found for key, found in lists.items() if most(found[:99], _headword)}
    is_small = len(document) < 20
    is_named = is_small and any(map(WORD_HEADING.fullmatch, wordy))
    keys_are_words = most(list(document), lambda key: len(key) > 1 and is_word(key))
    is_one = len(wordy) == 1 and is_small and (len(lists) == 1 or is_named)
    if is_one or (wordy and (form == "words" or not keys_are_words)):
        return [*chain(*wordy.values())]
    if 2 * len(wordy) > len(document) or is_named:
        raise InputError(
            f"{name}: the words could be the keys, such as {excerpt(next(iter(wordy)))}, or the "
            'lists under them. Set dictionary_format to "first-column" for the keys or "words" '
            "for the lists, or dictionary_column to the key of one list."
        )
    return keys


def _listed(value: object) -> list[object]:
    """A list, or a column as pandas writes it: an object whose keys are row numbers."""
    if isinstance(value, Mapping) and all(key.isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else []


def _headword(item: object) -> object:
    """The word that an item of a list is or holds, if any."""
    if isinstance(item, Mapping):
        return next((item[key] for key in item if WORD_HEADING.fullmatch(key)), None)
    return item if isinstance(item, str) and is_word(item) else None
