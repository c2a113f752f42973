from itertools import permutations, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.alphabet import Alphabet
from bogglelab.game.editions import EDITIONS
from bogglelab.game.rollable import bottleneck, can_show, can_spell, spellable
from bogglelab.game.rules import Rules
from bogglelab.reading.wordlists import read_word_list
from tests.support import reference_data

ENGLISH = Alphabet()
faces = st.sampled_from(["A", "B", "C", "Ab", "Ba", "Aa", "#"])
dice_sets = st.lists(st.lists(faces, min_size=1, max_size=3).map(tuple), min_size=1, max_size=5)


def every_roll(dice, count):
    return {roll for order in permutations(dice, count) for roll in product(*order)}


@given(dice_sets, st.lists(faces, max_size=5))
def test_dice_can_show_exactly_what_some_roll_shows(dice, tiles):
    assert can_show(dice, tiles) == (tuple(tiles) in every_roll(dice, len(tiles)))


@given(dice_sets, st.lists(faces, max_size=6))
def test_a_bottleneck_needs_more_dice_than_carry_it(dice, tiles):
    scarce = bottleneck(dice, tiles)
    needed, carriers = sum(t in scarce for t in tiles), sum(bool(scarce & set(d)) for d in dice)
    assert (needed > carriers) == (not can_show(dice, tiles))


@given(dice_sets, st.integers(1, 4))
def test_dice_can_spell_exactly_what_some_roll_spells(dice, cells):
    rolls = (roll for count in range(1, cells + 1) for roll in every_roll(dice, count))
    spelled = {"".join(roll).upper() for roll in rolls}
    for word in ("".join(w) for length in range(1, 6) for w in product("AB", repeat=length)):
        assert can_spell(dice, word, ENGLISH, cells) == (word in spelled)


def test_a_word_with_countless_tilings_is_settled():
    dice = [("A", "Aa")] * 40
    assert can_spell(dice, "A" * 80, ENGLISH)
    assert not can_spell(dice, "A" * 60 + "B", ENGLISH)


def test_faces_are_spelled_in_their_own_language():
    assert can_spell([("Ki",), ("R",)], "KİR", Alphabet("tr"))
    assert not can_spell([("Ki",), ("R",)], "KIR", Alphabet("tr"))


@pytest.mark.parametrize(("edition", "count"), [("new", 161_361), ("classic", 170_084)])
def test_the_editions_spell_their_known_share_of_enable(edition, count):
    words = Rules(read_word_list(reference_data("enable2k.txt.gz"), ENGLISH)).words
    assert len(spellable(EDITIONS[edition].dice, words, ENGLISH)) == count
