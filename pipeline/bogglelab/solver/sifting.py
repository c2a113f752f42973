"""The sieve's kernel: one pass through the trie, carrying the paths of a whole batch of boards."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline, kernel
from bogglelab.solver import stack as on
from bogglelab.solver.bits import popcount
from bogglelab.solver.lanes import Lanes, nonzero_bits
from bogglelab.solver.layout import CAPACITY
from bogglelab.solver.stack import Stack
from bogglelab.solver.tile_trie import FIRST, ID_BITS, LAST, LEAF, RECURS

OVERFLOW = -1

_ZERO, _ONE = u64(0), u64(1)
_FULL = u64(2 * CAPACITY)  # an end that says that the paths did not fit


class Grid(NamedTuple):
    """Masks over the cells, which say where a path can go next."""

    not_first_col: u64
    not_last_col: u64
    cols: u64
    diagonals: u64  # every cell, or none
    anywhere: u64  # every cell, or none


class Credits(NamedTuple):
    last_rank: NDArray[np.uint32]  # [board]: so that a second path to a word is not counted
    best_rank: NDArray[np.uint32]  # [board]
    by_length: NDArray[np.uint32]  # [length - 1, board]
    boards_at: NDArray[np.uint32]  # [edge]: how many boards hold its words
    log: NDArray[np.uint16]  # those boards, edge after edge; empty if not wanted
    logged: NDArray[np.uint64]


@kernel
def sift(
    stack: Stack,
    edges: NDArray[Any],
    grid: Grid,
    levels: NDArray[np.uint64],
    credits: Credits,
    first_edge: int,
    tests_left: int,
) -> int:
    """Go on from `first_edge`. Return the edge to resume at, the number of edges, or OVERFLOW.

    `levels[k]` is the range of the stack with the paths that spell the first k tiles.
    """
    at = u64(first_edge)
    while at < u64(len(edges)) and tests_left > 0:
        edge = edges[at]
        if edge.flags & FIRST:
            aligned = (levels[edge.level - 1, 1] + u64(15)) & ~u64(15)
            levels[edge.level, 0] = levels[edge.level, 1] = aligned
        start, stop = levels[edge.source, 0], levels[edge.source, 1]
        end = _extend(stack, start, stop, levels[edge.level, 1], edge, grid)
        if end == _FULL:
            return OVERFLOW
        levels[edge.level, 1] = end
        tests_left -= np.int64(stop - start)

        start = levels[edge.level, 0]
        if edge.flags & LAST and end == start:
            at = u64(edge.skip)
            continue
        if edge.words and not _credit(stack, start, end, edge, at, credits):
            return OVERFLOW
        at += _ONE
    return np.int64(at)


@inline
def _extend(stack: Stack, start: u64, stop: u64, first: u64, edge: Any, grid: Grid) -> u64:
    """Push, from `first` on, every way to take the paths in a range onto the edge's tile."""
    tile = u64(edge.tile)
    if edge.flags & LEAF:
        return _select(stack, start, stop, first, tile, _ZERO, False)
    end = _select(stack, start, stop, first, tile, _ZERO, True)
    if end == first or end == _FULL:
        return end
    if not edge.flags & RECURS:
        _step_onto_all(stack, first, end, grid)
        return end
    # A path with a choice of cells takes the lowest, and a copy of it gets the rest.
    start = first
    while start < end and not grid.anywhere:
        start, end = end, _select(stack, start, end, end, tile, _ONE, True)
        if end == _FULL:
            return end
    _step_onto_lowest(stack, first, end, grid)
    return end


@inline
def _select(
    stack: Stack, start: u64, stop: u64, first: u64, tile: u64, drop_lowest: u64, whole: bool
) -> u64:
    """Copy the paths that can reach the tile to `first` and on. Return where the copies end."""
    if first + (stop - start) > u64(CAPACITY):
        return _FULL
    end, width = first, on.width(stack)
    while start < stop:
        paths = on.read(stack, start)
        cells = on.holding(paths, tile)
        cells = cells & (cells - drop_lowest)
        chosen = nonzero_bits(cells) & ((_ONE << min(stop - start, width)) - _ONE)
        if on.packs_in_registers(stack):
            on.write_packed(stack, end, on.with_reach(paths, cells), chosen, whole)
        else:
            on.write_indices(stack, end, start, chosen)
        end += popcount(chosen)
        start += width
    if not on.packs_in_registers(stack):
        for at in range(first, end):
            on.fetch(stack, at, whole)
        while whole and first < end:
            paths = on.read(stack, first)
            cells = on.holding(paths, tile)
            on.write_reach(stack, first, on.with_reach(paths, cells & (cells - drop_lowest)))
            first += width
    return end


@inline
def _step_onto_all(stack: Stack, start: u64, stop: u64, grid: Grid) -> None:
    while start < stop:
        paths = on.read(stack, start)
        reach = _around(on.reach(paths), on.used(paths), grid)
        on.write_reach(stack, start, on.with_reach(paths, reach))
        start += on.width(stack)


@inline
def _step_onto_lowest(stack: Stack, start: u64, stop: u64, grid: Grid) -> None:
    while start < stop:
        paths = on.read(stack, start)
        cells = on.reach(paths)
        lowest = cells ^ (cells & (cells - 1))
        used = on.used(paths) | lowest
        on.write_reach(stack, start, on.with_reach(paths, _around(lowest, used, grid)))
        on.write_used(stack, start, on.with_used(paths, used))
        start += on.width(stack)


@inline
def _around(cells: Lanes, used: Lanes, grid: Grid) -> Lanes:
    beside = (cells << 1) & grid.not_first_col | (cells >> 1) & grid.not_last_col
    row = cells | beside & grid.diagonals
    return (beside | row << grid.cols | row >> grid.cols | grid.anywhere) & (used ^ -1)


@inline
def _credit(stack: Stack, start: u64, end: u64, edge: Any, at: u64, credits: Credits) -> bool:
    """Give the edge's words to each board in a range, once. Return False if the log is full."""
    logged = credits.logged[0]
    if len(credits.log) and logged + (end - start) > u64(len(credits.log)):
        return False
    rank, words, boards = edge.rank, edge.words, _ZERO
    row = u64((rank >> ID_BITS) - 1)
    for path in range(start, end):
        board = on.board_at(stack, path)
        new = u64(credits.last_rank[board] != rank)
        credits.last_rank[board] = rank
        credits.best_rank[board] = max(credits.best_rank[board], rank)
        credits.by_length[row, board] += words * new
        if len(credits.log):
            credits.log[logged + boards] = board
        boards += new
    credits.boards_at[at], credits.logged[0] = boards, logged + boards
    return True
