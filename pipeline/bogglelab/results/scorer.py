"""`Scorer`: the one way from a batch of boards to its columns."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from bogglelab.game.arrays import Integers
from bogglelab.game.board import Board, BoardBatch
from bogglelab.game.rules import Rules
from bogglelab.results.columns import extras_for, tag_columns
from bogglelab.solver.limits import Pause, TooManyPathsError, no_pause

# Imported late: a parent of workers needs no Numba, and solving one board needs no Arrow.
if TYPE_CHECKING:
    from bogglelab.results.scored_batch import ScoredBatch
    from bogglelab.solver.solution import Solution
    from bogglelab.solver.solver import Method, Solver


_MOST_LISTED_WORDS = 500_000  # at a time, which bounds memory and suits Arrow's 32-bit offsets


class Scorer:
    """Scores batches of boards. Any number of threads may use one scorer at once.

    `columns` names all that will be read from the results, so that the solver does no more than
    they need. Several sets of rules share each search, and must have equal `search_key`s.
    """

    def __init__(
        self, rules: Rules | Sequence[Rules], columns: Iterable[str], method: "Method" = "auto"
    ) -> None:
        names = set(columns)
        given = [rules] if isinstance(rules, Rules) else rules
        self.rule_sets = [_without_unused_tags(each, names) for each in given]
        self.rules = self.rule_sets[0]
        self._method, self._extras = method, extras_for(names)
        self._lists_words = "words" in names
        self._idle_solvers: list[Solver] = []  # one is built for each thread at work, and kept

    def prepare(self, batch: BoardBatch, pause: Pause = no_pause) -> None:
        """Compile and build for a long job. Left to itself, the solver assumes a short one."""
        with self._solver() as solver, _naming_boards(batch):
            solver.prepare(batch.boards, pause=pause)

    def search_for_trie(self, batch: BoardBatch, pause: Pause = no_pause) -> None:
        """After `prepare`, spend a few seconds on solving a job of many millions sooner."""
        with self._solver() as solver:
            solver.search_for_trie(batch.boards.shape, pause=pause)

    def score(self, batch: BoardBatch, pause: Pause = no_pause) -> "ScoredBatch":
        """Score a batch under the first set of rules. `pause` is called often, and may raise."""
        return self.score_each(batch, pause, list_words=self._lists_words)[0]

    def score_each(
        self,
        batch: BoardBatch,
        pause: Pause = no_pause,
        *,
        list_words: bool = False,
        word_boards: Sequence[Integers] | None = None,
    ) -> "list[ScoredBatch]":
        """Score a batch under each set of rules.

        `word_boards` has an array for each, to which the boards that hold each word are added.
        """
        from bogglelab.results.scored_batch import ScoredBatch

        pause()
        with self._solver() as solver, _naming_boards(batch):
            scores = solver.score_each(
                batch.boards, words=list_words, word_boards=word_boards, pause=pause
            )
        first = ScoredBatch(batch, scores[0], self.rules)
        return list(map(first.under, self.rule_sets, scores))

    def with_words(self, scored: "ScoredBatch", pause: Pause = no_pause) -> "Iterator[ScoredBatch]":
        """Score boards again to list their words, in pieces that their counts show will fit."""
        piece_of_row = np.cumsum(scored.numbers("word_count")) // _MOST_LISTED_WORDS
        starts = np.flatnonzero(np.diff(piece_of_row, prepend=-1)).tolist()
        for start, stop in pairwise([*starts, len(scored)]):
            yield self.score_each(scored.batch.take(slice(start, stop)), pause, list_words=True)[0]

    def solve(self, board: Board) -> "Solution":
        """Find one board's words, with their points and paths."""
        with self._solver() as solver:
            return solver.solve(board)

    def free_spare_solvers(self) -> None:
        """Drop all but one of the solvers that threads needed, to give back their memory."""
        del self._idle_solvers[1:]

    @contextmanager
    def _solver(self) -> Iterator["Solver"]:
        from bogglelab.solver.solver import Solver

        try:
            solver = self._idle_solvers.pop()
        except IndexError:
            solver = Solver(self.rule_sets, self._method, self._extras)
        try:
            yield solver
        finally:
            self._idle_solvers.append(solver)


def _without_unused_tags(rules: Rules, columns: set[str]) -> Rules:
    used = tuple(
        tag for tag in rules.tags if any(column.name in columns for column in tag_columns(tag.name))
    )
    return rules if len(used) == len(rules.tags) else replace(rules, tags=used)


@contextmanager
def _naming_boards(batch: BoardBatch) -> Iterator[None]:
    try:
        yield
    except TooManyPathsError as refusal:
        refusal.args = (f"board_id {batch.ids[refusal.index]}: {refusal}",)
        raise
