from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import chisquare

from bogglelab.game.board import Shape
from bogglelab.game.sources import Bag, BonusCounts, Dice, Letters
from bogglelab.generate.roller import Roller

FIXED = ((0, "#"), (4, "Th"))
SOURCES = [
    Dice(Shape(1, 4), (("A", "B"), ("C",), ("D", "Z"), ("E", "F", "G"))),
    Letters(Shape(1, 4), (("A", 1.0), ("Z", 3.0))),
    Bag(Shape(1, 4), (("A", 3), ("Z", 2))),
]


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.key)
def test_a_layouts_open_cells_get_the_tiles_of_a_board_of_that_many_cells(source):
    laid_out = replace(source, shape=Shape(2, 3), fixed=FIXED)
    expected = [("#", *b.tiles[:3], "Th", b.tiles[3]) for b in Roller(source, 1).boards(0, 50)]
    assert [board.tiles for board in Roller(laid_out, 1).boards(0, 50)] == expected


@pytest.mark.parametrize("source", SOURCES, ids=lambda source: source.key)
def test_bonuses_leave_the_tiles_as_they_were_and_depend_only_on_the_boards_id(source):
    roller = Roller(replace(source, random_bonuses=BonusCounts(DL=2, TW=1)), 7)
    assert (roller.boards(0, 50).codes == Roller(source, 7).boards(0, 50).codes).all()
    assert (roller.boards(0, 50).bonuses[20:] == roller.boards(20, 50).bonuses).all()


def test_every_placing_of_the_bonuses_outside_the_holes_is_as_likely_as_another():
    source = replace(
        SOURCES[0], shape=Shape(2, 3), fixed=FIXED, random_bonuses=BonusCounts(2, 0, 0, 1)
    )
    placings = Counter(board.bonus_text for board in Roller(source, 3).boards(0, 6000))
    assert {"".join(sorted(text)) for text in placings} == {".../Tdd"}
    assert {text[0] for text in placings} == {"."}
    assert len(placings) == 5 * 6  # a cell for TW, and two of the other four
    assert chisquare(list(placings.values())).pvalue > 0.001


def test_a_rolled_hole_gets_no_bonus():
    source = Letters(Shape(1, 3), (("#", 1.0), ("A", 1.0)), random_bonuses=BonusCounts(DW=2))
    boards = Roller(source, 1).boards(0, 200)
    assert not boards.bonuses[boards.codes == 0].any()
    assert (np.count_nonzero(boards.bonuses, axis=1) == boards.codes.sum(axis=1).clip(max=2)).all()
