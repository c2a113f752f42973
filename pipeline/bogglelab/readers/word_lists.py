"""Word lists: the bundled ones, files as people keep them, and words in memory."""

import gzip
import logging
import re
from collections.abc import Collection, Iterable
from functools import partial
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.messages import counted, excerpt
from bogglelab.readers.json_values import is_json
from bogglelab.readers.letter_fit import require_fit
from bogglelab.readers.tables import Row, batched, cell, is_heading, position_in
from bogglelab.readers.text import MEGABYTE, read_text
from bogglelab.readers.word_layout import in_text
from bogglelab.readers.word_numbers import NoNumberError, as_numbers
from bogglelab.readers.word_tables import ListEntries, ListOptions, WordFrame, in_json

BUNDLED = ("yawl", "us", "uk", "rude")
FORMS = ("words", "first-column", "table", "lines")
MAX_ENTRIES = 10_000_000
MAX_FILE_BYTES = 512 * MEGABYTE

_DATA = Path(__file__).parents[1] / "data" / "wordlists"
_NO_ORDER = (
    "is in alphabetical order and has no counts, so top would take its words from A on. "
    "Give a list of frequencies, or leave top out."
)
_ENOUGH_TO_BE_SORTED = 20
_GIVEN = "The words given"
_WORD_IN_ENTRY = re.compile(r"[^\W\d_]+[^\w'’.-]+\w")
_QUOTES = {'""', "''", "“”", "‘’"}

log = logging.getLogger(__name__)


def read_word_list(
    source: str | Path | WordFrame | Iterable[str], alphabet: Alphabet, **options: Any
) -> WordList:
    """Read a bundled list by its name, a file, or the entries themselves.

    The options are the fields of `ListOptions`. `top` is applied first, so unusable entries count
    toward it.
    """
    asked = ListOptions(**options)
    if isinstance(source, str) and source.lower() in BUNDLED:
        return _bundled(source.lower(), alphabet, asked)
    name, found = _GIVEN, ListEntries(source, "one entry an item")  # type: ignore[arg-type]
    if isinstance(source, str | Path):
        name, found = str(source), _in_file(Path(source), alphabet, asked)[1]
    with error_context(name):
        if isinstance(source, WordFrame):
            found = source.entries(asked)
        entries = _chosen_entries(found, asked.top)
    require_fit(entries, alphabet, name, partial(_bundled, "yawl", Alphabet(), ListOptions()))
    entries, names_note = _without_names(entries, asked.proper_nouns, alphabet)
    words, skipped = _folded(entries, alphabet)

    count, example = words.text.count("\n"), f", such as {excerpt(skipped[0])}" if skipped else ""
    if not count:
        raise InputError(f"{name} holds no usable word, read as {found.how}{example}.")
    is_guess = isinstance(source, str | Path) and not (asked.form or asked.column)
    hiding_words = [entry for entry in skipped if _WORD_IN_ENTRY.match(entry)]
    if is_guess and len(hiding_words) > count and not asked.is_blocklist:
        problem = f"{name}: most entries, such as {excerpt(hiding_words[0])}, are not one word"
        raise asked.ambiguous(problem, {"words": "every word"}, has_columns=False)
    note = f"{counted(count, 'word')}, read as {found.how}; {_entries(len(skipped))} skipped"
    log.info("%s: %s%s.%s", name, note, example, names_note)
    return words


class ListColumns(NamedTuple):
    """The headings of a word list, and some of its columns as numbers by word."""

    header: Row
    numbers: dict[str, dict[str, float]]


def read_list_columns(
    source: Path | WordFrame, alphabet: Alphabet, asked: ListOptions, names: Collection[str]
) -> ListColumns:
    """Read those of the named columns that a list has.

    Where several entries fold to one word, the largest value counts.
    """
    if isinstance(source, WordFrame):
        name, text, found = _GIVEN, "", source.entries(asked)
    else:
        name, (text, found) = str(source), _in_file(source, alphabet, asked)
    names = [each for each in names if any(is_heading(heading, each) for heading in found.header)]
    if not names:
        return ListColumns(found.header, {})
    entries = _chosen_entries(found, asked.top)
    kept = set(_without_names(entries, asked.proper_nouns, alphabet)[0])
    folded = zip(entries, map(alphabet.fold, entries), found.rows, strict=False)
    usable = [
        (entry, word, row) for entry, word, row in folded if entry in kept and _is_usable(word)
    ]
    numbers: dict[str, dict[str, float]] = {}
    for heading in names:
        column, largest = position_in(found.header, heading, name), numbers.setdefault(heading, {})
        try:
            values = as_numbers([cell(row, column) for _, _, row in usable])
        except NoNumberError as fault:
            entry, _, row = usable[fault.position]
            if isinstance(source, WordFrame):
                place = f"position {source.rows.index(tuple(row)):,}"
            else:
                earlier = sum(other == entry for other, _, _ in usable[: fault.position])
                place = f"line {_line_of(entry, earlier, text):,}"
            raise InputError(
                f"{name}, {place}: the {heading} of {excerpt(entry)} {fault}"
            ) from None
        for (_, word, _), value in zip(usable, values, strict=True):
            largest[word] = max(value, largest.get(word, value))
    return ListColumns(found.header, numbers)


