"""`Solver`, which hands each board to the walk or to the sieve."""

import threading
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import MAX_TILES, Board, Boards, Shape, tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.solver.choice import Choice
from bogglelab.solver.limits import BATCH_SIZE as BATCH_SIZE
from bogglelab.solver.limits import SIEVE_CELLS
from bogglelab.solver.scores import Scores, ScoreSheet
from bogglelab.solver.walk import Path, Walk

if TYPE_CHECKING:
    from bogglelab.solver.sieve.batches import Sieve

Method = Literal["auto", "sieve", "walk"]

_SAMPLE_SIZE = 4096
_MOST_SIEVES = 4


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
        self._lock = threading.Lock()  # kernels release Python's, and share our buffers
        self._sieves: dict[Shape, Sieve] = {}
        self._choice = Choice(len(rules.words))

    def solve(self, board: Board) -> Solution:
        with self._lock:
            paths = self._walk.paths(board)
        return Solution(board, {word: self.rules.points[len(word)] for word in paths}, paths)

    def prepare(self, boards: Boards) -> None:
        """Compile and build now for a long job on boards like these."""
        first = boards.take(slice(1))
        sheet = ScoreSheet(self.rules, 1, False, np.zeros(len(self.rules.words), np.int64))
        with self._lock:
            if self._can_sieve(boards):
                self._build_sieve(boards).score_some(first, sheet)
            else:
                self._walk.find(first)

    def score(
        self, boards: Boards, *, words: bool = False, word_boards: NDArray[np.int64] | None = None
    ) -> Scores:
        """Score every board, and add to `word_boards` how many of them hold each word."""
        sheet = ScoreSheet(self.rules, len(boards), words, word_boards)
        while sheet.done < len(boards):
            with self._lock:
                self._score_some(boards.take(slice(sheet.done, None)), sheet)
        return sheet.scores()

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self.rules)

    def _score_some(self, boards: Boards, sheet: ScoreSheet) -> None:
        sieve = self._sieve_for(boards)
        if sieve is None:
            self._walk_some(boards, sheet)
        elif self._method == "auto" and (count := self._choice.boards_to_walk(boards)):
            self._walk_some(boards.take(slice(count)), sheet)
        else:
            self._sieve_some(sieve, boards, sheet)

    def _walk_some(self, boards: Boards, sheet: ScoreSheet) -> None:
        found, steps = self._walk.find(boards)
        sheet.add_words(found)
        self._choice.walked(boards.take(slice(len(found.offsets) - 1)), steps)

    def _sieve_some(self, sieve: "Sieve", boards: Boards, sheet: ScoreSheet) -> None:
        start = sheet.done
        paths = sieve.score_some(boards, sheet)
        if sheet.done == start:
            self._walk_some(boards.take(slice(1)), sheet)
        words = int(sheet.word_count[start : sheet.done].sum())
        self._choice.sieved(boards.take(slice(sheet.done - start)), paths, words)

    def _can_sieve(self, boards: Boards) -> bool:
        return self._method != "walk" and boards.shape.cells <= SIEVE_CELLS

    def _sieve_for(self, boards: Boards) -> "Sieve | None":
        if not self._can_sieve(boards):
            return None
        sieve = self._sieves.get(boards.shape)
        if sieve is not None and set(boards.tiles) <= set(sieve.tiles):
            return sieve
        if self._method == "sieve" or self._choice.should_build(boards):
            return self._build_sieve(boards)
        return None

    def _build_sieve(self, boards: Boards) -> "Sieve":
        from bogglelab.solver.sieve.batches import Sieve  # slow, and one board does not need it

        sample = boards.take(slice(_SAMPLE_SIZE))
        old = self._sieves.pop(boards.shape, None)
        if old is not None and len(tiles := {*old.tiles, *boards.tiles}) <= MAX_TILES:
            sample = sample.recoded(tile_set(tiles))
        if len(self._sieves) >= _MOST_SIEVES:
            del self._sieves[next(iter(self._sieves))]
        self._sieves[boards.shape] = Sieve(self.rules, sample)
        return self._sieves[boards.shape]


def trace(board: Board, word: str, rules: Rules) -> Path | None:
    """A path that spells a folded `word`, whatever its length and whether or not it is listed."""
    if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
        return None
    return Walk(rules.with_only(WordList.of([word]))).paths(board).get(word)
