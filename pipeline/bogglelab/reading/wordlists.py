"""Word lists: the bundled ones, files as people keep them, and words in memory."""

import gzip
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import filterfalse, pairwise
from pathlib import Path

import numpy as np

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.languages import languages_with
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.reading.json_values import is_json
from bogglelab.reading.tables import CHUNK, Column, batched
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
    entries: Iterable[str] = filter(None, found.texts)
    common, names = _Folded(alphabet), _Folded(alphabet)
    for some in batched(found.most_frequent(list(entries), top) if top else entries):
        if not (letters := "".join(some)).isalpha():
            some = [entry if entry.isalpha() else _unquoted(entry.strip()) for entry in some]
        if letters != letters.lower():
            names.add([entry for entry in some if entry[:1].isupper()], str.isupper)
            some = [entry for entry in some if not entry[:1].isupper()]
        common.add(some, str.islower)
        if common.entries + names.entries > MAX_ENTRIES:
            raise _too_long(name)
    names_note = common.include(names, proper_nouns)
    words, skipped = _sorted("".join(common.texts)), common.skipped
    if not words.text:
        example = f" Its first entry is {excerpt(skipped[0])}." if skipped else ""
        raise InputError(f"{name} holds no usable word, read as {found.how}.{example} {_CHOOSE}")
    count, is_guess = (
        words.text.count("\n"),
        isinstance(source, str | Path) and not (form or column),
    )
    several = [entry for entry in skipped if re.search(r"[\s,;|]", entry)]
    note = f"{counted(count, 'word')}, read as {found.how}; {_entries(len(skipped))} skipped"
    note += f", such as {excerpt(skipped[0])}.{names_note}" if skipped else f".{names_note}"
    is_partial = is_guess and (several or re.search("table|below", found.how))
    log.info("%s: %s%s", name, note, f" {_CHOOSE}" if is_partial else "")
    if is_guess and found.doubt:
        log.warning("%s: read as %s, but %s. %s", name, found.how, found.doubt, _CHOOSE)
    if is_guess and len(several) > count / 10:
        log.warning(
            "%s: skipped %s of several words, such as %s. Set dictionary_format to "
            '"words" to take every word, or "first-column" to take the first of each line.',
            *(name, _entries(len(several)), excerpt(several[0])),
        )
    elif len(skipped) > count:
        log.warning("%s: most entries were skipped, such as %s.", name, excerpt(skipped[0]))
    _note_other_letters(name, words.text, common.accented, alphabet)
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


def _entries(count: int) -> str:
    return f"{count:,} {'entry' if count == 1 else 'entries'}"


@dataclass
class _Folded:
    """Entries that were turned into words, a batch at a time."""

    alphabet: Alphabet
    texts: list[str] = field(default_factory=list)  # each word is followed by a newline
    skipped: list[str] = field(default_factory=list)
    accented: list[str] = field(default_factory=list)
    entries: int = 0
    in_one_case: int = 0

    def add(self, entries: list[str], is_in_case: Callable[[str], bool]) -> None:
        text = self.alphabet.fold(written := "\n".join(entries))
        is_plain = text.replace("\n", "").isalpha() and text.count("\n") < len(entries)
        if not is_plain or max(map(len, entries)) > MAX_WORD_LETTERS // 4:  # folding may lengthen
            words = [(entry, self.alphabet.fold(entry)) for entry in entries]
            self.skipped += [entry for entry, word in words if not _is_usable(word)]
            text = "\n".join(word for _, word in words if _is_usable(word))
        self.texts += [text, "\n"] * bool(text)
        self.accented += () if written.isascii() else filterfalse(str.isascii, entries)
        self.entries += len(entries)
        self.in_one_case += sum(map(is_in_case, entries))

    def include(self, names: "_Folded", proper_nouns: bool) -> str:
        """Add the entries with a capital, unless they are unwanted names. Returns a note.

        Capitals mark names only in a list that writes its other words in lower case.
        """
        are_names, amount = self.in_one_case >= max(1, names.in_one_case), _entries(names.entries)
        if are_names and not proper_nouns:
            return f" Dropped {amount} with a capital." * bool(names.entries)
        self.texts += names.texts
        self.skipped += names.skipped
        self.accented += names.accented
        if not proper_nouns:
            return (
                " proper_nouns = false drops nothing, since the list is not mainly in lower case."
            )
        is_many = are_names and names.entries > self.entries / 19
        return f" proper_nouns = false would drop {amount} with a capital." * is_many


def _is_usable(word: str) -> bool:
    return word.isalpha() and len(word) <= MAX_WORD_LETTERS


def _sorted(text: str) -> WordList:
    """A long list is ordered by its words' first eight bytes, and then sorted in small pieces."""
    if len(text) < 4 * MEGABYTE:
        return WordList.of(text.split())
    import pyarrow as pa  # slow to import

    data = text.encode() + bytes(7)
    starts = np.append(0, np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1)
    heads = np.ndarray(starts[-1], ">u8", data, strides=(1,))[starts[:-1]].astype(np.uint64)
    heads = heads[order := np.argsort(heads)]
    buffers = [None, *map(pa.py_buffer, [starts, data, order])]
    words = pa.Array.from_buffers(pa.large_string(), len(heads), buffers[:3])
    places = pa.Array.from_buffers(pa.int64(), len(heads), buffers[::3])
    # A short word's head runs on into the next word, so pieces part only where two bytes differ.
    cuts = np.unique(np.searchsorted(heads, heads[::CHUNK] >> 48 << 48)).tolist()
    pieces = (words.take(places[a:b]).buffers()[2] for a, b in pairwise([*cuts, len(heads)]))
    return WordList("".join(WordList.of(str(piece, "utf-8").split()).text for piece in pieces))


def _note_other_letters(name: str, text: str, accented: list[str], alphabet: Alphabet) -> None:
    """Say so if the words have letters that are not the language's, merged with others or not."""
    sample = text[:20_000].split()
    strangers = [word for word in sample if word.strip(alphabet.letters)]
    seen = Counter("".join(accented[:: len(accented) // 100_000 + 1]))
    foreign = alphabet.foreign("".join(seen))
    merged = list(filterfalse(set(foreign + foreign.lower()).isdisjoint, accented))
    if is_many := len(strangers) > len(sample) / 2:
        what = f"most words, such as {excerpt(strangers[0])}, are not in the alphabet"
    elif merged:
        example = f"{excerpt(merged[0])} became {alphabet.fold(merged[0])}"
        what = f"letters were merged in {_entries(len(merged))} ({example}) to fit the alphabet"
        is_many = len(merged) > text.count("\n") / 20
    else:
        return
    usual = [sign for sign, n in seen.items() if sign.isalpha() and n > seen.total() / 500]
    fitting = " or ".join(map(excerpt, languages_with("".join(usual).upper())[:3] * is_many))
    log.log(
        logging.WARNING if is_many else logging.INFO,
        '%s: %s of language "%s". Set language%s or keep_letters to keep them.',
        *(name, what, alphabet.language, f" (perhaps {fitting})" if fitting else ""),
    )
