import numpy as np
import pandas as pd
import pytest

from bogglelab import InputError, odds, rarity
from tests.explore.exact import exact_values

LETTERS = "AEIRSTQUN"
SIX = {"rows": 2, "cols": 3}
WEIGHTS = {"A": 1, "E": 1, "R": 1, "S": 0.5, "T": 1, "Z": 14}
DICE = ["AZZZZZ", "EZZZZN", "SZZZZZ", "TZZZZZ", "RZZZZZ", "IZZZZZ"]
RUZZLE = {"letter_values": "ruzzle", "rows": 2, "cols": 2, "letters": WEIGHTS | {"Z": 30}}
SMALL_GAMES = {
    "weights": ("score", {"letters": WEIGHTS, **SIX}),
    "dice": ("score", {"dice": ["AZZ", "EZN", "SZZ", "TZZ", "RZE", "IZS"], **SIX}),
    "spare dice": ("word_count", {"dice": [*DICE, "QuZZZ"], "layout": "../.."}),
    "a bag": (
        "score",
        {"bag": {"A": 1, "E": 1, "S": 1, "T": 1, "?": 1, "Z": 20}, "layout": "../.."},
    ),
    "fixed tiles on hexagons": (
        "score",
        {"letters": WEIGHTS, "layout": "..#/.E./#..", "adjacency": "hex"},
    ),
    "random bonuses": ("score", {**RUZZLE, "bonuses": {"TL": 1, "DW": 1}}),
    "the best word": ("best_points", {**RUZZLE, "bonuses": {"TL": 1, "DW": 1}}),
    "the longest word": ("longest_length", {"letters": WEIGHTS | {"Qu": 0.1, "I": 1}, **SIX}),
    "an expression": ("score / word_count + words_5", {"letters": WEIGHTS, **SIX}),
}


WITH_KEY_WORDS = ("spare dice", "a bag", "random bonuses")


@pytest.fixture
def as_a_long_list(monkeypatch):
    """Let a few hundred words stand in for a whole dictionary, which has no key words."""
    monkeypatch.setattr("bogglelab.explore.rarity.key_words._SHORT_LIST", 0)


def assert_curve_is_near(curve, values, chances, sign=1):
    for row in curve.itertuples():
        truth = chances[sign * values >= sign * row.value].sum()
        low, high = (
            end**2 / row.probability for end in (row.probability_low, row.probability_high)
        )
        assert low - 1e-9 * truth <= truth <= high + 1e-9 * truth, (row, truth)


@pytest.mark.parametrize(
    "game", [pytest.param(g, marks=[pytest.mark.slow] * (g != "weights")) for g in SMALL_GAMES]
)
def test_the_curve_is_that_of_listing_every_board(game, word_file, request):
    if game not in WITH_KEY_WORDS:
        request.getfixturevalue("as_a_long_list")
    metric, settings = SMALL_GAMES[game]
    settings = {**settings, "dictionary": word_file(LETTERS, 7)}
    values, chances = exact_values(metric, **settings)
    top = np.nanmax(values)
    assert chances[values >= top].sum() < 2e-4  # so that plain rolls will not do
    curve = rarity(f"{metric} >= {top}", precision="25%", seed=1, workers=1, **settings)
    assert curve.attrs["settled"]
    assert curve.value.iloc[-1] == top
    assert curve.probability.is_monotonic_decreasing
    assert_curve_is_near(curve, values, chances)


@pytest.mark.slow
def test_downwards_and_for_a_tag(word_file):
    settings = {"letters": {"A": 1, "E": 1, "T": 1, "S": 1}, "rows": 2, "cols": 4}
    settings |= {"dictionary": word_file(LETTERS, 7), "tags": {"few": word_file("AEST", 4)}}
    values, chances = exact_values("few_score", **settings)
    assert_curve_is_near(rarity("few_score <= 0", seed=1, **settings), values, chances, -1)
    curve = rarity(f"-few_score <= {-values.max()}", seed=1, **settings)
    assert not curve.attrs["upwards"]
    assert_curve_is_near(curve, -values, chances, -1)


@pytest.mark.slow
def test_a_long_word_that_no_shorter_one_leads_to_is_not_missed(tmp_path):
    words = ["THE", "TEN", "NOTE", "UNCOPYRIGHTABLE", "MISUNDERSTAND"]
    (tmp_path / "words.txt").write_text("\n".join(words))
    game = {"dictionary": str(tmp_path / "words.txt"), "seed": 1}
    curve = rarity("longest_length >= 14", **game).set_index("value").probability
    assert curve[14] == pytest.approx(2.47e-14, rel=0.3, abs=0)
    assert curve[5] == pytest.approx(odds(words[-1], **game).probability[0], rel=0.3, abs=0)


ANIMALS = {"CAT", "COW", "EEL", "EWE", "OWL", "OCELOT"}  # no short one leads to OCELOT
ZOO = {"letters": dict.fromkeys("ACELOTW", 1) | {"Z": 25}, "dictionary": ANIMALS, **SIX}
RARE_AND_RICHER = {  # OCELOT makes 11 points, and WALLOW makes 12 with LOW
    "letters": ZOO["letters"] | {"A": 0.0001},
    "dictionary": {"OCELOT", "WALLOW", "LOW"},
    "scoring": {3: 1, 6: 11},
}
ZOO_DICE = ["OZZZ", "CWZZ", "EZZZ", "LAZZ", "OEZZ", "TZZZ"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("condition", "settings"),
    [
        ("score >= 11", {**ZOO, "scoring": {3: 1, 6: 11}}),
        ("score >= 3", ZOO),
        ("score == 3 and word_count < 2", ZOO),
        ("one_count > 0", {**ZOO, "tags": {"one": {"words": {"ALCOTT"}, "unlisted": True}}}),
        ("score >= 4", {"dice": ZOO_DICE, "dictionary": ANIMALS, "layout": "..../W..#"}),
        ("score >= 12", {**ZOO, **RARE_AND_RICHER}),
    ],
    ids=["alone", "or short words", "several comparisons", "a tag of one word", "nearly", "rarer"],
)
def test_a_short_themed_list_has_the_rarity_of_listing_every_board(condition, settings):
    is_met, chances = exact_values(condition, **settings)
    truth = is_met @ chances
    assert 0 < truth < 1e-4
    curve = rarity(condition, seed=1, workers=1, **settings)
    answer = curve.iloc[-1]
    assert curve.attrs["settled"]
    assert abs(answer.probability - truth) <= answer.probability_high - answer.probability_low


