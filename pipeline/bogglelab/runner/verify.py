"""`verify`: is every file of a run what the run wrote, and did it write the right answers?"""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.game.board import Boards
from bogglelab.game.sources import BoardFile
from bogglelab.results.arrays import Integers, to_numpy
from bogglelab.results.tally import BestBoard
from bogglelab.runner.plan import work_per_board
from bogglelab.runner.shard import RowMaker, source_of
from bogglelab.settings.stored import Json
from bogglelab.store import tallies, tiles
from bogglelab.store.claim import SET_ASIDE
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.inputs import load_word_list
from bogglelab.store.manifest import Entry, require_unchanged
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage
from bogglelab.store.tallies import Tallies
from bogglelab.store.word_table import WORD_TABLE, check_word_table, covered_boards

_SHARDS_SAMPLED = 24
_BOARDS_SAMPLED = 2_400
_BLOCK_BYTES = 8 << 20


class Fault(NamedTuple):
    name: str
    problem: str
    spoils: tuple[str, ...]  # the files that a repair sets aside, in a safe order


@dataclass
class Audit:
    folder: RunFolder
    faults: list[Fault] = field(default_factory=list)
    shards_checked: int = 0
    boards_solved_again: int = 0
    is_repaired: bool = False

    def repair(self) -> None:
        """The next `run` refills whatever is missing. Nothing is deleted but sums."""
        storage = self.folder.storage
        for name in (name for fault in self.faults for name in fault.spoils):
            if storage.exists(name):
                storage.move(name, f"{SET_ASIDE}/{name}")
        storage.delete([WORD_TABLE, *storage.names_under(tallies.SUMS)])
        self.is_repaired = True

    def to_json(self) -> Json:
        return {
            "sound": not self.faults,
            "faults": [{"file": fault.name, "problem": fault.problem} for fault in self.faults],
            "repaired": self.is_repaired,
            "shards_checked": self.shards_checked,
            "boards_solved_again": self.boards_solved_again,
            "boards_done": self.folder.boards_done,
            "boards_total": self.folder.manifest.boards,
        }

    @contextmanager
    def noting(self, *also_spoiled: str) -> Iterator[None]:
        try:
            yield
        except DamageError as error:
            spoils = tuple(dict.fromkeys([*also_spoiled, error.name]))
            self.faults.append(Fault(error.name, error.fault, spoils))


def audit(storage: Storage) -> Audit:
    """Safe on a live run: whatever vouches for a file is read before the file is looked for."""
    manifest = RunFolder.at(storage).manifest
    require_unchanged(storage, manifest)
    names = storage.names(manifest.output.folder)
    result = Audit(RunFolder.at(storage))
    covered = [0] * len(result.folder.entries)
    with result.noting():
        covered = covered_boards(storage, result.folder.manifest)
    _check_inputs(result)
    has_inputs = all(fault.name == WORD_TABLE for fault in result.faults)
    _check_names(result, names, covered)
    sound = _check_shards(result)
    if has_inputs:
        _solve_again(result, sound)
    if not result.faults and covered == [entry.count for entry in result.folder.entries]:
        with result.noting():
            check_word_table(result.folder)
    return result


def _check_inputs(result: Audit) -> None:
    storage, entries = result.folder.storage, result.folder.entries
    for digest in dict.fromkeys(d for entry in entries for d in entry.settings.rules.digests):
        with result.noting():
            load_word_list(storage, digest)
    for source in dict.fromkeys(entry.settings.source for entry in entries):
        if isinstance(source, BoardFile):
            with result.noting(tiles.index_name(source)):
                tiles.StoredBoards(storage, source).check()


def _check_names(result: Audit, names: list[str], covered: list[int]) -> None:
    """A shard that is absent is a fault only if the run once had it."""
    folder, output = result.folder, result.folder.manifest.output
    for name in names:
        shard = Shard.named(name)
        if not (shard and folder.manifest.plans(shard)) and not name.startswith("."):
            stray = f"{output.folder}/{name}"
            result.faults.append(Fault(stray, "is not part of this run", (stray,)))
    for entry in folder.entries:
        finished = set(folder.finished(entry))
        for shard in entry.shards():
            if shard.stop <= covered[entry.index] and shard not in finished:
                result.faults.append(Fault(output.name_of(shard), "is missing", ()))


