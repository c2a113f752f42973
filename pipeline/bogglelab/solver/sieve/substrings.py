"""The graph of every substring of every word, in which a string and its reverse are one node.

A string reads in whichever direction sorts first. It has two *parents*: the strings that are left
when its first letter, or its last, is dropped. Node 0 is the empty string.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import uint64 as u64
from numpy.typing import NDArray

from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import signed
from bogglelab.solver.limits import Pause

MOST_STRINGS = 2_500_000  # which bounds the memory; yawl has 1.6 million
DROP_FIRST, DROP_LAST = 0, 1

_TABLE_BITS = 22
_STRINGS_PER_CALL = 500_000

_STRING = np.dtype([("hash", np.uint64), ("first", np.uint32), ("size", np.uint32)])

Letters = NDArray[np.uint8]
Nodes = NDArray[np.int32]


class Substrings(NamedTuple):
    """The graph. Two strings with one hash would be one node, which could only cost speed."""

    firsts: NDArray[np.uint32]  # [node]: where in the letters one copy of it starts
    sizes: NDArray[np.uint8]
    parents: Nodes  # [node, DROP_FIRST or DROP_LAST]
    words: Nodes  # [word]: its node


def find_substrings(
    letters: Letters, firsts: NDArray[np.int64], sizes: NDArray[Any], pause: Pause
) -> Substrings | None:
    """Build the graph of the words at these places. Return None if it would be too large."""
    if len(firsts) >= MOST_STRINGS:
        return None
    room = MOST_STRINGS + 2 * _STRINGS_PER_CALL  # pages that are never touched cost nothing
    strings, parents = np.zeros(room, _STRING), np.zeros((room, 2), np.int32)
    table, words = np.zeros(1 << _TABLE_BITS, np.int32), np.zeros(len(firsts), np.int32)
    count = _add_words(letters, firsts, sizes.astype(np.int64), strings, table, words)
    done = 1
    while done < count <= MOST_STRINGS:
        pause()
        stop = min(done + _STRINGS_PER_CALL, count)
        count, done = _add_parents(letters, done, stop, count, strings, table, parents), stop
    if count > MOST_STRINGS:
        return None
    found = strings[:count]
    return Substrings(found["first"].copy(), found["size"].astype(np.uint8), parents[:count], words)


@inline
def reads_backwards(letters: Letters, first: int, size: int) -> bool:
    """Say whether a string's reverse sorts before it."""
    last = first + size - 1
    while first < last and letters[first] == letters[last]:
        first, last = first + 1, last - 1
    return bool(first < last and letters[last] < letters[first])


@kernel
def _add_words(
    letters: Letters,
    firsts: NDArray[np.int64],
    sizes: NDArray[np.int64],
    strings: NDArray[Any],
    table: Nodes,
    words: Nodes,
) -> int:
    count = 1
    for word in range(len(words)):
        words[word] = _node_of(letters, firsts[word], sizes[word], count, strings, table)
        count = max(count, words[word] + 1)
    return count


@kernel
def _add_parents(
    letters: Letters,
    start: int,
    stop: int,
    count: int,
    strings: NDArray[Any],
    table: Nodes,
    parents: Nodes,
) -> int:
    for node in range(start, stop):
        first, size = signed(strings[node].first), signed(strings[node].size)
        is_reversed = reads_backwards(letters, first, size)
        for drop, rest in ((DROP_FIRST, first + 1), (DROP_LAST, first)):
            parent = _node_of(letters, rest, size - 1, count, strings, table)
            parents[node, drop ^ is_reversed] = parent
            count = max(count, parent + 1)
    return count


@inline
def _node_of(
    letters: Letters, first: int, size: int, new: int, strings: NDArray[Any], table: Nodes
) -> int:
    """Find a string's node, or else make it the node `new`."""
    if size == 0:
        return 0
    forwards = backwards = u64(size)
    for n in range(size):
        forwards = (forwards + u64(letters[first + n])) * u64(0x9E3779B97F4A7C15)
        backwards = (backwards + u64(letters[first + size - 1 - n])) * u64(0x9E3779B97F4A7C15)
    key = min(forwards, backwards)
    slot = signed((key ^ key >> u64(29)) * u64(0xBF58476D1CE4E5B9) >> u64(64 - _TABLE_BITS))
    while table[slot]:
        known = strings[table[slot]]
        if known.hash == key and known.size == size:
            return signed(table[slot])
        slot = (slot + 1) & (len(table) - 1)
    table[slot] = new
    strings[new].hash, strings[new].first, strings[new].size = key, first, size
    return new
