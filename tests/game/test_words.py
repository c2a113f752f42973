from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.words import WordList

# Letters of one, two, three and four bytes.
WORDS = st.lists(st.text("ABÄÖЯḰ𐐀", min_size=1, max_size=4))


@given(WORDS)
def test_lines_in_any_order_give_each_word_once_in_code_point_order(words):
    assert WordList.of_lines("".join(f"{word}\n" for word in words)).words == sorted(set(words))


def test_empty_lines_are_no_words():
    assert WordList.of_lines("\nB\n\nA\n\n").words == ["A", "B"]


@given(WORDS | st.lists(st.text("AB", min_size=1, max_size=4)))
def test_words_are_chosen_by_length_in_any_script(words):
    listed = WordList.of(words)
    assert listed.where(listed.lengths > 2).words == sorted({w for w in words if len(w) > 2})
