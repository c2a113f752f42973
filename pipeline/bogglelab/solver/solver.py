"""`Solver`, which hands each board to the walk or to the sieve."""

import threading
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.game.board import MAX_TILES, Board, Boards, Shape, tile_set
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS, MILLION, WordList
from bogglelab.solver.choice import SolverChoice
from bogglelab.solver.limits import Pause, TooManyPathsError, can_sieve, no_pause
from bogglelab.solver.scores import Scores, ScoreSheet, word_points
from bogglelab.solver.solution import CellPath, Solution
from bogglelab.solver.vocabulary import Vocabulary
from bogglelab.solver.walk.depth_first import END
from bogglelab.solver.walk.walker import Walk

if TYPE_CHECKING:
    from bogglelab.solver.sieve.batches import Sieve

Method = Literal["auto", "sieve", "walk"]
Extras = frozenset[str]  # of "cells_used" and "best"
WordBoards = NDArray[np.int64] | None  # [word]: gains the number of boards that hold it

_SAMPLE_SIZE = 4096
_MOST_SIEVES = 4


class Solver:
    """Solves boards of any shape and tiles. Build it once and reuse it, since it keeps its tries.

    It takes one set of rules, or several with equal `search_key`s, which then share each search.
    `extras` asks for "cells_used" or "best". Threads that share a solver take turns.
    """

    def __init__(
        self, rules: Rules | Sequence[Rules], method: Method = "auto", extras: Extras = frozenset()
    ) -> None:
        rule_sets = [rules] if isinstance(rules, Rules) else rules
        if len({each.search_key for each in rule_sets}) > 1:
            raise ValueError("These sets of rules cannot share a search.")
        self.rules, self._method, self._extras = rule_sets[0], method, extras
        self._vocabulary = Vocabulary(rule_sets)
        self._lock = threading.Lock()  # kernels release Python's, and share our buffers
        self._sieves: dict[Shape, Sieve] = {}
        self._choice = SolverChoice(len(self._vocabulary.words))

    def solve(self, board: Board, *, pause: Pause = no_pause) -> Solution:
        """Find one board's words, with the points and the best path of each."""
        with self._lock:
            self._walk.pause = pause
            found = self._walk.find(Boards.of([board]), paths=True)
        words, [selection] = self._vocabulary.words, self._vocabulary.selections
        order = np.argsort(found.ids)
        ids, routes = found.ids[order], found.paths[order].tolist()
        names = [words[n] for n in ids.tolist()]
        worth = word_points(self.rules, words.lengths[ids], found.values[order]).tolist()
        allowed, *tagged = (
            np.flatnonzero(mask[ids]).tolist() for mask in (selection.allowed, *selection.tagged)
        )
        weights = {
            self.rules.tags[k].name: {names[n]: int(each[ids[n]]) / MILLION for n in tagged[k]}
            for k, each in selection.weights.items()
        }
        cols, tags = board.shape.cols, zip(self.rules.tags, tagged, strict=True)
        return Solution(
            board,
            {names[n]: worth[n] for n in allowed},
            {
                names[n]: tuple(divmod(cell, cols) for cell in routes[n][: routes[n].index(END)])
                for n in allowed
            },
            {tag.name: {names[n]: worth[n] for n in chosen} for tag, chosen in tags},
            self.rules.with_only(WordList("")),
            weights,
        )

    def prepare(self, boards: Boards, *, pause: Pause = no_pause) -> None:
        """Compile, and build the sieve, ahead of a long job on boards like these."""
        first = boards.take(slice(1))
        sheet = ScoreSheet(self._vocabulary, len(first), self._extras)
        with self._lock:
            if self._can_sieve(boards):
                self._build_sieve(boards).score_some(first, sheet, pause)
            else:
                self._walk_some(first, sheet, pause)

    def search_for_trie(self, shape: Shape, *, pause: Pause = no_pause) -> None:
        """After `prepare`, spend seconds on a quicker trie, which is kept for later jobs too."""
        with self._lock:
            if shape in self._sieves:
                self._sieves[shape].search_for_trie(pause)

    def score(
        self,
        boards: Boards,
        *,
        words: bool = False,
        word_boards: WordBoards = None,
        pause: Pause = no_pause,
    ) -> Scores:
        """Score boards under the only set of rules. `words` also lists each board's words."""
        [scores] = self.score_each(boards, words=words, word_boards=[word_boards], pause=pause)
        return scores

    def score_each(
        self,
        boards: Boards,
        *,
        words: bool = False,
        word_boards: Sequence[WordBoards] | None = None,
        pause: Pause = no_pause,
    ) -> list[Scores]:
        """Score boards under each set of rules."""
        extras = self._extras | {"words"} if words else self._extras
        sheet = ScoreSheet(self._vocabulary, len(boards), extras, word_boards)
        while sheet.done < len(boards):
            with self._lock:
                self._score_some(boards.take(slice(sheet.done, None)), sheet, pause)
        return sheet.finished()

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._vocabulary.words, self.rules)

    def _score_some(self, boards: Boards, sheet: ScoreSheet, pause: Pause) -> None:
        sieve = self._sieve_for(boards)
        if sieve is None:
            self._walk_some(boards, sheet, pause)
        elif self._method == "auto" and (count := self._choice.boards_to_walk(boards)):
            self._walk_some(boards.take(slice(count)), sheet, pause)
        else:
            self._sieve_some(sieve, boards, sheet, pause)

    def _walk_some(self, boards: Boards, sheet: ScoreSheet, pause: Pause) -> None:
        self._walk.pause = pause
        try:
            found = self._walk.find(boards, cells="cells_used" in self._extras)
        except TooManyPathsError as refusal:
            refusal.index = sheet.done
            raise
        sheet.add_found(found)
        self._choice.walked(boards.take(slice(found.board_count)), found.tries)

    def _sieve_some(self, sieve: "Sieve", boards: Boards, sheet: ScoreSheet, pause: Pause) -> None:
        start = sheet.done
        work = sieve.score_some(boards, sheet, pause)
        if sheet.done == start:
            self._walk_some(boards.take(slice(1)), sheet, pause)
        words = int(sheet.scores[0].word_count[start : sheet.done].sum())
        self._choice.sieved(boards.take(slice(sheet.done - start)), work, words)

    def _can_sieve(self, boards: Boards) -> bool:
        return self._method != "walk" and can_sieve(self.rules, boards.shape)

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
        self._sieves[boards.shape] = Sieve(
            self._vocabulary, sample, logs_cells="cells_used" in self._extras
        )
        return self._sieves[boards.shape]


def best_path(board: Board, word: str, rules: Rules) -> tuple[int, CellPath] | None:
    """Find the points and the best path of a folded word, which need not be in the word list."""
    if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
        return None
    solution = Solver(rules.with_only(WordList.of([word]))).solve(board)
    return (solution.points[word], solution.paths[word]) if solution.points else None


def trace_words(
    boards: Boards, words: WordList, rules: Rules
) -> Iterator[tuple[Integers, NDArray[np.int32], Integers]]:
    """Find any words on some boards. Yield the boards' positions, the words' ids and points."""
    walk, done = Walk(words, rules), 0
    while done < len(boards):
        found = walk.find(boards.take(slice(done, None)))
        points = word_points(rules, words.lengths[found.ids], found.values)
        yield done + found.boards, found.ids, points
        done += found.board_count
