"""The word list as a trie of letters in one NumPy array, for the walk."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import popcount
from bogglelab.solver.letter_codes import LetterCodes

NO_WORD = -1

# Nodes lie level by level, so that siblings are side by side, in letter order. Node 0 is the root.
NODE = np.dtype(
    [
        ("letter", np.int32),
        ("parent", np.uint32),
        ("first_child", np.uint32),
        ("child_bits", np.uint32),  # bit k: a child has letter k; bit 31 stands for all the rest
        ("word", np.int32),
        ("words_left", np.int32),  # at or below this node, and still wanted on this board
        ("find", np.int32),  # 0, or one more than the word's place among this board's finds
    ],
    align=True,
)


def build_trie(letters: LetterCodes, words: WordList) -> NDArray[Any]:
    """Build the walk's trie of letters, with each node's children side by side."""
    shared = np.zeros(len(words), np.uint8)
    level_sizes = np.zeros(MAX_WORD_LETTERS + 1, np.int64)
    _measure(letters.text, words.starts, shared, level_sizes)
    level_starts = 1 + np.cumsum(level_sizes) - level_sizes
    # The spare node at the end stops a search among the last siblings.
    nodes = np.zeros(2 + int(level_sizes.sum()), NODE)
    path = np.zeros(MAX_WORD_LETTERS + 1, np.int64)
    _link(letters.text, words.starts, shared, level_starts, path, nodes)
    return nodes


@inline
def child(nodes: NDArray[Any], node: int, letter: int) -> int:
    """The node that `letter` leads to, or 0."""
    bit = 1 << min(letter, 31)
    if not nodes[node].child_bits & bit:
        return 0
    at: int = nodes[node].first_child + popcount(nodes[node].child_bits & (bit - 1))
    if letter < 31:
        return at
    while nodes[at].parent == node and at < len(nodes) - 1:
        if nodes[at].letter == letter:
            return at
        at += 1
    return 0


@kernel
def _measure(
    text: NDArray[np.int32],
    starts: NDArray[np.int64],
    shared: NDArray[np.uint8],
    level_sizes: NDArray[np.int64],
) -> None:
    """Find how many letters each word shares with the one before, and so each level's size."""
    for word in range(len(shared)):
        start, same = starts[word], 0
        while word and text[start + same] == text[starts[word - 1] + same]:
            same += 1
        shared[word] = same
        for level in range(same, starts[word + 1] - start - 1):
            level_sizes[level] += 1


@kernel
def _link(
    text: NDArray[np.int32],
    starts: NDArray[np.int64],
    shared: NDArray[np.uint8],
    next_free: NDArray[np.int64],
    path: NDArray[np.int64],
    nodes: NDArray[Any],
) -> None:
    nodes[0].word = NO_WORD
    for word in range(len(shared)):
        length = starts[word + 1] - starts[word] - 1
        for level in range(shared[word], length):
            at = path[level + 1] = next_free[level]
            next_free[level] += 1
            node, parent = nodes[at], nodes[path[level]]
            node.letter, node.parent, node.word = text[starts[word] + level], path[level], NO_WORD
            if not parent.child_bits:
                parent.first_child = at
            parent.child_bits |= 1 << min(node.letter, 31)
        nodes[path[length]].word, nodes[path[length]].words_left = word, 1
    for at in range(len(nodes) - 2, 0, -1):
        nodes[nodes[at].parent].words_left += nodes[at].words_left
