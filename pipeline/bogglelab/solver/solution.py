"""Everything about one solved board."""

import logging
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bogglelab.game.board import Board, path_names
from bogglelab.game.rules import Rules
from bogglelab.game.words import MILLION, WordList
from bogglelab.solver.limits import TooManyPathsError
from bogglelab.solver.walk.walker import Walk

log = logging.getLogger(__name__)

Cell = tuple[int, int]  # (row, column)
CellPath = tuple[Cell, ...]


class CellWords(NamedTuple):
    """How many words have a path, best or not, that uses a cell, and one that starts there."""

    uses: int
    starts: int


@dataclass(frozen=True)
class Solution:
    """A board's words, in alphabetical order, with the points and the best path of each."""

    board: Board
    points: dict[str, int]
    paths: dict[str, CellPath]
    tags: dict[str, dict[str, int]] = field(default_factory=dict)  # each tag's words and points
    rules: Rules | None = field(default=None, compare=False)  # without their word lists
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # for each weighted tag

    @property
    def words(self) -> list[str]:
        return list(self.points)

    @property
    def word_count(self) -> int:
        return len(self.points)

    @property
    def score(self) -> int:
        return sum(self.points.values())

    @property
    def best_word(self) -> str | None:
        """The word worth most; of several, the first."""
        return max(self.points, key=self.points.__getitem__, default=None)

    @property
    def best_points(self) -> int:
        return max(self.points.values(), default=0)

    @cached_property
    def cell_words(self) -> dict[Cell, CellWords]:
        """Hints for every cell. They take a search of their own, which follows every path."""
        assert self.rules is not None
        counts = Walk(WordList.of(self.points), self.rules).cell_words(self.board).T.tolist()
        cells = np.ndindex(self.board.shape)
        return {(r, c): CellWords(*pair) for (r, c), pair in zip(cells, counts, strict=True)}

    @property
    def cells_used(self) -> int:
        """How many cells lie on any path of any word."""
        return sum(hint.uses > 0 for hint in self.cell_words.values())

    def tag_totals(self, name: str) -> tuple[float, float]:
        """Return a tag's count and score, as a run's columns have them."""
        points = self.tags[name]
        if name not in self.weights:
            return len(points), sum(points.values())
        millionths = {word: round(weight * MILLION) for word, weight in self.weights[name].items()}
        score = sum(millionths[word] * worth for word, worth in points.items())
        return float(sum(millionths.values())) / MILLION, float(score) / MILLION

    def to_json(self) -> dict[str, object]:
        """Return all but the paths. The hints are null on a board with too many paths to follow."""
        record = self.board.to_json() | {
            "word_count": self.word_count,
            "score": self.score,
            "words": self.words,
            "points": self.points,
            "best_word": self.best_word,
            "best_points": self.best_points,
        }
        for name in self.tags:
            record[f"{name}_count"], record[f"{name}_score"] = self.tag_totals(name)
        if self.weights:
            record["weights"] = self.weights
        if self.tags:
            record["tags"] = {name: list(tagged) for name, tagged in self.tags.items()}
        try:
            hints = {path_names([cell]): hint._asdict() for cell, hint in self.cell_words.items()}
        except TooManyPathsError as error:  # hints follow every path; the words need only one each
            log.warning("cells_used and cell_words are null. %s", error)
            return record | {"cells_used": None, "cell_words": None}
        return record | {"cells_used": self.cells_used, "cell_words": hints}

    def __repr__(self) -> str:
        return f"<Solution of {self.board}: {self.word_count} words, {self.score} points>"
