"""The boards that a search will return."""

from collections.abc import Callable

import numpy as np

from bogglelab.explore.search.candidates import Candidates
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.variety import Variety

# When there is no room left for another unlike board, a step need not try all of its own.
_MOST_REFUSALS = 200
_TRIED_EVEN_IF_LATE = 500


class Shortlist:
    """The highest boards so far or, for variety, the first that are unlike each other."""

    def __init__(self, goal: Goal, size: int, variety: Variety) -> None:
        self._goal, self.size, self.variety = goal, size, variety
        self.boards = Candidates.empty(goal.source.shape.cells)

    @property
    def is_final(self) -> bool:
        return self._goal.wants_variety and len(self.boards) == self.size

    def offer(self, found: Candidates, is_late: Callable[[], bool]) -> None:
        if not self._goal.wants_variety:
            new = found.take(~np.isin(found.keys, self.boards.keys))
            self.boards = self.boards.joined(new).highest(self.size)
            return
        refusals = 0
        for number, is_admitted in enumerate(self.variety.admitted(found.cells)):
            if is_admitted:
                self.boards = self.boards.joined(found.take(slice(number, number + 1)))
            else:
                refusals += 1
            if self.is_final or refusals == _MOST_REFUSALS:
                break
            if number + 1 >= _TRIED_EVEN_IF_LATE and is_late():
                break
