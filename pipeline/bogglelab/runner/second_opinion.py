"""A sample of a shard, made again from its ids and solved by the walk instead of the sieve."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from bogglelab.game.board import Boards
from bogglelab.results.arrays import Integers, to_numpy
from bogglelab.results.tally import BestBoard
from bogglelab.runner.sizes import work_per_board
from bogglelab.runner.solving import RowMaker, source_of
from bogglelab.store.damage import DamageError
from bogglelab.store.folder import RunFolder
from bogglelab.store.manifest import Entry
from bogglelab.store.shards import Shard
from bogglelab.store.tallies import Tallies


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
        again = self._maker.solve(ids, self._boards(ids)).select(BestBoard._fields).to_pylist()
        if again != [board._asdict() for board in best] or not self._agrees_with(stored):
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
        again = self._maker.as_stored(self._maker.solve(ids, boards), boards, self._entry)
        return [row for table in again for row in table.to_pylist()] == list(stored.to_pylist())

    def _boards(self, ids: Integers) -> Boards:
        codes = [self._source.boards(n, n + 1).codes for n in ids.tolist()]
        source = self._variant.source
        return Boards(source.shape, source.tiles, np.concatenate(codes))
