import numpy as np
import pytest

from bogglelab.game.board import Shape
from bogglelab.game.sources import Dice
from bogglelab.optimize.shortfall import Shortfall
from bogglelab.optimize.symmetry import Symmetry
from tests.optimize.plain import forms, most_shown


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(2, 3), Shape(1, 4), Shape(3, 3)])
@pytest.mark.parametrize("adjacency", ["standard", "none"])
def test_boards_share_a_key_exactly_when_one_is_a_form_of_the_other(shape, adjacency):
    codes = np.random.default_rng(1).integers(2, size=(300, shape.cells), dtype=np.uint8)
    symmetry = Symmetry(shape, adjacency)
    firsts = [min(forms(board.tolist(), shape, adjacency)) for board in codes]
    assert list(map(tuple, symmetry.canonical(codes).tolist())) == firsts
    keys = symmetry.keys(codes).tolist()
    assert len(set(keys)) == len(set(firsts)) == len(set(zip(keys, firsts, strict=True)))


def test_the_shortfall_is_what_the_best_assignment_of_dice_leaves():
    rng, shortfalls = np.random.default_rng(1), set()
    for _ in range(20):
        faces = tuple(
            tuple(rng.choice(list("ABCDE"), rng.integers(1, 4)).tolist()) for _ in range(6)
        )
        dice = Dice(Shape(1, 5), faces)
        codes = rng.integers(len(dice.tiles), size=(20, 5), dtype=np.uint8)
        expected = [5 - most_shown(faces, [dice.tiles[code] for code in row]) for row in codes]
        assert Shortfall(dice, dice.tiles).of(codes).tolist() == expected
        shortfalls.update(expected)
    assert shortfalls >= {0, 1, 2}
