"""The keys that say what the words and the alphabet are, and the word lists that they name."""

import unicodedata
from dataclasses import fields, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bogglelab.errors import InputError
from bogglelab.game.alphabet import LANGUAGES, Alphabet
from bogglelab.game.words import WordList
from bogglelab.reading.wordlists import BUNDLED, FORMS, MAX_ENTRIES, read_word_list
from bogglelab.settings import values
from bogglelab.settings.draft import Draft, InputFile, Key
from bogglelab.settings.values import about, choice, shown


class StoredWords(NamedTuple):
    """A word list that a run folder kept."""

    words: WordList
    name: str


WordLists = tuple[str | InputFile | StoredWords, ...]


def word_lists(value: object, folder: Path) -> WordLists:
    items = value if isinstance(value, list | tuple) else [value]
    lists = (values.preset(item, BUNDLED) or InputFile.at(item, folder) for item in items)
    return tuple(dict.fromkeys(lists))


def some_word_lists(value: object, folder: Path) -> WordLists:
    if lists := word_lists(value, folder):
        return lists
    raise InputError(f"the list is empty. Name a file, or {values.one_of(BUNDLED)}.")


def _keep_letters(value: object) -> str:
    text = "".join(map(values.text, value if isinstance(value, list | tuple) else [value]))
    letters = unicodedata.normalize("NFC", "".join(text.replace(",", " ").split()))
    if letters and not letters.isalpha():
        raise InputError(f'{shown(text)} is not only letters, such as "ÅÄÖ".')
    return letters


DICTIONARY = Key("rules.dictionary", some_word_lists, ("yawl",), names_files=True)
EXCLUDE = Key("rules.exclude", word_lists, (), names_files=True)
PROPER_NOUNS = Key("rules.proper_nouns", values.flag, True)
DICTIONARY_FORMAT = Key("rules.dictionary_format", partial(choice, choices=FORMS))
Q_IS_QU = Key("rules.q_is_qu", values.flag)
LANGUAGE = Key("rules.language", partial(choice, choices=LANGUAGES))
KEEP_LETTERS = Key("rules.keep_letters", _keep_letters)


def alphabet_of(draft: Draft) -> Alphabet:
    return Alphabet(**draft.values_for(fields(Alphabet)))


def name_of(lists: WordLists) -> str:
    return "+".join(item if isinstance(item, str) else item.name for item in lists)


class WordsResolver:
    """Reads each word list once, however many drafts name it, until its file changes."""

    def __init__(self, capacity: int | None = None) -> None:
        self._read = lru_cache(capacity)(_read)
        self._combine = lru_cache(capacity)(self._read_and_combine)

    def dictionary(self, draft: Draft, excluding: WordLists = ()) -> WordList:
        form, proper_nouns = draft[DICTIONARY_FORMAT], draft[PROPER_NOUNS]
        return self._combine(draft[DICTIONARY], excluding, _of_words(draft), form, proper_nouns)

    def tagged(self, draft: Draft, lists: WordLists, top: int | None) -> WordList:
        """A tag's words. With `top`, only that many of each list's most frequent."""
        read = [
            self._read_beside(item, _of_words(draft), draft[DICTIONARY_FORMAT]) for item in lists
        ]
        return read[0] if len(read) == 1 else WordList.of(w for each in read for w in each.words)

    def _read_and_combine(
        self,
        included: WordLists,
        excluded: WordLists,
        alphabet: Alphabet,
        form: str | None,
        proper_nouns: bool,
    ) -> WordList:
        with about(DICTIONARY.name):
            lists = [self._read(item, alphabet, form, proper_nouns) for item in included]
        if len(lists) == 1 and not excluded:
            return lists[0]
        words = set(chain.from_iterable(word_list.words for word_list in lists))
        with about(EXCLUDE.name):
            for item in excluded:
                words.difference_update(self._read_beside(item, alphabet, form).words)
            if not words:
                raise InputError("every word of the dictionary is excluded. Exclude fewer.")
        if len(words) > MAX_ENTRIES:
            raise InputError(
                f"rules.dictionary: together the lists have {len(words):,} words; "
                f"the limit is {MAX_ENTRIES:,}."
            )
        return WordList.of(words)

    def _read_beside(
        self, item: str | InputFile | StoredWords, alphabet: Alphabet, form: str | None
    ) -> WordList:
        """Read a list other than the dictionary. `form` only settles what cannot be guessed."""
        try:
            return self._read(item, alphabet, None, True)
        except InputError:
            if form is None:
                raise
            return self._read(item, alphabet, form, True)


def _of_words(draft: Draft) -> Alphabet:
    return replace(alphabet_of(draft), q_is_qu=True)  # Q is only special as a tile


def _read(
    item: str | InputFile | StoredWords, alphabet: Alphabet, form: str | None, proper_nouns: bool
) -> WordList:
    if isinstance(item, StoredWords):
        return item.words
    if isinstance(item, str):
        return read_word_list(item, alphabet)
    return read_word_list(item.existing(BUNDLED), alphabet, form=form, proper_nouns=proper_nouns)
