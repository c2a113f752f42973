"""Runs of a game's logs: carried columns, bad rows, a file that grows, and boards in memory."""

import json

import pandas as pd
import pytest

import bogglelab
from bogglelab import InputError
from bogglelab.runner.verify import verify_run
from tests import reference, reference_games
from tests.runner.runs import WORDS, assert_same, invoke, manifest, run, shards, table

BAD = [3, 4, 130]


@pytest.fixture
def log():
    frame = pd.DataFrame({"game": [f"g{n}" for n in range(260)]})
    frame["grid"] = bogglelab.roll(260, seed=7).tolist()
    frame["score"] = [n / 2 if n % 7 else None for n in range(260)]
    frame.loc[BAD, "grid"] = "AB/C"
    return frame


@pytest.fixture
def logged(config, log, tmp_path):
    """A config for the first rows of the log, which are in a file."""

    def logged(rows=260, **keys):
        log[:rows].to_csv(tmp_path / "log.csv", index=False)
        boards = {"file": str(tmp_path / "log.csv"), "column": "grid", "carry": True}
        return config | {"boards": boards | {"on_bad": "skip"} | keys}

    return logged


def faults(out):
    return verify_run(out).faults


def test_rows_keep_their_positions_and_columns_and_bad_ones_are_listed(logged, log, out):
    run(logged(), out)
    rows, good = pd.read_parquet(out / "boards"), log.drop(BAD)
    assert rows.board_id.tolist() == good.index.tolist()
    assert (rows.board.tolist(), rows.game.tolist()) == (good.grid.tolist(), good.game.tolist())
    assert rows.score_in.fillna(-1).tolist() == good.score.fillna(-1).tolist()
    assert rows.score.tolist() == [reference.row(board, WORDS)["score"] for board in good.grid]
    assert pd.read_csv(out / "rejected.csv").line.tolist() == [n + 2 for n in BAD]
    assert (manifest(out)["format"], faults(out)) == (3, [])


def test_keep_and_metrics_may_use_carried_numbers(logged, log, out):
    config = logged() | {"metrics": {"theirs": "score_in"}}
    folder = run(config, out, {"output.keep": "score_in > 100"}).folder
    good = log.drop(BAD)
    assert table(out / "kept")["game"].to_pylist() == good[good.score > 100].game.tolist()
    theirs = folder.tally(folder.entries[0]).metric(folder.manifest.metrics["theirs"].expression)
    assert theirs.mean == pytest.approx(good.score.mean())
    assert faults(out) == []


def test_a_file_that_has_only_grown_extends_its_run(logged, out, tmp_path):
    run(logged(110), out)
    first = {path: path.stat().st_mtime_ns for path in shards(out)}
    assert run(logged(), out).boards == 149
    assert first == {path: path.stat().st_mtime_ns for path in first}
    run(logged(), tmp_path / "at-once")
    assert_same(out, tmp_path / "at-once")
    assert len(pd.read_csv(out / "rejected.csv")) == 3
    assert len(list(out.glob("_inputs/boards-*.json"))) == 1
    assert faults(out) == []
    assert run(logged(), out).boards == 0


@pytest.mark.parametrize("column", ["grid", "game", None])
def test_a_file_that_has_changed_or_shrunk_is_refused(logged, log, out, column):
    run(logged(110), out)
    if column:
        log.loc[5, column] = log[column][6]
    with pytest.raises(InputError, match=r"boards\.file"):
        run(logged(260 if column else 100), out)


def test_overwriting_leaves_no_stale_report_or_list_of_bad_rows(logged, config, out):
    run(logged(), out)
    (out / "report.html").write_text("of the log")
    run(config, out, overwrite=True)
    assert [*out.glob("re*")] == []


@pytest.mark.slow
def test_a_dry_run_samples_a_log_without_saving_it(logged, out, tmp_path):
    keys = "\n".join(f"{key} = {json.dumps(value)}" for key, value in logged()["boards"].items())
    (tmp_path / "log.toml").write_text(f'rules.dictionary = "us"\n[boards]\n{keys}')
    done = invoke("run", tmp_path / "log.toml", "--out", out, "--dry-run", "--json")
    assert (json.loads(done.stdout)["boards_total"], out.exists()) == (257, False)


def test_a_files_boards_get_the_configs_bonuses(logged, out):
    config = logged(30, bonuses={"DW": 2}, seed=1)
    values = dict.fromkeys("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1)
    run(config, out, {"rules.letter_values": values})
    for row in table(out / "boards").to_pylist():
        right = reference_games.solve(
            row["board"], WORDS, row["bonuses"], letter_values=values, scoring={}
        )
        assert (row["bonuses"].count("D"), row["score"]) == (2, right["score"])
    assert faults(out) == []


@pytest.mark.parametrize("form", [list, iter, pd.Series, lambda b: pd.DataFrame({"board": b})])
@pytest.mark.slow
def test_boards_in_memory_take_the_place_of_the_configs(config, out, expected, form):
    boards = bogglelab.roll(250, seed=7).tolist()
    del config["boards"]["count"]
    for count in (120, 250):
        bogglelab.run(config, boards=form(boards[:count]), out=out, workers=1, progress=False)
    assert_same(out, expected)


def test_a_metric_over_carried_columns_leaves_them_as_they_came(tmp_path):
    frame = pd.DataFrame(
        {
            "board": ["CAT/ERS", "TEA/ERS"],
            "id": pd.array([2**53 + 1, None]),
            "won": pd.array([True, None]),
            "took": pd.to_timedelta([1, 2], "s"),
        }
    )
    config = {"boards": {"carry": True}, "metrics": {"big": "id > 2", "wins": "won"}}
    folder = bogglelab.run(config, boards=frame, out=tmp_path / "run", workers=1)
    rows = table(folder / "boards").select(["id", "won"]).to_pydict()
    assert rows == {"id": [2**53 + 1, None], "won": [True, None]}
    assert bogglelab.load(folder).took.tolist() == frame.took.tolist()
    assert verify_run(folder).faults == []
