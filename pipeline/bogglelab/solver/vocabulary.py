"""The words that one search looks for, and which of them each set of rules and each tag counts."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, repeat

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WeightedWords, WordList

Mask = NDArray[np.bool_]  # over a vocabulary's words


class Selection:
    """The part of a vocabulary that one set of rules counts."""

    def __init__(
        self,
        rules: Rules,
        listed: Mask,
        allowed: Mask,
        tagged: list[Mask],
        weights: dict[int, Integers],
    ) -> None:
        self.rules, self.allowed, self.tagged = rules, allowed, tagged
        self.listed = listed  # allowed, or only too short
        self.weights = weights  # by the position of a weighted tag: millionths for each word

    @cached_property
    def _own_ids(self) -> NDArray[np.int32]:
        return np.append(np.cumsum(self.allowed, dtype=np.int32) - 1, np.int32(-1))

    @cached_property
    def _is_whole(self) -> bool:
        return bool(self.allowed.all())

    @cached_property
    def weighted(self) -> Mask:
        """The words that any weighted tag counts."""
        return np.asarray(np.any([self.tagged[position] for position in self.weights], axis=0))

    def own_ids(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """Turn the vocabulary's ids of allowed words into those of `rules.words`. -1 stays."""
        return ids if self._is_whole else self._own_ids.take(ids)


class Vocabulary:
    """The union of the word lists of several sets of rules, with a `Selection` for each."""

    def __init__(self, all_rules: Sequence[Rules]) -> None:
        unlisted = [tag.words for rules in all_rules for tag in rules.tags if tag.unlisted]
        dictionaries = dict.fromkeys(rules.dictionary for rules in all_rules)
        lists = [_widest([r for r in all_rules if r.dictionary == d]) for d in dictionaries]
        self.words = lists[0]
        if len(lists) > 1 or unlisted:
            self.words = WordList.of(chain(*(words.words for words in lists + unlisted)))
        self._masks = {self.words: np.ones(len(self.words), np.bool_)}
        self._distinct: dict[bytes, Mask] = {}
        self._weights: dict[WeightedWords, Integers] = {}
        widest = dict(zip(dictionaries, lists, strict=True))
        self.selections = [self._select(rules, widest[rules.dictionary]) for rules in all_rules]

    def _select(self, rules: Rules, words: WordList) -> Selection:
        listed = self._mask_of(words) & (
            self.words.lengths <= (rules.max_length or MAX_WORD_LETTERS)
        )
        allowed = listed & rules.allows_length(self.words.lengths)
        tagged = [self._mask_of(tag.words) & (allowed | tag.unlisted) for tag in rules.tags]
        # Equal masks become one object, so that the work on them is done once.
        listed, allowed, *tagged = (
            self._distinct.setdefault(np.packbits(mask).tobytes(), mask)
            for mask in (listed, allowed, *tagged)
        )
        weights = {
            position: self._weights_of(tag.words)
            for position, tag in enumerate(rules.tags)
            if isinstance(tag.words, WeightedWords)
        }
        return Selection(rules, listed, allowed, tagged, weights)

    def _mask_of(self, words: WordList) -> Mask:
        if words not in self._masks:
            is_held = map(set(words.text.split()).__contains__, self.words.words)
            self._masks[words] = np.fromiter(is_held, np.bool_, len(self.words))
        return self._masks[words]

    def _weights_of(self, words: WeightedWords) -> Integers:
        if words not in self._weights:
            by_word = dict(zip(words.text.split(), words.millionths.tolist(), strict=True))
            weights = map(by_word.get, self.words.words, repeat(0))
            self._weights[words] = np.fromiter(weights, np.int64, len(self.words))
        return self._weights[words]


def _widest(all_rules: list[Rules]) -> WordList:
    """The words that any of these rules allows. They have one dictionary."""
    if len(all_rules) == 1:
        return all_rules[0].words
    words = all_rules[0].dictionary
    return words.where(np.any([rules.allows_length(words.lengths) for rules in all_rules], axis=0))
