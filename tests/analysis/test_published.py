"""Whole runs against other people's figures, within four combined standard errors.

The figures for the new dice are Dan Vanderkam's, from 5 million rolls. Those for classic and
master are summed from the word counts in the GitHub project scheibo/boggle, and we take them to
come from a million rolls. The chance of TOE is exact.
"""

import math

import pytest

import bogglelab
from tests.analysis.making import answer, make_run
from tests.support import reference_data

pytestmark = pytest.mark.slow

BOARDS = 300_000
SHARDS = {"shard_size": BOARDS}


@pytest.fixture(scope="module")
def enable(tmp_path_factory):
    rules = {"dictionary": str(reference_data("enable2k.txt.gz"))}
    sweep = {"boards.dice": ["new", "classic", "master"]}
    return make_run(
        tmp_path_factory.mktemp("dice"), BOARDS, rules=rules, output=SHARDS, sweep=sweep
    )


def near(published, std, rolls, rounding=0.0):
    return pytest.approx(published, abs=4 * std * math.sqrt(1 / BOARDS + 1 / rolls) + rounding)


def assert_means(summary, words, score, rolls):
    for metric, published in (("word_count", words), ("score", score)):
        assert summary[metric]["mean"] == near(published, summary[metric]["std"], rolls)


@pytest.mark.parametrize(
    ("position", "words", "score", "rolls"),
    [(0, 98.53, 140.97, 5e6), (1, 90.60, 124.92, 1e6), (2, 176.7, 365.5, 1e6)],
    ids=["new", "classic", "master"],
)
def test_the_dice_experiment_reproduces_the_published_means(enable, position, words, score, rolls):
    assert_means(answer("summary", enable)[position], words, score, rolls)


def test_the_new_dice_have_the_published_words_by_length(enable):
    rows = bogglelab.load(enable, filters=[("dice", "==", "new")])
    by_length = answer("summary", enable)[0]["by_length"]
    for length, published in {3: 35.93, 4: 35.92, 5: 17.85, 6: 6.67, 7: 1.79}.items():
        assert by_length[str(length)] == near(published, rows[f"words_{length}"].std(), 1e6, 0.005)
    long = rows[["words_8", "words_9", "words_10_plus"]].sum(axis=1)
    assert by_length["8"] + by_length["9"] + by_length["10+"] == near(0.41, long.std(), 1e6, 0.005)


def test_toe_is_as_likely_as_it_should_be_and_ten_as_likely_as_net(enable):
    words = bogglelab.load_words(enable, variant="dice=new").set_index("word")["probability"]
    assert words["TOE"] == near(0.190966, math.sqrt(0.190966 * 0.809034), math.inf)
    assert words["TEN"] == words["NET"] > 0


def test_the_default_word_list_gives_the_means_of_an_earlier_solver(tmp_path):
    run = make_run(tmp_path, BOARDS, rules={"dictionary": "yawl"}, output=SHARDS)
    assert_means(answer("summary", run)[0], 130.3, 189.0, 2e6)
