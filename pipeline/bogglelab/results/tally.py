"""Statistics of any number of boards, in constant space: named values that add."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.arrays import Integers
from bogglelab.results.columns import LENGTH_COLUMNS, Column
from bogglelab.results.expressions import Expression
from bogglelab.results.moments import Moments
from bogglelab.results.scored_batch import ScoredBatch

BEST_BOARDS = 12

_DENSE_BELOW = 1 << 16  # values below this are counted by index, which is quicker than sorting
_ADDED_AT_ONCE = 64

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Histogram:
    """The values that occurred, in ascending order, and how many boards had each."""

    values: Integers = field(default_factory=lambda: np.zeros(0, np.int64))
    counts: Integers = field(default_factory=lambda: np.zeros(0, np.int64))

    @classmethod
    def of(cls, column: Integers) -> Self:
        bits = np.bitwise_or.reduce(column)  # bounds them all in one quick pass
        if not bits:
            return cls(column[:1].astype(np.int64), np.full(min(len(column), 1), len(column)))
        if not 0 < bits < _DENSE_BELOW:
            return cls(*np.unique(column, return_counts=True))
        counts = np.bincount(column)
        return cls(np.flatnonzero(counts), counts[counts > 0])

    @classmethod
    def total(cls, parts: Sequence["Histogram"]) -> Self:
        if len(full := [part for part in parts if len(part.values)]) == 1:
            return cls(full[0].values, full[0].counts)
        values = np.concatenate([part.values for part in parts])
        order = np.argsort(values, kind="stable")  # which merges sorted runs
        values, counts = values[order], np.concatenate([part.counts for part in parts])[order]
        firsts = np.flatnonzero(np.diff(values, prepend=values[:1] - 1))
        return cls(values[firsts], np.add.reduceat(counts, firsts))

    def __add__(self, other: "Histogram") -> Self:
        return self.total([self, other])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Histogram) and self.to_json() == other.to_json()

    def sums(self) -> "Sums":
        pairs = list(zip(self.values.tolist(), self.counts.tolist(), strict=True))
        return Sums(sum(x * n for x, n in pairs), sum(x * x * n for x, n in pairs))

    def to_json(self) -> dict[str, list[int]]:
        return {"values": self.values.tolist(), "counts": self.counts.tolist()}

    @classmethod
    def from_json(cls, data: Mapping[str, list[int]]) -> Self:
        return cls(np.array(data["values"], np.int64), np.array(data["counts"], np.int64))


@dataclass(frozen=True)
class Sums:
    """The exact sum of an integer column, and of its squares."""

    total: int = 0
    squares: int = 0

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.total + other.total, self.squares + other.squares)


class BestBoard(NamedTuple):
    """One of the highest-scoring boards that a tally remembers."""

    board_id: int
    board: str
    score: int
    word_count: int
    longest_word: str | None
    bonuses: str | None = None

    def to_json(self) -> dict[str, Any]:
        return {k: v for k, v in self._asdict().items() if k != "bonuses" or v is not None}


@dataclass(frozen=True)
class Tally:
    """The statistics of some boards. `Tally()` is that of no boards, and tallies add.

    Shards may differ in what they tallied, since metrics change and versions differ. So ask
    `histogram` and `metric`, which return only what covers every board.
    """

    histograms: Mapping[str, Histogram] = field(default_factory=dict)  # by column
    sums: Mapping[str, Sums] = field(default_factory=lambda: dict.fromkeys(LENGTH_COLUMNS, Sums()))
    metrics: Mapping[str, Moments] = field(default_factory=dict)  # by the expression's `text`
    best: tuple[BestBoard, ...] = ()  # by score; the lowest id first among equals

    @classmethod
    def of(
        cls, solved: ScoredBatch, columns: Sequence[Column], metrics: Iterable[Expression] = ()
    ) -> "Tally":
        """The tally of one batch of boards, which are in the order of their ids."""
        whole = [c.name for c in columns if c.tally in ("histogram", "sums")]
        counted = {name: Histogram.of(solved.numbers(name)) for name in whole}
        metrics = [*metrics, *(Expression.parse(c.name) for c in columns if c.tally == "mean")]
        highest = solved.take(_highest(solved.numbers("score"), counted["score"]))
        best = highest.table(column for column in columns if column.name in BestBoard._fields)
        return cls(
            {c.name: counted[c.name] for c in columns if c.tally == "histogram"},
            {name: counted[name].sums() for name in LENGTH_COLUMNS},
            {m.text: Moments.of(m.evaluate(solved.numbers, len(solved))) for m in metrics},
            tuple(BestBoard(**row) for row in best.to_pylist()),
        )

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Add many, which is quicker than two at a time."""
        total, rest = cls(), iter(tallies)
        while some := list(islice(rest, _ADDED_AT_ONCE)):
            parts = [total, *some]
            best = sorted((b for t in parts for b in t.best), key=lambda b: (-b.score, b.board_id))
            total = cls(
                {k: Histogram.total(v) for k, v in _by_name(t.histograms for t in parts).items()},
                {k: sum(v, Sums()) for k, v in _by_name(t.sums for t in parts).items()},
                {k: sum(v, Moments()) for k, v in _by_name(t.metrics for t in parts).items()},
                tuple(best[:BEST_BOARDS]),
            )
        return total

    def __add__(self, other: "Tally") -> "Tally":
        return Tally.total([self, other])

    @property
    def boards(self) -> int:
        return int(self.histograms.get("score", Histogram()).counts.sum())

    def histogram(self, column: str) -> Histogram | None:
        found = self.histograms.get(column, Histogram())
        return found if found.counts.sum() == self.boards else None

    def metric(self, expression: Expression) -> Moments | None:
        found = self.metrics.get(expression.text, Moments())
        return found if found.count + found.left_out == self.boards else None

    def to_json(self) -> dict[str, Any]:
        return {
            "histograms": {name: counts.to_json() for name, counts in self.histograms.items()},
            "by_length": [self.sums[name].total for name in LENGTH_COLUMNS],
            "by_length_squares": [self.sums[name].squares for name in LENGTH_COLUMNS],
            "metrics": {text: asdict(moments) for text, moments in self.metrics.items()},
            "best": [board.to_json() for board in self.best],
        }

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Tally":
        sums = map(Sums, data["by_length"], data["by_length_squares"])
        return cls(
            {name: Histogram.from_json(counts) for name, counts in data["histograms"].items()},
            dict(zip(LENGTH_COLUMNS, sums, strict=True)),
            {text: Moments(**moments) for text, moments in data.get("metrics", {}).items()},
            tuple(BestBoard(**board) for board in data["best"]),
        )


def _by_name(mappings: Iterable[Mapping[str, T]]) -> dict[str, list[T]]:
    gathered: dict[str, list[T]] = {}
    for mapping in mappings:
        for name, value in mapping.items():
            gathered.setdefault(name, []).append(value)
    return gathered


def _highest(scores: Integers, histogram: Histogram) -> NDArray[np.intp]:
    """The positions of the best scores, best first, found without sorting them all."""
    lowest_of_use = histogram.values[-BEST_BOARDS:].min(initial=np.iinfo(np.int64).max)
    candidates = np.flatnonzero(scores >= lowest_of_use)
    return candidates[np.argsort(-scores[candidates], kind="stable")[:BEST_BOARDS]]
