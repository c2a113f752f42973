"""Where the words of a list are: one a line, several a line, or in one column of a table."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice

from bogglelab.errors import InputError
from bogglelab.reading import tables, word_tables
from bogglelab.reading.tables import cell, has_digit, has_letter, most
from bogglelab.reading.text import excerpt
from bogglelab.reading.word_tables import Row, is_heading, is_word

Split = Callable[[str], list[str]]

_ANY_SEPARATOR = r"[\s,;|]"
_DEFINITION = re.compile(r"(\S+) +([\w(\[<{][^\t]*)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_DELIMITERS = (*tables.DELIMITERS, ":", " - ", " – ", " — ", "=")


@dataclass(frozen=True)
class Layout:
    description: str
    entries: Callable[[Iterable[str]], Iterator[str]]


ONE_A_LINE = Layout(
    "one entry a line", lambda lines: (line.strip(",;|\t ").partition("\t")[0] for line in lines)
)


def choose_layout(sample: Sequence[str], form: str | None, name: object) -> Layout:
    """`sample` has the list's first lines, then lines from all over it, then its last."""
    if form == "words":
        return _several_a_line(_ANY_SEPARATOR)
    delimiter = None if _has_definitions(sample) else _delimiter(sample)
    split = partial(tables.cells, delimiter=delimiter) if delimiter else _by_spaces(sample)
    if split is None and form == "first-column":
        split = re.compile(f"{_ANY_SEPARATOR}+").split
    if split is None:
        return _below_heading(sample[0]) if form == "table" else ONE_A_LINE
    rows = [split(line) for line in sample]
    if form is None and not _is_table(rows, split, name):
        # Between commas, a phrase stays one entry.
        return _several_a_line(re.escape(delimiter) if delimiter else _ANY_SEPARATOR)
    return _table(rows, split, form, name)


def _several_a_line(separator: str) -> Layout:
    entry = re.compile(f"(.*?)(?:{separator}|$)")
    return Layout(
        "several words a line",
        lambda lines: (match[1] for line in lines for match in entry.finditer(line)),
    )


def has_lone_heading(sample: Sequence[str], *, is_csv: bool) -> bool:
    """A first line such as "word" is an entry, unless its case or the file's name says not."""
    first, *rest = (line.strip('",;') for line in sample)
    stands_out = not any(_case(line) == _case(first) for line in rest[:100])
    return bool(rest) and is_heading(first) and (is_csv or stands_out)


def _case(text: str) -> tuple[bool, bool]:
    return text.islower(), text.isupper()


def _below_heading(heading: str) -> Layout:
    description = f"one entry a line, below the heading {excerpt(heading)}"
    return Layout(description, lambda lines: islice(ONE_A_LINE.entries(lines), 1, None))


def _delimiter(sample: Sequence[str]) -> str | None:
    """The sign that divides most lines into cells, rather than merely punctuating prose."""
    lines = [_THOUSANDS.sub("", line) if " " in line else line for line in sample]
    for delimiter in _DELIMITERS:
        rows = [tables.cells(line, delimiter) for line in lines]
        if not most(rows, lambda row: any(row[1:])):
            continue
        firsts, every = [row[0] for row in rows], [text for row in rows for text in row]
        is_cells = (
            most(firsts, _is_unspaced)
            or most(every, _is_unspaced)
            or word_tables.numeric_columns(rows)
        )
        if is_cells or delimiter == "\t":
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
    width = Counter(map(len, rows)).most_common(1)[0][0]
    is_table = (
        width > 1 and most(rows, lambda row: len(row) == width) and word_tables.word_columns(rows)
    )
    return _text_and_numbers if is_table else str.split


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
    if (
        split in (_headword_and_rest, _text_and_numbers)
        or word_tables.named_header(rows) is not None
    ):
        return True
    if len(rows) == 1:
        return False
    by_spaces = split == str.split
    has_prose = any(
        most(texts, lambda text: text and not is_word(text)) for texts in word_tables.columns(rows)
    )
    if word_tables.numeric_columns(rows) or (has_prose and not by_spaces):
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


def _table(rows: Sequence[Row], split: Split, form: str | None, name: object) -> Layout:
    skipped = 0 if form == "first-column" else max(word_tables.header_rows(rows), form == "table")
    header = rows[skipped - 1] if skipped else []
    column = word_tables.choose_column(rows[max(0, skipped - 1) :], header, form, name)
    total = None if form else word_tables.total_row(rows[skipped:], column)

    def entries(lines: Iterable[str]) -> Iterator[str]:
        for row in map(split, islice(lines, skipped, None)):
            if row not in (header, total):
                yield cell(row, column)

    description = f"column {column + 1} of a table"
    if header:
        description += f", below the header {excerpt(', '.join(header))}"
    return Layout(description + (", without its total" if total else ""), entries)
