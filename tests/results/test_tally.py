import json
from collections import Counter

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.words import WordList
from bogglelab.results.arrays import to_arrow, to_numpy
from bogglelab.results.columns import LENGTH_COLUMNS, row_schema, word_array
from bogglelab.results.tally import BEST_BOARDS, BestBoard, Tally

figures = st.integers(0, 5) | st.integers(0, 10**6)
rows = st.lists(
    st.fixed_dictionaries(
        {
            "board": st.sampled_from(["AB/CD", "QuÉ/"]),
            "score": figures | st.integers(0, 10**16),
            "longest_word": st.sampled_from([None, "CAB"]),
            **dict.fromkeys(["word_count", "longest_length", *LENGTH_COLUMNS], figures),
        }
    ),
    max_size=30,
).map(lambda rows: [{"board_id": n, **row} for n, row in enumerate(rows)])


def tally_of(rows):
    return Tally.of(pa.Table.from_pylist(rows, row_schema()))


@given(rows, st.integers(0, 30))
def test_tallies_of_any_two_halves_add_to_the_plain_statistics_of_the_whole(rows, cut):
    tally = tally_of(rows[cut:]) + Tally() + tally_of(rows[:cut])
    assert tally == tally_of(rows)
    assert tally.boards == len(rows)
    for name, histogram in tally.histograms.items():
        counted = sorted(Counter(row[name] for row in rows).items())
        assert list(zip(histogram.values, histogram.counts, strict=True)) == counted
    for power, sums in [(1, tally.by_length), (2, tally.by_length_squares)]:
        assert sums == tuple(sum(row[name] ** power for row in rows) for name in LENGTH_COLUMNS)
    best = sorted(rows, key=lambda row: -row["score"])[:BEST_BOARDS]
    assert tally.best == tuple(tuple(row[key] for key in BestBoard._fields) for row in best)
    assert Tally.from_json(json.loads(json.dumps(tally.to_json()))) == tally


@given(st.sets(st.text("ABÄЯ𐐀", min_size=1)))
def test_a_word_list_becomes_the_arrow_array_of_its_words(words):
    assert word_array(WordList.of(words)).to_pylist() == sorted(words)


def test_integers_cross_to_arrow_and_back_whatever_their_layout():
    values = np.arange(-4, 20)[::2]
    assert to_arrow(values, values >= 0).to_pylist() == [None, None, *range(0, 20, 2)]
    column = pa.chunked_array([to_arrow(values).slice(9), [], to_arrow(values).slice(1, 2)])
    assert to_numpy(column).tolist() == [14, 16, 18, -2, 0]
