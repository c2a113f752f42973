"""Runs of other games than plain Boggle, against the slow solver of every game."""

import pandas as pd
import pytest

from bogglelab import InputError
from bogglelab.runner.run_options import Part
from bogglelab.runner.verify import verify_run
from tests import reference_games
from tests.runner.runs import WORDS, assert_same, invoke, manifest, run, table

VALUES = {letter: 1 + n % 4 for n, letter in enumerate("ABCDEFGHIJKLMNOPQRSTUVWXYZ")}
COMMON, RUDE = ["TEN", "NET", "TEA", "ZOO"], ["EE", "TET", "TOE"]
TAGS = {"common": (COMMON, False), "rude": (RUDE, True)}
EXTRAS = ["cells_used", "best_word", "best_points"]


@pytest.fixture
def game(config, tmp_path):
    """A config that uses nearly everything."""
    for name, (words, _) in TAGS.items():
        (tmp_path / f"{name}.txt").write_text("\n".join(words))
    letters = {"E": 3, "T": 3, "N": 2, "O": 2, "S": 2, "A": 2, "?": 0.3, "(I|S)": 1}
    return {
        "boards": {"count": 60, "seed": 7, "letters": letters, "layout": "#.../..E./...#"}
        | {"bonuses": {"DL": 1, "TW": 1}},
        "rules": config["rules"] | {"letter_values": VALUES, "scoring": {"4": 5}},
        "tags": {
            name: {"words": str(tmp_path / f"{name}.txt"), "unlisted": unlisted}
            for name, (_, unlisted) in TAGS.items()
        },
        "output": {"shard_size": 25, "columns": EXTRAS},
    }


def assert_right(rows, labels=(), **rules):
    rules = {"letter_values": VALUES, "scoring": {4: 5}, "tags": TAGS} | rules
    for row in rows:
        right = reference_games.solve(row["board"], WORDS, row["bonuses"], **rules)
        ours = {k: v for k, v in row.items() if k not in ("board_id", "board", "bonuses", *labels)}
        assert ours == {name: right[name] for name in ours}
    assert {*EXTRAS, "common_count", "common_score", "rude_count", "rude_score"} <= rows[0].keys()
    assert sum(row["rude_count"] for row in rows) > 0


def assert_sound(out):
    found = verify_run(out)
    assert found.faults == []
    assert found.boards_solved_again > 0


@pytest.mark.parametrize("rules", [{}, {"adjacency": "hex"}, {"wrap": True}])
def test_every_column_is_right_and_verifies(game, out, rules):
    game["rules"] |= rules
    run(game, out, {"output.words": True})
    rows = table(out / "boards").to_pylist()
    assert_right(rows, **rules)
    assert {(row["board"][0], row["board"][-1]) for row in rows} == {("#", "#")}
    assert {"".join(sorted(row["bonuses"].replace(".", ""))) for row in rows} == {"//Td"}
    assert_sound(out)


def test_a_game_resumes_and_extends_to_the_same_rows(game, out, tmp_path):
    run(game, tmp_path / "whole")
    run(game, out, {"boards.count": 40}, part=Part(1, 2))
    run(game, out)
    assert_same(out, tmp_path / "whole")


def test_the_new_keys_can_be_swept(game, out):
    sweep = {"boards.bonuses": [{"DL": 2}, ".T../..d./...."], "rules.min_length": [3, 4]}
    run(game | {"sweep": sweep}, out, {"boards.count": 20})
    rows = table(out / "boards").to_pylist()
    for length in (3, 4):
        own = [row for row in rows if row["min_length"] == length]
        assert_right(own, ["variant", "bonuses_setting", "min_length"], min_length=length)
    assert len({row["board"] for row in rows}) == 20  # bonuses leave a seed's tiles as they were
    assert_sound(out)


def test_keep_takes_a_condition_over_columns_that_need_not_be_stored(game, tmp_path):
    run(game, tmp_path / "all")
    changes = {"output.keep": "rude_count <= 1 and cells_used >= 7", "output.columns": []}
    run(game, tmp_path / "some", changes)
    rows = table(tmp_path / "all/boards").drop_columns(EXTRAS[1:]).to_pylist()
    wanted = [row for row in rows if row.pop("cells_used") >= 7 and row["rude_count"] <= 1]
    assert 0 < len(wanted) < len(rows)
    assert table(tmp_path / "some/kept").to_pylist() == wanted
    assert_sound(tmp_path / "some")


