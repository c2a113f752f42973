"""The variants of a run folder, and the opening of any run or table that a user asks about."""

import logging
import posixpath
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias, cast
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa

from bogglelab.analysis.measured_boards import LENGTHS
from bogglelab.analysis.repeats import SAMPLE_BOARDS, mean_repeats, sample_blocks
from bogglelab.analysis.stored_rows import (
    RunLocation,
    numbers_of,
    read_range,
    read_rows,
    read_typed,
)
from bogglelab.analysis.variant_data import VariantData, label_of
from bogglelab.config.keywords import FilePath
from bogglelab.config.stored import Difference
from bogglelab.game.arrays import Integers
from bogglelab.game.arrow_arrays import to_arrow
from bogglelab.game.board import Boards, Shape
from bogglelab.game.codec import decode_boards
from bogglelab.game.sources import BoardFile
from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.readers.dataframes import ArrowData, is_table, to_pandas
from bogglelab.results.conditions import Range
from bogglelab.results.estimates import moments_from_sums
from bogglelab.results.expressions import Values
from bogglelab.results.metrics import STANDARD, Metric
from bogglelab.results.moments import Moments
from bogglelab.results.tally import Histogram, Tally
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import ManifestEntry
from bogglelab.store.shards import ranges_of

if TYPE_CHECKING:
    import pandas as pd

RunOrFrame: TypeAlias = "FilePath | pd.DataFrame | ArrowData"

# The variants of a run often share one file of boards, whose repeats are then counted once.
_REPEATS: WeakKeyDictionary[RunFolder, dict[object, float]] = WeakKeyDictionary()

log = logging.getLogger(__name__)


class RunVariant(VariantData):
    """One variant of a run, as far as it has got. Its boards are counted by their ids."""

    def __init__(self, folder: RunFolder, entry: ManifestEntry, label: str) -> None:
        super().__init__()
        self.folder, self.entry, self.label = folder, entry, label
        self.index, self.planned, self.boards = entry.index, entry.count, folder.boards_of(entry)
        self.shards = folder.finished(entry)
        self.spans = [range(*bounds) for bounds in ranges_of(self.shards)]
        self.kept = kept_note(folder)
        output, settings = folder.manifest.output, entry.settings
        self.labels = {name: entry.labels.get(name) for name in output.label_types}
        self.phrases, self.metrics = settings.phrases, folder.manifest.metrics
        self.columns = [column.name for column in output.columns if column.is_numeric]
        self.every_column = [
            *(column.name for column in output.columns),
            *self.labels,
            *self.metrics,
        ]
        if folder.manifest.race:
            self.stopped_early = folder.manifest.is_stopped_early(entry)
        self.averaged = [column.name for column in output.columns if column.tally == "mean"]
        tallied = [column.name for column in output.columns if column.tally == "histogram"]
        others = [name for name in tallied if name not in (*STANDARD, *LENGTHS, "longest_length")]
        self.run, self.summarised = str(folder), [*STANDARD, *others]
        is_allowed = settings.rules.allows_length(np.arange(1, MAX_WORD_LETTERS + 1))
        by_column = np.split(is_allowed, range(1, len(LENGTHS)))
        self.always_zero = [n for n, some in zip(LENGTHS, by_column, strict=True) if not some.any()]
        source = settings.source
        self.draws = frozenset([source.digest if isinstance(source, BoardFile) else settings.seed])

    @cached_property
    def tally(self) -> Tally:
        return self.folder.tally(self.entry)

    @property
    def aliases(self) -> set[str | None]:
        path = str(self.folder).rstrip("/")
        return {self.name, path, f"{path}/", run_name(self.folder)}

    @property
    def summary_extras(self) -> dict[str, Any]:
        best = self.tally.best[0].board if self.boards else None
        extras = {"best_board": best, "boards_planned": self.planned, "settings": self.description}
        if self.stopped_early is not None:
            extras["stopped_early"] = self.stopped_early
        return extras

    def is_ruled_out_on(self, metric: Metric) -> bool:
        survivors = self.folder.manifest.survivors_on(metric)
        return survivors is not None and self.index not in survivors

    def changes_to(self, other: VariantData) -> list[Difference]:
        if not isinstance(other, RunVariant):
            return super().changes_to(other)
        changes = self.entry.settings.differences(other.entry.settings)
        if self.planned != other.planned and not (self.stopped_early or other.stopped_early):
            changes.append(Difference("boards.count", f"{self.planned:,}", f"{other.planned:,}"))
        return changes

    def numbers(self, columns: Iterable[str], boards: range) -> dict[str, Values]:
        rows = read_range(self.folder, self.shards, list(columns), boards)
        return {name: numbers_of(rows[name]) for name in rows.column_names}

    def cells(self, columns: Sequence[str], boards: range) -> pa.Table:
        def read(stored: list[str]) -> pa.Table:
            return read_range(self.folder, self.shards, stored, boards)

        return read_typed(self.folder, columns, read)

    def board_keys(self, boards: range) -> pa.ChunkedArray:
        return read_range(self.folder, self.shards, ["board"], boards)["board"]

    def scored_boards(self, boards: range, chosen: Integers) -> tuple[Iterable[Boards], Values]:
        rows = read_range(self.folder, self.shards, ["board", "score"], boards)
        rows = rows.take(to_arrow(chosen))
        return [decode_boards(rows["board"].combine_chunks())], numbers_of(rows["score"])

    def topology(self, shape: Shape) -> Topology:
        return self.entry.settings.rules.topology(shape)

    def tallied_histogram(self, column: str) -> Histogram | None:
        return self.tally.histogram(column)

    def tallied_moments(self, metric: Metric) -> Moments | None:
        column = metric.expression.text
        if column in self.columns and self.tally.histogram(column) is not None:
            return self.distribution(column).moments
        if column in LENGTHS:  # format 1 has only their sums
            sums = self.tally.sums[column]
            return moments_from_sums(self.boards, sums.total, sums.squares)
        return self.tally.metric(metric.expression)

    def _count_repeats(self) -> float:
        if self.entry.settings.source.is_random:
            return 1.0
        counted, key = _REPEATS.setdefault(self.folder, {}), (self.draws, tuple(self.spans))
        if key not in counted:
            repeats = self._repeats_among_kept() if self.kept else self._repeats_in_sample()
            counted[key] = self._announce(repeats)
        return counted[key]

    def _repeats_in_sample(self) -> float:
        return mean_repeats(list(map(self.board_keys, sample_blocks(self.spans))), self.boards)

    def _repeats_among_kept(self) -> float:
        """Count the repeats in the first rows that were kept, since no others can be read."""
        texts, rows = [], 0
        for table in read_rows(self.folder, self.shards, ["board"], None):
            texts.append(table["board"])
            rows += len(table)
            if rows >= SAMPLE_BOARDS:
                break
        return mean_repeats(texts, rows)


