"""Computing shards: from a range of board ids to committed files of rows."""

import gc
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import IO, TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from bogglelab.config.stored import StoredVariant
from bogglelab.errors import InputError, RunError
from bogglelab.game.arrow_arrays import Integers
from bogglelab.game.board import Boards, Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.sources import BoardFile
from bogglelab.game.words import WordList
from bogglelab.results.columns import extras_for
from bogglelab.results.expressions import Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.tally import Tally
from bogglelab.runner.plan import KEPT_SOLVERS, KEPT_WORDS, batches
from bogglelab.solver.limits import Pause, TooManyPathsError, no_pause
from bogglelab.store.board_copy import FileBoards, StoredBoards
from bogglelab.store.heartbeats import heartbeat_name
from bogglelab.store.inputs import load_word_list
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import ManifestEntry, RowFormat
from bogglelab.store.parquet import ParquetWriter
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import TallyFiles, WordCounts

if TYPE_CHECKING:  # Numba is imported late, since a parent of workers needs none
    from bogglelab.solver.solver import Method

_LONG_JOB_BOARDS = 20_000
_MOST_LISTED_WORDS = 500_000  # at a time, which bounds the memory of `words = true`


class Task(NamedTuple):
    """One range of ids, for variants that share their boards. The words are in the run folder."""

    location: str
    owner: str  # of the heartbeat of the process that asks
    output: RowFormat
    metrics: tuple[Expression, ...]
    entries: tuple[ManifestEntry, ...]
    start: int
    stop: int

    @property
    def shards(self) -> list[Shard]:
        return [Shard(entry.index, self.start, self.stop) for entry in self.entries]

    @property
    def boards(self) -> int:
        return (self.stop - self.start) * len(self.entries)


class ProgressUpdate(NamedTuple):
    """A worker's word that it has solved some boards of the task whose first shard this is."""

    shard: Shard
    boards: int
    moment: float  # by `time.monotonic`


class UnseenRunError(RunError):
    pass


class _AlreadyThereError(Exception):
    pass


def run_shards(task: Task, report: Callable[[ProgressUpdate], None] = lambda _: None) -> None:
    """Solve a task's boards, and commit a shard for each of its variants."""
    storage = _cache.storage_for(task)
    require_owner(storage, task.owner)
    maker, variant = _cache.maker_for(task, storage), task.entries[0].settings
    supply = BoardSupply(variant, storage)
    with ExitStack() as stack:
        files = [stack.enter_context(_committed(storage, task, maker, n)) for n in maker.positions]
        for start, stop in batches(variant, task.start, task.stop):
            batch = supply.batch(start, stop)
            if start == task.start and variant.count >= _LONG_JOB_BOARDS:
                maker.prepare(batch)
            done = (start - task.start) * len(files)
            report(ProgressUpdate(task.shards[0], done, time.monotonic()))
            maker.write(files, batch)


def compiling_jobs(task: Task) -> list[Callable[[], None]]:
    """The compiling that a long task needs, in halves that two workers can do side by side."""
    if task.entries[0].count < _LONG_JOB_BOARDS:
        return []
    return [partial(_compile_search, task), partial(_compile_the_rest, task)]


def _compile_search(task: Task) -> None:
    from bogglelab.solver.solver import compile_sieve

    variant = task.entries[0].settings
    rules, source = variant.rules.with_words(lambda _: WordList("")), variant.source
    compile_sieve(rules, source.shape, source.tiles, _extras(task.output, task.metrics))


def _compile_the_rest(task: Task) -> None:
    from bogglelab.generate.board_text import board_strings
    from bogglelab.solver.solver import compile_tries

    variant = task.entries[0].settings
    boards = BoardSupply(variant, _cache.storage_for(task)).batch(0, 1).boards
    board_strings(boards)
    compile_tries(variant.rules.with_words(lambda _: WordList("")), boards.shape, boards.tiles)


