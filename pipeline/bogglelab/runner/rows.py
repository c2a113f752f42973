"""From batches of boards to a shard's rows, tally and word counts."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, TYPE_CHECKING

import numpy as np
import pyarrow as pa

from bogglelab.game.board import BoardBatch, Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.results.expressions import Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.scorer import Scorer
from bogglelab.results.tally import Tally
from bogglelab.solver.limits import Pause, no_pause
from bogglelab.store.manifest import ManifestEntry, RowFormat
from bogglelab.store.parquet import ParquetWriter

if TYPE_CHECKING:
    from bogglelab.solver.solver import Method


class ShardWriter:
    """A shard while it is being written: its rows, its tally, and the boards with each word."""

    def __init__(
        self,
        file: IO[bytes],
        output: RowFormat,
        entry: ManifestEntry,
        rules: Rules,
        footer: dict[bytes, str],
    ) -> None:
        self.entry = entry
        self.rows = ParquetWriter(file, output.schema_to_write, output.footer | footer)
        self.tally = Tally()
        self.word_boards = np.zeros(len(rules.words), np.int64)


class RowMaker:
    """Makes the rows of a run, for one variant or for several that share their boards."""

    def __init__(
        self,
        rules: Sequence[Rules],
        output: RowFormat,
        metrics: Iterable[Expression] = (),
        method: "Method" = "auto",
        pause: Pause = no_pause,
    ) -> None:
        self.rules, self._output, self._metrics, self._pause = rules, output, tuple(metrics), pause
        self._scorer = Scorer(rules, columns_needed(output, self._metrics), method)
        self._prepared: set[tuple[Shape, TileSet]] = set()

    def prepare(self, batch: BoardBatch) -> None:
        """Compile and build for a long job on boards like these, unless that is done."""
        from bogglelab.generate.board_text import board_strings

        boards = batch.boards
        if (boards.shape, boards.tiles) not in self._prepared:
            self._scorer.prepare(batch, self._pause)
            board_strings(boards.take(slice(1)))
            self._prepared.add((boards.shape, boards.tiles))

    def search_for_trie(self, batch: BoardBatch) -> None:
        """After `prepare`, spend a few seconds on a quicker solver, unless that is done."""
        self._scorer.search_for_trie(batch, self._pause)

    def write(self, files: Sequence[ShardWriter], batch: BoardBatch) -> None:
        """Add a batch to the shard of each variant."""
        word_boards = [file.word_boards for file in files]
        each = self._scorer.score_each(batch, self._pause, word_boards=word_boards)
        for file, scored in zip(files, each, strict=True):
            file.tally += Tally.of(scored, self._output.columns, self._metrics)
            for table in self.as_stored(scored, file.entry):
                file.rows.write(table)

    def score(self, batch: BoardBatch) -> ScoredBatch:
        """Score a batch for the first variant, and leave its words unlisted."""
        return self._scorer.score_each(batch, self._pause)[0]

    def as_stored(self, scored: ScoredBatch, entry: ManifestEntry) -> Iterator[pa.Table]:
        """Yield the rows to keep, with an experiment's labels."""
        output = self._output
        if output.keep:  # first, so that no text is made for a board that is dropped
            scored = scored.take(np.flatnonzero(output.keep.mask(scored.numbers, len(scored))))
        # Variants that list their words never share a maker.
        for piece in self._scorer.with_words(scored, self._pause) if output.words else [scored]:
            columns = piece.table(output.columns).columns + output.label_columns(entry, len(piece))
            yield pa.Table.from_arrays(columns, schema=output.schema_to_write)


def columns_needed(output: RowFormat, metrics: Iterable[Expression]) -> list[str]:
    """List the columns that a run's rows, its `keep` and its metrics use."""
    in_metrics = [name for metric in metrics for name in metric.columns]
    return [*(column.name for column in output.columns), *output.keep.columns, *in_metrics]