def test_no_dropped_board_is_spelled_out(config, out, monkeypatch):
    from bogglelab.generate import board_text

    spelled, spell = [], board_text.board_strings
    monkeypatch.setattr(board_text, "board_strings", lambda b: spelled.append(len(b)) or spell(b))
    run(config, out, {"output.keep": "score >= 6", "output.shard_size": 250})
    assert sorted(spelled) == sorted([12, len(table(out / "kept"))])  # and the twelve best


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"output.columns": ["cells_used"]}, "the column best_points is gone"),
        ({"tags.rude.unlisted": False}, "tags.rude"),
        ({"boards.bonuses": {"DL": 2}}, "boards.bonuses"),
        ({"rules.wrap": True}, "rules.wrap: false → true"),
        ({"output.keep": "score > 3"}, "output.keep: none → score > 3"),
    ],
)
def test_a_change_to_a_new_key_is_refused_by_name(game, out, change, named):
    run(game, out, {"boards.count": 1})
    with pytest.raises(InputError, match=named):
        run(game, out, change)


def test_a_lost_tag_list_is_found(game, out):
    run(game, out)
    digest = manifest(out)["variants"][0]["tags"]["rude"]["sha256"]
    (out / f"_inputs/words-{digest[:16]}.txt.gz").unlink()
    assert [fault.problem for fault in verify_run(out).faults] == ["is missing"]
    run(game, out)
    assert_sound(out)


METRICS = {"dud": "word_count < 2", "dense": "score / word_count", "cover": "cells_used"}


def test_metrics_cover_every_board_even_with_keep(config, tmp_path):
    run(config, tmp_path / "all", {"output.columns": ["cells_used"]})
    rows = pd.read_parquet(tmp_path / "all/boards")
    folder = run(config | {"metrics": METRICS}, tmp_path / "few", {"output.keep": {"score": "5.."}})
    folder = folder.folder
    tally = folder.tally(folder.entries[0])
    found = {
        name: tally.metric(metric.expression) for name, metric in folder.manifest.metrics.items()
    }
    assert {name: moments.mean for name, moments in found.items()} == pytest.approx(
        {
            "dud": (rows.word_count < 2).mean(),
            "dense": (rows.score / rows.word_count).mean(),
            "cover": rows.cells_used.mean(),
        }
    )
    assert found["dense"].left_out == (rows.word_count == 0).sum() > 0


def test_a_metric_that_overflows_leaves_the_tallies_readable(config, out, expected):
    run(config | {"metrics": {"vast": "score ** 200"}}, out)
    assert_same(out, expected)


def test_metrics_may_change_at_any_time_and_the_manifest_follows(config, out, expected):
    run(config | {"metrics": {"dud": "word_count < 2"}}, out, part=Part(0, 2))
    run(config | {"metrics": {"dud": "word_count < 3"}}, out)
    assert run(config | {"metrics": {"rich": "score > 4"}}, out).boards == 0
    assert manifest(out)["metrics"] == {"rich": "score > 4"}
    assert_same(out, expected)
    assert_sound(out)


def test_a_metric_that_comes_too_late_for_a_filtered_run_gets_a_note(config, out, caplog):
    config["output"]["keep"] = {"score": "5.."}
    with caplog.at_level("INFO"):
        run(config | {"metrics": {"dud": "word_count < 2"}}, out)
        run(config | {"metrics": {"renamed": "word_count<2"}}, out)
        assert "was not tallied" not in caplog.text
        run(config | {"metrics": {"rich": "score > 4"}}, out)
    assert "The metric rich was not tallied" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--dry-run"]])
def test_a_board_with_too_many_paths_is_refused_by_its_id(tmp_path, flags):
    (tmp_path / "words.txt").write_text("\n".join("A" * length for length in range(1, 31)))
    boards = ["/".join([row] * 5) for row in ("BBBBB#B", "AAAAA#A")]
    (tmp_path / "boards.txt").write_text("\n".join(boards))
    config = tmp_path / "hard.toml"
    config.write_text('boards.file = "boards.txt"\nrules.dictionary = "words.txt"')
    done = invoke("run", config, "--out", tmp_path / "run", *flags)
    assert done.exit_code == 2
    assert f"Error: board_id 1: The board {boards[1]} has too many paths" in done.stderr
