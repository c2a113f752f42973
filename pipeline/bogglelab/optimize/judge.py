"""How near boards come to a goal."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.game.rollable import DiceMatcher
from bogglelab.game.words import WordList
from bogglelab.optimize.goal import Goal
from bogglelab.optimize.symmetry import Codes
from bogglelab.results.columns import LENGTH_COLUMNS
from bogglelab.solver.engine import Method, Solver
from bogglelab.solver.scores import Scores


@dataclass(frozen=True, eq=False)
class Judged:
    """Boards, a row each, with how well they meet the goal."""

    codes: Codes
    keys: NDArray[np.uint64]
    faults: NDArray[np.int64]  # tiles not rollable, required words missing, forbidden words held
    distance: NDArray[np.int64]  # from the `keep` ranges
    value: NDArray[np.int64]  # of the objective

    def __len__(self) -> int:
        return len(self.keys)

    def take(self, which: slice | NDArray[np.integer] | NDArray[np.bool_]) -> "Judged":
        return Judged(*(column[which] for column in vars(self).values()))

    def joined(self, other: "Judged") -> "Judged":
        columns = zip(vars(self).values(), vars(other).values(), strict=True)
        return Judged(*map(np.concatenate, columns))

    def valid(self) -> "Judged":
        return self.take((self.faults == 0) & (self.distance == 0))

    def highest(self, count: int) -> "Judged":
        return self.take(np.lexsort((self.keys, -self.value))[:count])


class Judge:
    """Scores boards and measures how far they are from a goal. For one thread."""

    def __init__(self, goal: Goal, method: Method) -> None:
        self._goal = goal
        self._solver = Solver(goal.rules, method)
        self._required = Solver(goal.rules.with_only(WordList.of(goal.required)), method)
        self._forbidden = Solver(goal.rules.with_only(goal.forbidden), method)
        self._dice = goal.dice and DiceMatcher(goal.dice.dice, goal.tiles)

    def __call__(
        self, codes: Codes, keys: NDArray[np.uint64], most_faults: int | None = None
    ) -> Judged:
        """Boards with more than `most_faults` are left out, and so need no scoring."""
        faults = self._faults(Boards(self._goal.shape, self._goal.tiles, codes))
        if most_faults is not None:
            hopeful = faults <= most_faults
            codes, keys, faults = codes[hopeful], keys[hopeful], faults[hopeful]
        columns = self._columns(
            self._solver.score(Boards(self._goal.shape, self._goal.tiles, codes))
        )
        distance = np.zeros(len(codes), np.int64)
        for column, low, high in self._goal.keep:
            distance += np.abs(columns[column] - columns[column].clip(low or 0, high))
        return Judged(codes, keys, faults, distance, columns[self._goal.objective])

    def _faults(self, boards: Boards) -> NDArray[np.int64]:
        faults = np.zeros(len(boards), np.int64)
        if self._dice:
            faults += self._dice.unmatched(boards.codes)
        if self._goal.required:
            # A lost word is far harder to win back than a fault of another kind is to mend.
            missing = len(self._goal.required) - self._required.score(boards).word_count
            faults += missing * boards.shape.cells
        if self._goal.forbidden:
            faults += self._forbidden.score(boards).word_count
        return faults

    def _columns(self, scores: Scores) -> dict[str, NDArray[np.int64]]:
        longest_length = np.zeros_like(scores.score)
        has_words = scores.longest >= 0
        longest_length[has_words] = self._goal.rules.words.lengths[scores.longest[has_words]]
        return {
            "score": scores.score,
            "word_count": scores.word_count,
            "longest_length": longest_length,
            **dict(zip(LENGTH_COLUMNS, scores.by_length, strict=True)),
        }
