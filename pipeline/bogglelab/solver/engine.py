"""The one door to both solvers."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import MAX_TILES, Board, Boards, Shape, tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.solver.layout import MAX_CELLS
from bogglelab.solver.scores import Scores, ScoreSheet
from bogglelab.solver.walk import Path, Walk

if TYPE_CHECKING:
    from bogglelab.solver.sieve import Sieve

Method = Literal["auto", "sieve", "walk"]

BATCH_SIZE = 1 << 16

# "auto" builds a sieve once walking, past and to come, would cost more than building.
# The unit is what the walk spends on each cell and on each word that it finds.
_BUILD_COST = 100_000
_BUILD_COST_PER_WORD = 5
_FEWEST_TO_SIEVE = 32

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
        self._sieves: dict[Shape, Sieve] = {}
        self._boards_walked = self._walking_cost = 0

    def solve(self, board: Board) -> Solution:
        paths = self._walk.paths(board)
        return Solution(board, {word: self.rules.points[len(word)] for word in paths}, paths)

    def prepare(self, boards: Boards) -> None:
        """Compile and build now for a long job on boards like these."""
        if self._can_sieve(boards):
            self._build_sieve(boards)
        self.score(boards.take(slice(1)), word_boards=np.zeros(len(self.rules.words), np.int64))

    def score(
        self, boards: Boards, *, words: bool = False, word_boards: NDArray[np.int64] | None = None
    ) -> Scores:
        """Score every board, and add to `word_boards` how many of them hold each word."""
        sheet = ScoreSheet(self.rules, len(boards), words, word_boards)
        while sheet.done < len(boards):
            rest = boards.take(slice(sheet.done, None))
            sieve = self._sieve_for(rest)
            if sieve is None:
                self._walk_some(rest, sheet)
            elif not sieve.score_some(rest, sheet):
                self._walk_some(rest.take(slice(1)), sheet)
        return sheet.scores()

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self.rules)

    def _walk_some(self, boards: Boards, sheet: ScoreSheet) -> None:
        found = self._walk.find(boards)
        sheet.add_words(found)
        count = len(found.offsets) - 1
        self._boards_walked += count
        self._walking_cost += count * boards.shape.cells + len(found.ids)

    def _can_sieve(self, boards: Boards) -> bool:
        return self._method != "walk" and boards.shape.cells <= MAX_CELLS

    def _sieve_for(self, boards: Boards) -> "Sieve | None":
        if not self._can_sieve(boards):
            return None
        sieve = self._sieves.get(boards.shape)
        if sieve is not None and set(boards.tiles) <= set(sieve.tiles):
            return sieve if self._method == "sieve" or len(boards) >= _FEWEST_TO_SIEVE else None
        per_board = max(boards.shape.cells, self._walking_cost / (self._boards_walked or 1))
        walking = self._walking_cost + per_board * len(boards)
        building = _BUILD_COST + _BUILD_COST_PER_WORD * len(self.rules.words)
        return self._build_sieve(boards) if self._method == "sieve" or walking > building else None

    def _build_sieve(self, boards: Boards) -> "Sieve":
        from bogglelab.solver.sieve import Sieve  # slow to import, and one board does not need it

        sample = boards.take(slice(_SAMPLE_SIZE))
        old = self._sieves.pop(boards.shape, None)
        if old is not None and len(tiles := {*old.tiles, *boards.tiles}) <= MAX_TILES:
            sample = sample.recoded(tile_set(tiles))
        if len(self._sieves) >= _MOST_SIEVES:
            del self._sieves[next(iter(self._sieves))]
        self._sieves[boards.shape] = Sieve(self.rules, sample)
        self._boards_walked = self._walking_cost = 0
        return self._sieves[boards.shape]


def trace(board: Board, word: str, rules: Rules) -> Path | None:
    """A path that spells a folded `word`, whatever its length and whether or not it is listed."""
    if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
        return None
    only_word = replace(rules, dictionary=WordList.of([word]), min_length=1, max_length=None)
    return Walk(only_word).paths(board).get(word)
