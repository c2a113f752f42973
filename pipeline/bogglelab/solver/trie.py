"""The word list as a trie of letters in one NumPy array, for the walk."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import MAX_TILE_LETTERS, Alphabet
from bogglelab.game.board import TileSet
from bogglelab.game.words import MAX_WORD_LETTERS, WordList
from bogglelab.jit import inline, kernel
from bogglelab.solver.bits import popcount

NO_WORD = -1
NO_LETTER = -1

# Nodes lie level by level, so that siblings are side by side, in letter order. Node 0 is the root.
NODE = np.dtype(
    [
        ("letter", np.int32),
        ("parent", np.uint32),
        ("first_child", np.uint32),
        ("child_bits", np.uint32),  # bit k: a child has letter k; bit 31 stands for all the rest
        ("word", np.int32),
        ("words_left", np.int32),  # at or below this node, and not yet found on this board
    ],
    align=True,
)


class LetterCodes:
    """A word list's letters, numbered from 0 in code-point order."""

    def __init__(self, words: WordList) -> None:
        code_points = words.code_points()
        present = np.zeros(int(code_points.max(initial=0)) + 1, np.bool_)
        present[code_points] = True
        present[: ord("\n") + 1] = False
        self._numbers = {chr(point): n for n, point in enumerate(np.flatnonzero(present))}
        self.text = (np.cumsum(present, dtype=np.int32) - 1)[code_points]  # a newline is NO_LETTER

    def __len__(self) -> int:
        return len(self._numbers)

    def of_tiles(self, tiles: TileSet, alphabet: Alphabet) -> NDArray[np.int32]:
        """A row for each tile: its letters, then NO_LETTER. A tile in no word has none."""
        spellings = np.full((len(tiles), MAX_TILE_LETTERS + 1), NO_LETTER, np.int32)
        for code, tile in enumerate(tiles):
            letters = alphabet.fold(tile)
            if all(letter in self._numbers for letter in letters):
                spellings[code, : len(letters)] = [self._numbers[letter] for letter in letters]
        return spellings


def build_trie(letters: LetterCodes, words: WordList) -> NDArray[Any]:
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
