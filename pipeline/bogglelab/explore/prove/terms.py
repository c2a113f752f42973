"""Lists a class's terms. A *term* is the tiles that one path of a word needs, with its points.

The points of the terms that a board satisfies add up to at least its score. They add up to more
only if a word has several paths.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.prove.arena import MAX_SLOTS, ArenaFullError, Memory
from bogglelab.explore.prove.spelled_words import Patterns
from bogglelab.explore.prove.vectors import UNBOUNDED, shuffled_digits
from bogglelab.game.arrays import Integers
from bogglelab.game.points import MAX_POINTS
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import lowest_bit, pointer_to

Points = NDArray[np.uint16]

SEEN_BITS = 11
_HASH_FACTOR = 0x2545F4914F6CDD1D
_SLOTS_BESIDE_POINTS = 12  # whose digits fit in one word with 16 bits of points


class Paths(NamedTuple):
    """The paths of each pattern. A path has a digit for each cell, the last cell lowest."""

    cells: Integers
    ends: Integers  # [pattern + 1]


class Placing(NamedTuple):
    """Where a class's cells and tiles go in a key."""

    shifts: Integers  # [cell]: of its slot's digit
    first_lanes: Integers  # [atom, cell]: the lane of the atom's first tile, shifted into place


class Worth(NamedTuple):
    """What spellings are worth. A bound counts in `unit`s of points, rounded up, to fit 16 bits."""

    unit: int
    points: Integers  # [spelling]: without any part that bonuses change
    # These have no rows unless there are bonuses.
    values: NDArray[np.int32]  # [spelling, place]
    multipliers: Integers  # [spelling, numerator or denominator]
    factors: Integers  # [cell, letter or word]


@kernel
def trace_paths(
    patterns: Patterns,
    neighbours: Integers,  # [cell]: a set of cells
    atom_cells: Integers,  # [atom]: the set of cells that allow it
    stack: Integers,  # [path, its cells or their set]
    level_ends: Integers,
    paths: Paths,
    weights: Integers,  # [pattern]
    weight_by_set: Integers,
) -> None:
    """Find every pattern's paths, and add up the weights of those on each set of cells.

    The stack holds the paths of each start of the latest pattern, which the next one mostly shares.
    """
    stack[0, 0], stack[0, 1], level_ends[0], level_ends[1] = 0, 0, 0, 1
    found, level = 0, 0
    for pattern in range(len(patterns.sizes)):
        level = min(level, patterns.shared[pattern])
        while level < patterns.sizes[pattern] and level_ends[level] < level_ends[level + 1]:
            allowed, top = atom_cells[patterns.atoms[pattern, level]], level_ends[level + 1]
            for path in range(level_ends[level], level_ends[level + 1]):
                cells, used = stack[path, 0], stack[path, 1]
                steps = allowed & ~used & (neighbours[cells & 15] if level else -1)
                if top + MAX_SLOTS > len(stack):
                    raise ArenaFullError
                while steps:
                    stack[top, 0] = cells << 4 | lowest_bit(steps)
                    stack[top, 1] = used | steps & -steps
                    top, steps = top + 1, steps & steps - 1
            level += 1
            level_ends[level + 1] = top
        if found + level_ends[level + 1] - level_ends[level] > len(paths.cells):
            raise ArenaFullError
        for path in range(level_ends[level], level_ends[level + 1]):
            paths.cells[found] = stack[path, 0]
            weight_by_set[stack[path, 1]] += weights[pattern]
            found += 1
        paths.ends[pattern + 1] = found


@kernel
def list_terms(
    patterns: Patterns,
    paths: Paths,
    placing: Placing,
    worth: Worth,
    scratch: Integers,
    seen: Integers,  # for each hash of a key: that key, and its spelling with its points
    keys: Integers,
    points: Points,
) -> int:
    """Write each term's key and points, and return how many there are."""
    count, has_bonuses = 0, len(worth.factors) > 0
    placed, table = pointer_to(scratch), pointer_to(seen)
    key_at, points_at = pointer_to(keys), pointer_to(points)
    for pattern in range(len(patterns.sizes)):
        own = paths.cells[paths.ends[pattern] : paths.ends[pattern + 1]]
        atoms = patterns.atoms[pattern, : patterns.sizes[pattern]]
        if not len(own):
            continue
        for path in range(len(own)):
            placed[2 * path], placed[2 * path + 1] = _place(own[path], atoms, placing)
        for spelling in range(patterns.starts[pattern], patterns.starts[pattern + 1]):
            digits, repeats = patterns.digits[spelling], patterns.repeats[spelling]
            units = _in_units(worth.points[spelling], worth.unit)
            for path in range(len(own)):
                key = shuffled_digits(digits, placed[2 * path]) + placed[2 * path + 1]
                if has_bonuses:
                    units = _with_bonuses(worth, spelling, own[path], len(atoms))
                extra = _not_yet_counted(table, key, spelling, units) if repeats else units
                key_at[count], points_at[count] = key, extra
                count += extra > 0
    return count


