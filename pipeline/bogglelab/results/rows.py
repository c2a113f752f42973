"""Solved boards as Arrow rows, with no Python object per board."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.game.words import WordList
from bogglelab.generate.text import board_strings
from bogglelab.results.columns import row_schema, word_array
from bogglelab.solver.scores import Scores


class RowBuilder:
    """Build one for `rules.words`, and reuse it for every batch."""

    def __init__(self, words: WordList) -> None:
        self._words = word_array(words)
        self._lengths = np.append(words.lengths, 0)  # id -1, for no word, picks the 0

    def table(self, ids: NDArray[np.int64], boards: Boards, scores: Scores) -> pa.Table:
        """One row a board. It has the `words` column if the scores list their words."""
        columns = [
            ids,
            board_strings(boards),
            scores.word_count,
            scores.score,
            self._words.take(pa.array(scores.longest, mask=scores.longest < 0)),
            self._lengths[scores.longest],
            *scores.by_length,
        ]
        if scores.words is not None:
            offsets, word_ids = scores.words
            words = self._words.take(word_ids)
            columns.append(pa.ListArray.from_arrays(offsets.astype(np.int32), words))
        return pa.table(columns, schema=row_schema(words=scores.words is not None))
