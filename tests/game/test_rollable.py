from itertools import permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.game.rollable import DiceMatcher, Speller, bottleneck
from bogglelab.game.rules import Rules
from bogglelab.readers.word_lists import read_word_list
from tests.explore.search.plain import most_shown
from tests.support import reference_data

ENGLISH = Alphabet()
CHOICES = {"?": "AB", "(Ab|B)": ["Ab", "B"]}
faces = st.sampled_from(["A", "B", "C", "Ab", "Ba", "Aa", "#", *CHOICES])
dice_sets = st.lists(st.lists(faces, min_size=1, max_size=3).map(tuple), min_size=1, max_size=5)


def every_roll(dice, count):
    return {roll for order in permutations(dice, count) for roll in product(*order)}


@given(dice_sets, st.lists(faces, max_size=5))
def test_dice_can_show_exactly_what_some_roll_shows(dice, tiles):
    assert (not bottleneck(dice, tiles)) == (tuple(tiles) in every_roll(dice, len(tiles)))


@given(dice_sets, st.lists(faces, max_size=6))
def test_a_bottleneck_needs_more_dice_than_carry_it(dice, tiles):
    scarce = bottleneck(dice, tiles)
    needed, carriers = sum(t in scarce for t in tiles), sum(bool(scarce & set(d)) for d in dice)
    assert (needed > carriers) == bool(scarce)


@given(dice_sets, st.integers(1, 4))
@pytest.mark.slow
def test_dice_can_spell_exactly_what_some_roll_spells(dice, cells):
    rolls = (roll for count in range(1, cells + 1) for roll in every_roll(dice, count))
    spelled = {
        "".join(pieces).upper()
        for roll in rolls
        for pieces in product(*(CHOICES.get(face, [face]) for face in roll))
    }
    can_spell = Speller(dice, ENGLISH, cells)
    for word in ("".join(w) for length in range(1, 6) for w in product("AB", repeat=length)):
        assert can_spell(word) == (word in spelled)


@given(dice_sets, st.lists(st.lists(st.integers(0, 2), min_size=5, max_size=5), min_size=1))
def test_unmatched_tiles_are_what_the_best_assignment_of_dice_leaves(dice, codes):
    expected = [5 - most_shown(dice, ["ABC"[code] for code in row]) for row in codes]
    assert DiceMatcher(dice, "ABC").unmatched(np.array(codes)).tolist() == expected


def test_a_word_with_countless_tilings_is_settled():
    can_spell = Speller([("A", "Aa")] * 40, ENGLISH)
    assert can_spell("A" * 80)
    assert not can_spell("A" * 60 + "B")


def test_faces_are_spelled_in_their_own_language():
    can_spell = Speller([("Ki",), ("R",)], Alphabet("tr"))
    assert can_spell("KİR")
    assert not can_spell("KIR")


@pytest.mark.slow
@pytest.mark.parametrize(("edition", "count"), [("new", 161_361), ("classic", 170_084)])
def test_the_editions_spell_their_known_share_of_enable(edition, count):
    words = Rules(read_word_list(reference_data("enable2k.txt.gz"), ENGLISH)).words
    assert sum(map(Speller(EDITIONS[edition].dice, ENGLISH), words.words)) == count
