"""Where the words of a text are: one a line, several a line, or in one column of a table.

The form is decided once, from a sample, and every line is then read in that form. A text that has
two natural readings is refused.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers import tables, word_tables
from bogglelab.readers.tables import Row, cell, has_digit, has_letter, most_pass
from bogglelab.readers.word_tables import (
    OTHER_HEADING,
    WORD_HEADING,
    ListEntries,
    ListOptions,
    columns_where,
    is_number,
    is_word,
)

_SAMPLE, _SAMPLE_WIDTH = 500, 2000
_DELIMITERS = (*tables.DELIMITERS, ":", " - ", " – ", " — ", "=", "×")
_SEPARATORS = re.compile(r"[\s,;|/]+")
_BETWEEN_ENTRIES = re.compile(r"\s*[,;|]\s*|\s{2,}")  # one space may lie inside a phrase
_CELLS = re.compile(r"[^,;\t][,;\t]+[^,;\t]")
_NO_ENTRY = re.compile(
    rf"[#%!].*|;+ [^;].*|{tables.BLANK_LINE.pattern}|{tables.DECORATION.pattern}"
)
_REMARK = re.compile(r" (?:#|//)[ \w].*")
_STEM = re.compile(r"[^\s/,;]+/[^\s/]+(\s+\w\w:\S+)*")
_DEFINITION = re.compile(r"(\S+) +([\w(\[<{][^\t]*)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NO_VALUE = re.compile(r"(?i)|-+|n/?a|nan|null|none|-?inf(inity)?|#.*")


def in_text(text: str, suffix: str, asked: ListOptions) -> ListEntries:
    """Find the entries of a word list that is plain text or CSV. `suffix` is its file's."""
    written = text.split("\n")
    lines = _content(written)
    title = [] if isinstance(asked.column, str) else _title(written, lines, asked.form)
    del lines[: len(title)]
    _refuse_hunspell(_sample(lines), suffix)
    found = _entries(lines, suffix in (".csv", ".tsv"), asked)
    if title_text := " ".join(title).strip(",;"):
        return found._replace(how=f"{found.how}, below the title {excerpt(title_text)}")
    return found


def _entries(lines: list[str], is_csv: bool, asked: ListOptions) -> ListEntries:
    form, column, sample = asked.form, asked.column, _sample(lines)
    if form == "words" and not column:
        return _every_word(lines)
    if form in (None, "first-column") and not column and _are_definitions(sample):
        return ListEntries((line.split(maxsplit=1)[0] for line in lines), "words with definitions")
    delimiter = None if form == "lines" else _delimiter(lines, sample, is_chosen=bool(column))
    if delimiter is None and form != "first-column" and column in (None, 1):
        return _one_a_line(lines, sample, is_csv, asked)

    rows = list(_rows(lines[:_SAMPLE], delimiter, asked))
    if not (form or column or _is_table(rows, delimiter == " ", is_csv, asked)):
        if delimiter == " ":
            return _every_word(lines)
        return ListEntries(chain.from_iterable(_rows(lines, delimiter, asked)), "several a line")
    skipped = 0 if form == "first-column" else _header_rows(rows)
    if form == "table":
        skipped = max(skipped, 1)
    if isinstance(column, str):
        headers = (n for n, r in enumerate(rows, 1) if any(tables.is_heading(t, column) for t in r))
        skipped = next(headers, 2 if len(rows[0]) < len(rows[-1]) else 1)
    header, rows = rows[skipped - 1] if skipped else [], rows[skipped:]
    total = None if form else _total([*rows[:-1], *_rows(lines[-1:], delimiter, asked)])
    body: Iterable[list[str]] = _rows(lines[skipped:], delimiter, asked)
    body = (row for row in body if row not in (header, total))
    if delimiter == " " and rows and not (form or column):
        body = _with_phrases_joined(body, Counter(map(len, rows)).most_common(1)[0][0])
    found = word_tables.in_table(header, rows, body, asked)
    return found._replace(how=f"{found.how}, without its total") if total else found


def _every_word(lines: Iterable[str]) -> ListEntries:
    return ListEntries(chain.from_iterable(map(_SEPARATORS.split, lines)), "several words a line")


def _one_a_line(
    lines: list[str], sample: list[str], is_csv: bool, asked: ListOptions
) -> ListEntries:
    """Take each line as an entry. Unless that form was asked for, commas part several."""
    how, is_guess = "one entry a line", not (asked.form or asked.column)
    if lines and (asked.form == "table" or (is_guess and _has_lone_heading(sample, is_csv))):
        how += f", below the heading {excerpt(lines.pop(0))}"
    if is_guess:
        _refuse_wrapped_words(sample, asked)
    entries = []
    for line in lines:
        if line.isalpha():
            entries.append(line)
        else:
            entry = line.strip(",;|\t ").partition("\t")[0]
            entries += _entries_in(entry, asked) if is_guess else [entry]
    return ListEntries(entries, how)


