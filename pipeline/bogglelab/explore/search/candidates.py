"""How near boards come to a goal."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import PackedBoards, unpacked
from bogglelab.game.alphabet import BLOCKED
from bogglelab.game.board import BoardBatch, Boards
from bogglelab.game.rollable import DiceMatcher
from bogglelab.game.words import WordList
from bogglelab.results.conditions import Floats
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.scorer import Scorer
from bogglelab.solver.limits import Pause, no_pause
from bogglelab.solver.solver import Method

Keys = NDArray[np.uint64]


@dataclass(frozen=True, eq=False)
class Candidates:
    """Boards, a row each, with how well they meet the goal."""

    cells: PackedBoards
    keys: Keys
    faults: NDArray[np.int64]  # tiles not rollable, required words missing, forbidden words held
    distance: Floats  # from what `keep` asks for
    value: Floats  # of the objective

    @classmethod
    def empty(cls, cells: int) -> "Candidates":
        keys, faults = np.empty(0, np.uint64), np.empty(0, np.int64)
        return cls(np.empty((0, cells), np.uint16), keys, faults, np.empty(0), np.empty(0))

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, which: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Candidates":
        return Candidates(*(column[which] for column in vars(self).values()))

    def joined(self, other: "Candidates") -> "Candidates":
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return Candidates(*map(np.concatenate, columns))

    def valid(self) -> "Candidates":
        return self.take((self.faults == 0) & (self.distance == 0) & (self.value > -np.inf))

    def highest(self, count: int) -> "Candidates":
        return self.take(np.lexsort((self.keys, -self.value))[:count])


class Evaluator:
    """Scores boards, and measures how far they are from a goal."""

    def __init__(
        self, goal: Goal, method: Method, pause: Pause = no_pause, also: Iterable[str] = ()
    ) -> None:
        """`also` names columns to work out beside those that the goal needs."""
        self._goal, self._pause = goal, pause
        self._scorer = Scorer(goal.rules, [*goal.columns, *also], method)
        self._required = Scorer(goal.tracing(WordList.of(goal.required)), ["word_count"], method)
        self._forbidden = Scorer(goal.tracing(goal.forbidden), ["word_count"], method)
        self._dice = DiceMatcher(goal.dice, goal.source.tiles) if goal.dice else None

    def prepare(self, cells: PackedBoards) -> None:
        boards = unpacked(cells, self._goal.source)
        self._scorer.prepare(BoardBatch.numbered(boards))
        self._faults(boards.take(slice(1)))

    def __call__(
        self, cells: PackedBoards, keys: Keys, most_faults: int | None = None
    ) -> Candidates:
        """Evaluate boards. Those with more than `most_faults` are dropped unscored."""
        faults = self._faults(unpacked(cells, self._goal.source))
        if most_faults is not None:
            hopeful = faults <= most_faults
            cells, keys, faults = cells[hopeful], keys[hopeful], faults[hopeful]
        return Candidates(cells, keys, faults, *self._measures(self.score(cells)))

    def score(self, cells: PackedBoards) -> ScoredBatch:
        return self._scorer.score(
            BoardBatch.numbered(unpacked(cells, self._goal.source)), self._pause
        )

    def confirms(self, scored: ScoredBatch, values: Floats) -> bool:
        """Say whether the boards all meet the goal, with those values of its objective."""
        distance, value = self._measures(scored)
        return not (self._faults(scored.boards).any() or distance.any() or (value != values).any())

    def _measures(self, scored: ScoredBatch) -> tuple[Floats, Floats]:
        distance = self._goal.keep.distance(scored.numbers, len(scored))
        value = self._goal.objective.evaluate(scored.numbers, len(scored)).astype(np.float64)
        return distance, np.where(np.isnan(value), -np.inf, value)

    def _faults(self, boards: Boards) -> NDArray[np.int64]:
        goal, faults = self._goal, np.zeros(len(boards), np.int64)
        if self._dice:
            faults += self._dice.unmatched(boards.codes[:, goal.source.open_cells])
        if goal.source.random_bonuses and BLOCKED in boards.tiles:
            is_hole = boards.codes == boards.tiles.index(BLOCKED)
            faults += np.sum(is_hole, axis=1, where=boards.bonuses != 0)
        batch = BoardBatch.numbered(replace(boards, bonuses=None))
        if goal.required:
            # A lost word is far harder to win back than a fault of another kind is to mend.
            held = self._required.score(batch, self._pause).scores.word_count
            faults += (len(goal.required) - held) * boards.shape.cells
        if goal.forbidden:
            faults += self._forbidden.score(batch, self._pause).scores.word_count
        return faults
