"""What keeps the boards of a calendar apart: their tiles, and their long words."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from bogglelab.boards.typed_boards import read_file, read_many
from bogglelab.config.resolved_config import ResolvedConfig
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import BONUS_BITS, PackedBoards, unpacked
from bogglelab.game.board import BoardBatch, Boards
from bogglelab.messages import counted
from bogglelab.readers.dataframes import is_from_bogglelab
from bogglelab.results.scorer import Scorer

_OTHER_TILE = 255  # the code of a tile that the search does not use


class Variety:
    """Admits a board only if it is unlike, and repeats no long word of, those chosen before."""

    def __init__(self, goal: Goal, no_repeat: int | None, avoided: Sequence[Boards]) -> None:
        self._goal, self._no_repeat, self._scorer = goal, no_repeat, None
        if no_repeat:
            words = goal.rules.words
            self._scorer = Scorer(goal.tracing(words.where(words.lengths >= no_repeat)), ["words"])
        self._used = {n for boards in avoided for ids in self._long_words(boards) for n in ids}
        shape, self._refusals = goal.source.shape, Counter[str]()
        comparable = [self._packed(boards) for boards in avoided if boards.shape == shape]
        self._chosen = np.concatenate([np.empty((0, shape.cells), np.uint16), *comparable])

    def admitted(self, offered: PackedBoards) -> Iterator[bool]:
        """Say of each board in turn whether it may be chosen. If so, it counts as chosen."""
        words = self._long_words(unpacked(offered, self._goal.source))
        for cells, ids in zip(offered, words, strict=True):
            if not self._used.isdisjoint(ids):
                self._refusals[f"repeated a word of {self._no_repeat} or more letters"] += 1
                yield False
            elif not self._goal.symmetry.is_unlike(cells, self._chosen):
                self._refusals["had too many tiles in common with another"] += 1
                yield False
            else:
                self._used.update(ids)
                self._chosen = np.vstack([self._chosen, cells])
                yield True

    @property
    def has_refused(self) -> bool:
        return bool(self._refusals)

    def why_no_more(self) -> str:
        """Say what became of the other boards that met the request."""
        causes = [f"{counted(n, 'board')} {cause}" for cause, n in self._refusals.most_common()]
        if not causes:
            return "No other board met the request."
        return f"Of the others that met the request, {' and '.join(causes)}."

    def _long_words(self, boards: Boards) -> list[list[int]]:
        if self._scorer is None or not len(boards):
            return [[]] * len(boards)
        tiles = Boards(boards.shape, boards.tiles, boards.codes)
        found = self._scorer.score(BoardBatch.numbered(tiles)).scores.words
        assert found is not None
        return [found.ids[start:stop].tolist() for start, stop in pairwise(found.offsets)]

    def _packed(self, boards: Boards) -> PackedBoards:
        code_of = {tile: code for code, tile in enumerate(self._goal.source.tiles)}
        codes = np.array([code_of.get(tile, _OTHER_TILE) for tile in boards.tiles], np.uint16)
        return codes[boards.codes] << BONUS_BITS


def boards_to_avoid(config: ResolvedConfig, given: object) -> list[Boards]:
    """Read the boards of a file, a table or any iterable."""
    if given is None:
        return []
    if isinstance(given, str | os.PathLike):
        return read_file(config, str(given), "--avoid")
    from bogglelab.boards.score import board_items  # which imports pandas

    return read_many(config, board_items(given), is_stored=is_from_bogglelab(given))
