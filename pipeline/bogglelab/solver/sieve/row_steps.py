"""What the row kernel does to one *block* of paths: as many as a vector has slots.

A path is a *row* of eight slots: five planes, its board, its head and its tail. Rows are stored
whole, so that any path can be fetched by a load or two, and are worked on as one vector a slot.

A new block also leaves *test vectors*, three of which are ANDed to test it for a tile at one end:

    0 to 3     the cells with each value of planes 0 and 1
    4 to 7     the cells with each value of planes 2 and 3
    8 to 11    the cells with each value of plane 4 that touch the head, and then the tail
"""

from collections.abc import Sequence
from functools import reduce
from operator import and_

import numpy as np
from llvmlite import ir

from bogglelab.solver.sieve.lanes import (
    I32,
    I64,
    Lanes,
    chosen_lanes,
    store_chosen,
    store_chosen_shorts,
)
from bogglelab.solver.sieve.path_format import PathFormat
from bogglelab.solver.sieve.stack import (
    BLOCK_BYTES,
    CHUNK_BLOCKS,
    TEST_VECTORS,
    StackCode,
    vector_code,
)

GROUP = 32  # paths that are tested or listed at once

# The ways to step.
ONTO_ALL = 0  # every cell with the tile at once, which stay unused since it is not needed again
ONTO_LOWEST = 1  # the lowest cell with the tile, noting the others
ONTO_OTHERS = 2  # likewise, among the others of a hit that was listed again

_PLANES, _BOARD, _HEAD, _TAIL, _SLOTS = 5, 5, 6, 7, 8
_VECTOR_BYTES, _HALF_BYTES = 32, 16

Block = list[Lanes]  # [slot]


@vector_code
def block_width(stack: StackCode) -> Lanes:
    """Return how many paths a block holds."""
    return stack.address("rows", 0).new(I64(stack.form.block_width))


@vector_code
def start_block(stack: StackCode, at: Lanes, stop: Lanes) -> None:
    """Make the empty paths of a block of boards, of those before `stop`."""
    form, kind = stack.form, _vector_type(stack.form)
    first = stack.address("roots", at)
    slots = [first.offset(n * stack.stride("roots")).load(kind) for n in range(_SLOTS)]
    is_real = _first_lanes(form, stop - at)
    slots[_HEAD], slots[_TAIL] = slots[_HEAD] & is_real, slots[_TAIL] & is_real
    _store(stack, at, at, slots)


@vector_code
def step_block(
    stack: StackCode,
    start: Lanes,
    hit: Lanes,
    stop: Lanes,
    tile: Lanes,
    side: Lanes,
    ends: Lanes,
    way: Lanes,
    shifts: Lanes,
) -> None:
    """Take a block of hits onto the tile, in one of three ways, and store the new paths.

    The cells around it go in the head if bit 0 of `ends` is set, and in the tail if bit 1 is.
    """
    form, builder = stack.form, start.builder
    slots = _gather(stack, hit)
    taken = _next_cells(form, slots, tile, side).variable()
    used = slots[0].like(0).variable()
    with builder.if_then(way.is_set()):
        with builder.if_then((way & ONTO_OTHERS).is_set()):
            others = stack.address("others", hit).load(ir.VectorType(I32, form.block_width))
            taken.store(others.resized(form.slot_bits))
        lowest = _split_off_lowest(stack, hit, taken.load(_vector_type(form)))
        taken.store(lowest)
        used.store(lowest)
    slots[:_PLANES] = (plane | used.load(_vector_type(form)) for plane in slots[:_PLANES])

    near = stack.around(taken.load(_vector_type(form)), shifts)
    is_real = _first_lanes(form, stop - hit)
    for bit, slot in enumerate((_HEAD, _TAIL)):
        slots[slot] = _blend(ends >> bit & 1, near, slots[slot]) & is_real
    slots[_BOARD] |= ~is_real  # so that no board is blamed for padding
    _store(stack, start + hit, hit, slots)


@vector_code
def pad_hits(stack: StackCode, stop: Lanes) -> None:
    """Fill the last block of hits with a row that is sure to exist."""
    zeros = ir.VectorType(I32, stack.form.block_width)(None)
    stack.address("hits", stop).store(stop.new(zeros))


