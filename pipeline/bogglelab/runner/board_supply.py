"""A variant's boards by position, whether they are rolled or come from a file."""

from collections.abc import Sequence

import numpy as np

from bogglelab.config.stored import StoredVariant
from bogglelab.config.variant import Variant
from bogglelab.game.board import BoardBatch
from bogglelab.game.sources import BoardFile
from bogglelab.store.board_copy import FileBoards, StoredBoards
from bogglelab.store.shards import Shard
from bogglelab.store.storage import Storage


class BoardSupply:
    """Gives a variant's boards in batches. A file's are read from the run's copy in `storage`."""

    def __init__(self, variant: Variant | StoredVariant, storage: Storage | None) -> None:
        from bogglelab.generate.roller import Roller  # which imports Numba

        self._source, self._seed = variant.source, variant.seed
        self._origin: FileBoards | Roller
        if not isinstance(variant.source, BoardFile):
            self._origin = Roller(variant.source, variant.seed or 0)
        elif storage:
            self._origin = StoredBoards(storage, variant.source)
        else:
            self._origin = FileBoards(variant.source)

    def batch(self, start: int, stop: int) -> BoardBatch:
        """Return the boards at these positions. A file's ids have gaps where rows were skipped."""
        from bogglelab.generate.roller import with_bonuses

        origin = self._origin
        boards = origin.boards(start, stop)
        if not isinstance(origin, FileBoards):
            return BoardBatch.numbered(boards, start)
        boards = with_bonuses(boards, self._source, self._seed, start)
        return BoardBatch(origin.ids(start, stop), boards, origin.carried(start, stop))

    def with_ids(self, shard: Shard, ids: Sequence[int]) -> BoardBatch:
        """Return a few of a shard's boards, by their ids."""
        positions = np.array(ids)
        if isinstance(self._origin, FileBoards):
            every = self._origin.ids(shard.start, shard.stop)
            positions = shard.start + np.searchsorted(every[:-1], positions)
        return BoardBatch.concatenated([self.batch(n, n + 1) for n in positions.tolist()])
