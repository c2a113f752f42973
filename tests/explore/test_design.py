import itertools
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from bogglelab import InputError, design, faces, load, run
from bogglelab.errors import RunError
from bogglelab.explore.design.local_search import LocalSearch
from bogglelab.parallel import Deadline
from tests.explore.exact import exact_mean, exact_values
from tests.support import config_of

DICE = ["AZX", "TTZ", "ESX", "RZE"]
FOUR = {"rows": 2, "cols": 2}


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    monkeypatch.setattr("bogglelab.explore.design.local_search._SAMPLES", (256, 1024))
    monkeypatch.setattr("bogglelab.explore.design.local_search._STEPS", (1, 2, 4))
    monkeypatch.setattr("bogglelab.explore.design.design.FRESH_BOARDS", 1 << 17)


@pytest.fixture
def game(word_file):
    return {"dictionary": word_file("AERST", 4), **FOUR}


def assert_within(truth, value, low, high):
    assert abs(truth - value) <= high - low


@pytest.mark.slow
def test_a_face_is_worth_what_fixing_it_is(game):
    """With a spare die, the face shows when its die is among those drawn."""
    dice, metric = [*DICE, "SSA"], "word_count < 2"
    table = faces(metric, boards=200_000, dice=dice, seed=1, **game)
    assert len(table) == sum(len(set(die)) for die in dice)
    assert table.difference.is_monotonic_decreasing
    overall = exact_mean(metric, dice=dice, **game)
    for row in table.itertuples():
        others = itertools.combinations([die for die in dice if die != row.die], 3)
        shown = sum(exact_mean(metric, dice=[row.face, *rest], **game) for rest in others) / 4
        assert_within(shown - overall, row.difference, row.difference_low, row.difference_high)


def mean_and_left_out(metric, **settings):
    values, chances = exact_values(metric, **settings)
    has_value = ~np.isnan(values)
    return np.average(values[has_value], weights=chances[has_value]), chances[~has_value].sum()


@pytest.mark.parametrize("metric", ["score", "words_4 / word_count"])
@pytest.mark.parametrize("key", ["letters", "bag"])
def test_a_tile_is_worth_what_putting_it_in_a_cell_is(key, metric, game):
    game = {**game, key: {"A": 1, "T": 2, "S": 1, "E": 6}}
    table = faces(metric, boards=200_000, seed=1, **game)
    assert table.die.isna().all()
    assert table.difference.is_monotonic_decreasing
    overall, _ = mean_and_left_out(metric, **game)
    for row in table.itertuples():
        with_tile, _ = mean_and_left_out(metric, layout=f"{row.face}./..", **game)
        assert_within(with_tile - overall, row.difference, row.difference_low, row.difference_high)


def test_a_tile_that_is_far_too_common_does_harm(game):
    weights = {"A": 1, "T": 1, "S": 1, "R": 1, "E": 6}
    more = exact_mean("score", letters=weights | {"E": 7}, **game)
    assert more < exact_mean("score", letters=weights, **game)
    last = faces(boards=50_000, letters=weights, seed=1, **game).iloc[-1]
    assert (last.face, last.difference_high < 0) == ("E", True)


def test_faces_repeat_whatever_the_workers(game):
    one, three = (faces(boards="200k", dice=DICE, seed=1, workers=n, **game) for n in (1, 3))
    pd.testing.assert_frame_equal(one, three)


def test_a_metric_that_never_varies_gets_no_interval(game, caplog):
    table = faces("score > 1000", boards=1000, dice=DICE, seed=1, **game)
    assert table.difference_low.isna().all()
    assert "the same on every board" in caplog.text


@pytest.mark.slow
def test_one_change_is_the_best_of_all_single_changes(game):
    means = {}
    for n, die in enumerate(DICE):
        for old, new in itertools.product(set(die), "AERST"):
            dice = (*DICE[:n], die.replace(old, new, 1), *DICE[n + 1 :])
            means[dice] = exact_mean("score", dice=dice, **game)
    found = design(maximize="score", changes=1, dice=DICE, seed=1, **game)
    [change] = found.changes
    changed = change["die"].replace(change["from"], change["to"], 1)
    assert found.dice == [changed if die == change["die"] else die for die in DICE]
    assert means[tuple(found.dice)] > 0.98 * max(means.values())
    assert_within(means[tuple(found.dice)], found.after.mean, *found.after.ci95)
    assert_within(exact_mean("score", dice=DICE, **game), found.before.mean, *found.before.ci95)


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [
        {"dice": [*DICE, "ZZX"]},
        {"letters": {"A": 2, "T": 1, "E": 1, "X": 2, "Z": 3}},
        {"bag": {"A": 1, "T": 1, "E": 1, "X": 2, "Z": 4}},
    ],
    ids=lambda source: next(iter(source)),
)
def test_holds_and_every_letter_are_kept_and_workers_change_nothing(source, game):
    [key], dud = source, "word_count == 0"
    wishes = {"minimize": dud, "hold": "score: 1..2.5", "every_letter": True, "seed": 2}
    wishes["changes"] = "all"
    found = design(**wishes, **source, **game, workers=1)
    new = {key: getattr(found, key)}
    assert set("".join(new[key])) >= set("".join(source[key]))
    assert 1 <= exact_mean("score", **new, **game) <= 2.5
    assert found.holds[0].met
    assert exact_mean(dud, **new, **game) < 0.7 * exact_mean(dud, **source, **game)
    if key == "dice":
        assert design(**wishes, **source, **game, workers=3) == found
    else:
        assert sum(new[key].values()) == pytest.approx(sum(source[key].values()), rel=0.002)


