"""Folders that version 1.0 wrote must open for ever. Never write format_1/ again: add beside it."""

import shutil
from pathlib import Path
from statistics import mean

import pytest

import bogglelab
from bogglelab.analysis.summary import summarise
from bogglelab.runner.verify import verify_run
from tests import reference
from tests.runner.runs import assert_same, manifest, run, state, table

STORED = Path(__file__).with_name("format_1")
WORDS = (STORED / "words.txt").read_text().split()
NAMES = ["finished", "half-finished", "from-file"]


@pytest.fixture
def copy(tmp_path):
    return lambda name: shutil.copytree(STORED / name, tmp_path / name)


def summaries(folder):
    return summarise(folder).to_json()


def test_the_finished_run_gives_the_reference_solvers_rows_and_their_summary(copy):
    folder = copy("finished")
    rows = bogglelab.load(folder)
    expected = [reference.row(board, WORDS) for board in rows.board]
    assert rows.score.tolist() == [row["score"] for row in expected]
    (summary,) = summaries(folder)
    assert (state(folder), summary["boards"]) == ("complete", 120)
    assert summary["score"]["mean"] == pytest.approx(mean(row["score"] for row in expected))
    words = bogglelab.load_words(folder).set_index("word")
    assert words.boards["TEN"] == sum("TEN" in row["words"] for row in expected) > 0


def test_the_half_finished_experiment_summarises_what_it_has(copy):
    folder = copy("half-finished")
    rows = table(folder / "boards").to_pandas()
    assert state(folder) == "stopped"
    assert {s["variant"]: (s["boards"], s["score"]["mean"]) for s in summaries(folder)} == {
        name: (40, pytest.approx(own.score.mean())) for name, own in rows.groupby("variant")
    }
    assert rows.variant.nunique() == 4


def test_the_filtered_run_summarises_every_board_of_its_file(copy):
    scores = [reference.row(b, WORDS)["score"] for b in (STORED / "boards.txt").read_text().split()]
    folder = copy("from-file")
    assert summaries(folder)[0]["score"]["mean"] == pytest.approx(mean(scores))
    assert table(folder / "kept")["score"].to_pylist() == [n for n in scores if n >= 5]


@pytest.mark.parametrize("name", NAMES)
def test_each_verifies(copy, name):
    found = verify_run(copy(name))
    assert found.faults == []
    assert found.boards_solved_again == found.folder.boards_done


@pytest.mark.parametrize(
    ("name", "changes", "solved"),
    [
        ("finished", {}, 0),
        ("finished", {"boards.count": 200}, 80),
        ("half-finished", {}, 160),
        ("from-file", {}, 0),
    ],
)
@pytest.mark.slow
def test_each_resumes_to_what_a_fresh_run_gives(copy, tmp_path, name, changes, solved):
    config, folder, fresh = STORED / f"{name}.toml", copy(name), tmp_path / "fresh"
    assert run(config, folder, changes).boards == solved
    run(config, fresh, changes)
    assert_same(folder, fresh, "kept" if name == "from-file" else "boards")
    assert verify_run(folder).faults == []
    old, new = ([v["fingerprint"] for v in manifest(f)["variants"]] for f in (folder, fresh))
    assert old == new
