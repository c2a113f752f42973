import math
from itertools import combinations, permutations, product

import pytest

from bogglelab import InputError
from bogglelab.game.board import Shape
from bogglelab.game.topology import Topology

SHAPES = [Shape(*size) for size in [(1, 1), (1, 4), (4, 1), (2, 2), (2, 3), (3, 4), (4, 4), (6, 5)]]
KINDS = list(product(["standard", "orthogonal", "hex"], [False, True]))


def touching(shape, adjacency, wrap):
    """From the distances between centres, on a plane tiled with the board if it wraps."""

    def centre(row, col):
        return (row * math.sqrt(3) / 2, col + row % 2 / 2) if adjacency == "hex" else (row, col)

    copies = list(product([-1, 0, 1], repeat=2)) if wrap else [(0, 0)]
    pairs = set()
    for a, b in combinations(range(shape.cells), 2):
        (row, col), here = divmod(b, shape.cols), centre(*divmod(a, shape.cols))
        there = (centre(row + i * shape.rows, col + j * shape.cols) for i, j in copies)
        if min(math.dist(here, each) for each in there) < (1.5 if adjacency == "standard" else 1.1):
            pairs.add((a, b))
    return pairs


@pytest.mark.parametrize(("adjacency", "wrap"), KINDS)
def test_neighbours_and_shifts_both_give_the_cells_that_touch(adjacency, wrap):
    for shape in [s for s in SHAPES if not (adjacency == "hex" and wrap and s.rows % 2)]:
        topology, pairs = Topology(shape, adjacency, wrap), touching(shape, adjacency, wrap)
        links = [(a, b) for a, near in enumerate(topology.neighbours) for b in near]
        assert sorted(links) == sorted([*pairs, *((b, a) for a, b in pairs)])
        shifted = {
            (a, a + by) for by, mask in topology.shifts for a in range(shape.cells) if mask >> a & 1
        }
        assert shifted == pairs


@pytest.mark.parametrize(
    ("adjacency", "wrap"), [("hex", False), ("hex", True), ("orthogonal", True)]
)
def test_the_symmetries_of_a_small_board_are_all_the_orders_that_keep_its_pairs(adjacency, wrap):
    pairs = touching(Shape(2, 3), adjacency, wrap)
    keeping = [
        list(order)
        for order in permutations(range(6))
        if {tuple(sorted((order[a], order[b]))) for a, b in pairs} == pairs
    ]
    assert Topology(Shape(2, 3), adjacency, wrap).symmetries.tolist() == keeping


@pytest.mark.parametrize(
    ("size", "adjacency", "wrap", "count"),
    [
        ((4, 4), "standard", False, 8),
        ((3, 4), "orthogonal", False, 4),
        ((4, 4), "hex", False, 2),
        ((4, 4), "standard", True, 8 * 16),
        ((4, 4), "orthogonal", True, 384),  # the four-dimensional cube
        ((3, 3), "standard", True, 8 * 9),  # of 9!, which are too many
        ((40, 40), "hex", False, 2),
    ],
)
def test_a_board_has_its_known_number_of_symmetries(size, adjacency, wrap, count):
    symmetries = Topology(Shape(*size), adjacency, wrap).symmetries
    assert len(symmetries) == count
    assert symmetries[0].tolist() == list(range(math.prod(size)))


def test_listed_pairs_touch_both_ways_and_nothing_else_does():
    topology = Topology(Shape(2, 2), (("r0c0", "r1c1"), ("r1c0", "r1c1")))
    assert topology.neighbours == ((3,), (), (3,), (0, 2))
    assert topology.symmetries.tolist() == [[0, 1, 2, 3], [2, 1, 0, 3]]


def test_a_wrapped_board_has_no_corner_or_edge():
    assert Topology(Shape(3, 3)).cell_classes.tolist() == [0, 1, 0, 1, 2, 1, 0, 1, 0]
    assert set(Topology(Shape(3, 3), wrap=True).cell_classes) == {2}


@pytest.mark.parametrize(
    ("adjacency", "wrap", "message"),
    [
        ("torus", False, 'no adjacency "torus"'),
        ("hex", True, "an even number of rows"),
        ((("r0c0", "r3c0"),), False, "r3c0, which a 3×3 board lacks"),
    ],
)
def test_a_topology_that_cannot_be_is_refused(adjacency, wrap, message):
    with pytest.raises(InputError, match=message):
        Topology(Shape(3, 3), adjacency, wrap)