def test_key_words_give_the_same_curve_whatever_the_workers():
    one, three = (rarity("score >= 3", seed=4, workers=n, **ZOO) for n in (1, 3))
    pd.testing.assert_frame_equal(one, three)


@pytest.mark.slow
def test_a_board_with_a_chipmunk_is_no_rarer_than_the_word():
    short = "cat dog rat bat cow pig hen ant bee owl fox elk emu ape eel ram yak ewe"
    curve = rarity("score >= 11", dictionary={*short.split(), "chipmunk"}, seed=1, workers=1)
    assert curve.probability.iloc[-1] == pytest.approx(5.45e-9, rel=0.03, abs=0)


def test_what_two_rare_words_reach_together_is_not_settled_without_them(caplog):
    """EFG alone makes 2 points, but AB and CD are far likelier to."""
    game = {
        "letters": dict.fromkeys("ABCD", 1e-4) | dict.fromkeys("EFG", 1e-7) | {"Z": 1},
        "dictionary": {"AB", "CD", "EFG"},
        "layout": "...#..",
        "min_length": 2,
        "scoring": {2: 1, 3: 2},
    }
    is_met, chances = exact_values("score >= 2", **game)
    curve = rarity("score >= 2", seed=1, workers=1, **game)
    assert curve.probability_low.iloc[-1] <= is_met @ chances <= curve.probability_high.iloc[-1]
    assert not curve.attrs["settled"]
    assert "two very rare words" in caplog.text


@pytest.fixture
def tiny(word_file, as_a_long_list):
    return {"letters": WEIGHTS, "dictionary": word_file(LETTERS, 7), **SIX}


def test_a_common_value_and_a_strict_one(tiny):
    values, chances = exact_values("score", **tiny)
    curve = rarity("score > 2", precision="2%", seed=1, **tiny)
    assert curve.value.tolist() == [0, 1, 2, 3]
    assert curve.probability_high.iloc[-1] < 1.021 * curve.probability.iloc[-1]
    assert_curve_is_near(curve, values, chances)


@pytest.mark.slow
def test_a_value_out_of_reach_is_not_settled_and_has_only_an_upper_bound(tiny, caplog, monkeypatch):
    monkeypatch.setattr("bogglelab.explore.rarity.rarity._PATIENCE", 0)
    curve = rarity("score >= 5000", seed=1, **tiny)
    last = curve.iloc[-1]
    assert np.isnan(last.probability)
    assert (last.probability_low, curve.attrs["settled"]) == (0, False)
    assert 0 < last.probability_high < 1e-4
    assert "No board with score ≥ 5,000" in caplog.text


@pytest.mark.slow
def test_a_column_that_is_nearly_always_zero(tiny):
    game = tiny | {"letters": WEIGHTS | {"Z": 6}, "min_length": 6}
    values, chances = exact_values("word_count", **game)
    assert chances[values > 0].sum() < 1e-3
    assert chances[values == values.max()].sum() < 1e-4
    curve = rarity(f"word_count >= {values.max()}", precision="40%", seed=1, **game)
    assert curve.attrs["settled"]
    assert_curve_is_near(curve, values, chances)


def test_a_longest_word_that_the_list_lacks_is_not_found(tiny):
    assert np.isnan(rarity("longest_length >= 7", seed=1, **tiny).probability.iloc[-1])


@pytest.mark.slow
def test_a_seed_gives_the_same_curve_whatever_the_workers(tiny):
    one, three = (rarity("score >= 30", seed=4, workers=n, **tiny) for n in (1, 3))
    pd.testing.assert_frame_equal(one, three)
    assert one.attrs == three.attrs


@pytest.mark.slow
def test_an_estimate_that_is_cut_short_gets_no_narrow_interval(tiny, monkeypatch):
    monkeypatch.setattr(
        "bogglelab.explore.rarity.rarity._TailEstimator._is_hopeless", lambda _: True
    )
    curve = rarity("score >= 50", seed=1, workers=1, **tiny)
    last = curve.iloc[-1]
    assert not curve.attrs["settled"]
    assert 0 < 2 * last.probability_low <= last.probability <= last.probability_high / 1.5


def test_a_time_limit_gives_what_there_is_and_says_so(tiny, caplog):
    curve = rarity("score >= 30", precision="0.01%", time_limit=0.3, seed=1, **tiny)
    assert not curve.attrs["settled"]
    assert curve.probability[0] == 1
    assert "not settled" in caplog.text or "Stopped before" in caplog.text


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("score", "is neither a condition"),
        ("score >=", "score >="),
        ("scor >= 5", "Did you mean score"),
    ],
)
def test_what_is_no_condition_is_refused(condition, message, tiny):
    with pytest.raises(InputError, match=message):
        rarity(condition, seed=1, **tiny)
