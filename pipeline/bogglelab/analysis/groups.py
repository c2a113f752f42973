"""Divides a variant's boards by the values of a column, and measures all the groups at once."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bogglelab.analysis.measured_boards import MeasuredBoards
from bogglelab.analysis.passes import cut_into_pieces, each_piece
from bogglelab.analysis.repeats import repeats_in_groups, sample_blocks
from bogglelab.analysis.value_counts import ValueCounts, count_values
from bogglelab.analysis.variant_data import VariantData
from bogglelab.errors import InputError
from bogglelab.game.arrays import Integers
from bogglelab.messages import quote_names
from bogglelab.results.expressions import Numbers, Values
from bogglelab.results.frames import to_series
from bogglelab.results.metrics import Metric, columns_of
from bogglelab.results.moments import GroupedMoments, Moments
from bogglelab.results.tally import BEST_BOARDS, BestBoard, Histogram

T = TypeVar("T")

MAX_GROUPS = 5_000


class Group(MeasuredBoards):
    """Those of a variant's boards that have one value in a column. None is an empty cell."""

    def __init__(self, grouping: "Grouping", position: int, value: object, boards: int) -> None:
        super().__init__()
        self.value, self.boards = value, boards
        self.columns, self.always_zero = grouping.data.columns, grouping.data.always_zero
        self._grouping, self._position = grouping, position

    @property
    def best(self) -> list[dict[str, Any]]:
        """Its highest-scoring boards, with those fields of a `BestBoard` that the rows have."""
        return self._grouping.best[self._position]

    def _find_moments(self, metrics: Sequence[Metric]) -> list[Moments]:
        return [each[self._position] for each in self._grouping.moments(metrics)]

    def _find_histogram(self, metric: Metric) -> tuple[Histogram, bool]:
        histograms, is_rounded = self._grouping.value_counts(metric)
        return histograms[self._position], is_rounded

    def _count_repeats(self) -> float:
        return self._grouping.repeats[self._position]


