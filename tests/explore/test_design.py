import itertools

import pandas as pd
import pytest

from bogglelab import InputError, design, faces, load, run
from tests.explore.exact import exact_mean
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
    assert list(table.die + ":" + table.face)[2:6] == ["AZX:X", "TTZ:T", "TTZ:Z", "ESX:E"]
    overall = exact_mean(metric, dice=dice, **game)
    for row in table.itertuples():
        others = itertools.combinations([die for die in dice if die != row.die], 3)
        shown = sum(exact_mean(metric, dice=[row.face, *rest], **game) for rest in others) / 4
        assert_within(shown - overall, row.difference, row.difference_low, row.difference_high)


def test_a_weighted_tile_is_worth_the_mean_of_the_boards_that_have_it(game):
    weights = {"A": 2, "T": 1, "S": 1, "E": 1}
    table = faces("score", boards=100_000, letters=weights, seed=1, **game)
    assert table.die.isna().all()
    overall = exact_mean("score", letters=weights, **game)
    for row in table.itertuples():
        absent = (1 - weights[row.face] / 5) ** 4
        without = exact_mean("score", letters=weights | {row.face: 0}, **game)
        truth = (overall - absent * without) / (1 - absent) - overall
        assert_within(truth, row.difference, row.difference_low, row.difference_high)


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
