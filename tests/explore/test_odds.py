import math

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from bogglelab import InputError, odds, roll, score_boards
from bogglelab.explore.odds.karp_luby import KarpLubySampler
from bogglelab.explore.sampler.supply import Supply
from bogglelab.solver.limits import no_pause
from tests.explore.exact import exact_odds
from tests.support import config_of

WORDS = ["A", "AT", "TAT", "TEA", "QUA", "QAT", "THAT", "HAT", "EQUATE", "ATTA", "TEETH", "ZAT"]
SIX = {"rows": 2, "cols": 3}
DICE = ["ATQu", "TTE", "AEH", "ThU", "ET", "AH"]
WEIGHTS = {"A": 3, "T": 4, "E": 2, "Qu": 1, "U": 0.5, "Th": 0.5, "H": 1}
SMALL_GAMES = {
    "dice with Qu and Th": {"dice": DICE, **SIX},
    "spare dice": {"dice": DICE, "rows": 2, "cols": 2},
    "blanks, either/or and holes": {"dice": ["A?", "T(E|Qu)", "T#", "(A|T)H", "EU?", "T"], **SIX},
    "weights": {"letters": WEIGHTS, **SIX},
    "weights with many blanks": {"letters": {"?": 1, "A": 2, "T": 1, "Qu": 1}, **SIX},
    "a bag": {"bag": {"A": 2, "T": 3, "E": 1, "?": 1, "Qu": 1}, **SIX},
    "fixed tiles": {"letters": WEIGHTS, "layout": "T.#/..A/(E|H).."},
    "a fixed blank": {"dice": DICE[:5], "layout": ".?./..."},
    "two fixed blanks": {"letters": WEIGHTS, "layout": "?../.?T"},
    "fixed tiles that spell words": {"dice": DICE[:4], "layout": "HAT/..."},
    "any order": {"dice": [*DICE[:5], "A?"], "adjacency": "none", **SIX},
    "any order, fixed tiles": {"letters": WEIGHTS, "adjacency": "none", "layout": "T../..T"},
    "no diagonals": {"letters": WEIGHTS, "adjacency": "orthogonal", "layout": "#.#/.../#.#"},
    "hexagons": {"dice": DICE, "adjacency": "hex", **SIX},
    "a ring": {"dice": DICE, "wrap": True, "rows": 1, "cols": 6},
}


def assert_near(frame, truths, widths=2):
    """Within `widths` times the interval, which a sound estimate misses once in 10,000 times."""
    assert frame.settled.all()
    for row in frame.itertuples():
        margin = max(row.probability_high - row.probability, row.probability - row.probability_low)
        truth = truths[row.word]
        assert abs(row.probability - truth) <= widths * margin + 1e-9 * truth, (row, truth)
        assert (truth == 0) == pd.notna(row.reason), row


@pytest.mark.parametrize("game", SMALL_GAMES)
def test_odds_are_those_of_listing_every_board(game, word_file):
    settings = {**SMALL_GAMES[game], "dictionary": word_file("AT")}
    frame = odds(WORDS, precision="1%", seed=1, workers=1, **settings)
    assert list(frame.word) == WORDS
    assert_near(frame, exact_odds(WORDS, **settings))


def test_odds_agree_with_published_figures():
    known = {"TOE": 0.190966, "QUARTZ": 2.767e-4, "BANANA": 8.257e-5, "UNCOPYRIGHTABLE": 2.47e-14}
    frame = odds(*(word.lower() for word in known), seed=2)
    assert_near(frame, known)
    assert (frame.probability_high <= 1.02 * frame.probability).all()


@pytest.mark.slow
def test_paths_that_are_too_many_to_list_are_counted_right():
    """With one tile of each letter, a word's odds are its paths over the ways to deal it."""
    sets = np.arange(1 << 16)
    ending = (sets == 1 << np.arange(16)[:, None]).astype(float)  # paths by [last cell, cells]
    rows, cols = np.divmod(np.arange(16), 4)
    touch = np.maximum(abs(rows - rows[:, None]), abs(cols - cols[:, None])) == 1
    letters, truths = "ABCDEFGHIJKLMNOP", {}
    for length in range(2, 17):
        beside, ending = touch @ ending, np.zeros_like(ending)
        for cell in range(16):
            free = sets[sets >> cell & 1 == 0]
            ending[cell, free | 1 << cell] = beside[cell, free]
        if length % 4 == 0:
            truths[letters[:length]] = ending.sum() / math.perm(16, length)
    assert_near(odds(truths, bag=dict.fromkeys(letters, 1), precision="3%", seed=1), truths)


@pytest.mark.slow
def test_odds_agree_with_a_plain_run_on_a_large_board_with_a_blank(tmp_path):
    words = ["SEES", "QUITE", "TENSE", "RETREAT"]
    (tmp_path / "words.txt").write_text("\n".join(words))
    game = {"dice": "master", "layout": "...../.?.../...../...E./#....", "seed": 3}
    game["dictionary"] = str(tmp_path / "words.txt")
    rows = score_boards(roll(60_000, **game), words=True, dictionary=game["dictionary"])
    seen = rows.words.explode().value_counts()
    for row in odds(all=True, **game).itertuples():
        expected = row.probability * len(rows)
        assert abs(seen[row.word] - expected) < 4 * np.sqrt(expected) + 0.03 * expected


