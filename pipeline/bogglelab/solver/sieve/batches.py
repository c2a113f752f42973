"""Cutting boards into batches that fit the stack, and running the sieve's kernel on each."""

import math
from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import Boards
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import kernel
from bogglelab.solver.limits import BATCH_SIZE, Pause
from bogglelab.solver.scores import ScoreSheet
from bogglelab.solver.sieve.counting import Counts, empty_counts, write_scores
from bogglelab.solver.sieve.path_format import BOARD, CAPACITY, NEXT, USED, PathFormat
from bogglelab.solver.sieve.sifting import PROGRESS, Grid, sift
from bogglelab.solver.sieve.stack import Stack
from bogglelab.solver.sieve.tile_trie import build_tile_trie

_PATHS_PER_CALL = 300_000_000  # a kernel cannot be interrupted, so it pauses this often
_REGROWTH = 1.06  # of a batch that was halved, in case the rich boards have passed


class Sieve:
    def __init__(self, rules: Rules, sample: Boards) -> None:
        """Build for the shape and tiles of `sample`, tuned to how often each tile occurs in it."""
        self.shape, self.tiles = sample.shape, sample.tiles
        form = PathFormat.for_boards(self.shape.cells, len(self.tiles))
        self._stack, self._plane_bits = Stack(form), form.plane_bits()
        self._batch_size = BATCH_SIZE
        self._grid = Grid.of(rules.topology(self.shape))
        seen = np.bincount(sample.codes.ravel(), minlength=len(self.tiles)) + 1
        self._trie = build_tile_trie(rules, self.shape, self.tiles, seen / seen.sum())

    def score_some(self, boards: Boards, sheet: ScoreSheet, pause: Pause) -> int:
        """Score the first boards, or none if the very first has too many paths for the stack.

        Return the number of paths that this took.
        """
        while True:
            batches = math.ceil(len(boards) / self._batch_size)
            batch = boards.take(slice(math.ceil(len(boards) / batches))).recoded(self.tiles)
            counts = empty_counts(self._trie, len(batch), log="words" in sheet.extras)
            if (paths := self._sift(batch.codes, counts, pause)) is not None:
                break
            if len(batch) == 1:
                return CAPACITY
            self._batch_size = len(batch) // 2
        write_scores(counts, self._trie, sheet)
        self._batch_size = min(math.ceil(self._batch_size * _REGROWTH), BATCH_SIZE)
        return paths

    def _sift(self, codes: NDArray[np.uint8], counts: Counts, pause: Pause) -> int | None:
        """Return the number of paths that it took, or None if they did not fit."""
        self._push_boards(codes)
        levels = np.zeros((MAX_WORD_LETTERS + 1, 2), np.uint64)
        levels[0, 1] = len(codes)
        edges, progress = self._trie.edges, np.zeros(1, PROGRESS)
        while progress["edge"][0] < len(edges):
            pause()
            if not sift(self._stack, edges, self._grid, levels, counts, progress, _PATHS_PER_CALL):
                return None
        return int(progress["paths"][0])

    def _push_boards(self, codes: NDArray[np.uint8]) -> None:
        """Start one path for each board, which may step onto any cell."""
        form, fields = self._stack.form, self._stack.fields
        on_board = (1 << self.shape.cells) - 1
        _write_planes(np.require(codes, requirements=["C", "W"]), self._plane_bits, fields)
        batch = fields[:, : len(codes)]
        batch[form.place(USED)[0] :] = 0
        for slot, value in [
            (NEXT, on_board),
            (USED, (1 << form.slot_bits) - 1 - on_board),
            (BOARD, np.arange(len(codes))),
        ]:
            field, shift = form.place(slot)
            batch[field] |= np.asarray(value, form.dtype) << form.dtype.type(shift)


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
