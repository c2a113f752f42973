"""The boards that a search will return."""

import numpy as np

from bogglelab.optimize.goal import Goal
from bogglelab.optimize.judge import Judged
from bogglelab.optimize.symmetry import Symmetry

# When there is no room left for another unlike board, a step need not try all of its own.
_MOST_REFUSALS = 200


class Shortlist:
    """The highest boards or, with `keep`, the first unlike ones."""

    def __init__(self, goal: Goal, size: int) -> None:
        self.size = size
        self.symmetry = Symmetry(goal.shape, goal.rules.adjacency)
        self._wants_unlike = bool(goal.keep)
        no_codes = np.empty((0, goal.shape.cells), np.uint8)
        self.boards = Judged(no_codes, np.empty(0, np.uint64), *np.empty((3, 0), np.int64))

    @property
    def is_final(self) -> bool:
        return self._wants_unlike and len(self.boards) == self.size

    def offer(self, found: Judged) -> None:
        if self._wants_unlike:
            self._add_unlike(found)
        else:
            new = found.take(~np.isin(found.keys, self.boards.keys))
            self.boards = self.boards.joined(new).highest(self.size)

    def _add_unlike(self, found: Judged) -> None:
        refusals = 0
        for number, codes in enumerate(found.codes):
            if self.is_final or refusals == _MOST_REFUSALS:
                break
            if self.symmetry.is_unlike(codes, self.boards.codes):
                self.boards = self.boards.joined(found.take(slice(number, number + 1)))
            else:
                refusals += 1
