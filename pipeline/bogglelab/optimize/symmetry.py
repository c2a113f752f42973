"""Boards that hold the same words by symmetry are one board."""

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Shape
from bogglelab.game.topology import Adjacency
from bogglelab.jit import kernel

Codes = NDArray[np.uint8]


class Symmetry:
    """Rotations and reflections or, in any-order play, every ordering of the tiles."""

    def __init__(self, shape: Shape, adjacency: Adjacency) -> None:
        self._any_order = adjacency == "none"
        grid = np.arange(shape.cells).reshape(shape)
        turned = [np.rot90(side, turns) for side in (grid, grid.T) for turns in range(4)]
        self._views = np.array([view.ravel() for view in turned if view.shape == shape])
        # Zobrist hashing: a board's hash is the sum of a random number for each (cell, tile).
        self._numbers = np.random.Philox(0).random_raw((shape.cells, 256))
        if self._any_order:
            self._views, self._numbers[:] = self._views[:1], self._numbers[0]

    def keys(self, codes: Codes) -> NDArray[np.uint64]:
        """A 64-bit hash of each board, the same in all its forms."""
        keys = np.empty(len(codes), np.uint64)
        _least_hashes(codes, self._views, self._numbers, keys)
        return keys

    def canonical(self, codes: Codes) -> Codes:
        """Of each board's forms, the first in alphabetical order."""
        if self._any_order:
            return np.sort(codes, axis=1)
        forms = [min(board[self._views].tolist()) for board in codes]
        return np.array(forms, np.uint8).reshape(codes.shape)

    def is_unlike(self, board: Codes, others: Codes) -> bool:
        """Whether at least half of its cells differ from each of the others, in every form."""
        if self._any_order:
            tiles, counts = np.unique(board, return_counts=True)
            shared = np.minimum((others[:, :, None] == tiles).sum(axis=1), counts).sum(axis=1)
        else:
            shared = (others[:, None, :] == board[self._views]).sum(axis=2)
        return bool(2 * shared.max(initial=0) <= len(board))


@kernel
def _least_hashes(
    codes: Codes, views: NDArray[np.int64], numbers: NDArray[np.uint64], keys: NDArray[np.uint64]
) -> None:
    for board in range(len(codes)):
        for view in range(len(views)):
            total = np.uint64(0)
            for cell in range(codes.shape[1]):
                total += numbers[views[view, cell], codes[board, cell]]
            keys[board] = min(keys[board], total) if view else total
