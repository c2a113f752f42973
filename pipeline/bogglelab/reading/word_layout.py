"""Where the words of a list are: one a line, several a line, or in one column of a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice

from bogglelab.errors import InputError
from bogglelab.reading import tables
from bogglelab.reading.tables import cell, has_digit, has_letter, most
from bogglelab.reading.text import excerpt

Row = Sequence[str]
Split = Callable[[str], list[str]]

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
_ANY_SEPARATOR = r"\s,;|"
_DEFINITION = re.compile(r"(\S+) +([\w(\[<{][^\t]*)")
_DELIMITERS = (*tables.DELIMITERS, ":", " - ", " – ", " — ", "=")

HEAD = 10  # a header is among this many first rows


@dataclass(frozen=True)
class Layout:
    description: str
    entries: Callable[[Iterable[str]], Iterator[str]]


ONE_A_LINE = Layout("one entry a line", lambda lines: (line.strip(",;|\t ") for line in lines))


def choose_layout(sample: Sequence[str], form: str | None, name: object) -> Layout:
    """`sample` has the list's first lines, then lines from all over it, then its last."""
    if form == "words":
        return _several_a_line(_ANY_SEPARATOR)
    delimiter = None if _has_definitions(sample) else _delimiter(sample)
    split = partial(tables.cells, delimiter=delimiter) if delimiter else _by_spaces(sample)
    if split is None and form == "first-column":
        split = re.compile(f"[{_ANY_SEPARATOR}]+").split
    if split is None:
        return _below_heading(sample[0]) if form == "table" else ONE_A_LINE
    rows = [split(line) for line in sample]
    if form is None and not _is_table(rows, split, name):
        # Between commas, a phrase stays one entry.
        return _several_a_line(delimiter.strip(" ") if delimiter else _ANY_SEPARATOR)
    return _table(rows, split, form)


def _several_a_line(separators: str) -> Layout:
    entry = re.compile(f"[^{separators}]+")
    return Layout(
        "several words a line",
        lambda lines: (match[0] for line in lines for match in entry.finditer(line)),
    )


def has_lone_heading(sample: Sequence[str], *, is_csv: bool) -> bool:
    """A first line such as "word" is an entry, unless its case or the file's name says not."""
    first, *rest = (line.strip('",;') for line in sample)
    stands_out = not any(_case(line) == _case(first) for line in rest[:100])
    is_heading = HEADING.fullmatch(first) or _OTHER_HEADING.fullmatch(first)
    return bool(rest and is_heading and (is_csv or stands_out))


def _case(text: str) -> tuple[bool, bool]:
    return text.islower(), text.isupper()


def _below_heading(heading: str) -> Layout:
    description = f"one entry a line, below the heading {excerpt(heading)}"
    return Layout(description, lambda lines: islice(ONE_A_LINE.entries(lines), 1, None))


def is_word(text: str) -> bool:
    """Whether `text` is meant as one word, usable or not."""
    return bool(_WORD.fullmatch(text.strip("\"'")))


def _delimiter(sample: Sequence[str]) -> str | None:
    """The sign that divides most lines into cells, rather than merely punctuating prose."""
    for delimiter in _DELIMITERS:
        rows = [tables.cells(line, delimiter) for line in sample]
        if not most(rows, lambda row: any(row[1:])):
            continue
        firsts, every = [row[0] for row in rows], [text for row in rows for text in row]
        if most(firsts, _is_unspaced) or most(every, _is_unspaced) or _numeric_columns(rows):
            return delimiter
    return None


def _is_unspaced(text: str) -> bool:
    return len(text.split()) <= 1


def _by_spaces(sample: Sequence[str]) -> Split | None:
    """How spaces divide the lines, or None if each is one entry and spaces mark phrases."""
    if _has_definitions(sample):
        return _headword_and_rest
    whole = sample[:-1] or sample  # the last line of wrapped words may be short
    if 4 * sum(map(_is_unspaced, whole)) >= len(sample):
        return None
    rows = [_text_and_numbers(line) for line in sample]
    return _text_and_numbers if _word_columns(rows) else str.split


def _has_definitions(sample: Sequence[str]) -> bool:
    """Most lines define a word; or, in a list in capitals, some do."""
    share = sum(map(_is_defined_headword, sample)) / len(sample)
    return share > 0.5 or (share > 0.05 and most(sample, str.isupper))


def _is_defined_headword(line: str) -> bool:
    """As in `CAT a small pet [n -S]`, or `cat (n.) a small pet`."""
    parts = _DEFINITION.fullmatch(line)
    if not parts or not is_word(parts[1]):
        return False
    return parts[2][0] in "([<{" or (parts[1].isupper() and parts[2] != parts[2].upper())


