"""Folders that version 2.0 wrote must open for ever. Never write format_3/ again: add beside it."""

import shutil
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import bogglelab
from tests import reference
from tests.runner.runs import assert_same, manifest

STORED = Path(__file__).with_name("format_3")
WORDS = (STORED / "words.txt").read_text(encoding="utf-8").split()
QUIETLY = {"workers": 1, "progress": False}


@pytest.fixture
def stored(tmp_path):
    """A copy of the fixtures, which may be changed."""
    return shutil.copytree(STORED, tmp_path / "stored")


@pytest.mark.parametrize("name", ["race", "from-log"])
def test_each_run_verifies(stored, name):
    assert (manifest(stored / name)["format"], bogglelab.verify(stored / name).sound) == (3, True)


def test_the_race_has_the_reference_solvers_rows_and_its_metrics(stored):
    columns = ["variant", "board", "score", "rate"]
    rows = bogglelab.load(stored / "race", columns=columns).query("variant == 'plain'")
    expected = pd.DataFrame(reference.row(board, WORDS) for board in rows["board"])
    assert len(rows) == 116
    assert rows["score"].tolist() == expected["score"].tolist()
    assert rows["rate"].tolist() == (expected["score"] / expected["word_count"]).tolist()


def test_the_race_goes_on_as_a_fresh_one_does(stored):
    race, fresh = stored / "race", stored / "fresh"
    assert bogglelab.status(race).until.contenders == ["plain", "twin"]
    bogglelab.run(race, count=20_000, **QUIETLY)
    bogglelab.run(stored / "race.toml", out=fresh, count=20_000, until_best="points", **QUIETLY)
    assert bogglelab.summary(race)["boards"].tolist() == [10_000, 20_000, 20_000]
    assert_same(race, fresh, "kept")


def test_the_log_has_its_weighted_sums_and_grows_with_its_file(stored):
    with (stored / "log.csv").open("a", encoding="utf-8", newline="") as log:
        log.write("dee,SEA/ITN,2026-01-03,31\n")
    bogglelab.run(stored / "from-log.toml", out=stored / "from-log", **QUIETLY)
    rows = bogglelab.load(stored / "from-log")
    assert (rows["board_id"].tolist(), rows["player"].tolist()) == ([0, 2, 3], ["ann", "cy", "dee"])
    for row in rows.itertuples():
        words = reference.find_words(row.board, WORDS, max_length=4)
        assert row.casual_count == pytest.approx(sum(1 / len(word) for word in words), abs=1e-4)


@pytest.mark.slow
def test_the_half_finished_proof_goes_on_to_the_true_answer(stored):
    game = {"cells": "aeo nst nst/aeo nst .", "dictionary": stored / "words.txt", "top": 3}
    found = bogglelab.prove(out=stored / "proof", **game, **QUIETLY)
    last = [*"ABCDEFGHIJKLMNOPRSTUVWXYZ", "Qu"]
    cells = product("AEO", "NST", "NST", "/", "AEO", "NST", last)
    scores = sorted((reference.row("".join(each), WORDS)["score"] for each in cells), reverse=True)
    assert found.attrs["proved"]
    assert found["score"].tolist() == [score for score in scores if score >= scores[2]]
