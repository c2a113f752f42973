"""Solved boards as Arrow rows, with no Python object per board."""

import numpy as np
import pyarrow as pa

from bogglelab.game.board import Boards
from bogglelab.game.words import WordList
from bogglelab.generate.text import board_strings
from bogglelab.results.arrays import Integers, to_arrow
from bogglelab.results.columns import WORD_LIST, row_schema, word_array
from bogglelab.solver.scores import FoundWords, Scores


class RowBuilder:
    """Build one for `rules.words`, and reuse it for every batch."""

    def __init__(self, words: WordList) -> None:
        self._words = word_array(words)
        # Id -1, for no word, picks the 0. Bytes, because the solver leaves little cache.
        self._lengths = np.append(words.lengths, 0).astype(np.uint8)

    def table(self, ids: Integers, boards: Boards, scores: Scores) -> pa.Table:
        """One row a board. It has the `words` column if the scores list their words."""
        columns = [
            to_arrow(ids),
            board_strings(boards),
            to_arrow(scores.word_count),
            to_arrow(scores.score),
            self._words.take(to_arrow(scores.longest, valid=scores.longest >= 0)),
            to_arrow(self._lengths.take(scores.longest).astype(np.int64)),
            *map(to_arrow, scores.by_length),
        ]
        if scores.words is not None:
            columns.append(self.word_lists(scores.words))
        return pa.Table.from_arrays(columns, schema=row_schema(words=scores.words is not None))

    def word_lists(self, found: FoundWords) -> pa.ListArray:
        offsets = to_arrow(found.offsets.astype(np.int32))
        return pa.ListArray.from_arrays(offsets, self._words.take(to_arrow(found.ids)), WORD_LIST)
