"""The sieve: solves tens of thousands of boards of one shape at once. See docs/architecture.md."""

import math
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import Boards, Shape
from bogglelab.game.rules import Adjacency, Rules
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import kernel
from bogglelab.solver.scores import ScoreSheet
from bogglelab.solver.sieve.credits import Credits, enter, no_credits
from bogglelab.solver.sieve.layout import BOARD, CAPACITY, REACH, USED, Layout
from bogglelab.solver.sieve.sifting import PROGRESS, Grid, sift
from bogglelab.solver.sieve.stack import Stack
from bogglelab.solver.sieve.tile_trie import build_tile_trie

MAX_BATCH = 1 << 16  # a path has 16 bits for its board's number

_PATHS_PER_CALL = 300_000_000  # a kernel cannot be interrupted, so it pauses this often
_REGROWTH = 1.06  # of a batch that was halved, in case the rich boards have passed


class Sieve:
    def __init__(self, rules: Rules, sample: Boards) -> None:
        """Build for the shape and tiles of `sample`, tuned to how often each tile occurs in it."""
        self.shape, self.tiles = sample.shape, sample.tiles
        layout = Layout.for_boards(self.shape.cells, len(self.tiles))
        self._stack, self._plane_bits = Stack(layout), layout.plane_bits()
        self._batch_size = MAX_BATCH
        self._grid = _grid(self.shape, rules.adjacency)
        seen = np.bincount(sample.codes.ravel(), minlength=len(self.tiles)) + 1
        self._trie = build_tile_trie(rules, self.shape, self.tiles, seen / seen.sum())

    def score_some(self, boards: Boards, sheet: ScoreSheet) -> int:
        """Score the first boards, or none if the very first has too many paths for the stack.

        Return the number of paths that this took.
        """
        while True:
            batches = math.ceil(len(boards) / self._batch_size)
            batch = boards.take(slice(math.ceil(len(boards) / batches))).recoded(self.tiles)
            credits = no_credits(self._trie, len(batch), log=sheet.wants_words)
            if (paths := self._sift(batch.codes, credits)) is not None:
                break
            if len(batch) == 1:
                return CAPACITY
            self._batch_size = len(batch) // 2
        enter(credits, self._trie, sheet)
        self._batch_size = min(math.ceil(self._batch_size * _REGROWTH), MAX_BATCH)
        return paths

    def _sift(self, codes: NDArray[np.uint8], credits: Credits) -> int | None:
        """Return the number of paths that it took, or None if they did not fit."""
        self._push_boards(codes)
        levels = np.zeros((MAX_WORD_LETTERS + 1, 2), np.uint64)
        levels[0, 1] = len(codes)
        edges, progress = self._trie.edges, np.zeros(1, PROGRESS)
        while progress["edge"][0] < len(edges):
            if not sift(self._stack, edges, self._grid, levels, credits, progress, _PATHS_PER_CALL):
                return None
        return int(progress["paths"][0])

    def _push_boards(self, codes: NDArray[np.uint8]) -> None:
        """Start one path for each board, with every cell in reach."""
        layout, fields = self._stack.layout, self._stack.fields
        on_board = (1 << self.shape.cells) - 1
        _write_planes(np.require(codes, requirements=["C", "W"]), self._plane_bits, fields)
        batch = fields[:, : len(codes)]
        batch[layout.place(USED)[0] :] = 0
        for slot, value in [
            (REACH, on_board),
            (USED, (1 << layout.slot_bits) - 1 - on_board),
            (BOARD, np.arange(len(codes))),
        ]:
            field, shift = layout.place(slot)
            batch[field] |= np.asarray(value, layout.dtype) << layout.dtype.type(shift)


def _grid(shape: Shape, adjacency: Adjacency) -> Grid:
    every = (1 << shape.cells) - 1
    first_col = sum(1 << row * shape.cols for row in range(shape.rows))
    return Grid(
        not_first_col=u64(every ^ first_col),
        not_last_col=u64(every ^ first_col << shape.cols - 1),
        cols=u64(shape.cols if shape.rows > 1 else 0),  # a shift by the lane's size is undefined
        diagonals=u64(every if adjacency == "standard" else 0),
        anywhere=u64(every if adjacency == "none" else 0),
    )


@kernel
def _write_planes(
    codes: NDArray[np.uint8], plane_bits: NDArray[np.uint64], fields: NDArray[Any]
) -> None:
    count, cells = codes.shape
    for board in range(count):
        for field in range(plane_bits.shape[1]):
            planes = u64(0)
            for cell in range(cells):
                planes |= plane_bits[codes[board, cell], field] << u64(cell)
            fields[field, board] = planes
