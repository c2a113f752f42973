"""Recognises boards that are turns or reflections of each other, and so hold the same words."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import BONUS_SIGNS, Boards, Shape
from bogglelab.game.sources import Source
from bogglelab.game.topology import Topology
from bogglelab.jit import kernel

# [board, cell], in 16 bits: a tile's code times 8, plus the code of the cell's bonus.
PackedBoards = NDArray[np.integer]
BONUS_BITS, BONUS_MASK = 3, 7


def packed(boards: Boards) -> PackedBoards:
    """Pack each cell's tile and bonus into one number."""
    cells = boards.codes.astype(np.uint16) << BONUS_BITS
    return cells if boards.bonuses is None else cells | boards.bonuses


def unpacked(cells: PackedBoards, source: Source) -> Boards:
    """Turn packed cells back into boards."""
    bonuses = (cells & BONUS_MASK).astype(np.uint8) if source.has_bonuses else None
    return Boards(source.shape, source.tiles, (cells >> BONUS_BITS).astype(np.uint8), bonuses)


class Symmetry:
    """The symmetries of a topology that leave a source's layout and fixed bonuses in place.

    If `allowed` lists each cell's tiles, they leave those in place too.

    In any-order play these are all the orderings of the open cells that have equal bonuses.
    """

    def __init__(self, topology: Topology, source: Source, allowed: Sequence[object] = ()) -> None:
        self._any_order, self._open = topology.is_any_order, np.array(source.open_cells, np.int64)
        self._kinds = np.array(source.fixed_bonuses or [0] * source.shape.cells)
        for cell, tile in source.fixed:
            self._kinds[cell] += 1 + source.tiles.index(tile) << BONUS_BITS
        for cell, tiles in enumerate(allowed):
            self._kinds[cell] += allowed.index(tiles) << 16
        groups = [topology.symmetries[:1] if self._any_order else topology.symmetries]
        if source.holes and topology.is_hex:
            groups.append(_symmetries_without(source.holes, topology))
        kept = (views[(self._kinds[views] == self._kinds).all(axis=1)] for views in groups)
        self.views = max(kept, key=len)

        # Zobrist hashing: a board's hash sums a random number for each (cell, tile), times one
        # for the cell's bonus.
        random = np.random.Philox(0)
        self._numbers = random.random_raw((source.shape.cells, 256))
        self._factors = random.random_raw(len(BONUS_SIGNS)) | np.uint64(1)
        self._factors[0] = 1
        if self._any_order:
            self._numbers[:] = self._numbers[0]

    def keys(self, cells: PackedBoards) -> NDArray[np.uint64]:
        """A 64-bit hash of each board, the same in all its forms."""
        keys = np.empty(len(cells), np.uint64)
        _least_hashes(cells, self.views, self._numbers, self._factors, keys)
        return keys

    def canonical(self, cells: PackedBoards) -> PackedBoards:
        """Of each board's forms, the first in alphabetical order."""
        forms = cells.copy()
        if self._any_order:
            for kind in np.unique(self._kinds[self._open]):
                forms[:, self._kinds == kind] = np.sort(cells[:, self._kinds == kind], axis=1)
        else:
            for form in forms:
                form[:] = min(form[self.views].tolist())
        return forms

    def is_unlike(self, board: PackedBoards, others: PackedBoards) -> bool:
        """Say whether, in every form, half its open cells or more differ from each other board."""
        forms = np.ascontiguousarray(board[self.views[:, self._open]] >> BONUS_BITS)
        theirs = others.take(self._open, axis=1) >> BONUS_BITS
        if self._any_order:
            tiles, counts = np.unique(forms, return_counts=True)
            shared = np.minimum((theirs[:, :, None] == tiles).sum(axis=1), counts).sum(axis=1)
            return bool(2 * shared.max(initial=0) <= len(self._open))
        return not _any_alike(forms, theirs)


def _symmetries_without(holes: tuple[int, ...], topology: Topology) -> NDArray[np.int64]:
    """Those of the cells that holes leave. A hexagon has twelve, though its grid has two."""
    cells = np.delete(np.arange(topology.shape.cells), holes)
    names = {cell: f"r0c{number}" for number, cell in enumerate(cells.tolist())}
    pairs = tuple((names[a], names[b]) for a in names for b in topology.neighbours[a] if b in names)
    orders = Topology(Shape(1, len(cells)), pairs).symmetries
    views = np.tile(np.arange(topology.shape.cells), (len(orders), 1))
    views[:, cells] = cells[orders]
    return views


@kernel
def _least_hashes(
    cells: PackedBoards,
    views: NDArray[np.int64],
    numbers: NDArray[np.uint64],
    factors: NDArray[np.uint64],
    keys: NDArray[np.uint64],
) -> None:
    for board in range(len(cells)):
        for view in range(len(views)):
            total = np.uint64(0)
            for cell in range(cells.shape[1]):
                code = cells[board, cell]
                total += numbers[views[view, cell], code >> BONUS_BITS] * factors[code & BONUS_MASK]
            keys[board] = min(keys[board], total) if view else total


@kernel
def _any_alike(forms: PackedBoards, others: PackedBoards) -> bool:
    for other in range(len(others)):
        for form in range(len(forms)):
            shared = 0
            for cell in range(forms.shape[1]):
                shared += forms[form, cell] == others[other, cell]
            if 2 * shared > forms.shape[1]:
                return True
    return False
