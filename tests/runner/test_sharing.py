"""Variants with the same boards share a pass, and all variants advance together."""

from collections import Counter

import pytest

from bogglelab.config.run_config import load_run_config
from bogglelab.generate.roller import Roller
from bogglelab.runner.plan import plan
from bogglelab.runner.run_options import Part
from bogglelab.runner.schedule import task_ranges, work_per_board
from tests.runner.runs import WORDS, run, shards, snapshot


@pytest.fixture
def sweep(config, tmp_path):
    (tmp_path / "other.txt").write_text("\n".join([*WORDS[::2], "TEE", "OATS", "SEE"]))
    lists = [config["rules"].pop("dictionary"), str(tmp_path / "other.txt")]
    keys = {"rules.min_length": [2, 4], "rules.scoring": ["standard", "length"]}
    return config | {"sweep": keys | {"rules.dictionary": lists}}


@pytest.fixture
def rolled(monkeypatch):
    """The ranges of ids that were rolled."""
    ranges, roll = [], Roller.boards
    monkeypatch.setattr(Roller, "boards", lambda self, *ids: ranges.append(ids) or roll(self, *ids))
    return ranges


def files(folder):
    kept = ("boards", "kept", "_tallies", "words.parquet")
    named = {path.relative_to(folder): data for path, data in snapshot(folder).items()}
    return {path: data for path, data in named.items() if path.parts[0] in kept}


@pytest.mark.parametrize("output", [{}, {"keep": "score >= 3", "columns": ["cells_used"]}])
@pytest.mark.slow
def test_one_roll_gives_the_very_files_of_variants_solved_apart(
    sweep, tmp_path, rolled, monkeypatch, output
):
    sweep["output"] |= output
    run(sweep, tmp_path / "shared")
    assert rolled == [(0, 100), (100, 200), (200, 250)]
    monkeypatch.setattr("bogglelab.runner.schedule._MOST_SHARING", 1)
    run(sweep, tmp_path / "apart")
    assert len(rolled) == 3 + 3 * 8
    assert files(tmp_path / "shared") == files(tmp_path / "apart")


@pytest.mark.slow
def test_resuming_solves_only_the_variants_that_lack_a_shard(sweep, out, tmp_path):
    run(sweep, tmp_path / "whole")
    run(sweep, out, part=Part(0, 2))
    written = {path: path.stat().st_mtime_ns for path in shards(out)}
    assert run(sweep, out).boards == 8 * 250 - 4 * (100 + 100 + 50)
    assert written == {path: path.stat().st_mtime_ns for path in written}
    assert files(out) == files(tmp_path / "whole")


def planned(config, sweep, count, workers=2):
    config = {"boards": {"count": count, "seed": 1}, "rules": config["rules"], "sweep": sweep}
    manifest = plan(load_run_config(config), None, "run")
    return task_ranges(manifest, list(manifest.shards()), workers)


def test_only_variants_with_the_same_boards_and_paths_share(config):
    sweep = {
        "boards.dice": ["new", "classic"],
        "rules.adjacency": ["standard", "orthogonal"],
        "rules.min_length": [3, 4, 5],
    }
    labels = [[entry.labels for entry in piece.entries] for piece in planned(config, sweep, 10)]
    assert [[each["min_length"] for each in group] for group in labels] == [[3, 4, 5]] * 4
    assert all(len({(each["dice"], each["adjacency"]) for each in group}) == 1 for group in labels)


def test_sharing_leaves_no_worker_idle(config):
    assert len(planned(config, {"rules.min_length": [3, 4, 5, 6]}, 10, workers=4)) == 4


@pytest.mark.parametrize(
    "sweep",
    [
        {"boards.dice": ["new", "classic"]},
        {"rules.adjacency": ["standard", "orthogonal", "none", "hex"], "boards.seed": [1, 2]},
        {"rules.max_length": list(range(5, 25)), "boards.dice": ["new", "big"]},
    ],
)
@pytest.mark.slow
def test_a_nights_experiment_has_boards_of_every_variant_within_its_first_seconds(config, sweep):
    tasks = planned(config, sweep, 10**9)
    variants = {entry.index for piece in tasks for entry in piece.entries}
    done, work = Counter(), 0
    for piece in tasks:
        if len(done) < len(variants):
            work += sum(
                (piece.stop - piece.start) * work_per_board(entry.settings)
                for entry in piece.entries
            )
        for entry in piece.entries:
            assert piece.start == done[entry.index]
            done[entry.index] = piece.stop
        assert max(done.values()) - min(done.values()) <= 50_000_000
    assert work <= 30_000_000  # boards' worth: about half a minute of one core
    assert set(done.values()) == {10**9}


@pytest.mark.parametrize(
    "slower",
    [
        {"rules.wrap": True},
        {"boards.layout": "?.../..../..../...."},
        {"boards.letters": {"E": 7, "?": 1}},
        {"boards.bag": {"E": 98, "?": 10}},
    ],
)
def test_slower_rules_get_smaller_shards(config, slower):
    def shard_size(changes):
        changes = {"boards.count": 10**10, **changes}
        settings = load_run_config({"rules": config["rules"]}, changes)
        return plan(settings, None, "run").entries[0].segments[0].shard_size

    assert shard_size(slower) <= shard_size({}) / 4
