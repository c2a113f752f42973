"""Where the words of a text are: one a line, several a line, or in one column of a table.

Lines of nothing but words are read whole or refused. Only numbers, prose, tags that repeat, or
a header of known names make a table.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, groupby

from bogglelab.errors import InputError
from bogglelab.messages import excerpt
from bogglelab.readers import tables, word_tables
from bogglelab.readers.tables import Row, cell, has_digit, has_letter, most_pass
from bogglelab.readers.word_tables import ListEntries, ListOptions, columns_of, is_number, is_word

Split = Callable[[str], list[str]]

_names_words, _names_other = word_tables.WORD_HEADING.fullmatch, word_tables.OTHER_HEADING.fullmatch

_SAMPLE, _SAMPLE_WIDTH = 500, 2000
_DELIMITERS = (*tables.DELIMITERS, ":", " - ", " – ", " — ", "=")
_SEPARATORS = re.compile(r"[\s,;|]+")
_CELLS = re.compile(r"[^,;\t][,;\t]+[^,;\t]")
_NO_ENTRY = re.compile(
    rf"[#%!].*|;+ [^;].*|{tables.BLANK_LINE.pattern}|{tables.DECORATION.pattern}"
)
_REMARK = re.compile(r" (?:#|//)[ \w].*")
_STEM = re.compile(r"[^\s/,;]+/[^\s/]+(\s.*)?")
_DEFINITION = re.compile(r"(\S+) +([\w(\[<{][^\t]*)")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
_NO_VALUE = re.compile(r"(?i)|-+|n/?a|nan|null|none|-?inf(inity)?|#.*")


def in_text(text: str, asked: ListOptions) -> ListEntries:
    """Find the entries of a word list that is plain text or CSV."""
    written = tables.unwrap_cells(text).split("\n")
    lines = _content(written)
    title = [] if isinstance(asked.column, str) else _title(written, lines, asked.form)
    del lines[: len(title)]
    found = _entries(lines, asked, any(sign in text for sign in tables.DELIMITERS))
    if title_text := " ".join(title).strip(",;"):
        how = f"{found.how}, below the title {excerpt(title_text)}"
        found = found._replace(how=how, is_selective=True)
        if not found.doubt and _words_in(title_text):
            found = found._replace(doubt="the title may be words")
    return found


def _entries(lines: list[str], asked: ListOptions, has_delimiters: bool) -> ListEntries:
    name, form, column, _ = asked
    is_guess, is_csv = not (form or column), name.lower().endswith((".csv", ".tsv"))
    sample = _sample(lines) or [""]
    _refuse_hunspell(sample, name)
    if form == "words" and not column:
        return ListEntries(
            chain.from_iterable(map(_SEPARATORS.split, lines)), "several words a line"
        )
    split = None if form == "lines" else _splitter(sample, is_chosen=bool(column))
    if split is None and form != "first-column" and column in (None, 1):
        how, has_heading = "one entry a line", False
        if is_guess:
            _refuse_wrapped_words(sample, name)
        if lines and (form == "table" or (is_guess and _has_lone_heading(sample, is_csv))):
            how += f", below the heading {excerpt(lines.pop(0))}"
            has_heading = True
        bare = (line.strip(",;|\t ").partition("\t")[0] for line in lines)
        return ListEntries(bare if has_delimiters else lines, how, is_selective=has_heading)
    split = split or (partial(tables.cells, delimiter=",") if column else _SEPARATORS.split)
    rows = [split(line) for line in sample]
    if is_guess and not _is_table(rows, split, name, is_csv):
        return ListEntries(chain.from_iterable(map(split, lines)), "several words a line")
    skipped = 0 if form == "first-column" else _header_rows(rows)
    if form == "table":
        skipped = max(skipped, 1)
    if isinstance(column, str):
        headers = (n for n, r in enumerate(rows, 1) if any(tables.is_heading(t, column) for t in r))
        skipped = next(headers, 2 if len(rows[0]) < len(rows[-1]) else 1)
    header, rows = rows[skipped - 1] if skipped else [], rows[skipped:]
    total = None if form else _total(rows)
    body = (row for row in map(split, lines[skipped:]) if row not in (header, total))
    found = word_tables.in_table(header, rows, body, asked)
    return found._replace(how=f"{found.how}, without its total") if total else found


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
    """The first lines, lines from all over the rest, and the last."""
    if step := len(lines) // _SAMPLE:
        lines = [*dict.fromkeys(lines[:100] + lines[100:-1:step]), lines[-1]]
    return [line[:_SAMPLE_WIDTH].rstrip() or "-" for line in lines]


def _words_in(line: str) -> list[str]:
    """The words of a line that has nothing else."""
    parts = list(filter(None, _SEPARATORS.split(line)))
    return parts if all(map(is_word, parts)) else []


def _case(line: str) -> tuple[bool, bool]:
    first = next(iter(re.findall(r"[^\W\d]{2,}", line)), line)
    return first.islower(), first.isupper()


def _title(written: list[str], lines: list[str], form: str | None) -> list[str]:
    """A title is a few lines above the first gap that are unlike those below it."""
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


def _refuse_hunspell(sample: list[str], name: str) -> None:
    stems = [line for line in sample if _STEM.fullmatch(line)]
    is_marked = sample[0].isdigit() or name.lower().endswith(".dic")
    if len(stems) > len(sample) / (20 if is_marked else 2):
        raise InputError(
            f"{name} is a Hunspell dictionary: entries such as {excerpt(stems[0])} are stems with "
            "affix flags, not the words. Expand it first, for example with Hunspell's unmunch."
        )


def _splitter(sample: Sequence[str], *, is_chosen: bool) -> Split | None:
    """How the lines divide into cells, or None if each is one entry and spaces mark phrases."""
    defined = [line for line in sample if _is_definition(line)]
    bare = [line for line in sample if " " not in line and line.isupper()]
    if not is_chosen and len(defined) > max(len(sample) / 20, len(sample) / 2 - len(bare)):
        return partial(_headword_and_rest, may_be_phrase=bool(bare))
    lines = [_THOUSANDS.sub("", line) if " " in line else line for line in sample]
    for delimiter in _DELIMITERS:
        rows = [tables.cells(line, delimiter) for line in lines]
        is_cells = (
            is_chosen
            or delimiter == "\t"
            or most_pass([row[0] for row in rows], _is_unspaced)
            or most_pass([*chain(*rows)], _is_unspaced)
            or columns_of(rows[1:] or rows, is_number)
        )
        if is_cells and most_pass(rows, lambda row: any(row[1:])):
            return partial(tables.cells, delimiter=delimiter)
    if 4 * sum(map(_is_unspaced, sample[:-1] or sample)) >= len(sample):  # the last may be short
        return None
    rows = [_text_and_numbers(line) for line in sample]
    width = Counter(map(len, rows)).most_common(1)[0][0]
    is_table = (
        width > 1 and most_pass(rows, lambda row: len(row) == width) and columns_of(rows, is_word)
    )
    return _text_and_numbers if is_table and not is_chosen else str.split


def _is_unspaced(text: str) -> bool:
    return len(text.split()) <= 1


def _is_definition(line: str) -> bool:
    """Say whether a line defines a word, as `CAT a small pet [n -S]` and `cat (n.) a pet` do."""
    parts = _DEFINITION.fullmatch(line)
    if not parts or not is_word(parts[1]):
        return False
    return parts[2][0] in "([<{" or (parts[1].isupper() and parts[2] != parts[2].upper())


def _headword_and_rest(line: str, *, may_be_phrase: bool) -> list[str]:
    """Split a line into its word and the definition, unless the whole line is a phrase."""
    parts = line.split(maxsplit=1)
    is_glossed = _is_definition(line) or parts[0] == parts[-1]
    is_phrase = not is_glossed and _words_in(line) and (may_be_phrase or not line.isupper())
    return [line] if is_phrase else parts


def _text_and_numbers(line: str) -> list[str]:
    """Split a line round its numbers, so that the phrase in `ice cream 12` is one cell."""
    runs = groupby(line.split(), lambda part: has_letter(part) and not has_digit(part))
    return [text for is_text, run in runs for text in ([" ".join(run)] if is_text else run)]


def _refuse_wrapped_words(sample: Sequence[str], name: object) -> None:
    """Refuse a list in which too many lines hold several words for them to be phrases."""
    several = {line: words for line in sample if len(words := _words_in(line)) > 1}
    listed = [line for line in several if len(several[line]) == len(re.split("[,;|\t]", line))]
    spaced = [len(w) for t, w in several.items() if t.split() == w and (w[3:] or not t.istitle())]
    is_wrapped = len(spaced) > len(sample) / 10 and (
        max(spaced) > 3 or sum(spaced) > 2 * (len(sample) - len(several))
    )
    if is_wrapped or len(listed) > len(sample) / 10:
        raise _undecided(name, [*listed, *several][0])


def _undecided(name: object, line: str) -> InputError:
    return InputError(
        f"{name}: in lines such as {excerpt(line)}, every word may count, or not. Set "
        'dictionary_format to "words" for all, "first-column" for the first, or "lines" to skip '
        "phrases; or set dictionary_column to the heading or number of a column."
    )


def _has_lone_heading(sample: Sequence[str], is_csv: bool) -> bool:
    """Say whether a first line such as "word" is a heading, by its case or the file's name."""
    first, *rest = (line.strip('",;') for line in sample)
    stands_out = _case(first) not in map(_case, rest[:100])
    return bool(rest) and _is_heading(first) and (is_csv or stands_out)


