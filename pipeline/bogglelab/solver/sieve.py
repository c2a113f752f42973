"""The sieve: solves tens of thousands of boards of one shape at once. See docs/architecture.md."""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.board import Boards, Shape
from bogglelab.game.rules import Adjacency, Rules
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import signed
from bogglelab.solver.layout import BOARD, CAPACITY, REACH, USED, Layout
from bogglelab.solver.scores import LENGTH_CLASSES, FoundWords, ScoreSheet
from bogglelab.solver.sifting import OVERFLOW, RANKS, Credits, Grid, sift
from bogglelab.solver.stack import Stack
from bogglelab.solver.tile_trie import ID_BITS, LAST_ID, build_tile_trie

MAX_BATCH = 1 << 16  # a path has 16 bits for its board's number

_PATHS_PER_CALL = 300_000_000  # a kernel cannot be interrupted, so it pauses this often
_LOG_SIZE = 1 << 21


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
        longest = int(self._trie.edges["rank"].max(initial=0)) >> ID_BITS
        self._points = np.array(rules.points[1 : longest + 1], np.int64)

    def score_some(self, boards: Boards, sheet: ScoreSheet) -> int:
        """Score the first boards, or none if the very first has too many paths for the stack.

        Return the number of paths that this took.
        """
        while True:
            batches = -(-len(boards) // self._batch_size)
            batch = boards.take(slice(-(-len(boards) // batches))).recoded(self.tiles)
            credits = self._sift(batch.codes, sheet.wants_words)
            if credits is not None:
                break
            if len(batch) == 1:
                return CAPACITY
            self._batch_size = len(batch) // 2
        self._batch_size = min(self._batch_size + self._batch_size // 16 + 1, MAX_BATCH)

        columns = sheet.score, sheet.word_count, sheet.by_length, sheet.longest
        _add_up(credits.by_length, credits.ranks, self._points, sheet.done, *columns)
        if sheet.word_boards is not None:
            trie = self._trie
            _add_hits(credits.boards_at, trie.word_edges, trie.word_ids, sheet.word_boards)
        if sheet.wants_words:
            sheet.word_ids.append(self._found_words(credits).ids)
        sheet.done += len(batch)
        return int(credits.paths[0])

    def _sift(self, codes: NDArray[np.uint8], log: bool) -> Credits | None:
        """None means that the boards' paths did not fit."""
        count, edges = len(codes), self._trie.edges
        self._push_boards(codes)
        levels = np.zeros((MAX_WORD_LETTERS + 1, 2), np.uint64)
        levels[0, 1] = count
        credits = Credits(
            np.zeros(count, RANKS),
            np.zeros((len(self._points), count), np.uint32),
            np.zeros(len(edges), np.uint32),
            np.empty(_LOG_SIZE if log else 0, np.uint16),
            *np.zeros((2, 1), np.uint64),
        )
        at = 0
        while OVERFLOW != at < len(edges):
            at = sift(self._stack, edges, self._grid, levels, credits, at, _PATHS_PER_CALL)
        return None if at == OVERFLOW else credits

    def _found_words(self, credits: Credits) -> FoundWords:
        trie, hits = self._trie, credits.boards_at.astype(np.int64)
        word_hits, log_starts = hits[trie.word_edges], (np.cumsum(hits) - hits)[trie.word_edges]
        run_starts = np.cumsum(word_hits) - word_hits
        in_log = np.arange(word_hits.sum()) + np.repeat(log_starts - run_starts, word_hits)
        ids = np.repeat(trie.word_ids, word_hits)
        return FoundWords.of(credits.log[in_log], ids, len(credits.ranks))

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


@kernel
def _add_up(
    counts: NDArray[np.uint32],
    ranks: NDArray[Any],
    points: NDArray[np.int64],
    start: int,
    score: NDArray[np.int64],
    word_count: NDArray[np.int64],
    by_length: NDArray[np.int64],
    longest: NDArray[np.int32],
) -> None:
    place, longest_found = slice(start, start + len(ranks)), 0
    for board in range(len(ranks)):
        rank = signed(ranks[board].best)
        longest[start + board] = LAST_ID - (rank & LAST_ID) if rank else -1
        longest_found = max(longest_found, rank >> ID_BITS)
    for row in range(longest_found):
        _add_times(score[place], counts[row], points[row])
        _add_times(word_count[place], counts[row], 1)
        _add_times(by_length[min(row, LENGTH_CLASSES - 1)][place], counts[row], 1)


@inline
def _add_times(totals: NDArray[np.int64], counts: NDArray[np.uint32], factor: int) -> None:
    for at in range(len(totals)):
        totals[at] += counts[at] * factor


@kernel
def _add_hits(
    boards_at: NDArray[np.uint32],
    word_edges: NDArray[np.int32],
    word_ids: NDArray[np.int32],
    word_boards: NDArray[np.int64],
) -> None:
    for n, word in enumerate(word_ids):
        word_boards[word] += boards_at[word_edges[n]]
