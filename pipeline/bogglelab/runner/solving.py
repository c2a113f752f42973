"""A variant's boards, from their ids to a file of rows."""

from collections.abc import Callable, Iterable, Iterator
from typing import IO, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from bogglelab.game.board import Boards, Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.sources import BoardFile
from bogglelab.generate.rolling import Roller
from bogglelab.results.arrays import Integers, to_arrow, to_numpy
from bogglelab.results.rows import RowBuilder
from bogglelab.results.tally import Tally
from bogglelab.runner.sizes import batches
from bogglelab.settings.resolved import Variant
from bogglelab.solver.engine import Method, Solver
from bogglelab.store.manifest import Entry, Output
from bogglelab.store.parquet import Receipt, write_parquet
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import WordCounts
from bogglelab.store.tiles import StoredBoards

_LONG_JOB_BOARDS = 20_000
_MOST_LISTED_WORDS = 500_000  # at a time, which bounds the memory of `words = true`


class BoardSource(Protocol):
    def boards(self, start: int, stop: int) -> Boards: ...


def source_of(variant: Variant, storage: Storage) -> BoardSource:
    if isinstance(variant.source, BoardFile):
        return StoredBoards(storage, variant.source)
    assert variant.seed is not None
    return Roller(variant.source, variant.seed)


class Written(NamedTuple):
    tally: Tally
    word_counts: WordCounts
    receipt: Receipt


class RowMaker:
    """It takes a moment to build, so variants with the same rules share one."""

    def __init__(self, rules: Rules, output: Output, method: Method = "auto") -> None:
        self.rules, self.output = rules, output
        self._solver = Solver(rules, method)
        self._builder = RowBuilder(rules.words)
        self._prepared_for: tuple[Shape, TileSet] | None = None

    def write(
        self, file: IO[bytes], entry: Entry, batches_of_boards: Iterable[tuple[Integers, Boards]]
    ) -> Written:
        tally, word_boards = Tally(), np.zeros(len(self.rules.words), np.int64)

        def tables() -> Iterator[pa.Table]:
            nonlocal tally
            for ids, boards in batches_of_boards:
                self._prepare(entry, boards)
                rows = self.solve(ids, boards, word_boards)
                tally += Tally.of(rows)
                yield from self.as_stored(rows, boards, entry)

        receipt = write_parquet(file, self.output.schema, tables(), self.output.footer)
        return Written(tally, WordCounts.of(word_boards), receipt)

    def solve(self, ids: Integers, boards: Boards, word_boards: Integers | None = None) -> pa.Table:
        return self._builder.table(ids, boards, self._solver.score(boards, word_boards=word_boards))

    def as_stored(self, rows: pa.Table, boards: Boards, entry: Entry) -> Iterator[pa.Table]:
        """The rows to keep, with the columns that this run adds to them."""
        if self.output.keep:
            kept = self._kept(rows)
            rows, boards = rows.take(to_arrow(kept)), boards.take(kept)
        for piece in self._with_words(rows, boards) if self.output.words else [rows]:
            columns = [*piece.columns, *self.output.label_columns(entry, len(piece))]
            yield pa.Table.from_arrays(columns, schema=self.output.schema)

    def _prepare(self, entry: Entry, boards: Boards) -> None:
        """Left to itself, the solver starts slowly, in case the job is a short one."""
        kind = boards.shape, boards.tiles
        if kind != self._prepared_for and entry.count >= _LONG_JOB_BOARDS:
            self._solver.prepare(boards)
            self._prepared_for = kind

    def _kept(self, rows: pa.Table) -> Integers:
        within = np.ones(len(rows), np.bool_)
        for column, low, high in self.output.keep:
            values = to_numpy(rows[column])
            if low is not None:
                within &= values >= low
            if high is not None:
                within &= values <= high
        return np.flatnonzero(within)

    def _with_words(self, rows: pa.Table, boards: Boards) -> Iterator[pa.Table]:
        """Solving again costs little beside listing, and the counts say how much will fit."""
        piece_of_row = np.cumsum(to_numpy(rows["word_count"])) // _MOST_LISTED_WORDS
        starts = np.flatnonzero(np.diff(piece_of_row, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(rows)], strict=False):
            found = self._solver.score(boards.take(slice(start, stop)), words=True).words
            assert found is not None
            yield rows.slice(start, stop - start).append_column(
                "words", self._builder.word_lists(found)
            )


def numbered_batches(
    variant: Variant, source: BoardSource, start: int, stop: int, pause: Callable[[], None]
) -> Iterator[tuple[Integers, Boards]]:
    """`pause` is called before each batch, and may raise to abandon the rest."""
    for first, end in batches(variant, start, stop):
        pause()
        yield np.arange(first, end), source.boards(first, end)
