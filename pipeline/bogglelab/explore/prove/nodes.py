"""How the tree's nodes are laid out. A node is known by the position of its first word.

A *sum* node is a header, and then an *entry* for each slot that comes next in some term. Its bound
is its own points plus its entries' bounds.

An entry stands for the choice of that slot's tile, and its bound is that of the best tile. Tiles
are numbered from 1 in each slot, and that number is their *lane*. An entry points to a *choice*
node, which has a bound and a sum node for each lane. If only one lane has any terms, the entry
may instead name that lane and point straight to its sum node.

A bound is *loose* if it may yet fall, once more of what lies below it has been merged.
"""

import numpy as np

from bogglelab.explore.prove.arena import Memory
from bogglelab.explore.prove.vectors import UNBOUNDED
from bogglelab.jit import inline
from bogglelab.solver.bits import pointer_as, popcount

NO_NODE = 0  # which reads as a sum with no terms, and as a choice with no lanes

# Headers and entries both have their bound in the low 16 bits, and then this flag.
LOOSE = 1 << 16
BOUND_AND_LOOSE = UNBOUNDED | LOOSE

# The words of a choice node. Its bounds take the first four.
LANE_SETS = 4
FIRST, SECOND = 5, 6  # the entries that it merges. If it was built instead, its slot and 0
_CHILDREN = 7  # 32 bits for each lane that is present

# `LANE_SETS` starts with 16 bits for the lanes that have terms. Then come these fields: the lanes
# that are loose, those whose sum nodes have been made, and the depth whose memory holds the node.
LOOSE_LANES, OPENED, DEPTH = 16, 32, 48


@inline
def new_header(bound: int, loose: int, points: int, slots: int) -> int:
    """Pack a sum node's header. `loose` is LOOSE or 0, and `slots` has a bit for each entry."""
    return min(bound, UNBOUNDED) | loose | slots << 24 | min(points, UNBOUNDED) << 40


@inline
def bound_of(word: int) -> int:
    """Return the bound in a header or an entry."""
    return word & UNBOUNDED


@inline
def slots_of(header: int) -> int:
    """Return the set of slots for which a sum node has entries."""
    return header >> 24 & 0xFFFF


@inline
def points_of(header: int) -> int:
    """Return the points of the terms that end at a sum node."""
    return header >> 40


@inline
def new_entry(node: int, lane: int, bound_and_loose: int) -> int:
    """Pack an entry. `lane` is 0 if `node` is a choice."""
    return bound_and_loose | lane << 20 | node << 24


@inline
def only_lane(entry: int) -> int:
    """Return the lane that an entry names, or 0 if it points to a choice."""
    return entry >> 20 & 15


@inline
def node_of(entry: int) -> int:
    """Return the node that an entry points to."""
    return entry >> 24


@inline
def choice_words(present: int) -> int:
    """Return the size of a choice that has these lanes."""
    size: int = _CHILDREN + (popcount(present) + 1 >> 1)
    return size


@inline
def children_of(memory: Memory, choice: int) -> Memory:
    """Return a pointer to a choice's children, which are in the order of their lanes."""
    return pointer_as(memory, choice + _CHILDREN, np.int32)
