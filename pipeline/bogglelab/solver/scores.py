"""What both solvers say about a batch of boards."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.rules import Rules

LENGTH_CLASSES = 10  # one to nine letters, and ten or more


class FoundWords(NamedTuple):
    """Board n holds the words `ids[offsets[n] : offsets[n + 1]]`, in ascending order."""

    offsets: NDArray[np.int64]
    ids: NDArray[np.int32]

    @classmethod
    def of(cls, boards: NDArray[np.integer], ids: NDArray[np.integer], count: int) -> "FoundWords":
        """Gather (board, word) pairs that come in any order."""
        pairs = np.sort(boards.astype(np.int64) << 32 | ids)
        offsets = np.searchsorted(pairs, np.arange(count + 1) << 32)
        return cls(offsets, pairs.astype(np.int32))


class Scores(NamedTuple):
    score: NDArray[np.int64]
    word_count: NDArray[np.int64]
    by_length: NDArray[np.int64]  # [length class, board]
    longest: NDArray[np.int32]  # a word id, or -1
    words: FoundWords | None


class ScoreSheet:
    """Scores in the making, filled from the first board to the last by either solver."""

    def __init__(
        self, rules: Rules, count: int, wants_words: bool, word_boards: NDArray[np.int64] | None
    ) -> None:
        self.rules, self.wants_words, self.word_boards = rules, wants_words, word_boards
        self.done = 0
        self.score, self.word_count = np.zeros((2, count), np.int64)
        self.by_length = np.zeros((LENGTH_CLASSES, count), np.int64)
        self.longest = np.empty(count, np.int32)
        self.word_ids = [np.empty(0, np.int32)]

    def add_words(self, found: FoundWords) -> None:
        """Score the next boards, given their words."""
        counts = np.diff(found.offsets)
        place = slice(self.done, self.done + len(counts))
        boards = np.repeat(np.arange(len(counts)), counts)
        lengths = self.rules.words.lengths[found.ids]
        points_so_far = np.concatenate([[0], np.cumsum(np.array(self.rules.points)[lengths])])
        self.score[place], self.word_count[place] = np.diff(points_so_far[found.offsets]), counts

        bins = (np.minimum(lengths, LENGTH_CLASSES) - 1) * len(counts) + boards
        by_length = np.bincount(bins, minlength=LENGTH_CLASSES * len(counts))
        self.by_length[:, place] = by_length.reshape(LENGTH_CLASSES, -1)

        best = np.zeros(len(counts), np.int64)
        np.maximum.at(best, boards, (lengths << 32) - found.ids)  # longest, then lowest id
        self.longest[place] = np.where(counts > 0, -best & 0xFFFFFFFF, -1)

        if self.word_boards is not None:
            np.add.at(self.word_boards, found.ids, 1)
        if self.wants_words:
            self.word_ids.append(found.ids)
        self.done = place.stop

    def scores(self) -> Scores:
        words = None
        if self.wants_words:
            offsets = np.concatenate([[0], np.cumsum(self.word_count)])
            words = FoundWords(offsets, np.concatenate(self.word_ids))
        return Scores(self.score, self.word_count, self.by_length, self.longest, words)
