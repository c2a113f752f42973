"""The row kernel: a pass through the trie in which a test gives one bit, and only hits are copied.

As a node's paths are made, each *chunk* of them is tested for all of the node's children, while it
is still in the cache. The bits are kept as [chunk, child, group of paths]. A child is visited
later, and fetches just the paths whose bits are set.
"""

from typing import Any

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import prefetch, signed
from bogglelab.solver.sieve import row_steps as vector
from bogglelab.solver.sieve.row_steps import GROUP, ONTO_ALL, ONTO_LOWEST, ONTO_OTHERS
from bogglelab.solver.sieve.stack import CAPACITY, CHUNK_BLOCKS, MOST_CHILDREN, Stack
from bogglelab.solver.sieve.tile_trie import AT_TAIL, ONE_CELL
from bogglelab.solver.sieve.trie_pass import FULL, Job

# The current node's ancestor at one depth: its paths, its bits, and its children.
_LEVEL = np.dtype(
    [
        (name, np.int64)
        for name in ("start", "stop", "masks", "masks_stop", "first_child", "children")
    ]
)


class RowPass:
    """One batch's pass through the trie, by the row kernel."""

    def __init__(self, stack: Stack, nodes: NDArray[Any]) -> None:
        self._stack, self._nodes = stack, nodes
        self._levels = np.zeros(MAX_WORD_LETTERS + 1, _LEVEL)
        self._waiting = np.zeros(MOST_CHILDREN * (MAX_WORD_LETTERS + 1), np.uint32)

    def first_paths(self, slot: int) -> NDArray[Any]:
        roots: NDArray[Any] = self._stack.parts["roots"][self._stack.form.planes - 1 + slot]
        return roots

    def start(self, boards: int, job: Job) -> None:
        _start(self._stack, self._nodes, boards, self._levels, self._waiting, job)

    def go_on(self, runs: NDArray[Any], job: Job) -> int:
        return sift_rows(self._stack, self._nodes, self._levels, self._waiting, runs, job)

    def is_done(self, job: Job) -> bool:
        return not job["next"][0]

    def boards_tested_next(self, job: Job) -> NDArray[Any]:
        parent = self._levels[self._nodes[self._waiting[job["next"][0] - 1]]["depth"] - 1]
        boards: NDArray[Any] = self._stack.parts["row_boards"][parent["start"] : parent["stop"]]
        return boards


@kernel
def _start(
    stack: Stack,
    nodes: NDArray[Any],
    boards: int,
    levels: NDArray[Any],
    waiting: NDArray[np.uint32],
    jobs: Job,
) -> None:
    """Make each board's empty path, and queue the root's children."""
    root, width = levels[0], vector.block_width(stack)
    _open(root, nodes[0], 0, 0)
    at = 0
    while at < boards:
        vector.start_block(stack, at, boards)
        at += width
        _test_if_full(stack, nodes, root, at)
    jobs[0].next = _close(stack, nodes, root, at, waiting, 0)
    jobs[0].paths = boards * root.children


@kernel
def sift_rows(
    stack: Stack,
    nodes: NDArray[Any],
    levels: NDArray[Any],
    waiting: NDArray[np.uint32],
    runs: NDArray[Any],
    jobs: Job,
) -> int:
    """Go on with the job until it is time to pause. Return the number of runs logged, or FULL."""
    job, width = jobs[0], vector.block_width(stack)
    left, paths, run_count, logged = job.next, 0, 0, 0
    while left and paths <= job.most_paths and logged <= job.most_logged and run_count < len(runs):
        left -= 1
        number = waiting[u64(left)]
        node, run_start = nodes[number], logged
        parent, level = levels[node.depth - u64(1)], levels[node.depth]
        masks = parent.masks + (signed(number) - parent.first_child) * _chunk_bytes(stack)
        if node.children:
            hits = _take_hits(stack, parent, masks, 0, False)
            _open(level, node, parent.stop, parent.masks_stop)
            made = _step(stack, nodes, node, level, hits, job.shifts)
            if made == FULL:
                return FULL
            if node.ending:
                for at in range(0, hits, width):
                    vector.log_block(stack, level.start + at, logged + at)
                logged += hits
            left = _close(stack, nodes, level, made, waiting, left)
            paths += hits * (level.children + 1)
        else:
            logged = _take_hits(stack, parent, masks, logged, True)
        run = runs[u64(run_count)]
        run.ending, run.start, run.stop = node.ending, run_start, logged
        run_count += logged > run_start
    job.next, job.paths = left, job.paths + paths
    return run_count