def require_owner(storage: Storage, owner: str) -> None:
    """Keep rows off the wrong disk, and a forgotten task out of a run that has started over."""
    if not storage.exists(heartbeat_name(owner)):
        raise UnseenRunError(
            f"A worker cannot see the run in {storage.location}. Every worker needs that folder, "
            "on a shared disk or in S3, and it must stay in place during the run."
        )


@contextmanager
def _committed(storage: Storage, task: Task, maker: "RowMaker", n: int) -> Iterator["ShardWriter"]:
    """The file of a task's nth variant. If the block ends well, its tallies and then it appear."""
    shard, tallies = task.shards[n], TallyFiles(storage, task.entries[n])
    name = task.output.name_of(shard)
    with suppress(_AlreadyThereError), storage.writing(name) as file:
        out = ShardWriter(file, task.output, task.entries[n], maker.rules[n], tallies.footer(shard))
        with out.rows:
            yield out
        require_owner(storage, task.owner)
        if storage.exists(name):  # with a receipt that our bytes, though of equal rows, may not fit
            raise _AlreadyThereError
        tallies.write(shard, out.tally, WordCounts.of(out.word_boards), out.rows.receipt)


class Batch(NamedTuple):
    ids: Integers
    boards: Boards
    carried: pa.Table = None  # the columns that came with the boards


class BoardSupply:
    """A variant's boards by position: rolled, or from its file. The run's copy is in `storage`."""

    def __init__(self, variant: StoredVariant, storage: Storage | None) -> None:
        from bogglelab.generate.roller import Roller

        self._variant, source = variant, variant.source
        self._boards: FileBoards | Roller
        if not isinstance(source, BoardFile):
            self._boards = Roller(source, variant.seed or 0)
        else:
            self._boards = StoredBoards(storage, source) if storage else FileBoards(source)

    def batch(self, start: int, stop: int) -> Batch:
        from bogglelab.generate.roller import with_bonuses

        origin, variant = self._boards, self._variant
        boards = origin.boards(start, stop)
        if not isinstance(origin, FileBoards):
            return Batch(np.arange(start, stop), boards)
        boards = with_bonuses(boards, variant.source, variant.seed, start)
        return Batch(origin.ids(start, stop), boards, origin.carried(start, stop))

    def with_ids(self, shard: Shard, ids: Sequence[int]) -> Batch:
        """A few of a shard's boards. A file's ids may have gaps, where rows were skipped."""
        positions = np.array(ids)
        if isinstance(self._boards, FileBoards):
            every = self._boards.ids(shard.start, shard.stop)
            positions = shard.start + np.searchsorted(every[:-1], positions)
        each = [self.batch(n, n + 1) for n in positions.tolist()]
        return Batch(
            np.concatenate([one.ids for one in each]),
            Boards.of([board for one in each for board in one.boards]),
            each[0].carried and pa.concat_tables(one.carried for one in each),
        )


