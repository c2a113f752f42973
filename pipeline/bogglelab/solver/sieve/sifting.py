"""The sieve's kernel: one pass through the trie, carrying the paths of a whole batch of boards."""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.game.topology import Topology
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import popcount
from bogglelab.solver.sieve import stack as ops
from bogglelab.solver.sieve.counting import Counts, count_words
from bogglelab.solver.sieve.lanes import Lanes, nonzero_bits
from bogglelab.solver.sieve.path_format import CAPACITY
from bogglelab.solver.sieve.stack import Paths, Stack
from bogglelab.solver.sieve.tile_trie import FIRST, LAST, LEAF, RECURS

PROGRESS = np.dtype([("edge", np.uint64), ("paths", np.uint64)])  # the next; those tested or made

# Numba makes a float of an unsigned number plus a plain one.
_ZERO, _ONE, _TWO, _THREE, _FOUR = map(u64, range(5))
_FULL = u64(2 * CAPACITY)  # an end that says that the paths did not fit


class Grid(NamedTuple):
    """Masks over the cells, which say where a path can go next."""

    shifts: NDArray[np.uint64]  # as in `Topology.shifts`
    anywhere: u64  # every cell in any-order play, and otherwise none

    @classmethod
    def of(cls, topology: Topology) -> "Grid":
        anywhere = (1 << topology.shape.cells) - 1 if topology.is_any_order else 0
        return cls(np.array(topology.shifts, np.uint64).reshape(-1, 2), u64(anywhere))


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
    counts: Counts,
    progress: NDArray[Any],
    most_paths: int,
) -> bool:
    """Go on from `progress`, for about `most_paths`. Return False if they do not fit.

    `levels[k]` is the range of the stack with the paths that spell the first k tiles.
    """
    at, paths = progress[0].edge, _ZERO
    while at < u64(len(edges)) and paths < u64(most_paths):
        edge = edges[at]
        if edge.flags & FIRST:
            spare = ops.width(stack) - _ONE
            aligned = (levels[edge.level - 1, 1] + spare) & ~spare
            levels[edge.level, 0] = levels[edge.level, 1] = aligned
        start, stop = levels[edge.source, 0], levels[edge.source, 1]
        end = _extend(stack, start, stop, levels[edge.level, 1], edge, grid)
        if end == _FULL:
            return False
        paths += stop - start + end - levels[edge.level, 1]
        levels[edge.level, 1] = end

        start = levels[edge.level, 0]
        if edge.flags & LAST and end == start:
            at = u64(edge.skip)
            continue
        if edge.words and not count_words(stack, start, end, edge, at, counts):
            return False
        at += _ONE
    progress[0].edge = at
    progress[0].paths += paths
    return True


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
    """Copy the paths that can step onto the tile to `first` and on. Return where the copies end."""
    if first + (stop - start) > u64(CAPACITY):
        return _FULL
    end, width = first, ops.width(stack)
    # A load can be held up until the addresses of earlier stores are known, and ours depend on
    # the tests. Loading four vectors before storing any is a third faster.
    while start + _FOUR * width <= stop:
        second, third, fourth = start + width, start + _TWO * width, start + _THREE * width
        for paths in (
            ops.read(stack, start),
            ops.read(stack, second),
            ops.read(stack, third),
            ops.read(stack, fourth),
        ):
            end = _append(stack, end, paths, start, width, wanted)
            start += width
    while start < stop:
        end = _append(stack, end, ops.read(stack, start), start, min(stop - start, width), wanted)
        start += width
    if not ops.packs_in_registers(stack):
        _fetch_listed(stack, first, end, wanted)
    return end


@inline
def _append(stack: Stack, end: u64, paths: Paths, origin: u64, count: u64, wanted: _Wanted) -> u64:
    """Push the wanted ones among a vector's first `count` paths. Return the new end."""
    cells = _cells(paths, wanted)
    chosen = nonzero_bits(cells) & ((_ONE << count) - _ONE)
    if ops.packs_in_registers(stack):
        ops.write_packed(stack, end, ops.with_next(paths, cells), chosen, wanted.whole)
    else:
        ops.write_indices(stack, end, origin, chosen)
    return u64(end + popcount(chosen))


@inline
def _fetch_listed(stack: Stack, start: u64, stop: u64, wanted: _Wanted) -> None:
    """With no instruction to pack a vector, paths are listed first and copied one by one."""
    for at in range(start, stop):
        ops.fetch(stack, at, wanted.whole)
    while wanted.whole and start < stop:
        paths = ops.read(stack, start)
        ops.write_next(stack, start, ops.with_next(paths, _cells(paths, wanted)))
        start += ops.width(stack)


@inline
def _cells(paths: Paths, wanted: _Wanted) -> Lanes:
    cells = ops.holding(paths, wanted.tile)
    return cells & (cells - u64(wanted.without_lowest))


@inline
def _step_onto_all(stack: Stack, start: u64, stop: u64, grid: Grid) -> None:
    while start < stop:
        paths = ops.read(stack, start)
        around = _around(ops.next_cells(paths), ops.used(paths), grid)
        ops.write_next(stack, start, ops.with_next(paths, around))
        start += ops.width(stack)


@inline
def _step_onto_lowest(stack: Stack, start: u64, stop: u64, grid: Grid) -> None:
    while start < stop:
        paths = ops.read(stack, start)
        cells = ops.next_cells(paths)
        lowest = cells ^ (cells & (cells - 1))
        used = ops.used(paths) | lowest
        ops.write_next(stack, start, ops.with_next(paths, _around(lowest, used, grid)))
        ops.write_used(stack, start, ops.with_used(paths, used))
        start += ops.width(stack)


@inline
def _around(cells: Lanes, used: Lanes, grid: Grid) -> Lanes:
    """The unused cells that touch any of `cells`."""
    around = cells & 0 | grid.anywhere
    for n in range(len(grid.shifts)):
        distance, mask = grid.shifts[n, 0], grid.shifts[n, 1]
        around = around | (cells & mask) << distance | cells >> distance & mask
    return around & (used ^ -1)
