"""Word lists: the bundled ones, and files as people keep them."""

import gzip
import logging
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.reading.text import MEGABYTE, excerpt, read_text
from bogglelab.reading.word_entries import find_entries

BUNDLED = ("yawl", "us", "uk")
FORMS = ("words", "first-column", "table")
MAX_ENTRIES = 10_000_000
MAX_FILE_BYTES = 512 * MEGABYTE

_DATA = Path(__file__).parents[1] / "data" / "wordlists"
_QUOTES = {'""', "''", "“”", "‘’"}

log = logging.getLogger(__name__)


def read_word_list(
    name_or_path: str | Path,
    alphabet: Alphabet,
    *,
    form: str | None = None,
    proper_nouns: bool = True,
) -> WordList:
    """A name from `BUNDLED`, or a file. `form` is one of `FORMS`, or None to guess."""
    if isinstance(name_or_path, str) and name_or_path.lower() in BUNDLED:
        return _bundled(name_or_path.lower(), alphabet)
    path = Path(name_or_path)
    entries, how = _entries(path, alphabet, form)
    entries, names_note = _sift_names(entries, proper_nouns)
    words, skipped = _fold(entries, alphabet)
    del entries
    if not words:
        example = f" Its first entry is {excerpt(skipped[0])}." if skipped else ""
        raise InputError(
            f"{path} holds no usable word, read as {how}.{example} A word has letters only. "
            "Check the file, or set dictionary_format."
        )
    word_list = WordList.of(words)
    size = f"{len(word_list):,} word{'s' * (len(word_list) != 1)}"
    note = f"{path}: {size}, read as {how}; {_counted(len(skipped))} skipped"
    log.info("%s%s.%s", note, f", such as {excerpt(skipped[0])}" if skipped else "", names_note)
    _warn_if_misread(path, words, skipped, alphabet, form)
    return word_list


def _bundled(name: str, alphabet: Alphabet) -> WordList:
    """These are sorted already, and hold only a to z."""
    text = alphabet.fold(gzip.decompress((_DATA / f"{name}.txt.gz").read_bytes()).decode())
    return WordList(text) if text.isascii() else WordList.of(text.split())


def _entries(path: Path, alphabet: Alphabet, form: str | None) -> tuple[list[str], str]:
    text = read_text(path, limit=MAX_FILE_BYTES, what="word list", language=alphabet.language)
    too_many = InputError(f"{path} is too long: the limit is {MAX_ENTRIES:,} entries.")
    if text.count("\n") > MAX_ENTRIES:
        text = re.sub(r"\n\n\n+", "\n\n", text)
        # Counting is quicker than reading. The margin is for titles and comments.
        if text.count("\n") - text.count("\n\n") > MAX_ENTRIES * 1.001:
            raise too_many
    found, how = find_entries(text, path, form)
    entries = list(islice(_unquoted(found), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise too_many
    return entries, how


def _unquoted(entries: Iterator[str]) -> Iterator[str]:
    for entry in entries:
        if entry.isalpha():
            yield entry
        elif bare := entry.strip():
            yield bare[1:-1].strip() if len(bare) > 2 and bare[0] + bare[-1] in _QUOTES else bare


def _sift_names(entries: list[str], keep: bool) -> tuple[list[str], str]:
    """Capitals mark proper nouns only in a list that writes its other words in lower case."""
    common = [entry for entry in entries if not entry[:1].isupper()]
    names = len(entries) - len(common)
    if not names:
        return entries, ""
    if sum(map(str.islower, common)) < max(1, sum(map(str.isupper, entries))):
        why = " proper_nouns = false drops nothing, since the list is not mainly in lower case."
        return entries, "" if keep else why
    if not keep:
        return common, f" Dropped {_counted(names)} with a capital."
    if names > len(entries) / 20:
        return entries, f" proper_nouns = false would drop {_counted(names)} with a capital."
    return entries, ""


def _counted(entries: int) -> str:
    return f"{entries:,} {'entry' if entries == 1 else 'entries'}"


def _fold(entries: list[str], alphabet: Alphabet) -> tuple[list[str], list[str]]:
    words, skipped = [], []
    for entry in entries:
        word = alphabet.fold(entry)
        if word.isalpha() and len(word) <= MAX_WORD_LETTERS:
            words.append(word)
        else:
            skipped.append(entry)
    return words, skipped


def _warn_if_misread(
    path: Path, words: list[str], skipped: list[str], alphabet: Alphabet, form: str | None
) -> None:
    several = [entry for entry in skipped if re.search(r"[\s,;]", entry)]
    if form is None and len(several) > len(words) / 10:
        log.warning(
            "%s: skipped %s of several words, such as %s. Set dictionary_format to "
            '"words" to take every word, or "first-column" to take the first of each line.',
            *(path, _counted(len(several)), excerpt(several[0])),
        )
    elif len(skipped) > len(words):
        log.warning("%s: most entries were skipped, such as %s.", path, excerpt(skipped[0]))
    sample = words[:: len(words) // 1000 + 1]
    foreign = [word for word in sample if word.strip(alphabet.letters)]
    if len(foreign) > len(sample) / 2:
        log.warning(
            '%s: most words, such as %s, are not in the alphabet of language "%s". '
            "Set language or keep_letters.",
            *(path, excerpt(foreign[0]), alphabet.language),
        )