class ShardWriter:
    """A shard in the making: its rows, its tally and how many boards held each word."""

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
    """Solves batches of boards under one or more sets of rules, and makes their rows."""

    def __init__(
        self,
        rules: Sequence[Rules],
        output: RowFormat,
        metrics: Iterable[Expression] = (),
        method: "Method" = "auto",
        pause: Pause = no_pause,
    ) -> None:
        from bogglelab.solver.solver import Solvers

        self.rules, self.positions = rules, range(len(rules))
        self._output, self._metrics, self._pause = output, tuple(metrics), pause
        self._solvers = Solvers(rules, method, _extras(output, self._metrics))
        self._prepared: set[tuple[Shape, TileSet]] = set()

    def prepare(self, batch: Batch) -> None:
        """Compile and build for a long job. Left to itself, the solver assumes a short one."""
        from bogglelab.generate.board_text import board_strings

        boards = batch.boards
        if (boards.shape, boards.tiles) not in self._prepared:
            with _boards_named(batch):
                self._solvers.prepare(boards, pause=self._pause)
            board_strings(boards.take(slice(1)))
            self._prepared.add((boards.shape, boards.tiles))

    def solve(
        self, batch: Batch, word_boards: Sequence[Integers] | None = None
    ) -> list[ScoredBatch]:
        with _boards_named(batch):
            scores = self._solvers.score(batch.boards, word_boards=word_boards, pause=self._pause)
        first = ScoredBatch(batch.ids, batch.boards, scores[0], self.rules[0], batch.carried)
        return list(map(first.under, self.rules, scores))

    def write(self, files: Sequence[ShardWriter], batch: Batch) -> None:
        """Add a batch to a shard for each set of rules."""
        each = self.solve(batch, [out.word_boards for out in files])
        for out, solved in zip(files, each, strict=True):
            out.tally += Tally.of(solved, self._output.columns, self._metrics)
            for table in self.as_stored(solved, out.entry):
                out.rows.write(table)

    def as_stored(self, solved: ScoredBatch, entry: ManifestEntry) -> Iterator[pa.Table]:
        """The rows to keep, with an experiment's labels. A dropped board is never spelled out."""
        output = self._output
        if output.keep:
            solved = solved.take(np.flatnonzero(output.keep.mask(solved.numbers, len(solved))))
        for piece in self._with_words(solved) if output.words else [solved]:
            columns = piece.table(output.columns).columns + output.label_columns(entry, len(piece))
            yield pa.Table.from_arrays(columns, schema=output.schema_to_write)

    def _with_words(self, solved: ScoredBatch) -> Iterator[ScoredBatch]:
        """Solve again, listing words. That costs little, and the counts say how much will fit."""
        piece_of_row = np.cumsum(solved.numbers("word_count")) // _MOST_LISTED_WORDS
        starts = np.flatnonzero(np.diff(piece_of_row, prepend=-1)).tolist()
        for start, stop in zip(starts, [*starts[1:], len(solved)], strict=False):
            piece = solved.take(np.arange(start, stop))
            # Variants that list their words never share a maker.
            [scores] = self._solvers.score(piece.boards, words=True, pause=self._pause)
            yield piece.under(solved.rules, scores)


def _extras(output: RowFormat, metrics: Iterable[Expression]) -> frozenset[str]:
    """What the solver must work out beyond the usual, for the rows, `keep` and the metrics."""
    used = [column.name for column in output.columns] + [*output.keep.columns]
    return extras_for(used + [name for metric in metrics for name in metric.columns])


@contextmanager
def _boards_named(batch: Batch) -> Iterator[None]:
    try:
        yield
    except TooManyPathsError as refusal:
        raise InputError(f"board_id {batch.ids[refusal.index]}: {refusal}") from None


class _WorkerCache(threading.local):
    """What a worker built for its last few tasks, and no more, so that its memory stays level."""

    def __init__(self) -> None:
        self.storage: tuple[str, Storage] | None = None
        self.makers: list[tuple[object, RowMaker]] = []  # the last used is last

    def storage_for(self, task: Task) -> Storage:
        if self.storage is None or self.storage[0] != task.owner:
            self.storage = task.owner, storage_at(task.location, task.owner)
        return self.storage[1]

    def maker_for(self, task: Task, storage: Storage) -> RowMaker:
        stored = [entry.settings.rules for entry in task.entries]
        key = stored, task.output, task.metrics
        self.makers.sort(key=lambda kept: kept[0] == key)
        if not self.makers or self.makers[-1][0] != key:
            self._make_room(sum(rules.dictionary.words for rules in stored))
            load = cache(partial(load_word_list, storage))
            rules = [each.with_words(load) for each in stored]
            self.makers.append((key, RowMaker(rules, task.output, task.metrics)))
        return self.makers[-1][1]

    def _make_room(self, words: int) -> None:
        def held() -> int:
            return sum(len(rules.dictionary) for _, maker in self.makers for rules in maker.rules)

        while self.makers and (len(self.makers) >= KEPT_SOLVERS or held() + words > KEPT_WORDS):
            del self.makers[0]
            gc.collect()


_cache = _WorkerCache()


def release_solvers() -> None:
    _cache.makers.clear()
