"""A run harms no file of the user's, trusts no damaged input, and works wherever it is called."""

import json
import multiprocessing
import os
import shutil

import pandas as pd
import pytest

import bogglelab
from bogglelab.errors import RunError
from bogglelab.store import heartbeats
from bogglelab.store.folder import RunFolder
from tests import reference
from tests.runner.runs import WORDS, assert_same, invoke, run, shards, table


def test_files_that_lie_in_the_programs_folders_are_not_deleted(config, out):
    names = ["_inputs/boards-june.csv", "_tmp/draft.docx", "_live/notes.json"]

    def add(names):
        for path in (out / name for name in names):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("mine")
            os.utime(path, (0, 0))

    add(names)
    run(config, out)
    names += ["_sums/total.csv", "_tallies/votes.json.gz", "logs/mine.log"]
    add(names)
    shards(out)[0].write_bytes(b"damaged")
    bogglelab.verify(out, repair=True)
    run(config, out, overwrite=True)
    assert [(out / name).read_text() for name in names] == ["mine"] * 6


def flip_a_bit_of_the_boards(folder):
    data = bytearray(shards(folder)[1].read_bytes())
    data[400] ^= 1
    shards(folder)[1].write_bytes(data)


def copy_a_shard(folder):
    shutil.copy(shards(folder)[0], folder / "boards/copy.parquet")


def replace_a_shard(folder):
    shutil.copy(*shards(folder)[:2])


def lose_a_shard(folder):
    shards(folder)[1].unlink()


@pytest.mark.parametrize("part", ["", "boards"])
@pytest.mark.parametrize(
    "damage", [flip_a_bit_of_the_boards, copy_a_shard, replace_a_shard, lose_a_shard]
)
def test_a_damaged_run_is_not_taken_as_a_file_of_boards(config, out, tmp_path, damage, part):
    run(config, out)
    damage(out)
    solved = invoke("solve", "--file", out / part, "--plain")
    assert (solved.exit_code > 0, solved.stdout) == (True, "")
    with pytest.raises((RunError, bogglelab.InputError), match=r"\.parquet"):
        bogglelab.run({}, file=out / part, out=tmp_path / "again")
    assert not (tmp_path / "again").exists()


def test_zoned_times_and_durations_verify_wherever_they_lie(config, out):
    times = pd.date_range("2031-03-30", periods=3, freq="h", tz="Europe/Paris", unit="s")
    frame = pd.DataFrame({"board": "CA/TS", "when": times, "took": times - times[0]})
    frame["both"] = [[time] for time in times]
    bogglelab.run({"rules": config["rules"]}, boards=frame, carry=True, out=out, workers=1)
    assert bogglelab.verify(out).sound


@pytest.mark.slow
def test_a_run_works_inside_a_pool(config, out, expected):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        keywords = {"out": out, "workers": 2, "time_limit": "1h", "progress": False}
        pool.apply(bogglelab.run, [config], keywords)
    assert_same(out, expected)


def test_a_file_url_is_unquoted(config, tmp_path):
    run(config, (tmp_path / "my runs").as_uri())
    assert len(shards(tmp_path / "my runs")) == 3


def test_two_hosts_of_one_name_are_told_apart_by_their_boots(tmp_path, monkeypatch):
    monkeypatch.setattr(heartbeats, "_BOOT_ID", tmp_path / "boot_id")
    machines = set()
    for boot in ("first", "second"):
        (tmp_path / "boot_id").write_text(boot)
        machines.add(heartbeats._this_machine.__wrapped__())
    assert len(machines) == 2


def test_a_sweep_names_files_without_their_folders(config, out, tmp_path):
    paths = [tmp_path / "a/words.txt", tmp_path / "b/words.txt"]
    for path in paths:
        path.parent.mkdir()
        path.write_text("cat\n")
    config["sweep"] = {"rules.dictionary": [config["rules"]["dictionary"], str(paths[0])]}
    run(config, out)
    assert set(table(out / "boards")["dictionary"].to_pylist()) == {"few.txt", "words.txt"}
    config["sweep"] = {"rules.dictionary": list(map(str, paths))}
    run(config, out, overwrite=True)
    assert set(table(out / "boards")["dictionary"].to_pylist()) == {"a/words.txt", "b/words.txt"}
    assert tmp_path.name not in (out / "manifest.json").read_text()


def test_many_boards_against_a_run_read_its_tallies_once(config, out, monkeypatch):
    run(config, out)
    reads, tally = [], RunFolder.tally
    monkeypatch.setattr(RunFolder, "tally", lambda *given: reads.append(1) or tally(*given))
    found = json.loads(invoke("solve", "--file", out, "--against", out, "--json").stdout)
    assert len({each["score"] for each in found}) > 3
    assert len(reads) == 1


def test_words_are_listed_a_bounded_number_at_a_time(word_list, monkeypatch):
    monkeypatch.setattr("bogglelab.results.scorer._MOST_LISTED_WORDS", 50)
    boards = bogglelab.roll(40, seed=1)
    found = bogglelab.score_boards(boards, dictionary=word_list, adjacency="none", words=True)
    expected = [reference.find_words(board, WORDS, adjacency="none") for board in boards]
    assert sum(map(len, expected)) > 200
    assert list(map(list, found["words"])) == expected
