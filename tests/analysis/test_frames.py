"""DataFrames where a run may stand."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import bogglelab
from tests.analysis.making import QUESTION, rows_of


@pytest.mark.parametrize("state", ["experiment", "game"])
@pytest.mark.parametrize("read", [bogglelab.load, rows_of])
def test_a_runs_rows_give_the_runs_answers(state, read, request):
    run = request.getfixturevalue(state)
    frame, options = read(run), {"metrics": QUESTION}
    ours, expected = (bogglelab.summary(data, at_least=100, **options) for data in (frame, run))
    absent = {"boards_planned", "settings", "easy", "easy_low", "easy_high"}
    assert set(expected) - set(ours) <= absent
    # Only a run knows that its rules allow no words so short.
    ours = ours.drop(columns=["words_1_mean_high", "words_2_mean_high"])
    pd.testing.assert_frame_equal(ours, expected[ours.columns], check_dtype=False)
    pd.testing.assert_frame_equal(bogglelab.histogram(frame), bogglelab.histogram(run))
    ours, expected = (bogglelab.compare(d, **options).drop(columns="changes") for d in (frame, run))
    pd.testing.assert_frame_equal(ours, expected.query("metric != 'easy'").reset_index(drop=True))


def test_two_columns_suffice_and_the_rest_is_left_out():
    frame = pd.DataFrame({"score": [1.0, 5.0, 9.0], "word_count": pd.array([1, None, 4], "Int8")})
    (row,) = bogglelab.summary(frame).to_dict("records")
    assert (row["boards"], row["score_p50"], row["word_count_mean"]) == (3, 5, 2.5)
    assert not [name for name in row if name.startswith(("words_", "best"))]
    assert bogglelab.summary(frame.head(0))["boards"].tolist() == [0]


def test_a_metric_and_a_histogram_may_use_the_users_own_columns():
    frame = pd.DataFrame(
        {"score": [4, 6, 9], "seconds": [0.5, np.nan, -1.5], "won": [True, False, True]}
    )
    row = bogglelab.summary(frame, metrics={"pace": "score / seconds", "wins": "won == 1"}).iloc[0]
    assert [row["pace"], row["wins"]] == pytest.approx([1, 2 / 3])
    found = bogglelab.histogram(frame, "seconds", bins=2)
    assert found.to_numpy().tolist() == [[-1, 1, -1.5, -0.5], [0, 1, -0.5, 0.5]]


def test_frames_are_paired_only_if_they_hold_the_same_boards(experiment):
    new, classic = (rows for _, rows in rows_of(experiment).groupby("dice", sort=False))
    new, classic = (rows[["board_id", "score"]] for rows in (new, classic))
    shuffled = bogglelab.compare(new, classic.sample(frac=1, random_state=1)).iloc[0]
    assert (shuffled["variant"], shuffled["paired"]) == ("DataFrame 2", True)
    assert shuffled["difference_low"] == bogglelab.compare(experiment)["difference_low"][0]
    reseeded = classic.copy()
    reseeded.attrs["seed"] = 2
    for other in (classic.query("score > 50"), classic[["score"]], reseeded):
        found = bogglelab.compare(new, other).iloc[0]
        welch = stats.ttest_ind(other["score"], new["score"], equal_var=False)
        assert not found["paired"]
        assert found["difference_low"] == pytest.approx(welch.confidence_interval().low)


def test_frames_with_no_seed_are_paired_only_if_their_boards_are_equal():
    def scored(seed, **rules):
        boards = list(bogglelab.roll(60, seed=seed))
        return bogglelab.score_boards(boards, dictionary="us", **rules).sort_values("score")

    first, unrelated, same_boards = scored(1), scored(2), scored(1, min_length=4)
    for numbered in (unrelated, unrelated.assign(board_id=first["board_id"].to_numpy())):
        found = bogglelab.compare(first, numbered).iloc[0]
        welch = stats.ttest_ind(numbered["score"], first["score"], equal_var=False)
        assert not found["paired"]
        assert found["difference_low"] == pytest.approx(welch.confidence_interval().low)
    found = bogglelab.compare(first, same_boards).iloc[0]
    paired = stats.ttest_1samp(same_boards["score"] - first["score"], 0)
    assert found["paired"]
    assert found["difference_low"] == pytest.approx(paired.confidence_interval().low)


@pytest.mark.parametrize("dtype", [object, "category"])
@pytest.mark.parametrize("scores", [[1, 5, 9], [1, None, 9.0], [Decimal(1), pd.NA, Decimal(9)]])
def test_numbers_count_whatever_their_dtype(scores, dtype):
    frame = pd.DataFrame({"score": pd.Series(scores, dtype=object), "word_count": [1, 2, 3]})
    row = bogglelab.summary(frame.astype({"score": dtype})).iloc[0]
    assert (row["score_mean"], row["score_max"]) == (5, 9)


def test_a_frame_can_be_set_against_a_run(plain):
    found = bogglelab.compare(plain, rows_of(plain).query("score > 50")).iloc[0]
    scores = rows_of(plain)["score"]
    assert found["difference"] == pytest.approx(scores[scores > 50].mean() - scores.mean())


def test_kept_rows_are_said_to_be_no_fair_sample(filtered, caplog):
    bogglelab.summary(pd.read_parquet(filtered / "kept"))
    assert "no fair sample" in caplog.text


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (pd.DataFrame({"points": [1]}), '"score" or "word_count"'),
        (pd.DataFrame({"score": ["1"], "word_count": [1]}), '"score" holds values that are not'),
        (pd.DataFrame([[1, 2]], columns=["score", "score"]), 'two columns named "score"'),
    ],
)
def test_a_frame_without_usable_columns_is_refused(frame, message):
    with pytest.raises(bogglelab.InputError, match=message):
        bogglelab.summary(frame)
