"""`roll`: the random boards that a run with the same source and seed would have."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.config.settings import Settings
from bogglelab.config.source_keys import COUNT
from bogglelab.errors import error_context
from bogglelab.game.board import Board, BoardBatch
from bogglelab.generate.roller import Roller
from bogglelab.store.open_settings import open_settings
from bogglelab.values import MAX_BOARDS, whole_number

if TYPE_CHECKING:
    import pandas as pd

log = logging.getLogger(__name__)

_CELLS_AT_ONCE = 1 << 20


@dataclass(frozen=True)
class RolledBoards:
    """A range of a seed's boards. Each form of the answer rolls them as it goes."""

    config: ResolvedConfig
    ids: range

    def batches(self) -> Iterator[BoardBatch]:
        """Roll the boards in batches. Bad settings are refused here, before the first."""
        source, ids = self.config.random_source, self.ids
        roller, step = Roller(source, self.config.seed), _CELLS_AT_ONCE // source.shape.cells
        return (
            BoardBatch.numbered(roller.boards(start, min(start + step, ids.stop)), start)
            for start in ids[::step]
        )

    def boards(self) -> Iterator[Board]:
        return chain.from_iterable(batch.boards for batch in self.batches())

    def rows(self) -> Iterator[dict[str, object]]:
        boards = zip(self.ids, self.boards(), strict=True)
        return ({"board_id": board_id, **board.to_json()} for board_id, board in boards)

    def to_json(self) -> Iterator[dict[str, object]]:
        return self.rows()

    def to_series(self) -> "pd.Series[str]":
        import pyarrow as pa

        from bogglelab.generate.board_text import board_strings

        texts = [board_strings(batch.boards) for batch in self.batches()]
        series: pd.Series[str] = pa.chunked_array(texts, pa.string()).to_pandas().rename("board")
        if self.config.source.has_bonuses:
            log.info(
                "These are only the tiles. score_boards adds the bonuses of the same settings."
            )
        series.attrs = {"source": str(self.config.source), "seed": self.config.seed}
        return series


def roll_boards(
    settings: Settings, count: object = None, start: object = 0, *, fewest: int = 0
) -> RolledBoards:
    """Choose `count` boards from the id `start`. With no count, `--set boards.count` gives it."""
    config = open_settings(settings, "roll", [COUNT] if count is None else [])
    with error_context("start"):
        first = whole_number(start, 0, MAX_BOARDS - 1)
    with error_context("count"):
        wanted = (config.given[COUNT] or 1) if count is None else count
        return RolledBoards(
            config, range(first, first + whole_number(wanted, fewest, MAX_BOARDS - first))
        )