@inline
def _place(cells: int, atoms: NDArray[np.uint8], placing: Placing) -> tuple[int, int]:
    """For each slot of a path's keys, find the place in the word and the atom's first lane."""
    # An unused slot takes the last digit of a spelling, which is 0 unless it fills every slot.
    places, lanes = -1, 0
    shifts, first_lanes = pointer_to(placing.shifts), pointer_to(placing.first_lanes)
    for place in range(len(atoms) - 1, -1, -1):
        places ^= (15 ^ place) << shifts[cells & 15]
        lanes += first_lanes[MAX_SLOTS * pointer_to(atoms)[place] + (cells & 15)]
        cells >>= 4
    return places, lanes


@inline
def _in_units(points: int, unit: int) -> int:
    return min(points if unit == 1 else (points + unit - 1) // unit, UNBOUNDED)


@inline
def _with_bonuses(worth: Worth, spelling: int, cells: int, size: int) -> int:
    value, factor = 0, 1
    for place in range(size - 1, -1, -1):
        value += worth.values[spelling, place] * worth.factors[cells & 15, 0]
        factor *= worth.factors[cells & 15, 1]
        cells >>= 4
    if value * factor > MAX_POINTS:  # which the solver will refuse, and so it must see the board
        return UNBOUNDED
    tiles = value * factor * worth.multipliers[spelling, 0] // worth.multipliers[spelling, 1]
    return _in_units(worth.points[spelling] + tiles, worth.unit)


@inline
def _not_yet_counted(seen: Memory, key: int, spelling: int, units: int) -> int:
    """Return what a term adds, if other paths of its word may need the very same tiles.

    The word counts once, by its best path. A term that the table forgets only loosens a bound.
    """
    at = 2 * (key * _HASH_FACTOR >> (64 - SEEN_BITS) & (1 << SEEN_BITS) - 1)
    is_seen = (seen[at] ^ key) | (seen[at + 1] >> 16 ^ spelling) == 0
    before: int = seen[at + 1] & UNBOUNDED & -is_seen
    seen[at], seen[at + 1] = key, spelling << 16 | max(before, units)
    return max(units - before, 0)


def sort_terms(keys: Integers, points: Points, slots: int, spare: Integers) -> int:
    """Sort terms by their keys, and add up those with equal ones. Return how many are left.

    NumPy's sort is the quickest, and takes one word for each term. So any digits that do not fit in
    that word beside the points are sorted first, by counting.
    """
    shift = 4 * max(slots - _SLOTS_BESIDE_POINTS, 0)
    ends = np.zeros(1 << shift, np.int64)
    _pack_by_first_digits(keys, points, shift, ends, spare)
    sizes = np.diff(ends, prepend=0)
    packed = spare.view(np.uint64)
    for stop, size in zip(ends[sizes > 1].tolist(), sizes[sizes > 1].tolist(), strict=True):
        packed[stop - size : stop].sort()
    return _unpack(spare, shift, ends, keys, points)


@inline
def _first_digits(key: int, shift: int) -> int:
    return key >> 1 >> (63 - shift) & (1 << shift) - 1


@kernel
def _pack_by_first_digits(
    keys: Integers, points: Points, shift: int, ends: Integers, packed: Integers
) -> None:
    if not shift:
        for term in range(len(keys)):
            packed[term] = keys[term] | points[term]
        ends[0] = len(keys)
        return
    for key in keys:
        ends[_first_digits(key, shift)] += 1
    start = 0
    for group in range(len(ends)):
        ends[group], start = start, start + ends[group]
    for term in range(len(keys)):
        group = _first_digits(keys[term], shift)
        packed[ends[group]] = keys[term] << shift | points[term]
        ends[group] += 1


@kernel
def _unpack(packed: Integers, shift: int, ends: Integers, keys: Integers, points: Points) -> int:
    count, start, last_key, total = 0, 0, 0, 0  # no term's key is 0
    for group in range(len(ends)):
        first_digits = group << 1 << (63 - shift)
        for term in range(start, ends[group]):
            key = first_digits | (packed[term] & ~UNBOUNDED) >> shift & ~(-1 << 1 << (63 - shift))
            is_new = key != last_key
            count += is_new
            total = min(total * (not is_new) + (packed[term] & UNBOUNDED), UNBOUNDED)
            keys[count - 1], points[count - 1], last_key = key, total, key
        start = ends[group]
    return count
