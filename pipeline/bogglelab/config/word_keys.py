"""The keys that say what the words and the alphabet are, and the word lists that they name."""

import codecs
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import astuple, dataclass, fields, replace
from functools import lru_cache, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from bogglelab import values
from bogglelab.config.draft import Draft, InputFile, Key, Table, TableReader
from bogglelab.config.word_properties import WordProperties, word_expression
from bogglelab.errors import InputError, error_context
from bogglelab.game.alphabet import MAX_TILE_LETTERS, Alphabet, UnsetAlphabet
from bogglelab.game.editions import EDITIONS, Edition
from bogglelab.game.languages import LANGUAGES
from bogglelab.game.words import MILLION, WeightedWords, WordList
from bogglelab.messages import one_of, quote_value
from bogglelab.readers.dataframes import is_column, is_table
from bogglelab.readers.lexicon import Lexicon
from bogglelab.readers.tables import ColumnChoice
from bogglelab.readers.word_lists import (
    BUNDLED,
    FORMS,
    MAX_ENTRIES,
    ListColumns,
    read_list_columns,
    read_word_list,
)
from bogglelab.readers.word_tables import ListOptions, WordFrame
from bogglelab.values import choice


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


class ListFile(NamedTuple):
    """The file of a word list other than the dictionary, with what was said of its layout."""

    file: InputFile
    form: str | None
    column: ColumnChoice | None

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def written(self) -> str:
        return self.file.written


STORED_WEIGHT = "weight"  # the column in which a resolved list has its weights

Item = str | InputFile | ListFile | StoredWords | GivenWords | WordFrame
WordLists = tuple[Item, ...]


def word_lists(value: object, folder: Path) -> WordLists:
    """Parse one word list or several: bundled names, files, sets, Series and DataFrames."""
    lists: list[Item] = []
    for item in value if isinstance(value, list | tuple) else [value]:
        if isinstance(item, StoredWords):
            lists.append(item)
        elif is_table(item):
            lists.append(WordFrame.of(item))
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


def with_layout(lists: WordLists, form: str | None, column: ColumnChoice | None) -> WordLists:
    """Attach a `format` and a `column` to each file among some word lists."""
    if form is None and column is None:
        return lists
    return tuple(ListFile(x, form, column) if isinstance(x, InputFile) else x for x in lists)


def list_form(value: object) -> str:
    """Parse the name of a word list's layout."""
    return choice(value, FORMS)


def _excluded(value: object, folder: Path) -> WordLists:
    """Parse word lists, any of which may be a table of `words`, `format` and `column`."""
    lists: WordLists = ()
    for item in value if isinstance(value, list | tuple) else [value]:
        table = dict(item) if isinstance(item, Mapping) else {"words": item}
        if "words" not in table or table.keys() - {"words", "format", "column"}:
            raise InputError('write the table as {words = "list.txt", format = "lines"}.')
        form = list_form(table["format"]) if "format" in table else None
        column = column_choice(table["column"]) if "column" in table else None
        lists += with_layout(word_lists(table["words"], folder), form, column)
    return tuple(dict.fromkeys(lists))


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
EXCLUDE = Key("rules.exclude", _excluded, (), names_files=True)
WHERE = Key("rules.where", word_expression)
PROPER_NOUNS = Key("rules.proper_nouns", values.flag)
DICTIONARY_FORMAT = Key("rules.dictionary_format", list_form)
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


