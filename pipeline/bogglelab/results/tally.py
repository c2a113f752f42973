"""Exact statistics of any number of boards, in constant space. Tallies add."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from operator import add
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.results.arrays import Integers, to_arrow, to_numpy
from bogglelab.results.columns import LENGTH_COLUMNS

HISTOGRAM_COLUMNS = ("score", "word_count", "longest_length")
BEST_BOARDS = 12

_DENSE_BELOW = 1 << 16  # values below this are counted by index, which is quicker than sorting


@dataclass(frozen=True, eq=False)
class Histogram:
    """The values that occurred, in ascending order, and how many boards had each."""

    values: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, column: Integers) -> "Histogram":
        if column.max(initial=0) >= _DENSE_BELOW:
            return cls(*np.unique(column, return_counts=True))
        counts = np.bincount(column)
        return cls(np.flatnonzero(counts), counts[counts > 0])

    def __add__(self, other: "Histogram") -> "Histogram":
        values = np.sort(np.concatenate([self.values, other.values]), kind="stable")
        values = values[np.diff(values, prepend=-1) > 0]
        counts = np.zeros(len(values), np.int64)
        for part in (self, other):
            counts[np.searchsorted(values, part.values)] += part.counts
        return Histogram(values, counts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Histogram) and self.to_json() == other.to_json()

    def to_json(self) -> dict[str, list[int]]:
        return {"values": self.values.tolist(), "counts": self.counts.tolist()}

    @classmethod
    def from_json(cls, data: Mapping[str, list[int]]) -> "Histogram":
        return cls(np.array(data["values"], np.int64), np.array(data["counts"], np.int64))


class BestBoard(NamedTuple):
    board_id: int
    board: str
    score: int
    word_count: int
    longest_word: str | None


@dataclass(frozen=True)
class Tally:
    """`Tally()` is the tally of no boards."""

    histograms: Mapping[str, Histogram] = field(
        default_factory=lambda: dict.fromkeys(HISTOGRAM_COLUMNS, Histogram())
    )
    by_length: tuple[int, ...] = (0,) * len(LENGTH_COLUMNS)  # the sum of each length column
    by_length_squares: tuple[int, ...] = (0,) * len(LENGTH_COLUMNS)  # and the sum of its squares
    best: tuple[BestBoard, ...] = ()  # by score; the lowest id first among equals

    @classmethod
    def of(cls, rows: pa.Table) -> "Tally":
        """The tally of one batch of rows, which are in the order of their ids."""
        columns = {name: to_numpy(rows[name]) for name in HISTOGRAM_COLUMNS}
        lengths = [to_numpy(rows[name]) for name in LENGTH_COLUMNS]
        histograms = {name: Histogram.of(column) for name, column in columns.items()}
        highest = _highest(columns["score"], histograms["score"])
        best = rows.select(BestBoard._fields).take(to_arrow(highest))
        return cls(
            histograms,
            tuple(int(column.sum()) for column in lengths),
            tuple(int(np.einsum("i,i", column, column)) for column in lengths),
            tuple(BestBoard(**row) for row in best.to_pylist()),
        )

    @property
    def boards(self) -> int:
        return int(self.histograms["score"].counts.sum())

    def __add__(self, other: "Tally") -> "Tally":
        best = sorted(self.best + other.best, key=lambda board: (-board.score, board.board_id))
        return Tally(
            {name: self.histograms[name] + other.histograms[name] for name in HISTOGRAM_COLUMNS},
            tuple(map(add, self.by_length, other.by_length)),
            tuple(map(add, self.by_length_squares, other.by_length_squares)),
            tuple(best[:BEST_BOARDS]),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "histograms": {name: counts.to_json() for name, counts in self.histograms.items()},
            "by_length": list(self.by_length),
            "by_length_squares": list(self.by_length_squares),
            "best": [board._asdict() for board in self.best],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tally":
        return cls(
            {name: Histogram.from_json(data["histograms"][name]) for name in HISTOGRAM_COLUMNS},
            tuple(data["by_length"]),
            tuple(data["by_length_squares"]),
            tuple(BestBoard(**board) for board in data["best"]),
        )


def _highest(scores: Integers, histogram: Histogram) -> NDArray[np.intp]:
    """The positions of the best scores, best first, found without sorting them all."""
    lowest_of_use = histogram.values[-BEST_BOARDS:].min(initial=np.iinfo(np.int64).max)
    candidates = np.flatnonzero(scores >= lowest_of_use)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:BEST_BOARDS]]
