"""Every way to spell each word in tiles, linked into one tree.

A word is cut wherever some tiling has a boundary, and each cut gets a *symbol*: the tiles that can
end there, each with how many cuts back it starts. So all tilings of a word meet at one node.

    tiles  Qu I T H Th        QUITH  =  {Qu 1}  {I 1}  {T 1}  {H 1, Th 2}
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import MAX_TILE_LETTERS
from bogglelab.game.board import Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import inline, kernel
from bogglelab.solver.spellings import NO_LETTER, LetterCodes

# A symbol packs up to four edges, shortest tile first, each as `(cuts back) << 8 | tile`.
EDGE_BITS = 11

# Node 0 is the root, and a parent comes before its children.
NODE = np.dtype(
    [
        ("symbol", np.int64),
        ("parent", np.uint32),
        ("level", np.uint32),
        ("first_child", np.uint32),
        ("next_sibling", np.uint32),
    ],
    align=True,
)


class _Tiles(NamedTuple):
    spellings: NDArray[np.int32]
    by_first_letter: NDArray[np.int64]  # tile codes…
    letter_starts: NDArray[np.int64]  # …and where each letter's begin
    frequencies: NDArray[np.float64]


class _Scratch(NamedTuple):
    tile_at: NDArray[np.int64]  # [place, size]: the tile that covers those letters, or -1
    cuts: NDArray[np.int64]  # [place]: the number of the cut before that letter, or -1
    symbols: NDArray[np.int64]  # [direction, cut]


@inline
def edge_tile(symbol: int) -> int:
    return symbol & 0xFF


@inline
def edge_span(symbol: int) -> int:
    return symbol >> 8 & 7


def link_words(
    rules: Rules, shape: Shape, tiles: TileSet, frequencies: NDArray[np.float64]
) -> tuple[NDArray[Any], NDArray[np.uint32]]:
    """The nodes, and for each word where it ends forwards and backwards: 0 if it cannot be made."""
    words, letters = rules.words, LetterCodes(rules.words)
    table = letters.spellings(tiles, rules)
    spellings = np.full((len(tiles), MAX_TILE_LETTERS + 1), NO_LETTER, np.int32)
    spellings[np.diff(table.starts) > 0] = table.letters
    order = np.argsort(spellings[:, 0])
    letter_starts = np.searchsorted(spellings[order, 0], np.arange(len(letters) + 1))
    scratch = _Scratch(
        np.empty((MAX_WORD_LETTERS + 1, MAX_TILE_LETTERS + 1), np.int64),
        np.empty(MAX_WORD_LETTERS + 1, np.int64),
        np.empty((2, MAX_WORD_LETTERS + 1), np.int64),
    )
    # Pages that are never touched cost nothing.
    nodes = np.zeros(2 * len(words.text) + 1, NODE)
    ends = np.zeros((len(words), 2), np.uint32)
    longest = shape.cells * int((spellings != NO_LETTER).sum(axis=1).max())
    known = _Tiles(spellings, order, letter_starts, frequencies)
    any_order = rules.topology(shape).is_any_order
    count = _link(letters.text, words.starts, longest, known, any_order, scratch, nodes, ends)
    return nodes[:count], ends


@kernel
def _link(
    text: NDArray[np.int32],
    starts: NDArray[np.int64],
    longest: int,
    tiles: _Tiles,
    any_order: bool,
    scratch: _Scratch,
    nodes: NDArray[Any],
    ends: NDArray[np.uint32],
) -> int:
    count = 1
    for word in range(len(ends)):
        length = starts[word + 1] - starts[word] - 1
        if length > longest or not _match_tiles(text, starts[word], length, tiles, scratch):
            continue
        cuts, one_tiling = _write_symbols(length, scratch)
        if any_order and one_tiling:
            _sort_rarest_first(scratch.symbols, cuts, tiles.frequencies)
        for direction in range(2):
            node = 0
            for cut in range(cuts):
                node, count = _child(nodes, count, node, scratch.symbols[direction, cut])
            ends[word, direction] = node
    return count


@inline
def _match_tiles(
    text: NDArray[np.int32], start: int, length: int, tiles: _Tiles, scratch: _Scratch
) -> bool:
    """Note each tile from which the word can be finished. Return whether it can be spelled."""
    finishes = scratch.cuts
    finishes[length] = True
    for place in range(length - 1, -1, -1):
        finishes[place], letter = False, text[start + place]
        for size in range(1, MAX_TILE_LETTERS + 1):
            scratch.tile_at[place, size] = -1
        for at in range(tiles.letter_starts[letter], tiles.letter_starts[letter + 1]):
            tile, size = tiles.by_first_letter[at], 1
            while NO_LETTER != tiles.spellings[tile, size] == text[start + place + size]:
                size += 1
            if tiles.spellings[tile, size] == NO_LETTER and finishes[place + size]:
                scratch.tile_at[place, size], finishes[place] = tile, True
    return bool(finishes[0])


@inline
def _write_symbols(length: int, scratch: _Scratch) -> tuple[int, bool]:
    """Write the symbols for both directions. Return their number, and if there is one tiling."""
    tile_at, cuts, symbols = scratch
    cuts[0], last = 0, 0
    for end in range(1, length + 1):
        symbol = 0
        for size in range(min(end, MAX_TILE_LETTERS), 0, -1):
            if cuts[end - size] >= 0 and tile_at[end - size, size] >= 0:
                span = last + 1 - cuts[end - size]
                symbol = symbol << EDGE_BITS | span << 8 | tile_at[end - size, size]
        symbols[0, last] = symbol
        last += symbol != 0
        cuts[end] = last if symbol else -1
    one_tiling = True
    for place in range(length):
        if cuts[place] < 0:
            continue
        symbol = 0
        for size in range(MAX_TILE_LETTERS, 0, -1):
            if tile_at[place, size] >= 0:
                span = cuts[place + size] - cuts[place]
                symbol = symbol << EDGE_BITS | span << 8 | tile_at[place, size]
        symbols[1, last - 1 - cuts[place]] = symbol
        one_tiling &= symbol >> EDGE_BITS == 0
    return last, one_tiling


@inline
def _sort_rarest_first(
    symbols: NDArray[np.int64], count: int, frequencies: NDArray[np.float64]
) -> None:
    for done in range(count):
        symbol, at = symbols[0, done], done
        rarity = frequencies[edge_tile(symbol)], symbol
        while at and (frequencies[edge_tile(symbols[0, at - 1])], symbols[0, at - 1]) > rarity:
            symbols[0, at] = symbols[0, at - 1]
            at -= 1
        symbols[0, at] = symbol
    for at in range(count):
        symbols[1, at] = symbols[0, at]


@inline
def _child(nodes: NDArray[Any], count: int, parent: int, symbol: int) -> tuple[int, int]:
    """Find or add a child. Return it, and the number of nodes."""
    at, before = nodes[parent].first_child, 0
    while at and nodes[at].symbol != symbol:
        at, before = nodes[at].next_sibling, at
    if at and not before:
        return at, count
    if at:
        nodes[before].next_sibling = nodes[at].next_sibling
    else:
        at, count = count, count + 1
        nodes[at].symbol, nodes[at].parent = symbol, parent
        nodes[at].level = nodes[parent].level + 1
    # It goes first among its siblings, as the likeliest to be wanted next.
    nodes[at].next_sibling, nodes[parent].first_child = nodes[parent].first_child, at
    return at, count
