"""Which words end where in the sieve's trie."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.arrays import ranges
from bogglelab.solver.vocabulary import Mask, Selection

# A word's *rank* is `length << ID_BITS | LAST_ID - id`, so the highest is the longest and first.
ID_BITS = 24
LAST_ID = (1 << ID_BITS) - 1

# [ending]: `(the highest rank among a set's words there) << 32 | (their number) << 16`, or 0.
WordSet = NDArray[np.uint64]


class Endings:
    """Maps each word to its ending in the trie, and builds the sets of endings that count."""

    def __init__(self, of_words: NDArray[np.int32], lengths: NDArray[np.int64]) -> None:
        self._of_words, self._lengths = of_words, lengths
        self.count = int(of_words.max(initial=0)) + 1
        self.longest = int(lengths.max(initial=0, where=of_words > 0))
        # Keyed by the identity of a mask, which its vocabulary keeps alive.
        self._sets: dict[object, WordSet] = {}
        self._chosen: dict[int, NDArray[np.int64]] = {}
        self._weights: dict[object, NDArray[np.int64]] = {}

    def of(self, mask: Mask) -> NDArray[np.int64]:
        """The ending of each word in the mask."""
        if id(mask) not in self._chosen:
            self._chosen[id(mask)] = self._of_words[mask].astype(np.int64)
        return self._chosen[id(mask)]

    def word_set(self, mask: Mask, grades: tuple[int, ...] = ()) -> WordSet:
        """Gather words by ending. Given `grades`, a rank has the grade of a length in its place."""
        if (key := (id(mask), grades)) not in self._sets:
            ids = np.flatnonzero(mask)
            lengths = np.take(grades, self._lengths[ids]) if grades else self._lengths[ids]
            words = self._sets[key] = np.zeros(self.count, u64)
            ranks = (lengths << ID_BITS | LAST_ID - ids).astype(u64)
            np.maximum.at(words, self._of_words[ids], ranks << u64(32))
            np.add.at(words, self._of_words[ids], u64(1 << 16))
        return self._sets[key]

    def weights(self, selection: Selection) -> NDArray[np.int64]:
        """Sum the weights of the words at each ending, as [ending, weighted tag]."""
        if selection not in self._weights:
            sums = self._weights[selection] = np.zeros(
                (self.count, len(selection.weights)), np.int64
            )
            for column, (tag, of_words) in enumerate(selection.weights.items()):
                mask = selection.tagged[tag]
                np.add.at(sums[:, column], self._of_words[mask], of_words[mask])
        return self._weights[selection]

    def words_at(self, endings: NDArray[Any]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The ids of the words with those endings, and how many each ending has."""
        ids, starts = self._listed
        counts = starts[endings + 1] - starts[endings]
        return ids[ranges(starts[endings], counts)], counts

    @cached_property
    def _listed(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return np.argsort(self._of_words), np.append(0, np.cumsum(np.bincount(self._of_words)))


def word_ids(ranks: NDArray[Any]) -> NDArray[np.int32]:
    """The word of each rank, or -1 for a rank of 0."""
    return np.array((~ranks & LAST_ID).astype(np.int32) | -(ranks == 0).view(np.int8), np.int32)
