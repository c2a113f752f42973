import json
import re
import subprocess
import sys
from pathlib import Path

import pandas
import pytest

from bogglelab.store.local import LocalStorage
from tests.runner.runs import WORDS, shards, snapshot
from tests.support import posix_only

OUT = Path("outputs/small")
RUN = ("run", "small.toml", "--workers", 1)


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("few.txt").write_text("\n".join(WORDS))
    Path("small.toml").write_text(
        'boards = {count = 300, seed = 1}\nrules.dictionary = "few.txt"\noutput.shard_size = 100'
    )


@pytest.mark.parametrize(
    "arguments",
    [
        (),
        ("--out", "it's\\new"),
        pytest.param(("--out", 'it\'s "mine"'), marks=posix_only("a quote in a file's name")),
    ],
)
def test_run_ends_with_the_rate_the_figures_and_a_line_that_loads_them(cli, arguments):
    done = cli(*RUN, *arguments)
    assert done.exit_code == 0
    assert re.match(r"Solved 300 boards in .* boards/s\.", done.stdout)
    assert "4×4 new dice; few.txt words, 3+ letters, standard adjacency" in done.stdout
    rows = eval(done.stdout.splitlines()[-1].partition(": ")[2], {"pandas": pandas})
    means = re.search(r"300 boards: ([\d.]+) ± [\d.]+ points, ([\d.]+) ±", done.stdout).groups()
    expected = [rows.score.mean(), rows.word_count.mean()]
    assert [float(mean) for mean in means] == pytest.approx(expected, abs=0.01)
    assert f"best: {rows.board[rows.score.idxmax()]}, {rows.score.max()} points" in done.stdout
    assert cli(*RUN, *arguments).stdout.startswith("Nothing was left to solve.")


def test_the_suggested_command_is_quoted_for_this_systems_shell(cli):
    quoted = '"my run"' if sys.platform == "win32" else "'my run'"
    assert f"bogglelab summary {quoted}\n" in cli(*RUN, "--out", "my run").stdout


def test_a_run_within_one_tick_of_the_clock_has_no_rate(cli, monkeypatch):
    monkeypatch.setattr("time.monotonic", lambda: 1.0)
    assert cli(*RUN).stdout.startswith("Solved 300 boards in 0.0 s.")


def test_run_ends_with_its_metrics_and_the_number_of_kept_rows(cli):
    cli(*RUN)
    rows = pandas.read_parquet(OUT / "boards")
    settings = ["--set", 'metrics.dud="word_count < 1"', "--set", 'output.keep="score > 2"']
    text = cli(*RUN, "--overwrite", *settings).stdout
    share = float(re.search(r"  dud: ([\d.]+)%", text)[1])
    assert share == pytest.approx(100 * (rows.word_count < 1).mean(), abs=0.5)
    assert f"Load the {(rows.score > 2).sum()} kept rows with" in text


def test_run_and_status_print_the_same_json(cli):
    half = {"state": "stopped", "boards_done": 500, "boards_total": 1000}
    assert json.loads(cli(*RUN, "--count", "1e3", "--part", "0/2", "--json").stdout) == half
    assert json.loads(cli("status", OUT, "--json").stdout) == half
    assert "is stopped: 500 of 1,000 boards (50%)" in cli("status", OUT).stdout
    assert [cli("status", OUT, *flag).exit_code for flag in ([], ["--require-complete"])] == [0, 1]
    done = cli(*RUN, "--set", "boards.count=1000", "--json")
    assert json.loads(done.stdout) == half | {"state": "complete", "boards_done": 1000}
    assert cli("status", OUT, "--require-complete").exit_code == 0


