"""The search's kernel: decide one slot after another, and drop a branch whose bound is too low."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.explore.prove import vectors
from bogglelab.explore.prove.arena import BLOCKS_TAKEN, Memory, rewind
from bogglelab.explore.prove.merges import lanes_of, merge, subtree, tighten
from bogglelab.explore.prove.nodes import NO_NODE, bound_of, new_header, points_of, slots_of
from bogglelab.explore.prove.tree import build
from bogglelab.game.arrays import Integers
from bogglelab.game.rollable import MatchTables, count_unmatched
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import pointer_to, popcount, signed

FINISHED = -1  # the depth of a search that has ended

# A call ends after so much work, which is some hundredths of a second.
_MOST_WORK = 5000
_BLOCK_WORK = 40


class Cursor(NamedTuple):
    """Where a search stands. It stays true even if the memory fills in the middle of a step."""

    depth: Integers  # [1]: the slot that is being decided
    lanes: Integers  # [slot]: the lane that is under way or, at that depth, the last one finished
    nodes: Integers  # [slot]: the tree, once the slots before it are decided
    tiles: NDArray[np.int16]  # [slot]: the tile of that lane


class Choices(NamedTuple):
    """What each slot may hold."""

    sizes: Integers  # [slot]: its number of lanes
    tiles: NDArray[np.int16]  # [slot, lane]
    first_rolled: int  # the slots from here on need a die each, if there are `dice`
    dice: MatchTables


@kernel
def build_tree(words: Integers, terms: int) -> int:
    """Build the tree of the sorted terms, and return its root."""
    zero = signed(0)  # which is not a literal
    return build(pointer_to(words), zero, terms, zero) if terms else NO_NODE


@kernel
def branch_and_bound(
    words: Integers,
    choices: Choices,
    cursor: Cursor,
    cutoff: int,
    boards: NDArray[np.int16],
    found: Integers,
) -> None:
    """Go on for a while, listing boards whose bound is above `cutoff`. `found[0]` counts them."""
    memory, slots = pointer_to(words), len(choices.sizes)
    last_work, steps = _BLOCK_WORK * memory[BLOCKS_TAKEN] + _MOST_WORK, 0
    while cursor.depth[0] != FINISHED and found[0] < len(boards):
        slot = cursor.depth[0]
        lane = cursor.lanes[slot] + 1
        if lane > choices.sizes[slot]:
            cursor.depth[0] = slot - 1
            continue
        steps += 1
        if steps + _BLOCK_WORK * memory[BLOCKS_TAKEN] > last_work:
            break
        cursor.tiles[slot] = choices.tiles[slot, lane]
        node = NO_NODE
        if _can_roll(choices, cursor.tiles[choices.first_rolled : slot + 1]):
            node = _decide(memory, cursor.nodes[slot], slot, lane, cutoff)
        cursor.lanes[slot] = lane
        if node and slot + 1 < slots:
            cursor.depth[0], cursor.nodes[slot + 1], cursor.lanes[slot + 1] = slot + 1, node, 0
        elif node:
            for each in range(slots):
                boards[found[0], each] = cursor.tiles[each]
            found[0] += 1


@inline
def _can_roll(choices: Choices, tiles: NDArray[np.int16]) -> bool:
    return not len(choices.dice.showing) or not count_unmatched(choices.dice, tiles, True)


@inline
def _decide(memory: Memory, node: int, slot: int, lane: int, cutoff: int) -> int:
    """Return the tree once a slot has that lane, or NO_NODE if that cannot beat `cutoff`."""
    header, entries, entry = memory[node], node + 1, 0
    slots = slots_of(header)
    if slots >> slot & 1:  # the earlier slots are decided, so its entry is the first
        entry, entries, slots = memory[entries], entries + 1, slots ^ 1 << slot
    rest = points_of(header)
    for at in range(entries, entries + popcount(slots)):
        rest += bound_of(memory[at])
    if rest + vectors.lane_of(lanes_of(memory, entry)[0], lane) <= cutoff:
        return NO_NODE
    chosen = subtree(memory, entry, lane)
    if rest + bound_of(memory[chosen]) <= cutoff:
        return NO_NODE
    rewind(memory, slot + 1)
    merged = merge(memory, slot + 1, new_header(0, 0, points_of(header), slots), entries, chosen)
    return merged if bound_of(tighten(memory, merged, cutoff)) > cutoff else NO_NODE
