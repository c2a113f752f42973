"""Choosing for each word whether the sieve looks for it forwards or backwards.

A node costs what it costs however many words pass through it, so words do well to crowd together.
Each word starts half in each direction and, round by round, leans further towards the one in which
its share of the nodes' costs is smaller.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bogglelab.game.board import Shape
from bogglelab.game.rules import Adjacency
from bogglelab.game.words import MAX_WORD_LETTERS
from bogglelab.jit import kernel
from bogglelab.solver.sieve.tilings import edge_tile

_ROUNDS = 4
_STEP_COST = 2.0  # of taking a path further, in tests of one path for one tile
_VISIT_COST = 0.002  # of coming to a node at all, in tests per board
_BOARDS_PER_VISIT = 30_000


def cheapest_ends(
    nodes: NDArray[Any],
    ends: NDArray[np.uint32],
    shape: Shape,
    adjacency: Adjacency,
    frequencies: NDArray[np.float64],
) -> NDArray[np.uint32]:
    """Of each word's two end nodes, the one to use."""
    if not len(ends):
        return ends[:, 0].copy()
    costs, crowds = np.empty((2, len(nodes)), np.float32)
    _estimate_costs(nodes, _fan_out(shape, adjacency), frequencies, crowds, costs)
    parents = nodes["parent"].copy()
    backwards = np.full(len(ends), 0.5, np.float32)
    for _ in range(_ROUNDS):
        crowds.fill(0)
        _lean(parents, costs, ends, crowds, backwards)
    return np.where(backwards > 0.5, ends[:, 1], ends[:, 0])


def _fan_out(shape: Shape, adjacency: Adjacency) -> NDArray[np.float64]:
    """Roughly how many cells a path can step onto, by the level that the step leads to."""
    rows, cols = shape
    neighbours = 2 * (rows * (cols - 1) + cols * (rows - 1))
    if adjacency != "orthogonal":
        neighbours += 4 * (rows - 1) * (cols - 1)
    fan_out = neighbours / shape.cells * 0.92 ** np.arange(-2.0, MAX_WORD_LETTERS - 1)
    fan_out[1] = shape.cells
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
def _lean(
    parents: NDArray[np.uint32],
    costs: NDArray[np.float32],
    ends: NDArray[np.uint32],
    crowds: NDArray[np.float32],
    backwards: NDArray[np.float32],
) -> None:
    for word in range(len(ends)):
        crowds[ends[word, 0]] += 1 - backwards[word]
        crowds[ends[word, 1]] += backwards[word]
    for node in range(len(parents) - 1, 0, -1):
        crowds[parents[node]] += crowds[node]
    shares = crowds  # overwritten from the root down
    shares[0] = 0
    for node in range(1, len(parents)):
        shares[node] = shares[parents[node]] + costs[node] / crowds[node]
    for word in range(len(ends)):
        forward, backward = shares[ends[word, 0]] ** 2, shares[ends[word, 1]] ** 2
        backwards[word] = min(max(forward / (forward + backward), 0.01), 0.99)
