"""`Solver`, which hands each board to the walk or to the sieve."""

import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import MAX_TILES, Board, Boards, Shape, TileSet, tile_set
from bogglelab.game.rules import RuleKeys, Rules
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.solver.choice import SolverChoice
from bogglelab.solver.limits import SIEVE_CELLS, Pause, TooManyPathsError, no_pause
from bogglelab.solver.scores import Scores, ScoreSheet, word_points
from bogglelab.solver.solution import CellPath
from bogglelab.solver.solution import Solution as Solution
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
_FREE_TO_DIFFER = ("min_length", "max_length", "scoring")  # in one pass, beside the word lists


class Solver:
    """Solves boards of any shape and tiles under one set of rules. Build it once and reuse it."""

    def __init__(self, rules: Rules, method: Method = "auto", extras: Extras = frozenset()) -> None:
        self.rules, self.extras = rules, extras
        self._pass = _Pass([rules], method, extras)

    def solve(self, board: Board, *, pause: Pause = no_pause) -> Solution:
        return self._pass.solve(board, pause)

    def prepare(self, boards: Boards, *, pause: Pause = no_pause) -> None:
        """Compile and build now for a long job on boards like these."""
        self._pass.prepare(boards, pause)

    def score(
        self,
        boards: Boards,
        *,
        words: bool = False,
        word_boards: WordBoards = None,
        pause: Pause = no_pause,
    ) -> Scores:
        return self._pass.score(boards, words, [word_boards], pause)[0]


class Solvers:
    """Scores boards under several sets of rules.

    Those that differ only in lengths, scoring, word list or tags share one pass.
    """

    def __init__(
        self, rules: Sequence[Rules], method: Method = "auto", extras: Extras = frozenset()
    ) -> None:
        self.rules = rules
        keys = [key.name for key in fields(RuleKeys) if key.name not in _FREE_TO_DIFFER]
        groups = defaultdict(list)
        for n, each in enumerate(rules):
            groups[repr([getattr(each, key) for key in keys])].append(n)
        self._passes = [(g, _Pass([rules[n] for n in g], method, extras)) for g in groups.values()]

    def prepare(self, boards: Boards, *, pause: Pause = no_pause) -> None:
        for _, shared in self._passes:
            shared.prepare(boards, pause)

    def score(
        self,
        boards: Boards,
        *,
        words: bool = False,
        word_boards: Sequence[WordBoards] | None = None,
        pause: Pause = no_pause,
    ) -> list[Scores]:
        scores: dict[int, Scores] = {}
        for group, shared in self._passes:
            counts = [word_boards[n] if word_boards else None for n in group]
            scores.update(zip(group, shared.score(boards, words, counts, pause), strict=True))
        return [scores[n] for n in range(len(scores))]


class _Pass:
    """One search for the words of several sets of rules, under which the same paths exist."""

    def __init__(self, all_rules: list[Rules], method: Method, extras: Extras) -> None:
        self._rules, self._method, self._extras = all_rules[0], method, extras
        self._vocabulary = Vocabulary(all_rules)
        self._lock = threading.Lock()  # kernels release Python's, and share our buffers
        self._sieves: dict[Shape, Sieve] = {}
        self._choice = SolverChoice(len(self._vocabulary.words))

    def solve(self, board: Board, pause: Pause) -> Solution:
        with self._lock:
            self._walk.pause = pause
            found = self._walk.find(Boards.of([board]), paths=True)
        words, [selection] = self._vocabulary.words, self._vocabulary.selections
        order = np.argsort(found.ids)
        ids, routes = found.ids[order], found.paths[order].tolist()
        names = [words[n] for n in ids.tolist()]
        worth = word_points(self._rules, words.lengths[ids], found.values[order]).tolist()
        allowed, *tagged = (
            np.flatnonzero(mask[ids]).tolist() for mask in (selection.allowed, *selection.tagged)
        )
        cols, tags = board.shape.cols, zip(self._rules.tags, tagged, strict=True)
        return Solution(
            board,
            {names[n]: worth[n] for n in allowed},
            {
                names[n]: tuple(divmod(cell, cols) for cell in routes[n][: routes[n].index(END)])
                for n in allowed
            },
            {tag.name: {names[n]: worth[n] for n in chosen} for tag, chosen in tags},
            self._rules.with_only(WordList("")),
        )

    def prepare(self, boards: Boards, pause: Pause) -> None:
        first = boards.take(slice(1))
        sheet = ScoreSheet(self._vocabulary, len(first), self._extras)
        with self._lock:
            if self._can_sieve(boards):
                self._build_sieve(boards).score_some(first, sheet, pause)
            else:
                self._walk_some(first, sheet, pause)

    def score(
        self, boards: Boards, words: bool, word_boards: Sequence[WordBoards] | None, pause: Pause
    ) -> list[Scores]:
        extras = self._extras | {"words"} if words else self._extras
        sheet = ScoreSheet(self._vocabulary, len(boards), extras, word_boards)
        while sheet.done < len(boards):
            with self._lock:
                self._score_some(boards.take(slice(sheet.done, None)), sheet, pause)
        return sheet.finished()

    @cached_property
    def _walk(self) -> Walk:
        return Walk(self._vocabulary.words, self._rules)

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
        self._sieves[boards.shape] = Sieve(self._vocabulary, sample)
        return self._sieves[boards.shape]


def compile_sieve(rules: Rules, shape: Shape, tiles: TileSet, extras: Extras = frozenset()) -> None:
    """Compile all that the sieve needs for such boards but its trie's builder, into the cache."""
    from bogglelab.solver.sieve.batches import Sieve
    from bogglelab.solver.sieve.tile_trie import NO_TRIE

    if shape.cells <= SIEVE_CELLS:
        vocabulary = Vocabulary([rules.with_only(WordList(""))])
        cells = np.zeros((1, shape.cells), np.uint8)
        boards, sheet = Boards(shape, tiles, cells, cells), ScoreSheet(vocabulary, 1, extras)
        Sieve(vocabulary, boards, NO_TRIE).score_some(boards, sheet, no_pause)


def compile_tries(rules: Rules, shape: Shape, tiles: TileSet) -> None:
    """Compile what `compile_sieve` leaves out, which another process may do meanwhile."""
    from bogglelab.solver.sieve.tile_trie import build_tile_trie

    if shape.cells <= SIEVE_CELLS:
        build_tile_trie(WordList(""), rules, rules.topology(shape), tiles, np.ones(len(tiles)))


def best_path(board: Board, word: str, rules: Rules) -> tuple[int, CellPath] | None:
    """The points and best path of a folded `word`, whatever its length, listed or not."""
    if not word.isalpha() or len(word) > MAX_WORD_LETTERS:
        return None
    solution = Solver(rules.with_only(WordList.of([word]))).solve(board)
    return (solution.points[word], solution.paths[word]) if solution.points else None