def _headword_and_rest(line: str) -> list[str]:
    is_phrase = all(map(is_word, line.split())) and not _is_defined_headword(line)
    return [line] if is_phrase else line.split(maxsplit=1)


def _text_and_numbers(line: str) -> list[str]:
    """Words stay together, so that the phrase in `ice cream 12` is one cell."""
    runs = groupby(line.split(), lambda part: has_letter(part) and not has_digit(part))
    return [text for is_text, run in runs for text in ([" ".join(run)] if is_text else run)]


def _is_table(rows: Sequence[Row], split: Split, name: object) -> bool:
    """Whether only one column holds the words. Refuses to guess where both readings are natural."""
    if split in (_headword_and_rest, _text_and_numbers) or _named_header(rows) is not None:
        return True
    if len(rows) == 1:
        return False
    by_spaces = split == str.split
    has_prose = any(
        most(texts, lambda text: text and not is_word(text)) for texts in _columns(rows)
    )
    if _numeric_columns(rows) or (has_prose and not by_spaces):
        return True
    filled = [[text for text in row if text] for row in rows]
    width = len(filled[0]) if len(set(map(len, filled))) == 1 else None
    commonest = max(Counter(text for row in filled for text in set(row)).values(), default=0)
    repeats = commonest > max(2, len(rows) / 10)  # tags and prose repeat; a word list does not
    if width == 1 or (width and repeats):
        return True
    if repeats or width == 2 or (width == 3 and not by_spaces):
        example = excerpt(" ".join(filled[len(filled) // 2]))
        raise InputError(
            f"{name}: in lines such as {example}, either every word counts or only the first. "
            'Set dictionary_format to "words", to "first-column", or to "table" if the first line '
            "is a header."
        )
    return False


def _columns(rows: Sequence[Row]) -> list[list[str]]:
    """The leading columns, without the first row, which may be a header."""
    body = rows[1:] or rows
    width = min(50, max(map(len, body)))
    return [[cell(row, column) for row in body] for column in range(width)]


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    def is_number(text: str) -> bool:
        return has_digit(text) and sum(map(str.isalpha, text)) <= 1

    return [n for n, column in enumerate(_columns(rows)) if most(column, is_number)]


def _word_columns(rows: Sequence[Row]) -> list[int]:
    """Columns of words; those that repeat themselves, as tags do, come last."""
    columns = _columns(rows)
    found = [n for n, column in enumerate(columns) if most(column, is_word)]
    return sorted(found, key=lambda n: 2 * len(set(columns[n])) <= len(columns[n]))


def _named_header(rows: Sequence[Row]) -> int | None:
    """The row that names the column of words, and at least one other column."""
    numeric = _numeric_columns(rows)
    for position, row in enumerate(rows[:HEAD]):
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


def _header_rows(rows: Sequence[Row]) -> int:
    if (named := _named_header(rows)) is not None:
        return named + 1
    numeric = _numeric_columns(rows)
    count = 0
    for position, row in enumerate(rows[: min(HEAD, len(rows) - 1)]):
        is_title = bool(numeric) and len(row) == 1
        if is_title or _heads_numbers(row, numeric) or any(map(_OTHER_HEADING.fullmatch, row[1:])):
            count = position + 1
        elif sum(map(bool, row)) > 1:
            break
    return count


def _table(rows: Sequence[Row], split: Split, form: str | None) -> Layout:
    skipped = 0 if form == "first-column" else max(_header_rows(rows), form == "table")
    header = rows[skipped - 1] if skipped else []
    named = [n for n, heading in enumerate(header) if HEADING.fullmatch(heading)]
    found = _word_columns(rows[max(0, skipped - 1) :])
    found = sorted(found) if form == "first-column" else found
    column = next(iter([n for n in named if n in found] + named + found), 0)
    total = None if form else _total_row(rows[skipped:], column)

    def entries(lines: Iterable[str]) -> Iterator[str]:
        for row in map(split, islice(lines, skipped, None)):
            if row not in (header, total):
                yield cell(row, column)

    description = f"column {column + 1} of a table"
    if header:
        description += f", below the header {excerpt(', '.join(header))}"
    return Layout(description + (", without its total" if total else ""), entries)


def _total_row(rows: Sequence[Row], column: int) -> Row | None:
    """A last row that is called a total, and has the largest number."""
    if len(rows) < 3 or not _TOTAL.fullmatch(cell(rows[-1], column)):
        return None
    for numeric in _numeric_columns(rows):
        digits = [re.sub(r"\D", "", cell(row, numeric).partition(".")[0]) for row in rows]
        *others, last = [(len(number), number) for number in digits]
        if last > max(others):
            return rows[-1]
    return None
