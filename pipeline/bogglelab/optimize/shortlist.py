"""The boards that a search will return."""

from collections.abc import Callable

import numpy as np

from bogglelab.optimize.goal import Goal
from bogglelab.optimize.judge import Judged

# When there is no room left for another unlike board, a step need not try all of its own.
_MOST_REFUSALS = 200
_TRIED_EVEN_IF_LATE = 500


class Shortlist:
    """The highest boards or, with `keep`, the first unlike ones."""

    def __init__(self, goal: Goal, size: int) -> None:
        self._goal, self.size = goal, size
        self.boards = Judged.empty(goal.source.shape.cells)

    @property
    def is_final(self) -> bool:
        return bool(self._goal.keep) and len(self.boards) == self.size

    def offer(self, found: Judged, is_late: Callable[[], bool]) -> None:
        if not self._goal.keep:
            new = found.take(~np.isin(found.keys, self.boards.keys))
            self.boards = self.boards.joined(new).highest(self.size)
            return
        refusals = 0
        for number, cells in enumerate(found.cells):
            if self.is_final or refusals == _MOST_REFUSALS:
                break
            if number >= _TRIED_EVEN_IF_LATE and is_late():
                break
            if self._goal.symmetry.is_unlike(cells, self.boards.cells):
                self.boards = self.boards.joined(found.take(slice(number, number + 1)))
            else:
                refusals += 1