@vector_code
def pad_tests(stack: StackCode, block: Lanes) -> None:
    """Make a block of the chunk fail every test."""
    for n in range(TEST_VECTORS - 4, TEST_VECTORS):
        _test_vector(stack, block, block.like(n)).store(block.new(_vector_type(stack.form)(None)))


@vector_code
def test_group(
    stack: StackCode, group: Lanes, low: Lanes, middle: Lanes, high: Lanes, mask: Lanes
) -> Lanes:
    """Test a group of the chunk's paths for one child. Store a bit for each, and return them."""
    kind, blocks = _vector_type(stack.form), GROUP // stack.form.block_width
    cells = [
        reduce(and_, (_test_vector(stack, block, n).load(kind) for n in (low, middle, high)))
        for block in (group * blocks + k for k in range(blocks))
    ]
    while len(cells) > 1:
        cells = list(map(Lanes.joined, cells[::2], cells[1::2]))
    bits = cells[0].nonzero_bits()
    stack.address("masks", mask).store(bits.resized(GROUP))
    return bits


@vector_code
def passed(stack: StackCode, mask: Lanes) -> Lanes:
    """Read which of a group of paths passed a test."""
    return stack.address("masks", mask).load(I32).resized(64)


@vector_code
def have_others(stack: StackCode, hit: Lanes, stop: Lanes) -> Lanes:
    """Read which of a group of hits have other cells. Past `stop` it may return anything."""
    bits = stack.address("splits", hit >> 3).load(I32).resized(64)
    return bits & (bits.like(1) << ((stop - hit).at_most(GROUP) & 63)) - 1