def reading_alphabet(draft: Draft) -> Alphabet:
    """Return the alphabet for users' tiles and words. With no language, it merges no letter."""
    alphabet = alphabet_of(draft)
    if draft[LANGUAGE] or _edition(draft).language != "English":
        return alphabet
    return UnsetAlphabet(*astuple(alphabet))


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
        self._lexicon = lru_cache(capacity)(Lexicon)
        self._refine = lru_cache(capacity)(self._choose_and_weigh)

    def dictionary(self, draft: Draft, excluding: WordLists = ()) -> WordList:
        language, made_for = draft[LANGUAGE] or "en", _edition(draft).language
        if not draft.sets(DICTIONARY) and (language, made_for) != ("en", "English"):
            cause = f'language is "{language}"' if language != "en" else f"dice are {made_for}"
            raise InputError(
                f"The {cause}, but the bundled words are English. Set rules.dictionary to a word "
                'list of your own, or to "yawl" for English words.'
            )
        return self._combine(
            draft[DICTIONARY], excluding, _of_words(draft), dictionary_options(draft)
        )

    def tagged(self, draft: Draft, lists: WordLists, options: ListOptions) -> WordList:
        """Read a tag's words. With `top`, only that many of each list's most frequent."""
        read = [self._read(item, _of_words(draft), options) for item in lists]
        return read[0] if len(read) == 1 else WordList.of(w for each in read for w in each.words)

    def refined(
        self,
        words: WordList,
        draft: Draft,
        lists: WordLists,
        options: ListOptions,
        where: str | None,
        weight: str | None = None,
    ) -> WordList:
        """Apply `where` and `weight` to words that have the columns of these lists."""
        if not (where or weight):
            return words
        return self._refine(words, lists, _of_words(draft), options, where, weight)

    def _choose_and_weigh(
        self,
        words: WordList,
        lists: WordLists,
        alphabet: Alphabet,
        options: ListOptions,
        where: str | None,
        weight: str | None,
    ) -> WordList:
        def read_columns(names: Collection[str]) -> list[ListColumns]:
            return [_columns_of(item, alphabet, options, names) for item in lists]

        properties = WordProperties(read_columns, self._lexicon(alphabet))
        with error_context("where"):
            words = properties.chosen(words, where)
        with error_context("weight"):
            return properties.weighted(words, weight)

    def _read_and_combine(
        self, included: WordLists, excluded: WordLists, alphabet: Alphabet, options: ListOptions
    ) -> WordList:
        with error_context(DICTIONARY.name):
            lists = [self._read(item, alphabet, options) for item in included]
        if len(lists) == 1 and not excluded:
            return lists[0]
        # Unlike a set, a dict keeps each list's order, which makes sorting quick.
        words = dict.fromkeys(chain.from_iterable(each.text.split() for each in lists))
        blocklist = ListOptions(encoding=options.encoding, is_blocklist=True)
        with error_context(EXCLUDE.name):
            for item in excluded:
                for word in self._read(item, alphabet, blocklist).words:
                    words.pop(word, None)
            if not words:
                raise InputError("every word of the dictionary is excluded. Exclude fewer.")
        if len(words) > MAX_ENTRIES:
            raise InputError(
                f"rules.dictionary: together the lists have {len(words):,} words; "
                f"the limit is {MAX_ENTRIES:,}."
            )
        return WordList.of(words)


def dictionary_options(draft: Draft) -> ListOptions:
    """Return what the draft says about reading its dictionary."""
    return ListOptions(
        draft[DICTIONARY_FORMAT],
        draft[DICTIONARY_COLUMN],
        encoding=draft[ENCODING],
        proper_nouns=draft[PROPER_NOUNS],
        is_dictionary=True,
    )


def _of_words(draft: Draft) -> Alphabet:
    return replace(reading_alphabet(draft), q_is_qu=True)  # Q is only special as a tile


def _read(item: Item, alphabet: Alphabet, options: ListOptions) -> WordList:
    if isinstance(item, StoredWords):
        return item.words
    if isinstance(item, ListFile):
        return _read(item.file, alphabet, options._replace(form=item.form, column=item.column))
    if isinstance(item, WordFrame):
        return read_word_list(item, alphabet, **options._asdict())
    if isinstance(item, GivenWords):
        if options.top and not item.is_ordered:
            raise InputError("top needs counts or an order, and a set has neither. Give a Series.")
        return read_word_list(item.entries, alphabet, **options._asdict())
    source = item if isinstance(item, str) else item.existing(BUNDLED)
    return read_word_list(source, alphabet, **options._asdict())


def _columns_of(
    item: Item, alphabet: Alphabet, options: ListOptions, names: Collection[str]
) -> ListColumns:
    match item:
        case StoredWords(words=WeightedWords() as words) if STORED_WEIGHT in names:
            weights = zip(words.words, (words.millionths / MILLION).tolist(), strict=True)
            return ListColumns([STORED_WEIGHT], {STORED_WEIGHT: dict(weights)})
        case ListFile(file, form, column):
            return _columns_of(file, alphabet, options._replace(form=form, column=column), names)
        case InputFile():
            return read_list_columns(item.existing(BUNDLED), alphabet, options, names)
        case WordFrame():
            return read_list_columns(item, alphabet, options, names)
    return ListColumns((), {})
