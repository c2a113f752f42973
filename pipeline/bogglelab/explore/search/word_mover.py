"""Lays a required word anew, by the backbite and reptation moves of a self-avoiding path.

To change single tiles would break the word. These moves carry its tiles along to another path, and
only rearrange the board's tiles, so that a rollable board stays rollable.
"""

from itertools import islice

import numpy as np

from bogglelab.explore.odds.paths import CellIndexes, Flags, PathFinder, count_paths
from bogglelab.explore.sampler.draws import Ints, RandomState, below, random_state
from bogglelab.explore.search.goal import Goal
from bogglelab.explore.search.symmetry import PackedBoards
from bogglelab.jit import inline, kernel

_MOST_CUTS = 16  # of one word; a board that spells it in another way is left as it is
_STEPS_TO_FIND = 10_000


class WordMover:
    """Moves the required words about on boards that hold them. Any thread may use it."""

    def __init__(self, goal: Goal) -> None:
        self._topology, pieces = goal.topology, list(goal.tiles_by_spelling)
        self._spells = np.array(
            [np.isin(goal.source.tiles, goal.tiles_by_spelling[piece]) for piece in pieces]
        )
        self._is_open = np.isin(np.arange(goal.source.shape.cells), goal.source.open_cells)
        self._words = []  # for each, a row for each cut: its length, and then its pieces
        for word in goal.required:
            cuts = list(islice(goal.tiling.cuts(word, goal.usable_cells), _MOST_CUTS))
            table = np.zeros((len(cuts), len(word) + 1), np.int64)
            for row, cut in zip(table, cuts, strict=True):
                row[: len(cut) + 1] = len(cut), *map(pieces.index, cut)
            self._words.append(table)

    def move(self, tiles: PackedBoards, moves: Ints, rng: np.random.Generator) -> None:
        """On each board, pick one of the words, and make that board's number of moves with it."""
        finder, random = PathFinder.on(self._topology), random_state(int(rng.integers(1 << 63)))
        picked = rng.integers(len(self._words), size=len(tiles))
        for number, cuts in enumerate(self._words):
            own_moves = np.where(picked == number, moves, 0)
            path = np.empty((1, cuts.shape[1]), np.int16)
            _move_word(finder, self._spells, self._is_open, cuts, own_moves, random, path, tiles)


@kernel
def _move_word(
    finder: PathFinder,
    spells: Flags,
    is_open: Flags,
    cuts: Ints,
    moves: Ints,
    random: RandomState,
    found: CellIndexes,
    tiles: PackedBoards,
) -> None:
    for n in range(len(tiles)):
        if moves[n] == 0:
            continue
        for cut in cuts:
            finder.steps_left[0] = _STEPS_TO_FIND
            if count_paths(finder, tiles[n], cut[1 : cut[0] + 1], spells, 1, found):
                for _ in range(moves[n]):
                    _move_end(finder, is_open, found[0, : cut[0]], random, tiles[n])
                break


@inline
def _move_end(
    finder: PathFinder, is_open: Flags, path: CellIndexes, random: RandomState, board: PackedBoards
) -> None:
    """Step from one end of the path to a cell beside it, unless that would move a fixed tile."""
    last = len(path) - 1
    if below(2, random):  # take the other end
        for step in range(len(path) // 2):
            path[step], path[last - step] = path[last - step], path[step]
    if finder.degrees[path[last]] == 0:
        return
    cell = finder.neighbours[path[last], below(finder.degrees[path[last]], random)]
    first = 0  # of the steps that move
    for step in range(last):
        if path[step] == cell:
            first = step + 1
    for step in range(first, last + 1):
        if not is_open[path[step]]:
            return
    if first:
        # Backbite: the path now leaves that cell for its old end, and runs back from there.
        for step in range((last - first + 1) // 2):
            here, there = path[first + step], path[last - step]
            board[here], board[there] = board[there], board[here]
            path[first + step], path[last - step] = there, here
    elif is_open[cell]:
        # Reptation: the word slides one cell on, and the tile from there takes the place behind it.
        for step in range(last, -1, -1):
            here = path[step]
            board[here], board[cell] = board[cell], board[here]
            path[step], cell = cell, here