@vector_code
def list_hits(stack: StackCode, bits: Lanes, at: Lanes, end: Lanes) -> Lanes:
    """List the chosen rows of the group of paths from `at`. Return the hits' new end."""
    offsets, first = _row_offsets(stack.form), at * (BLOCK_BYTES // stack.form.block_width)
    for path in range(0, GROUP, 8):
        chosen = bits >> path & 255
        rows = chosen_lanes(chosen, np.array(offsets[:8], np.uint32))
        stack.address("hits", end).store(rows + first + offsets[path])
        end += chosen.popcount()
    return end


@vector_code
def list_again(stack: StackCode, bits: Lanes, hit: Lanes, end: Lanes) -> Lanes:
    """List the chosen hits of a group again, with their other cells. Return the hits' new end."""
    parts = "hits", "others"
    for path in range(0, GROUP, 8):
        chosen = bits >> path & 255
        vectors = [stack.address(part, hit + path).load(ir.VectorType(I32, 8)) for part in parts]
        store_chosen(stack.form.simd, chosen, vectors, [stack.address(part, end) for part in parts])
        end += chosen.popcount()
    return end


@vector_code
def log_hits(stack: StackCode, bits: Lanes, at: Lanes, logged: Lanes) -> Lanes:
    """As `list_hits`, but write only the boards, to the log."""
    for path in range(0, GROUP, 8):
        chosen, boards = bits >> path & 255, stack.address("row_boards", at + path)
        store_chosen_shorts(chosen, boards, stack.address("boards", logged))
        logged += chosen.popcount()
    return logged


@vector_code
def log_block(stack: StackCode, at: Lanes, logged: Lanes) -> None:
    """Write the boards of a block to the log."""
    kind = ir.VectorType(ir.IntType(16), stack.form.block_width)
    stack.address("boards", logged).store(stack.address("row_boards", at).load(kind))


def _split_off_lowest(stack: StackCode, hit: Lanes, cells: Lanes) -> Lanes:
    """Return each hit's lowest cell, and note its other cells and whether it has any."""
    others = cells & (cells - 1)
    stack.address("others", hit).store(others.resized(32))
    stack.address("splits", hit >> 3).store(others.nonzero_bits().resized(stack.form.block_width))
    return cells ^ others


def _next_cells(form: PathFormat, slots: Block, tile: Lanes, side: Lanes) -> Lanes:
    """The cells that hold the tile, and touch the head (side 0) or the tail (side 1)."""
    is_clear = ~np.arange(1 << _PLANES)[:, None] >> np.arange(_PLANES) & 1
    flips = tile.row_of((-is_clear).astype(form.slot_dtype).repeat(form.block_width, axis=1))
    cells = _blend(side, slots[_TAIL], slots[_HEAD])
    for n, plane in enumerate(slots[:_PLANES]):
        cells &= plane ^ flips.offset(n * _VECTOR_BYTES).load(_vector_type(form))
    return cells


def _blend(bit: Lanes, if_set: Lanes, if_clear: Lanes) -> Lanes:
    """Choose without a branch."""
    return if_clear ^ (if_set ^ if_clear) & (bit.like(0) - bit)


def _first_lanes(form: PathFormat, count: Lanes) -> Lanes:
    """A vector with every bit set in its first `count` lanes."""
    width = form.block_width
    table = -(np.arange(width) < np.arange(width + 1)[:, None]).astype(form.slot_dtype)
    return count.at_most(width).row_of(table).load(_vector_type(form))


def _gather(stack: StackCode, hit: Lanes) -> Block:
    """Fetch the rows of a block of hits. Each 16 bytes of a row go into half of a vector."""
    form = stack.form
    side, kind = form.block_width // 2, _vector_type(form)
    half = ir.VectorType(kind.element, side)
    offsets = (stack.address("hits", hit + n).load(I32).resized(64) for n in range(2 * side))
    rows, slots = [stack.address("rows", offset) for offset in offsets], []
    for first in range(0, _SLOTS, side):
        parts = [row.offset(first * _VECTOR_BYTES).load(half) for row in rows]
        vectors = [parts[n].joined(parts[side + n]) for n in range(side)]
        slots += _transposed(vectors)
    return slots


def _store(stack: StackCode, at: Lanes, within: Lanes, slots: Block) -> None:
    """Store a block as the paths from `at`, and ready it for tests as those `within` their node."""
    width = stack.form.block_width
    side, rows = width // 2, stack.address("rows", at * (BLOCK_BYTES // width))
    for first in range(0, _SLOTS, side):
        for n, vector in enumerate(_transposed(slots[first : first + side]), first):
            rows.offset(n * _VECTOR_BYTES).store(vector)
    stack.address("row_boards", at).store(slots[_BOARD].resized(16))

    values = [(~plane, plane) for plane in slots[:_PLANES]]
    pairs = (values[0], values[1]), (values[2], values[3]), (values[4], slots[_HEAD:])
    block = within >> width.bit_length() - 1 & CHUNK_BLOCKS - 1
    for n, vector in enumerate(a & b for firsts, seconds in pairs for b in seconds for a in firsts):
        _test_vector(stack, block, block.like(n)).store(vector)


def _transposed(vectors: Sequence[Lanes]) -> list[Lanes]:
    """Transpose the square of the vectors' low halves, and that of their high halves."""
    side = len(vectors)

    def interleaved(first: Lanes, second: Lanes, start: int) -> Lanes:
        lanes = [half + start + n for half in (0, side) for n in range(side // 2)]
        return first.shuffled(second, [n for lane in lanes for n in (lane, 2 * side + lane)])

    for _ in range(side.bit_length() - 1):
        pairs = zip(vectors[: side // 2], vectors[side // 2 :], strict=True)
        vectors = [interleaved(*pair, start) for pair in pairs for start in (0, side // 2)]
    return list(vectors)


def _row_offsets(form: PathFormat) -> list[int]:
    """Where the row of each path of a group starts, in bytes, as `_store` leaves them."""
    return [
        block * BLOCK_BYTES + half * _HALF_BYTES + n * _VECTOR_BYTES
        for block in range(GROUP // form.block_width)
        for half in range(2)
        for n in range(form.block_width // 2)
    ]


def _test_vector(stack: StackCode, block: Lanes, number: Lanes) -> Lanes:
    return stack.address("tests", (block * TEST_VECTORS + number) * _VECTOR_BYTES)


def _vector_type(form: PathFormat) -> ir.VectorType:
    return ir.VectorType(ir.IntType(form.slot_bits), form.block_width)
