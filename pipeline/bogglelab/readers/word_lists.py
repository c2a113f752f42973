"""Word lists: the bundled ones, files as people keep them, and words in memory."""

import gzip
import logging
import re
from collections.abc import Iterable
from itertools import filterfalse, islice
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import languages_with
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.messages import counted, excerpt
from bogglelab.readers.json_values import is_json
from bogglelab.readers.tables import ColumnChoice, batched
from bogglelab.readers.text import MEGABYTE, read_text
from bogglelab.readers.word_layout import in_text
from bogglelab.readers.word_tables import ListEntries, ListOptions, in_json

BUNDLED = ("yawl", "us", "uk", "rude")
FORMS = ("words", "first-column", "table", "lines")
MAX_ENTRIES = 10_000_000
MAX_FILE_BYTES = 512 * MEGABYTE

_DATA = Path(__file__).parents[1] / "data" / "wordlists"
_QUOTES = {'""', "''", "“”", "‘’"}
_CHOOSE = 'Set dictionary_format to "words" to take every word, or dictionary_column to choose.'

log = logging.getLogger(__name__)


def read_word_list(
    source: str | Path | Iterable[str],
    alphabet: Alphabet,
    *,
    form: str | None = None,
    column: ColumnChoice | None = None,
    encoding: str | None = None,
    proper_nouns: bool = True,
    top: int | None = None,
) -> WordList:
    """Read a bundled list by its name, a file, or the entries themselves.

    `form` is one of `FORMS`. `top` keeps that many entries, by the list's counts or else its order.
    It is applied first, so unusable entries count toward it.
    """
    if isinstance(source, str) and source.lower() in BUNDLED:
        text = gzip.decompress((_DATA / f"{source.lower()}.txt.gz").read_bytes()).decode()
        if (text := alphabet.fold(text)).isascii() and not (top or alphabet.spell):
            return WordList(text)  # sorted already
        return WordList.of(text.split()[:top])
    name, found = "The words given", ListEntries(source, "one entry an item")  # type: ignore[arg-type]
    if is_file := isinstance(source, str | Path):
        name = str(source)
        found = _in_file(ListOptions(name, form, column, bool(top)), alphabet, encoding)
    entries = list(islice(islice(filter(None, found.texts), top), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise _too_long(name)
    entries = [entry if entry.isalpha() else _unquoted(entry.strip()) for entry in entries]
    entries, advice = _without_names(entries, proper_nouns)
    words, skipped = _folded(entries, alphabet)
    if not words.text:
        example = f" Its first entry is {excerpt(skipped[0])}." if skipped else ""
        raise InputError(f"{name} holds no usable word, read as {found.how}.{example} {_CHOOSE}")
    count, example = words.text.count("\n"), f", such as {excerpt(skipped[0])}" if skipped else ""
    note = f"{counted(count, 'word')}, read as {found.how}; {_entries(len(skipped))} skipped"
    is_doubtful = len(skipped) > count
    if is_file and not (form or column):
        several = sum(bool(re.search(r"[\s,;|]", entry)) for entry in skipped)
        is_doubtful = is_doubtful or bool(found.doubt) or several > count / 10
        if found.doubt:
            advice += f" But {found.doubt}."
        if several or found.is_selective:
            advice += f" {_CHOOSE}"
    level = logging.WARNING if is_doubtful else logging.INFO
    log.log(level, "%s: %s%s.%s", name, note, example, advice)
    _note_other_letters(name, words.text, list(filterfalse(str.isascii, entries)), alphabet)
    return words


def _in_file(asked: ListOptions, alphabet: Alphabet, encoding: str | None) -> ListEntries:
    decoding = {"encoding": encoding, "code_pages": alphabet.encodings}
    text = read_text(Path(asked.name), limit=MAX_FILE_BYTES, what="word list", **decoding)
    # Counting is quicker than reading. The margin is for blank lines and comments.
    if text.count("\n") - min(2 * text.count("\n\n"), MAX_ENTRIES) > MAX_ENTRIES * 1.001:
        raise _too_long(asked.name)
    return in_json(text, asked) if is_json(text) else in_text(text, asked)


def _too_long(name: object) -> InputError:
    return InputError(f"{name} is too long: the limit is {MAX_ENTRIES:,} entries.")


def _unquoted(entry: str) -> str:
    return entry[1:-1].strip() if len(entry) > 2 and entry[0] + entry[-1] in _QUOTES else entry


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _without_names(entries: list[str], proper_nouns: bool) -> tuple[list[str], str]:
    """Drop the entries with a capital, if they are names and unwanted. Returns a note too.

    Capitals mark names only in a list that writes its other words in lower case.
    """
    if "".join(entries).islower():
        return entries, ""
    common = [entry for entry in entries if not entry[:1].isupper()]
    names = len(entries) - len(common)
    are_names = sum(map(str.islower, common)) >= max(1, sum(map(str.isupper, entries)))
    amount = f"{_entries(names)} with a capital"
    if proper_nouns:
        is_many = are_names and names > len(entries) / 20
        return entries, f" proper_nouns = false would drop {amount}." if is_many else ""
    if are_names:
        return common, f" Dropped {amount}." if names else ""
    return (
        entries,
        " proper_nouns = false drops nothing, since the list is not mainly in lower case.",
    )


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


def _note_other_letters(name: str, text: str, accented: list[str], alphabet: Alphabet) -> None:
    """Say so if the words have letters that are not the language's, merged with others or not."""
    sample = text[:20_000].split()
    strangers = [word for word in sample if word.strip(alphabet.letters)]
    foreign = alphabet.foreign("".join(accented[:: len(accented) // 100_000 + 1]))
    merged = list(filterfalse(set(foreign + foreign.lower()).isdisjoint, accented))
    if is_many := len(strangers) > len(sample) / 2:
        what = f"most words, such as {excerpt(strangers[0])}, are not in the alphabet"
    elif merged:
        example = f"{excerpt(merged[0])} became {alphabet.fold(merged[0])}"
        what = f"letters were merged in {_entries(len(merged))} ({example}) to fit the alphabet"
        is_many = len(merged) > text.count("\n") / 20
    else:
        return
    fitting = " or ".join(map(excerpt, languages_with(foreign)[:3] if foreign and is_many else []))
    log.log(
        logging.WARNING if is_many else logging.INFO,
        '%s: %s of language "%s". Set language%s or keep_letters to keep them.',
        name,
        what,
        alphabet.language,
        f" (perhaps {fitting})" if fitting else "",
    )