def _check_shards(result: Audit) -> list[Shard]:
    """Returns the sound ones."""
    folder, sound = result.folder, []
    for entry in folder.entries:
        for shard in folder.finished(entry):
            result.shards_checked += 1
            with result.noting(*_files_of(folder, shard)):
                _check_shard(folder, entry, shard)
                sound.append(shard)
    return sound


def _files_of(folder: RunFolder, shard: Shard) -> list[str]:
    return [folder.manifest.output.name_of(shard), *tallies.names_of(shard)]


def _check_shard(folder: RunFolder, entry: Entry, shard: Shard) -> None:
    storage, name = folder.storage, folder.manifest.output.name_of(shard)
    _, _, receipt = tallies.Tallies(storage, entry).read(shard)
    checksum, size = hashlib.sha256(), 0
    with storage.open(name) as file:
        while block := file.read(_BLOCK_BYTES):
            checksum.update(block)
            size += len(block)
    if size != receipt.bytes:
        raise DamageError(storage, name, f"has {size:,} bytes instead of {receipt.bytes:,}")
    if checksum.hexdigest() != receipt.sha256:
        raise DamageError(storage, name, "does not match its checksum")


def _solve_again(result: Audit, shards: list[Shard]) -> None:
    folder = result.folder
    chosen = shards[:: -(-len(shards) // _SHARDS_SAMPLED) or 1]
    for index, own in groupby(chosen, lambda shard: shard.variant):
        opinion = SecondOpinion(folder, folder.entries[index])
        for shard in own:
            with result.noting(*_files_of(folder, shard)):
                result.boards_solved_again += opinion.check(shard, _BOARDS_SAMPLED // len(chosen))


class SecondOpinion:
    def __init__(self, folder: RunFolder, entry: Entry) -> None:
        self._folder, self._entry = folder, entry
        self._variant = folder.variant(entry)
        self._source = source_of(self._variant, folder.storage)
        self._maker = RowMaker(self._variant.rules, folder.manifest.output, method="walk")

    def check(self, shard: Shard, effort: int) -> int:
        """Returns how many boards it solved: as many as `effort` 4×4 boards are worth."""
        storage, name = self._folder.storage, self._folder.manifest.output.name_of(shard)
        count = max(int(effort / work_per_board(self._variant)), 1)
        stored = self._stored_sample(name, count)
        # The best boards are the likeliest to go wrong, and are there even if no row was kept.
        best = Tallies(storage, self._entry).read(shard)[0].best[:count]
        ids = np.array([board.board_id for board in best])
        columns = [c for c in self._maker.output.columns if c.name in BestBoard._fields]
        again = self._maker.solve(ids, self._boards(ids)).table(columns).to_pylist()
        if again != [board.to_json() for board in best] or not self._agrees_with(stored):
            raise DamageError(storage, name, "differs from its boards solved again")
        return len({*ids.tolist(), *stored["board_id"].to_pylist()})

    def _stored_sample(self, name: str, count: int) -> pa.Table:
        with self._folder.storage.open(name) as file:
            parquet = pq.ParquetFile(file)
            groups = parquet.num_row_groups
            rows = parquet.read_row_groups([groups // 2] if groups else [])
        return rows.take(np.arange(0, len(rows), -(-len(rows) // count) or 1))

    def _agrees_with(self, stored: pa.Table) -> bool:
        if not len(stored):
            return True
        ids = to_numpy(stored["board_id"])
        boards = self._boards(ids)
        again = self._maker.as_stored(self._maker.solve(ids, boards), self._entry)
        return [row for table in again for row in table.to_pylist()] == list(stored.to_pylist())

    def _boards(self, ids: Integers) -> Boards:
        each = [self._source.boards(n, n + 1) for n in ids.tolist()]
        return Boards.of([board for one in each for board in one])
