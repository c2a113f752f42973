"""Computing one shard: from board ids to a committed file of rows."""

import gc
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import IO, TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from bogglelab.errors import RunError
from bogglelab.game.board import Boards, Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.sources import BoardFile
from bogglelab.results.arrays import Integers
from bogglelab.results.columns import extras_for
from bogglelab.results.expressions import Expression
from bogglelab.results.rows import Solved
from bogglelab.results.tally import Tally
from bogglelab.runner.plan import batches
from bogglelab.settings.resolved import Variant
from bogglelab.store.heartbeats import heartbeat_name
from bogglelab.store.inputs import load_variant
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import Entry, Output
from bogglelab.store.parquet import Receipt, write_parquet
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import Tallies, WordCounts
from bogglelab.store.tiles import StoredBoards

if TYPE_CHECKING:  # Numba is imported late, since a parent of workers needs none
    from bogglelab.solver.engine import Method

_LONG_JOB_BOARDS = 20_000
_MOST_LISTED_WORDS = 500_000  # at a time, which bounds the memory of `words = true`


class Task(NamedTuple):
    """All that a worker needs, which is little: the words and boards are in the run folder."""

    location: str
    owner: str  # of the heartbeat of the process that asks
    output: Output
    entry: Entry
    shard: Shard
    metrics: tuple[Expression, ...] = ()


def run_shard(task: Task, pause: Callable[[], None] = lambda: None) -> None:
    """Solve one range of boards and commit it to the run folder."""

    storage = _cache.storage_for(task)
    require_owner(storage, task.owner)
    variant, maker = _cache.tools_for(task, storage)
    source = source_of(variant, storage)
    boards = numbered_batches(variant, source, task.shard.start, task.shard.stop, pause)
    with storage.writing(task.output.name_of(task.shard)) as file:
        written = maker.write(file, task.entry, boards)
        require_owner(storage, task.owner)
        Tallies(storage, task.entry).write(task.shard, *written)


def require_owner(storage: Storage, owner: str) -> None:
    """Keeps rows off the wrong disk, and a forgotten task out of a run that has started over."""
    if not storage.exists(heartbeat_name(owner)):
        raise RunError(
            f"A worker cannot see the run in {storage.location}. Every worker needs that folder, "
            "on a shared disk or in S3, and it must stay in place during the run."
        )


class _WorkerCache(threading.local):
    """What a worker built for its last shard, and no more, so that its memory stays level."""

    storage: tuple[str, Storage] | None = None
    maker: tuple[object, "RowMaker"] | None = None

    def storage_for(self, task: Task) -> Storage:
        if self.storage is None or self.storage[0] != task.owner:
            self.storage = task.owner, storage_at(task.location, task.owner)
        return self.storage[1]

    def tools_for(self, task: Task, storage: Storage) -> tuple[Variant, "RowMaker"]:

        key = task.entry.settings.rules, task.output, task.metrics
        if self.maker is None or self.maker[0] != key:
            release_tools()  # before the next are built
            self.maker = (
                key,
                RowMaker(
                    load_variant(storage, task.entry).rules, task.output, metrics=task.metrics
                ),
            )
        maker = self.maker[1]
        return task.entry.settings.with_rules(maker.rules), maker


_cache = _WorkerCache()


def release_tools() -> None:
    if _cache.maker:
        _cache.maker = None
        gc.collect()


class BoardSource(Protocol):
    def boards(self, start: int, stop: int) -> Boards: ...


def source_of(variant: Variant, storage: Storage) -> BoardSource:
    from bogglelab.generate.rolling import Roller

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

    def __init__(
        self,
        rules: Rules,
        output: Output,
        method: "Method" = "auto",
        metrics: tuple[Expression, ...] = (),
    ) -> None:
        from bogglelab.solver.engine import Solver

        self.rules, self.output = rules, output
        self._metrics = metrics
        used = [column.name for column in output.columns] + [*output.keep.columns]
        used += [name for metric in metrics for name in metric.columns]
        self._solver = Solver(rules, method, *filter(None, [extras_for(used)]))
        self._prepared_for: tuple[Shape, TileSet] | None = None

    def write(
        self, file: IO[bytes], entry: Entry, batches_of_boards: Iterable[tuple[Integers, Boards]]
    ) -> Written:
        tally, word_boards = Tally(), np.zeros(len(self.rules.words), np.int64)

        def tables() -> Iterator[pa.Table]:
            nonlocal tally
            for ids, boards in batches_of_boards:
                self._prepare(entry, boards)
                solved = self.solve(ids, boards, word_boards)
                tally += Tally.of(solved, self.output.columns, self._metrics)
                yield from self.as_stored(solved, entry)

        receipt = write_parquet(file, self.output.schema, tables(), self.output.footer)
        return Written(tally, WordCounts.of(word_boards), receipt)

    def solve(self, ids: Integers, boards: Boards, word_boards: Integers | None = None) -> Solved:
        return Solved(ids, boards, self._solver.score(boards, word_boards=word_boards), self.rules)

    def as_stored(self, solved: Solved, entry: Entry) -> Iterator[pa.Table]:
        """The rows to keep, with an experiment's labels. A dropped board is never spelled out."""
        output = self.output
        if output.keep:
            solved = solved.take(np.flatnonzero(output.keep.mask(solved.numbers, len(solved))))
        for piece in self._with_words(solved) if output.words else [solved]:
            columns = [
                *piece.table(output.columns).columns,
                *output.label_columns(entry, len(piece)),
            ]
            yield pa.Table.from_arrays(columns, schema=output.schema)

    def _prepare(self, entry: Entry, boards: Boards) -> None:
        """Left to itself, the solver starts slowly, in case the job is a short one."""
        kind = boards.shape, boards.tiles
        if kind != self._prepared_for and entry.count >= _LONG_JOB_BOARDS:
            self._solver.prepare(boards)
            self._prepared_for = kind

    def _with_words(self, solved: Solved) -> Iterator[Solved]:
        """Solve again, listing words. That costs little, and the counts say how much will fit."""
        piece_of_row = np.cumsum(solved.numbers("word_count")) // _MOST_LISTED_WORDS
        starts = np.flatnonzero(np.diff(piece_of_row, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(solved)], strict=False):
            piece = solved.take(np.arange(start, stop))
            yield piece.under(self.rules, self._solver.score(piece.boards, words=True))


def numbered_batches(
    variant: Variant, source: BoardSource, start: int, stop: int, pause: Callable[[], None]
) -> Iterator[tuple[Integers, Boards]]:
    """`pause` is called before each batch, and may raise to abandon the rest."""
    for first, end in batches(variant, start, stop):
        pause()
        yield np.arange(first, end), source.boards(first, end)
