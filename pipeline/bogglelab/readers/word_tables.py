"""A word list as a table, from text or from JSON: its column of words, and its counts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, NamedTuple

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers.dataframes import named_columns, with_index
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
    """What a user has said about reading a word list."""

    form: str | None = None
    column: ColumnChoice | None = None
    top: int | None = None  # keep only so many of the most frequent entries
    encoding: str | None = None
    proper_nouns: bool | None = True  # None leaves it to the list
    is_dictionary: bool = False  # whose keys are dictionary_format and dictionary_column
    is_blocklist: bool = False  # in which phrases are usual

    def ambiguous(self, problem: str, forms: Mapping[str, str], *, has_columns: bool) -> InputError:
        """Return the refusal of a list that has several readings. `forms` says what each takes."""
        prefix = "dictionary_" if self.is_dictionary else ""
        choices = " or ".join(f'"{form}" for {meaning}' for form, meaning in forms.items())
        cure = f"set {prefix}format to {choices}"
        if has_columns:
            cure += f", or {prefix}column to the heading or the number of a column"
        if not self.is_dictionary:
            cure += ', as in {words = "list.txt", format = "words"}'
        return InputError(f"{problem}. Save it with one word a line, or {cure}.")


class ListEntries(NamedTuple):
    """A list's entries as they are written, and how they were found."""

    texts: Iterable[str]
    how: str
    is_by_count: bool = False  # whether they were sorted by a column of counts or ranks
    header: Row = ()
    rows: Iterable[Row] = ()  # of a table, one for each text


