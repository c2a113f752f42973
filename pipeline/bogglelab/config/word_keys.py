"""The keys that say what the words and the alphabet are, and the word lists that they name."""

import codecs
import logging
import unicodedata
from dataclasses import dataclass, fields, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bogglelab import values
from bogglelab.config.draft import Draft, InputFile, Key, Table, TableReader
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import MAX_TILE_LETTERS, Alphabet
from bogglelab.game.editions import EDITIONS, Edition
from bogglelab.game.languages import LANGUAGES
from bogglelab.game.words import WordList
from bogglelab.messages import one_of, quote_value
from bogglelab.readers.dataframes import is_column
from bogglelab.readers.tables import ColumnChoice
from bogglelab.readers.word_lists import BUNDLED, FORMS, MAX_ENTRIES, read_word_list
from bogglelab.values import choice

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class StoredWords:
    """A word list that is resolved already, such as one that a run folder kept."""

    words: WordList
    name: str


class GivenWords(NamedTuple):
    """A set or a Series of words."""

    entries: tuple[str, ...]
    is_ordered: bool

    @property
    def name(self) -> str:
        return f"a set of {len(self.entries):,}"


class _ReadOptions(NamedTuple):
    """The options of `read_word_list`."""

    encoding: str | None
    form: str | None
    column: ColumnChoice | None
    proper_nouns: bool = True
    top: int | None = None


Item = str | InputFile | StoredWords | GivenWords
WordLists = tuple[Item, ...]


def word_lists(value: object, folder: Path) -> WordLists:
    """Parse one word list or several: bundled names, files, and sets or Series of words."""
    lists: list[Item] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, StoredWords):
            lists.append(item)
        elif isinstance(item, set | frozenset) or is_column(item):
            is_ordered = is_column(item)
            entries = [x if isinstance(x, str) else f"<{x}>" for x in values.one_or_many(item)]
            if entries:
                lists.append(
                    GivenWords(tuple(entries if is_ordered else sorted(entries)), is_ordered)
                )
        else:
            lists.append(values.preset(item, BUNDLED) or InputFile.at(item, folder))
    return tuple(dict.fromkeys(lists))


def some_word_lists(value: object, folder: Path) -> WordLists:
    """Parse word lists as `word_lists` does, and refuse to have none."""
    if lists := word_lists(value, folder):
        return lists
    raise InputError(f"the list is empty. Name a file, or {one_of(BUNDLED)}.")


def _keep_letters(value: object) -> str:
    text = "".join(map(values.plain_text, value if isinstance(value, list | tuple) else [value]))
    letters = unicodedata.normalize("NFC", "".join(text.replace(",", " ").split()))
    if letters and not letters.isalpha():
        raise InputError(f'{quote_value(text)} is not only letters, such as "ÅÄÖ".')
    return letters


def column_choice(value: object) -> ColumnChoice:
    """Parse the heading of a column, or its position from 1."""
    return (
        values.plain_text(value)
        if isinstance(value, str)
        else values.whole_number(value, 1, 10_000)
    )


def _encoding(value: object) -> str:
    try:
        "".encode(name := values.plain_text(value))
    except (LookupError, UnicodeError):
        raise InputError(
            f'{quote_value(value)} is no encoding, such as "utf-8" or "cp1250".'
        ) from None
    return codecs.lookup(name).name


def _letter(value: object) -> str:
    letter = unicodedata.normalize("NFC", values.plain_text(value))
    if len(letter) != 1 or letter in "#?/(|)":
        raise InputError(f'{quote_value(value)} is not one letter, such as "Ä".')
    return letter.upper() if len(letter.upper()) == 1 else letter


def _spelling(value: object) -> str:
    letters = unicodedata.normalize("NFC", values.plain_text(value))
    if len(letters) > MAX_TILE_LETTERS or not all(map(str.isalpha, letters)):
        raise InputError(
            f'{quote_value(value)} is not up to {MAX_TILE_LETTERS} letters, such as "AE".'
        )
    return letters.upper()


_SPELLINGS = TableReader(_letter, _spelling, '{"Ä" = "AE"}')

DICTIONARY = Key("rules.dictionary", some_word_lists, ("yawl",), names_files=True)
EXCLUDE = Key("rules.exclude", word_lists, (), names_files=True)
PROPER_NOUNS = Key("rules.proper_nouns", values.flag, True)
DICTIONARY_FORMAT = Key("rules.dictionary_format", partial(choice, choices=FORMS))
DICTIONARY_COLUMN = Key("rules.dictionary_column", column_choice)
ENCODING = Key("rules.encoding", _encoding)
Q_IS_QU = Key("rules.q_is_qu", values.flag)
LANGUAGE = Key("rules.language", partial(choice, choices=LANGUAGES))
KEEP_LETTERS = Key("rules.keep_letters", _keep_letters)
SPELL = Key("rules.spell", _SPELLINGS.table, entries=_SPELLINGS)


