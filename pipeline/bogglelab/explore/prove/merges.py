"""Merges trees lazily, and does just enough of the rest to bring a bound down to a cutoff.

Merging two choices only adds their lanes' bounds. That sum is a bound already, though a loose one.
A lane's two subtrees are merged when they are first asked for, and then kept.
"""

from bogglelab.explore.prove import vectors
from bogglelab.explore.prove.arena import Memory, allocate
from bogglelab.explore.prove.nodes import (
    BOUND_AND_LOOSE,
    DEPTH,
    FIRST,
    LANE_SETS,
    LOOSE,
    LOOSE_LANES,
    NO_NODE,
    OPENED,
    SECOND,
    bound_of,
    children_of,
    choice_words,
    new_entry,
    new_header,
    node_of,
    only_lane,
    points_of,
    slots_of,
)
from bogglelab.explore.prove.tree import open_run
from bogglelab.jit import inline, recursive
from bogglelab.solver.bits import lowest_bit, popcount


@recursive
def merge(memory: Memory, depth: int, header: int, entries: int, other: int) -> int:
    """Make one sum node of two. The first is given as a header, and where its entries are."""
    ours, theirs = slots_of(header), slots_of(memory[other])
    points = points_of(header) + points_of(memory[other])
    node = allocate(memory, depth, 1 + popcount(ours | theirs))
    left, at, other_entries = ours | theirs, node + 1, other + 1
    total, loose = points, 0
    while left:
        slot = left & -left
        in_ours, in_theirs = (ours & slot) != 0, (theirs & slot) != 0
        entry = memory[entries if in_ours else other_entries]
        if ours & theirs & slot:
            second, lane = memory[other_entries], only_lane(entry)
            if lane and lane == only_lane(second):
                first = node_of(entry)
                child = merge(memory, depth, memory[first], first + 1, node_of(second))
                entry = new_entry(child, lane, memory[child] & BOUND_AND_LOOSE)
            else:
                entry = _merge_choices(memory, depth, entry, second)
        memory[at] = entry
        total, loose = total + bound_of(entry), loose | entry
        entries, other_entries = entries + in_ours, other_entries + in_theirs
        left, at = left ^ slot, at + 1
    memory[node] = new_header(total, loose & LOOSE, points, ours | theirs)
    return node


@inline
def lanes_of(memory: Memory, entry: int) -> tuple[object, int]:
    """Return an entry's bounds, and its present and loose lanes as `LANE_SETS` has them."""
    lane = only_lane(entry)
    choice = NO_NODE if lane else node_of(entry)
    own = (1 << lane) & ~1
    bounds = vectors.blended(own, vectors.filled(entry), vectors.load(memory, choice))
    sets: int = memory[choice + LANE_SETS] & 0xFFFF_FFFF
    return bounds, sets | own | own * (entry & LOOSE)


@inline
def _merge_choices(memory: Memory, depth: int, first: int, second: int) -> int:
    first_bounds, first_sets = lanes_of(memory, first)
    second_bounds, second_sets = lanes_of(memory, second)
    bounds = vectors.added(first_bounds, second_bounds)
    shared = first_sets & second_sets & 0xFFFF
    sets = first_sets | second_sets | shared << LOOSE_LANES
    choice = allocate(memory, depth, choice_words(sets & 0xFFFF))
    vectors.store(memory, choice, bounds)
    memory[choice + LANE_SETS] = sets | depth << DEPTH
    memory[choice + FIRST], memory[choice + SECOND] = first, second
    bound = vectors.largest(bounds)
    is_tight = vectors.lanes_equal_to(bounds, bound) & ~(sets >> LOOSE_LANES)
    return new_entry(choice, 0, bound if is_tight else bound | LOOSE)


@inline
def subtree(memory: Memory, entry: int, lane: int) -> int:
    """Return the sum node of one lane of an entry, or NO_NODE if no term needs that tile."""
    child, is_made = _made_subtree(memory, entry, lane)
    return child if is_made else _open(memory, node_of(entry), lane)


@inline
def _made_subtree(memory: Memory, entry: int, lane: int) -> tuple[int, bool]:
    """Return a lane's sum node and True, unless it has yet to be made."""
    node = node_of(entry)
    if only_lane(entry):
        return node if only_lane(entry) == lane else NO_NODE, True
    sets = memory[node + LANE_SETS]
    if not sets >> lane & 1:
        return NO_NODE, True
    child = children_of(memory, node)[popcount(sets & (1 << lane) - 1)]
    return child, sets >> (OPENED + lane) & 1 != 0


@recursive
def _open(memory: Memory, choice: int, lane: int) -> int:
    """Make a lane's sum node, in the memory of the choice's own depth, so that it lasts as long."""
    sets, first, second = (
        memory[choice + LANE_SETS],
        memory[choice + FIRST],
        memory[choice + SECOND],
    )
    children, place = children_of(memory, choice), popcount(sets & (1 << lane) - 1)
    memory[choice + LANE_SETS] = sets | 1 << (OPENED + lane)
    if not second:
        child = children[place] = open_run(memory, children[place], first)
        return child
    ours, is_made = _made_subtree(memory, first, lane)
    if not is_made:
        ours = _open(memory, node_of(first), lane)
    theirs, is_made = _made_subtree(memory, second, lane)
    if not is_made:
        theirs = _open(memory, node_of(second), lane)
    child = ours | theirs
    if ours and theirs:
        child = merge(memory, sets >> DEPTH, memory[ours], ours + 1, theirs)
    children[place] = child
    return child


@recursive
def tighten(memory: Memory, node: int, cutoff: int) -> int:
    """Lower a sum node's bound until it is at most `cutoff`, or is tight. Return its new header.

    In each choice only the leading lane is opened, since the others do not decide its bound.
    """
    header: int = memory[node]
    if not header & LOOSE or bound_of(header) <= cutoff:
        return header
    stop = node + 1 + popcount(slots_of(header))
    total, loose = points_of(header), 0
    for at in range(node + 1, stop):
        total += bound_of(memory[at])
    for at in range(node + 1, stop):
        entry = memory[at]
        if entry & LOOSE and total > cutoff:
            total -= bound_of(entry)
            wanted, choice = cutoff - total, node_of(entry)
            if only_lane(entry):
                found = tighten(memory, choice, wanted) & BOUND_AND_LOOSE
            else:
                bounds = vectors.load(memory, choice)
                loose_lanes = memory[choice + LANE_SETS] >> LOOSE_LANES & 0xFFFF
                # No lane need fall below the best of those that are tight.
                floor = vectors.largest(vectors.blended(loose_lanes, vectors.filled(0), bounds))
                found = vectors.largest(bounds)
                while found > max(wanted, floor):
                    lane = lowest_bit(vectors.lanes_equal_to(bounds, found))
                    child = tighten(memory, subtree(memory, entry, lane), max(wanted, floor))
                    bound = min(bound_of(child), found)
                    if not child & LOOSE:
                        floor = max(floor, bound)
                        memory[choice + LANE_SETS] &= ~(1 << (LOOSE_LANES + lane))
                    bounds = vectors.blended(1 << lane, vectors.filled(bound), bounds)
                    found = vectors.largest(bounds)
                vectors.store(memory, choice, bounds)
                if found > floor:
                    found |= LOOSE
            entry = memory[at] = entry & ~BOUND_AND_LOOSE | found
            total += bound_of(entry)
        loose |= entry
    header = memory[node] = new_header(total, loose & LOOSE, points_of(header), slots_of(header))
    return header
