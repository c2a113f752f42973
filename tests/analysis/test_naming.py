import pandas as pd
import pytest

from bogglelab.analysis.run_variants import open_variants
from bogglelab.render.names import joint_description, readable_condition, variant_title
from bogglelab.results.expressions import Expression


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("word_count < 30", "under 30 words"),
        (
            "longest_length >= 9 and score > 1000",
            "a word of 9 or more letters and over 1,000 points",
        ),
        ("longest_length <= 4 or score == 0", "a longest word of at most 4 letters or 0 points"),
        ("score > 1 and score < 9 or word_count > 1", None),
        ("not score > 1", None),
        ("score > 1.5", None),
    ],
)
def test_only_a_simple_condition_is_put_into_words(text, words):
    assert readable_condition(Expression.parse(text)) == words


@pytest.mark.parametrize(
    ("name", "swept", "title"),
    [
        ("dice=new,min_length=4", {"dice": "new", "min_length": 4}, "new dice, 4+ letters"),
        ("mine, too,adjacency=none", {"adjacency": "none"}, "mine, too, any order"),
        ("letters_E=2,wrap=true", {"letters_E": 2.0, "wrap": True}, "E weight 2, wrapped"),
        ("a=b", {}, "a=b"),
    ],
)
def test_a_variant_has_a_title_for_readers(name, swept, title):
    (outcome,) = open_variants(pd.DataFrame([{"score": 1, "variant": name, **swept}]))
    assert variant_title(outcome) == title


def test_many_variants_are_described_in_one_short_line():
    rows = pd.DataFrame(
        [{"score": 1, "variant": f"min_length={n}", "min_length": n} for n in range(3, 9)]
    )
    rows.attrs = {"dictionary": "a, b; c"}  # a name with the signs that divide a description
    described = joint_description(open_variants(rows))
    assert described == "boards of a DataFrame; a, b; c words, 3+ or … or 8+ letters"