def open_variants(*runs: "RunOrFrame | RunFolder") -> list[VariantData]:
    """Open every variant of every run or DataFrame, in order. Warns of an unfinished run."""
    variants: list[VariantData] = []
    alone = len(runs) == 1
    for number, run in enumerate(runs, 1):
        if is_table(run):
            from bogglelab.analysis.frame_variants import frame_variants  # which imports pandas

            name = "DataFrame" if alone else f"DataFrame {number}"
            variants += frame_variants(to_pandas(run), name, alone=alone)
        else:
            variants += variants_of(open_run(cast(RunLocation, run)), alone=alone)
    return variants


def variants_of(run: RunLocation, *, alone: bool = True) -> list[RunVariant]:
    """Every variant of a run, in order. Unless it is `alone`, their labels name the run too."""
    folder = RunFolder.open(run)
    return [
        RunVariant(folder, entry, label_of(str(folder), entry.name, alone=alone))
        for entry in folder.entries
    ]


def open_run(run: RunLocation) -> RunFolder:
    """Open a run for an answer from its tallies, and say so if they are incomplete."""
    folder = RunFolder.open(run)
    if note := unfinished_note(folder):
        log.warning(note)
    return folder


def unfinished_note(folder: RunFolder) -> str | None:
    """Say how much of an unfinished run an answer covers, or return None for a finished one."""
    if folder.is_finished:
        return None
    if folder.manifest.awaits_look:
        return f"{folder} is unfinished: this covers its {folder.boards_done:,} boards so far."
    done, planned = folder.boards_done, folder.manifest.boards
    return f"{folder} is unfinished: this covers {done:,} of its {planned:,} boards."


def kept_note(folder: RunFolder) -> str | None:
    """Say which rows a run kept, or return None if it kept them all."""
    if keep := folder.manifest.output.keep:
        terms = " and ".join([*map(_in_words, keep.ranges), *keep.expression_texts])
        return f'The run "{run_name(folder)}" kept only the rows with {terms}'
    return None


def run_name(folder: RunFolder) -> str:
    """The last part of the folder's path."""
    return posixpath.basename(posixpath.normpath(folder.storage.root))


def _in_words(bounds: Range) -> str:
    column, low, high = bounds
    if low is None:
        return f"any {column}" if high is None else f"{column} up to {high:,}"
    return f"{column} {low:,} or more" if high is None else f"{column} {low:,} to {high:,}"
