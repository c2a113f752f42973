"""Settings, metrics, conditions and tables take the same forms in every command."""

import io
import itertools
import json

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import bogglelab
from tests import reference
from tests.runner.runs import WORDS, invoke, table

BOARD = "TEA/SNO"


@pytest.mark.parametrize(
    ("function", "arguments"),
    [
        ("solve", [BOARD]),
        ("check", [BOARD, "tea"]),
        ("score_boards", [[BOARD]]),
        ("dice", ["new"]),
        ("odds", ["tea"]),
        ("rarity", ["score > 5"]),
        ("faces", []),
        ("design", []),
        ("search", []),
    ],
)
@pytest.mark.parametrize(
    ("keyword", "key"),
    [({"count": 1000}, "boards.count"), ({"shard_size": 10}, "output.shard_size")],
)
def test_a_setting_that_would_be_ignored_is_refused_by_name(function, arguments, keyword, key):
    goal = {"maximize": "score"} if function == "design" else {}
    with pytest.raises(bogglelab.InputError, match=f"{key} has no effect on `{function}`"):
        getattr(bogglelab, function)(*arguments, **goal, **keyword)


def test_such_a_setting_in_a_config_is_not_refused(word_list):
    config = {"boards": {"count": 5}, "output": {"shard_size": 10}}
    found = bogglelab.solve(BOARD, config=config, dictionary=word_list)
    assert found.words == reference.find_words(BOARD, WORDS)


@pytest.mark.parametrize(
    ("metric", "name"),
    [("dud", "dud"), ("few=word_count < 2", "few"), ("word_count < 2", "word_count < 2")],
)
def test_a_metric_is_a_name_an_expression_or_both(small_run, metric, name):
    expected = (table(small_run / "boards").to_pandas()["word_count"] < 2).mean()
    assert bogglelab.summary(small_run, metrics=metric)[name].item() == pytest.approx(expected)
    faces = bogglelab.faces(metric, config=small_run, boards=20_000, workers=1)
    assert faces.attrs["mean"] == pytest.approx(expected, abs=0.06)
    found = bogglelab.search(objective=metric, config=small_run, top=1, steps=1, workers=1)
    assert found["word_count"].item() < 2


CONDITIONS = {
    "word_count == 2": lambda count, score: count == 2,
    "2 <= word_count <= 3": lambda count, score: 2 <= count <= 3,
    "word_count >= 1 and score < 3": lambda count, score: count >= 1 and score < 3,
    "word_count=1..2": lambda count, score: 1 <= count <= 2,
}


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_means_the_same_to_run_search_and_rarity(condition, word_list, tmp_path):
    def meets(board):
        row = reference.row(board, WORDS)
        return CONDITIONS[condition](row["word_count"], row["score"])

    game = {"letters": dict.fromkeys("AENT", 1), "rows": 2, "cols": 2, "seed": 1}
    game["dictionary"] = word_list
    run = bogglelab.run({}, out=tmp_path, count=200, keep=condition, workers=1, **game)
    kept = table(run / "kept")["board"].to_pylist()
    assert kept == list(filter(meets, bogglelab.roll(200, **game)))

    found = bogglelab.search(keep=condition, top=1, workers=1, **game)
    assert meets(found["board"].item())

    boards = ["{}{}/{}{}".format(*tiles) for tiles in itertools.product("AENT", repeat=4)]
    (answer,) = bogglelab.rarity(condition, workers=1, **game).itertuples()  # and no curve
    assert answer.probability == pytest.approx(sum(map(meets, boards)) / 256, abs=0.01)


@pytest.mark.parametrize(
    ("command", "columns"),
    [
        (["odds", "tea", "ten"], ["word", "probability"]),
        (["faces", "--boards", "2000"], ["die", "face", "difference"]),
        (["roll", "--count", "3"], ["board_id", "board"]),
        (["check", BOARD, "tea", "ten"], ["word", "valid", "points"]),
        (["rarity", "score >= 2"], ["value", "probability"]),
    ],
)
def test_csv_has_the_values_of_json(small_run, command, columns):
    as_csv, as_json = (
        invoke(*command, "--config", small_run, form).stdout for form in ("--csv", "--json")
    )
    records = json.loads(as_json)
    expected = pd.DataFrame(records["curve"] if command[0] == "rarity" else records)
    assert len(expected) > 1
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(as_csv))[columns], expected[columns])


@pytest.mark.parametrize("convert", [pl.from_pandas, pa.Table.from_pandas])
def test_polars_and_arrow_tables_give_what_pandas_does(convert, small_run, word_list, tmp_path):
    rows = table(small_run / "boards").to_pandas()
    for ask in [
        bogglelab.summary,
        bogglelab.histogram,
        bogglelab.tiles,
        lambda frame: bogglelab.compare(frame, frame),
        lambda frame: bogglelab.score_boards(frame, dictionary=word_list),
    ]:
        pd.testing.assert_frame_equal(ask(convert(rows)), ask(rows))
    run = bogglelab.run({}, boards=convert(rows), out=tmp_path, dictionary=word_list, workers=1)
    assert table(run / "boards").equals(table(small_run / "boards"))


def test_status_and_verify_have_the_fields_of_the_commands_json(small_run):
    for name in ("status", "verify"):
        found = getattr(bogglelab, name)(small_run)
        printed = json.loads(invoke(name, small_run, "--json").stdout)
        assert printed["boards_done"] == 500
        assert {key: json.loads(json.dumps(getattr(found, key))) for key in printed} == printed


def test_a_condition_may_compare_a_metric_of_the_config(word_list):
    game = {"dictionary": word_list, "seed": 1, "workers": 1}
    named = bogglelab.rarity("2 * extra >= 2", metrics={"extra": "score - word_count"}, **game)
    written = bogglelab.rarity("2 * (score - word_count) >= 2", **game)
    assert named["probability"].tolist() == written["probability"].tolist()
