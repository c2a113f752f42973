"""The boards that a proof has found, and the threshold that a board must reach to join them."""

from collections.abc import Mapping
from dataclasses import replace
from heapq import nlargest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.errors import InputError
from bogglelab.explore.prove import question
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import PackedBoards, packed, unpacked
from bogglelab.game.board import BoardBatch, Boards
from bogglelab.results.scorer import Scorer


class Findings:
    """Boards by their text, with their values. With `top`, better ones raise the threshold."""

    def __init__(self, top: int | None, threshold: int) -> None:
        self.top, self.threshold = top, threshold
        self.boards: dict[str, int] = {}

    def add(self, boards: Mapping[str, int], threshold: int = 0) -> None:
        """Add boards that were found under some threshold, which then holds for all of them."""
        reaching = {board: value for board, value in boards.items() if value >= self.threshold}
        if not reaching and threshold <= self.threshold:
            return
        self.boards |= reaching
        self._raise_to(threshold)
        if self.top and len(self.boards) >= self.top:
            self._raise_to(nlargest(self.top, self.boards.values())[-1])
        if len(self.boards) > question.MAX_BOARDS_LISTED:
            if not self.top:
                raise self.too_many(self.threshold)
            self._raise_to(self.threshold + 1)  # enough better boards may yet turn up

    @property
    def has_enough(self) -> bool:
        """Whether they include the top few, which they do not if too many tied with the last."""
        return not (self.top and self.threshold) or len(self.boards) >= self.top

    def too_many(self, value: int) -> InputError:
        return InputError(
            f"More than {question.MAX_BOARDS_LISTED:,} boards reach {value:,}, which is the limit. "
            f"Ask for a higher score, with --at-least{' in place of --top' if self.top else ''}."
        )

    def _raise_to(self, threshold: int) -> None:
        if threshold > self.threshold:
            self.threshold = threshold
            self.boards = {board: n for board, n in self.boards.items() if n >= threshold}


class CandidateScorer:
    """Scores the boards that the bound lets through, with the ordinary solver."""

    def __init__(self, goal: Goal) -> None:
        self._goal, self._scorer = goal, Scorer(goal.rules, [goal.objective.text])

    def reaching(self, codes: NDArray[np.uint8], threshold: int) -> dict[str, int]:
        """Return those that reach a threshold, each in the one form that stands for its like."""
        if not len(codes):
            return {}
        boards = with_fixed_bonuses(self._goal, codes)
        values = self._scorer.score(BoardBatch.numbered(boards)).numbers(self._goal.objective.text)
        at = np.flatnonzero(values >= threshold)
        return named_boards(self._goal, packed(boards.take(at)), values[at])


def with_fixed_bonuses(goal: Goal, codes: NDArray[np.uint8]) -> Boards:
    """Make boards of these tiles."""
    source = goal.source
    boards = Boards(source.shape, source.tiles, codes)
    if source.fixed_bonuses is None:
        return boards
    bonuses = np.array(source.fixed_bonuses, np.uint8)
    return replace(boards, bonuses=np.tile(bonuses, (len(codes), 1)))


def named_boards(goal: Goal, cells: PackedBoards, values: NDArray[Any]) -> dict[str, int]:
    """Pair each board's value with the text of its first form in alphabetical order."""
    forms = unpacked(goal.symmetry.canonical(cells), goal.source)
    return dict(zip(map(str, forms), map(int, values), strict=True))
