"""From a draft to its rules."""

from dataclasses import replace
from functools import lru_cache
from itertools import chain

from bogglelab.errors import InputError
from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.game.points import SCORINGS
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.reading.wordlists import BUNDLED, MAX_ENTRIES, read_word_list
from bogglelab.settings.draft import Draft, InputFile, Scoring, StoredWords, WordLists
from bogglelab.settings.values import about


def alphabet_of(draft: Draft) -> Alphabet:
    return Alphabet(draft.language, draft.keep_letters, draft.q_is_qu)


class RulesResolver:
    """Reads each word list once, however many drafts name it, until its file changes."""

    def __init__(self, capacity: int | None = None) -> None:
        self._read = lru_cache(capacity)(_read)
        self._combine = lru_cache(capacity)(self._read_and_combine)
        # Equal rules become one object, which selects its words only once.
        self._shared = lru_cache(capacity)(lambda rules, name: rules)

    def rules(self, draft: Draft) -> Rules:
        edition = EDITIONS[draft.dice if isinstance(draft.dice, str) else "new"]
        min_length = draft.min_length or edition.min_length
        if draft.max_length and draft.max_length < min_length:
            raise InputError(
                f"rules.max_length is {draft.max_length}, "
                f"which is less than rules.min_length ({min_length}). Change one of them."
            )
        name = _name(draft.dictionary)
        if draft.exclude:
            name += f" without {_name(draft.exclude)}"
        rules = Rules(
            dictionary=self.dictionary(draft, excluding=draft.exclude),
            dictionary_name=name,
            alphabet=alphabet_of(draft),
            adjacency=draft.adjacency,
            min_length=min_length,
            max_length=draft.max_length,
            scoring=_edited(draft.scoring or edition.scoring, draft),
        )
        shared: Rules = self._shared(rules, name)
        return shared

    def dictionary(self, draft: Draft, excluding: WordLists = ()) -> WordList:
        alphabet = replace(alphabet_of(draft), q_is_qu=True)  # Q is only special as a tile
        return self._combine(
            draft.dictionary, excluding, alphabet, draft.dictionary_format, draft.proper_nouns
        )

    def _read_and_combine(
        self,
        included: WordLists,
        excluded: WordLists,
        alphabet: Alphabet,
        form: str | None,
        proper_nouns: bool,
    ) -> WordList:
        with about("rules.dictionary"):
            lists = [self._read(item, alphabet, form, proper_nouns) for item in included]
        if len(lists) == 1 and not excluded:
            return lists[0]
        words = set(chain.from_iterable(word_list.words for word_list in lists))
        with about("rules.exclude"):
            for item in excluded:
                words.difference_update(self._read_excluded(item, alphabet, form).words)
            if not words:
                raise InputError("every word of the dictionary is excluded. Exclude fewer.")
        if len(words) > MAX_ENTRIES:
            raise InputError(
                f"rules.dictionary: together the lists have {len(words):,} words; "
                f"the limit is {MAX_ENTRIES:,}."
            )
        return WordList.of(words)

    def _read_excluded(
        self, item: str | InputFile | StoredWords, alphabet: Alphabet, form: str | None
    ) -> WordList:
        """`form` describes the dictionary, so here it only settles what cannot be guessed."""
        try:
            return self._read(item, alphabet, None, True)
        except InputError:
            if form is None:
                raise
            return self._read(item, alphabet, form, True)


def _read(
    item: str | InputFile | StoredWords, alphabet: Alphabet, form: str | None, proper_nouns: bool
) -> WordList:
    if isinstance(item, StoredWords):
        return item.words
    if isinstance(item, str):
        return read_word_list(item, alphabet)
    return read_word_list(item.existing(BUNDLED), alphabet, form=form, proper_nouns=proper_nouns)


def _name(lists: WordLists) -> str:
    return "+".join(item if isinstance(item, str) else item.name for item in lists)


def _edited(scoring: Scoring, draft: Draft) -> Scoring:
    if not (edits := draft.edits_of("rules.scoring")):
        return scoring
    table = dict(SCORINGS[scoring] if isinstance(scoring, str) else scoring)
    return tuple(sorted((table | dict(edits)).items()))