@pytest.mark.slow
def test_four_faces_change_unless_all_may_and_the_result_says_what_it_cost(game):
    asked = {"minimize": "word_count == 0", "dice": ["AZXJ", "TZZK", "EZXV", "SZZW"], "seed": 1}
    found, free = design(**asked, **game), design(changes="all", **asked, **game)
    assert len(found.changes) == 4 < len(free.changes)
    assert free.vanished == sorted(set("".join(asked["dice"])) - set("".join(free.dice))) != []
    assert not found.timed_out
    for dice, score in zip((asked["dice"], found.dice), found.score, strict=True):
        assert_within(exact_mean("score", dice=dice, **game), *score)


@pytest.mark.slow
@pytest.mark.parametrize(
    "source",
    [{"letters": {"A": 3, "E": 3, "R": 2, "S": 2, "T": 2, "Z": 1}}, {"dice": DICE}],
    ids=["letters", "dice"],
)
def test_a_ratio_is_not_improved_by_leaving_boards_out(source, game):
    [key], metric = source, "words_4 / word_count"
    found = design(minimize=metric, changes="all", seed=1, **source, **game)
    mean_before, before = mean_and_left_out(metric, **source, **game)
    mean_after, after = mean_and_left_out(metric, **{key: getattr(found, key)}, **game)
    assert mean_after < mean_before
    assert after <= before + 0.005
    assert_within(before, *found.left_out.before)
    assert_within(after, *found.left_out.after)


def test_a_design_says_that_time_ran_out(game, monkeypatch):
    search = LocalSearch.run

    def with_no_time(self):
        self._pool.deadline = Deadline(0)
        search(self)

    monkeypatch.setattr(LocalSearch, "run", with_no_time)
    assert design(maximize="score", dice=DICE, time_limit="1h", seed=1, **game).timed_out


def test_a_failure_of_the_integer_programme_is_an_error(game, monkeypatch):
    def fail(*_, options, **__):
        return SimpleNamespace(x=None, message=f"Over {options['time_limit']:g} s.")

    monkeypatch.setattr("scipy.optimize.milp", fail)
    with pytest.raises(RunError, match="failed: Over 10 s"):
        design(maximize="score", dice=DICE, seed=1, **game)


@pytest.mark.parametrize(
    "settings",
    [
        {"dice": "czech", "dictionary": {"chata", "žena", "kůň"}},
        {"dice": DICE, "spell": {"Ö": "OE", "ß": "SS"}, "dictionary": {"töt", "aß"}},
    ],
    ids=["czech", "spell"],
)
def test_a_config_with_another_alphabet_loads(settings, tmp_path):
    design(maximize="score", changes=0, out=tmp_path / "d.toml", seed=1, **settings)
    written, given = config_of(tmp_path / "d.toml"), config_of(**settings)
    assert (written.source, written.rules) == (given.source, given.rules)


@pytest.mark.slow
def test_a_hold_out_of_reach_is_reported(game, caplog):
    found = design(maximize="score", hold={"word_count": (500, None)}, changes=1, dice=DICE, **game)
    assert not found.holds[0].met
    assert "could not be held" in caplog.text


@pytest.mark.slow
def test_the_config_that_is_written_plays_the_same_game(word_file, tmp_path):
    game = {
        "dictionary": word_file("AERST", 4),
        "bag": {"A": 2, "T": 2, "(E|S)": 1, "Z": 3},
        "layout": ".R./#..",
        "bonuses": {"DW": 1},
        "letter_values": "ruzzle",
        "length_multiplier": {4: 1.5},
        "adjacency": [["r0c0", "r0c1"], ["r0c1", "r0c2"], ["r0c2", "r1c2"], ["r1c1", "r1c2"]],
        "q_is_qu": False,
        "tags": {"few": {"words": word_file("AT"), "unlisted": True}},
    }
    config = tmp_path / "better.toml"
    found = design(maximize="word_count", changes=1, out=config, seed=1, **game)
    asked, written = (
        config_of(**game | {"bag": found.bag}),
        config_of(config),
    )
    assert (written.source, written.rules) == (asked.source, asked.rules)
    config.write_text(config.read_text().replace("1000000", "20000"))
    run(config, out=tmp_path / "run", workers=1)
    assert load(tmp_path / "run").word_count.mean() == pytest.approx(found.after.mean, rel=0.06)


def test_a_file_of_dice_reads_back(game, tmp_path):
    dice = ["AQuTh", "T#?", "(E|S)SX", "RZE"]
    design(maximize="score", changes=0, dice=dice, out=tmp_path / "dice.txt", seed=1, **game)
    written, given = (config_of(dice=d) for d in (tmp_path / "dice.txt", dice))
    assert written.source == given.source


@pytest.mark.parametrize(
    ("wishes", "message"),
    [
        ({}, "one metric"),
        ({"minimize": "score", "maximize": "score"}, "one metric"),
        ({"minimize": "scroe"}, "Did you mean score"),
        ({"minimize": "score", "hold": "score 150"}, "a metric and a range"),
        ({"minimize": "score", "hold": "score: 9..3"}, "lower end first"),
        ({"minimize": "score", "changes": -1}, "changes"),
        ({"minimize": "score", "letters": "uniform", "out": "weights.txt"}, ".toml"),
        ({"minimize": "score", "layout": "AB/CD"}, "nothing to design"),
        ({"minimize": "score", "bonuses": {"DW": 1}}, "letter_values"),
        ({"minimize": "score / 0"}, "divides by zero"),
    ],
)
def test_what_cannot_be_designed_is_refused(wishes, message, game):
    with pytest.raises(InputError, match=message):
        design(seed=1, **wishes, **game)