def _is_heading(text: str) -> bool:
    return bool(_names_words(text) or _names_other(text))


def _is_table(rows: Sequence[Row], split: Split, name: object, is_csv: bool) -> bool:
    """Whether only one column holds the words. Refuses to guess where both readings are natural."""
    by_spaces = split == str.split
    if split == _text_and_numbers or getattr(split, "func", None) == _headword_and_rest:
        return True
    filled = [[text for text in row if text] for row in rows]
    first, body = filled[0], rows[1:]
    width = len(first) if len(set(map(len, filled))) == 1 else None
    has_prose = columns_of(body, lambda text: text and not is_word(text))
    commonest = max(Counter(text for row in filled for text in set(row)).values(), default=0)
    repeats = commonest > max(2, len(rows) / 10)  # tags and prose repeat; a word list does not
    has_others = columns_of(body, is_number) or (has_prose and not by_spaces)
    if has_others or width == 1 or (width and repeats):
        return True
    is_headed = any(map(_names_words, first)) and any(map(_names_other, first))
    is_headed = is_headed and most_pass(first, _is_heading)
    if is_headed and not by_spaces and all(map(_is_heading, first)):
        is_glossary = re.search("(?i)translation|definition|meaning", " ".join(first))
        if not body or repeats or is_csv or is_glossary:
            return True
    if is_headed or repeats or (body and (width == 2 or (width == 3 and not by_spaces))):
        raise _undecided(name, " ".join(first if is_headed else filled[len(filled) // 2]))
    return False


def _header_rows(rows: Sequence[Row]) -> int:
    """How many rows of titles and headings stand above the data."""
    numeric = columns_of(rows[1:] or rows, is_number)
    has_capitals = any(row[0].istitle() for row in rows[len(rows) // 2 :])
    count = 0
    for position, row in enumerate(rows[:10], 1):
        is_last, is_lone = position == len(rows), sum(map(bool, row)) == 1
        above = [cell(row, column) for column in numeric]
        if any(re.search(r"\b\d", text) for text in above) and len(row) > 1:
            break
        is_labels = all(len(text.split()) <= 3 and not has_digit(text) for text in row)
        names_another = is_labels and any(map(_names_other, row))
        heads_numbers = any(has_letter(t) and not _NO_VALUE.fullmatch(t) for t in above)
        if (names_another or heads_numbers) and any(map(_names_words, row)):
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
    """A last row that is called a total, and has the largest number."""
    if len(rows) > 2 and {"total", "totals", "sum"} & {text.lower() for text in rows[-1]}:
        for numeric in columns_of(rows, is_number):
            digits = [re.sub(r"\D", "", cell(row, numeric).partition(".")[0]) for row in rows]
            *others, last = [(len(number), number) for number in digits]
            if last > max(others):
                return rows[-1]
    return None
