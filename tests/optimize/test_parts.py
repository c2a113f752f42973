import numpy as np
import pytest

from bogglelab.game.board import Shape
from bogglelab.optimize.symmetry import Symmetry
from tests.optimize.plain import forms


@pytest.mark.parametrize("shape", [Shape(2, 2), Shape(2, 3), Shape(1, 4), Shape(3, 3)])
@pytest.mark.parametrize("adjacency", ["standard", "none"])
def test_boards_share_a_key_exactly_when_one_is_a_form_of_the_other(shape, adjacency):
    codes = np.random.default_rng(1).integers(2, size=(300, shape.cells), dtype=np.uint8)
    symmetry = Symmetry(shape, adjacency)
    firsts = [min(forms(board.tolist(), shape, adjacency)) for board in codes]
    assert list(map(tuple, symmetry.canonical(codes).tolist())) == firsts
    keys = symmetry.keys(codes).tolist()
    assert len(set(keys)) == len(set(firsts)) == len(set(zip(keys, firsts, strict=True)))
