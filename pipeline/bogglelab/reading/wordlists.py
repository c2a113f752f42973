"""Word lists: the bundled ones, files as people keep them, and words in memory."""

import gzip
import logging
import re
from collections import Counter
from collections.abc import Iterable
from itertools import filterfalse, islice
from pathlib import Path

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import languages_with
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.reading.json_values import is_json
from bogglelab.reading.tables import Column
from bogglelab.reading.text import MEGABYTE, excerpt, read_text
from bogglelab.reading.word_layout import in_text
from bogglelab.reading.word_tables import Entries, in_json
from bogglelab.wording import counted

BUNDLED = ("yawl", "us", "uk", "rude")
FORMS = ("words", "first-column", "table", "lines")
MAX_ENTRIES = 10_000_000
MAX_FILE_BYTES = 512 * MEGABYTE

_DATA = Path(__file__).parents[1] / "data" / "wordlists"
_QUOTES = {'""', "''", "“”", "‘’"}
_CHOOSE = "To read it another way, set dictionary_format or dictionary_column."

log = logging.getLogger(__name__)


def read_word_list(
    source: str | Path | Iterable[str],
    alphabet: Alphabet,
    *,
    form: str | None = None,
    column: Column | None = None,
    encoding: str | None = None,
    proper_nouns: bool = True,
    top: int | None = None,
) -> WordList:
    """A name from `BUNDLED`, a file, or the entries themselves. `form` is one of `FORMS`.

    `top` keeps that many entries, by the list's counts or else its order, before any is skipped.
    """
    if isinstance(source, str) and source.lower() in BUNDLED:
        text = gzip.decompress((_DATA / f"{source.lower()}.txt.gz").read_bytes()).decode()
        if (text := alphabet.fold(text)).isascii() and not (top or alphabet.spell):
            return WordList(text)  # sorted already
        return WordList.of(text.split()[:top])
    if isinstance(source, str | Path):
        name, found = str(source), _in_file(Path(source), alphabet, form, column, encoding, top)
    else:
        name, found = "The words given", Entries(source, "one entry an item")
    entries = list(islice(filter(None, found.texts), MAX_ENTRIES + 1))
    if len(entries) > MAX_ENTRIES:
        raise _too_long(name)
    entries = found.most_frequent(entries, top) if top else entries
    entries = [entry if entry.isalpha() else _unquoted(entry.strip()) for entry in entries]
    entries, names_note = _sift_names(entries, proper_nouns)
    accented = list(filterfalse(str.isascii, entries))
    skipped = _fold_in_place(entries, alphabet)
    if not entries:
        example = f" Its first entry is {excerpt(skipped[0])}." if skipped else ""
        raise InputError(
            f"{name} holds no usable word, read as {found.how}.{example} A word has letters only. "
            "Check it, or set dictionary_format or dictionary_column."
        )
    words = WordList.of(entries)
    note = f"{counted(len(words), 'word')}, read as {found.how}; {_entries(len(skipped))} skipped"
    note += f", such as {excerpt(skipped[0])}." if skipped else "."
    several = [entry for entry in skipped if re.search(r"[\s,;|]", entry)]
    is_guess = isinstance(source, str | Path) and form is None and column is None
    left_out = is_guess and (several or re.search("table|below", found.how))
    log.info("%s: %s%s%s", name, note, names_note, f" {_CHOOSE}" if left_out else "")
    if is_guess and found.doubt:
        log.warning("%s: read as %s, but %s. %s", name, found.how, found.doubt, _CHOOSE)
    if is_guess and len(several) > len(entries) / 10:
        log.warning(
            "%s: skipped %s of several words, such as %s. Set dictionary_format to "
            '"words" to take every word, or "first-column" to take the first of each line.',
            *(name, _entries(len(several)), excerpt(several[0])),
        )
    elif len(skipped) > len(entries):
        log.warning("%s: most entries were skipped, such as %s.", name, excerpt(skipped[0]))
    _note_other_letters(name, entries, accented, alphabet)
    return words


