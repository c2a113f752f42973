"""The random stream against NumPy's Philox and a plain shuffle, and its known mistakes."""

from collections import Counter
from fractions import Fraction
from itertools import accumulate, permutations

import numpy as np
import pytest
from scipy.stats import chisquare

from bogglelab.game.board import Boards, Shape
from bogglelab.game.editions import EDITIONS
from bogglelab.game.sources import Bag, Dice, Letters
from bogglelab.generate.board_text import board_strings
from bogglelab.generate.roller import Roller

NEW = Dice(Shape(4, 4), EDITIONS["new"].dice)
UNIFORM = Letters(Shape(4, 4), tuple((letter, 1.0) for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"))


def texts(source, seed, start, stop):
    return board_strings(Roller(source, seed).boards(start, stop)).to_pylist()


def block(seed, board, number):
    counter = (board + (number << 64) - 1) % 2**256  # NumPy adds one before it draws
    return np.random.Philox(key=seed, counter=counter).random_raw(4).view("<u4").tolist()


def plain_roll(source, seed, board, rejections):
    def below(bound, place):
        number, spare = block(seed, board, place // 8)[place % 8], -1 - place
        while number * bound % 2**32 < 2**32 % bound:
            rejections.append(place)
            number, spare = block(seed, board, spare % 2**64)[0], spare - 2**32
        return number * bound >> 32

    dice, tiles = list(source.dice), []
    for cell in range(source.shape.cells):
        pick = cell + below(len(dice) - cell, 2 * cell)
        dice[cell], dice[pick] = dice[pick], dice[cell]
        tiles.append(dice[cell][below(len(dice[cell]), 2 * cell + 1)])
    return tuple(tiles)


def test_the_first_boards_of_a_seed_never_change():
    assert texts(NEW, 1, 0, 2) == ["SONE/RGOM/NATL/TENT", "EWDA/MEGI/XSHA/TWOS"]
    assert texts(UNIFORM, 1, 0, 2) == ["UQXF/TMTM/QCNJ/RBRR", "HWEA/JHVG/YSCD/OYWV"]


@pytest.mark.parametrize(("seed", "start"), [(0, 0), (1, 10**13 - 20), (2**63 - 1, 2**32 - 5)])
def test_dice_follow_philox_and_fisher_yates(seed, start):
    uneven = Dice(Shape(1, 3), (("A",), ("B", "Qu"), ("C", "D", "#"), ("E", "F", "G", "H", "I")))
    for source in (NEW, uneven):
        rolled = [board.tiles for board in Roller(source, seed).boards(start, start + 20)]
        assert rolled == [plain_roll(source, seed, start + n, []) for n in range(20)]


def test_a_number_that_would_bias_a_draw_is_rejected():
    faces = 1_000_003  # so that one number in 4,500 must go
    source, rejections = Dice(Shape(1, 1), (("A", "B", "C") * (faces // 3) + ("D",),)), []
    expected = [plain_roll(source, 5, n, rejections) for n in range(15_000)]
    assert len(rejections) >= 2
    assert [board.tiles for board in Roller(source, 5).boards(0, 15_000)] == expected


def test_letters_divide_the_64_bit_numbers_by_weight():
    source = Letters(Shape(2, 2), (("A", 0.1), ("B", 1e-30), ("C", 3.0), ("Qu", 0.5)))
    sums = list(accumulate(Fraction(weight) for _, weight in source.weights))
    for n, board in enumerate(Roller(source, 9).boards(0, 300)):
        halves = block(9, n, 0)
        shares = [Fraction(halves[k] + (halves[k + 1] << 32), 2**64) for k in range(0, 8, 2)]
        codes = [sum(share * sums[-1] >= part for part in sums) for share in shares]
        assert board.tiles == tuple(source.tiles[code] for code in codes)


def test_a_board_does_not_depend_on_its_batch():
    for source in (NEW, UNIFORM):
        assert texts(source, 3, 0, 50) == texts(source, 3, 0, 7) + texts(source, 3, 7, 50)


def test_three_dice_fall_in_all_six_orders_equally():
    counts = Counter(texts(Dice(Shape(1, 3), (("A",), ("B",), ("C",))), 1, 0, 60_000))
    assert set(counts) == {"".join(order) + "/" for order in permutations("ABC")}
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_a_bag_is_drawn_without_replacement():
    counts = Counter(texts(Bag(Shape(1, 2), (("A", 3), ("Z", 1))), 1, 0, 40_000))
    assert set(counts) == {"AA/", "AZ/", "ZA/"}
    observed = [counts["AA/"], counts["AZ/"], counts["ZA/"]]
    assert chisquare(observed, [20_000, 10_000, 10_000]).pvalue > 0.001


def test_weights_of_one_and_three_give_a_quarter():
    codes = Roller(Letters(Shape(4, 4), (("A", 1), ("B", 3))), 1).boards(0, 10_000).codes
    assert chisquare(np.bincount(codes.ravel()), [40_000, 120_000]).pvalue > 0.001


def test_neighbouring_seeds_share_no_board():
    assert not set(texts(NEW, 1, 0, 50_000)) & set(texts(NEW, 2, 0, 50_000))


def test_changing_one_face_changes_one_cell_of_a_sixth_of_the_boards():
    altered = Dice(NEW.shape, (*NEW.dice[:-1], tuple("HLNNRS")))
    pairs = zip(Roller(NEW, 1).boards(0, 6000), Roller(altered, 1).boards(0, 6000), strict=True)
    changed = Counter(sum(map(str.__ne__, a.tiles, b.tiles)) for a, b in pairs)
    assert set(changed) == {0, 1}
    assert 880 < changed[1] < 1120


@pytest.mark.parametrize("shape", [Shape(1, 1), Shape(1, 4), Shape(4, 1), Shape(3, 5)])
def test_boards_are_written_in_bulk_as_they_are_one_by_one(shape):
    tiles = ("#", "A", "Abcd", "Qu", "Ñ", "Йод")
    codes = np.random.default_rng(1).integers(len(tiles), size=(50, shape.cells), dtype=np.uint8)
    boards = Boards(shape, tiles, codes)
    assert board_strings(boards).to_pylist() == [str(board) for board in boards]
