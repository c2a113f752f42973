"""The column kernel: a pass through the trie that packs each node's paths. It plays any game."""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import prefetch
from bogglelab.solver.sieve import column_steps as vector
from bogglelab.solver.sieve.path_format import BOARD
from bogglelab.solver.sieve.stack import CAPACITY, Stack
from bogglelab.solver.sieve.tile_trie import AT_TAIL, FIRST, JUMPED, LAST, LEAF, ONE_CELL, TileTrie
from bogglelab.solver.sieve.trie_pass import FULL, Job


class ColumnPass:
    """One batch's pass through the trie, by the column kernel."""

    def __init__(self, stack: Stack, trie: TileTrie) -> None:
        self._stack, self._edges, self._values = stack, trie.edges, trie.values
        self._levels = np.zeros((MAX_WORD_LETTERS + 1, 2), np.int64)

    def first_paths(self, slot: int) -> NDArray[Any]:
        return self._stack.slot(slot)

    def start(self, boards: int, job: Job) -> None:
        self._levels[0, 1] = boards

    def go_on(self, runs: NDArray[Any], job: Job) -> int:
        return sift_columns(self._stack, self._edges, self._values, self._levels, runs, job)

    def is_done(self, job: Job) -> bool:
        return bool(job["next"][0] == len(self._edges))

    def boards_tested_next(self, job: Job) -> NDArray[Any]:
        start, stop = self._levels[self._edges["source"][job["next"][0]]]
        return self._stack.slot(BOARD)[start:stop]


@kernel
def sift_columns(
    stack: Stack,
    edges: NDArray[Any],
    values: NDArray[np.int64],
    levels: NDArray[np.int64],
    runs: NDArray[Any],
    jobs: Job,
) -> int:
    """Go on with the job until it is time to pause. Return the number of runs logged, or FULL.

    `levels[k]` is the range of the stack with the paths of the current node's ancestor at level k.
    """
    job, spare = jobs[0], vector.width(stack) - 1
    at, paths, run_count, run_start, logged = job.next, 0, 0, 0, 0
    while at < len(edges):
        edge = edges[u64(at)]
        prefetch(edges, edge.skip)
        if edge.flags & FIRST:
            if paths > job.most_paths or logged > job.most_logged or run_count == len(runs):
                break
            aligned = (levels[edge.level - 1, 1] + spare) & ~spare
            levels[edge.level, 0] = levels[edge.level, 1] = aligned
        start, stop, first = levels[edge.source, 0], levels[edge.source, 1], levels[edge.level, 1]
        if first + stop - start > CAPACITY:
            return FULL
        end = kept = _keep(stack, start, stop, first, edge, job)
        if end > first:
            end = _step(stack, first, end, edge, values[edge.spelling], job)
            if end == FULL:
                return FULL
            if edge.ending:
                logged = _log(stack, first, end if job.tracks else kept, logged, job)
        paths += stop - start + end - first
        levels[edge.level, 1] = end
        at += 1
        if edge.flags & LAST and logged > run_start:
            run = runs[run_count]
            run.ending, run.start, run.stop = edge.ending, run_start, logged
            run_count, run_start = run_count + 1, logged
        elif edge.flags & (LAST | JUMPED) == LAST and end == levels[edge.level, 0]:
            at = edge.skip
    job.next, job.paths = at, job.paths + paths
    return run_count


@inline
def _keep(stack: Stack, start: int, stop: int, end: int, edge: Any, job: Any) -> int:
    """Copy the paths that can step onto the edge's tile to `end` and on. Return the new end."""
    tile, side, width = edge.tile, edge.flags & AT_TAIL, vector.width(stack)
    first, group = end, vector.GROUP * width
    if start + group <= stop and edge.flags & LEAF and not job.tracks:
        while start + width <= stop:
            end = vector.keep_boards(stack, start, end, tile, side)
            start += width
    while start + group <= stop:
        end = vector.keep_group(stack, start, end, tile, side)
        start += group
    while start < stop:
        end = vector.keep(stack, start, stop, end, tile, side)
        start += width
    vector.finish_keeping(stack, first, end)
    return end


@inline
def _step(stack: Stack, at: int, end: int, edge: Any, value: int, job: Any) -> int:
    """Take the kept paths onto the tile. Return their new end, since some may split, or FULL."""
    tile, side, width, shifts = edge.tile, edge.flags & AT_TAIL, vector.width(stack), job.shifts
    if not job.tracks and edge.flags & (LEAF | ONE_CELL) != ONE_CELL:
        while at < end and not edge.flags & LEAF:
            vector.step_onto_all(stack, at, tile, side, shifts)
            at += width
        return end
    is_first, splits = not edge.source, job.splits
    while at < end:  # the copies join the queue
        stop = end  # held still, so that no vector waits for the one before
        if end + stop - at > CAPACITY:
            return FULL
        while True:
            end = vector.step_onto_lowest(
                stack, at, stop, end, tile, side, shifts, is_first, splits, value
            )
            at += width
            if at + width > stop:  # a part of a vector goes last, or it would overwrite copies
                break
        at = min(at, stop)
    return end


@inline
def _log(stack: Stack, start: int, stop: int, logged: int, job: Any) -> int:
    at = start
    while at < stop:
        vector.log_boards(stack, at, logged + at - start)
        if job.tracks:
            vector.log_details(stack, at, logged + at - start)
        at += vector.width(stack)
    return logged + stop - start
