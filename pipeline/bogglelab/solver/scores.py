"""What both solvers say about a batch of boards."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WEIGHTED_SUM, WeightedWords
from bogglelab.solver.vocabulary import Selection, Vocabulary
from bogglelab.solver.walk.depth_first import USES
from bogglelab.solver.walk.walker import WalkResult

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
    """What the solver found under one set of rules. Each array has an entry for each board."""

    score: NDArray[np.int64]
    word_count: NDArray[np.int64]
    by_length: NDArray[np.int64]  # [length class, board]
    longest: NDArray[np.int32]  # a word id, or -1
    words: FoundWords | None
    tag_counts: NDArray[np.int64]  # [tag, board]; both are in millionths for a weighted tag
    tag_scores: NDArray[np.int64]
    cells_used: NDArray[np.int64] | None = None
    best: NDArray[np.int32] | None = None  # a word id, or -1
    best_points: NDArray[np.int64] | None = None


def word_points(
    rules: Rules, lengths: NDArray[np.integer], values: NDArray[np.integer]
) -> NDArray[np.int64]:
    """The points of words, given their lengths and what their tiles are worth with bonuses."""
    points: NDArray[np.int64] = np.array(rules.points)[lengths]
    if rules.letter_values:
        above, below = np.array([factor.as_integer_ratio() for factor in rules.multipliers]).T
        points += values * above[lengths] // below[lengths]
    return points


def require_exact_sums(rules: Rules, values: NDArray[np.integer]) -> None:
    """Refuse tiles that are worth so much that a weighted tag's score could overflow.

    Points by length are checked before any work, but a board's bonuses cannot be foreseen.
    """
    for tag in rules.tags:
        if rules.letter_values and isinstance(tag.words, WeightedWords):
            most = int(values.max(initial=0)) * float(max(rules.multipliers))
            if most * tag.words.total >= MAX_WEIGHTED_SUM:
                raise InputError(
                    f"tags.{tag.name}: with words worth up to {most:,.0f} points, the weights are "
                    "too large to sum exactly. Divide them by a constant."
                )


class ScoreSheet:
    """Scores under each set of rules, filled from the first board to the last by either solver."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        count: int,
        extras: frozenset[str],
        word_boards: Sequence[NDArray[np.int64] | None] | None = None,
    ) -> None:
        """`extras` may hold "words", "cells_used" and "best"."""
        self.vocabulary, self.extras, self.done = vocabulary, extras, 0
        selections = vocabulary.selections
        self.word_boards = word_boards or [None] * len(selections)
        self.word_ids = [[np.empty(0, np.int32)] for _ in selections]
        self.scores = [_no_scores(count, len(s.tagged), extras) for s in selections]

    def add_found(self, found: WalkResult) -> None:
        """Score the next boards, given what the walk found on them."""
        for n, selection in enumerate(self.vocabulary.selections):
            self._score(found, selection, self.scores[n])
            kept = selection.allowed[found.ids]
            ids = selection.own_ids(found.ids[kept])
            if (word_boards := self.word_boards[n]) is not None:
                np.add.at(word_boards, ids, 1)
            if "words" in self.extras:
                self.word_ids[n].append(FoundWords.of(found.boards[kept], ids, 0).ids)
        self.done += found.board_count

    def finished(self) -> list[Scores]:
        if "words" not in self.extras:
            return self.scores
        return [
            s._replace(words=FoundWords(np.append(0, np.cumsum(s.word_count)), np.concatenate(ids)))
            for s, ids in zip(self.scores, self.word_ids, strict=True)
        ]

    def _score(self, found: WalkResult, selection: Selection, scores: Scores) -> None:
        boards, lengths = self.done + found.boards, self.vocabulary.words.lengths[found.ids]
        points = word_points(selection.rules, lengths, found.values)
        require_exact_sums(selection.rules, found.values)
        for n, tagged in enumerate(selection.tagged):
            kept = tagged[found.ids]
            weights = selection.weights[n][found.ids[kept]] if n in selection.weights else 1
            np.add.at(scores.tag_counts[n], boards[kept], weights)
            np.add.at(scores.tag_scores[n], boards[kept], weights * points[kept])

        kept = selection.allowed[found.ids]
        boards, lengths, points = boards[kept], lengths[kept], points[kept]
        ids = selection.own_ids(found.ids[kept])
        np.add.at(scores.word_count, boards, 1)
        np.add.at(scores.score, boards, points)
        rows = np.minimum(lengths, LENGTH_CLASSES) - 1
        np.add.at(scores.by_length.reshape(-1), rows * len(scores.score) + boards, 1)
        firsts = np.flatnonzero(np.diff(boards, prepend=-1))
        holders = boards[firsts]
        scores.longest[holders] = _highest(lengths, ids, firsts)[1]
        if scores.best is not None and scores.best_points is not None:
            scores.best_points[holders], scores.best[holders] = _highest(points, ids, firsts)
        if scores.cells_used is not None:
            used = np.bitwise_or.reduceat(found.cells[kept, USES], firsts)
            scores.cells_used[holders] = np.unpackbits(used, axis=1).sum(axis=1)


def _highest(
    values: NDArray[np.int64], ids: NDArray[np.int32], firsts: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """For each run of words, their highest value, and the lowest id that has it."""
    highest = np.maximum.reduceat(values, firsts)
    is_highest = values == np.repeat(highest, np.diff(firsts, append=len(values)))
    return highest, np.minimum.reduceat(np.where(is_highest, ids, 2**31 - 1), firsts)


def _no_scores(count: int, tags: int, extras: frozenset[str]) -> Scores:
    def zeros(*rows: int) -> NDArray[np.int64]:
        return np.zeros((*rows, count), np.int64)

    no_word = np.full(count, -1, np.int32)
    scores = Scores(
        zeros(), zeros(), zeros(LENGTH_CLASSES), no_word, None, zeros(tags), zeros(tags)
    )
    if "cells_used" in extras:
        scores = scores._replace(cells_used=zeros())
    if "best" in extras:
        scores = scores._replace(best=no_word.copy(), best_points=zeros())
    return scores