def _line_of(entry: str, earlier: int, text: str) -> int:
    """Find the line of an entry, which is on `earlier` lines above it too."""
    as_a_cell = re.compile(rf'(?m)(^|[,;|\t"]) *{re.escape(entry)}(?![\w\'’-])')
    found = next(islice(as_a_cell.finditer(text), earlier, None), None)
    return 1 + text.count("\n", 0, found.end() if found else 0)


def _bundled(name: str, alphabet: Alphabet, asked: ListOptions) -> WordList:
    if asked.top:
        raise InputError(f'"{name}" {_NO_ORDER}')
    text = alphabet.fold(gzip.decompress((_DATA / f"{name}.txt.gz").read_bytes()).decode())
    if text.isascii() and not alphabet.spell:
        return WordList(text)  # sorted already
    return WordList.of(text.split())


def _in_file(path: Path, alphabet: Alphabet, asked: ListOptions) -> tuple[str, ListEntries]:
    """Return a file's text, and its entries."""
    decoding = {"encoding": asked.encoding, "alphabet": alphabet}
    text = read_text(path, limit=MAX_FILE_BYTES, what="word list", **decoding)
    with error_context(str(path)):
        # Counting is quicker than reading. The margin is for blank lines and comments.
        if text.count("\n") - min(2 * text.count("\n\n"), MAX_ENTRIES) > MAX_ENTRIES * 1.001:
            raise _too_long()
        if is_json(text):
            return text, in_json(text, asked)
        return text, in_text(text, path.suffix.lower(), asked)


def _chosen_entries(found: ListEntries, top: int | None) -> list[str]:
    """List the entries without their quotes, or only the `top` most frequent."""
    entries = list(islice(filter(None, found.texts), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise _too_long()
    if top and top < len(entries) and not found.is_by_count:
        head = [entry.casefold() for entry in entries[: max(top, _ENOUGH_TO_BE_SORTED)]]
        in_order = sum(first <= second for first, second in pairwise(head))
        if len(head) > 5 and in_order >= 0.9 * (len(head) - 1):
            raise InputError(f"It {_NO_ORDER}")
    return [entry if entry.isalpha() else _unquoted(entry.strip()) for entry in entries[:top]]


def _too_long() -> InputError:
    return InputError(f"It is too long: the limit is {MAX_ENTRIES:,} entries.")


def _unquoted(entry: str) -> str:
    return entry[1:-1].strip() if len(entry) > 2 and entry[0] + entry[-1] in _QUOTES else entry


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _without_names(
    entries: list[str], proper_nouns: bool | None, alphabet: Alphabet
) -> tuple[list[str], str]:
    """Drop the entries with a capital, if they are names and unwanted. Also return a note.

    Capitals mark names only in a list that writes its other words in lower case.
    """
    if proper_nouns or "".join(entries).islower():
        return entries, ""
    common = [entry for entry in entries if not entry[:1].isupper()]
    in_lower_case = sum(map(str.islower, common))
    if proper_nouns is None:  # German gives every noun a capital
        are_names = 2 * in_lower_case > len(entries) and alphabet.language != "de"
    else:
        are_names = in_lower_case >= max(1, sum(map(str.isupper, entries)))
    if not are_names or len(common) == len(entries):
        return entries, ""
    dropped = _entries(len(entries) - len(common))
    return common, f" Dropped {dropped} with a capital, which proper_nouns = true would keep."


def _folded(entries: list[str], alphabet: Alphabet) -> tuple[WordList, list[str]]:
    """The words that the entries give, and the entries that give none."""
    texts, skipped = [], []
    for some in batched(entries):
        text = alphabet.fold("\n".join(some)) + "\n"
        is_plain = text.replace("\n", "").isalpha() and text.count("\n") == len(some)
        if not is_plain or max(map(len, some)) > MAX_WORD_LETTERS // 4:  # folding may lengthen
            words = [(entry, alphabet.fold(entry)) for entry in some]
            skipped += [entry for entry, word in words if not _is_usable(word)]
            text = "".join(f"{word}\n" for _, word in words if _is_usable(word))
        texts.append(text)
    return WordList.of_lines("".join(texts)), skipped


def _is_usable(word: str) -> bool:
    return word.isalpha() and len(word) <= MAX_WORD_LETTERS