def _entries_in(line: str, asked: ListOptions) -> list[str]:
    """Split a line of words that commas part. Prose stays whole, so that it adds no word."""
    parts = _BETWEEN_ENTRIES.split(line)
    return parts if asked.is_blocklist or all(map(_is_unspaced, parts)) else [line]


def _rows(lines: Sequence[str], delimiter: str | None, asked: ListOptions) -> Iterator[list[str]]:
    """Split lines into cells, without the spaces round them."""
    if delimiter is None:
        return (tables.cells(x, ",") if asked.column else _SEPARATORS.split(x) for x in lines)
    if delimiter == " ":
        return map(str.split, lines)
    if len(delimiter) > 1:
        return (tables.cells(line, delimiter) for line in lines)
    parts = tables.read_csv(lines, delimiter, is_padded=True)
    return (list(row) for part in parts for row in part.rows)


def _with_phrases_joined(rows: Iterable[list[str]], width: int) -> Iterator[list[str]]:
    """Make one entry of a row that spaces cut into too many cells, such as `ice cream 12`."""
    return (row if len(row) <= width else [" ".join(row)] * width for row in rows)


def _content(lines: Iterable[str]) -> list[str]:
    """Drop comments, remarks and empty lines. A leading tab stays, since it marks an empty cell."""
    kept = []
    for line in lines:
        if line.isalpha():
            kept.append(line)
        elif not _NO_ENTRY.fullmatch(bare := line.strip()):
            kept.append(_REMARK.sub("", line.strip(" ") if "\t" in bare else bare).rstrip() or bare)
    return kept


def _sample(lines: list[str]) -> list[str]:
    """Take the first lines, lines from all over the rest, and the last."""
    if step := len(lines) // _SAMPLE:
        lines = [*dict.fromkeys(lines[:100] + lines[100:-1:step]), lines[-1]]
    return [line[:_SAMPLE_WIDTH].rstrip() or "-" for line in lines] or [""]


def _words_in(line: str) -> list[str]:
    """List the words of a line that has nothing else."""
    parts = list(filter(None, _SEPARATORS.split(line)))
    return parts if all(map(is_word, parts)) else []


def _case(line: str) -> tuple[bool, bool]:
    first = next(iter(re.findall(r"[^\W\d]{2,}", line)), line)
    return first.islower(), first.isupper()


def _title(written: list[str], lines: list[str], form: str | None) -> list[str]:
    """Find a title: a few lines above the first gap that are unlike those below it."""
    paragraphs = groupby(written[:100], lambda line: not tables.BLANK_LINE.fullmatch(line.strip()))
    above = next(filter(None, (_content(paragraph) for _, paragraph in paragraphs)), [])
    below = lines[len(above) : len(above) + 50]
    cases = set(map(_case, below))
    is_unlike = not any(_case(line) in cases or line.islower() or len(line) == 1 for line in above)
    is_narrower = all(map(_CELLS.search, below)) and not any(map(_CELLS.search, above))
    stands_out = (is_unlike and len(below) > 1) or (is_narrower and " " in "".join(above))
    is_short = len(above) <= 3 and sum(map(str.isalpha, above)) <= 1
    is_asked_for = form in ("words", "lines") and all(map(_words_in, above))
    return above if below and stands_out and is_short and not is_asked_for else []


def _refuse_hunspell(sample: list[str], suffix: str) -> None:
    stems = [line for line in sample if _STEM.fullmatch(line)]
    is_marked = sample[0].isdigit() or suffix == ".dic"
    if len(stems) > len(sample) / (20 if is_marked else 2):
        raise InputError(
            f"It is a Hunspell dictionary: entries such as {excerpt(stems[0])} are stems with "
            "affix flags, not the words. Expand it first, for example with Hunspell's unmunch."
        )


def _are_definitions(sample: Sequence[str]) -> bool:
    """Say whether the lines define words, as `CAT a small pet` and `cat (n.) a pet` do."""

    def is_definition(line: str) -> bool:
        parts = _DEFINITION.fullmatch(line)
        if not parts or not is_word(parts[1]):
            return False
        is_headword = parts[1][1:].isupper() and parts[2] != parts[2].upper()
        return parts[2][0] in "([<{" or is_headword

    spaced = [line for line in sample if " " in line]
    return len(spaced) > len(sample) / 20 and most_pass(spaced, is_definition)


def _delimiter(lines: Sequence[str], sample: Sequence[str], *, is_chosen: bool) -> str | None:
    """Find what divides most lines into cells. With none, each line is one entry."""
    head = [_THOUSANDS.sub("", x) if " " in x else x for x in lines[:100]]
    for delimiter in _DELIMITERS:
        rows = [row[:100] for row in _rows(head, delimiter, ListOptions()) if row]
        is_cells = (
            is_chosen
            or delimiter == "\t"
            or most_pass([row[0] for row in rows], _is_unspaced)
            or most_pass([*chain(*rows)], _is_unspaced)
            or columns_where(rows[1:] or rows, is_number)
        )
        if is_cells and most_pass(rows, lambda row: any(row[1:])):
            return delimiter
    if 4 * sum(map(_is_unspaced, sample[:-1] or sample)) >= len(sample):  # the last may be short
        return None
    return " "


