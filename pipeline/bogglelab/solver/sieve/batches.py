"""Cutting boards into batches that fit the stack, and running the sieve's kernel on each."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import LETTER_FACTORS, WORD_FACTORS, Boards
from bogglelab.game.points import MAX_POINTS
from bogglelab.solver.choice import SieveWork
from bogglelab.solver.limits import BATCH_SIZE, SIEVE_CELLS, Pause
from bogglelab.solver.scores import ScoreSheet
from bogglelab.solver.sieve import log_passes
from bogglelab.solver.sieve import path_format as slots
from bogglelab.solver.sieve.batch_scores import BatchScores, Log
from bogglelab.solver.sieve.column_traversal import ColumnPass
from bogglelab.solver.sieve.endings import Endings
from bogglelab.solver.sieve.kept_orders import KeptOrders
from bogglelab.solver.sieve.order_search import COLUMN_COSTS, ROW_COSTS, search_order
from bogglelab.solver.sieve.path_format import PathFormat
from bogglelab.solver.sieve.row_traversal import RowPass
from bogglelab.solver.sieve.row_trie import row_nodes, tiles_overlap
from bogglelab.solver.sieve.stack import CAPACITY, LOG_CAPACITY, Stack
from bogglelab.solver.sieve.tile_trie import TileTrie, TrieSettings, build_tile_trie
from bogglelab.solver.sieve.trie_pass import FULL, JOB, RUN, Job, Pass
from bogglelab.solver.vocabulary import Vocabulary

_PATHS_PER_CALL = 200_000_000  # a kernel cannot be interrupted, so it pauses this often
_PATHS_PER_BOARD = 300_000_000  # past which a board is left to the walk
_LOGGED_PER_CALL = LOG_CAPACITY - CAPACITY
_REGROWTH = 1.06  # of a batch that was halved, in case the rich boards have passed

# [double words, triple words]: capped clear of overflow, at a size that will be refused.
_POWERS = np.power.outer([2.0, 3.0], range(SIEVE_CELLS + 1))
_FACTORS = np.minimum(np.outer(*_POWERS), MAX_POINTS + 1).astype(np.int64)


class _BatchTooLargeError(Exception):
    """The batch must be cut short, to the number of boards given."""


class Sieve:
    """Solves batches of boards that have one shape and one set of tiles."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        sample: Boards,
        *,
        logs_cells: bool,
        trie: TileTrie | None = None,
    ) -> None:
        """Build for the shape and tiles of `sample`, tuned to how often each tile occurs in it."""
        self.tiles, self._batch_size = sample.tiles, BATCH_SIZE
        rules, words = vocabulary.selections[0].rules, vocabulary.words
        topology = rules.topology(sample.shape)
        form = PathFormat.for_boards(sample.shape.cells, len(self.tiles), bool(rules.letter_values))
        self._stack, self._runs = Stack(form, topology), np.empty(log_passes.MOST_RUNS, RUN)
        self._tracks = form.has_values or logs_cells
        self._splits = self._tracks or not topology.is_any_order
        is_plain = self._splits and not self._tracks
        self._may_use_rows = (
            form.fits_rows and is_plain and not tiles_overlap(self.tiles, rules.alphabet)
        )
        self._costs = ROW_COSTS if self._may_use_rows else COLUMN_COSTS

        seen = np.bincount(sample.codes.ravel(), minlength=len(self.tiles)) + 1
        self._settings = TrieSettings(words, rules, topology, self.tiles, seen / seen.sum())
        order = self._kept_orders().find() if self._settings.can_reorder else None
        self._may_search = self._settings.can_reorder and order is None
        self._use(trie or build_tile_trie(self._settings, order))

    def search_for_trie(self, pause: Pause) -> None:
        """Change to a searched trie, unless that is done, or another process is still searching."""
        if self._may_search:
            order = self._kept_orders().search_once(
                lambda: search_order(self._settings, self._costs, pause)
            )
            if order is not None:
                self._use(build_tile_trie(self._settings, order))
                self._may_search = False

    def compile_pass(self) -> None:
        """Compile the kernel that goes through the trie."""
        self._pass.go_on(self._runs, self._start(0))

    def compile_scoring(self, boards: Boards, sheet: ScoreSheet) -> None:
        """Compile the kernels that read the log of boards like these."""
        scores = BatchScores(self._endings, len(boards), sheet, self._stack.form.dtype)
        scores.add(self._log(self._runs[:0], self._word_bonuses(boards)))

    def _kept_orders(self) -> KeptOrders:
        words, _, topology, tiles, frequencies = self._settings
        return KeptOrders((words.digest, topology.neighbours, tiles, self._costs), frequencies)

    def _use(self, trie: TileTrie) -> None:
        nodes = row_nodes(trie.edges) if self._may_use_rows else None
        self._pass: Pass = (
            ColumnPass(self._stack, trie) if nodes is None else RowPass(self._stack, nodes)
        )
        self._endings = Endings(trie.endings, self._settings.words.lengths)

    def score_some(self, boards: Boards, sheet: ScoreSheet, pause: Pause) -> SieveWork:
        """Score the first boards, or none if the very first is too much for the sieve."""
        count = math.ceil(len(boards) / math.ceil(len(boards) / self._batch_size))
        while count:
            try:
                work = self._score(boards.take(slice(count)).recoded(self.tiles), sheet, pause)
            except _BatchTooLargeError as cut:
                [count] = cut.args
            else:
                self._batch_size = min(math.ceil(self._batch_size * _REGROWTH), BATCH_SIZE)
                return work
        return SieveWork(CAPACITY, CAPACITY)

    def _score(self, boards: Boards, sheet: ScoreSheet, pause: Pause) -> SieveWork:
        self._push_boards(boards)
        word_bonuses = self._word_bonuses(boards)
        scores = BatchScores(self._endings, len(boards), sheet, self._stack.form.dtype)
        job, logged, blame = self._start(len(boards)), 0, np.zeros(len(boards))
        while True:
            pause()
            before = int(job["paths"][0])
            if (run_count := self._pass.go_on(self._runs, job)) == FULL:
                self._batch_size = max(len(boards) // 2, 1)
                raise _BatchTooLargeError(len(boards) // 2)
            scores.add(log := self._log(self._runs[:run_count], word_bonuses))
            paths, logged = int(job["paths"][0]), logged + len(log.boards)
            if self._pass.is_done(job):
                scores.write()
                return SieveWork(paths, logged)
            if before > _PATHS_PER_BOARD:
                # Put the call's work down to the boards whose paths are to be tested next.
                owners = self._pass.boards_tested_next(job)
                owners = owners[owners < len(boards)]  # the rest only pad a block
                np.add.at(blame, owners, (paths - before) / max(len(owners), 1))
                if blame.max() > _PATHS_PER_BOARD:
                    raise _BatchTooLargeError(int(blame.argmax()))

    def _start(self, boards: int) -> Job:
        game = self._stack.shift_count, self._splits, self._tracks
        job = np.array([(*game, _PATHS_PER_CALL, _LOGGED_PER_CALL, 0, 0)], JOB)
        self._pass.start(boards, job)
        return job

    def _push_boards(self, boards: Boards) -> None:
        """Start one path for each board, which may step onto any cell."""
        form, every_cell = self._stack.form, (1 << boards.shape.cells) - 1
        contents: dict[int, Any] = {slots.HEAD: every_cell, slots.TAIL: every_cell}
        contents[slots.BOARD] = np.arange(len(boards), dtype=np.uint16)
        for plane, slot in enumerate(form.plane_slots):
            contents[slot] = self._as_bits(boards.codes & (1 << plane & 0xFF))
        if form.has_values:
            contents[slots.VALUE] = 0
            contents[slots.DOUBLING] = self._cells_with(boards, LETTER_FACTORS, 2, 3)
            contents[slots.TRIPLING] = self._cells_with(boards, LETTER_FACTORS, 3)
        for slot, content in contents.items():
            self._pass.first_paths(slot)[: len(boards)] = content

    def _word_bonuses(self, boards: Boards) -> NDArray[Any] | None:
        """[board, double or triple]: the cells with such a word bonus."""
        if boards.bonuses is None or not self._stack.form.has_values:
            return None
        masks = [self._cells_with(boards, WORD_FACTORS, factor) for factor in (2, 3)]
        return np.column_stack(masks).astype(self._stack.form.dtype)

    def _cells_with(self, boards: Boards, factors: tuple[int, ...], *wanted: int) -> Any:
        if boards.bonuses is None:
            return 0
        return sum(self._as_bits(boards.bonuses == factors.index(factor)) for factor in wanted)

    def _as_bits(self, cells: NDArray[Any]) -> NDArray[Any]:
        """[board]: a slot with a bit for each cell that is not zero."""
        bits = self._stack.form.slot_bits
        if cells.shape[1] < bits:
            cells, narrow = np.zeros((len(cells), bits), np.uint8), cells
            cells[:, : narrow.shape[1]] = narrow
        return np.packbits(cells, bitorder="little").view(f"<u{bits // 8}")

    def _log(self, runs: NDArray[Any], word_bonuses: NDArray[Any] | None) -> Log:
        size = runs["stop"][-1] if len(runs) else 0
        log = Log(runs, *(self._stack.parts[part][:size] for part in ("boards", "used", "values")))
        if word_bonuses is not None:
            log_passes.apply_word_bonuses(log.boards, log.used, word_bonuses, _FACTORS, log.values)
            if log.values.max(initial=0) > MAX_POINTS:
                raise _BatchTooLargeError(
                    int(log.boards[log.values.argmax()])
                )  # the walk will refuse it
        return log
