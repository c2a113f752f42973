"""The sieve's kernel: one pass through the trie, carrying the paths of a whole batch of boards."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline, kernel
from bogglelab.solver import stack as on
from bogglelab.solver.bits import popcount, signed
from bogglelab.solver.lanes import Lanes, nonzero_bits
from bogglelab.solver.layout import CAPACITY
from bogglelab.solver.stack import Paths, Stack
from bogglelab.solver.tile_trie import FIRST, ID_BITS, LAST, LEAF, RECURS

OVERFLOW = -1

# Numba makes a float of an unsigned number plus a plain one.
_ZERO, _ONE, _TWO, _THREE, _FOUR = map(u64, range(5))
_FULL = u64(2 * CAPACITY)  # an end that says that the paths did not fit


class Grid(NamedTuple):
    """Masks over the cells, which say where a path can go next."""

    not_first_col: u64
    not_last_col: u64
    cols: u64
    diagonals: u64  # every cell, or none
    anywhere: u64  # every cell, or none


# Of a board's words: the latest, so that a second path to it is not counted, and the best.
RANKS = np.dtype([("latest", np.uint32), ("best", np.uint32)], align=True)


class Credits(NamedTuple):
    ranks: NDArray[Any]  # [board]
    by_length: NDArray[np.uint32]  # [length - 1, board]
    boards_at: NDArray[np.uint32]  # [edge]: how many boards hold its words
    log: NDArray[np.uint16]  # those boards, edge after edge; empty if not wanted
    logged: NDArray[np.uint64]
    paths: NDArray[np.uint64]  # how many have been tested or made


class _Wanted(NamedTuple):
    tile: u64
    without_lowest: bool  # of the cells that hold it
    whole: bool  # or only the path's board


@kernel
def sift(
    stack: Stack,
    edges: NDArray[Any],
    grid: Grid,
    levels: NDArray[np.uint64],
    credits: Credits,
    first_edge: int,
    most_paths: int,
) -> int:
    """Go on from `first_edge`. Return the edge to resume at, the number of edges, or OVERFLOW.

    `levels[k]` is the range of the stack with the paths that spell the first k tiles.
    """
    at, paths = u64(first_edge), _ZERO
    while at < u64(len(edges)) and paths < u64(most_paths):
        edge = edges[at]
        if edge.flags & FIRST:
            aligned = (levels[edge.level - 1, 1] + u64(15)) & ~u64(15)
            levels[edge.level, 0] = levels[edge.level, 1] = aligned
        start, stop = levels[edge.source, 0], levels[edge.source, 1]
        end = _extend(stack, start, stop, levels[edge.level, 1], edge, grid)
        if end == _FULL:
            return OVERFLOW
        paths += stop - start + end - levels[edge.level, 1]
        levels[edge.level, 1] = end

        start = levels[edge.level, 0]
        if edge.flags & LAST and end == start:
            at = u64(edge.skip)
            continue
        if edge.words and not _credit(stack, start, end, edge, at, credits):
            return OVERFLOW
        at += _ONE
    credits.paths[0] += paths
    return signed(at)


@inline
def _extend(stack: Stack, start: u64, stop: u64, first: u64, edge: Any, grid: Grid) -> u64:
    """Push, from `first` on, every way to take the paths in a range onto the edge's tile."""
    tile = u64(edge.tile)
    if edge.flags & LEAF:
        return _select(stack, start, stop, first, _Wanted(tile, without_lowest=False, whole=False))
    end = _select(stack, start, stop, first, _Wanted(tile, without_lowest=False, whole=True))
    if end in (first, _FULL):
        return end
    if not edge.flags & RECURS:
        _step_onto_all(stack, first, end, grid)
        return end
    # A path with a choice of cells takes the lowest, and a copy of it gets the rest.
    start, others = first, _Wanted(tile, without_lowest=True, whole=True)
    while start < end and not grid.anywhere:
        start, end = end, _select(stack, start, end, end, others)
        if end == _FULL:
            return end
    _step_onto_lowest(stack, first, end, grid)
    return end


@inline
def _select(stack: Stack, start: u64, stop: u64, first: u64, wanted: _Wanted) -> u64:
    """Copy the paths that can reach the tile to `first` and on. Return where the copies end."""
    if first + (stop - start) > u64(CAPACITY):
        return _FULL
    end, width = first, on.width(stack)
    # A load can be held up until the addresses of earlier stores are known, and ours depend on
    # the tests. Loading four vectors before storing any is a third faster.
    while start + _FOUR * width <= stop:
        second, third, fourth = start + width, start + _TWO * width, start + _THREE * width
        for paths in (
            on.read(stack, start),
            on.read(stack, second),
            on.read(stack, third),
            on.read(stack, fourth),
        ):
            end = _append(stack, end, paths, start, width, wanted)
            start += width
    while start < stop:
        end = _append(stack, end, on.read(stack, start), start, min(stop - start, width), wanted)
        start += width
    if not on.packs_in_registers(stack):
        _fetch_listed(stack, first, end, wanted)
    return end


@inline
def _append(stack: Stack, end: u64, paths: Paths, origin: u64, count: u64, wanted: _Wanted) -> u64:
    """Push the wanted ones among a vector's first `count` paths. Return the new end."""
    cells = _cells(paths, wanted)
    chosen = nonzero_bits(cells) & ((_ONE << count) - _ONE)
    if on.packs_in_registers(stack):
        on.write_packed(stack, end, on.with_reach(paths, cells), chosen, wanted.whole)
    else:
        on.write_indices(stack, end, origin, chosen)
    return u64(end + popcount(chosen))


@inline
def _fetch_listed(stack: Stack, start: u64, stop: u64, wanted: _Wanted) -> None:
    """With no instruction to pack a vector, paths are listed first and copied one by one."""
    for at in range(start, stop):
        on.fetch(stack, at, wanted.whole)
    while wanted.whole and start < stop:
        paths = on.read(stack, start)
        on.write_reach(stack, start, on.with_reach(paths, _cells(paths, wanted)))
        start += on.width(stack)


@inline
def _cells(paths: Paths, wanted: _Wanted) -> Lanes:
    cells = on.holding(paths, wanted.tile)
    return cells & (cells - u64(wanted.without_lowest))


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
    next_board = on.board_at(stack, start)
    while start < end:
        start += _ONE
        board, next_board = next_board, on.board_at(stack, start)  # loaded ahead of the stores
        ranks = credits.ranks[board]
        new = u64(ranks.latest != rank)
        ranks.latest, ranks.best = rank, max(ranks.best, rank)
        credits.by_length[row, board] += words * new
        if len(credits.log):
            credits.log[logged + boards] = board
        boards += new
    credits.boards_at[at], credits.logged[0] = boards, logged + boards
    return True
