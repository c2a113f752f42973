"""`verify`: checks that a run's files are what it wrote, and that its answers are right."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
import pyarrow as pa

from bogglelab.config.keywords import FilePath
from bogglelab.config.stored import Json
from bogglelab.game.arrow_arrays import to_arrow
from bogglelab.game.board import BoardBatch
from bogglelab.game.sources import BoardFile
from bogglelab.results.tally import BestBoard
from bogglelab.runner.board_supply import BoardSupply
from bogglelab.runner.rows import RowMaker
from bogglelab.runner.schedule import batches, work_per_board
from bogglelab.store import board_copy, tallies
from bogglelab.store.claim import set_aside
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.inputs import load_word_list
from bogglelab.store.locations import storage_at
from bogglelab.store.manifest import ManifestEntry, require_unchanged
from bogglelab.store.shard_files import are_equal, check_shard, holds_exactly, open_shard
from bogglelab.store.shards import Shard
from bogglelab.store.source_runs import misplaced_files
from bogglelab.store.storage import Storage
from bogglelab.store.word_table import WORD_TABLE, check_word_table, covered_boards

_SHARDS_SAMPLED = 24
_BOARDS_SAMPLED = 2_400


@dataclass(frozen=True)
class Fault:
    """A file of the run, and what is wrong with it."""

    file: str
    problem: str
    spoils: tuple[str, ...] = field(default=(), repr=False)  # what a repair sets aside, in order


@dataclass
class Verification:
    """What `verify` checked, and what it found."""

    folder: RunFolder = field(repr=False)
    faults: list[Fault] = field(default_factory=list)
    shards_checked: int = 0
    boards_solved_again: int = 0
    repaired: bool = False

    @property
    def sound(self) -> bool:
        return not self.faults

    @property
    def boards_done(self) -> int:
        return self.folder.boards_done

    @property
    def boards_total(self) -> int:
        return self.folder.manifest.boards

    def to_json(self) -> Json:
        return {
            "sound": self.sound,
            "faults": [{"file": fault.file, "problem": fault.problem} for fault in self.faults],
            "repaired": self.repaired,
            "shards_checked": self.shards_checked,
            "boards_solved_again": self.boards_solved_again,
            "boards_done": self.boards_done,
            "boards_total": self.boards_total,
        }


def verify_run(run: FilePath, *, repair: bool = False) -> Verification:
    """Check a run. With `repair`, set its damaged files aside for the next `run` to refill."""
    storage = storage_at(run)
    result = _check_run(storage)
    if repair and result.faults:
        spoiled = (name for fault in result.faults for name in fault.spoils)
        set_aside(storage, filter(storage.exists, spoiled))
        sums = storage.names_like(tallies.SUMS, tallies.TALLY_NAME)
        storage.delete([WORD_TABLE, *sums])  # only sums are deleted
        result.repaired = True
    return result


@contextmanager
def _recording_damage(result: Verification, *also_spoiled: str) -> Iterator[None]:
    try:
        yield
    except DamageError as error:
        spoils = tuple(dict.fromkeys([*also_spoiled, error.name]))
        result.faults.append(Fault(error.name, error.fault, spoils))


def _check_run(storage: Storage) -> Verification:
    """Check a run, even a live one. What vouches for a file is read before the file is sought."""
    manifest = RunFolder.at(storage).manifest
    require_unchanged(storage, manifest)
    names = storage.names(manifest.output.folder)
    result = Verification(RunFolder.at(storage))
    covered = [0] * len(result.folder.entries)
    with _recording_damage(result):
        covered = covered_boards(storage, result.folder.manifest)
    _check_inputs(result)
    has_inputs = all(fault.file == WORD_TABLE for fault in result.faults)
    for name, problem in misplaced_files(result.folder, covered, names):
        result.faults.append(Fault(name, problem, (name,)))
    sound = _check_shards(result)
    if has_inputs:
        _solve_again(result, sound)
    if not result.faults and covered == [entry.count for entry in result.folder.entries]:
        with _recording_damage(result):
            check_word_table(result.folder)
    return result


def _check_inputs(result: Verification) -> None:
    storage, entries = result.folder.storage, result.folder.entries
    for digest in dict.fromkeys(d for entry in entries for d in entry.settings.rules.digests):
        with _recording_damage(result):
            load_word_list(storage, digest)
    for source in dict.fromkeys(entry.settings.source for entry in entries):
        if isinstance(source, BoardFile):
            with _recording_damage(result, board_copy.index_name(source)):
                board_copy.StoredBoards(storage, source).check()


def _check_shards(result: Verification) -> dict[Shard, bool]:
    """Find the sound shards, and whether each has exactly the bytes of its receipt."""
    folder, sound = result.folder, {}
    for entry in folder.entries:
        for shard in folder.finished(entry):
            result.shards_checked += 1
            with _recording_damage(result, *_files_of(folder, shard)):
                folder.tallies(shard).read(shard)
                sound[shard] = check_shard(folder, shard, thorough=True)
    return sound


def _files_of(folder: RunFolder, shard: Shard) -> list[str]:
    return [folder.manifest.output.name_of(shard), *tallies.names_of(shard)]


def _solve_again(result: Verification, shards: dict[Shard, bool]) -> None:
    """Solve a sample with the walk, and all of any shard that its checksum cannot vouch for."""
    folder = result.folder
    sampled = set([*shards][:: -(-len(shards) // _SHARDS_SAMPLED) or 1])
    chosen = [shard for shard, is_exact in shards.items() if shard in sampled or not is_exact]
    for index, own in groupby(chosen, lambda shard: shard.variant):
        checker = _ShardChecker(folder, folder.entries[index])
        for shard in own:
            with _recording_damage(result, *_files_of(folder, shard)):
                effort = _BOARDS_SAMPLED // len(sampled)
                boards = checker.sample(shard, effort) if shards[shard] else checker.whole(shard)
                result.boards_solved_again += boards


class _ShardChecker:
    """Makes a variant's rows again. Each method returns how many boards it solved, or raises."""

    def __init__(self, folder: RunFolder, entry: ManifestEntry) -> None:
        self._folder, self._entry, self._output = folder, entry, folder.manifest.output
        self._rules = folder.variant(entry).rules
        self._supply = BoardSupply(entry.settings, folder.storage)
        self._walk = RowMaker([self._rules], self._output, method="walk")

    def sample(self, shard: Shard, effort: int) -> int:
        """Check as many boards as `effort` plain 4×4 boards are worth."""
        count = max(int(effort / work_per_board(self._entry.settings)), 1)
        with open_shard(self._folder, shard) as parquet:
            groups = parquet.num_row_groups
            stored = parquet.read_row_groups([groups // 2] if groups else [], use_threads=False)
        stored = stored.take(to_arrow(np.arange(0, len(stored), -(-len(stored) // count) or 1)))
        # The best boards are the likeliest to go wrong, and are there even if no row was kept.
        best = self._folder.tallies(shard).read(shard)[0].best[:count]
        ids = [board.board_id for board in best]
        columns = [column for column in self._output.columns if column.name in BestBoard._fields]
        again = self._walk.score(self._supply.with_ids(shard, ids))
        self._require(shard, again.table(columns).to_pylist() == [b.to_json() for b in best])
        stored_ids = stored["board_id"].to_pylist()
        if stored_ids:
            rows = self._rows(self._walk, self._supply.with_ids(shard, stored_ids))
            self._require(shard, are_equal(pa.concat_tables(rows or [stored[:0]]), stored))
        return len({*ids, *stored_ids})

    def whole(self, shard: Shard) -> int:
        maker = RowMaker([self._rules], self._output)
        ranges = batches(self._entry.settings, shard.start, shard.stop)
        rows = (table for ids in ranges for table in self._rows(maker, self._supply.batch(*ids)))
        with open_shard(self._folder, shard) as parquet:
            self._require(shard, holds_exactly(parquet, rows))
        return shard.boards

    def _rows(self, maker: RowMaker, batch: BoardBatch) -> list[pa.Table]:
        return list(maker.as_stored(maker.score(batch), self._entry))

    def _require(self, shard: Shard, agrees: bool) -> None:
        if not agrees:
            name = self._output.name_of(shard)
            raise DamageError(self._folder.storage, name, "differs from its boards solved again")