def alphabet_of(draft: Draft) -> Alphabet:
    """Return the draft's alphabet. Where no language is set, preset dice bring their own."""
    base = Alphabet() if draft[LANGUAGE] else _edition(draft).alphabet
    alphabet = replace(base, **draft.values_for(fields(Alphabet)))
    spell: Table = tuple(sorted((dict(alphabet.spell) | dict(draft.edits_of(SPELL))).items()))
    for letter, spelling in spell:
        if again := set(Alphabet().fold(spelling) + spelling).intersection(dict(spell)):
            raise InputError(
                f"rules.spell: {letter} is spelled with {min(again)}, which has a spelling itself."
            )
    return replace(alphabet, spell=spell)


def _edition(draft: Draft) -> Edition:
    names = (s.value for s in draft.settings if str(s) == "boards.dice")
    return EDITIONS[next((name for name in names if isinstance(name, str)), "new")]


def name_of(lists: WordLists) -> str:
    """Name the union of some word lists, as in "us+uk"."""
    return "+".join(item if isinstance(item, str) else item.name for item in lists)


class WordsResolver:
    """Reads each word list once, however many drafts name it, until its file changes."""

    def __init__(self, capacity: int | None = None) -> None:
        self._read = lru_cache(capacity)(_read)
        self._combine = lru_cache(capacity)(self._read_and_combine)
        self._warn = lru_cache(capacity)(log.warning)

    def dictionary(self, draft: Draft, excluding: WordLists = ()) -> WordList:
        language, made_for = draft[LANGUAGE] or "en", _edition(draft).language
        if not draft.sets(DICTIONARY) and (language, made_for) != ("en", "English"):
            cause = f'language is "{language}"' if language != "en" else f"dice are {made_for}"
            self._warn(f"The {cause}, but the words are English (yawl). Set rules.dictionary.")
        reading = _reading(draft)._replace(proper_nouns=bool(draft[PROPER_NOUNS]))
        return self._combine(draft[DICTIONARY], excluding, _of_words(draft), reading)

    def tagged(self, draft: Draft, lists: WordLists, top: int | None) -> WordList:
        """A tag's words. With `top`, only that many of each list's most frequent."""
        read = [self._read_beside(item, _of_words(draft), _reading(draft), top) for item in lists]
        return read[0] if len(read) == 1 else WordList.of(w for each in read for w in each.words)

    def _read_and_combine(
        self, included: WordLists, excluded: WordLists, alphabet: Alphabet, reading: _ReadOptions
    ) -> WordList:
        with error_context(DICTIONARY.name):
            lists = [self._read(item, alphabet, reading) for item in included]
        if len(lists) == 1 and not excluded:
            return lists[0]
        # Unlike a set, a dict keeps each list's order, which makes sorting quick.
        words = dict.fromkeys(chain.from_iterable(each.text.split() for each in lists))
        with error_context(EXCLUDE.name):
            for item in excluded:
                for word in self._read_beside(item, alphabet, reading).words:
                    words.pop(word, None)
            if not words:
                raise InputError("every word of the dictionary is excluded. Exclude fewer.")
        if len(words) > MAX_ENTRIES:
            raise InputError(
                f"rules.dictionary: together the lists have {len(words):,} words; "
                f"the limit is {MAX_ENTRIES:,}."
            )
        return WordList.of(words)

    def _read_beside(
        self, item: Item, alphabet: Alphabet, reading: _ReadOptions, top: int | None = None
    ) -> WordList:
        """Read a list other than the dictionary, whose format is used only if guessing fails."""
        try:
            return self._read(item, alphabet, _ReadOptions(reading.encoding, None, None, top=top))
        except InputError:
            if not (reading.form or reading.column):
                raise
            return self._read(item, alphabet, reading._replace(proper_nouns=True, top=top))


def _of_words(draft: Draft) -> Alphabet:
    return replace(alphabet_of(draft), q_is_qu=True)  # Q is only special as a tile


def _reading(draft: Draft) -> _ReadOptions:
    return _ReadOptions(draft[ENCODING], draft[DICTIONARY_FORMAT], draft[DICTIONARY_COLUMN])


def _read(item: Item, alphabet: Alphabet, reading: _ReadOptions) -> WordList:
    if reading.top and isinstance(item, GivenWords) and not item.is_ordered:
        raise InputError("top needs counts or an order, and a set has neither. Give a Series.")
    if isinstance(item, str) and reading.top:
        log.warning('"%s" has no counts, so top takes its first words from A to Z.', item)
    if isinstance(item, StoredWords):
        return item.words
    if isinstance(item, InputFile):
        return read_word_list(item.existing(BUNDLED), alphabet, **reading._asdict())
    return read_word_list(
        item if isinstance(item, str) else item.entries, alphabet, **reading._asdict()
    )