@dataclass(frozen=True)
class WordFrame:
    """A DataFrame of words and their properties, with its cells as text."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]

    @classmethod
    def of(cls, frame: object) -> "WordFrame":
        header, values = zip(*named_columns(with_index(frame)), strict=True)
        position_in(header, "word", "The DataFrame of words")
        cells = (each.tolist() if hasattr(each, "iloc") else each.to_pylist() for each in values)
        return cls(header, tuple(zip(*(map(_as_text, each) for each in cells), strict=True)))

    @property
    def name(self) -> str:
        return f"a table of {len(self.rows):,}"

    def entries(self, asked: ListOptions) -> ListEntries:
        return in_table(self.header, self.rows[:500], self.rows, asked._replace(column="word"))


def is_word(text: object) -> bool:
    """Whether `text` is meant as one word, usable or not."""
    return isinstance(text, str) and bool(_WORD.fullmatch(text.strip("\"'")))


def is_number(text: str) -> bool:
    """Say whether a cell is meant as a number, allowing for one letter as in "12k"."""
    return has_digit(text) and sum(map(str.isalpha, text)) <= 1


def columns_where(rows: Sequence[Row], test: Any) -> list[int]:
    """The columns in which most cells pass the test."""
    return [n for n, texts in enumerate(columns(rows)) if most_pass(texts, test)]


def in_table(
    header: Row, sample: Sequence[Row], rows: Iterable[Row], asked: ListOptions
) -> ListEntries:
    """Take the words from one column of a table, in order of frequency if `top` needs that."""
    if asked.column:
        column = position_in(header or max(sample, key=len, default=()), asked.column, "It")
    else:
        column = _word_column(header, sample, asked)
    rows = [row for row in rows if cell(row, column)]
    counted = _by_frequency(rows, header, column) if asked.top else None
    below = f", below the header {excerpt(', '.join(header))}" if header else ""
    texts = (row[column] for row in counted or rows)
    how = f"column {column + 1} of a table{below}"
    return ListEntries(texts, how, bool(counted), header, counted or rows)


def _word_column(header: Row, sample: Sequence[Row], asked: ListOptions) -> int:
    """Find the column that is headed as words, or else the only one that holds them."""
    found, cells = columns_where(sample, is_word), columns(sample)
    named = [n for n, heading in enumerate(header) if WORD_HEADING.fullmatch(heading)]
    if named:
        return min(named, key=lambda n: (n not in found, "name" in header[n].lower()))
    varied = [n for n in found if 2 * len(set(cells[n])) > len(cells[n])]  # tags repeat
    column = [*(() if asked.form == "first-column" else varied), *found, 0][0]
    if asked.form:
        return column
    words = [text.upper() for text in cell(cells, column)]
    rivals = [n for n in varied if [text.upper() for text in cells[n]] != words]
    rivals = [n for n in rivals if not OTHER_HEADING.fullmatch(cell(header, n))]
    if not header:  # prose comes after a word, so what stands before one may hold words too
        rivals += [n for n in columns_where(sample, lambda text: " " in text) if n < column]
    if rivals:
        first, second = (excerpt(cells[n][-1]) for n in sorted([column, rivals[0]]))
        problem = f"The words could be those like {first}, or like {second}"
        raise asked.ambiguous(problem, {"words": "every word"}, has_columns=True)
    return column


def _by_frequency(rows: list[Row], header: Row, words: int) -> list[Row] | None:
    """Sort by the column headed as counts or ranks, or else by any numbers that are not ids."""
    numeric = columns_where(rows[:50], is_number)
    counts = [n for n in numeric if re.search("(?i)count|freq|zipf|occurr", cell(header, n))]
    ranks = [n for n in numeric if "rank" in cell(header, n).lower()]
    for column in counts + ranks + numeric:
        numbers = _numbers([cell(row, column) for row in rows])
        head = [number for number in numbers[:50] if number is not None]
        are_ids = all(number == head[0] + n <= n + 1 for n, number in enumerate(head))
        if column in counts + ranks or not (are_ids or _NOT_COUNTS.fullmatch(cell(header, column))):
            if None in numbers:
                raise InputError(
                    f"{excerpt(rows[numbers.index(None)][words])} has no count, so top cannot rank "
                    "it. Give it one, or remove its line."
                )
            order = sorted(range(len(rows)), key=numbers.__getitem__, reverse=column not in ranks)
            return [rows[n] for n in order]
    return None


def _numbers(texts: list[str]) -> list[Any]:
    """None for a text with no number. In 1.000 the dot groups digits, if it can in every text."""
    if all(re.fullmatch(r"[1-9]\d{0,2}([.,'\s]\d{3})*|\d*|\D*", text) for text in texts):
        texts = [re.sub(r"\D", "", text) for text in texts]
    plain = (text.lower().replace(",", "" if "." in text else ".") for text in texts)
    found = (re.search(r"-?\d*\.?\d+(e[-+]?\d+)?", text) for text in plain)
    return [number and float(number[0]) for number in found]


def in_json(text: str, asked: ListOptions) -> ListEntries:
    """Find the entries of JSON: its strings, or a column of its records, pairs or keys."""
    items = list(json_values([text]))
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
    named = list(filter(WORD_HEADING.fullmatch, lists))
    # The keys of a record name fields of several kinds. Those of a word list all hold one kind.
    kinds = {_kind(value) for value in document.values() if value is not None}
    is_record = len(document) < 20 and (len(kinds) > 1 or len(lists) == len(document) == 1)
    keys_are_words = most_pass(list(document), lambda key: len(key) > 1 and is_word(key))
    if asked.form != "first-column":
        if is_record and len(named or wordy) == 1:
            return lists[next(iter(named or wordy))], asked
        if wordy and (asked.form == "words" or not keys_are_words):
            return [*chain(*wordy.values())], asked
        if 2 * len(wordy) > len(document) or (is_record and lists):
            problem = f"The words could be the keys, such as {excerpt(min(lists))}, or under them"
            forms = {"first-column": "the keys", "words": "the lists"}
            raise asked.ambiguous(problem, forms, has_columns=True)
    counts = [value if isinstance(value, int | float) else "" for value in document.values()]
    return _listed(document) or list(map(list, zip(document, counts, strict=True))), asked


def _kind(value: object) -> type:
    return float if isinstance(value, int) else type(value)


def _listed(value: object) -> list[Any]:
    """A list, or a column as pandas writes it: an object whose keys are row numbers."""
    if isinstance(value, dict) and all(key.isdigit() for key in value):
        return list(value.values())
    return value if isinstance(value, list) else []


def _is_entry(item: object) -> bool:
    return any(map(WORD_HEADING.fullmatch, item)) if isinstance(item, dict) else is_word(item)