@inline
def _take_hits(stack: Stack, parent: Any, masks: int, end: int, is_leaf: bool) -> int:
    """List the parent's paths that passed, or for a leaf log their boards. Return the new end.

    Bits are read a group ahead, since some CPUs let no load pass a store to an unknown address.
    """
    start, count, at = parent.start, parent.stop - parent.start, 0
    to_next_chunk = (parent.children - 1) * _chunk_bytes(stack)
    bits = vector.passed(stack, masks)
    while at < count:
        ahead = at + GROUP
        masks += GROUP // 8
        masks += to_next_chunk * (ahead & (8 * _chunk_bytes(stack) - 1) == 0)
        next_bits = vector.passed(stack, masks)
        if is_leaf:
            end = vector.log_hits(stack, bits, start + at, end)
        else:
            end = vector.list_hits(stack, bits, start + at, end)
        at, bits = ahead, next_bits
    return end


@inline
def _list_again(stack: Stack, at: int, stop: int, end: int) -> int:
    """List again, from `end`, each of these hits that has other cells. Return the new end."""
    bits = vector.have_others(stack, at, stop)
    while at < stop:
        next_bits = vector.have_others(stack, at + GROUP, stop)
        end = vector.list_again(stack, bits, at, end)
        at, bits = at + GROUP, next_bits
    return end


@inline
def _step(stack: Stack, nodes: NDArray[Any], node: Any, level: Any, hits: int, shifts: int) -> int:
    """Take the hits onto the node's tile. Return how many paths that makes, padded, or FULL."""
    tile, side, width = node.tile, node.flags & AT_TAIL, vector.block_width(stack)
    ends, start = 3 if node.depth == 1 else side + 1, level.start
    at, stop, way = 0, hits, ONTO_LOWEST if node.flags & ONE_CELL else ONTO_ALL
    while at < stop:  # each round takes the hits that the last one listed again
        first = at
        if start + stop + width > CAPACITY:
            return FULL
        vector.pad_hits(stack, stop)
        while at < stop:
            vector.step_block(stack, start, at, stop, tile, side, ends, way, shifts)
            at += width
            _test_if_full(stack, nodes, level, at)
        if way != ONTO_ALL:
            stop, way = _list_again(stack, first, stop, at), ONTO_OTHERS
    return at


@inline
def _open(level: Any, node: Any, start: int, masks: int) -> None:
    level.start, level.masks, level.masks_stop = start, masks, masks
    level.first_child, level.children = node.first_child, node.children


@inline
def _test_if_full(stack: Stack, nodes: NDArray[Any], level: Any, made: int) -> None:
    """Test the chunk for every child, if the latest block has filled it."""
    chunk = CHUNK_BLOCKS * vector.block_width(stack)
    if made & (chunk - 1) == 0:
        mask, first = level.masks_stop, level.first_child
        for number in range(first, first + level.children):
            _test(stack, nodes[u64(number)], chunk // GROUP, mask)
            mask += _chunk_bytes(stack)
        level.masks_stop = mask


@inline
def _close(
    stack: Stack,
    nodes: NDArray[Any],
    level: Any,
    made: int,
    waiting: NDArray[np.uint32],
    left: int,
) -> int:
    """Test the last chunk, and queue the children that may have hits. Return how many now wait."""
    width, first, masks = vector.block_width(stack), level.first_child, level.masks_stop
    untested = made & (CHUNK_BLOCKS * width - 1)
    groups = (untested + GROUP - 1) // GROUP
    for block in range(untested // width, groups * GROUP // width):
        vector.pad_tests(stack, block)
    for n in range(level.children - 1, -1, -1):
        child = nodes[u64(first + n)]
        bits = _test(stack, child, groups, masks + n * _chunk_bytes(stack))
        may_have_hits = (bits != 0) | (made > untested)
        waiting[u64(left)] = first + n
        left += may_have_hits
        prefetch(nodes, child.first_child if may_have_hits else first)
    level.stop, level.masks_stop = level.start + made, masks + level.children * _chunk_bytes(stack)
    return left


@inline
def _test(stack: Stack, child: Any, groups: int, mask: int) -> int:
    """Test the chunk's first groups for a child, and return the OR of their bits."""
    low, middle, high, bits = child.low, child.middle, child.high, 0
    for group in range(groups):
        bits |= vector.test_group(stack, group, low, middle, high, mask + group * (GROUP // 8))
    return bits


@inline
def _chunk_bytes(stack: Stack) -> int:
    """The size of one child's bits for one chunk."""
    return signed(CHUNK_BLOCKS * vector.block_width(stack) // 8)
