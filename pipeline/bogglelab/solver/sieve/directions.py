"""Choosing for each word whether the sieve looks for it forwards or backwards.

A node costs the same however many words pass through it, so it pays for words to share nodes. Each
word starts half in each direction. Each round moves it towards the one in which its share of the
nodes' costs is smaller.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.topology import Topology
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import kernel
from bogglelab.solver.sieve.tilings import edge_tile

_ROUNDS = 4
_STEP_COST = 2.0  # of taking a path further, in tests of one path for one tile
_VISIT_COST = 0.002  # of coming to a node at all, in tests per board
_BOARDS_PER_VISIT = 30_000


def cheapest_ends(
    nodes: NDArray[Any], ends: NDArray[np.uint32], topology: Topology, frequencies: NDArray[Any]
) -> NDArray[np.uint32]:
    """Choose, of each word's two end nodes, the one that is cheaper to get to."""
    if not len(ends):
        return ends[:, 0].copy()
    costs, words_below = np.empty((2, len(nodes)), np.float32)
    _estimate_costs(nodes, _fan_out(topology), frequencies, words_below, costs)
    parents = nodes["parent"].copy()
    backwards = np.full(len(ends), 0.5, np.float32)
    for _ in range(_ROUNDS):
        words_below.fill(0)
        _update_directions(parents, costs, ends, words_below, backwards)
    return np.where(backwards > 0.5, ends[:, 1], ends[:, 0])


def _fan_out(topology: Topology) -> NDArray[np.float64]:
    """Roughly how many cells a path can step onto, by the level that the step leads to."""
    neighbours = max(1, np.mean([len(cells) for cells in topology.neighbours]))
    fan_out: NDArray[np.float64] = neighbours * 0.92 ** np.arange(-2.0, MAX_WORD_LETTERS - 1)
    fan_out[1] = topology.shape.cells
    return fan_out


@kernel
def _estimate_costs(
    nodes: NDArray[Any],
    fan_out: NDArray[np.float64],
    frequencies: NDArray[np.float64],
    paths: NDArray[np.float32],
    costs: NDArray[np.float32],
) -> None:
    paths[0] = 1
    for at in range(1, len(nodes)):
        node = nodes[at]
        tests = paths[node.parent]
        # The floor keeps clear of subnormal numbers, which are slow.
        paths[at] = max(tests * fan_out[node.level] * frequencies[edge_tile(node.symbol)], 1e-12)
        visits = min(1.0, tests * _BOARDS_PER_VISIT)
        costs[at] = tests + _STEP_COST * paths[at] + _VISIT_COST * visits


@kernel
def _update_directions(
    parents: NDArray[np.uint32],
    costs: NDArray[np.float32],
    ends: NDArray[np.uint32],
    words_below: NDArray[np.float32],
    backwards: NDArray[np.float32],
) -> None:
    for word in range(len(ends)):
        words_below[ends[word, 0]] += 1 - backwards[word]
        words_below[ends[word, 1]] += backwards[word]
    for node in range(len(parents) - 1, 0, -1):
        words_below[parents[node]] += words_below[node]
    shares = words_below  # overwritten from the root down
    shares[0] = 0
    for node in range(1, len(parents)):
        shares[node] = shares[parents[node]] + costs[node] / words_below[node]
    for word in range(len(ends)):
        forward, backward = shares[ends[word, 0]] ** 2, shares[ends[word, 1]] ** 2
        backwards[word] = min(max(forward / (forward + backward), 0.01), 0.99)
