import itertools

from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.tiling import Tiling

PIECES = st.lists(st.text("ABC", min_size=1, max_size=3), max_size=8, unique=True)
WORDS = st.text("ABC", min_size=1, max_size=7)


def every_cut(word, pieces):
    """Try every set of places at which to cut the word."""
    for count in range(len(word)):
        for places in itertools.combinations(range(1, len(word)), count):
            cut = tuple(word[a:b] for a, b in itertools.pairwise([0, *places, len(word)]))
            if set(cut) <= set(pieces):
                yield cut


@given(WORDS, PIECES, st.integers(1, 7))
def test_every_cut_is_found_once(word, pieces, most):
    expected = [cut for cut in every_cut(word, pieces) if len(cut) <= most]
    assert sorted(Tiling(pieces).cuts(word, most)) == sorted(expected)


@given(WORDS, PIECES)
def test_the_shortest_cut_and_the_longest_start_are_those_of_a_full_search(word, pieces):
    tiling = Tiling(pieces)
    assert tiling.fewest_pieces(word) == min(map(len, every_cut(word, pieces)), default=None)
    starts = [end for end in range(1, len(word) + 1) if any(every_cut(word[:end], pieces))]
    assert tiling.spelled_letters(word) == max(starts, default=0)


@given(WORDS, PIECES)
def test_a_cut_that_uses_no_piece_twice_is_found_if_there_is_one(word, pieces):
    def has_no_repeat(cut):
        return len(set(cut)) == len(cut)

    expected = any(map(has_no_repeat, every_cut(word, pieces)))
    assert Tiling(pieces).has_cut(word, has_no_repeat) == expected
