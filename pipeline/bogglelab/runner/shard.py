"""Computing shards: from a range of board ids to committed files of rows."""

import gc
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

from bogglelab.game.words import WordList
from bogglelab.results.columns import extras_for
from bogglelab.results.expressions import Expression
from bogglelab.runner.board_supply import BoardSupply
from bogglelab.runner.rows import RowMaker, ShardWriter, columns_needed
from bogglelab.runner.schedule import KEPT_SOLVERS, KEPT_WORDS, batches, work_per_board
from bogglelab.runner.tasks import ProgressUpdate, Report, no_report, require_owner
from bogglelab.store.inputs import load_word_list
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import ManifestEntry, RowFormat
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import TallyFiles, WordCounts

if TYPE_CHECKING:
    from bogglelab.solver.first_start import SievePart

_LONG_JOB_BOARDS = 20_000
_WORK_TO_SEARCH, _SECONDS_TO_SEARCH = 20_000_000, 40  # the work is in ordinary boards


class ShardTask(NamedTuple):
    """A range of ids to solve, for variants that share their boards. The folder has its words."""

    location: str
    owner: str  # of the heartbeat of the process that asks
    output: RowFormat
    metrics: tuple[Expression, ...]
    entries: tuple[ManifestEntry, ...]
    start: int
    stop: int
    is_race: bool = False  # whose plan is short so far, but will grow
    seconds_left: float = math.inf  # before the time limit

    @property
    def shards(self) -> list[Shard]:
        return [Shard(entry.index, self.start, self.stop) for entry in self.entries]

    @property
    def boards(self) -> int:
        return (self.stop - self.start) * len(self.entries)

    @property
    def name(self) -> str:
        return f"shard {self.shards[0].stem}"

    @property
    def is_in_long_job(self) -> bool:
        return self.is_race or self.entries[0].count >= _LONG_JOB_BOARDS

    @property
    def repays_search(self) -> bool:
        """Whether the job has enough boards and time left to gain by searching for a trie."""
        variant = self.entries[0].settings
        work = (variant.count - self.start) * work_per_board(variant)
        return work >= _WORK_TO_SEARCH and self.seconds_left >= _SECONDS_TO_SEARCH

    def run(self, report: Report) -> None:
        run_shards(self, report)

    def compiling_jobs(self) -> list[Callable[[], None]]:
        if not self.is_in_long_job:
            return []
        return [
            partial(_compile_sieve, self, "pass"),
            partial(_compile_sieve, self, "trie"),
            partial(_compile_boards, self),
            partial(_compile_sieve, self, "scoring"),
        ]

    def release(self) -> None:
        _worker_cache.makers.clear()


class _AlreadyThereError(Exception):
    """Another worker committed the shard first."""


def run_shards(task: ShardTask, report: Report = no_report) -> None:
    """Solve a task's boards, and commit a shard for each of its variants."""
    storage = _worker_cache.storage_for(task)
    require_owner(storage, task.owner)
    maker, variant = _worker_cache.maker_for(task, storage), task.entries[0].settings
    supply = BoardSupply(variant, storage)
    with ExitStack() as stack:
        files = [
            stack.enter_context(_committed(storage, task, maker, n))
            for n in range(len(task.entries))
        ]
        for start, stop in batches(variant, task.start, task.stop):
            batch = supply.batch(start, stop)
            if start == task.start and task.is_in_long_job:
                maker.prepare(batch)
                if task.repays_search:
                    maker.search_for_trie(batch)
            done = (start - task.start) * len(files)
            report(ProgressUpdate(task.name, done, time.monotonic()))
            maker.write(files, batch)


def _compile_sieve(task: ShardTask, part: "SievePart") -> None:
    from bogglelab.solver.first_start import compile_sieve

    variant = task.entries[0].settings
    rules, source = variant.rules.with_words(lambda _: WordList("")), variant.source
    extras = extras_for(columns_needed(task.output, task.metrics))
    compile_sieve(part, rules, source.shape, source.tiles, extras)


def _compile_boards(task: ShardTask) -> None:
    from bogglelab.generate.board_text import board_strings

    supply = BoardSupply(task.entries[0].settings, _worker_cache.storage_for(task))
    board_strings(supply.batch(0, 1).boards)


@contextmanager
def _committed(storage: Storage, task: ShardTask, maker: RowMaker, n: int) -> Iterator[ShardWriter]:
    """Open the file of a task's nth variant. If the block ends well, commit it."""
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


class _WorkerCache(threading.local):
    """What a worker built for its last few tasks, and no more, so that its memory stays level."""

    def __init__(self) -> None:
        self.storage: tuple[str, Storage] | None = None
        self.makers: list[tuple[object, RowMaker]] = []  # the last used is last

    def storage_for(self, task: ShardTask) -> Storage:
        if self.storage is None or self.storage[0] != task.owner:
            self.storage = task.owner, storage_at(task.location, task.owner)
        return self.storage[1]

    def maker_for(self, task: ShardTask, storage: Storage) -> RowMaker:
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


_worker_cache = _WorkerCache()
