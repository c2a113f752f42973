"""Builds the tree of a class's sorted terms.

A term's *key* has a hexadecimal digit for each slot, the first slot highest. The digit is the lane
of the tile that the term needs there, or 0 if it needs none. So the terms below any node lie side
by side.

Most of the tree is never visited. A short run of terms therefore gets only its bound at first, and
its nodes when the search opens it.
"""

import numpy as np

from bogglelab.explore.prove import vectors
from bogglelab.explore.prove.arena import (
    KEYS,
    MAX_SLOTS,
    POINTS,
    SCRATCH,
    SCRATCH_WORDS,
    Memory,
    allocate,
)
from bogglelab.explore.prove.nodes import (
    FIRST,
    LANE_SETS,
    OPENED,
    SECOND,
    bound_of,
    children_of,
    choice_words,
    new_entry,
    new_header,
)
from bogglelab.jit import inline, recursive
from bogglelab.solver.bits import leading_zeros, lowest_bit, pointer_as, popcount

# A child that is not opened holds its first term, above so many bits for the number of its terms.
_RUN_BITS = 5
_SHORT_RUN = (1 << _RUN_BITS) - 1
_STRIDE = 64


@recursive
def build(memory: Memory, start: int, stop: int, first_slot: int) -> int:
    """Make the sum node of some terms that agree on every slot before `first_slot`."""
    keys, points = _terms(memory)
    undecided = _digits_from(first_slot)
    if stop - start == 1:
        return _chain(memory, keys[start] & undecided, points[start])

    entries = SCRATCH + SCRATCH_WORDS * first_slot
    children = entries + MAX_SLOTS
    is_long = stop - start > _SHORT_RUN
    slots, total = 0, 0
    # From the last term, which gives the slots in ascending order.
    while stop > start and keys[stop - 1] & undecided:
        slot = leading_zeros(keys[stop - 1] & undecided) >> 2
        bounds, present, opened = vectors.filled(0), 0, 0
        while stop > start and _digit(keys[stop - 1], slot):
            lane, first = _digit(keys[stop - 1], slot), _start_of_run(keys, start, stop, slot)
            if is_long and stop - first <= _SHORT_RUN:
                child = first << _RUN_BITS | stop - first
                bound = _bound_of_run(keys, points, first, stop)
            else:
                child = build(memory, first, stop, slot + 1)
                bound, opened = bound_of(memory[child]), opened | 1 << lane
            memory[children + lane] = child
            bounds = vectors.blended(1 << lane, vectors.filled(bound), bounds)
            present, stop = present | 1 << lane, first
        entry = _choice(memory, slot, bounds, present, opened, children)
        memory[entries + popcount(slots)] = entry
        slots, total = slots | 1 << slot, total + bound_of(entry)

    own = points[start] if stop > start else 0
    node = allocate(memory, 0, 1 + popcount(slots))
    memory[node] = new_header(total + own, 0, own, slots)
    for n in range(popcount(slots)):
        memory[node + 1 + n] = memory[entries + n]
    return node


@inline
def open_run(memory: Memory, child: int, slot: int) -> int:
    """Build a child of a choice at that slot, which `build` left as a run of terms."""
    first = child >> _RUN_BITS
    return build(memory, first, first + (child & _SHORT_RUN), slot + 1)


@inline
def _terms(memory: Memory) -> tuple[Memory, Memory]:
    return pointer_as(memory, memory[KEYS], np.int64), pointer_as(memory, memory[POINTS], np.uint16)


@inline
def _digit(key: int, slot: int) -> int:
    return key >> (60 - 4 * slot) & 15


@inline
def _digits_from(slot: int) -> int:
    """Return a mask of the digits of that slot and later ones."""
    half = 2 * (MAX_SLOTS - slot)  # a shift of 64 must be made in two steps
    return ~(-1 << half << half)


@inline
def _start_of_run(keys: Memory, start: int, stop: int, slot: int) -> int:
    """Find the first term that agrees with the one before `stop`, up to and at that slot."""
    shift, first = 60 - 4 * slot, stop - 1
    wanted = keys[first] >> shift
    while first - _STRIDE >= start and keys[first - _STRIDE] >> shift == wanted:
        first -= _STRIDE
    while first > start and keys[first - 1] >> shift == wanted:
        first -= 1
    return first


@inline
def _chain(memory: Memory, key: int, points: int) -> int:
    """Make the nodes of a single term, from its last slot to its first."""
    node = allocate(memory, 0, 1)
    memory[node] = new_header(points, 0, points, 0)
    while key:
        shift = lowest_bit(key) & ~3
        parent = allocate(memory, 0, 2)
        memory[parent] = new_header(points, 0, 0, 1 << (15 - (shift >> 2)))
        memory[parent + 1] = new_entry(node, key >> shift & 15, points)
        node, key = parent, key & ~(15 << shift)
    return node


@inline
def _choice(
    memory: Memory, slot: int, bounds: object, present: int, opened: int, children: int
) -> int:
    """Return the entry for a slot. Each lane's child is at `children + lane`."""
    bound = vectors.largest(bounds)
    if popcount(present) == 1 and opened:
        return new_entry(memory[children + lowest_bit(present)], lowest_bit(present), bound)
    choice = allocate(memory, 0, choice_words(present))
    vectors.store(memory, choice, bounds)
    memory[choice + LANE_SETS] = present | opened << OPENED
    memory[choice + FIRST], memory[choice + SECOND] = slot, 0
    own = children_of(memory, choice)
    for n in range(popcount(present)):
        own[n] = memory[children + lowest_bit(present)]
        present &= present - 1
    return new_entry(choice, 0, bound)


@inline
def _bound_of_run(keys: Memory, points: Memory, start: int, stop: int) -> int:
    """Find the bound that the nodes of these terms would have, with no branch on the data.

    Think of each term as a job that takes its points in time. At a slot, the terms that need no
    tile go first, and then all the tiles' terms go side by side. The bound is when the last job
    ends. For each slot of the latest term, `begins` holds when the tiles' jobs begin, and `ends`
    when the last job so far ends.
    """
    begins, ends = vectors.filled(0), vectors.filled(points[start])
    for term in range(start + 1, stop):
        slot = leading_zeros(keys[term - 1] ^ keys[term]) >> 2  # the first at which it is new
        is_first_tile = _digit(keys[term - 1], slot) == 0
        known = vectors.blended(-is_first_tile, ends, begins)
        begin = vectors.filled(vectors.lane_of(known, slot))
        end = vectors.added(begin, vectors.filled(points[term]))
        begins = vectors.blended(-1 << slot, begin, begins)
        ends = vectors.blended(-2 << slot, end, vectors.greater(ends, end))
    bound: int = vectors.lane_of(ends, 0)
    return bound
