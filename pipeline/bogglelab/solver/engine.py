"""The one door to both solvers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Board, Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.solver.scores import Scores
from bogglelab.solver.walk import Path, Walk

Method = Literal["auto", "sieve", "walk"]

BATCH_SIZE = 1 << 16


@dataclass(frozen=True)
class Solution:
    """A board's words, in alphabetical order, with the points and one path for each."""

    board: Board
    points: dict[str, int]
    paths: dict[str, Path]

    @property
    def words(self) -> list[str]:
        return list(self.points)

    @property
    def word_count(self) -> int:
        return len(self.points)

    @property
    def score(self) -> int:
        return sum(self.points.values())

    def __repr__(self) -> str:
        return f"<Solution of {self.board}: {self.word_count} words, {self.score} points>"


class Solver:
    """Solves boards of any shape and tiles under one set of rules. Build it once and reuse it."""

    def __init__(self, rules: Rules, method: Method = "auto") -> None:
        self.rules = rules
        self._method = method

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self.rules)

    def solve(self, board: Board) -> Solution:
        paths = self._walk.paths(board)
        return Solution(board, {word: self.rules.points[len(word)] for word in paths}, paths)

    def prepare(self, boards: Boards) -> None:
        self.score(boards.take(slice(1)))

    def score(
        self, boards: Boards, *, words: bool = False, word_boards: NDArray[np.int64] | None = None
    ) -> Scores:
        scores, parts, done = Scores.empty(len(boards)), [], 0
        for found in self._walk.find(boards):
            scores.fill(done, found, self.rules)
            done += len(found.offsets) - 1
            if word_boards is not None:
                np.add.at(word_boards, found.ids, 1)
            if words:
                parts.append(found)
        return scores.with_words(parts) if words else scores


def trace(board: Board, word: str, rules: Rules) -> Path | None:
    """A path that spells a folded `word`, whatever its length and whether or not it is listed."""
    if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
        return None
    only_word = replace(rules, dictionary=WordList.of([word]), min_length=1, max_length=None)
    return Walk(only_word).paths(board).get(word)
