"""The sieve's trie: words spelled in tiles, each in whichever order is cheapest to look for.

A path reversed is a path, so a word may be stored backwards; in any-order play its tiles may be
sorted, rarest first. Words that then end at one node (TEN and NET) are found together.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Shape, TileSet
from bogglelab.game.rules import Rules
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import inline, kernel
from bogglelab.solver.sieve import tilings
from bogglelab.solver.sieve.directions import cheapest_ends
from bogglelab.solver.sieve.tilings import EDGE_BITS, edge_span, edge_tile

# The trie is stored as its edges, in preorder. A node has several if several tiles can end there.
EDGE = np.dtype(
    [
        ("tile", np.uint8),
        ("source", np.uint8),  # the level whose paths may step onto the tile
        ("level", np.uint8),
        ("flags", np.uint8),
        # The rest describe the node, and are set on its last edge.
        ("skip", np.uint32),  # where to go on if no path got here
        ("words", np.uint32),  # how many end here, all of one length
        ("rank", np.uint32),  # the best of them, as length << 24 | (LAST_ID - word id)
    ],
    align=True,
)
FIRST, LAST = 1, 2  # of the node's edges
LEAF = 4  # no word goes on from here
RECURS = 8  # the tile is needed again below, so it matters which cell is taken

ID_BITS = 24
LAST_ID = (1 << ID_BITS) - 1


@dataclass(frozen=True)
class TileTrie:
    edges: NDArray[Any]
    word_ids: NDArray[np.int32]  # the words that the tiles can spell…
    word_edges: NDArray[np.int32]  # …and the edge at which each ends
    longest: int  # in letters


def build_tile_trie(
    rules: Rules, shape: Shape, tiles: TileSet, frequencies: NDArray[np.float64]
) -> TileTrie:
    """Build the trie. `frequencies` steer each word's order, and so only the speed."""
    nodes, ends = tilings.link_words(rules, shape, tiles, frequencies)
    word_ids = np.flatnonzero(ends[:, 0]).astype(np.int32)
    word_nodes = cheapest_ends(nodes, ends[word_ids], rules.topology(shape), frequencies)

    facts = np.zeros((len(nodes), 4), np.uint32)
    ranks = (rules.words.lengths[word_ids] << ID_BITS | LAST_ID - word_ids).astype(np.uint32)
    _size_subtrees(nodes, word_nodes, ranks, facts)
    edges = np.zeros(facts[0, _SIZE], EDGE)
    _lay_out(nodes, facts, edges)
    _mark_recurrences(edges, np.full(len(tiles), len(edges), np.int64))
    _keep_jumped_nodes(edges, np.zeros(MAX_WORD_LETTERS + 1, np.int64))
    word_edges = facts[word_nodes, _PLACE].astype(np.int32)
    return TileTrie(edges, word_ids, word_edges, int(ranks.max(initial=0)) >> ID_BITS)


# Columns of the per-node working table.
_SIZE, _WORDS, _RANK, _PLACE = range(4)


@inline
def _edge_count(symbol: int) -> int:
    count = 0
    while symbol >> count * EDGE_BITS:
        count += 1
    return count


@kernel
def _size_subtrees(
    nodes: NDArray[Any],
    word_nodes: NDArray[np.uint32],
    ranks: NDArray[np.uint32],
    facts: NDArray[np.uint32],
) -> None:
    """Count the edges in each subtree that lead to a word. Parents come before children."""
    for word, node in enumerate(word_nodes):
        facts[node, _WORDS] += 1
        facts[node, _RANK] = max(facts[node, _RANK], ranks[word])
    for node in range(len(nodes) - 1, 0, -1):
        if facts[node, _SIZE] or facts[node, _WORDS]:
            facts[node, _SIZE] += _edge_count(nodes[node].symbol)
            facts[nodes[node].parent, _SIZE] += facts[node, _SIZE]


@kernel
def _lay_out(nodes: NDArray[Any], facts: NDArray[np.uint32], edges: NDArray[Any]) -> None:
    """Write each node's edges. A placed node's size turns into where its next child goes."""
    facts[0, _SIZE] = 0
    for node in range(1, len(nodes)):
        size, symbol, level = facts[node, _SIZE], nodes[node].symbol, nodes[node].level
        if not size:
            continue
        start, count = facts[nodes[node].parent, _SIZE], _edge_count(symbol)
        facts[nodes[node].parent, _SIZE] += size
        facts[node, _SIZE], facts[node, _PLACE] = start + count, start + count - 1
        for n in range(count):
            edge, packed = edges[start + n], symbol >> n * EDGE_BITS
            edge.tile, edge.level = edge_tile(packed), level
            edge.source = level - edge_span(packed)
            edge.flags = FIRST * (n == 0) | LAST * (n == count - 1) | LEAF * (size == count)
            edge.skip = start + size
        last = edges[start + count - 1]
        last.words, last.rank = facts[node, _WORDS], facts[node, _RANK]


@kernel
def _mark_recurrences(edges: NDArray[Any], next_with_tile: NDArray[np.int64]) -> None:
    for at in range(len(edges) - 1, -1, -1):
        edge = edges[at]
        if next_with_tile[edge.tile] < edge.skip:
            edge.flags |= RECURS
        next_with_tile[edge.tile] = at


@kernel
def _keep_jumped_nodes(edges: NDArray[Any], ancestors: NDArray[np.int64]) -> None:
    """Never skip a node that a long tile jumps over: it may be empty and have a live child."""
    for at in range(len(edges)):
        for level in range(edges[at].source + 1, edges[at].level):
            edges[ancestors[level]].skip = ancestors[level] + 1
        ancestors[edges[at].level] = at