class Grouping:
    """A variant's `groups`, in the order of their values. A pass over the rows serves them all."""

    def __init__(self, data: VariantData, column: str) -> None:
        _require_groupable(data, column)
        self.data, self._column = data, column
        self._categories = data.categories(column)
        self._moments: dict[Metric, list[Moments]] = {}
        self._value_counts: dict[Metric, ValueCounts] = {}
        self._keys, self._sizes = self._find_values()
        values = self._python_values()
        self.groups = [Group(self, n, values[n], size) for n, size in enumerate(self._sizes)]

    def moments(self, metrics: Sequence[Metric]) -> list[list[Moments]]:
        """Return each metric's moments in each group."""
        missing = [metric for metric in metrics if metric not in self._moments]
        self.data.require_rows_of(missing, "Grouping")

        def sums(groups: Integers, numbers: Numbers, _boards: range) -> list[GroupedMoments]:
            each = (metric.values(numbers, len(groups)) for metric in missing)
            return [GroupedMoments.of(groups, values, len(self._sizes)) for values in each]

        if missing:
            parts = self._scan(columns_of(missing), sums)
            totals = next(parts)
            for part in parts:
                totals = list(map(GroupedMoments.joined, totals, part))
            self._moments |= {m: total.each() for m, total in zip(missing, totals, strict=True)}
        return [self._moments[metric] for metric in metrics]

    def value_counts(self, metric: Metric) -> ValueCounts:
        def scan(count: Callable[[Integers, Values], pa.Table]) -> Iterator[pa.Table]:
            def work(groups: Integers, numbers: Numbers, _boards: range) -> pa.Table:
                return count(groups, metric.values(numbers, len(groups)))

            return self._scan(metric.expression.columns, work)

        if metric not in self._value_counts:
            self.data.require_rows_of([metric], "Grouping")
            self._value_counts[metric] = count_values(scan, self.repeats)
        return self._value_counts[metric]

    @cached_property
    def repeats(self) -> list[float]:
        if self.data.repeats == 1:
            return [1.0] * len(self._sizes)
        blocks = sample_blocks(self.data.spans)
        sample = [(self._groups_of(block), self.data.board_keys(block)) for block in blocks]
        return repeats_in_groups(sample, self._sizes)

    @cached_property
    def best(self) -> list[list[dict[str, Any]]]:
        """Each group's best boards, best first. Only their rows are read whole."""
        groups, _, positions = self._highest_scores()
        names = [name for name in BestBoard._fields if name in self.data.every_column]
        ordered = np.sort(positions)

        def read(piece: range) -> dict[int, dict[str, Any]]:
            wanted = ordered[slice(*np.searchsorted(ordered, [piece.start, piece.stop]))]
            if not len(wanted):
                return {}
            rows = self.data.cells(names, range(wanted[0], wanted[-1] + 1)).take(wanted - wanted[0])
            return dict(zip(wanted.tolist(), rows.to_pylist(), strict=True))

        rows: dict[int, dict[str, Any]] = {}
        pieces = cut_into_pieces(self.data.spans, len(names))
        for found in each_piece(read, pieces, self.data.reading):
            rows |= found
        best: list[list[dict[str, Any]]] = [[] for _ in self._sizes]
        for group, position in zip(groups.tolist(), positions.tolist(), strict=True):
            best[group].append(rows[position])
        return best

    def _highest_scores(self) -> tuple[Values, ...]:
        """Return the group, the score and the position of each group's best boards."""
        to_beat = np.full(len(self._sizes), -np.inf)  # from earlier pieces, which win ties

        def highest(groups: Integers, numbers: Numbers, boards: range) -> tuple[Values, ...]:
            scores = numbers("score")
            at = np.flatnonzero(scores > to_beat[groups])
            return _first_of_each_group(groups[at], scores[at], boards.start + at)

        found: tuple[Values, ...] = (np.zeros(0, np.int64),) * 3
        for part in self._scan(["score"], highest):
            found = _first_of_each_group(*map(np.concatenate, zip(found, part, strict=True)))
            groups, scores, _ = found
            is_last = groups[BEST_BOARDS - 1 :] == groups[: max(len(groups) - BEST_BOARDS + 1, 0)]
            last = np.flatnonzero(is_last) + BEST_BOARDS - 1
            to_beat[groups[last]] = scores[last]
        return found

    def _scan(
        self, columns: Collection[str], work: Callable[[Integers, Numbers, range], T]
    ) -> Iterator[T]:
        return self.data.scan(
            columns, lambda numbers, boards: work(self._groups_of(boards), numbers, boards)
        )

    def _groups_of(self, boards: range) -> Integers:
        positions = pc.index_in(self._read_keys(boards), value_set=self._keys)
        groups: Integers = positions.to_numpy().astype(np.int64)
        return groups

    def _read_keys(self, boards: range) -> pa.Array:
        """Read the column in a form that Arrow can compare. NaN is an empty cell."""
        cells = self.data.cells([self._column], boards)[0].combine_chunks()
        if isinstance(cells, pa.DictionaryArray):
            cells = cells.dictionary_decode() if self._categories is None else cells.indices
        if isinstance(cells, pa.ExtensionArray):
            cells = cells.storage
        if pa.types.is_nested(cells.type):
            raise InputError(f"--by: {self._column} holds lists or tables. Name a plain column.")
        if pa.types.is_floating(cells.type):
            cells = cells.cast("float32") if cells.type == "float16" else cells
            cells = pc.if_else(pc.is_nan(cells), None, pc.add(cells, 0.0))  # and -0.0 is 0.0
        return cells

    def _find_values(self) -> tuple[pa.Array, list[int]]:
        """Return the column's values in order, and each one's boards. Refuse too many at once."""

        def count(boards: range) -> pa.Table:
            return pa.Table.from_struct_array(self._read_keys(boards).value_counts())

        total = None
        for part in each_piece(count, cut_into_pieces(self.data.spans, 4), self.data.reading):
            both = part if total is None else pa.concat_tables([total, part])
            sums = both.group_by("values", use_threads=False).aggregate([("counts", "sum")])
            total = pa.table([sums["values"], sums["counts_sum"]], schema=part.schema)
            if len(total) > MAX_GROUPS:
                raise InputError(
                    f"--by: {self._column} has more than {MAX_GROUPS:,} different values, which is "
                    "the limit. Group by a column with fewer, or use `bogglelab sql`."
                )
        if total is None:
            return pa.array([]), []
        total = total.sort_by("values")
        return total["values"].combine_chunks(), total["counts"].to_pylist()

    def _python_values(self) -> list[object]:
        if not self._sizes:
            return []
        if (categories := self._categories) is not None:
            return [None if at is None else categories[at] for at in self._keys.to_pylist()]
        keys, kind = self._keys, self.data.cells([self._column], self.data.spans[0][:1])[0].type
        if isinstance(kind, pa.BaseExtensionType):
            keys = pa.ExtensionArray.from_storage(kind, keys)
        values = to_series(pa.chunked_array([keys])).tolist()
        return [value if key.is_valid else None for value, key in zip(values, keys, strict=True)]


def _require_groupable(data: VariantData, column: str) -> None:
    if column not in data.every_column:
        raise InputError(
            f'--by: there is no column "{column}". Choose from: {quote_names(data.every_column)}.'
        )
    data.require_rows_of([data.metrics[column]] if column in data.metrics else [], "Grouping")


def _first_of_each_group(groups: Values, scores: Values, positions: Values) -> tuple[Values, ...]:
    """Sort by group and then best first, and keep only the first few of each group."""
    order = np.lexsort((-scores, groups))  # which is stable, so the earliest of equals leads
    ranks = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    kept = order[ranks < BEST_BOARDS]
    return groups[kept], scores[kept], positions[kept]
