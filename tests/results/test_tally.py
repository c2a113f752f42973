import json
from collections import Counter
from statistics import pvariance

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bogglelab.game.arrow_arrays import WordViews, to_arrow, to_numpy, word_array
from bogglelab.game.board import BoardBatch, Boards, Shape
from bogglelab.game.rules import Rules
from bogglelab.game.words import WordList
from bogglelab.results.columns import LENGTH_COLUMNS, columns_for
from bogglelab.results.expressions import Expression
from bogglelab.results.scored_batch import ScoredBatch
from bogglelab.results.tally import BEST_BOARDS, Tally
from bogglelab.solver.scores import Scores

RULES = Rules(WordList.of(["CAB"]))
RATIO = Expression.parse("words_3 / word_count")

figures = st.integers(0, 5) | st.integers(0, 10**6)
rows = st.lists(
    st.fixed_dictionaries(
        {
            "score": figures | st.integers(0, 10**16),
            "longest_length": st.sampled_from([0, 3]),
            **dict.fromkeys(["word_count", *LENGTH_COLUMNS], figures),
        }
    ),
    max_size=30,
).map(lambda rows: [{"board_id": n, **row} for n, row in enumerate(rows)])


def tally_of(rows, metrics=(RATIO,)):
    def column(name):
        return np.array([row[name] for row in rows], np.int64)

    by_length = np.array([column(name) for name in LENGTH_COLUMNS])
    longest = column("longest_length") // 3 - 1
    no_tags = np.zeros((2, 0, len(rows)), np.int64)
    scores = Scores(column("score"), column("word_count"), by_length, longest, None, *no_tags)
    boards = Boards(Shape(1, 1), ("A",), np.zeros((len(rows), 1), np.uint8))
    return Tally.of(
        ScoredBatch(BoardBatch(column("board_id"), boards), scores, RULES), columns_for(), metrics
    )


@given(rows, st.integers(0, 30))
def test_tallies_of_any_two_halves_add_to_the_plain_statistics_of_the_whole(rows, cut):
    tally = tally_of(rows[cut:]) + Tally() + tally_of(rows[:cut])
    assert tally.boards == len(rows)
    for name in ["score", "word_count", "longest_length", *LENGTH_COLUMNS]:
        histogram, counted = tally.histogram(name), Counter(row[name] for row in rows)
        assert list(zip(histogram.values, histogram.counts, strict=True)) == sorted(counted.items())
    for name in LENGTH_COLUMNS:
        assert tally.sums[name].total == sum(row[name] for row in rows)
        assert tally.sums[name].squares == sum(row[name] ** 2 for row in rows)
    best = sorted(rows, key=lambda row: -row["score"])[:BEST_BOARDS]
    assert [board.board_id for board in tally.best] == [row["board_id"] for row in best]

    ratios = [row["words_3"] / row["word_count"] for row in rows if row["word_count"]]
    found = tally.metric(RATIO)
    assert (found.count, found.left_out) == (len(ratios), len(rows) - len(ratios))
    assert found.total == pytest.approx(sum(ratios))
    assert found.scatter == pytest.approx(
        pvariance(ratios or [0]) * len(ratios), rel=1e-6, abs=1e-6
    )
    assert Tally.from_json(json.loads(json.dumps(tally.to_json()))) == tally


def test_a_metric_that_some_boards_lack_is_not_offered():
    row = dict.fromkeys(["board_id", "score", "word_count", "longest_length", *LENGTH_COLUMNS], 3)
    assert tally_of([row]).metric(RATIO).mean == 1
    assert (tally_of([row]) + tally_of([row], metrics=())).metric(RATIO) is None


@given(st.sets(st.text("ABÄЯ𐐀", min_size=1)))
def test_a_word_list_becomes_the_arrow_array_of_its_words(words):
    assert word_array(WordList.of(words)).to_pylist() == sorted(words)


@given(st.sets(st.text("AЯ𐐀", min_size=1, max_size=20)), st.data())
def test_words_of_any_length_are_spelled_by_id(words, data):
    ids = data.draw(st.lists(st.integers(-1, len(words) - 1)))
    spelled = WordViews(WordList.of(words)).take(np.array(ids, np.int32))
    spelled.validate(full=True)
    assert spelled.to_pylist() == [[*sorted(words), None][n] for n in ids]


def test_integers_cross_to_arrow_and_back_whatever_their_layout():
    values = np.arange(-4, 20)[::2]
    assert to_arrow(values).to_pylist() == [*range(-4, 20, 2)]
    column = pa.chunked_array([to_arrow(values).slice(9), [], to_arrow(values).slice(1, 2)])
    assert to_numpy(column).tolist() == [14, 16, 18, -2, 0]
