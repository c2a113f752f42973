"""What the column kernel does to one vector of paths, on any CPU and in any path format."""

from functools import reduce
from operator import and_

import numpy as np

from bogglelab.solver.bits import cpu_features
from bogglelab.solver.sieve.lanes import I64, Lanes
from bogglelab.solver.sieve.path_format import (
    BOARD,
    DOUBLING,
    HEAD,
    TAIL,
    TRIPLING,
    VALUE,
)
from bogglelab.solver.sieve.stack import PathVector, StackCode, vector_code

GROUP = 4  # vectors that `keep_group` takes
_USED = 256  # stands for a tile's code, and has every plane set


@vector_code
def width(stack: StackCode) -> Lanes:
    """Return how many paths one vector holds."""
    address = stack.address("fields", 0)
    return address.new(I64(stack.form.width))


@vector_code
def keep(stack: StackCode, at: Lanes, stop: Lanes, end: Lanes, tile: Lanes, side: Lanes) -> Lanes:
    """Push the paths that can step onto the tile. Return the stack's new end."""
    paths = stack.read(at)
    return stack.push_from(at, end, paths, _chosen(_next_cells(paths, tile, side), stop - at))


@vector_code
def keep_group(stack: StackCode, at: Lanes, end: Lanes, tile: Lanes, side: Lanes) -> Lanes:
    """As `keep`, for several full vectors. Loading all before storing any is a fifth faster."""
    places = [at + n * stack.form.width for n in range(GROUP)]
    vectors = [stack.read(place) for place in places]
    chosen = [_next_cells(paths, tile, side).nonzero_bits() for paths in vectors]
    if stack.form.simd == "avx512" and "avx512vbmi2" in cpu_features():
        for n in range(0, GROUP, 2):
            bits = chosen[n] | chosen[n + 1] << stack.form.width
            end = stack.push_two(end, vectors[n], vectors[n + 1], bits)
        return end
    for place, paths, bits in zip(places, vectors, chosen, strict=True):
        end = stack.push_from(place, end, paths, bits)
    return end


@vector_code
def keep_boards(stack: StackCode, at: Lanes, end: Lanes, tile: Lanes, side: Lanes) -> Lanes:
    """As `keep`, for a full vector of paths that go no further, so that only the board matters."""
    paths = stack.read(at)
    bits = _next_cells(paths, tile, side).nonzero_bits()
    return stack.push_from(at, end, paths, bits, [stack.form.place(BOARD)[0]])


@vector_code
def finish_keeping(stack: StackCode, first: Lanes, end: Lanes) -> None:
    """Copy the kept paths into place, in a format that only listed them at first."""
    stack.fetch_listed(first, end)


@vector_code
def step_onto_all(stack: StackCode, at: Lanes, tile: Lanes, side: Lanes, shifts: Lanes) -> None:
    """Step onto every cell with the tile at once. They stay unused, as it is not needed again."""
    paths = stack.read(at)
    around = stack.around(_next_cells(paths, tile, side), shifts)
    stack.write(at, _with_ends(paths, side + 1, around), paths)


@vector_code
def step_onto_lowest(
    stack: StackCode,
    at: Lanes,
    stop: Lanes,
    end: Lanes,
    tile: Lanes,
    side: Lanes,
    shifts: Lanes,
    is_first: Lanes,
    splits: Lanes,
    value: Lanes,
) -> Lanes:
    """Step onto the lowest cell with the tile, and push a copy of each path that had others."""
    paths, form = stack.read(at), stack.form
    cells = _next_cells(paths, tile, side)
    others = cells & (cells - 1)
    lowest = cells ^ others
    ends = (side + 1) | is_first * 3
    moved = _with_used(_with_ends(paths, ends, stack.around(lowest, shifts)), lowest)
    if form.has_values:
        bonuses = (
            (lowest & paths[slot]).choose(cells.like(value), 0) for slot in (DOUBLING, TRIPLING)
        )
        moved = moved.with_field(form.place(VALUE)[0], sum(bonuses, paths[VALUE] + value))
    stack.write(at, moved, paths)
    bits = splits.choose(_chosen(others, stop - at), 0)
    # A lone vector seldom has copies. Among many, a branch would be mispredicted.
    with bits.builder.if_then((bits | splits * ((stop - at) >> 4)).is_set()):
        stack.push(end, _with_ends(paths, side + 1, others), bits)
    return end + bits.popcount()


@vector_code
def log_boards(stack: StackCode, at: Lanes, logged: Lanes) -> None:
    """Write the boards of one vector of paths to the log."""
    stack.address("boards", logged).store(stack.read(at)[BOARD].resized(16))


@vector_code
def log_details(stack: StackCode, at: Lanes, logged: Lanes) -> None:
    """Write the used cells of one vector of paths to the log, and any values."""
    paths = stack.read(at)
    stack.address("used", logged).store(_holding(paths, at.like(_USED)))
    if stack.form.has_values:
        stack.address("values", logged).store(paths[VALUE].resized(32))


def _chosen(cells: Lanes, count: Lanes) -> Lanes:
    """A bit for each of the first `count` paths that has a cell."""
    lanes = cells.new(cells.code.type(list(range(cells.code.type.count))))
    return cells.nonzero_bits(lanes.is_below(count))


def _holding(paths: PathVector, tile: Lanes) -> Lanes:
    """The cells that hold a tile: those where every plane agrees with its code."""
    form = paths.form
    flips = np.zeros((_USED + 1, form.place(0)[0] + 1), form.dtype)
    for plane, slot in enumerate(form.plane_slots):
        field, shift = form.place(slot)
        flips[np.flatnonzero(~np.arange(_USED) >> plane & 1), field] |= (
            1 << form.slot_bits
        ) - 1 << shift
    row, lane = tile.row_of(flips), paths.fields[0].code.type.element
    *agreeing, last = (
        paths.fields[n] ^ row.offset(n * flips.itemsize).load(lane) for n in range(flips.shape[1])
    )
    cells = reduce(and_, agreeing)
    return last & (cells & cells >> 16 if form.slot_bits == 16 else cells)


def _next_cells(paths: PathVector, tile: Lanes, side: Lanes) -> Lanes:
    """The cells that hold the tile, and touch the head (side 0) or the tail (side 1)."""
    if paths.form.slot_bits == 16:
        return _holding(paths, tile) & paths[HEAD] >> (side * 16)
    return _holding(paths, tile) & side.choose(paths[TAIL], paths[HEAD])


def _with_ends(paths: PathVector, ends: Lanes, cells: Lanes) -> PathVector:
    """Put `cells` in the head if bit 0 of `ends` is set, and in the tail if bit 1 is."""
    field = paths.form.place(HEAD)[0]
    if paths.form.slot_bits == 16:
        mask, old = (ends & 1) * 0xFFFF | (ends >> 1) * 0xFFFF0000, paths.fields[field]
        return paths.with_field(field, old ^ (old ^ (cells | cells << 16)) & mask)
    paths = paths.with_field(field, (ends & 1).choose(cells, paths[HEAD]))
    return paths.with_field(field + 1, (ends & 2).choose(cells, paths[TAIL]))


def _with_used(paths: PathVector, cell: Lanes) -> PathVector:
    for field, shift in map(paths.form.place, paths.form.plane_slots):
        paths = paths.with_field(field, paths.fields[field] | cell << shift)
    return paths
