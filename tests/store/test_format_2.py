"""Folders that version 1.1 wrote must open for ever. Never write format_2/ again: add beside it."""

import shutil
from pathlib import Path
from statistics import mean

import pandas as pd
import pytest

import bogglelab
from bogglelab.runner.verify import verify_run
from tests import reference_games
from tests.runner.runs import assert_same, manifest, run, state, table

STORED = Path(__file__).with_name("format_2")
WORDS, COMMON, RUDE = (
    (STORED / f"{name}.txt").read_text().split() for name in ("words", "common", "rude")
)
VALUES = {"A": 1, "E": 1, "I": 2, "N": 3, "O": 2, "S": 4, "T": 3}


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(STORED / name, tmp_path / name)


def solved(row, **rules):
    rules = {"letter_values": VALUES, "scoring": {}} | rules
    return reference_games.solve(row["board"], WORDS, row["bonuses"], **rules)


def test_the_game_has_the_reference_solvers_rows_and_metrics(copy, tmp_path):
    run(STORED / "game.toml", tmp_path / "all", {"output.keep": "score >= 0"})
    rules = {"adjacency": "hex", "scoring": {4: 5}, "length_multiplier": {4: 1.5}}
    rules["tags"] = {"common": (COMMON, False), "rude": (RUDE, True)}
    every = [row | solved(row, **rules) for row in table(tmp_path / "all/kept").to_pylist()]
    folder = copy("game")
    kept = table(folder / "kept")
    assert 0 < len(kept) < len(every) == 60
    assert kept.to_pylist() == [
        {name: row[name] for name in kept.column_names}
        for row in every
        if row["rude_count"] <= 1 and row["cells_used"] >= 5
    ]
    summary = bogglelab.summary(folder).iloc[0]
    shares = [row["common_count"] / row["word_count"] for row in every if row["word_count"]]
    assert summary.dud == pytest.approx(mean(row["word_count"] < 3 for row in every))
    assert summary.easy == pytest.approx(mean(shares))


def test_the_half_finished_experiment_has_each_variants_scores(copy):
    folder = copy("half-finished")
    pairs = [["r0c0", "r1c1"], ["r1c1", "r0c2"], ["r0c2", "r1c0"]]
    rules = {"torus": {"wrap": True}, "pairs": {"adjacency": pairs}}
    with pytest.warns(UserWarning, match="unfinished"):
        rows = bogglelab.load(folder).to_dict("records")
    assert (state(folder), len(rows)) == ("stopped", 40)
    assert [row["score"] for row in rows] == [
        solved(row, **rules[row["variant"]])["score"] for row in rows
    ]


def test_the_log_keeps_its_own_columns_and_its_bad_row(copy):
    folder = copy("from-log")
    rows = bogglelab.load(folder)
    assert (rows.board_id.tolist(), rows.player.tolist()) == ([0, 2, 3], ["ann", "cy", "dee"])
    assert rows.score_in.fillna(-1).tolist() == [12, -1, 31]
    assert rows.score.tolist() == [solved(row)["score"] for row in rows.to_dict("records")]
    assert pd.read_csv(folder / "rejected.csv").line.tolist() == [3]


@pytest.mark.parametrize(
    ("name", "changes", "boards"),
    [("game", {"boards.count": 90}, 30), ("half-finished", {}, 40), ("from-log", {}, 0)],
)
def test_each_verifies_and_resumes_to_what_a_fresh_run_gives(copy, tmp_path, name, changes, boards):
    config, folder, fresh = STORED / f"{name}.toml", copy(name), tmp_path / "fresh"
    assert (manifest(folder)["format"], verify_run(folder).faults) == (2, [])
    assert run(config, folder, changes).boards == boards
    run(config, fresh, changes)
    assert_same(folder, fresh, "kept" if name == "game" else "boards")
    old, new = ([v["fingerprint"] for v in manifest(f)["variants"]] for f in (folder, fresh))
    assert old == new