@pytest.mark.parametrize(
    ("word", "settings", "reason"),
    [
        ("kayak", {}, "no roll shows K + K"),
        ("jukebox", {}, "no roll shows B + J"),
        ("qat", {}, "Q comes only as QU"),
        ("internationalizations", {}, "it needs 21 tiles, and a board has 16"),
        ("tax", {"letters": {"T": 1, "A": 1}}, "no tile has X"),
        (
            "tat",
            {"letters": {"T": 1, "A": 1}, "layout": "..#.."},
            "no path on this board can spell it",
        ),
    ],
)
def test_an_impossible_word_has_exactly_zero_and_a_reason(word, settings, reason):
    [row] = odds(word, seed=1, **settings).itertuples()
    assert (row.probability, row.probability_low, row.probability_high) == (0, 0, 0)
    assert row.reason == reason


def test_a_word_with_countless_paths_is_found_by_plain_rolls():
    [row] = odds("A" * 12, letters={"A": 1}, rows=6, cols=6, seed=1).itertuples()
    assert row.probability_low < row.probability == row.probability_high == 1


def test_a_seed_gives_the_same_odds_whatever_the_workers_and_the_other_words():
    alone = odds("quartz", seed=5, workers=1)
    among = odds("strained", "quartz", "toe", seed=5, workers=3)
    assert among.iloc[1].tolist()[:4] == alone.iloc[0].tolist()[:4]
    assert odds("quartz", seed=6).probability[0] != alone.probability[0]


def test_a_finer_precision_is_met():
    [row] = odds("toe", precision=0.002, seed=1).itertuples()
    assert row.probability_high - row.probability <= 0.002 * row.probability
    assert row.probability == pytest.approx(0.190966, rel=0.004)


def test_odds_that_were_hardly_seen_say_so_and_get_no_narrow_interval(monkeypatch, caplog):
    monkeypatch.setattr("bogglelab.explore.odds.karp_luby._STEPS_PER_CALL", 1000)
    [row] = odds("quartz", seed=1).itertuples()
    assert (row.settled, row.probability_low, row.probability_high) == (False, 0, 1)
    assert "QUARTZ have not settled" in caplog.text


def test_a_long_word_settles_on_a_board_with_a_blank():
    game = {"letters": "uniform", "q_is_qu": False, "layout": "#...#/...../..?../...../#...#"}
    [row] = odds("accursednesses", precision="10%", seed=1, **game).itertuples()
    assert row.settled


def test_a_word_that_uses_up_its_work_is_unknown_and_spares_the_others(monkeypatch):
    monkeypatch.setattr("bogglelab.explore.odds.karp_luby._STEPS_PER_WORD", 3_000_000)
    game = {"letters": "uniform", "layout": "...../.?.../..?../...?./....."}
    hard, easy = odds("accursednesses", "at", seed=1, workers=1, **game).itertuples()
    assert math.isnan(hard.probability)
    assert (hard.settled, hard.probability_low, hard.probability_high) == (False, 0, 1)
    assert easy.settled


@pytest.mark.slow
def test_many_rough_estimates_have_no_bias():
    """To stop as soon as the error looks small would make these over 0.1% too high."""
    config = config_of(letters={"A": 1, "B": 19}, rows=1, cols=14, adjacency="none")
    supply, truth = Supply(config.source), binom.sf(1, 14, 1 / 20)  # two As or more
    sampler, estimates = KarpLubySampler(supply, config.rules, 0, {}, no_pause), []
    for seed in range(12_000):
        sampler._key = seed  # a new sampler would take far longer than the estimate
        estimates.append(sampler.probability("AA", 0.029)[0])
    assert np.mean(estimates) == pytest.approx(truth, rel=0.0007)


def test_ctrl_c_leaves_the_file_of_all_odds_as_it_was(monkeypatch, tmp_path):
    def interrupt_at_tea(sampler, word, error):
        if word == "TEA":
            raise KeyboardInterrupt
        return 0.5, 0.0

    monkeypatch.setattr(KarpLubySampler, "probability", interrupt_at_tea)
    (out := tmp_path / "odds.csv").write_text("the whole table")
    found = odds(all=True, out=out, dictionary={"ate", "eat", "tea"}, seed=1, workers=1)
    assert found.word.tolist() == ["ATE", "EAT"]
    assert [path.read_text() for path in tmp_path.iterdir()] == ["the whole table"]


@pytest.mark.slow
def test_all_words_add_up_to_the_mean_word_count(word_file, tmp_path):
    game = {"dictionary": word_file("AEST"), "seed": 1}
    frame = odds(all=True, precision="3%", out=tmp_path / "odds.parquet", **game)
    counts = score_boards(roll(100_000, seed=2), dictionary=game["dictionary"]).word_count
    assert frame.probability.sum() == pytest.approx(counts.mean(), rel=0.02)
    pd.testing.assert_frame_equal(pd.read_parquet(tmp_path / "odds.parquet"), frame)


@pytest.mark.parametrize(
    ("words", "options", "message"),
    [
        (["don't"], {}, "is not a word"),
        ([3], {}, "is not a word"),
        ([], {}, "Give some words"),
        (["cat"], {"all": True}, "Give some words"),
        (["cat"], {"precision": 2}, "as in 2% or 0.02"),
        (["cat"], {"file": "boards.txt"}, "boards.file has no effect"),
        (["cat"], {"out": "odds.xlsx"}, "ends in"),
        (["cat"], {"out": "no/such/folder.parquet"}, "cannot write"),
        (["cat"], {"letters": "uniform", "rows": 40, "cols": 40}, "at most 1,024 cells"),
        (["A" * 24], {"letters": {"A": 1, "Aa": 1}, "rows": 5, "cols": 5}, "in over 2,000 ways"),
        (["ABCDEFGHIJKLMNOPRSTUVWXY"], {"letters": "uniform", "rows": 5, "cols": 5}, "different"),
        (["ZZZZ"], {"letters": {"A": 1, "Z": 1e-100}}, "too small"),
    ],
)
def test_what_cannot_be_done_is_refused(words, options, message):
    with pytest.raises(InputError, match=message):
        odds(*words, seed=1, **options)