def _in_file(
    path: Path,
    alphabet: Alphabet,
    form: str | None,
    column: Column | None,
    encoding: str | None,
    top: int | None,
) -> Entries:
    decoding = {"encoding": encoding, "code_pages": alphabet.encodings}
    text = read_text(path, limit=MAX_FILE_BYTES, what="word list", **decoding)
    if text.count("\n") > MAX_ENTRIES:
        text = re.sub(r"\n\n\n+", "\n\n", text)
        # Counting is quicker than reading. The margin is for titles and comments.
        if text.count("\n") - text.count("\n\n") > MAX_ENTRIES * 1.001:
            raise _too_long(path)
    return (in_json if is_json(text) else in_text)(text, path, form, column, counted=bool(top))


def _too_long(name: object) -> InputError:
    return InputError(f"{name} is too long: the limit is {MAX_ENTRIES:,} entries.")


def _unquoted(entry: str) -> str:
    return entry[1:-1].strip() if len(entry) > 2 and entry[0] + entry[-1] in _QUOTES else entry


def _sift_names(entries: list[str], keep: bool) -> tuple[list[str], str]:
    """Capitals mark proper nouns only in a list that writes its other words in lower case."""
    names = [entry for entry in filterfalse(str.islower, entries) if entry[:1].isupper()]
    if not names:
        return entries, ""
    if sum(map(str.islower, entries)) < max(1, sum(map(str.isupper, names))):
        why = " proper_nouns = false drops nothing, since the list is not mainly in lower case."
        return entries, "" if keep else why
    amount = f"{_entries(len(names))} with a capital."
    if not keep:
        return [entry for entry in entries if not entry[:1].isupper()], f" Dropped {amount}"
    is_many = len(names) > len(entries) / 20
    return entries, f" proper_nouns = false would drop {amount}" if is_many else ""


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


def _fold_in_place(entries: list[str], alphabet: Alphabet) -> list[str]:
    """Turn entries into words, with no second list in memory. Returns those that are none."""
    skipped, kept = [], 0
    for start in range(0, len(entries), 1 << 16):
        some = entries[start : start + (1 << 16)]
        words = alphabet.fold("\n".join(some)).split("\n")
        if len(words) > len(some):  # an entry of several lines
            words = list(map(alphabet.fold, some))
        if not all(map(str.isalpha, words)) or max(map(len, words)) > MAX_WORD_LETTERS:
            pairs = list(zip(some, words, strict=True))
            words = [w for w in words if w.isalpha() and len(w) <= MAX_WORD_LETTERS]
            skipped += [e for e, w in pairs if not w.isalpha() or len(w) > MAX_WORD_LETTERS]
        entries[kept : kept + len(words)] = words
        kept += len(words)
    del entries[kept:]
    return skipped


def _note_other_letters(
    name: str, words: list[str], accented: list[str], alphabet: Alphabet
) -> None:
    """Say so if the words have letters that are not the language's, merged with others or not."""
    sample = words[:: len(words) // 1000 + 1]
    strangers = [word for word in sample if word.strip(alphabet.letters)]
    foreign = alphabet.foreign("".join(accented[:: len(accented) // 100_000 + 1]))
    signs = set(foreign + foreign.lower())
    merged = list(filterfalse(signs.isdisjoint, accented)) if foreign else []
    if len(strangers) > len(sample) / 2:
        what = f"most words, such as {excerpt(strangers[0])}, are not in the alphabet"
    elif merged:
        example = f"{excerpt(merged[0])} became {alphabet.fold(merged[0])}"
        what = f"letters were merged in {_entries(len(merged))} ({example}) to fit the alphabet"
    else:
        return
    is_many = len(strangers) > len(sample) / 2 or len(merged) > len(words) / 20
    seen = Counter("".join(accented[:: len(accented) // 1000 + 1]).upper())
    usual = [s for s, n in seen.items() if not s.isascii() and n > len(sample) / 100]
    fitting = " or ".join(f'"{language}"' for language in languages_with("".join(usual))[:3])
    log.log(
        logging.WARNING if is_many else logging.INFO,
        '%s: %s of language "%s". Set language%s or keep_letters to keep them.',
        *(name, what, alphabet.language, f" (perhaps {fitting})" if is_many and fitting else ""),
    )
