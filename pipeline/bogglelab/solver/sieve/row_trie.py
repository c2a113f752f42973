"""The trie as the row kernel reads it: each node's children lie side by side."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.board import TileSet
from bogglelab.jit import kernel
from bogglelab.solver.sieve.stack import MOST_CHILDREN
from bogglelab.solver.sieve.tile_trie import AT_TAIL, FIRST

NODE = np.dtype(
    [
        ("first_child", np.uint32),
        ("ending", np.uint32),
        ("children", np.uint8),
        ("depth", np.uint8),
        ("tile", np.uint8),
        ("flags", np.uint8),  # those of its edge
        # Which of a block's test vectors to AND, to find the paths that can step onto the tile.
        ("low", np.uint8),
        ("middle", np.uint8),
        ("high", np.uint8),
    ],
    align=True,
)


def tiles_overlap(tiles: TileSet, alphabet: Alphabet) -> bool:
    """Say whether a word may have several tilings, as it has with a blank, or with T, H and Th."""
    spellings = [spelled for tile in tiles for spelled in set(alphabet.spellings(tile))]
    distinct = set(spellings)
    if len(distinct) < len(spellings):
        return True
    return any(len(spelled) > 1 and set(spelled) <= distinct for spelled in distinct)


def row_nodes(edges: NDArray[Any]) -> NDArray[Any] | None:
    """Return the nodes, the root first, or None if any has several edges or too many children."""
    if not len(edges):
        return np.zeros(1, NODE)
    if not (edges["flags"] & FIRST).all():
        return None
    parents, children = np.zeros((2, len(edges) + 1), np.int32)
    _find_parents(edges, np.zeros(256, np.int32), parents, children)
    if children.max() > MOST_CHILDREN:
        return None
    nodes = np.zeros(children.sum() + 1, NODE)
    _place_nodes(edges, parents, children, np.zeros(len(edges) + 1, np.int32), nodes)
    return nodes


@kernel
def _find_parents(
    edges: NDArray[Any],
    ancestors: NDArray[np.int32],
    parents: NDArray[np.int32],
    children: NDArray[np.int32],
) -> None:
    """Give each node its parent, and count its children that lead to a word. The root is node 0."""
    for node in range(1, len(parents)):
        edge = edges[node - 1]
        parents[node], ancestors[edge.level] = ancestors[edge.source], node
    for node in range(len(parents) - 1, 0, -1):
        if children[node] or edges[node - 1].ending:  # a long tile may have jumped over it
            children[parents[node]] += 1


@kernel
def _place_nodes(
    edges: NDArray[Any],
    parents: NDArray[np.int32],
    children: NDArray[np.int32],
    places: NDArray[np.int32],
    nodes: NDArray[Any],
) -> None:
    nodes[0].first_child, end = 1, 1 + children[0]
    for number in range(1, len(parents)):
        edge, parent = edges[number - 1], nodes[places[parents[number]]]
        if children[number] or edge.ending:
            places[number] = parent.first_child + parent.children
            parent.children += 1
            node = nodes[places[number]]
            node.first_child, node.ending, node.depth = end, edge.ending, parent.depth + 1
            node.tile, node.flags = edge.tile, edge.flags
            node.low, node.middle = edge.tile & 3, 4 + (edge.tile >> 2 & 3)
            node.high = 8 + (edge.tile >> 4) + 2 * (edge.flags & AT_TAIL)
            end += children[number]
