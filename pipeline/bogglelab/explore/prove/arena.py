"""The memory in which one class's terms and trees lie, as 64-bit words.

Nodes are cut from blocks, and each depth of the search has blocks of its own. When the search goes
back, all that depth's nodes are freed at once.
"""

from typing import Any

import numpy as np

from bogglelab.game.arrays import Integers
from bogglelab.jit import inline

Memory = Any  # in a kernel, a pointer to the words

MAX_SLOTS = 16  # the cells of a board that are not holes, in the order in which they are decided

# The words at the start of the memory. The first eight stay zero, to stand for no node at all.
KEYS, POINTS = 8, 9  # where the sorted terms are
BLOCKS_TAKEN = 10  # so far, which is a measure of work
_FREE_BLOCK, _FRESH_BLOCK, _POOL_END, _BLOCK_WORDS = range(11, 15)
_NEXT_WORD = 16  # for each depth
_BLOCK_END = _NEXT_WORD + MAX_SLOTS + 1  # for each depth
SCRATCH = _BLOCK_END + MAX_SLOTS + 1  # room for building a node at each slot
SCRATCH_WORDS = 32
_HEADER_WORDS = SCRATCH + SCRATCH_WORDS * (MAX_SLOTS + 1)

_BYTES_PER_TERM = 40  # of the whole memory: 10 for its key and its points, and the rest for nodes
_MOST_BLOCK_WORDS = 1 << 14


class ArenaFullError(Exception):
    """A class needs more memory than there is. It must be split, and nothing else is lost."""


class Arena:
    """The words, with a view of each part. Pages that are never used cost no memory."""

    def __init__(self, size: int) -> None:
        """`size` is in bytes."""
        most_terms = size // _BYTES_PER_TERM // 4 * 4
        self._points_at = _HEADER_WORDS + most_terms
        self._pool_at = self._points_at + most_terms // 4
        self.words = np.empty(_HEADER_WORDS + size // 8, np.int64)
        self.keys = self.words[_HEADER_WORDS : self._points_at]
        self.points = self.words[self._points_at : self._pool_at].view(np.uint16)
        self.pool: Integers = self.words[self._pool_at :]  # free for other uses until `reset`

    def reset(self) -> None:
        """Free every node."""
        words = self.words
        words[:_HEADER_WORDS] = 0
        words[KEYS], words[POINTS] = _HEADER_WORDS, self._points_at
        words[_FRESH_BLOCK], words[_POOL_END] = self._pool_at, len(words)
        words[_BLOCK_WORDS] = np.clip(len(self.pool) // 64, 32, _MOST_BLOCK_WORDS)

    @property
    def bytes_of_nodes(self) -> int:
        """The most that nodes have taken at once, since `reset`."""
        return 8 * int(self.words[_FRESH_BLOCK] - self._pool_at)


@inline
def allocate(memory: Memory, depth: int, words: int) -> int:
    """Return where a node of that depth can go."""
    at: int = memory[_NEXT_WORD + depth]
    if at + words > memory[_BLOCK_END + depth]:
        at = _take_block(memory, depth)
    memory[_NEXT_WORD + depth] = at + words
    return at


@inline
def rewind(memory: Memory, depth: int) -> None:
    """Free the nodes of a depth. It keeps one block, which is likely to be in the cache."""
    if memory[_BLOCK_END + depth]:
        kept = memory[_BLOCK_END + depth] - memory[_BLOCK_WORDS]
        while memory[kept]:
            block = memory[kept]
            memory[kept] = memory[block]
            memory[block] = memory[_FREE_BLOCK]
            memory[_FREE_BLOCK] = block
        memory[_NEXT_WORD + depth] = kept + 1


@inline
def _take_block(memory: Memory, depth: int) -> int:
    """Give a depth another block, whose first word links it to the one before."""
    size: int = memory[_BLOCK_WORDS]
    block: int = memory[_FREE_BLOCK]
    if block:
        memory[_FREE_BLOCK] = memory[block]
    else:
        block = memory[_FRESH_BLOCK]
        if block + size > memory[_POOL_END]:
            raise ArenaFullError
        memory[_FRESH_BLOCK] = block + size
    memory[block] = max(memory[_BLOCK_END + depth] - size, 0)
    memory[_BLOCK_END + depth] = block + size
    memory[BLOCKS_TAKEN] += 1
    return block + 1