def test_a_run_is_not_complete_without_its_word_table(cli):
    cli(*RUN)
    (OUT / "words.parquet").unlink()
    assert cli("status", OUT, "--require-complete").exit_code == 1
    cli(*RUN)
    assert cli("status", OUT, "--require-complete").exit_code == 0


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("--set", "boards.cuont=5"), "count"),
        (("--count", "-5"), "boards.count"),
        (("--dictionary", "absent.txt"), "absent.txt"),
        (("--rows", 5, "--cols", 5), "dice"),
        (("--set", 'sweep."rules.min_length"=[3, -1]'), "min_length"),
        (("--workers", 0), "workers"),
        (("--part", "2/2"), "--part"),
        (("--part", "one"), "--part"),
        (("--part", "0/2", "--overwrite"), "--overwrite"),
        (("--time-limit", "soon"), "time limit"),
    ],
)
def test_bad_input_gets_one_message_and_no_folder(cli, arguments, named):
    done = cli(*RUN, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    (message,) = re.findall(r"(?s)Error: .*", done.stderr)
    assert message.count("\n") == 1
    assert named in message
    assert not OUT.parent.exists()


@pytest.mark.parametrize("command", ["status", "verify"])
@pytest.mark.parametrize("place", ["absent", ".", "small.toml"])
def test_only_a_run_folder_has_a_status(cli, command, place):
    done = cli(command, place)
    assert done.exit_code == 2
    assert "Give a folder that `bogglelab run` wrote" in done.stderr


def test_a_part_of_a_run_points_to_its_folder(cli):
    cli(*RUN)
    for part in (OUT / "boards", shards(OUT)[0], OUT / "manifest.json"):
        advice = f"Give the run folder, {OUT.absolute().as_posix()}.\n"
        assert cli("status", part).stderr.endswith(advice)


@pytest.mark.parametrize("output", ["shard_size=25000", "words=true", 'keep={score="3.."}'])
@pytest.mark.slow
def test_a_dry_run_writes_nothing_and_foresees_the_size(cli, output):
    arguments = [*RUN, "--count", "100k", "--set", "output.shard_size=50000"]
    arguments += ["--set", f"output.{output}"]
    forecast = json.loads(cli(*arguments, "--dry-run", "--json").stdout)
    assert not OUT.parent.exists()
    assert (forecast["boards_done"], forecast["boards_total"]) == (0, 100_000)
    assert forecast["estimated_seconds"] > 0
    cli(*arguments)
    size = sum(map(len, snapshot(OUT).values()))
    assert forecast["estimated_bytes"] == pytest.approx(size, rel=0.2)
    assert "has these boards already" in cli(*arguments, "--dry-run").stdout


@pytest.mark.slow
def test_tiny_shards_are_not_charged_the_word_counts_of_large_ones(cli):
    tiny = ["--dictionary", "us", "--count", "100k", "--set", "output.shard_size=1"]
    forecast = json.loads(cli(*RUN, *tiny, "--dry-run", "--json").stdout)
    assert forecast["estimated_bytes"] / 100_000 == pytest.approx(3 * 4096, rel=0.2)  # three files


def test_a_dry_run_lists_the_variants(cli):
    text = cli(*RUN, "--set", 'sweep."rules.min_length"=[3, 4]', "--dry-run").stdout
    assert re.findall(r"^(min_length=\d): .* (\d)\+ letters", text, re.M) == [
        ("min_length=3", "3"),
        ("min_length=4", "4"),
    ]
    assert re.search(r"To solve: 600 boards .* 6 files\nTime: about .*\nDisk: about ", text)


@pytest.mark.slow
def test_a_run_that_will_not_fit_says_so_at_the_start(cli, monkeypatch):
    monkeypatch.setattr(LocalStorage, "free_bytes", lambda _: 1_000_000)
    large = [*RUN, "--count", "200k", "--set", "output.shard_size=100000"]
    refused = cli(*large)
    assert refused.exit_code == 2
    assert re.search(r"will not fit: it needs about [\d.]+ MB .* has 1 MB free", refused.stderr)
    assert not OUT.parent.exists()
    assert cli(*large, "--set", 'output.keep={score="9.."}').exit_code == 0
    limited = cli(*large, "--time-limit", "0.001s", "--out", "limited")
    assert limited.exit_code == 3
    assert "will not fit" in limited.stderr


def test_verify_answers_by_exit_code_and_repair_lets_run_refill(cli):
    cli(*RUN)
    sound = cli("verify", OUT)
    assert sound.exit_code == 0
    assert sound.stdout == "Checked 3 shards, and solved 300 boards again: all is sound.\n"
    damaged = shards(OUT)[1]
    rows = damaged.read_bytes()
    damaged.write_bytes(rows[:100])
    found = cli("verify", OUT)
    assert found.exit_code == 1
    assert f"{OUT}/boards/{damaged.name} has 100 bytes instead of {len(rows):,}" in found.stdout
    assert json.loads(cli("verify", OUT, "--json").stdout)["sound"] is False
    assert cli("verify", OUT, "--repair").exit_code == 0
    assert "The run is unfinished: it has 200 of 300" in cli("verify", OUT).stdout
    cli(*RUN)
    assert damaged.read_bytes() == rows


@pytest.mark.slow
def test_status_imports_neither_numba_nor_pandas(cli):
    cli(*RUN)
    command = [sys.executable, "-X", "importtime", "-m", "bogglelab", "status", OUT]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert re.findall(r"\| +(numpy|numba|pandas)$", imports, re.M) == ["numpy"]
