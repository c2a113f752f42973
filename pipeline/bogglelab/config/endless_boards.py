"""Finds the boards of a file that have too many paths to solve, so that a run can skip them."""

from collections.abc import Iterable

import numpy as np

from bogglelab.game.arrays import Integers
from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.sources import BoardFile
from bogglelab.solver.limits import TooManyPathsError

_FEW_CELLS = 9  # on which every path can be followed
_MANY_WILD_TILES = 3
_FEW_KINDS_OF_TILE = 3


def without_endless_boards(source: BoardFile, rules: Rules, columns: Iterable[str]) -> BoardFile:
    """Reject the boards that the solver would refuse. Only those that could be are tried."""
    if source.scan is None or source.shape.cells <= _FEW_CELLS:
        return source
    suspects = [batch.take(_suspects(batch.boards)) for batch in source.scan.tiles_alone()]
    suspects = [batch for batch in suspects if len(batch.ids)]
    if not suspects:
        return source

    from bogglelab.readers.board_scan import without_boards  # these two are slow to import
    from bogglelab.results.scorer import Scorer

    scorer, faults = Scorer(rules, columns), {}
    for batch in suspects:
        while len(batch.ids):
            try:
                scorer.score(batch)
                break
            except TooManyPathsError as refusal:
                faults[int(batch.ids[refusal.index])] = "it has too many paths to follow"
                batch = batch.take(np.delete(np.arange(len(batch.ids)), refusal.index))
    return without_boards(source, faults) if faults else source


def _suspects(boards: Boards) -> Integers:
    """Find the boards with several blanks, with mostly one tile, or with hardly any kinds."""
    tiles = np.sort(boards.codes, axis=1)
    half = min(boards.shape.cells // 2, 20)
    is_suspect = (tiles[:, half + 1 :] == tiles[:, : -half - 1]).any(axis=1)
    is_suspect |= np.count_nonzero(np.diff(tiles), axis=1) < _FEW_KINDS_OF_TILE
    is_wild = np.array([tile[0] in "?(" for tile in boards.tiles])
    if is_wild.any():
        is_suspect |= is_wild[tiles].sum(axis=1) >= _MANY_WILD_TILES
    return np.flatnonzero(is_suspect)