def _is_unspaced(text: str) -> bool:
    return len(text.split()) <= 1


def _refuse_wrapped_words(sample: Sequence[str], asked: ListOptions) -> None:
    """Refuse a list in which too many lines hold several words for them to be phrases."""
    entries = [entry for line in sample for entry in _entries_in(line, asked)]
    sizes = {entry: len(_words_in(entry)) for entry in entries}
    phrases = [entry for entry, size in sizes.items() if size > 1]
    singles = sum(size == 1 for size in sizes.values())
    if asked.is_blocklist and 3 * singles >= len(sample):
        return
    unlikely = [entry for entry in phrases if sizes[entry] > 3 or " " not in entry]
    if len(phrases) > singles or 10 * sum(map(sizes.__getitem__, unlikely)) > singles:
        raise _undecided([*unlikely, *phrases][0], asked, has_columns=singles <= len(phrases))


def _undecided(line: str, asked: ListOptions, *, has_columns: bool = True) -> InputError:
    """Return the refusal of a list of several words a line. No cure loses most of the words."""
    forms = {"words": "every word", "first-column": "the first of each line"}
    if not has_columns:
        forms["lines"] = "the lines of one word"
    problem = f"In lines such as {excerpt(line)}, every word may count, or not"
    return asked.ambiguous(problem, forms, has_columns=has_columns)


def _has_lone_heading(sample: Sequence[str], is_csv: bool) -> bool:
    """Say whether a first line such as "word" is a heading, by its case or the file's name."""
    first, *rest = (line.strip('",;') for line in sample)
    stands_out = _case(first) not in map(_case, rest[:100])
    return bool(rest) and _is_heading(first) and (is_csv or stands_out)


def _is_heading(text: str) -> bool:
    return bool(WORD_HEADING.fullmatch(text) or OTHER_HEADING.fullmatch(text))


def _is_table(rows: Sequence[Row], by_spaces: bool, is_csv: bool, asked: ListOptions) -> bool:
    """Say whether only one column holds the words. Refuse to guess where both are natural."""
    filled = [[text for text in row if text] for row in rows]
    first, body = filled[0], rows[1:]
    width = len(first) if len(set(map(len, filled))) == 1 else None
    has_prose = columns_where(body, lambda text: text and not is_word(text))
    commonest = max(Counter(text for row in filled for text in set(row)).values(), default=0)
    repeats = commonest > max(2, len(rows) / 10)  # tags and prose repeat; a word list does not
    has_others = columns_where(body or rows, is_number) or (has_prose and not by_spaces)
    if has_others or width == 1 or (width and repeats):
        return True
    is_headed = any(map(WORD_HEADING.fullmatch, first)) and any(map(OTHER_HEADING.fullmatch, first))
    is_headed = is_headed and most_pass(first, _is_heading)
    if is_headed and not by_spaces and all(map(_is_heading, first)):
        is_glossary = re.search("(?i)translation|definition|meaning", " ".join(first))
        if not body or repeats or is_csv or is_glossary:
            return True
    if is_headed or repeats or (body and (width == 2 or (width == 3 and not by_spaces))):
        raise _undecided(" ".join(first if is_headed else filled[len(filled) // 2]), asked)
    return False


def _header_rows(rows: Sequence[Row]) -> int:
    """Count the rows of titles and headings that stand above the data."""
    numeric = columns_where(rows[1:] or rows, is_number)
    has_capitals = any(row[0].istitle() for row in rows[len(rows) // 2 :])
    count = 0
    for position, row in enumerate(rows[:10], 1):
        is_last, is_lone = position == len(rows), sum(map(bool, row)) == 1
        above = [cell(row, column) for column in numeric]
        if any(re.search(r"\b\d", text) for text in above) and len(row) > 1:
            break
        is_labels = all(len(text.split()) <= 3 and not has_digit(text) for text in row)
        names_another = is_labels and any(map(OTHER_HEADING.fullmatch, row))
        heads_numbers = any(has_letter(t) and not _NO_VALUE.fullmatch(t) for t in above)
        if (names_another or heads_numbers) and any(map(WORD_HEADING.fullmatch, row)):
            return position
        stands_out = row[0].istitle() and not has_capitals
        is_title = is_lone and (stands_out or (bool(numeric) and len(row) == 1))
        is_header = heads_numbers or (names_another and any(map(_is_heading, row[1:])))
        if count == position - 1 and not is_last and (is_title or is_header):
            count = position
        elif not (is_lone or stands_out):
            break
    return count


def _total(rows: Sequence[Row]) -> Row | None:
    """Find a last row that is called a total, and that has the largest number."""
    if len(rows) > 2 and {"total", "totals", "sum"} & {text.lower() for text in rows[-1]}:
        for numeric in columns_where(rows, is_number):
            digits = [re.sub(r"\D", "", cell(row, numeric).partition(".")[0]) for row in rows]
            *others, last = [(len(number), number) for number in digits]
            if last > max(others):
                return rows[-1]
    return None
